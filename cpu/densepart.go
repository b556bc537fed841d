package cpu

// Copies between a dense array and a part of a larger one: out of it for Extract, and into it for Paste.

import (
	"context"
	"sync/atomic"

	"github.com/warpblas/warpblas/cpu/internal/job"
	"github.com/warpblas/warpblas/cpu/internal/raw"
	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/store"
)

// stretch is n consecutive slots of the part, within one row. In the whole they lie at the places cols
// from slot on, or side by side there if cols is nil.
type stretch struct {
	inPart, slot, n int
	cols            []uint32
}

// eachStretch covers a part of a dense array with that many columns.
func eachStretch(j *job.Job, rows, cols backend.Picks, width int, do func(stretch)) {
	list := store.Slice[uint32](cols.List)
	if list == nil && !cols.Contiguous() {
		list = job.Slice[uint32](j, cols.N)
		for k := range list {
			list[k] = uint32(picked(&cols, k))
		}
	}
	j.Ranges(rows.N*cols.N, job.Grain, func(lo, hi int) {
		for row, col := lo/cols.N, lo%cols.N; lo < hi; row, col = row+1, 0 {
			s := stretch{inPart: lo, slot: picked(&rows, row) * width, n: min(hi-lo, cols.N-col)}
			if list == nil {
				s.slot += cols.Start + col
			} else {
				s.cols = list[col : col+s.n]
			}
			do(s)
			lo += s.n
		}
	})
}

func (s stretch) read(part, whole raw.Column) {
	if s.cols == nil {
		part.Copy(s.inPart, whole, s.slot, s.n)
	} else {
		raw.Gather(part.From(s.inPart), whole.From(s.slot), s.cols)
	}
}

// write copies from the slot from of part.
func (s stretch) write(whole, part raw.Column, from int) {
	if s.cols == nil {
		whole.Copy(s.slot, part, from, s.n)
	} else {
		raw.Scatter(whole.From(s.slot), part.From(from), s.cols)
	}
}

func extractDense(j *job.Job, e backend.Extraction) store.Array {
	j.Note("extract dense")
	out := e.Result()
	out.N = out.Slots()
	j.Admit(out.N, storedSize(&out)+1)
	out.Values, out.Present = j.Alloc(out.N, storedSize(&out)), j.Alloc(out.N, raw.Bit(e.A.Present != nil))
	if out.Values == nil && out.Present == nil {
		return out
	}
	eachStretch(j, e.Rows, e.Cols, e.A.Cols, func(s stretch) {
		s.read(valuesOf(&out), valuesOf(e.A))
		s.read(column(out.Present, 1), column(e.A.Present, 1))
	})
	if out.Present != nil {
		var entries atomic.Int64
		j.Ranges(out.N, scanGrain, func(lo, hi int) { entries.Add(int64(raw.Count(presentOf(&out)[lo:hi]))) })
		setDenseFormat(&out, int(entries.Load()))
	}
	return out
}

// Paste heeds a cancellation only before it starts. It takes no longer than a copy, and so never leaves dst half written.
func (h *host) Paste(c *backend.Call, dst *store.Array, t backend.Tile) (err error) {
	if err := c.Context.Err(); err != nil {
		return err
	}
	j := job.Start(&backend.Call{Context: context.Background()}, h.threads)
	defer j.Finish(&err)
	// The flags of a Full tile are one stretch long, and read from their start every time.
	present, step := column(t.A.Present, 1), raw.Bit(t.A.Present != nil)
	if longest := min(t.Cols.N, job.Grain); step == 0 && dst.Present != nil {
		present = j.Column(longest, 1)
		present.Fill(0, longest, valueTrue)
	}
	eachStretch(j, t.Rows, t.Cols, dst.Cols, func(s stretch) {
		s.write(valuesOf(dst), valuesOf(t.A), s.inPart)
		s.write(column(dst.Present, 1), present, s.inPart*step)
	})
	if dst.Format == store.Bitmap {
		dst.N = store.Uncounted
	}
	return nil
}
