package engine

import (
	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/operator"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/expr"
	"github.com/warpblas/warpblas/semiring"
)

// Products with a dense operand. A sparse matrix times a full one has an empty row wherever the
// sparse one has, so a bitmap whose rows are each full or empty counts as dense too.

var allTrue = monoidOf(semiring.Conjunction[bool])

// denseRows is a matrix whose rows are each full or empty.
type denseRows struct {
	// array is Full. Its values in an empty row are unspecified.
	array *store.Array
	// present is a flat array that is true for the full rows, or nil if all are.
	present *store.Array
	// full counts those rows.
	full int
}

// asDenseRows returns the zero value unless a is such a matrix, and enough of its rows are full.
func (s *scope) asDenseRows(a *store.Array) denseRows {
	switch {
	case a == nil || !a.Dense() || axesOf(a).hypersparse():
		return denseRows{}
	case a.Format == store.Full:
		return denseRows{array: a, full: a.Rows}
	}
	n := s.count(a)
	if n%a.Cols != 0 || n <= a.Slots()/denseRatio {
		return denseRows{}
	}
	flags := s.keep(&store.Array{Format: store.Full, Rows: a.Rows, Cols: a.Cols, N: a.Slots(), Type: elem.Bool, Values: a.Present.Retain()})
	d := denseRows{full: n / a.Cols, present: s.result(s.backend.ReduceRows(&s.call, backend.RowReduction{A: flags, Monoid: allTrue}))}
	if s.reduce(s.leafAs(d.present, elem.Int64), expr.VectorShape(a.Rows), intSum) != elem.ValueOf(d.full) {
		return denseRows{}
	}
	d.array = s.keep(&store.Array{
		Format: store.Full, Rows: a.Rows, Cols: a.Cols, N: a.Slots(), Type: a.Type, Values: a.Values.Retain(), Uniform: a.Uniform,
	})
	return d
}

// has is true where index is that of a full row of d.
func (s *scope) has(d denseRows, index *node) *node {
	if d.present == nil {
		return trueNode
	}
	return s.elementAt(d.present, index)
}

// denseProduct computes the products whose left operand is dense. ok is false for any other.
func (s *scope) denseProduct(f matrixFactors) (c *store.Array, ok bool) {
	a, b := f.leftOperand.inAnyFormat(s), f.rightOperand.inAnyFormat(s)
	switch {
	case a == nil || b == nil || !a.Dense():
		return nil, false
	case f.mask != nil && b.Dense():
		return s.maskedDots(f)
	case b.Dense():
		return s.denseTimesDense(f, a, b)
	case f.mask == nil && !axesOf(b).hypersparse() && b.N >= f.right.Shape.Cols/denseRatio: // or the result is sparse
		return s.denseTimesSparse(f)
	}
	return nil, false
}

// orientedRows returns x or its transpose as dense rows, or else the zero value.
func (s *scope) orientedRows(x operand, orientation int) denseRows {
	a := x.inAnyFormat(s)
	switch {
	case x.flip == orientation:
		return s.asDenseRows(a)
	case a.Format == store.Full:
		return s.asDenseRows(x.get(s, orientation))
	case s.count(a)%a.Rows != 0 || a.N <= a.Slots()/denseRatio: // not worth transposing
		return denseRows{}
	}
	return s.asDenseRows(s.transpose(a))
}

func (s *scope) denseTimesDense(f matrixFactors, a, b *store.Array) (c *store.Array, ok bool) {
	if b.Format != store.Full {
		return nil, false
	}
	p := backend.MatrixProduct{B: b, Dots: f.rightOperand.flip == transposed}
	left := denseRows{array: a}
	if p.TransposedA = f.leftOperand.flip == transposed && a.Format == store.Full && !p.Dots; !p.TransposedA {
		left = s.orientedRows(f.leftOperand, asIs)
	}
	if p.A = left.array; p.A == nil {
		return nil, false
	}
	if left.present != nil {
		p.Present = left.present.Values
	}
	sh := f.shape()
	requireDense(sh)
	p.Products = productsOf(f.ring, p.A, p.B)
	if sh.Cols == 1 && left.present == nil && !p.TransposedA && b.Values != nil { // a tile of one column would waste its vectors
		c = s.result(s.backend.Pull(&s.call, backend.VectorProduct{Products: p.Products, A: p.A, U: s.valuesOf(b)}))
		c.Rows, c.Cols = sh.Rows, 1
		return c, true
	}
	if c = s.result(s.backend.Multiply(&s.call, p)); left.present != nil {
		c.Format, c.N, c.Present = store.Bitmap, left.full*c.Cols, s.compute(s.has(left, rowNode), sh).Values.Retain()
	}
	return c, true
}

func (s *scope) maskedDots(f matrixFactors) (c *store.Array, ok bool) {
	left := s.orientedRows(f.leftOperand, asIs)
	if left.array == nil {
		return nil, false
	}
	right := s.orientedRows(f.rightOperand, transposed)
	if right.array == nil {
		return nil, false
	}
	x := axesOf(f.mask)
	p := backend.MatrixProduct{Products: productsOf(f.ring, left.array, right.array), Dots: true}
	p.Mask = s.withoutEmptyRows(s.withoutEmptyRows(s.patternOf(f.mask), left, s.idOf(x.rows, rowNode)), right, s.idOf(x.cols, colNode))
	if p.Mask == nil {
		return nil, true
	}
	p.A = s.renumber(left.array, f.left.Shape, axes{rows: x.rows})
	p.B = s.renumber(right.array, f.right.Shape.Transposed(), axes{rows: x.cols})
	return withIDs(s.result(s.backend.Multiply(&s.call, p)), x), true
}

// withoutEmptyRows drops the entries of the CSR a whose row or column, as index says, is that of an empty row of d.
func (s *scope) withoutEmptyRows(a *store.Array, d denseRows, index *node) *store.Array {
	if a == nil || d.present == nil {
		return a
	}
	// Mostly there are none, as in an undirected graph, and looking is quicker than copying.
	sh, stored := expr.MatrixShape(a.Rows, a.Cols), withIDs(s.share(a), axes{})
	if s.reduce(s.apply(boolAnd, s.leaf(s.patternOf(stored), elem.Bool), s.has(d, index)), sh, allTrue) == trueValue {
		return a
	}
	kept := s.sparse(s.compute(s.filter(s.leaf(stored, a.Type), s.has(d, index)), sh), expr.MatrixRank)
	return s.sparseWithIDs(kept, axesOf(a), expr.MatrixRank)
}

// missesEmptyRows reports whether every entry of x is known to multiply a full row of d. The check
// reads the offsets of x's transpose, so it gives false if that would have to be built.
func (s *scope) missesEmptyRows(x operand, d denseRows) bool {
	if d.present == nil || x.object == nil || x.flip == asIs && !x.object.keepsTranspose(s.place) {
		return d.present == nil
	}
	columns := x.get(s, transposed)
	if columns == nil || columns.Format != store.CSR || axesOf(columns).hypersparse() {
		return false
	}
	full := s.keep(&store.Array{
		Format: store.Bitmap, Rows: 1, Cols: columns.Rows, N: d.full, Type: elem.Bool, Uniform: trueValue, Present: d.present.Values.Retain(),
	})
	return must(s.backend.Fanout(&s.call, columns, full)) == columns.N
}

// denseTimesSparse computes X A as the transpose of A' X', so that a kernel gathers whole rows.
func (s *scope) denseTimesSparse(f matrixFactors) (c *store.Array, ok bool) {
	right := s.orientedRows(f.leftOperand, transposed)
	if right.array == nil {
		return nil, false
	}
	p := backend.MatrixProduct{A: f.rightOperand.get(s, transposed), B: right.array}
	if !s.missesEmptyRows(f.rightOperand.transposed(), right) {
		p.A = s.withoutEmptyRows(p.A, right, colNode)
	}
	switch {
	case p.A == nil:
		return nil, true
	case !s.usesRows(p.A, p.A.Rows/denseRatio): // the result is sparse
		return nil, false
	}
	s.call.Note("dense times sparse")
	p.Products = productsOf(operator.Semiring{Add: f.ring.Add, Multiply: operator.Swapped(f.ring.Multiply)}, p.A, p.B)
	return s.transpose(s.result(s.backend.Multiply(&s.call, p))), true
}

// usesRows reports whether at least n rows of the CSR a have an entry.
func (s *scope) usesRows(a *store.Array, n int) bool {
	if a.N/must(s.backend.LongestRow(&s.call, a)) >= n {
		return true
	}
	offsets := s.offsetsOf(a)
	empty := s.apply(intEqual, s.elementAt(offsets, colNode), s.elementAt(offsets, s.plus(colNode, 1)))
	return s.count(s.compute(s.filter(trueNode, s.not(empty)), expr.VectorShape(a.Rows))) >= n
}
