package algo

// Single-source shortest paths by min-plus products with a frontier. Without negative weights the nearest vertices go
// first. With them, a graph without cycles is taken in topological order, and any other by Bellman-Ford, which watches
// for a negative cycle. Parents come from a search afterwards.

import (
	"context"
	"fmt"
	"math"

	gb "github.com/warpblas/warpblas/graphblas"
	sr "github.com/warpblas/warpblas/semiring"
)

// ShortestPathsOptions are the options of [ShortestPaths].
type ShortestPathsOptions struct {
	// Parents asks for the tree of shortest paths as well as the distances.
	Parents bool
	// Delta must not be negative. It has no effect, since the order of the work follows the distances themselves.
	Delta float64
	// Progress, which may be nil, counts the vertices relaxed.
	Progress Progress
}

// Paths is the result of [ShortestPaths]. Only the vertices reached have entries.
type Paths[F sr.Float] struct {
	_ extensible
	// Distances holds the length of a shortest path from the source.
	Distances *gb.Vector[F]
	// Parents, if asked for, holds the vertex before each on some such path. The
	// source is its own parent. See [Path].
	Parents *gb.Vector[int]
}

// ShortestPaths finds the distances from source along out-edges, whose weights
// are their lengths. It adds them in F, as in ShortestPaths[float64](ctx, g, ...).
//
// Without negative weights each step relaxes a number of the nearest vertices, so the
// spread of the weights does not matter (Dong, Gu, Sun and Zhang, SPAA 2021). With them it
// takes one pass if the source reaches no cycle, and else uses the method of Bellman (1958) and Ford (1956).
//
// Zero weights work, and a self-loop matters only if it is negative. A sink or an
// isolated source reaches only itself. A negative cycle that the source reaches is
// a [*NegativeCycleError]; a negative undirected edge is such a cycle. A weight that
// is not finite is a [*WeightError].
func ShortestPaths[F sr.Float, W Weight](ctx context.Context, g *Graph[W], source int, opts ShortestPathsOptions) (Paths[F], error) {
	if math.IsNaN(opts.Delta) || opts.Delta < 0 {
		return Paths[F]{}, fmt.Errorf("%w: delta must be positive, or zero for automatic, not %v", gb.ErrArgument, opts.Delta)
	}
	return ShortestPathsFrom[F](ctx, g, []int{source}, SearchOptions{Parents: opts.Parents, Progress: opts.Progress})
}

// withNegativeWeights returns the distances along a, which is the transpose of the graph's matrix if reversed.
func withNegativeWeights[F sr.Float, W Weight](r *run, a gb.Expr[W], source int, reversed bool) *gb.Vector[F] {
	lengths, distances := gb.Cast[F](a), single(r, source, F(0))
	if !acyclicDistances(r, lengths, source, distances) {
		if rounds, found := bellmanFord(r, lengths, source, distances); found {
			refuseCycle[F](r, a, source, rounds, reversed)
		}
	}
	return distances
}

// arrival is the least distance that has reached a vertex, and the number of edges along which none has come yet.
type arrival[F sr.Float] struct {
	Distance F
	Awaited  int32
}

// acyclicDistances sets the distances in topological order: a vertex is relaxed once, when all edges into it have been.
// It reports false, and sets none, if the source reaches a cycle.
func acyclicDistances[F sr.Float](r *run, lengths gb.Expr[F], source int, distances *gb.Vector[F]) bool {
	type state = arrival[F]
	reached := newVector[int32](r)
	propagate(r, nil, nil, single(r, source, true), sr.AnyPair, lengths, gb.PropagateOptions[bool]{Levels: reached})
	join := sr.NewBinary("arrive", func(x, y state) state { return state{min(x.Distance, y.Distance), x.Awaited + y.Awaited} },
		"Z{y.Distance < x.Distance ? y.Distance : x.Distance, x.Awaited + y.Awaited}")
	travel := sr.NewBinary("travel", func(x state, length F) state { return state{x.Distance + length, -1} }, "Z{x.Distance + y, -1}")
	await := sr.NewBinary("await", func(edges int32, far F) state { return state{far, edges} }, "Z{y, x}")
	complete := sr.NewIndexed("complete", func(x state, _, _ int, _ state) bool { return x.Awaited == 0 }, "x.Awaited == 0")

	far := F(math.Inf(1))
	arrivals := vectorOf(r, gb.ApplyRight(await, gb.VxM(sr.PlusPair[int32], reached, lengths), far))
	defer r.free(reached, arrivals)
	if r.count(arrivals) == r.count(reached) { // an edge leads back to the source
		return false
	}
	relaxed := 0
	propagate(r, &relaxed, arrivals, single(r, source, state{}), sr.New(sr.NewMonoid(join, state{far, 0}), travel), lengths, gb.PropagateOptions[state]{Keep: complete})
	if relaxed < r.count(reached) {
		return false
	}
	set(r, distances.Accum(sr.First), gb.Apply(sr.NewUnary("distance", func(x state) F { return x.Distance }, "x.Distance"), arrivals))
	return true
}

// bellmanFord relaxes until nothing improves. That takes at most n rounds, unless
// there is a negative cycle. So as not to wait that long, it also looks for one
// whenever the number of rounds has doubled.
func bellmanFord[F sr.Float](r *run, lengths gb.Expr[F], source int, distances *gb.Vector[F]) (rounds int, cycle bool) {
	frontier, relaxed := single(r, source, F(0)), 0
	for !cycle && r.count(frontier) > 0 {
		rounds += propagate(r, &relaxed, distances, frontier, sr.MinPlus, lengths, gb.PropagateOptions[F]{MaxSteps: max(min(rounds, r.n+1-rounds), 1)})
		cycle = rounds > r.n || showsNegativeCycle(r, lengths, source, distances)
	}
	return rounds, cycle
}

// showsNegativeCycle reports whether the distances so far prove a negative cycle: some vertex's,
// perhaps the source's own, is not explained by any path of tight edges from a source at zero.
func showsNegativeCycle[F sr.Float](r *run, lengths gb.Expr[F], source int, distances *gb.Vector[F]) bool {
	parents := pathTree(r, lengths, []int{source}, distances)
	defer r.free(parents)
	return r.count(parents) < r.count(distances)
}

// pathTree returns parents along the tight edges: those (u, v) with distance(u) + length <= distance(v). One from a nearer
// vertex cannot close a cycle. If some vertex has none, the parents come from a breadth-first search along all tight edges.
func pathTree[F sr.Float](r *run, lengths gb.Expr[F], sources []int, distances *gb.Vector[F]) *gb.Vector[int] {
	through := gb.EWiseMult(sr.Plus, gb.ByRow(distances), lengths)
	tight := matrixOf(r, where(ones[uint8](lengths), gb.EWiseMult(sr.LessEqual, through, gb.ByCol(distances))))
	levels, starts := newVector[int32](r), atVertices(r, sources, true)
	frontier := vectorOf(r, ownIndex[int](gb.Select(sr.ValueEqual, gb.Masked(distances, starts.Pattern()), 0)))
	defer r.free(tight, levels, starts, frontier)
	parents := vectorOf(r, gb.EWiseAdd(sr.First, frontier, gb.VxM(sr.MinFirst, ownIndex[int](distances), edgesWhere(tight, sr.Less, distances))))
	if r.count(parents) < r.count(distances) {
		set(r, parents, frontier)
		propagate(r, nil, parents, frontier, sr.AnySecondRow[int], tight, gb.PropagateOptions[int]{Levels: levels})
	}
	return parents
}
