package engine

import (
	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/operator"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/expr"
)

func (s *scope) lowerProduct(t *expr.Term, mask *maskValue) *node {
	switch {
	case mask.forbidsAll():
		return s.none(t.Type)
	case t.Shape.Rank == expr.VectorRank:
		return s.leafAs(s.vectorProduct(factorsOf(t), mask), t.Type)
	}
	return s.matrixProduct(factorsOf(t), mask, t.Type)
}

func factorsOf(t *expr.Term) factors {
	return factors{operator.Semiring{Add: t.Monoid, Multiply: t.Op}, t.Operands[0], t.Operands[1], t.Direction}.withoutOuterIndex()
}

// factors are the two sides of a product.
type factors struct {
	ring        operator.Semiring
	left, right *expr.Term
	way         expr.Direction
}

// withoutOuterIndex rewrites a positional operator that gives i or j of A(i,k) * B(k,j). Kernels know only k.
func (f factors) withoutOuterIndex() factors {
	if op := f.ring.Multiply; op.Positional() {
		if coordinate := coordinateOf(op); coordinate == firstRow || coordinate == secondCol {
			return f.withIndexAsValue()
		}
	}
	return f
}

// withIndexAsValue replaces a positional operator by First or Second, on an operand
// whose values are the coordinate.
func (f factors) withIndexAsValue() factors {
	op := f.ring.Multiply
	if coordinate := coordinateOf(op); coordinate <= firstCol {
		f.left = expr.NewCoordinate(f.left, coordinate == firstCol, op.Out)
		f.ring.Multiply = operator.First(op.Out, op.In[1])
	} else {
		// A vector on the right is a column, though stored as a row.
		f.right = expr.NewCoordinate(f.right, (coordinate == secondCol) != (f.right.Shape.Rank == expr.VectorRank), op.Out)
		f.ring.Multiply = operator.Second(op.In[0], op.Out)
	}
	return f
}

// productsOf describes the products that ring forms from left and right.
func productsOf(ring operator.Semiring, left, right *store.Array) backend.Products {
	p, op := backend.Products{Semiring: ring}, ring.Multiply
	if op.Positional() || !ring.Add.Idempotent() {
		return p
	}
	var values [2]elem.Value
	for k, a := range [...]*store.Array{left, right} {
		if !op.Reads(k) {
			continue
		}
		if a.Uniform == "" {
			return p
		}
		values[k] = converted(a.Uniform, a.Type, op.In[k])
	}
	p.Uniform = evalOn(op, values[:]...)
	return p
}

// converted returns v as a cast gives it.
func converted(v elem.Value, from, to *elem.Type) elem.Value {
	if from == to {
		return v
	}
	return operator.Cast(from, to).Eval(v)
}
