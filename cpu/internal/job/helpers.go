package job

// Helper goroutines. The caller of a parallel pass, its leader, works on it too. After a pass
// each helper spins on its mailbox for a moment, so that the next pass need not wake a thread.

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/warpblas/warpblas/internal/host/parallel"
)

const (
	// spinTime is how long a goroutine polls before it gives up its thread. Sleeping
	// threads wake one after another, tens of microseconds each, which would otherwise
	// be paid at every pass of every primitive. It covers the end of an uneven pass and
	// the serial work before the next, and is about what waking sixteen threads takes.
	spinTime = time.Millisecond
	// A goroutine that polls or leads lets others have its thread this often.
	yieldEvery = 100 * time.Microsecond
	// A spinning thread starts to yield its core after yieldCoreAfter. The system may have
	// scheduled the thread that it waits for on the same core, even while others are idle.
	yieldCoreAfter = 10 * time.Microsecond
)

// region is one parallel pass. Helpers may join it until everyone in it has finished.
type region struct {
	work func()
	// working counts the leader too, so it is zero only once the region is over.
	working atomic.Int64
	over    sync.WaitGroup
}

// lead runs work here and offers it to some helpers. It waits for those that have
// begun, and not for those that are still waking.
func lead(helpers int, work func()) {
	letTimersRun()
	r := &region{work: work}
	r.working.Store(1)
	r.over.Add(1)
	for range helpers - offer(r, helpers) {
		go r.join()
	}
	defer func() {
		r.leave()
		poll(func() bool { return r.working.Load() == 0 })
		r.over.Wait()
		r.work = nil // the mailboxes must not keep its operands from the collector
	}()
	work()
}

var (
	epoch     = time.Now()
	lastYield atomic.Int64 // since the epoch
)

// letTimersRun yields now and then. A timer, such as a context's deadline, waits for the
// processor that set it unless another is idle, and spinning helpers leave none idle.
func letTimersRun() {
	if now := int64(time.Since(epoch)); now-lastYield.Load() > int64(yieldEvery) {
		lastYield.Store(now)
		runtime.Gosched()
	}
}

func (r *region) join() {
	for n := r.working.Load(); n > 0; n = r.working.Load() {
		if r.working.CompareAndSwap(n, n+1) {
			defer r.leave()
			r.work()
			return
		}
	}
}

func (r *region) leave() {
	if r.working.Add(-1) == 0 {
		r.over.Done()
	}
}

// mailbox holds one helper's latest region, or nil if it has no helper. Any leader may replace a
// region that is over, so a new pass finds a helper even while that is still leaving the last one
// or waking. It is padded to a cache line.
type mailbox struct {
	atomic.Pointer[region]
	_ [56]byte
}

// Helpers beyond this number end after one region, without spinning.
var mailboxes [512]mailbox

// offer puts r in at most n mailboxes, starting helpers for empty ones, and returns how many took
// it.
func offer(r *region, n int) (taken int) {
	most := 0
	for k := 0; k < len(mailboxes) && taken < n; k++ {
		m := &mailboxes[k]
		latest := m.Load()
		if latest != nil && latest.working.Load() == 0 && m.CompareAndSwap(latest, r) {
			taken++
			continue
		}
		if most == 0 {
			most = runtime.GOMAXPROCS(0) // which takes a lock
		}
		if k >= most-1 { // one thread is always left to the leaders
			break
		}
		if m.CompareAndSwap(nil, r) {
			go m.serve()
			taken++
		}
	}
	return taken
}

// serve joins each region that arrives in the mailbox, and ends when none has for spinTime.
func (m *mailbox) serve() {
	retired := false
	defer func() {
		// A user's operator called runtime.Goexit. A leader may already have used this mailbox,
		// so it needs a new helper.
		if !retired {
			go m.serve()
		}
	}()
	for !retired {
		r := m.Load()
		r.join()
		retired = !poll(func() bool { return m.Load() != r }) && m.CompareAndSwap(r, nil)
	}
}

// poll spins until ready is true, and returns false if that takes longer than spinTime.
func poll(ready func() bool) bool {
	for start, next := time.Now(), yieldEvery; !ready(); {
		switch waited := time.Since(start); {
		case waited > spinTime:
			return false
		case waited > next:
			runtime.Gosched()
			next = waited + yieldEvery
		case waited > yieldCoreAfter:
			parallel.YieldCore()
		}
	}
	return true
}
