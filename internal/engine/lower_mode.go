package engine

import (
	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/expr"
)

func (s *scope) lowerModeRows(t *expr.Term, mask *maskValue) *node {
	labels, scale, cost := s.evaluate(t.Operands[1]), (*store.Array)(nil), (*store.Array)(nil)
	if len(t.Operands) > 2 {
		scale, cost = s.evaluate(t.Operands[2]), s.evaluate(t.Operands[3])
	}
	task := backend.Mode{LabelCount: s.checkIndices(labels, t.K, "label") + 1}
	a := s.sparse(s.operand(t.Operands[0]).get(s, asIs), expr.MatrixRank)
	if a == nil || labels == nil || t.K == 0 || mask.forbidsAll() {
		return s.none(t.Type)
	}
	task.A = s.withValues(a, s.flatten(a.N, s.leafAs(s.valuesOf(a), elem.Int64)))

	label, ids := s.alongAxis(labels, elem.Int64, a.ColIDs, a.Cols), []int(nil)
	if s.wantsHypersparse(task.LabelCount, a.Cols) {
		ids = s.distinct(s.bring(s.mapFlat(a.Cols, s.orZero(label)), onHost))
		label, task.LabelCount = s.storedAs(ids, label), len(ids)
	}
	task.Labels = s.storedFlat(a.Cols, s.fallback(s.cast(label, elem.Uint32), s.constant(elem.Uint32, elem.ValueOf(backend.NoLabel))))
	if scale != nil || cost != nil { // zero times an infinity is NaN, so an empty one counts too
		task.Scales = s.storedFlat(a.Rows, s.orZero(s.alongAxis(scale, elem.Float64, a.RowIDs, a.Rows)))
		task.Costs = s.storedFlat(task.LabelCount, s.orZero(s.alongAxis(cost, elem.Float64, ids, task.LabelCount)))
	}
	masked := mask.varies() && a.RowIDs == nil
	if masked {
		task.Wanted = s.withStoredValues(s.compute(s.orZero(s.allowed(mask)), t.Shape)).Values
	}
	modes := s.result(s.backend.ModeRows(&s.call, task))
	if found := s.leaf(modes, t.Type); ids != nil {
		modes = s.compute(s.filter(s.idOf(ids, found), s.exists(found)), expr.VectorShape(a.Rows))
	}
	if modes = s.vectorOn(a.RowIDs, modes, t.Shape); masked {
		mask.applied = modes
	}
	return s.leaf(modes, t.Type)
}

// alongAxis reads a vector at each of the first n stored indices of an axis.
func (s *scope) alongAxis(v *store.Array, t *elem.Type, ids []int, n int) *node {
	if ids != nil || v == nil || !v.Dense() {
		return s.lookup(v, t, s.idOf(ids, colNode), n)
	}
	head := s.share(v)
	if head.Cols, head.N = n, n; head.Format == store.Bitmap {
		head.N = store.Uncounted
	}
	return s.leaf(head, t)
}

// storedFlat returns a buffer that starts with the n elements of a formula.
func (s *scope) storedFlat(n int, root *node) *store.Buffer {
	return s.withStoredValues(s.flatten(n, root)).Values
}
