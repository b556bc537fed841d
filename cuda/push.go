package cuda

import (
	"math"
	"sync"

	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/gpu/launch"
)

// push is one run of Push.
type push struct {
	*op
	backend.VectorProduct
	bound launch.Bound
	// accumulates says that a column's partial products are added up, and not just one of them kept.
	accumulates bool

	// walk is the kernel that follows the edges. sharing is its argument that divides them among threads:
	// the logarithm of a team's size, or the address of the scanned row lengths.
	walk    *kernel
	grid    shape
	sharing uint64
}

// pushTarget is the struct Target of push.cu, and the mailbox for the list's length.
type pushTarget struct{ values, present, list, stamps, epoch, counters, mailbox uint64 }

// Push implements backend.Backend.
func (g *gpu) Push(c *backend.Call, product backend.VectorProduct) (*store.Array, error) {
	o := g.begin(c)
	defer o.end()
	r := store.Array{Format: store.List, Rows: 1, Cols: product.A.Cols, Type: product.Add.Out, Uniform: product.Uniform}
	if product.Fanout == 0 {
		return o.result(r)
	}
	p := push{op: o, VectorProduct: product, bound: o.binder.Push(product), accumulates: product.Uniform == "" && !product.Add.IsAny()}
	p.shareEdges()
	if launch.PushesToBitmap(product) {
		p.toBitmap(&r)
	} else {
		p.toList(&r)
	}
	return o.result(r)
}

func (p *push) shareEdges() {
	longest, sources := p.LongestRow, p.U.N
	if longest == 0 {
		var err error
		longest, err = p.g.LongestRow(p.call, p.A)
		p.fail(err)
	}
	if teamBits, even := launch.PushTeamBits(sources, p.Fanout, longest, p.g.props.Multiprocessors); even {
		p.call.Note("push by teams")
		p.walk, p.grid, p.sharing = p.kernel(p.bound.Program, "pushByTeams"), threadsOf(sources<<teamBits), uint64(teamBits)
		return
	}
	p.call.Note("push by edges")
	p.walk, p.sharing = p.kernel(p.bound.Program, "pushByEdges"), p.alloc((sources+1)*offsetBytes).Device
	p.grid = blocksOf(min(threadsOf(p.Fanout).Blocks, p.residentBlocks(p.walk, launch.BlockThreads, 0)))
	p.launch(p.kernel(launch.Structure(), "listRowLengths"), threadsOf(sources),
		p.sharing, p.A.Offsets.Device, p.U.Indices.Device, uint64(sources))
	p.scan(p.sharing, p.sharing, elem.Int64, sources)
}

func (p *push) followEdges(t pushTarget) {
	p.launchBound(p.walk, p.grid, p.bound, t.values, t.present, t.list, t.stamps, t.epoch, t.counters, t.mailbox,
		p.A.Offsets.Device, p.A.Indices.Device, p.U.Indices.Device, uint64(p.U.N), p.sharing)
}

func (p *push) newCounters() uint64 {
	if p.accumulates && launch.PushNeedsLocks(p.VectorProduct) {
		return p.counters(launch.PushCounterWords)
	}
	return p.counters(1)
}

func (p *push) neutralSums() *store.Buffer {
	sums := p.elements(p.Add.Out, p.A.Cols)
	p.launch(p.kernel(p.bound.Program, "fillNeutral"), threadsOf(p.A.Cols), sums.Device, uint64(p.A.Cols))
	return sums
}

func (p *push) toBitmap(r *store.Array) {
	r.Format, r.N, r.Present = store.Bitmap, store.Uncounted, p.zeros(r.Cols)
	if p.accumulates {
		r.Values = p.neutralSums()
	} else {
		r.Values = p.valuesFor(r, r.Cols)
	}
	p.followEdges(pushTarget{values: addr(r.Values), present: r.Present.Device, counters: p.newCounters()})
}

func (p *push) toList(r *store.Array) {
	room := min(p.Fanout, r.Cols)
	r.Unsorted, r.Indices, r.Values = true, p.alloc(room*indexBytes), p.valuesFor(r, room)
	scratch, err := store.Derive(p.A.Offsets, "push scratch", func() (*pushScratch, error) { return new(pushScratch), nil })
	p.fail(err)
	counters := p.newCounters()
	box := p.mailbox()
	p.claimColumns(scratch, pushTarget{values: addr(r.Values), list: r.Indices.Device, counters: counters, mailbox: box.address()}, room)
	p.trimList(r, p.receiveInt(box))
}

// pushScratch holds arrays with an element for each column, which one push along a matrix leaves ready for
// the next. A column whose stamp equals epoch has been reached by the current push. The device runs
// launches in order, so a push needs the lock only while it queues its own.
type pushScratch struct {
	mu     sync.Mutex
	cols   int
	stamps *store.Buffer
	epoch  uint32
	// sums holds neutral in every column.
	sums    *store.Buffer
	neutral elem.Value
}

func (s *pushScratch) Release() {
	s.stamps.Release()
	s.sums.Release()
	s.stamps, s.sums, s.neutral = nil, nil, ""
}

// claimColumns queues the launches that list the columns reached, of which there are at most room.
func (p *push) claimColumns(s *pushScratch, t pushTarget, room int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stamps == nil || s.cols != p.A.Cols || s.epoch == math.MaxUint32 {
		s.Release()
		s.cols, s.epoch, s.stamps = p.A.Cols, 0, p.keep(p.zeros(p.A.Cols*indexBytes))
	}
	s.epoch++
	t.stamps, t.epoch = addr(s.stamps), uint64(s.epoch)
	if !p.accumulates {
		p.followEdges(t)
		return
	}
	if s.neutral != p.Add.Neutral {
		s.sums.Release()
		s.neutral, s.sums = p.Add.Neutral, p.keep(p.neutralSums())
	}
	listed := t.values
	t.values = addr(s.sums)
	p.followEdges(t)
	p.launch(p.kernel(p.bound.Program, "collectSums"), threadsOf(room), listed, t.values, t.list, t.counters)
	if p.err != nil {
		s.Release() // the sums may not be neutral
	}
}
