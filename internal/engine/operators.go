package engine

import (
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/operator"
	"github.com/warpblas/warpblas/semiring"
)

// The operators that the engine computes indices and masks with.
var (
	intPlus      = binaryOf(semiring.Plus[int])
	intMinus     = binaryOf(semiring.Minus[int])
	intTimes     = binaryOf(semiring.Times[int])
	intDiv       = binaryOf(semiring.Div[int])
	intEqual     = binaryOf(semiring.Equal[int])
	intLessEqual = binaryOf(semiring.LessEqual[int])
	boolAnd      = binaryOf(semiring.And[bool])
	boolNot      = unaryOf(semiring.Not[bool])
	largestIndex = monoidOf(semiring.Maximum[uint64])
)

func unaryOf[X, Z any](op semiring.Unary[X, Z]) *operator.Op         { return operator.Of(op()) }
func binaryOf[X, Y, Z any](op semiring.Binary[X, Y, Z]) *operator.Op { return operator.Of(op()) }
func monoidOf[T any](m semiring.Monoid[T]) *operator.Monoid          { return operator.MonoidOf(m()) }

// Comparisons are the built-in ones for a type of number.
type Comparisons struct{ LessEqual, NotEqual *operator.Op }

func comparisonsOf[T semiring.Number]() Comparisons {
	return Comparisons{binaryOf(semiring.LessEqual[T]), binaryOf(semiring.NotEqual[T])}
}

// ComparisonsOf serves callers that know only at run time that t is a number.
func ComparisonsOf(t *elem.Type) Comparisons {
	return map[*elem.Type]func() Comparisons{
		elem.Int8: comparisonsOf[int8], elem.Int16: comparisonsOf[int16], elem.Int32: comparisonsOf[int32], elem.Int64: comparisonsOf[int64],
		elem.Uint8: comparisonsOf[uint8], elem.Uint16: comparisonsOf[uint16], elem.Uint32: comparisonsOf[uint32], elem.Uint64: comparisonsOf[uint64],
		elem.Float32: comparisonsOf[float32], elem.Float64: comparisonsOf[float64],
	}[t]()
}
