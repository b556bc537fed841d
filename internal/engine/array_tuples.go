package engine

import (
	"bytes"
	"errors"
	"slices"

	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/operator"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/expr"
)

// build sorts tuples, whose indices are within sh, into an array. Repeats of a
// position are dropped if the values are uniform, and else joined.
func (s *scope) build(sh expr.Shape, t expr.Tuples, join *operator.Op) *store.Array {
	n := t.Values.N
	if n == 0 {
		return nil
	}
	var x axes
	values := s.bring(t.Values, s.place)
	task := backend.Tuples{N: n, Type: values.Type, Values: values.Values, Uniform: values.Uniform, Join: join}
	if sh.Rank == expr.MatrixRank {
		task.RowOf, x.rows = s.storedIndices(t.Rows, s.wantsHypersparse(sh.Rows, n))
		task.ColOf, x.cols = s.storedIndices(t.Cols, s.wantsHypersparse(sh.Cols, n))
	} else {
		task.ColOf, x.cols = s.storedIndices(t.Cols, sh.Cols > store.MaxDim)
	}
	stored := x.compact(sh)
	task.Rows, task.Cols = stored.Rows, stored.Cols
	a, err := s.backend.Build(&s.call, task)
	if repeat, ok := errors.AsType[*backend.DuplicateError](err); ok {
		err = &DuplicateError{sh.Rank, expr.Position{Row: idAt(x.rows, repeat.Row), Col: idAt(x.cols, repeat.Col)}}
	}
	return withIDs(s.result(a, err), x)
}

// storedIndices returns indices as uint32 at the scope's place: themselves, or
// if hypersparse is set their places among the distinct ones.
func (s *scope) storedIndices(indices *store.Array, hypersparse bool) (stored *store.Buffer, ids []int) {
	convert := func(to *elem.Type) {
		if indices.Type != to || indices.Values == nil {
			s.at(s.placeOfArray(indices), func() { indices = s.mapFlat(indices.N, s.cast(s.leaf(indices, indices.Type), to)) })
		}
	}
	if hypersparse {
		convert(elem.Int64)
		indices = s.bring(indices, onHost)
		ids = s.distinct(indices)
		requireNumberable(ids)
		s.at(onHost, func() { indices = s.mapFlat(indices.N, s.orZero(s.storedAs(ids, s.leaf(indices, elem.Int64)))) })
	}
	convert(elem.Uint32)
	return s.bring(indices, s.place).Values, ids
}

// distinct returns the different values in a flat array of indices on the host, in order.
func (s *scope) distinct(indices *store.Array) (ids []int) {
	for row := range slices.Chunk(onHostAs[int](s, indices), store.MaxDim) {
		sorted, _, err := s.eng.host.SortRows(&s.call, backend.Sort{A: HostFlat(row), HighBit: 8 * elem.Int64.Size})
		check(err)
		ids = unionOfIDs(ids, slices.Clone(slices.Compact(store.Slice[int](sorted))))
		sorted.Release()
	}
	return ids
}

// buildJoined is build that joins repeats even if the values are uniform, where build would drop them.
func (s *scope) buildJoined(sh expr.Shape, t expr.Tuples, join *operator.Op) *store.Array {
	if v := t.Values.Uniform; v != "" {
		a := s.build(sh, t, join)
		if a == nil || a.N == t.Values.N || join != nil && join.Eval(v, v) == v {
			return a
		}
		t.Values = s.withStoredValues(t.Values)
	}
	return s.build(sh, t, join)
}

// buildFromHost is buildJoined for values on the host. It stores one if all are equal.
func (s *scope) buildFromHost(sh expr.Shape, t expr.Tuples, join *operator.Op) *store.Array {
	t.Values = uniformIfEqual(t.Values)
	return s.buildJoined(sh, t, join)
}

func uniformIfEqual(values *store.Array) *store.Array {
	all, size := store.Slice[byte](values.Values), values.Type.Size
	if len(all) == 0 || !bytes.Equal(all[size:], all[:len(all)-size]) {
		return values
	}
	return UniformFlat(values.Type, values.N, elem.Value(all[:size]))
}

// checkIndices fails unless all entries of an integer array are in [0, length). It returns the largest, or 0.
func (s *scope) checkIndices(indices *store.Array, length int, what string) int {
	if indices == nil || indices.N == 0 {
		return 0
	}
	// As unsigned, a negative index is larger than any length.
	root := s.cast(s.leaf(indices, indices.Type), elem.Uint64)
	f := backend.Formula{Root: &root.Node, Rows: indices.Rows, Cols: indices.Cols}
	f.Total = indices.Format != store.Bitmap
	if !indices.Dense() {
		f.Domain = indices
	}
	largest := uniformValue(root)
	if largest == "" || indices.N == store.Uncounted {
		s.at(s.placeOfArray(indices), func() { largest = must(s.backend.Reduce(&s.call, f, largestIndex)) })
	}
	if index := elem.As[uint64](largest); largest != "" && index >= uint64(length) {
		check(expr.Errorf(expr.ErrIndex, "%s %d is not in [0, %d)", what, int64(index), length))
	}
	return elem.As[int](largest)
}

// movement gives the new position of an entry from its old one.
type movement func(row, col *node) (newRow, newCol *node)

func stay(row, col *node) (_, _ *node) { return row, col }

// relocate moves the entries of a to distinct positions in another shape.
func (s *scope) relocate(a *store.Array, from, to expr.Shape, move movement) *store.Array {
	e := s.entriesOf(a, from.Rank)
	if e.n > 0 {
		e.row, e.col = move(e.row, e.col)
	}
	return s.assemble(to, e)
}

// assemble builds an array from entries at distinct positions.
func (s *scope) assemble(sh expr.Shape, e entries) *store.Array {
	if e.n == 0 {
		return nil
	}
	indices := func(index *node, length int) *store.Array {
		if length <= store.MaxDim {
			index = s.cast(index, elem.Uint32)
		}
		return s.flatten(e.n, index)
	}
	t := expr.Tuples{Cols: indices(e.col, sh.Cols), Values: s.flatten(e.n, e.value)}
	if sh.Rank == expr.MatrixRank {
		t.Rows = indices(e.row, sh.Rows)
	}
	return s.build(sh, t, nil)
}

func (s *scope) checkTuples(t expr.Tuples, sh expr.Shape) {
	if sh.Rank == expr.VectorRank {
		s.checkIndices(t.Cols, sh.Cols, "index")
		return
	}
	s.checkIndices(t.Rows, sh.Rows, "row")
	s.checkIndices(t.Cols, sh.Cols, "column")
}
