package graphio

import (
	"slices"

	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/graphio/internal/parse"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/engine"
	"github.com/warpblas/warpblas/internal/fileio/snapshot"
)

// fromDense builds a table that was read under Options.Dense.
func (b builder[T]) fromDense(data *parse.Data) (*gb.Matrix[T], error) {
	values, err := b.denseValues(data)
	if err != nil {
		return nil, err
	}
	m, err := b.full(values)
	if err == nil && b.opts.Undirected {
		return b.undirected(m)
	}
	return m, err
}

// full is FullMatrix for values that only the first process of a cluster may have.
func (b builder[T]) full(values []T) (*gb.Matrix[T], error) {
	if b.comm == nil {
		return gb.FullMatrix(b.eng, b.Rows, b.Cols, values)
	}
	m := gb.NewMatrix[T](b.eng, 0, 0)
	a := &store.Array{Format: store.Full, Type: elem.Of[T](), Rows: b.Rows, Cols: b.Cols, N: len(values), Values: store.Own(values)}
	return m, engine.ObjectOf(m).Restore(&snapshot.Image{Rows: b.Rows, Cols: b.Cols, Array: a})
}

// denseValues returns the values row by row, with the rows in the order of their labels.
func (b builder[T]) denseValues(data *parse.Data) ([]T, error) {
	if !b.comm.IsRoot() {
		return nil, nil
	} else if !b.Weighted {
		return slices.Repeat([]T{one[T]()}, b.Rows*b.Cols), nil
	}
	converted, err := data.Values.Convert(b.pool, elem.Of[T]())
	if err != nil {
		return nil, err
	}
	values := store.Slice[T](converted)
	if slices.IsSorted(data.RowOf) {
		return values, nil
	}
	sorted := make([]T, len(values))
	return sorted, b.pool.Blocks(b.Rows, func(lo, hi int) {
		for row := lo; row < hi; row++ {
			copy(sorted[int(data.RowOf[row])*b.Cols:], values[row*b.Cols:][:b.Cols])
		}
	})
}
