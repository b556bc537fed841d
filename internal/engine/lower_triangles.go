package engine

// The product A A of a symmetric A, over plus-pair and under A's own pattern, counts the triangles on each edge. Taken
// as written, it meets each triangle six times and reads the long rows most. With every edge pointed at its end of
// higher degree, rows are short and each triangle has one naming u->v, u->w, v->w.

import (
	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/opcode"
	"github.com/warpblas/warpblas/internal/core/operator"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/expr"
	"github.com/warpblas/warpblas/semiring"
)

// hubRow: if no row is longer, pointing the edges and mirroring the result cost more than they save.
const hubRow = 256

var countPairs = operator.SemiringOf(semiring.PlusPair[int32, int32, int32]())

// trianglesOnEdges returns the product, if it is that one.
func (s *scope) trianglesOnEdges(m matrixFactors) (counts *node, ok bool) {
	o, a, sh := m.leftOperand.object, m.mask, m.shape()
	if o == nil || o != m.rightOperand.object || a == nil || m.ring.Add.Code != opcode.Plus || m.ring.Multiply.Code != opcode.Pair {
		return nil, false
	}
	if stored := m.leftOperand.inAnyFormat(s); stored == nil || !stored.SamePattern(a) || axesOf(a).hypersparse() || !o.MarkedSymmetric() ||
		must(s.backend.LongestRow(&s.call, a)) <= hubRow {
		return nil, false
	}
	offsets := s.offsetsOf(a)
	degree := s.apply(intMinus, s.elementAt(offsets, s.plus(colNode, 1)), s.elementAt(offsets, colNode))
	order := s.mapFlat(a.Rows, s.apply(intPlus, s.times(degree, 1<<31), colNode))
	ascends := s.apply(intLessEqual, s.plus(s.elementAt(order, rowNode), 1), s.elementAt(order, colNode))
	up := s.compute(s.filter(s.leaf(s.patternOf(a), elem.Bool), ascends), sh)
	if 2*s.count(up) != a.N { // loops
		return nil, false
	}
	s.call.Note("triangles")
	half := s.trianglesOnPointedEdges(up, sh)
	return s.merge(countPairs.Add.Op, s.leaf(half, elem.Int32), s.leaf(s.transpose(half), elem.Int32)), true
}

// trianglesOnPointedEdges returns counts whose sum at (i, j) and (j, i) is the triangles on that edge.
func (s *scope) trianglesOnPointedEdges(up *store.Array, sh expr.Shape) *store.Array {
	products := backend.Products{Semiring: countPairs}
	if counter, ok := s.backend.(backend.TriangleCounter); ok {
		return s.result(counter.CountTriangles(&s.call, backend.MatrixProduct{Products: products, A: up, B: up, Mask: up, Dots: true}))
	}
	down, sum := s.transpose(up), s.none(elem.Int32)
	for _, p := range [...]backend.MatrixProduct{{A: up, Mask: up}, {A: down, Mask: up}, {A: up, Mask: down, Dots: true}} {
		p.Products, p.B = products, up
		sum = s.leaf(s.compute(s.merge(countPairs.Add.Op, sum, s.leaf(s.result(s.backend.Multiply(&s.call, p)), elem.Int32)), sh), elem.Int32)
	}
	return s.compute(sum, sh)
}
