package engine

import (
	"slices"

	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/expr"
)

// Moving arrays from one list of ids to another. The operands that bound the work choose the list,
// and the others lose their entries outside it.

// unionOfIDs returns a or b itself where it can, which spares renumbering that operand.
func unionOfIDs(a, b []int) []int {
	if a == nil || sameIDs(a, b) {
		return b
	}
	union := make([]int, len(a)+len(b))
	i, j, n := 0, 0, 0
	for ; i < len(a) && j < len(b); n++ {
		x, y := a[i], b[j]
		union[n] = min(x, y)
		i, j = i+atMost(x, y), j+atMost(y, x)
	}
	union = append(append(union[:n], a[i:]...), b[j:]...)
	switch len(union) {
	case len(a):
		return a
	case len(b):
		return b
	}
	return union
}

// atMost is 1 if the index x is at most y, and else 0. A branch would be unpredictable in a merge.
func atMost(x, y int) int { return int(uint(x-y-1) >> 63) }

// unionOfAll joins by halves, so that each id is merged a logarithmic number of times.
func unionOfAll(lists [][]int) []int {
	if len(lists) == 1 {
		return lists[0]
	}
	return unionOfIDs(unionOfAll(lists[:len(lists)/2]), unionOfAll(lists[len(lists)/2:]))
}

// commonPlaces returns where the ids that are in both lists lie in each.
func (s *scope) commonPlaces(a, b []int) (inA, inB []int) {
	if len(a) > len(b) {
		inB, inA = s.commonPlaces(b, a)
		return inA, inB
	}
	room := s.keep(flatArray(elem.Int64, must(s.eng.host.Alloc(2*len(a)*elem.Int64.Size, false))))
	inA, inB = store.Slice[int](room.Values)[:len(a)], store.Slice[int](room.Values)[len(a):]
	n := 0
	if len(a) < len(b)/denseRatio {
		for i, id := range a {
			if j, ok := slices.BinarySearch(b, id); ok {
				inA[n], inB[n], n = i, j, n+1
			}
		}
		return inA[:n], inB[:n]
	}
	for i, j := 0, 0; i < len(a) && j < len(b); {
		stepA, stepB := atMost(a[i], b[j]), atMost(b[j], a[i])
		inA[n], inB[n] = i, j
		i, j, n = i+stepA, j+stepB, n+stepA&stepB
	}
	return inA[:n], inB[:n]
}

// among returns an ascending list of places on an axis of some length.
func among(places []int, length int) expr.IndexSet {
	if len(places) == length {
		return expr.EveryIndex(length)
	}
	return expr.IndexSet{List: places, N: len(places), Length: length}
}

// matchAxis returns the stored indices on one axis that are also on another, and their places there.
func (s *scope) matchAxis(from, to []int, length int) (kept, places expr.IndexSet) {
	switch {
	case sameIDs(from, to):
		all := expr.EveryIndex(lengthOf(to, length))
		return all, all
	case to == nil:
		return expr.EveryIndex(len(from)), among(from, length)
	case from == nil:
		return among(to, length), expr.EveryIndex(len(to))
	}
	inFrom, inTo := s.commonPlaces(from, to)
	return among(inFrom, len(from)), among(inTo, len(to))
}

// renumber moves a, of shape sh, onto other axes, and drops the entries that are not on them. A dense array stays dense.
func (s *scope) renumber(a *store.Array, sh expr.Shape, to axes) *store.Array {
	if a == nil || sameIDs(a.RowIDs, to.rows) && sameIDs(a.ColIDs, to.cols) {
		return a
	}
	keptRows, rows := s.matchAxis(a.RowIDs, to.rows, sh.Rows)
	keptCols, cols := s.matchAxis(a.ColIDs, to.cols, sh.Cols)
	switch {
	case keptRows.Whole() && keptCols.Whole():
	case a.Format != store.List:
		a = s.extract(a, keptRows, keptCols)
	default:
		if a = s.extract(s.asCSR(a), keptRows, keptCols); a != nil {
			a = s.asList(a, false)
		}
	}
	if a == nil {
		return nil
	}
	return withIDs(s.spread(to.compact(sh), tile{a, rows, cols}), to)
}

func isHypersparseLeaf(n *node) bool { return n.Kind == backend.Leaf && axesOf(n.Array).hypersparse() }

// alignLeaves renumbers a formula's leaves to common axes.
func (s *scope) alignLeaves(root *node, sh expr.Shape) (*node, axes) {
	if !s.anyNode(root, isHypersparseLeaf) {
		return root, axes{}
	}
	var common axes
	switch where := support(root); {
	case where.everywhere:
		requireDense(sh)
	case len(where.parts) == 0:
		return s.none(root.Type), axes{}
	default:
		// Making room for the ids of a leaf that is not much larger costs less than dropping its entries.
		arrays := slices.Clone(where.parts)
		plainColumns := s.anyNode(root, func(n *node) bool { return n.Kind == backend.Leaf && n.Array.ColIDs == nil })
		s.anyNode(root, func(n *node) bool {
			if isHypersparseLeaf(n) && n.Array.N/denseRatio < where.entries() && !slices.Contains(arrays, n.Array) {
				arrays = append(arrays, n.Array)
			}
			return false
		})
		common.rows = s.commonIDs(sh.Rows, arrays, func(a *store.Array) []int { return a.RowIDs })
		if !plainColumns { // unused columns, unlike rows, cost nothing
			common.cols = s.commonIDs(sh.Cols, arrays, func(a *store.Array) []int { return a.ColIDs })
		}
	}
	return s.rewrite(root, s.mover(sh, common)), common
}

// commonIDs returns ids that serve all the arrays on one axis.
func (s *scope) commonIDs(length int, arrays []*store.Array, idsOf func(*store.Array) []int) (common []int) {
	for _, a := range arrays {
		if idsOf(a) == nil {
			return nil // it is already as large as the axis
		}
		common = unionOfIDs(common, idsOf(a))
	}
	if !s.wantsHypersparse(length, len(common)) {
		return nil
	}
	requireNumberable(common)
	return common
}

// mover returns the change, for rewrite, that brings a formula of shape sh onto other axes.
func (s *scope) mover(sh expr.Shape, to axes) func(*node) *node {
	var done [][2]*node
	move := func(n *node) *node {
		switch {
		case n.Kind == backend.Row:
			return s.idOf(to.rows, n)
		case n.Kind == backend.Col:
			return s.idOf(to.cols, n)
		case !n.Array.Dense() || !to.hypersparse():
			return s.leaf(s.renumber(n.Array, sh, to), n.Type)
		}
		entry := s.entryOfDense(n.Array, s.idOf(to.rows, rowNode), s.idOf(to.cols, colNode))
		if n.Array.Format == store.Full {
			return s.orZero(entry)
		}
		return entry
	}
	return func(n *node) *node {
		if n.Kind == backend.None || n.Kind == backend.Constant {
			return n
		}
		for _, pair := range done {
			if pair[0].Kind == n.Kind && pair[0].Array == n.Array {
				return pair[1]
			}
		}
		done = append(done, [2]*node{n, move(n)})
		return done[len(done)-1][1]
	}
}
