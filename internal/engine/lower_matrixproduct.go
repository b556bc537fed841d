package engine

import (
	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/operator"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/expr"
)

// matrixFactors are the factors of a matrix product, evaluated.
type matrixFactors struct {
	factors
	leftOperand, rightOperand operand
	// mask, if set, is a CSR of the only positions to compute.
	mask *store.Array
}

func (f factors) shape() expr.Shape { return expr.MatrixShape(f.left.Shape.Rows, f.right.Shape.Cols) }

// evaluateFactors returns false if the mask allows nothing. If the product is to be stored, it may leave the mask to the caller.
func (s *scope) evaluateFactors(f factors, mask *maskValue, stored bool) (m matrixFactors, ok bool) {
	m.factors, m.rightOperand, m.leftOperand = f, s.factor(f.right), s.factor(f.left)
	if !mask.varies() || mask.complement {
		return m, true
	}
	// With a full B, whole rows of the result cost so much less for each entry that a dense mask is better applied afterwards.
	a, b := m.leftOperand.inAnyFormat(s), m.rightOperand.inAnyFormat(s)
	optional := stored && a != nil && b != nil && b.Format == store.Full && whereTrue(mask.selected).everywhere
	if optional && !a.Dense() && a.N < f.shape().Rows {
		return m, true
	}
	allowed := s.selection(mask, f.shape())
	if optional && s.count(allowed) >= f.shape().Slots()/pushRatio {
		return m, true
	}
	m.mask = s.sparse(allowed, expr.MatrixRank)
	return m, m.mask != nil
}

// factor returns t as an operand in its stored format. A bitmap that has every entry is returned as full.
func (s *scope) factor(t *expr.Term) operand {
	x := s.unconverted(t)
	if a := x.inAnyFormat(s); a != nil && a.Format == store.Bitmap && s.count(a) == a.Slots() {
		return operand{array: s.inBestFormat(a, expr.MatrixShape(a.Rows, a.Cols)), flip: x.flip}
	}
	return x
}

func (s *scope) matrixProduct(f factors, mask *maskValue, t *elem.Type) *node {
	m, ok := s.evaluateFactors(f, mask, true)
	if !ok {
		return s.none(t)
	}
	if counts, ok := s.trianglesOnEdges(m); ok {
		return s.cast(counts, t)
	}
	if byWords, ok := s.bitmapByWords(m); ok {
		return byWords
	}
	c, ok := s.denseProduct(m)
	if !ok {
		p, x, ok := s.prepareMatrixProduct(&m)
		switch {
		case !ok:
			return s.none(t)
		case s.suitsWords(p):
			return s.productByWords(p, m.rightOperand)
		}
		c = s.sparseWithIDs(s.result(s.backend.Multiply(&s.call, p)), x, expr.MatrixRank)
	}
	if m.mask != nil {
		mask.applied = c
	}
	return s.leafAs(c, t)
}

// reduceMatrixProduct reduces a masked product, which it stores only if the operands are dense. add is its own monoid.
func (s *scope) reduceMatrixProduct(f factors, mask *maskValue, add *operator.Monoid) (total elem.Value) {
	m, ok := s.evaluateFactors(f, mask, false)
	if !ok {
		return ""
	}
	if c, ok := s.denseProduct(m); ok {
		return s.reduce(s.leafAs(c, add.Out), f.shape(), add)
	}
	p, _, ok := s.prepareMatrixProduct(&m)
	if !ok {
		return ""
	}
	s.call.Note("product fused with its reduction")
	if total = must(s.backend.MultiplyReduce(&s.call, p)); total != "" {
		total = converted(total, p.Add.Out, add.Out)
	}
	return total
}

// prepareMatrixProduct returns the task, whose A is a CSR, and the result's axes. ok is false if the
// product can have no entry. It sets f.rightOperand to the operand that B came from.
func (s *scope) prepareMatrixProduct(f *matrixFactors) (p backend.MatrixProduct, x axes, ok bool) {
	leftShape, rightShape, result := f.left.Shape, f.right.Shape, f.shape()
	if p.A, p.Mask = s.sparse(f.leftOperand.byRows(s).get(s, asIs), expr.MatrixRank), f.mask; p.A == nil {
		return p, x, false
	}
	// With fewer entries in A, the result is sparse, or checking B's rows costs more than the product.
	var dense denseRows
	if b := f.rightOperand.inAnyFormat(s); b != nil && b.Format == store.Bitmap && p.A.N >= max(leftShape.Rows, leftShape.Cols)/denseRatio {
		dense = s.orientedRows(f.rightOperand, asIs)
	}
	right := operand{array: dense.array}
	if dense.array == nil {
		right = f.rightOperand.byRows(s)
	}
	f.rightOperand = right
	p.B = right.asStored(s)
	if p.B == nil {
		return p, x, false
	}
	p.Dots = p.Mask != nil && right.flip == transposed && p.B.Format == store.CSR
	if right.flip == transposed && !p.Dots {
		p.B = right.get(s, asIs)
	}
	inner, outer := p.B.RowIDs, p.B.ColIDs
	if p.Dots {
		inner, outer = outer, inner
	}
	// The larger operand keeps its numbering, unless the other would have to take a very long axis.
	if ids := p.A.ColIDs; !p.B.Dense() && p.A.N > p.B.N && (ids != nil || !s.wantsHypersparse(p.A.Cols, p.A.N)) {
		inner = ids
	}
	if inner != nil && f.ring.Multiply.Positional() {
		f.factors = f.withIndexAsValue()
		f.rightOperand, f.leftOperand = s.factor(f.right), s.factor(f.left)
		return s.prepareMatrixProduct(f)
	}
	if x = (axes{p.A.RowIDs, outer}); p.Mask != nil && p.Mask.Rows < p.A.Rows {
		x.rows = p.Mask.RowIDs
	}
	p.A, p.Mask = s.renumber(p.A, leftShape, axes{x.rows, inner}), s.renumber(p.Mask, result, x)
	if p.Dots {
		p.B = s.renumber(p.B, rightShape.Transposed(), axes{x.cols, inner})
	} else {
		p.B = s.renumber(p.B, rightShape, axes{inner, x.cols})
	}
	if p.A == nil || p.B == nil || p.Mask == nil && f.mask != nil {
		return p, x, false
	}
	if !s.missesEmptyRows(f.leftOperand, dense) {
		if p.A = s.withoutEmptyRows(p.A, dense, colNode); p.A == nil {
			return p, x, false
		}
	}
	p.Products = productsOf(f.ring, p.A, p.B)
	p.Products = s.matrixProductsFor(p)
	return p, x, true
}
