package algo

import (
	"cmp"
	"math"

	gb "github.com/warpblas/warpblas/graphblas"
	sr "github.com/warpblas/warpblas/semiring"
)

// weightRange bounds a graph's weights, tightly unless some were removed. It is zero if there are no edges.
type weightRange struct{ lowest, highest float64 }

// weightRange fails the run unless every weight is finite.
func (g *Graph[W]) weightRange(r *run) weightRange {
	return r.derived.weights.get(r, func() (w weightRange) {
		if r.err != nil {
			return w
		}
		defer func() { g.lineage.weights.add(r, w) }()
		if widened, ok := g.editedWeights(r); ok {
			return widened
		}
		edges, weights := r.count(g.Matrix()), gb.Cast[float64](g.Matrix())
		if edges == 0 {
			return weightRange{}
		}
		if !finite(reduce(r, sr.Sum, weights)) {
			// x - x is NaN unless x is finite.
			g.refuseWeights(r, gb.Apply(sr.IsNaN, gb.EWiseMult(sr.Minus, weights, weights)), "finite")
		}
		return weightRange{reduce(r, sr.Minimum, weights), reduce(r, sr.Maximum, weights)}
	})
}

// weightUnit is the highest weight, or 1 if none is positive.
func (g *Graph[W]) weightUnit(r *run) float64 {
	return cmp.Or(max(reduce(r, sr.Maximum, gb.Cast[float64](g.Matrix())), 0), 1)
}

func (g *Graph[W]) requireNoNegativeWeights(r *run) {
	if g.weightRange(r).lowest < 0 {
		g.refuseWeights(r, gb.ApplyRight(sr.Less, gb.Cast[float64](g.Matrix()), 0), "non-negative")
	}
}

func (g *Graph[W]) requirePositiveWeights(r *run) {
	if g.weightRange(r).lowest <= 0 {
		g.refuseWeights(r, gb.ApplyRight(sr.LessEqual, gb.Cast[float64](g.Matrix()), 0), "positive")
	}
}

// refuseWeights fails the run with the first edge at which bad holds, if there is one.
func (g *Graph[W]) refuseWeights(r *run, bad gb.Expr[bool], want string) {
	offenders := matrixOf(r, where(gb.Cast[float64](g.Matrix()), bad))
	for at, weight := range offenders.All() {
		r.fail(&WeightError{From: at.Row, To: at.Col, Weight: weight, Want: want})
		break
	}
	r.fail(offenders.Err())
}

// finite reports whether x is neither infinite nor NaN.
func finite[F sr.Float](x F) bool { return math.Abs(float64(x)) <= math.MaxFloat64 }
