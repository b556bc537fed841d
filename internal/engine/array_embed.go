package engine

import (
	"slices"

	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/expr"
)

// Laying arrays out in a larger one, which is the inverse of copying a part. The entries keep their order, so nothing is sorted.

// tile is an array, which may be nil, and the ascending places of its rows and columns in a larger one.
type tile struct {
	array      *store.Array
	rows, cols expr.IndexSet
}

// tileAt places an array of shape sh with its corner at a position.
func tileAt(a *store.Array, sh expr.Shape, row, col int) tile {
	return tile{a, expr.IndexSet{Start: row, Step: 1, N: sh.Rows}, expr.IndexSet{Start: col, Step: 1, N: sh.Cols}}
}

// partOf returns the part of a whole that t covers.
func (t tile) partOf(whole expr.Shape) expr.Part {
	t.rows.Length, t.cols.Length, t.rows.Dropped = whole.Rows, whole.Cols, whole.Rank == expr.VectorRank
	return expr.Part{Rows: t.rows, Cols: t.cols, Whole: whole}
}

func (s *scope) forBackend(t tile) backend.Tile {
	placed := backend.Tile{A: t.array, Rows: s.picks(t.rows)}
	if placed.Cols = placed.Rows; t.cols.List == nil || !sameIDs(t.rows.List, t.cols.List) {
		placed.Cols = s.picks(t.cols)
	}
	return placed
}

// embed returns the array of shape sh that holds some tiles. Those that share a row come from left to right.
func (s *scope) embed(sh expr.Shape, tiles ...tile) *store.Array {
	tiles, n := s.withEntries(tiles)
	if n == 0 || n < sh.Slots()/denseRatio || slices.ContainsFunc(tiles, func(t tile) bool { return !t.array.Dense() }) {
		return s.embedSparse(sh, tiles...)
	}
	if tiles[0].array.Slots() == sh.Slots() {
		return tiles[0].array
	}
	requireDense(sh)
	s.storeAlike(tiles)
	first := tiles[0].array
	whole := s.keep(&store.Array{Format: store.Full, Rows: sh.Rows, Cols: sh.Cols, Type: first.Type, Uniform: first.Uniform})
	if n < sh.Slots() {
		whole.Format, whole.Present = store.Bitmap, must(s.backend.Alloc(sh.Slots(), true))
	}
	if whole.Uniform == "" {
		whole.Values = must(s.backend.Alloc(sh.Slots()*whole.Type.Size, false))
	}
	for _, t := range tiles {
		t.array = s.inBestFormat(t.array, expr.MatrixShape(t.rows.N, t.cols.N))
		check(s.backend.Paste(&s.call, whole, s.forBackend(t)))
	}
	whole.N = n
	return whole
}

// withEntries drops the empty tiles, and counts the entries of the others.
func (s *scope) withEntries(tiles []tile) (_ []tile, n int) {
	tiles = slices.DeleteFunc(tiles, func(t tile) bool { return s.count(t.array) == 0 })
	for _, t := range tiles {
		n += min(t.array.N, mostSlots)
	}
	return tiles, n
}

// storeAlike gives every tile stored values, unless they all have the same one.
func (s *scope) storeAlike(tiles []tile) {
	if slices.ContainsFunc(tiles, func(t tile) bool { return t.array.Uniform != tiles[0].array.Uniform }) {
		for k := range tiles {
			tiles[k].array = s.withStoredValues(tiles[k].array)
		}
	}
}

// embedSparse is embed with a sparse result. A vector has one tile.
func (s *scope) embedSparse(sh expr.Shape, tiles ...tile) *store.Array {
	tiles, n := s.withEntries(tiles)
	if n == 0 {
		return nil
	}
	wantsRows, wantsCols := s.wantsHypersparse(sh.Rows, n), sh.Cols > store.MaxDim || sh.Rank == expr.MatrixRank && s.wantsHypersparse(sh.Cols, n)
	for k, t := range tiles {
		a := s.sparse(t.array, sh.Rank)
		if wantsRows && a.Rows/denseRatio > a.N || wantsCols && a.Cols/denseRatio > a.N {
			// Only a list of the entries tells which of so many rows or columns are in use.
			a = s.relocate(a, sh, sh, func(row, col *node) (*node, *node) { return s.indexAt(t.rows, row), s.indexAt(t.cols, col) })
			t = tileAt(a, sh, 0, 0)
		}
		tiles[k] = tile{a, through(t.rows, a.RowIDs), through(t.cols, a.ColIDs)}
	}
	var x axes
	if wantsRows {
		x.rows = s.numberPlaces(tiles, func(t *tile) *expr.IndexSet { return &t.rows })
	}
	if wantsCols {
		x.cols = s.numberPlaces(tiles, func(t *tile) *expr.IndexSet { return &t.cols })
	}
	s.storeAlike(tiles)
	return withIDs(s.spread(x.compact(sh), tiles...), x)
}

// through returns what p picks at the given ids.
func through(p expr.IndexSet, ids []int) expr.IndexSet {
	switch {
	case ids == nil:
		return p
	case p.List == nil && p.Start == 0 && p.Step == 1:
		return listOf(ids)
	}
	picked := make([]int, len(ids))
	for k, id := range ids {
		if picked[k] = p.Start + id*p.Step; p.List != nil {
			picked[k] = p.List[id]
		}
	}
	return listOf(picked)
}

// numberPlaces returns the ids that the tiles use on one axis, and changes their places to those among the ids.
func (s *scope) numberPlaces(tiles []tile, axis func(*tile) *expr.IndexSet) []int {
	lists := make([][]int, len(tiles))
	for k := range tiles {
		lists[k] = axis(&tiles[k]).Indices()
	}
	ids := unionOfAll(lists)
	requireNumberable(ids)
	for k := range tiles {
		_, *axis(&tiles[k]) = s.matchAxis(lists[k], ids, 0)
	}
	return ids
}

// spread is embed on stored indices, for sparse tiles that store their values alike. The result is a new array.
func (s *scope) spread(sh expr.Shape, tiles ...tile) *store.Array {
	a := tiles[0].array
	if len(tiles) == 1 && a.Rows == sh.Rows && a.Cols == sh.Cols {
		return s.share(a)
	}
	if a.Format == store.CSR {
		task := backend.Embedding{Rows: sh.Rows, Cols: sh.Cols, Tiles: make([]backend.Tile, len(tiles))}
		for k, t := range tiles {
			task.Tiles[k] = s.forBackend(t)
		}
		return s.result(s.backend.Embed(&s.call, task))
	}
	places := s.picks(tiles[0].cols)
	indices := places.List
	switch {
	case indices == nil:
		indices = s.mapFlat(a.N, s.cast(s.plus(s.times(s.storedColumns(a), places.Step), places.Start), elem.Uint32)).Values
	case a.N < a.Cols || a.Unsorted:
		indices = s.mapFlat(a.N, s.elementAt(s.firstOf(indices, elem.Uint32, places.N), s.storedColumns(a))).Values
	}
	list := s.share(a)
	list.Indices.Release()
	list.Cols, list.Indices = sh.Cols, indices.Retain()
	return list
}

// oneInEachRow returns a matrix of one column with the entries of the vector v. The k-th entry is stored at column(k).
func (s *scope) oneInEachRow(v *store.Array, column *node) *store.Array {
	if v = s.owned(s.gapless(v, expr.VectorRank)); v == nil {
		return nil
	}
	a := s.keep(&store.Array{Format: store.CSR, Rows: v.N, Cols: 1, N: v.N, Type: v.Type, Values: v.Values.Retain(), Uniform: v.Uniform})
	a.Offsets = s.mapFlat(v.N+1, colNode).Values.Retain()
	a.Indices = s.mapFlat(v.N, s.cast(column, elem.Uint32)).Values.Retain()
	if v.Format == store.List {
		a.RowIDs = s.usedIndices(v)
	}
	return a
}
