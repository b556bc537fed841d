package algo

// Betweenness from one source at a time, for deep or weighted graphs. The edges on shortest paths have no cycle, so a
// pass along them is one loop over a frontier, in which a vertex sends its value once it has received all of its own. That value is
// a complex number, whose imaginary part counts the edges still awaited.

import (
	"cmp"
	"context"

	gb "github.com/warpblas/warpblas/graphblas"
	sr "github.com/warpblas/warpblas/semiring"
)

// WeightedBetweenness is [Betweenness] with the weights as lengths, which must be positive. Two paths are
// equally short only if their lengths, added in float64 from the source, are equal. A batch takes a copy of the graph
// for each source. That saves steps and not work, so unless Batch is set only a cluster takes more than one at a time.
func WeightedBetweenness[W Weight](ctx context.Context, g *Graph[W], opts BetweennessOptions) (*gb.Vector[float64], error) {
	r := g.start(ctx, opts.Progress)
	defer r.end()
	g.requirePositiveWeights(r)
	r.require(opts.Batch >= 0, "a batch cannot have %d sources", opts.Batch)
	width, lengths := cmp.Or(opts.Batch, 1), gb.Cast[float64](g.Matrix())
	if opts.Batch == 0 && r.eng.Processes() > 1 {
		width = max(1, copiedWork/(1+r.n+r.count(g.Matrix())))
	}
	return sumDependencies(r, g, opts.Sources, func(sources []int, c pathCounts[W], total *gb.Vector[float64]) int {
		if sources = sources[:min(width, len(sources))]; len(sources) == 1 {
			weightedDependencies(r, lengths, c, sources, total)
		} else {
			sideBySide(r, lengths, c, sources, total)
		}
		return len(sources)
	})
}

// copiedWork is the number of vertices and edges that a batch's copies aim for.
const copiedWork = 1 << 20

// sideBySide is weightedDependencies in one graph that has a copy of the edges for each source.
func sideBySide[W Weight](r *run, lengths gb.Expr[float64], c pathCounts[W], sources []int, total *gb.Vector[float64]) {
	wide, starts := *r, make([]int, len(sources))
	wide.n, wide.owned = r.n*len(sources), map[object]bool{}
	defer wide.end()
	for k, source := range sources {
		starts[k] = k*r.n + source
	}
	copies, each := matrixOf(&wide, gb.Kronecker(sr.Second, gb.FromDiagonal(listOf(&wide, len(sources), gb.Const(true)), 0), lengths)), newVector[float64](&wide)
	weightedDependencies(&wide, copies, c, starts, each)
	r.fail(wide.err)
	at := ownIndex[int](each)
	set(r, total, gb.Scatter(sr.Sum, r.n, gb.EWiseMult(sr.Minus, at, gb.ApplyRight(sr.Times, gb.ApplyRight(sr.Div, at, r.n), r.n)), each))
}

// deepDependencies is dependencies for one source.
func deepDependencies[W Weight](r *run, a *gb.Matrix[W], c pathCounts[W], source int, total *gb.Vector[float64]) {
	paths, frontier, levels := single(r, source, c.one), single(r, source, c.one), newVector[int32](r)
	defer r.free(frontier, levels)
	propagate(r, nil, paths, frontier, c.semiring, a, gb.PropagateOptions[float64]{Levels: levels})
	back := where(a.T(), gb.EWiseMult(sr.Equal, gb.ByRow(levels), gb.ByCol(gb.ApplyRight(sr.Plus, levels, 1))))
	passBack(r, back, paths, c, []int{source}, total)
}

func weightedDependencies[W Weight](r *run, lengths gb.Expr[float64], c pathCounts[W], sources []int, total *gb.Vector[float64]) {
	distances, frontier := newVector[float64](r), atVertices(r, sources, 0.0)
	propagate(r, nil, distances, frontier, sr.MinPlus, lengths, gb.PropagateOptions[float64]{BestFirst: true})
	tight := matrixOf(r, where(ones[uint8](lengths), gb.EWiseMult(sr.Equal, gb.EWiseMult(sr.Plus, gb.ByRow(distances), lengths), gb.ByCol(distances))))
	counts, start := awaiting(r, distances, tight, c.zero), atVertices(r, sources, complex(c.one, 0))
	defer r.free(distances, frontier, tight, counts, start)
	set(r, counts.Accum(sr.Second), start)
	send := sr.NewBinary("send", func(x complex128, _ uint8) complex128 { return complex(real(x), -1) }, "Z{x.re, -1}")
	propagate(r, nil, counts, start, sr.New(c.gather, send), tight, gb.PropagateOptions[complex128]{Keep: isComplete})
	r.require(reduce(r, sr.Maximum, gb.Apply(sr.Imag[float64, complex128], counts)) == 0, "a weight is lost in rounding beside the length of a path")
	passBack(r, tight.T(), vectorOf(r, gb.Apply(sr.Real[float64, complex128], counts)), c, sources, total)
}

var isComplete = sr.NewIndexed("complete", func(x complex128, _, _ int, _ complex128) bool { return imag(x) == 0 }, "x.im == 0")

// awaiting gives each vertex of reached a value that awaits its in-edges.
func awaiting[T, E any](r *run, reached *gb.Vector[T], edges gb.Expr[E], value float64) *gb.Vector[complex128] {
	await := sr.NewBinary("await", func(edges, x float64) complex128 { return complex(x, edges) }, "Z{y, x}")
	return vectorOf(r, gb.ApplyRight(await, gb.Masked(orZero(gb.VxM(sr.PlusPair[float64], reached, edges)), reached.Pattern()), value))
}

// passBack sets total to the dependencies, and frees paths. back has the edges on shortest paths, reversed. A vertex v gets from
// each successor w the share paths(v) / paths(w) of 1 + dependency(w).
func passBack[W Weight, E any](r *run, back gb.Expr[E], paths *gb.Vector[float64], c pathCounts[W], sources []int, total *gb.Vector[float64]) {
	shares := matrixOf(r, gb.EWiseMult(sr.Second, back, gb.EWiseMult(c.times, gb.ByRow(gb.Apply(c.reciprocal, paths)), gb.ByCol(paths))))
	dependency := awaiting(r, paths, shares, 0)
	r.free(paths)
	leaves := vectorOf(r, gb.Select(isComplete, dependency, 0))
	defer r.free(shares, dependency, leaves)
	give := sr.NewBinary("give", func(x complex128, share float64) complex128 { return complex(share*(1+real(x)), -1) }, "Z{y * (1 + x.re), -1}")
	propagate(r, nil, dependency, leaves, sr.New(sr.Sum[complex128], give), shares, gb.PropagateOptions[complex128]{Keep: isComplete})
	starts := atVertices(r, sources, true)
	defer r.free(starts)
	set(r, total, gb.Masked(gb.Apply(sr.Real[float64, complex128], dependency), starts.Pattern().Not()))
}
