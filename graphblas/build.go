package graphblas

import (
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/operator"
	"github.com/warpblas/warpblas/internal/engine"
	"github.com/warpblas/warpblas/internal/expr"
	"github.com/warpblas/warpblas/semiring"
)

// BuildMatrix returns the matrix with values[k] at (rows[k], cols[k]), given in any
// order. Values at one position are combined by join, from first to last; if join
// is nil a repeat is an [ErrDuplicate]. The slices stay the caller's.
func BuildMatrix[T any](eng *Engine, nrows, ncols int, rows, cols []int, values []T, join semiring.Binary[T, T, T]) (*Matrix[T], error) {
	return asMatrix[T](buildObject[T](eng, termOf(FromTuples(nrows, ncols, rows, cols, values, join))))
}

// BuildPattern returns the matrix with the one value at every (rows[k], cols[k]).
// A repeated position counts once.
func BuildPattern[T any, I int | uint32](eng *Engine, nrows, ncols int, rows, cols []I, value T) (*Matrix[T], error) {
	return asMatrix[T](buildObject[T](eng, termOf(FromPattern(nrows, ncols, rows, cols, value))))
}

// FromTuples is [BuildMatrix] as an expression, so that its assignment can take a
// context, a mask or an accumulator. It reads the slices when it is assigned. 32-bit
// indices take half the memory and need no conversion.
func FromTuples[T any, I int | uint32](nrows, ncols int, rows, cols []I, values []T, join semiring.Binary[T, T, T]) Expr[T] {
	t := expr.Tuples{Rows: engine.HostFlat(rows), Cols: engine.HostFlat(cols), Values: engine.HostFlat(values)}
	return expression[T]{expr.NewBuild(expr.MatrixShape(nrows, ncols), t, binaryOf(join))}
}

// FromPattern is [BuildPattern] as an expression, like [FromTuples].
func FromPattern[T any, I int | uint32](nrows, ncols int, rows, cols []I, value T) Expr[T] {
	typ := elem.Of[T]()
	t := expr.Tuples{Rows: engine.HostFlat(rows), Cols: engine.HostFlat(cols), Values: engine.UniformFlat(typ, len(rows), elem.ValueOf(value))}
	return expression[T]{expr.NewBuild(expr.MatrixShape(nrows, ncols), t, operator.First(typ, typ))}
}

// FromShares is [FromTuples] or [FromPattern] of which each process of a cluster has tuples of its own, where otherwise all
// have the same. They count in the order of the processes. Without a cluster it is tuples itself.
func FromShares[T any](tuples Expr[T]) Expr[T] { return expression[T]{expr.NewShares(termOf(tuples))} }

// BuildVector returns the vector with values[k] at indices[k]. It treats repeats
// as [BuildMatrix] does.
func BuildVector[T any](eng *Engine, n int, indices []int, values []T, join semiring.Binary[T, T, T]) (*Vector[T], error) {
	t := expr.Tuples{Cols: engine.HostFlat(indices), Values: engine.HostFlat(values)}
	return asVector[T](buildObject[T](eng, expr.NewBuild(expr.VectorShape(n), t, binaryOf(join))))
}

// FullMatrix returns a matrix with an entry at every position, stored without
// indices. It copies the values, which run row by row.
func FullMatrix[T any](eng *Engine, nrows, ncols int, values []T) (*Matrix[T], error) {
	return asMatrix[T](engine.NewFull(eng.inner(), expr.MatrixShape(nrows, ncols), engine.HostFlat(values)))
}

// FullVector returns a vector that holds a copy of values.
func FullVector[T any](eng *Engine, values []T) (*Vector[T], error) {
	return asVector[T](engine.NewFull(eng.inner(), expr.VectorShape(len(values)), engine.HostFlat(values)))
}

// ImportCSR returns a copy of a matrix given as compressed sparse rows: row i has
// the columns cols[offsets[i]:offsets[i+1]], in any order and without repeats.
func ImportCSR[T any](eng *Engine, nrows, ncols int, offsets, cols []int, values []T) (*Matrix[T], error) {
	rows, err := expandOffsets(offsets, nrows, len(cols))
	if err != nil {
		return nil, expr.FailedIn("ImportCSR", err)
	}
	return BuildMatrix(eng, nrows, ncols, rows, cols, values, nil)
}

// ImportCSC is [ImportCSR] for compressed sparse columns.
func ImportCSC[T any](eng *Engine, nrows, ncols int, offsets, rows []int, values []T) (*Matrix[T], error) {
	cols, err := expandOffsets(offsets, ncols, len(rows))
	if err != nil {
		return nil, expr.FailedIn("ImportCSC", err)
	}
	return BuildMatrix(eng, nrows, ncols, rows, cols, values, nil)
}

func expandOffsets(offsets []int, length, n int) ([]int, error) {
	if length < 0 || len(offsets) != length+1 {
		return nil, expr.Errorf(ErrShape, "%d offsets for a dimension of %d", len(offsets), length)
	}
	if offsets[0] != 0 || offsets[length] != n {
		return nil, expr.Errorf(ErrArgument, "offsets run from %d to %d, not from 0 to %d", offsets[0], offsets[length], n)
	}
	expanded := make([]int, n)
	for i := range length {
		if offsets[i] > offsets[i+1] || offsets[i+1] > n {
			return nil, expr.Errorf(ErrArgument, "offset %d, which is %d, is out of order", i+1, offsets[i+1])
		}
		for k := offsets[i]; k < offsets[i+1]; k++ {
			expanded[k] = i
		}
	}
	return expanded, nil
}

func asMatrix[T any](o *engine.Object, err error) (*Matrix[T], error) {
	if err != nil {
		return nil, err
	}
	return &Matrix[T]{engine.NewHandle(o)}, nil
}

func asVector[T any](o *engine.Object, err error) (*Vector[T], error) {
	if err != nil {
		return nil, err
	}
	return &Vector[T]{engine.NewHandle(o)}, nil
}

func buildObject[T any](eng *Engine, t *expr.Term) (*engine.Object, error) {
	o := engine.NewObject(eng.inner(), t.Type, t.Shape)
	return o, Target[T]{dst: o}.set(t)
}
