package engine

import (
	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/expr"
)

// Conversions between an array's formats. All take and may give nil, for no entries.

// count returns the number of a's entries, and records it there.
func (s *scope) count(a *store.Array) int {
	if a == nil {
		return 0
	}
	if a.N == store.Uncounted {
		a.N = must(s.backend.Count(&s.call, a))
	}
	return a.N
}

// sorted puts a list's entries in order.
func (s *scope) sorted(a *store.Array) *store.Array {
	if a == nil || !a.Unsorted {
		return a
	}
	t := backend.Tuples{Rows: 1, Cols: a.Cols, N: a.N, ColOf: a.Indices, Type: a.Type, Values: a.Values, Uniform: a.Uniform}
	return withIDs(s.result(s.backend.Build(&s.call, t)), axesOf(a))
}

// sparse returns a as a list, perhaps unsorted, or as compressed rows.
func (s *scope) sparse(a *store.Array, r expr.Rank) *store.Array {
	if a == nil || a.N == 0 {
		return nil
	}
	if !a.Dense() {
		return a
	}
	format := store.CSR
	if r == expr.VectorRank {
		format = store.List
	}
	return withIDs(s.result(s.backend.Compact(&s.call, a, format)), axesOf(a))
}

// gapless returns a with an entry in every slot, in order: full, or sparse and sorted.
func (s *scope) gapless(a *store.Array, r expr.Rank) *store.Array {
	if a != nil && a.Format == store.Full {
		return a
	}
	return s.sorted(s.sparse(a, r))
}

// byRows returns a matrix as compressed rows, unless it is full.
func (s *scope) byRows(a *store.Array) *store.Array { return s.gapless(a, expr.MatrixRank) }

// dense returns a as a bitmap, unless it is full.
func (s *scope) dense(a *store.Array) *store.Array {
	if a.Dense() {
		return a
	}
	return s.toBitmap(a, a.Uniform)
}

// newBitmap returns a bitmap without entries, which stores no values if uniform is set.
func (s *scope) newBitmap(sh expr.Shape, t *elem.Type, uniform elem.Value) *store.Array {
	b := s.keep(&store.Array{Format: store.Bitmap, Rows: sh.Rows, Cols: sh.Cols, Type: t, Uniform: uniform})
	b.Present = must(s.backend.Alloc(b.Slots(), true))
	if uniform == "" {
		b.Values = must(s.backend.Alloc(b.Slots()*t.Size, false))
	}
	return b
}

// toBitmap writes a sparse array into a new bitmap.
func (s *scope) toBitmap(a *store.Array, uniform elem.Value) *store.Array {
	b := s.newBitmap(expr.MatrixShape(a.Rows, a.Cols), a.Type, uniform)
	f := backend.Formula{Root: &s.leaf(a, a.Type).Node, Rows: a.Rows, Cols: a.Cols, Domain: a, Total: true, Uniform: uniform}
	check(s.backend.Update(&s.call, b, f))
	b.N = a.N
	return withIDs(b, axesOf(a))
}

// searchable returns a vector in the format that is cheapest for about that many look-ups: a bitmap, or a sorted list.
func (s *scope) searchable(a *store.Array, lookups int) *store.Array {
	if a.Dense() {
		return a
	}
	work := lookups
	if a.Unsorted {
		work += a.N + s.stepCost()
	}
	if work >= a.Cols/denseRatio {
		return s.dense(a)
	}
	return s.sorted(a)
}

// withStoredValues gives a uniform array a value in each slot.
func (s *scope) withStoredValues(a *store.Array) *store.Array {
	if a.Values != nil {
		return a
	}
	return s.withValues(a, s.mapFlat(a.Slots(), s.constant(a.Type, a.Uniform)))
}

func (s *scope) transpose(a *store.Array) *store.Array {
	if a == nil || a.N == 0 {
		return nil
	}
	s.call.Note("transpose")
	if a.Format == store.Full && (a.Values == nil || a.Rows == 1 || a.Cols == 1) {
		b := s.share(a)
		b.Rows, b.Cols = a.Cols, a.Rows
		return b
	}
	return withIDs(s.result(s.backend.Transpose(&s.call, a)), axes{a.ColIDs, a.RowIDs})
}

// inBestFormat returns a in the format that an object of shape sh should keep.
func (s *scope) inBestFormat(a *store.Array, sh expr.Shape) *store.Array {
	switch {
	case a == nil || a.N == 0:
		return nil
	case a.Format != store.Full && a.N == sh.Slots() && !a.Unsorted && !axesOf(a).hypersparse():
		return s.keep(&store.Array{
			Format: store.Full, Rows: a.Rows, Cols: a.Cols, N: a.N,
			Type: a.Type, Values: a.Values.Retain(), Uniform: a.Uniform,
		})
	case axesOf(a).hypersparse() && max(len(a.RowIDs), len(a.ColIDs))/sparseRatio > a.N:
		return s.relocate(a, sh, sh, stay) // forgets the ids no longer used
	}
	return a
}

// patternOf returns a with true for every value.
func (s *scope) patternOf(a *store.Array) *store.Array {
	if a == nil {
		return nil
	}
	return s.keep(a.WithValues(elem.Bool, nil, trueValue))
}
