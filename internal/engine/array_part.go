package engine

import (
	"slices"

	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/expr"
)

// Copying a part of an array. Of sparse ones the primitive takes compressed rows, stored indices and ascending
// columns, and these functions bring every other case to that.

// copyPart returns a part of an array, which may be nil.
func (s *scope) copyPart(a *store.Array, p expr.Part) *store.Array {
	sh := p.Shape()
	switch last := p.Cols.N - 1; {
	case a == nil || sh.Slots() == 0:
		return nil
	case p.Rows.Whole() && p.Cols.Whole() && sh == p.Whole:
		return a
	case a.Dense():
		requireDense(sh)
		if a = s.extract(a, p.Rows, p.Cols); a != nil {
			a.Rows, a.Cols = sh.Rows, sh.Cols
		}
		return a
	case p.Cols.Step < 0:
		p.Cols.Start, p.Cols.Step = p.Cols.Start+last*p.Cols.Step, -p.Cols.Step
		return s.relocate(s.copyPart(a, p), sh, sh, func(row, col *node) (*node, *node) {
			return row, s.apply(intMinus, s.integer(last), col)
		})
	}
	rows, rowIDs := storedPicks(p.Rows, a.RowIDs)
	cols, colIDs := storedPicks(p.Cols, a.ColIDs)
	b := s.extract(s.asCSR(a), rows, cols)
	if b == nil {
		return nil
	}
	withIDs(b, axes{rowIDs, colIDs})
	if sh.Rank == expr.VectorRank {
		b = s.asList(b, p.IsColumn())
		return s.vectorOn(b.ColIDs, b, sh)
	}
	var to axes
	if s.wantsHypersparse(sh.Rows, b.N) {
		to.rows = rowIDs
	}
	if s.wantsHypersparse(sh.Cols, b.N) {
		to.cols = colIDs
	}
	return s.renumber(b, sh, to)
}

// storedPicks returns the stored indices that p picks on an axis with those ids, and their places in p.
// The places are nil if ids is.
func storedPicks(p expr.IndexSet, ids []int) (stored expr.IndexSet, places []int) {
	switch {
	case ids == nil:
		return p, nil
	case p.Whole():
		return expr.EveryIndex(len(ids)), ids
	}
	stored = expr.IndexSet{Step: 1, Length: len(ids), Shuffled: p.Shuffled || p.Step < 0}
	if p.List != nil || p.N <= len(ids)/denseRatio {
		for k, id := range p.Indices() {
			if at, ok := slices.BinarySearch(ids, id); ok {
				stored.List, places = append(stored.List, at), append(places, k)
			}
		}
	} else {
		last := p.Start + (p.N-1)*p.Step
		lo, _ := slices.BinarySearch(ids, min(p.Start, last))
		hi, _ := slices.BinarySearch(ids, max(p.Start, last)+1)
		for at := lo; at < hi; at++ {
			if distance := ids[at] - p.Start; distance%p.Step == 0 {
				stored.List, places = append(stored.List, at), append(places, distance/p.Step)
			}
		}
		if p.Step < 0 {
			slices.Reverse(stored.List)
			slices.Reverse(places)
		}
	}
	stored.N = len(places)
	return stored, places
}

// asCSR views a list as one compressed row.
func (s *scope) asCSR(a *store.Array) *store.Array {
	if a.Format == store.CSR {
		return a
	}
	row := s.share(s.sorted(a))
	row.Format, row.Offsets = store.CSR, s.table([]int{0, a.N}).Values.Retain()
	return row
}

// asList turns compressed rows that are one row, or one column, into a list.
func (s *scope) asList(a *store.Array, column bool) *store.Array {
	list := s.keep(&store.Array{Format: store.List, Rows: 1, N: a.N, Type: a.Type, Values: a.Values.Retain(), Uniform: a.Uniform})
	if column {
		list.Cols, list.ColIDs = a.Rows, a.RowIDs
		list.Indices = s.mapFlat(a.N, s.cast(s.storedRows(a), elem.Uint32)).Values.Retain()
	} else {
		list.Cols, list.ColIDs, list.Indices = a.Cols, a.ColIDs, a.Indices.Retain()
	}
	return list
}

// extract returns some stored rows and columns of compressed rows, where a range of columns must ascend, or of a dense array.
func (s *scope) extract(a *store.Array, rows, cols expr.IndexSet) *store.Array {
	if rows.N == 0 || cols.N == 0 {
		return nil
	}
	if cols.Shuffled && !a.Dense() {
		return s.extractInAnyOrder(a, rows, cols.List)
	}
	part := s.forBackend(tile{a, rows, cols})
	return s.result(s.backend.Extract(&s.call, backend.Extraction(part)))
}

// extractInAnyOrder copies each listed column once, and then orders and repeats them as rows of the
// transpose. So it sorts the result, and not the operand.
func (s *scope) extractInAnyOrder(a *store.Array, rows expr.IndexSet, cols []int) *store.Array {
	distinct := s.distinct(HostFlat(cols))
	once := s.transpose(s.extract(a, rows, listOf(distinct)))
	if once == nil {
		return nil
	}
	var places []int
	s.at(onHost, func() {
		places = onHostAs[int](s, s.mapFlat(len(cols), s.orZero(s.storedAs(distinct, s.leaf(s.table(cols), elem.Int64)))))
	})
	return s.transpose(s.extract(once, listOf(places), expr.EveryIndex(rows.N)))
}

func listOf(indices []int) expr.IndexSet { return expr.IndexSet{List: indices, N: len(indices)} }

// picks returns p for the back end.
func (s *scope) picks(p expr.IndexSet) backend.Picks {
	switch {
	case p.List == nil:
		return backend.Picks{Start: p.Start, Step: p.Step, N: p.N}
	case p.N == 1:
		return backend.Picks{Start: p.List[0], Step: 1, N: 1}
	}
	requireNumberable(p.List)
	var list *store.Array
	if p.N > smallWork {
		// An index has the same bits as an int32, and that cast is vectorised.
		s.at(onHost, func() { list = s.mapFlat(p.N, s.cast(s.leaf(HostFlat(p.List), elem.Int64), elem.Int32)) })
	} else {
		list = s.keep(flatArray(elem.Uint32, must(s.eng.host.Alloc(p.N*elem.Uint32.Size, false))))
		narrow := store.Slice[uint32](list.Values)[:len(p.List)]
		for k, index := range p.List {
			narrow[k] = uint32(index)
		}
	}
	return backend.Picks{List: s.bring(list, s.place).Values, N: p.N}
}
