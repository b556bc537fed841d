package dist

// Shorthands for terms. None of them computes anything.

import (
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/operator"
	"github.com/warpblas/warpblas/internal/expr"
	sr "github.com/warpblas/warpblas/semiring"
)

// A term is global if its objects are the cluster's, and local if they are this process's.
type term = *expr.Term

func opOf[X, Y, Z any](op sr.Binary[X, Y, Z]) *operator.Op { return operator.Of(op()) }
func monoidOf[T any](m sr.Monoid[T]) *operator.Monoid      { return operator.MonoidOf(m()) }

// The operators on indices.
var (
	plus, minus, times, div = opOf(sr.Plus[int]), opOf(sr.Minus[int]), opOf(sr.Times[int]), opOf(sr.Div[int])
	equal, less, atMost     = opOf(sr.Equal[int]), opOf(sr.Less[int]), opOf(sr.LessEqual[int])
	and, or                 = opOf(sr.And[bool]), opOf(sr.Or[bool])
	intSum                  = monoidOf(sr.Sum[int])
	largest, highest        = monoidOf(sr.Maximum[uint64]), monoidOf(sr.Maximum[int])
	notEqual                = opOf(sr.NotEqual[int])
)

var everywhere = constant(true)

func constant[T any](v T) term { return expr.NewConst(elem.Of[T](), elem.ValueOf(v)) }

func integer(k int) term { return constant(k) }

func cast(t term, to *elem.Type) term { return expr.NewCast(t, to) }

// both is op(a, b) where both have an entry.
func both(op *operator.Op, a, b term) term {
	return expr.NewElementWise(expr.EWiseMult, "EWiseMult", op, op.Out, a, b)
}

// either is op(a, b) where both have an entry, and else the one that has.
func either(op *operator.Op, a, b term) term {
	return expr.NewElementWise(expr.EWiseAdd, "EWiseAdd", op, op.Out, a, b)
}

// orElse is a where it has an entry, and else b.
func orElse(a, b term) term { return either(operator.First(a.Type, a.Type), a, b) }

func shifted(indices term, by int) term { return both(plus, cast(indices, elem.Int64), integer(by)) }

// masked is t where pattern has an entry, and outside is t where it has none.
func masked(t, pattern term) term { return expr.NewMasked(t, expr.Mask{Source: pattern}) }

func outside(t, pattern term) term {
	return expr.NewMasked(t, expr.Mask{Source: pattern, Complement: true})
}

// where is t where condition is true.
func where(t, condition term) term { return expr.NewMasked(t, expr.NonZero(condition)) }

// selection has an entry where a mask allows one, before any complement.
func selection(m expr.Mask) term {
	m.Complement = false
	return expr.NewMasked(everywhere, m)
}

// ones is 1 at each of t's entries.
func ones(t term) term { return masked(integer(1), t) }

// rowOf and colOf are the coordinates of every position. A vector's indices are its columns.
var rowOf, colOf = expr.NewCoordinate(everywhere, false, elem.Int64), expr.NewCoordinate(everywhere, true, elem.Int64)

func transposed(t term, flip bool) term {
	if flip {
		return expr.NewTranspose(t)
	}
	return t
}

func reduceRows(m *operator.Monoid, a term) term {
	return expr.NewPerRow(expr.ReduceRows, "ReduceRows", m, m.Out, a)
}

// with returns a term like t on other operands, whose shapes give it its own.
func with(t term, operands ...term) term {
	switch t.Kind {
	case expr.Cast:
		return cast(operands[0], t.Type)
	case expr.Product:
		ring := operator.Semiring{Add: t.Monoid, Multiply: t.Op}
		return expr.NewProduct(t.Name, ring, t.Type, operands[0], operands[1], operands[0].Shape.Rank, operands[1].Shape.Rank)
	case expr.Kronecker:
		return expr.NewKronecker(t.Op, t.Type, operands[0], operands[1])
	case expr.ReduceRows, expr.ArgExtremeRows, expr.RowMeans:
		return expr.NewPerRow(t.Kind, t.Name, t.Monoid, t.Type, operands[0])
	}
	return expr.NewElementWise(t.Kind, t.Name, t.Op, t.Type, operands...)
}
