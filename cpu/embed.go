package cpu

// Embed lays CSRs out in a larger one. It adds up the lengths of the rows, and then moves each entry by its row's shift.

import (
	"github.com/warpblas/warpblas/cpu/internal/formula"
	"github.com/warpblas/warpblas/cpu/internal/job"
	"github.com/warpblas/warpblas/cpu/internal/raw"
	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/store"
)

func (h *host) Embed(c *backend.Call, e backend.Embedding) (_ *store.Array, err error) {
	j := job.Start(c, h.threads)
	defer j.Finish(&err)
	out := e.Result()
	out.Offsets = j.Alloc(out.Rows+1, offsetSize)
	if len(e.Tiles) == 1 {
		embedOne(j, &out, e.Tiles[0])
		return publish(j, out), nil
	}
	allocEntries(j, &out, out.N)
	offsets, shifts := offsetsOf(&out), make([][]int, len(e.Tiles))
	j.Ranges(len(offsets), job.Grain, func(lo, hi int) { clear(offsets[lo:hi]) })
	for k, t := range e.Tiles {
		from, shift := offsetsOf(t.A), job.Slice[int](j, t.A.Rows)
		j.Ranges(len(shift), job.Grain, func(lo, hi int) {
			for row := lo; row < hi; row++ {
				length := &offsets[picked(&t.Rows, row)+1]
				shift[row] = *length - from[row]
				*length += from[row+1] - from[row]
			}
		})
		shifts[k] = shift
	}
	prefixSum(j, offsets)
	for k, t := range e.Tiles {
		moveTile(j, &out, t, shifts[k])
	}
	return publish(j, out), nil
}

// embedOne leaves every entry in its slot, and so shares the values.
func embedOne(j *job.Job, out *store.Array, t backend.Tile) {
	out.Indices, out.Values = j.Alloc(out.N, indexSize), t.A.Values
	from, offsets := offsetsOf(t.A), offsetsOf(out)
	j.Ranges(t.A.Rows+1, job.Grain, func(lo, hi int) {
		next := 0
		if lo > 0 {
			next = picked(&t.Rows, lo-1) + 1
		}
		for row := lo; row < hi; row++ {
			last := out.Rows
			if row < t.A.Rows {
				last = picked(&t.Rows, row)
			}
			for offset := from[row]; next <= last; next++ {
				offsets[next] = offset
			}
		}
	})
	j.Ranges(out.N, job.Grain, func(lo, hi int) { placeColumns(indicesOf(out)[lo:hi], indicesOf(t.A)[lo:hi], t.Cols) })
}

// placeColumns sets z to the picks that cols numbers.
func placeColumns(z, cols []uint32, p backend.Picks) {
	switch first, step := uint32(p.Start), uint32(p.Step); {
	case p.List != nil:
		raw.Gather(raw.ColumnOf(z), column(p.List, indexSize), cols)
	case first == 0 && step == 1:
		copy(z, cols)
	default:
		z = z[:len(cols)]
		for k, col := range cols {
			z[k] = first + col*step
		}
	}
}

// moveTile moves each entry by its row's shift, counted from the start of its new row.
func moveTile(j *job.Job, out *store.Array, t backend.Tile, shift []int) {
	from, offsets := offsetsOf(t.A)[:t.A.Rows+1], offsetsOf(out)
	j.Ranges(len(shift), job.Grain, func(lo, hi int) {
		for row := lo; row < hi; row++ {
			shift[row] += offsets[picked(&t.Rows, row)]
		}
	})
	j.Ranges(t.A.N, job.Grain, func(lo, end int) {
		var room [formula.Chunk]int
		var cols [formula.Chunk]uint32
		for row := 0; lo < end; lo += len(room) {
			slots := room[:min(len(room), end-lo)]
			row = raw.RowAt(from, row, lo)
			raw.FillRows(slots, from, row, lo)
			for k, row := range slots {
				slots[k] = shift[row] + lo + k
			}
			placeColumns(cols[:], indicesOf(t.A)[lo:lo+len(slots)], t.Cols)
			raw.Scatter(column(out.Indices, indexSize), raw.ColumnOf(cols[:]), slots)
			raw.Scatter(valuesOf(out), valuesOf(t.A).From(lo), slots)
		}
	})
}
