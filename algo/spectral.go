package algo

// Katz, eigenvector and HITS scores, each the fixed point of products with the adjacency matrix.

import (
	"cmp"
	"context"
	"fmt"
	"math"

	gb "github.com/warpblas/warpblas/graphblas"
	sr "github.com/warpblas/warpblas/semiring"
)

// IterationOptions are the options of [Katz], [Eigenvector] and [HITS].
type IterationOptions struct {
	_ extensible
	// Weighted counts each edge with its weight, which must not be negative.
	Weighted bool
	// Tolerance ends the iteration once a step changes the scores by a smaller share of their sum. It is 1e-10 unless set.
	Tolerance float64
	// MaxIterations is the most steps that may be taken, [DefaultMaxIterations] unless set. Missing the tolerance is [ErrNoConvergence].
	MaxIterations int
	// Progress, which may be nil, counts iterations.
	Progress Progress
}

const defaultIterationTolerance = 1e-10

// follower returns the function that sums scores along some edges.
func follower[W Weight](r *run, g *Graph[W], opts IterationOptions) func(scores gb.Expr[float64], edges gb.Expr[W]) gb.Expr[float64] {
	if !opts.Weighted {
		return func(x gb.Expr[float64], a gb.Expr[W]) gb.Expr[float64] { return orZero(gb.VxM(sr.PlusFirst, x, a)) }
	}
	g.requireNoNegativeWeights(r)
	return func(x gb.Expr[float64], a gb.Expr[W]) gb.Expr[float64] {
		return orZero(gb.VxM(sr.PlusTimes, x, gb.Cast[float64](a)))
	}
}

// iterate starts from equal scores, and has step set the next ones until they settle.
func iterate(r *run, name string, opts IterationOptions, first float64, step func(next, scores *gb.Vector[float64])) *gb.Vector[float64] {
	tolerance, most := cmp.Or(opts.Tolerance, defaultIterationTolerance), cmp.Or(opts.MaxIterations, DefaultMaxIterations)
	r.require(tolerance > 0 && finite(tolerance), "the tolerance must be positive and finite, not %v", tolerance)
	r.require(most > 0, "a number of iterations cannot be negative")
	scores, next := vectorOf(r, gb.Const(first)), newVector[float64](r)
	for steps := 1; r.n > 0 && r.step(steps-1, most); steps++ {
		step(next, scores)
		change := reduce(r, sr.Sum, gb.Apply(sr.Abs, gb.EWiseMult(sr.Minus, next, scores)))
		total := reduce(r, sr.Sum, next)
		switch scores, next = next, scores; {
		case !finite(total):
			r.fail(fmt.Errorf("%w: the %s scores grow without bound", ErrNoConvergence, name))
		case change <= tolerance*total:
			return scores
		case steps == most:
			r.fail(fmt.Errorf("%w: after %d iterations the %s scores still change by %.3g of their sum, and the tolerance is %g",
				ErrNoConvergence, steps, name, change/total, tolerance))
		}
	}
	return scores
}

// Katz returns the scores x that equal alpha times the sum of x over in-edges, plus 1 (Katz, 1953). They exist only if alpha
// is below one over the largest eigenvalue, which 1 over the largest degree always is. Self-loops count, and an isolated vertex scores 1.
// A step costs one product with a vector.
func Katz[W Weight](ctx context.Context, g *Graph[W], alpha float64, opts IterationOptions) (*gb.Vector[float64], error) {
	r := g.start(ctx, opts.Progress)
	defer r.end()
	r.require(alpha >= 0 && finite(alpha), "alpha must be finite and not negative, not %v", alpha)
	follow := follower(r, g, opts)
	return result(r, iterate(r, "Katz", opts, 1, func(next, x *gb.Vector[float64]) {
		set(r, next, gb.ApplyRight(sr.Plus, gb.ApplyRight(sr.Times, follow(x, g.Matrix()), alpha), 1))
	}))
}

// Eigenvector returns the scores, of length 1, that are proportional to their sums over in-edges (Bonacich, 1972). Each step adds the old
// scores to those sums, so it converges on a bipartite graph too, though not on one without cycles. Self-loops count. If there
// are no edges all scores are equal, and otherwise that of an isolated vertex tends to 0.
// A step costs one product with a vector.
func Eigenvector[W Weight](ctx context.Context, g *Graph[W], opts IterationOptions) (*gb.Vector[float64], error) {
	r := g.start(ctx, opts.Progress)
	defer r.end()
	follow, unit := follower(r, g, opts), 1.0
	if opts.Weighted { // or tiny weights would hardly change the scores
		unit = g.weightUnit(r)
	}
	return result(r, iterate(r, "eigenvector", opts, 1/math.Sqrt(float64(r.n)), func(next, x *gb.Vector[float64]) {
		set(r, next, gb.EWiseAdd(sr.Plus, x, gb.ApplyRight(sr.Div, follow(x, g.Matrix()), unit)))
		set(r, next, gb.ApplyRight(sr.Div, next, math.Sqrt(reduce(r, sr.Sum, gb.EWiseMult(sr.Times, next, next)))))
	}))
}

// HubsAndAuthorities is the result of [HITS]. Each vector sums to 1.
type HubsAndAuthorities struct {
	_ extensible
	// A vertex's authority is proportional to the sum of the hubs that point at it, and its hub score to that of the authorities it points at.
	Authorities, Hubs *gb.Vector[float64]
}

// HITS returns Kleinberg's hub and authority scores (1999). Self-loops count. If there are no edges all scores
// are equal, and otherwise an isolated vertex has 0.
// A step costs two products with a vector.
func HITS[W Weight](ctx context.Context, g *Graph[W], opts IterationOptions) (HubsAndAuthorities, error) {
	r := g.start(ctx, opts.Progress)
	defer r.end()
	follow, equal := follower(r, g, opts), 1/float64(r.n)
	send := func(to, from *gb.Vector[float64], edges gb.Expr[W]) {
		set(r, to, follow(from, edges))
		if total := reduce(r, sr.Sum, to); total > 0 {
			set(r, to, gb.ApplyRight(sr.Div, to, total))
		} else {
			set(r, to, gb.Const(equal))
		}
	}
	authorities := newVector[float64](r)
	hubs := iterate(r, "hub", opts, equal, func(next, hubs *gb.Vector[float64]) {
		send(authorities, hubs, g.Matrix())
		send(next, authorities, g.Matrix().T())
	})
	var scores HubsAndAuthorities
	scores.Authorities, _ = result(r, authorities)
	scores.Hubs, _ = result(r, hubs)
	return scores, r.err
}
