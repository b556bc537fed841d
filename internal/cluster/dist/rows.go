package dist

// Work that needs whole rows. A matrix is dealt out anew, so that each process has the rows that belong to its piece of a vector.

import (
	"math"

	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/operator"
	"github.com/warpblas/warpblas/internal/expr"
	sr "github.com/warpblas/warpblas/semiring"
)

// inRows returns this process's whole rows of a global matrix.
func (x *run) inRows(t term) term {
	return x.place(x.entries(t, t.Shape), x.byRows(t.Shape), nil).Term()
}

// fromRows is the inverse of inRows.
func (x *run) fromRows(rows term, sh expr.Shape) term {
	return x.share(x.listIn(x.byRows(sh), rows), sh)
}

var floatEqual, floatMinus, floatTimes, floatMax = opOf(sr.Equal[float64]), opOf(sr.Minus[float64]), opOf(sr.Times[float64]), opOf(sr.Max[float64])

// neighbours returns this process's rows of KNearest. The centres pass by, a piece at a time. Distances are rounded
// to their own type only at the end, since they are ranked before that.
func (x *run) neighbours(points, centres term, k int, search expr.Search) term {
	own, others := x.stored(cast(x.inRows(points), elem.Float64)), x.inRows(centres)
	best := x.empty(elem.Float64, expr.MatrixShape(own.Shape.Rows, centres.Shape.Rows))
	x.inTurn(x.list(x.eval(others, others.Shape)), centres.Shape, func(p int, got tuples) {
		from, within := x.pieceOf(p, centres.Shape.Rows), search
		within.ExcludeSelf, got.value = search.ExcludeSelf && p == x.Rank, cast(got.value, elem.Float64)
		found := expr.NewKNearest(own, x.build(expr.MatrixShape(from.length(), centres.Shape.Cols), got, nil).Term(), k, within, floatEqual)
		listed := x.list(x.eval(found, found.Shape))
		listed.col = from.indexOf(listed.col)
		all := orElse(best.Term(), x.build(best.Shape(), listed, nil).Term())
		x.do(expr.NewSet(best.Term(), expr.Target{}, expr.NewTopKRows("KNearest", all, k, search.Metric == backend.InnerProduct)))
	})
	return cast(best.Term(), points.Type)
}

func (x *run) nearest(st *expr.Statement) {
	best, sh := x.neighbours(st.Source, st.Other, 1, st.Search), expr.VectorShape(st.Source.Shape.Rows)
	index, distance := reduceRows(operator.Any(elem.Int64), masked(colOf, best)), reduceRows(operator.Any(best.Type), best)
	if offered := st.Other.Shape.Rows; offered > 1 || offered == 1 && !st.Search.ExcludeSelf {
		index, distance = orElse(index, integer(0)), orElse(distance, cast(constant(math.NaN()), best.Type))
	}
	x.commitBoth(st, sh, index, distance)
}

// modeRows adds up the votes into a matrix with a column for each label, and takes the best of each row.
func (x *run) modeRows(t term, mask *expr.Mask) term {
	a, labels := t.Operands[0], t.Operands[1]
	x.checkIndices(x.operand(labels), t.K, "label")
	// A broadcast is only ever a factor here, since as a mask it would be stored.
	within := func(votes, v term, ofColumns bool) term {
		return both(operator.First(votes.Type, v.Type), votes, expr.NewBroadcast("ModeRows", v, ofColumns))
	}
	votes := within(a, labels, true)
	if mask != nil {
		votes = expr.NewMasked(votes, expr.Mask{Source: within(votes, x.given(selection(*mask), t.Shape), false), Complement: mask.Complement})
	}
	votes = x.given(x.stored(x.operand(votes)), a.Shape)
	listed, sh := x.entries(votes, a.Shape), expr.MatrixShape(a.Shape.Rows, min(t.K, expr.MaxDimension))
	listed.col = x.entries(both(operator.Second(votes.Type, labels.Type), votes, expr.NewBroadcast("ModeRows", labels, true)), a.Shape).value
	scores := cast(x.given(x.place(listed, x.layoutOf(sh), plus).Term(), sh), elem.Float64)
	if len(t.Operands) > 2 {
		factor := func(v term, ofColumns bool) term {
			return orElse(expr.NewBroadcast("ModeRows", v, ofColumns), constant(0.0))
		}
		scores = both(floatMax, both(floatMinus, scores, both(floatTimes, factor(t.Operands[2], false), factor(t.Operands[3], true))), constant(math.Inf(-1)))
	}
	return x.operand(expr.NewPerRow(expr.ArgExtremeRows, t.Name, monoidOf(sr.Maximum[float64]), elem.Int64, scores))
}
