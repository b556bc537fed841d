package engine

import (
	"slices"

	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/expr"
)

// assign is the assignment to a part of an object.
func (s *scope) assign(st *expr.Statement) {
	dst, p := objectOf(st.Outputs[0]), s.ordered(st.Part)
	var mask *maskValue
	if st.MaskPart != nil {
		mask = s.lowerMask(st.Mask, st.MaskPart.Shape())
		if line := s.ordered(*st.MaskPart); mask.varies() {
			moved := s.moveInto(line, s.inOrderOf(line, s.patternOf(s.selection(mask, st.MaskPart.Shape()))))
			mask.selected = s.exists(s.leaf(moved, elem.Bool))
		}
	} else {
		mask = s.lowerMask(st.Mask, p.Whole)
	}
	allowed := s.allowed(mask)
	result := s.lower(st.Source, request{shape: st.Part.Shape(), whole: st.Source})
	w := assignment{result: result, allowed: trueNode}
	if !st.Part.Rows.Whole() || !st.Part.Cols.Whole() || p.Shape() != p.Whole {
		if result.Kind != backend.Constant {
			result = s.leaf(s.inOrderOf(p, s.compute(result, st.Part.Shape())), result.Type)
		}
		old := s.read(dst, asIs, asStored)
		if allowed == trueNode && st.Op == nil && s.paste(dst, old, p, result) {
			return
		}
		w = s.placed(p, result, old, whereTrue(allowed))
		w.rows = &p.Rows
	}
	w.accum, w.allowed = st.Op, s.and(w.allowed, allowed)
	if st.Replace && allowed != trueNode {
		forbidden, old := s.not(allowed), s.read(dst, asIs, asStored)
		if st.MaskPart != nil {
			forbidden = s.and(forbidden, s.inside(s.ordered(*st.MaskPart), 0))
		}
		w = assignment{result: s.written(w, s.leaf(old, dst.typ)), allowed: s.not(forbidden), replace: true}
	}
	s.write(dst, w)
}

// orderedPart is a part whose indices ascend.
type orderedPart struct {
	expr.Part
	// source picks, from an array of the shape that the user's indices gave, the entries that are assigned.
	// Of an index that repeats, it picks the last.
	source expr.Part
}

func (s *scope) ordered(p expr.Part) orderedPart {
	o := orderedPart{Part: p, source: expr.Part{Whole: p.Shape()}}
	o.Rows, o.source.Rows = ascending(p.Rows)
	if o.Cols, o.source.Cols = o.Rows, o.source.Rows; p.Cols.List == nil || !sameIDs(p.Rows.List, p.Cols.List) {
		o.Cols, o.source.Cols = ascending(p.Cols)
	}
	o.Cols.Length = p.Cols.Length
	if p.IsColumn() {
		o.source.Rows, o.source.Cols = o.source.Cols, o.source.Rows
	}
	return o
}

// ascending returns the distinct indices of p in order, and where in p each last occurs.
func ascending(p expr.IndexSet) (sorted, last expr.IndexSet) {
	sorted, last = p, expr.EveryIndex(p.N)
	last.Dropped = p.Dropped
	switch {
	case p.List == nil && p.Step < 0:
		sorted.Start, sorted.Step = p.Start+(p.N-1)*p.Step, -p.Step
		last.Start, last.Step = p.N-1, -1
	case p.Shuffled:
		places := last.Indices()
		slices.SortFunc(places, func(a, b int) int {
			if p.List[a] == p.List[b] {
				return b - a
			}
			return p.List[a] - p.List[b]
		})
		last.List = slices.CompactFunc(places, func(a, b int) bool { return p.List[a] == p.List[b] })
		sorted.List = through(p, last.List).List
		sorted.N, last.N = len(last.List), len(last.List)
		sorted.Shuffled, last.Shuffled = false, true
	}
	return sorted, last
}

// inOrderOf returns the entries of a that are assigned to p, as an array of p's shape.
func (s *scope) inOrderOf(p orderedPart, a *store.Array) *store.Array { return s.copyPart(a, p.source) }

// paste copies a leaf or a constant over a part of a dense destination, if it can.
func (s *scope) paste(dst *Object, old *store.Array, p orderedPart, result *node) bool {
	if old == nil || !old.Dense() || dst.borrowed || isNone(result) || p.Shape().Slots() == 0 ||
		old.Values == nil && (old.Format == store.Full || uniformValue(result) != old.Uniform) {
		return false
	}
	if a := result.Array; a != nil && (a.Values != nil && a.Values == old.Values || a.Present != nil && a.Present == old.Present) ||
		!s.mayOverwrite(dst, old, trueNode) {
		return false
	}
	a := s.share(s.dense(s.renumber(s.compute(result, p.Shape()), p.Shape(), axes{})))
	if a.Rows, a.Cols = p.Rows.N, p.Cols.N; old.Values != nil {
		a = s.withStoredValues(a)
	}
	t := s.forBackend(tile{a, p.Rows, p.Cols})
	s.overwrite(dst, old, a.Format == store.Full, func(whole *store.Array) { check(s.backend.Paste(&s.call, whole, t)) })
	return true
}

// placed returns the write of a leaf or a constant to a part, in the coordinates of the whole destination.
// bound holds what the mask allows.
func (s *scope) placed(p orderedPart, result *node, old *store.Array, bound extent) assignment {
	sh, visits := p.Shape(), p.Whole.Slots()
	switch {
	case !bound.everywhere:
		visits = bound.entries()
	case old == nil:
		visits = 0
	case !old.Dense():
		visits = old.N
	}
	// Laying a dense source out costs more than looking it up at the positions that are visited anyway.
	if !bound.everywhere && visits <= sh.Slots() || sh.Slots() >= p.Whole.Slots()/denseRatio {
		if result.Kind == backend.Constant {
			return assignment{result: result, allowed: s.inside(p, visits)}
		}
		if a := result.Array; a != nil && a.Dense() && sh.Slots() >= visits/denseRatio {
			k, l := s.placeInSet(p.Rows, rowNode, visits), s.placeInSet(p.Cols, colNode, visits)
			row, col := orient(p.Part, k, l)
			return assignment{result: s.entryOfDense(a, row, col), allowed: s.and(s.exists(k), s.exists(l))}
		}
	}
	w := assignment{result: s.leaf(s.moveInto(p, s.compute(result, sh)), result.Type)}
	// A pattern, unlike a test of indices, bounds the work.
	switch {
	case total(result, nil):
		w.allowed = s.exists(w.result)
	case old != nil && old.Dense() && sh.Slots() < visits/denseRatio:
		w.allowed = s.exists(s.leaf(s.moveInto(p, s.compute(trueNode, sh)), elem.Bool))
	default:
		w.allowed = s.inside(p, visits)
	}
	return w
}

// moveInto moves the entries of an array of the part's shape to their places in a sparse whole.
func (s *scope) moveInto(p orderedPart, a *store.Array) *store.Array {
	switch {
	case p.IsColumn():
		a = s.oneInEachRow(a, s.integer(0))
	case p.Shape().Rank != p.Whole.Rank:
		if a = s.sparse(a, expr.VectorRank); a != nil {
			a = s.asCSR(a)
		}
	}
	// A list may become the result's ids, which must not be the user's memory.
	p.Rows.List, p.Cols.List = slices.Clone(p.Rows.List), slices.Clone(p.Cols.List)
	return s.embedSparse(p.Whole, tile{a, p.Rows, p.Cols})
}

// inside is true at the positions of the whole that belong to the part. visits estimates how often it will be evaluated.
func (s *scope) inside(p orderedPart, visits int) *node {
	return s.and(s.exists(s.placeInSet(p.Rows, rowNode, visits)), s.exists(s.placeInSet(p.Cols, colNode, visits)))
}

// placeInSet is the k at which the ascending p picks index, with no entry if there is none.
func (s *scope) placeInSet(p expr.IndexSet, index *node, visits int) *node {
	switch {
	case p.N == 0:
		return s.none(elem.Int64)
	case p.Whole():
		return index
	case p.Length <= min(visits*pushRatio, store.MaxDim) && (p.List != nil || p.Length < visits/pushRatio):
		places := s.spread(expr.VectorShape(p.Length), tile{array: s.prefixList(s.mapFlat(p.N, colNode), p.N), cols: p})
		return s.entryAt(s.dense(places), index)
	case p.List != nil:
		return s.placeIn(s.table(p.List), index)
	}
	k, exact := s.plus(index, -p.Start), trueNode
	if p.Step != 1 {
		var rest *node
		k, rest = s.quotient(k, p.Step)
		exact = s.apply(intEqual, rest, s.integer(0))
	}
	return s.filter(k, s.and(exact, s.within(k, 0, p.N)))
}
