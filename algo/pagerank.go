package algo

// PageRank by power iteration. In each step every vertex sends the damped part of its score along
// its out-edges, which is one product with the adjacency matrix. The rest of the total, including
// all of a sink's score, jumps: it is shared out by the teleport distribution.

import (
	"cmp"
	"context"
	"fmt"
	"math"

	gb "github.com/warpblas/warpblas/graphblas"
	sr "github.com/warpblas/warpblas/semiring"
)

// What the zero values in [PageRankOptions] stand for.
const (
	DefaultDamping       = 0.85
	DefaultTolerance     = 1e-8
	DefaultTolerance32   = 1e-5 // rounding alone moves float32 scores by more than 1e-8
	DefaultMaxIterations = 10_000
)

// Without sinks, the total score that jumps is constant but for rounding. So it is measured, by a
// reduction, only in the first measuredSteps of every stepsInCycle steps. The first restores the
// sum of the scores to 1, and the second finds the amount that keeps it there. Reading it back
// also keeps a GPU's queue short.
const (
	stepsInCycle  = 16
	measuredSteps = 2
)

// PageRankOptions are the options of [PageRank].
type PageRankOptions[F sr.Float] struct {
	// Damping is the chance of following an edge, between 0 and 1, both excluded.
	Damping float64
	// Tolerance ends the iteration once a step changes the scores by less, in the
	// L1 norm. It is not scaled by the number of vertices.
	Tolerance float64
	// MaxIterations is the most steps that may be taken to meet the tolerance.
	MaxIterations int
	// Iterations, if set, is the exact number of steps; the tolerance is then ignored.
	Iterations int
	// Weighted follows edges in proportion to their weights.
	Weighted bool
	// Teleport personalises the ranking: jumps land on its entries, in proportion
	// to their values. If it is nil they land anywhere.
	Teleport *gb.Vector[F]
	// Start is a first guess at the scores, up to a factor. If it is nil all are equal. An earlier version's
	// scores save most steps, and may lack the vertices added since.
	Start *gb.Vector[F]
	// Progress, which may be nil, counts iterations.
	Progress Progress
}

// Ranking is the result of [PageRank].
type Ranking[F sr.Float] struct {
	_ extensible
	// Scores has an entry for each vertex. They sum to 1.
	Scores *gb.Vector[F]
	// Iterations is the number of steps taken.
	Iterations int
}

// PageRank ranks vertices by the share of its time that a random walk spends at
// each, by the power iteration of Page, Brin, Motwani and Winograd (1999). It
// computes in F, as in PageRank[float32](ctx, g, PageRankOptions[float32]{}).
//
// A sink sends its score where jumps go. So does an isolated vertex, and under
// Weighted one whose out-edges all weigh zero. A self-loop is an edge like any
// other. Under Weighted, a weight that is negative or not finite is a
// [*WeightError]. Missing the tolerance is [ErrNoConvergence].
func PageRank[F sr.Float, W Weight](ctx context.Context, g *Graph[W], opts PageRankOptions[F]) (Ranking[F], error) {
	r := g.start(ctx, opts.Progress)
	defer r.end()
	opts.applyDefaults(r)
	if opts.Start != nil && opts.Start.Len() < r.n {
		opts.Start = lengthened(r, opts.Start, gb.Const[F](0))
	}
	teleport, rank := distribution(r, "Teleport", opts.Teleport), distribution(r, "Start", opts.Start)
	share, arrived, spare := newVector[F](r), newVector[F](r), newVector[F](r)
	scale, follow := walkScale(r, g, opts), gb.VxM(sr.PlusFirst, share, g.Matrix())
	if opts.Weighted {
		follow = gb.VxM(sr.PlusTimes, share, gb.Cast[F](g.Matrix()))
	}
	hasSinks := r.n > 0 && reduce(r, sr.Minimum, scale) == 0

	steps, change, jumping := 0, math.Inf(1), 0.0
	for ; r.n > 0 && opts.unfinished(steps, change) && r.step(steps, opts.expected(steps, change)); steps++ {
		set(r, share, gb.EWiseMult(sr.Times, rank, scale))
		set(r, arrived, follow)
		// Whatever did not travel along an edge jumps. That covers the sinks, and
		// keeps rounding from wearing down the sum.
		if hasSinks || steps%stepsInCycle < measuredSteps {
			jumping = 1 - reduce(r, sr.Sum, gb.Cast[float64](arrived))
		}
		next := gb.EWiseAdd(sr.Plus, arrived, gb.ApplyRight(sr.Times, teleport, F(max(jumping, 0))))
		if opts.Iterations == 0 {
			change = reduce(r, sr.Sum, gb.Cast[float64](gb.Apply(sr.Abs, gb.EWiseMult(sr.Minus, next, rank))))
		}
		// The scores stay an expression over arrived, which saves a pass to store them.
		rank, arrived, spare = next, spare, arrived
	}
	opts.requireConverged(r, steps, change)
	scores, err := result(r, vectorOf(r, rank))
	return Ranking[F]{Scores: scores, Iterations: steps}, err
}

// walkScale is the damping over each vertex's total out-weight.
func walkScale[F sr.Float, W Weight](r *run, g *Graph[W], opts PageRankOptions[F]) gb.Expr[F] {
	var outWeight gb.Expr[F]
	if opts.Weighted {
		if g.weightRange(r).lowest < 0 {
			g.refuseWeights(r, gb.ApplyRight(sr.Less, gb.Cast[float64](g.Matrix()), 0), "non-negative for PageRank")
		}
		outWeight = vectorOf(r, gb.ReduceRows(sr.Sum, gb.Cast[F](g.Matrix())))
	} else {
		outWeight = gb.Cast[F](g.outDegree(r))
	}
	// Sinks get a zero, since a product with a full vector is the fastest.
	scale := vectorOf(r, orZero(gb.ApplyLeft(sr.Div, F(opts.Damping), gb.Select(sr.ValueGreater, outWeight, 0))))
	if opts.Weighted {
		most := reduce(r, sr.Maximum, gb.EWiseAdd(sr.Max, scale, outWeight))
		r.require(r.n == 0 || finite(most), "a vertex's total weight is too large or too small for %T", most)
	}
	return scale
}

// distribution is v scaled to sum to 1, with an entry for each vertex. A nil v is uniform.
func distribution[F sr.Float](r *run, name string, v *gb.Vector[F]) gb.Expr[F] {
	if v == nil {
		return gb.Const(F(1 / float64(r.n)))
	}
	if v.Len() != r.n {
		r.fail(fmt.Errorf("%w: %s has length %d, but the graph has %d vertices", gb.ErrShape, name, v.Len(), r.n))
	}
	values := gb.Cast[float64](v)
	total := reduce(r, sr.Sum, values)
	r.require(r.n == 0 || total > 0 && finite(total) && reduce(r, sr.Minimum, values) >= 0,
		"the values in %s must be finite, non-negative and not all zero", name)
	return vectorOf(r, orZero(gb.Cast[F](gb.ApplyRight(sr.Div, values, total))))
}

// applyDefaults fills in the defaults and checks the ranges.
func (o *PageRankOptions[F]) applyDefaults(r *run) {
	tolerance := DefaultTolerance
	if F(1)+DefaultTolerance == 1 {
		tolerance = DefaultTolerance32
	}
	o.Damping, o.Tolerance = cmp.Or(o.Damping, DefaultDamping), cmp.Or(o.Tolerance, tolerance)
	o.MaxIterations = cmp.Or(o.MaxIterations, DefaultMaxIterations)
	r.require(o.Damping > 0 && o.Damping < 1, "damping must lie between 0 and 1, not %v", o.Damping)
	r.require(o.Tolerance > 0 && finite(o.Tolerance), "the tolerance must be positive and finite, not %v", o.Tolerance)
	r.require(o.Iterations >= 0 && o.MaxIterations > 0, "a number of iterations cannot be negative")
}

func (o *PageRankOptions[F]) unfinished(steps int, change float64) bool {
	if o.Iterations > 0 {
		return steps < o.Iterations
	}
	return change >= o.Tolerance && steps < o.MaxIterations
}

func (o *PageRankOptions[F]) requireConverged(r *run, steps int, change float64) {
	if r.n > 0 && o.Iterations == 0 && (change >= o.Tolerance || math.IsNaN(change)) {
		r.fail(fmt.Errorf("%w: after %d iterations PageRank still changes by %.3g, and the tolerance is %g",
			ErrNoConvergence, steps, change, o.Tolerance))
	}
}

// expected bounds the total number of steps, for Progress. Each step multiplies the change by at
// most the damping.
func (o *PageRankOptions[F]) expected(steps int, change float64) int {
	if o.Iterations > 0 {
		return o.Iterations
	}
	const farthest = 2 // the L1 distance between two distributions
	left := math.Log(o.Tolerance/min(change, farthest)) / math.Log(o.Damping)
	return int(min(float64(steps+1)+max(left, 0), float64(o.MaxIterations)))
}
