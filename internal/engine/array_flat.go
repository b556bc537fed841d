package engine

import (
	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/expr"
)

// A flat array is a plain run of elements seen as a full vector, of any length.
// It lets formulas compute on indices and offsets as they do on values.

// flatArray takes over the reference to b.
func flatArray(t *elem.Type, b *store.Buffer) *store.Array {
	n := b.Size / max(t.Size, 1) // a type without size is refused later
	return &store.Array{Format: store.Full, Rows: 1, Cols: n, N: n, Type: t, Values: b}
}

// UniformFlat is n times the same value.
func UniformFlat(t *elem.Type, n int, v elem.Value) *store.Array {
	return &store.Array{Format: store.Full, Rows: 1, Cols: n, N: n, Type: t, Uniform: v}
}

// HostFlat borrows a slice until the scope ends.
func HostFlat[T any](elements []T) *store.Array {
	return flatArray(elem.Of[T](), store.Borrow(elements))
}

// table brings a slice, which must not be empty, to the scope's place.
func (s *scope) table(elements []int) *store.Array { return s.bring(HostFlat(elements), s.place) }

// firstOf views the first n elements of a buffer.
func (s *scope) firstOf(b *store.Buffer, t *elem.Type, n int) *store.Array {
	a := s.keep(flatArray(t, b.Retain()))
	a.Cols, a.N = n, n
	return a
}

// valuesOf views the slots of a.
func (s *scope) valuesOf(a *store.Array) *store.Array {
	if a.Values == nil {
		return UniformFlat(a.Type, a.Slots(), a.Uniform)
	}
	return s.firstOf(a.Values, a.Type, a.Slots())
}

// withValues returns a's pattern with the values of a flat array.
func (s *scope) withValues(a, values *store.Array) *store.Array {
	return s.keep(a.WithValues(values.Type, values.Values.Retain(), values.Uniform))
}

// mapFlat stores the n elements of a formula that has an entry at each.
func (s *scope) mapFlat(n int, root *node) *store.Array {
	return s.result(s.backend.Map(&s.call, backend.Formula{Root: &root.Node, Rows: 1, Cols: n, Total: true}))
}

// flatten is mapFlat that stores nothing new for a leaf or a single value.
func (s *scope) flatten(n int, root *node) *store.Array {
	if root.Kind == backend.Leaf {
		return root.Array
	}
	if v := uniformValue(root); v != "" {
		return UniformFlat(root.Type, n, v)
	}
	return s.mapFlat(n, root)
}

// onHostAs returns the elements of a flat array that stores them as T.
func onHostAs[T any](s *scope, a *store.Array) []T {
	return store.Slice[T](s.bring(a, onHost).Values)[:a.N]
}

// entries lists an array's entries in order, as formulas over n slots.
type entries struct {
	n               int
	row, col, value *node
}

// entriesOf lists the entries of a, with the user's indices. There may be none.
func (s *scope) entriesOf(a *store.Array, r expr.Rank) entries {
	if a = s.gapless(a, r); a == nil {
		return entries{}
	}
	return entries{a.N, s.coordinateOfSlots(a, RowField), s.coordinateOfSlots(a, ColField), s.leaf(s.valuesOf(a), a.Type)}
}

// coordinateOfSlots is the user's row or column of each slot of a gapless array.
func (s *scope) coordinateOfSlots(a *store.Array, f Field) *node {
	switch {
	case f == RowField && a.Format == store.CSR:
		return s.idOf(a.RowIDs, s.storedRows(a))
	case f == ColField && a.Format != store.Full:
		return s.idOf(a.ColIDs, s.storedColumns(a))
	case a.Rows == 1:
		return [...]*node{s.integer(0), colNode}[f]
	}
	row, col := s.quotient(colNode, a.Cols)
	return [...]*node{row, col}[f]
}

// storedColumns is the column of each slot of a sparse array.
func (s *scope) storedColumns(a *store.Array) *node {
	return s.cast(s.leaf(s.firstOf(a.Indices, elem.Uint32, a.N), elem.Uint32), elem.Int64)
}

// storedRows is the row of each slot of compressed rows.
func (s *scope) storedRows(a *store.Array) *node {
	f := backend.Formula{Root: &s.cast(rowNode, elem.Uint32).Node, Rows: a.Rows, Cols: a.Cols, Domain: a, Total: true}
	return s.cast(s.leaf(s.valuesOf(s.result(s.backend.Map(&s.call, f))), elem.Uint32), elem.Int64)
}

// offsetsOf views the offsets of compressed rows.
func (s *scope) offsetsOf(a *store.Array) *store.Array {
	return s.firstOf(a.Offsets, elem.Int64, a.Rows+1)
}
