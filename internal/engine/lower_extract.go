package engine

import (
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/expr"
)

// lowerExtract copies a part of a dense array only if all of it is wanted. Otherwise the formula may visit far fewer positions.
func (s *scope) lowerExtract(t *expr.Term, wanted bool) *node {
	a, p := s.sourceOfPart(t.Operands[0], t.Part)
	switch {
	case a == nil || t.Shape.Slots() == 0:
		return s.none(t.Type)
	case a.Dense() && wanted:
	case a.Dense() || p.Whole.Rank == expr.VectorRank && p.Cols.List != nil:
		return s.cast(s.lookUpPart(a, p), t.Type)
	}
	return s.leafAs(s.copyPart(a, p), t.Type)
}

// sourceOfPart returns an array, perhaps still to be cast, and the part of it that equals part p of x.
// A column becomes a row of the transpose, if that is at hand.
func (s *scope) sourceOfPart(x *expr.Term, p expr.Part) (*store.Array, expr.Part) {
	base, orientation := throughViews(x)
	if base.Kind != expr.Stored {
		return s.evaluate(x), p
	}
	o := objectOf(base)
	o.stillHas(base.Shape)
	if p.IsColumn() && (orientation == transposed || o.keepsTranspose(s.place)) {
		orientation ^= transposed
		p = expr.Part{Rows: p.Cols, Cols: p.Rows, Whole: p.Whole.Transposed()}
	}
	return s.read(o, orientation, sparseIfNearlyEmpty), p
}

// keepsTranspose reports whether the transpose can be read at a place without making it.
func (c *contents) keepsTranspose(where place) bool {
	c.lock.Lock()
	defer c.lock.Unlock()
	return c.symmetric || c.copies[where][transposed] != nil
}

// lookUpPart visits the part, and finds each entry in a dense array or a vector.
func (s *scope) lookUpPart(a *store.Array, p expr.Part) *node {
	k, l := orient(p, rowNode, colNode)
	if p.Whole.Rank == expr.MatrixRank {
		return s.entryOfDense(a, s.indexAt(p.Rows, k), s.indexAt(p.Cols, l))
	}
	return s.lookup(a, a.Type, s.indexAt(p.Cols, l), p.Shape().Slots())
}

// entryOfDense is the entry of a dense matrix at a computed position.
func (s *scope) entryOfDense(a *store.Array, row, col *node) *node {
	flat := s.share(a)
	flat.Rows, flat.Cols = 1, a.Slots()
	return s.entryAt(flat, s.apply(intPlus, s.times(row, a.Cols), col))
}

// indexAt is the k-th index that p picks.
func (s *scope) indexAt(p expr.IndexSet, k *node) *node {
	if p.List != nil {
		return s.elementAt(s.table(p.List), k)
	}
	return s.plus(s.times(k, p.Step), p.Start)
}

// orient maps a position in the part's own shape to a place in each axis's index set, and back.
func orient(p expr.Part, row, col *node) (*node, *node) {
	if p.IsColumn() {
		return col, row
	}
	return row, col
}
