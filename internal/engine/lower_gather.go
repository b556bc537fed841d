package engine

import (
	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/operator"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/expr"
)

func (s *scope) lowerGather(t *expr.Term) *node {
	u, at := t.Operands[0], s.evaluate(t.Operands[1])
	if at == nil {
		return s.none(t.Type)
	}
	s.checkIndices(at, u.Shape.Cols, "index")
	return s.lookup(s.evaluate(u), t.Type, s.cast(s.leaf(at, at.Type), elem.Int64), at.Slots())
}

func (s *scope) lowerScatter(t *expr.Term) *node {
	indices := t.Operands[0]
	r := request{shape: indices.Shape}
	given := s.lower(t.Operands[1], r)
	if uniformValue(given) == "" {
		given = s.leaf(s.compute(given, r.shape), t.Type)
	}
	at := s.compute(s.filter(s.lower(indices, r), s.exists(given)), r.shape)
	s.checkIndices(at, t.Shape.Cols, "index")
	e := s.entriesOf(at, expr.VectorRank)
	if e.n == 0 {
		return s.none(t.Type)
	}
	switch v := uniformValue(given); {
	case v != "":
		given = s.constant(t.Type, v)
	case at.Format != store.Full || given.Array.Format != store.Full:
		given = s.orZero(s.lookup(given.Array, t.Type, e.col, e.n))
	}
	join := monoidFor(t.Monoid, e.n)
	return s.leafAs(s.scatter(join, t.Shape, e.value, s.flatten(e.n, s.cast(given, join.Out))), t.Type)
}

// scatter joins flat values by their index. It pushes them through a matrix with
// one entry in each row, unless the result is too long for a push's workspace.
func (s *scope) scatter(m *operator.Monoid, sh expr.Shape, index *node, values *store.Array) *store.Array {
	n := values.N
	if s.wantsHypersparse(sh.Cols, n+s.stepCost()) {
		return s.buildJoined(sh, expr.Tuples{Cols: s.flatten(n, index), Values: values}, m.Op)
	}
	a := s.keep(&store.Array{Format: store.CSR, Rows: n, Cols: sh.Cols, N: n, Type: elem.Bool, Uniform: trueValue})
	a.Offsets = s.mapFlat(n+1, colNode).Values.Retain()
	a.Indices = s.mapFlat(n, s.cast(index, elem.Uint32)).Values.Retain()
	u := s.prefixList(values, n)
	ring := operator.Semiring{Add: m, Multiply: operator.Second(elem.Bool, values.Type)}
	return s.result(s.backend.Push(&s.call, backend.VectorProduct{Products: productsOf(ring, a, u), A: a, U: u, Fanout: n, LongestRow: 1}))
}

// prefixList returns the list of the given length whose first entries are flat values.
func (s *scope) prefixList(values *store.Array, length int) *store.Array {
	list := s.share(s.owned(values))
	list.Format, list.Cols = store.List, length
	list.Indices = s.mapFlat(values.N, s.cast(colNode, elem.Uint32)).Values.Retain()
	return list
}
