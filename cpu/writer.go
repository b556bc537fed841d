package cpu

// The loops of Map and Update that store a formula's results, a chunk at a time: in the domain's
// own order (writeSlots), or scattered from a List or CSR domain into a Bitmap or Full array
// (writePositions).

import (
	"sync/atomic"

	"github.com/warpblas/warpblas/cpu/internal/formula"
	"github.com/warpblas/warpblas/cpu/internal/job"
	"github.com/warpblas/warpblas/cpu/internal/raw"
	"github.com/warpblas/warpblas/internal/core/backend"
)

// scatterGrain positions, at a cache miss or two each, take as long as a Grain in order.
const scatterGrain = job.Grain / 4

// writer stores a formula's outcome in dense values and flags, either of which may
// be absent.
type writer struct {
	f       backend.Formula
	values  raw.Column
	present []bool
	// grain is the positions in a task.
	grain int
	// fresh says that values is a new array, which the formula does not read.
	fresh bool
	// write stores one chunk, and returns its number of entries or the change in that number.
	write func(w writer, e *formula.Evaluator, r formula.Result, lo int) int
}

// run returns the total of write's counts.
func (w writer) run(j *job.Job) int {
	origins := formula.TakeOrigins(w.f.Domain)
	defer origins.Release()
	tasks := job.Parts(w.f.Slots(), w.grain)
	if j.Alone(tasks) {
		return w.work(j, origins)
	}
	shared, total := w, new(atomic.Int64)
	j.Run(tasks, func() { total.Add(int64(shared.work(j, origins))) })
	return int(total.Load())
}

func (w *writer) work(j *job.Job, origins *formula.Origins) (n int) {
	e := formula.Open(&w.f, origins, w.values.Size > 0)
	for task := range j.Tasks {
		for lo, end := job.Bounds(task, w.f.Slots(), w.grain); lo < end; lo += formula.Chunk {
			if w.fresh && w.values.Size > 0 {
				e.Direct(w.values.From(lo))
			}
			n += w.write(*w, e, e.Evaluate(lo, min(lo+formula.Chunk, end)), lo)
		}
	}
	e.Close()
	return n
}

// writeSlots stores f's outcome at each slot of its domain in the same slot of
// values and present. It returns the entry count.
func writeSlots(j *job.Job, f backend.Formula, values raw.Column, present []bool, fresh bool) int {
	return writer{f, values, present, job.Grain, fresh, writer.atSlots}.run(j)
}

func (w writer) atSlots(_ *formula.Evaluator, r formula.Result, lo int) int {
	n := r.Present.Count()
	// Copy the values first: a bool result may alias the presence flags that are overwritten
	// next.
	if n > 0 && r.Values.Base != w.values.At(lo) {
		w.values.Copy(lo, r.Values, 0, len(r.Present))
	}
	if w.present != nil && &w.present[lo] != &r.Present[0] {
		copy(w.present[lo:], r.Present)
	}
	return n
}

// writePositions stores f's outcome at each position of its sparse domain in a
// dense array, and returns the change in the array's entry count.
func writePositions(j *job.Job, f backend.Formula, values raw.Column, present []bool) int {
	return writer{f, values, present, scatterGrain, false, writer.atPositions}.run(j)
}

func (w writer) atPositions(e *formula.Evaluator, r formula.Result, _ int) int {
	slots, length := e.DenseSlots(), w.f.Rows*w.f.Cols
	raw.Prefetch(raw.ColumnOf(w.present), len(w.present), slots)
	if !r.Present.None() {
		raw.Prefetch(w.values, length, slots)
		raw.Scatter(w.values, r.Values, slots)
	}
	if w.present == nil {
		return 0
	}
	return scatterFlags(w.present, r.Present, slots)
}

func scatterFlags(present, flags []bool, slots []int) (gained int) {
	for k, slot := range slots {
		gained += raw.Bit(flags[k]) - raw.Bit(present[slot])
		present[slot] = flags[k]
	}
	return gained
}
