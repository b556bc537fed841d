package cpu

// Kronecker writes the product's entries in order. Row i*B.Rows+k holds row k of B once for each entry
// in row i of A, so every offset follows from the operands' own.

import (
	"github.com/warpblas/warpblas/cpu/internal/formula"
	"github.com/warpblas/warpblas/cpu/internal/job"
	"github.com/warpblas/warpblas/cpu/internal/raw"
	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/store"
)

func (h *host) Kronecker(c *backend.Call, a, b *store.Array) (_, _ *store.Array, err error) {
	j := job.Start(c, h.threads)
	defer j.Finish(&err)
	left, right := backend.KroneckerResults(a, b)
	j.Admit(left.N, indexSize+storedSize(a)+storedSize(b))
	allocEntries(j, &left, left.N)
	left.Offsets = j.Alloc(left.Rows+1, offsetSize)
	right.Offsets, right.Indices, right.Values = left.Offsets, left.Indices, j.Alloc(right.N, storedSize(b))
	x, y, offsets := patternOf(a), patternOf(b), offsetsOf(&left)[:left.Rows+1]
	offsets[left.Rows] = left.N
	j.Ranges(left.Rows, job.Grain, func(lo, hi int) {
		for i, k := lo/b.Rows, lo%b.Rows; lo < hi; i, k = i+1, 0 {
			before, copies := x.offsets[i]*b.N, x.offsets[i+1]-x.offsets[i]
			for ; k < b.Rows && lo < hi; k, lo = k+1, lo+1 {
				offsets[lo] = before + copies*y.offsets[k]
			}
		}
	})
	j.Ranges(left.N, job.Grain, func(lo, end int) {
		var ps, qs [formula.Chunk]int
		for row := 0; lo < end; lo += len(ps) {
			cols := indicesOf(&left)[lo:min(lo+len(ps), end)]
			for n := 0; n < len(cols); {
				row = raw.RowAt(offsets, row, lo+n)
				i, k := row/b.Rows, row%b.Rows
				first, last := y.offsets[k], y.offsets[k+1]
				p, q := x.offsets[i], first
				if done := lo + n - offsets[row]; done > 0 {
					p, q = p+done/(last-first), q+done%(last-first)
				}
				stop := min(len(cols), offsets[row+1]-lo)
				pairSlots(cols[n:stop], ps[n:], qs[n:], x.indices, y.indices, uint32(b.Cols), p, q, extent{Lo: first, Hi: last})
				n = stop
			}
			raw.Gather(valuesOf(&left).From(lo), valuesOf(a), ps[:len(cols)])
			raw.Gather(valuesOf(&right).From(lo), valuesOf(b), qs[:len(cols)])
		}
	})
	return publish(j, left), publish(j, right), nil
}

// pairSlots lists entries of one row: their columns, and their factors' slots from p and q on. q goes round and round a row of B.
func pairSlots(cols []uint32, ps, qs []int, x, y []uint32, width uint32, p, q int, row extent) {
	ps, qs = ps[:len(cols)], qs[:len(cols)]
	xs, ys := raw.Start(x), raw.Start(y)
	for n := range cols {
		cols[n], ps[n], qs[n] = *raw.At[uint32](xs, p)*width+*raw.At[uint32](ys, q), p, q
		wraps := raw.Bit(q+1 == row.Hi)
		p, q = p+wraps, q+1-(row.Hi-row.Lo)&-wraps
	}
}
