package cpu

// Map evaluates an element-wise formula at each position of its domain, with package formula. A
// dense domain gives a Full or Bitmap result, and a List or CSR gives the same format. If the
// formula keeps every position of a sparse domain, the result shares its pattern. Otherwise each
// task compacts its entries into a staging area, and those runs are then packed.

import (
	"math/bits"

	"github.com/warpblas/warpblas/cpu/internal/formula"
	"github.com/warpblas/warpblas/cpu/internal/job"
	"github.com/warpblas/warpblas/cpu/internal/raw"
	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/store"
)

func (h *host) Map(c *backend.Call, f backend.Formula) (_ *store.Array, err error) {
	j := job.Start(c, h.threads)
	defer j.Finish(&err)
	return publish(j, evaluate(j, f)), nil
}

func evaluate(j *job.Job, f backend.Formula) store.Array {
	out := emptyLike(store.Full, f.Rows, f.Cols, f.Root.Type, f.Uniform)
	if d := f.Domain; d != nil {
		out.Format, out.Unsorted = d.Format, d.Unsorted
		switch {
		case d.N == 0:
			return out
		case !f.Total:
			if side, ok := triangleOf(f); ok {
				return side.extract(j, out)
			}
			return evaluateSome(j, f, out)
		}
		out.Offsets, out.Indices = d.Offsets, d.Indices
	}
	out.N = f.Slots()
	j.Admit(out.N, storedSize(&out)+raw.Bit(!f.Total))
	out.Values = j.Alloc(out.N, storedSize(&out))
	if !f.Total {
		out.Format, out.Present = store.Bitmap, j.Alloc(out.N, 1)
	}
	if out.Values != nil || out.Present != nil {
		out.N = writeSlots(j, f, valuesOf(&out), presentOf(&out), true)
	} else {
		formula.TakeOrigins(f.Domain).Release()
	}
	return out
}

// evaluateSome evaluates a formula that may drop entries of its sparse domain.
func evaluateSome(j *job.Job, f backend.Formula, out store.Array) store.Array {
	d := f.Domain
	origins := formula.TakeOrigins(f.Domain)
	defer origins.Release()
	s := stage(j, &out, job.Parts(d.N, job.Grain), d.N)
	if j.Alone(len(s.runs)) {
		s.keepAll(j, f, origins)
	} else {
		shared, same := s, f
		j.Run(len(s.runs), func() { shared.keepAll(j, same, origins) })
	}
	s.pack(j, &out)
	if out.N == d.N {
		// Nothing was dropped. Sharing the domain's pattern saves memory, and a merge if both are
		// later operands of one formula.
		out.Offsets, out.Indices = d.Offsets, d.Indices
	}
	return out
}

func (s staging) keepAll(j *job.Job, f backend.Formula, origins *formula.Origins) {
	e := formula.Open(&f, origins, s.values.Size > 0)
	for task := range j.Tasks {
		s.runs[task] = s.keep(e, f.Domain, task)
	}
	e.Close()
}

// keep evaluates one task's slots of the domain d, and stages the entries that result.
func (s staging) keep(e *formula.Evaluator, d *store.Array, task int) run {
	start, end := job.Bounds(task, d.N, job.Grain)
	offsets := offsetsOf(d)
	if offsets != nil {
		offsets = offsets[:d.Rows+1]
	}
	r := run{start: start, rowLo: raw.LowerBound(offsets, start)}
	r.rowHi = r.rowLo
	for lo := start; lo < end; lo += formula.Chunk {
		hi := min(lo+formula.Chunk, end)
		result := e.Evaluate(lo, hi)
		selection, to := e.Selection(result.Present), start+r.count
		kept := selection.Compress(raw.ColumnOf(s.indices[to:]), raw.ColumnOf(indicesOf(d)[lo:]))
		if s.values.Size > 0 {
			selection.Compress(s.values.From(to), result.Values)
		}
		// The last chunk also takes the rows that start at the very end.
		rows := r.rowHi
		r.rowHi = raw.Gallop(offsets, rows, hi+raw.Bit(hi == d.N))
		if rows < r.rowHi {
			keptBefore(s.offsets[rows:r.rowHi], offsets[rows:], result.Present, lo, r.count)
		}
		r.count += kept
	}
	return r
}

// keptBefore maps slots of the domain to slots of the result: z[k] is the number of entries kept
// before slots[k]. flags says which are kept in the chunk that starts at slot first, and kept
// counts those before that chunk.
func keptBefore(z, slots []int, flags []bool, first, kept int) {
	var words [formula.Chunk/wordBits + 1]uint64
	var before [len(words)]int
	raw.Pack(words[:], flags)
	for w, word := range words {
		before[w] = kept
		kept += bits.OnesCount64(word)
	}
	for k, slot := range slots[:len(z)] {
		place := uint(slot - first)
		z[k] = before[place/wordBits] + bits.OnesCount64(words[place/wordBits]&(1<<(place%wordBits)-1))
	}
}
