// Package genv1 is all that code from cmd/grbgen calls. It never changes: a later generator would use a genv2 beside it.
// Programs have no need of it themselves.
//
// An operator is its function f, its CUDA expression, and loops into which the compiler has inlined f. In each, z may be one of the arguments.
package genv1

import (
	"math"
	"unsafe"

	"github.com/warpblas/warpblas/internal/core/operator"
	"github.com/warpblas/warpblas/semiring"
)

// Unary is an operator on one argument.
type Unary[X, Z any] struct {
	Name, CUDA string
	F          func(X) Z
	// Map sets each z[k] = f(x[k]).
	Map func(z []Z, x []X)
}

// Binary is an operator on two arguments.
type Binary[X, Y, Z any] struct {
	Name, CUDA string
	F          func(X, Y) Z
	// Map sets each z[k] = f(x[k], y[k]). GatherLeft takes x[at[k]>>shift] instead, and GatherRight y[at[k]>>shift].
	Map                     func(z []Z, x []X, y []Y)
	GatherLeft, GatherRight func(z []Z, x []X, y []Y, at []uint32, shift uint)
	// The rest are set if X, Y and Z are one type. Scatter sets z[t] = f(z[t], y[k]) with t = uint16(at[k]), for each k in turn.
	// Reduce does so for consecutive runs of y, where run t has ends[t+1] - ends[t] elements.
	Scatter func(z []Z, y []Y, at []uint32)
	Reduce  func(z []Z, y []Y, ends []int)
	// ReduceByFours does so with t = k%4, where the length of y is a multiple of four.
	ReduceByFours func(z *[4]Z, y []Y)
}

// Indexed is an operator on an entry, its position and a scalar.
type Indexed[X, S, Z any] struct {
	Name, CUDA string
	F          func(X, int, int, S) Z
	// Map sets each z[k] = f(x[k], i[k], j[k], s[k]).
	Map func(z []Z, x []X, i, j []int, s []S)
}

func run[T any](p unsafe.Pointer, n int) []T { return unsafe.Slice((*T)(p), n) }

// Operator returns the operator.
func (u Unary[X, Z]) Operator() semiring.Unary[X, Z] {
	op := semiring.NewUnary(u.Name, u.F, u.CUDA)
	operator.Of(op()).Inline(operator.Inlined{Map: func(z unsafe.Pointer, args operator.Args, n int) { u.Map(run[Z](z, n), run[X](args[0], n)) }})
	return op
}

// Operator returns the operator.
func (b Binary[X, Y, Z]) Operator() semiring.Binary[X, Y, Z] {
	op, loops := semiring.NewBinary(b.Name, b.F, b.CUDA), operator.Inlined{
		Map: func(z unsafe.Pointer, args operator.Args, n int) {
			b.Map(run[Z](z, n), run[X](args[0], n), run[Y](args[1], n))
		},
		Gather: func(z, direct, indexed unsafe.Pointer, length int, at []uint32, shift uint, indexedFirst bool) {
			if n := len(at); indexedFirst {
				b.GatherLeft(run[Z](z, n), run[X](indexed, length), run[Y](direct, n), at, shift)
			} else {
				b.GatherRight(run[Z](z, n), run[X](direct, n), run[Y](indexed, length), at, shift)
			}
		},
	}
	if b.Scatter != nil {
		loops.Scatter = func(z unsafe.Pointer, length int, y unsafe.Pointer, at []uint32) {
			b.Scatter(run[Z](z, length), run[Y](y, len(at)), at)
		}
		loops.ReduceByFours = func(z, y unsafe.Pointer, n int) { b.ReduceByFours((*[4]Z)(z), run[Y](y, n)) }
		loops.Reduce = func(z, y unsafe.Pointer, ends []int) {
			b.Reduce(run[Z](z, len(ends)-1), run[Y](y, ends[len(ends)-1]-ends[0]), ends)
		}
	}
	operator.Of(op()).Inline(loops)
	return op
}

// Operator returns the operator.
func (d Indexed[X, S, Z]) Operator() semiring.Indexed[X, S, Z] {
	op := semiring.NewIndexed(d.Name, d.F, d.CUDA)
	operator.Of(op()).Inline(operator.Inlined{Map: func(z unsafe.Pointer, args operator.Args, n int) {
		d.Map(run[Z](z, n), run[X](args[0], n), run[int](args[1], n), run[int](args[2], n), run[S](args[3], n))
	}})
	return op
}

func limits[T semiring.Integer]() (lowest, highest T) {
	if highest = ^T(0); highest < 0 {
		highest = T(uint64(math.MaxUint64) >> (65 - 8*unsafe.Sizeof(highest)))
	}
	return ^highest, highest
}

// Div is x / y. By zero it gives the type's highest value for x > 0, its lowest for x < 0, and else 0.
func Div[T semiring.Integer](x, y T) T {
	if y != 0 {
		return x / y
	}
	return Truncate[T](float64(x) * math.Inf(1))
}

// Rem is x % y, or x if y is zero.
func Rem[T semiring.Integer](x, y T) T {
	if y != 0 {
		return x % y
	}
	return x
}

// Truncate is T(x). Where Go leaves that open, it gives the nearest value, or 0 for NaN.
func Truncate[T semiring.Integer, F semiring.Float](x F) T {
	switch lowest, highest := limits[T](); {
	case x <= F(lowest):
		return lowest
	case x >= F(highest):
		return highest
	case math.IsNaN(float64(x)):
		return 0
	}
	return T(x)
}
