package engine

import (
	"slices"

	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/expr"
)

// A hypersparse array numbers only the rows or columns in use, and keeps the
// user's index of each in an ascending list of ids on the host. Before an
// operation, the operands that share an axis are renumbered to one list, so
// kernels see ordinary 32-bit arrays. Such an array is never a bitmap or full.

// axes holds the ids of the rows and columns; nil stands for all, in order.
type axes struct{ rows, cols []int }

func axesOf(a *store.Array) axes { return axes{a.RowIDs, a.ColIDs} }

func (x axes) hypersparse() bool { return x.rows != nil || x.cols != nil }

// compact returns the stored shape of an array of shape sh on these axes.
func (x axes) compact(sh expr.Shape) expr.Shape {
	return expr.Shape{Rank: sh.Rank, Rows: lengthOf(x.rows, sh.Rows), Cols: lengthOf(x.cols, sh.Cols)}
}

func lengthOf(ids []int, length int) int {
	if ids == nil {
		return length
	}
	return len(ids)
}

func idAt(ids []int, k int) int {
	if ids == nil {
		return k
	}
	return ids[k]
}

func placeAmong(ids []int, id int) (int, bool) {
	if ids == nil {
		return id, true
	}
	return slices.BinarySearch(ids, id)
}

func sameIDs(a, b []int) bool { return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0]) }

// wantsHypersparse reports whether an axis of that length should store only the indices in use.
func (s *scope) wantsHypersparse(length, entries int) bool {
	return length > store.MaxDim || length > hypersparseLength && entries < length/denseRatio ||
		entries < (length-shortAxis)/emptyRatio && s.eng.device == nil
}

// requireNumberable refuses more ids than a kernel can index.
func requireNumberable(ids []int) {
	if len(ids) > store.MaxDim {
		check(expr.Errorf(errTooLarge, "more than %d rows or columns are in use", store.MaxDim))
	}
}

// withIDs sets the axes of an array that the scope has just made.
func withIDs(a *store.Array, x axes) *store.Array {
	if a != nil {
		a.RowIDs, a.ColIDs = x.rows, x.cols
	}
	return a
}

// sparseWithIDs is withIDs for a result that may be dense.
func (s *scope) sparseWithIDs(a *store.Array, x axes, r expr.Rank) *store.Array {
	if x.hypersparse() {
		a = s.sparse(a, r)
	}
	return withIDs(a, x)
}

// idOf is the user's index of a stored row or column.
func (s *scope) idOf(ids []int, stored *node) *node {
	if ids == nil {
		return stored
	}
	return s.elementAt(s.table(ids), stored)
}

// storedAs is the inverse of idOf, with no entry for an index that is not in use.
func (s *scope) storedAs(ids []int, id *node) *node {
	if ids == nil {
		return id
	}
	return s.placeIn(s.table(ids), id)
}

// vectorOn returns the vector of shape sh that has a's entries, numbered by ids.
func (s *scope) vectorOn(ids []int, a *store.Array, sh expr.Shape) *store.Array {
	if a = s.sparseWithIDs(a, axes{cols: ids}, expr.VectorRank); sh.Cols <= store.MaxDim {
		return s.renumber(a, sh, axes{})
	}
	return a
}

// usedIndices returns the user's indices of a sparse vector's entries. It must be sorted.
func (s *scope) usedIndices(v *store.Array) []int {
	if v.ColIDs != nil && v.N == v.Cols {
		return v.ColIDs
	}
	ids := slices.Clone(onHostAs[int](s, s.mapFlat(v.N, s.storedColumns(v))))
	if v.ColIDs != nil {
		for k, stored := range ids {
			ids[k] = v.ColIDs[stored]
		}
	}
	return ids
}

// lookup returns the formula vector(index), where index is the user's. lookups estimates how often it will be evaluated.
func (s *scope) lookup(vector *store.Array, t *elem.Type, index *node, lookups int) *node {
	if vector == nil {
		return s.none(t)
	}
	return s.entryAt(s.searchable(vector, lookups), s.storedAs(vector.ColIDs, index))
}
