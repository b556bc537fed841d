package cpu

// Reduce adds all the entries of a formula, over any domain, with a monoid. Each task reduces its
// chunks, and the tasks' sums are then reduced in order, so the result is the same on any number
// of threads. It stops early at a terminal value, such as true for Or.

import (
	"sync/atomic"

	"github.com/warpblas/warpblas/cpu/internal/formula"
	"github.com/warpblas/warpblas/cpu/internal/job"
	"github.com/warpblas/warpblas/cpu/internal/raw"
	"github.com/warpblas/warpblas/cpu/internal/typed"
	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/operator"
	"github.com/warpblas/warpblas/internal/core/store"
)

// mostPartials bounds the number of tasks, each of which stores a sum. A dense domain with no
// array behind it can be far larger than memory.
const mostPartials = 1 << 16

func (h *host) Reduce(c *backend.Call, f backend.Formula, m *operator.Monoid) (_ elem.Value, err error) {
	j := job.Start(c, h.threads)
	defer j.Finish(&err)
	slots, add := f.Slots(), typed.MonoidOf(m)
	if f.Uniform != "" {
		if !f.Total {
			slots = writeSlots(j, f, raw.Column{}, nil, false)
		}
		return add.Repeat(f.Uniform, slots), nil
	}
	origins := formula.TakeOrigins(f.Domain)
	defer origins.Release()
	length := max(job.Grain, job.Parts(slots, mostPartials))
	r, stored := newReduction(j, add, job.Parts(slots, length)), storedEntries(&f)
	j.Run(len(r.has), func() {
		e, sum := formula.Open(&f, origins, true), r.newPartial(j)
		for task := range j.Tasks {
			if r.needless(task) {
				break
			}
			lo, end := job.Bounds(task, slots, length)
			if stored.Size > 0 {
				sum.add(stored.From(lo), end-lo)
				lo = end
			}
			for ; lo < end && !sum.settled; lo += formula.Chunk {
				sum.add(e.Packed(e.Evaluate(lo, min(lo+formula.Chunk, end))))
				j.Check()
			}
			r.put(task, &sum)
		}
		e.Close()
	})
	return r.total(), nil
}

// storedEntries returns f's values if f is just an array that stores them contiguously, and else
// the empty Column.
func storedEntries(f *backend.Formula) raw.Column {
	if a := f.Root.Array; f.Root.Kind == backend.Leaf &&
		(f.Domain == nil && a.Format == store.Full || f.Domain != nil && a.SamePattern(f.Domain)) {
		return valuesOf(a)
	}
	return raw.Column{}
}

func (h *host) Count(c *backend.Call, a *store.Array) (_ int, err error) {
	j := job.Start(c, h.threads)
	defer j.Finish(&err)
	var n atomic.Int64
	j.Ranges(a.Slots(), scanGrain, func(lo, hi int) { n.Add(int64(raw.Count(presentOf(a)[lo:hi]))) })
	return int(n.Load()), nil
}

// reduction keeps a sum for each task and reduces them in order, so that the total does not
// depend on which goroutine ran what.
type reduction struct {
	monoid typed.Monoid
	sums   raw.Column
	has    []bool
	// last is a task whose sum is terminal, so that later ones need not run.
	last atomic.Int64
}

func newReduction(j *job.Job, m typed.Monoid, tasks int) *reduction {
	r := &reduction{monoid: m, sums: j.Column(tasks, m.Out.Size), has: job.Zeros[bool](j, tasks)}
	r.last.Store(int64(tasks))
	return r
}

func (r *reduction) needless(task int) bool { return int64(task) > r.last.Load() }

// put stores the total of p as a task's sum, and empties p.
func (r *reduction) put(task int, p *partial) {
	if p.n > 0 {
		r.monoid.Reduce(r.sums, task, p.sums, p.n)
		r.has[task] = true
	}
	if p.settled {
		r.last.Store(int64(task))
	}
	p.n, p.settled = 0, false
}

func (r *reduction) total() elem.Value {
	if !reducePresent(&r.monoid, r.sums, 0, r.sums, r.has) {
		return ""
	}
	return r.monoid.Out.Load(r.sums.Base)
}

// reducePresent sets z[i] to the sum of those elements of x that are present, and
// reports whether there are any. It reorders x.
func reducePresent(m *typed.Monoid, z raw.Column, i int, x raw.Column, present []bool) bool {
	n := 0
	for k, has := range present {
		if has {
			x.Copy(n, x, k, 1)
			n++
		}
	}
	if n > 0 && z.Size > 0 {
		m.Reduce(z, i, x, n)
	}
	return n > 0
}

// partial is a task's sum so far, kept as the sums of its chunks so that floats
// are added to others of their own magnitude.
type partial struct {
	monoid  *typed.Monoid
	sums    raw.Column
	n       int
	settled bool
}

// partialRoom holds the sums of all the chunks in a usual task.
const partialRoom = 2 * job.Grain / formula.Chunk

func (r *reduction) newPartial(j *job.Job) partial {
	return partial{monoid: &r.monoid, sums: j.Column(partialRoom, r.sums.Size)}
}

func (p *partial) add(x raw.Column, n int) {
	if n == 0 || p.settled {
		return
	}
	if p.n == partialRoom {
		p.monoid.Reduce(p.sums, 0, p.sums, p.n)
		p.n = 1
	}
	p.monoid.Reduce(p.sums, p.n, x, n)
	p.settled = p.monoid.Settled(p.sums, p.n)
	p.n++
}
