package expr

import (
	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/operator"
)

// Direction is how a product with a vector should run.
type Direction uint8

// The directions.
const (
	Cheaper Direction = iota
	Pushing
	Pulling
)

// NewProduct returns the product of operands of the given ranks over a semiring.
func NewProduct(name string, ring operator.Semiring, typ *elem.Type, left, right *Term, leftRank, rightRank Rank) *Term {
	t := newTerm(Product, name, typ, left, right)
	t.Monoid, t.Op = ring.Add, ring.Multiply
	t.joinsWith(ring.Add.Op)
	t.uses(ring.Multiply)
	t.needs(left, leftRank)
	t.needs(right, rightRank)
	rightShape := right.Shape
	if rightRank == VectorRank {
		rightShape = rightShape.Transposed()
	}
	if left.Shape.Cols != rightShape.Rows {
		t.fail(Errorf(ErrShape, "%v times %v", left.Shape, right.Shape))
	}
	switch {
	case t.Err != nil:
	case rightRank == VectorRank:
		t.Shape = VectorShape(left.Shape.Rows)
	case leftRank == VectorRank:
		t.Shape = VectorShape(right.Shape.Cols)
	default:
		t.Shape = MatrixShape(left.Shape.Rows, right.Shape.Cols)
	}
	return t
}

// ReducesItself reports whether t is a product of matrices whose own monoid is m.
func (t *Term) ReducesItself(m *operator.Monoid) bool {
	return t.Kind == Product && t.Shape.Rank == MatrixRank && m.Builtin() && t.Monoid.Code == m.Code
}

// NewKronecker returns the Kronecker product of two matrices.
func NewKronecker(op *operator.Op, typ *elem.Type, a, b *Term) *Term {
	t := newTerm(Kronecker, "Kronecker", typ, a, b)
	t.Op = op
	t.uses(op)
	t.needs(a, MatrixRank)
	t.needs(b, MatrixRank)
	t.resize(MatrixShape(SaturatingProduct(a.Shape.Rows, b.Shape.Rows), SaturatingProduct(a.Shape.Cols, b.Shape.Cols)))
	return t
}

// NewPerRow returns a vector with an entry for each row of a: a ReduceRows or an ArgExtremeRows
// with its monoid, or a RowMeans without one.
func NewPerRow(kind Kind, name string, m *operator.Monoid, typ *elem.Type, a *Term) *Term {
	t := newTerm(kind, name, typ, a)
	t.needs(a, MatrixRank)
	if t.Monoid, t.Shape = m, VectorShape(a.Shape.Rows); m != nil {
		t.joinsWith(m.Op)
	}
	return t
}

// NewModeRows returns the heaviest label in each row. It takes the matrix and the labels, and perhaps the scales and the costs.
func NewModeRows(operands ...*Term) *Term {
	t, a := newTerm(ModeRows, "ModeRows", elem.Int64, operands...), operands[0]
	t.needs(a, MatrixRank)
	for _, v := range operands[1:] {
		t.needs(v, VectorRank)
	}
	t.fits("vector of labels", operands[1], VectorShape(a.Shape.Cols))
	if t.Shape, t.K = VectorShape(a.Shape.Rows), MaxDimension+1; len(operands) > 2 {
		t.fits("vector of scales", operands[2], t.Shape)
		t.K = operands[3].Shape.Cols
	}
	return t
}

// NewTopKRows returns the k entries of each row of a that a sort would put first.
func NewTopKRows(name string, a *Term, k int, descending bool) *Term {
	t := newTerm(TopKRows, name, a.Type, a)
	t.needs(a, MatrixRank)
	t.needsCount(k)
	t.Shape, t.K, t.Descending = a.Shape, k, descending
	return t
}

// Search says how to find nearest neighbours.
type Search struct {
	Metric      backend.Metric
	Method      backend.NearestMethod
	ExcludeSelf bool
	// Err is what is wrong with the options that it was made from.
	Err error
}

func (h *header) searches(x, c *Term, s Search) *Details {
	h.needs(x, MatrixRank)
	h.needs(c, MatrixRank)
	switch {
	case x.Shape.Cols != c.Shape.Cols:
		h.fail(Errorf(ErrShape, "the rows of x have width %d, and those of c have %d", x.Shape.Cols, c.Shape.Cols))
	case s.ExcludeSelf && x.Shape.Rows != c.Shape.Rows:
		h.fail(Errorf(ErrShape, "ExcludeSelf needs as many rows in x as in c, which have %d and %d", x.Shape.Rows, c.Shape.Rows))
	}
	h.fail(s.Err)
	return &Details{Search: s}
}

// NewKNearest returns the distances from each row of x to the k nearest rows of c.
func NewKNearest(x, c *Term, k int, s Search, equal *operator.Op) *Term {
	t := newTerm(KNearest, "KNearest", x.Type, x, c)
	t.Details = t.searches(x, c, s)
	t.needsCount(k)
	t.Shape, t.K, t.Op = MatrixShape(x.Shape.Rows, c.Shape.Rows), k, equal
	return t
}
