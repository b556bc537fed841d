package engine

import (
	"math"

	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/opcode"
	"github.com/warpblas/warpblas/internal/core/operator"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/expr"
)

// rows is a matrix ready to have its rows reduced.
type rows struct {
	// array holds the rows, or if columns is set, the transpose of a full matrix.
	array   *store.Array
	columns bool
}

// shape returns the stored shape of the reduced vector.
func (r rows) shape() expr.Shape {
	if r.columns {
		return expr.VectorShape(r.array.Cols)
	}
	return expr.VectorShape(r.array.Rows)
}

// lowerPerRow gives a vector with an entry for each row of a matrix.
func (s *scope) lowerPerRow(t *expr.Term, mask *maskValue) *node {
	x := s.operand(t.Operands[0])
	r := rows{array: x.asStored(s)}
	if r.array == nil {
		return s.none(t.Type)
	}
	if r.columns = x.flip == transposed && r.array.Format == store.Full; !r.columns {
		r.array = x.get(s, asIs)
	}
	if t.Kind == expr.ArgExtremeRows {
		r = rows{array: x.get(s, asIs)}
	}
	ids := r.array.RowIDs
	if !r.columns && s.fewRows(mask, r.array.Rows) < r.array.Rows {
		ids = s.allowedIndices(mask, t.Shape)
		if r.array = s.onlyRows(r.array, t.Operands[0].Shape, ids); r.array == nil {
			return s.none(t.Type)
		}
	}
	var result *node // over the stored rows
	switch t.Kind {
	case expr.ReduceRows:
		result = s.reduceRows(r, t.Monoid)
	case expr.ArgExtremeRows:
		result = s.argExtremeRows(r.array, t.Monoid)
	default:
		result = s.cast(s.rowMeans(r, t.Operands[0].Type), t.Type)
	}
	if ids != nil {
		return s.leaf(s.vectorOn(ids, s.compute(result, r.shape()), t.Shape), t.Type)
	}
	return result
}

// fewOf returns the number of rows under which copying them is cheaper than passing all that are stored.
func (s *scope) fewOf(stored int) int { return (stored - stepsToCopy*s.stepCost()) / denseRatio }

// fewRows returns how many of so many stored rows a vector's mask allows, if they are few.
// Otherwise it returns more than any array has.
func (s *scope) fewRows(mask *maskValue, stored int) int {
	if !mask.allowsFewerThan(s.fewOf(stored)) {
		return math.MaxInt
	}
	return whereTrue(mask.selected).entries()
}

// allowedIndices lists what a vector's sparse mask allows.
func (s *scope) allowedIndices(mask *maskValue, sh expr.Shape) []int {
	allowed := s.sorted(s.sparse(s.selection(mask, sh), expr.VectorRank))
	if allowed == nil {
		return nil
	}
	return s.usedIndices(allowed)
}

// onlyRows returns the rows of a matrix that have the given ids, which may be none.
func (s *scope) onlyRows(a *store.Array, sh expr.Shape, ids []int) *store.Array {
	if len(ids) == 0 {
		return nil
	}
	return s.renumber(a, sh, axes{ids, a.ColIDs})
}

// lengths is the number of entries in each row that has any.
func (s *scope) lengths(r rows) *node {
	if r.array.Format == store.Full {
		return s.integer(r.array.N / r.shape().Cols)
	}
	offsets := s.offsetsOf(r.array)
	length := s.apply(intMinus, s.entryAt(offsets, s.plus(colNode, 1)), s.entryAt(offsets, colNode))
	return s.filter(length, s.apply(intLessEqual, s.integer(1), length))
}

func (s *scope) reduceRows(r rows, m *operator.Monoid) *node {
	if r.array.Uniform != "" {
		value := s.cast(s.constant(r.array.Type, r.array.Uniform), m.Out)
		switch {
		case m.Idempotent():
			return s.filter(value, s.exists(s.lengths(r)))
		case m.Code == opcode.Plus && value.Value == s.cast(trueNode, m.Out).Value:
			return s.cast(s.lengths(r), m.Out) // degrees need only the offsets
		}
	}
	task := backend.RowReduction{A: r.array, Monoid: m, Columns: r.columns}
	return s.leaf(s.result(s.backend.ReduceRows(&s.call, task)), m.Out)
}

func (s *scope) argExtremeRows(a *store.Array, m *operator.Monoid) *node {
	column := s.leaf(s.result(s.backend.ReduceRows(&s.call, backend.RowReduction{A: a, Monoid: m, Arg: true})), elem.Int64)
	return s.filter(s.idOf(a.ColIDs, column), s.exists(column))
}
