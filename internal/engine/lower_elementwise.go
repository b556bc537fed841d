package engine

import (
	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/opcode"
	"github.com/warpblas/warpblas/internal/core/operator"
	"github.com/warpblas/warpblas/internal/expr"
)

func (s *scope) lowerElementWise(t *expr.Term, r request) *node {
	if t.Kind == expr.Masked {
		r.mask = s.lowerMask(t.Mask, r.shape)
		return s.lowerUnder(t.Operands[0], r)
	}
	var args [operator.MaxArity]*node
	for k, operand := range t.Operands {
		args[k] = s.lower(operand, r)
	}
	x, y := args[0], args[1]
	switch t.Kind {
	case expr.Cast:
		return s.cast(x, t.Type)
	case expr.Apply:
		return s.apply(t.Op, args[:len(t.Operands)]...)
	case expr.ApplyIndexed:
		return s.applyIndexed(t.Op, x, y, r.shape)
	case expr.Select:
		if rows := bandOf(t, r.shape).rows; s.worthRows(x, r.shape, rows.length()) {
			x = s.inRows(x, r.shape, expr.IndexSet{Start: rows.first, Step: 1, N: rows.length()}.Indices())
		}
		return s.filter(x, s.applyIndexed(t.Op, x, y, r.shape))
	case expr.EWiseMult:
		x, y = s.inRowsOf(x, y, r.shape), s.inRowsOf(y, x, r.shape)
		return s.combineInPlace(t.Op, x, y, r.shape)
	case expr.EWiseAdd:
		if t.Op.Positional() {
			return s.fallback(s.combineInPlace(t.Op, x, y, r.shape), s.fallback(x, y))
		}
		return s.merge(t.Op, x, y)
	case expr.EWiseUnion:
		xDefault, y, yDefault := args[1], args[2], args[3]
		either := s.exists(s.eitherPattern(x, y))
		// Filtering first keeps the operator from being called on the two defaults.
		return s.combineInPlace(t.Op, s.filter(s.fallback(x, xDefault), either), s.fallback(y, yDefault), r.shape)
	}
	return s.filter(s.cast(axisOf(t), t.Type), s.exists(x))
}

// worthRows reports whether x is a sparse matrix, or a function of one, that is worth cutting down to so many rows.
func (s *scope) worthRows(x *node, sh expr.Shape, rows int) bool {
	for x.Kind == backend.Apply && len(x.Args) == 1 {
		x = x.args[0]
	}
	return sh.Rank == expr.MatrixRank && x.Kind == backend.Leaf && !x.Array.Dense() && rows < s.fewOf(x.Array.Rows)
}

func (s *scope) inRows(x *node, sh expr.Shape, ids []int) *node {
	if x.Kind == backend.Apply {
		return s.apply(x.Op, s.inRows(x.args[0], sh, ids))
	}
	return s.leaf(s.onlyRows(x.Array, sh, ids), x.Type)
}

// inRowsOf drops the rows of x in which y has no entry, if y repeats a very sparse vector along its rows.
func (s *scope) inRowsOf(x, y *node, sh expr.Shape) *node {
	if y.rows == nil || !s.worthRows(x, sh, y.rows.N) {
		return x
	}
	return s.inRows(x, sh, s.usedIndices(s.sorted(y.rows)))
}

// lowerUnder returns the entries of x that the request's mask allows.
func (s *scope) lowerUnder(x *expr.Term, r request) *node {
	result := s.lower(x, r)
	return s.filter(result, s.stillToApply(r.mask, result))
}

// axisOf returns the coordinate that a Broadcast or a Coordinate goes by.
func axisOf(t *expr.Term) *node {
	if t.OfColumns {
		return colNode
	}
	return rowNode
}

func (s *scope) lowerBroadcast(t *expr.Term) *node {
	a := s.evaluate(t.Operands[0])
	if a == nil {
		return s.none(t.Type)
	}
	repeated := s.lookup(a, t.Type, axisOf(t), a.N*denseRatio)
	if !t.OfColumns && !a.Dense() {
		repeated.rows = a
	}
	return repeated
}

func (s *scope) applyIndexed(op *operator.Op, entry, scalar *node, sh expr.Shape) *node {
	i, j := s.coordinates(sh)
	// Stand-ins for what op does not read spare the kernel finding them.
	if !op.Reads(1) {
		i = s.integer(0)
	}
	if !op.Reads(2) {
		j = s.integer(0)
	}
	return s.apply(op, entry, i, j, scalar)
}

// coordinates returns a position's i and j as operators see them: a vector is a column.
func (s *scope) coordinates(sh expr.Shape) (i, j *node) {
	if sh.Rank == expr.VectorRank {
		return colNode, s.integer(0)
	}
	return rowNode, colNode
}

// combine is op(a, b) where both have an entry. A positional op gives one of the
// four coordinates: a's row and column, then b's.
func (s *scope) combine(op *operator.Op, a, b *node, coordinates [4]*node) *node {
	if !op.Positional() {
		return s.apply(op, a, b)
	}
	return s.filter(s.cast(coordinates[coordinateOf(op)], op.Out), s.and(s.exists(a), s.exists(b)))
}

// The coordinates that positional operators give.
const (
	firstRow = iota
	firstCol
	secondRow
	secondCol
)

func coordinateOf(positional *operator.Op) int {
	switch positional.Code {
	case opcode.FirstRow:
		return firstRow
	case opcode.FirstCol:
		return firstCol
	case opcode.SecondRow:
		return secondRow
	}
	return secondCol
}

func (s *scope) combineInPlace(op *operator.Op, a, b *node, sh expr.Shape) *node {
	i, j := s.coordinates(sh)
	return s.combine(op, a, b, [4]*node{i, j, i, j})
}
