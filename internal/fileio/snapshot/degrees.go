package snapshot

import (
	"context"
	"slices"

	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/host/parallel"
)

// Degrees sums up a square image as a graph. A loop adds 1 to a vertex's out-degree and 1 to its in-degree.
type Degrees struct {
	Loops int
	// Connected counts the vertices with any edge, and Sources those with an edge out.
	Connected, Sources    int
	MinOut, MaxOut, MaxIn int
}

// Degrees takes time and memory in proportion to what is stored, whatever the dimensions.
// It fails only if ctx ends.
func (im *Image) Degrees(ctx context.Context) (d Degrees, err error) {
	a := im.Array
	if im.Band != nil {
		return im.Band.Degrees(ctx)
	} else if a.N == 0 {
		return d, nil
	} else if a.Format == store.Full {
		n := a.Rows
		return Degrees{n, n, n, n, n, n}, nil
	}
	offsets, indices := store.Slice[int64](a.Offsets), store.Slice[uint32](a.Indices)[:a.N]
	outDegree := func(row int) int { return int(offsets[row+1] - offsets[row]) }
	d.MinOut = a.N
	err = parallel.InOrder(ctx, a.Rows, func(lo, hi int) {
		for row := lo; row < hi; row++ {
			degree := outDegree(row)
			d.MinOut, d.MaxOut, d.Sources = min(d.MinOut, degree), max(d.MaxOut, degree), d.Sources+min(degree, 1)
			if col, stored := storedIndex(a.ColIDs, userIndex(a.RowIDs, row)); stored && col < a.Cols {
				if _, loop := slices.BinarySearch(indices[offsets[row]:offsets[row+1]], uint32(col)); loop {
					d.Loops++
				}
			}
		}
	})
	if d.Connected = d.Sources; d.Sources < im.Rows {
		d.MinOut = 0
	}
	if im.Symmetric || err != nil {
		d.MaxIn = d.MaxOut
		return d, err
	}
	inDegrees := make([]uint32, a.Cols)
	err = parallel.InOrder(ctx, a.N, func(lo, hi int) {
		for _, col := range indices[lo:hi] {
			inDegrees[col]++
		}
	})
	if err != nil {
		return d, err
	}
	err = parallel.InOrder(ctx, a.Cols, func(lo, hi int) {
		for col := lo; col < hi; col++ {
			degree := inDegrees[col]
			d.MaxIn = max(d.MaxIn, int(degree))
			if row, stored := storedIndex(a.RowIDs, userIndex(a.ColIDs, col)); degree > 0 && (!stored || outDegree(row) == 0) {
				d.Connected++
			}
		}
	})
	return d, err
}

func storedIndex(ids []int, user int) (int, bool) {
	if ids == nil {
		return user, true
	}
	return slices.BinarySearch(ids, user)
}
