package algo

// Betweenness from one source at a time, for deep or weighted graphs. The edges on shortest paths have no cycle, so a
// pass along them is one loop over a frontier, in which a vertex sends its value once it has received all of its own. That value is
// a complex number, whose imaginary part counts the edges still awaited.

import (
	"context"

	gb "github.com/warpblas/warpblas/graphblas"
	sr "github.com/warpblas/warpblas/semiring"
)

// WeightedBetweenness is [Betweenness] with the weights as lengths, which must be positive. Two paths are
// equally short only if their lengths, added in float64 from the source, are equal. It takes one source at a time, whatever Batch says.
func WeightedBetweenness[W Weight](ctx context.Context, g *Graph[W], opts BetweennessOptions) (*gb.Vector[float64], error) {
	r := g.start(ctx, opts.Progress)
	defer r.end()
	g.requirePositiveWeights(r)
	return sumDependencies(r, g, opts.Sources, func(sources []int, c pathCounts[W], total *gb.Vector[float64]) int {
		weightedDependencies(r, gb.Cast[float64](g.Matrix()), c, sources[0], total)
		return 1
	})
}

// deepDependencies is dependencies for one source.
func deepDependencies[W Weight](r *run, a *gb.Matrix[W], c pathCounts[W], source int, total *gb.Vector[float64]) {
	paths, frontier, levels := single(r, source, c.one), single(r, source, c.one), newVector[int32](r)
	defer r.free(frontier, levels)
	propagate(r, nil, paths, frontier, c.semiring, a, gb.PropagateOptions[float64]{Levels: levels})
	back := where(a.T(), gb.EWiseMult(sr.Equal, gb.ByRow(levels), gb.ByCol(gb.ApplyRight(sr.Plus, levels, 1))))
	passBack(r, back, paths, c, source, total)
}

func weightedDependencies[W Weight](r *run, lengths gb.Expr[float64], c pathCounts[W], source int, total *gb.Vector[float64]) {
	distances, frontier := newVector[float64](r), single(r, source, 0.0)
	propagate(r, nil, distances, frontier, sr.MinPlus, lengths, gb.PropagateOptions[float64]{BestFirst: true})
	tight := matrixOf(r, where(ones[uint8](lengths), gb.EWiseMult(sr.Equal, gb.EWiseMult(sr.Plus, gb.ByRow(distances), lengths), gb.ByCol(distances))))
	counts, start := awaiting(r, distances, tight, c.zero), single(r, source, complex(c.one, 0))
	defer r.free(distances, frontier, tight, counts, start)
	set(r, counts.Accum(sr.Second), start)
	send := sr.NewBinary("send", func(x complex128, _ uint8) complex128 { return complex(real(x), -1) }, "Z{x.re, -1}")
	propagate(r, nil, counts, start, sr.New(c.gather, send), tight, gb.PropagateOptions[complex128]{Keep: isComplete})
	r.require(reduce(r, sr.Maximum, gb.Apply(sr.Imag[float64, complex128], counts)) == 0, "a weight is lost in rounding beside the length of a path")
	passBack(r, tight.T(), vectorOf(r, gb.Apply(sr.Real[float64, complex128], counts)), c, source, total)
}

var isComplete = sr.NewIndexed("complete", func(x complex128, _, _ int, _ complex128) bool { return imag(x) == 0 }, "x.im == 0")

// awaiting gives each vertex of reached a value that awaits its in-edges.
func awaiting[T, E any](r *run, reached *gb.Vector[T], edges gb.Expr[E], value float64) *gb.Vector[complex128] {
	await := sr.NewBinary("await", func(edges, x float64) complex128 { return complex(x, edges) }, "Z{y, x}")
	return vectorOf(r, gb.ApplyRight(await, gb.Masked(orZero(gb.VxM(sr.PlusPair[float64], reached, edges)), reached.Pattern()), value))
}

// passBack sets total to the dependencies, and frees paths. back has the edges on shortest paths, reversed. A vertex v gets from
// each successor w the share paths(v) / paths(w) of 1 + dependency(w).
func passBack[W Weight, E any](r *run, back gb.Expr[E], paths *gb.Vector[float64], c pathCounts[W], source int, total *gb.Vector[float64]) {
	shares := matrixOf(r, gb.EWiseMult(sr.Second, back, gb.EWiseMult(c.times, gb.ByRow(gb.Apply(c.reciprocal, paths)), gb.ByCol(paths))))
	dependency := awaiting(r, paths, shares, 0)
	r.free(paths)
	leaves := vectorOf(r, gb.Select(isComplete, dependency, 0))
	defer r.free(shares, dependency, leaves)
	give := sr.NewBinary("give", func(x complex128, share float64) complex128 { return complex(share*(1+real(x)), -1) }, "Z{y * (1 + x.re), -1}")
	propagate(r, nil, dependency, leaves, sr.New(sr.Sum[complex128], give), shares, gb.PropagateOptions[complex128]{Keep: isComplete})
	set(r, total, where(gb.Apply(sr.Real[float64, complex128], dependency), gb.ApplyRight(sr.NotEqual, ownIndex[int](dependency), source)))
}
