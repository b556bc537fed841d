package algo

// Searches from several sources that may stop early. Their time follows what they visit.

import (
	"context"
	"math"

	gb "github.com/warpblas/warpblas/graphblas"
	sr "github.com/warpblas/warpblas/semiring"
)

// SearchOptions are the options of [BFSFrom] and [ShortestPathsFrom].
type SearchOptions struct {
	_ extensible
	// Parents asks for the search tree too.
	Parents bool
	// Reverse goes against the edges, so a parent is the next vertex on the way to a source.
	// On a directed graph the first such search transposes the matrix.
	Reverse bool
	// Limit, if set, is the greatest level or distance in the result, as in Limit: new(3.0).
	Limit *float64
	// Targets, if any, let the search stop once it has reached them all. The result then has every vertex
	// that is nearer than the farthest of them, and perhaps some more.
	Targets []int
	// Progress, which may be nil, counts the vertices visited.
	Progress Progress
}

// BFSFrom is [BFS] from the nearest of several sources. Each is its own parent.
// Its time follows the edges of the vertices that it visits.
func BFSFrom[W Weight](ctx context.Context, g *Graph[W], sources []int, opts SearchOptions) (Search, error) {
	r := g.start(ctx, opts.Progress)
	defer r.end()
	a, limit, targets := prepareSearch(r, g, sources, opts)
	r.require(limit >= 0, "a search cannot be limited to level %v", limit)
	levels, parents := newVector[int32](r), (*gb.Vector[int])(nil)
	depth := int(min(limit, math.MaxInt32))
	if starts := atVertices(r, sources, true); opts.Parents {
		parents = vectorOf(r, ownIndex[int](starts))
		searchUntil(r, parents, vectorOf(r, parents), sr.AnySecondRow[int], a, levels, depth, targets)
	} else {
		searchUntil(r, nil, starts, sr.AnyPair, a, levels, depth, targets)
	}
	var search Search
	if search.Levels, _ = result(r, levels); opts.Parents {
		search.Parents, _ = result(r, parents)
	}
	return search, r.err
}

// prepareSearch returns the edges to follow, the limit and the targets, which are nil if there are none.
func prepareSearch[W Weight](r *run, g *Graph[W], sources []int, opts SearchOptions) (a gb.Expr[W], limit float64, targets *gb.Vector[bool]) {
	r.require(len(sources) > 0, "a search needs a source")
	r.requireVertices("source", sources)
	r.requireVertices("target", opts.Targets)
	if a, limit = g.Matrix(), math.Inf(1); opts.Limit != nil {
		limit = *opts.Limit
		r.require(!math.IsNaN(limit), "the limit is NaN")
	}
	if opts.Reverse {
		a = g.Matrix().T()
	}
	if len(opts.Targets) > 0 {
		targets = atVertices(r, opts.Targets, true)
	}
	return a, limit, targets
}

// lookAgain spaces a search's checks for its targets: the levels between two checks are 1/lookAgain of those so far.
const lookAgain = 4

// searchUntil fills in the levels up to depth, or until all targets have one.
func searchUntil[T comparable, E any](r *run, state, frontier *gb.Vector[T], s sr.Semiring[T, E, T], a gb.Expr[E], levels *gb.Vector[int32], depth int, targets *gb.Vector[bool]) {
	if depth == 0 || targets != nil {
		set(r, levels.Where(frontier.Pattern()), gb.Const[int32](0))
	}
	for level, reached := 0, 0; level < depth && r.count(frontier) > 0; {
		steps := depth - level
		if targets != nil {
			if !reduce(r, sr.Disjunction, gb.Masked(targets, levels.Pattern().Not())) {
				return
			}
			steps = min(steps, max(level/lookAgain, 1))
		}
		level += propagate(r, &reached, state, frontier, s, a, gb.PropagateOptions[T]{Levels: levels, Level: int32(level), MaxSteps: steps})
	}
}

// ShortestPathsFrom is [ShortestPaths] from the nearest of several sources. With a negative weight
// a longer path may still be the shorter, so it searches from each source in turn, and to the end.
// Otherwise its time follows the edges of the vertices that it visits.
func ShortestPathsFrom[F sr.Float, W Weight](ctx context.Context, g *Graph[W], sources []int, opts SearchOptions) (Paths[F], error) {
	r := g.start(ctx, opts.Progress)
	defer r.end()
	a, limit, targets := prepareSearch(r, g, sources, opts)
	weights, lengths, distances := g.weightRange(r), gb.Cast[F](a), newVector[F](r)
	bound := F(limit)
	if float64(bound) > limit { // it was rounded up, so F is float32
		bound = F(math.Nextafter32(float32(bound), float32(math.Inf(-1))))
	}
	if weights.lowest >= 0 {
		bound = nearestFirst(r, lengths, atVertices(r, sources, F(0)), distances, bound, targets)
	} else {
		for _, source := range sources {
			own := withNegativeWeights[F](r, a, source, opts.Reverse)
			set(r, distances.Accum(sr.Min), own)
			r.free(own)
		}
		r.require(!opts.Parents || !finite(bound), "a limit could cut a vertex off from its parent, since a weight is negative")
	}
	if !math.IsInf(float64(bound), 1) {
		set(r, distances, gb.Select(sr.ValueLessEqual, distances, bound))
	}
	if !finite(F(max(weights.highest, -weights.lowest) * float64(r.n))) {
		r.require(r.count(distances) == 0 || finite(reduce(r, sr.Maximum, gb.Apply(sr.Abs, distances))), "a distance is too large for %T", bound)
	}
	var paths Paths[F]
	if opts.Parents {
		paths.Parents, _ = result(r, pathTree(r, lengths, sources, distances))
	}
	paths.Distances, _ = result(r, distances)
	return paths, r.err
}

// firstVisits is how many vertices a search for targets visits before it first looks for them.
const firstVisits = 256

// nearestFirst sets the distances from a frontier along edges that are not negative. They are right up to the bound that
// it returns: the one given, or the distance of the farthest target.
func nearestFirst[F sr.Float](r *run, lengths gb.Expr[F], frontier, distances *gb.Vector[F], bound F, targets *gb.Vector[bool]) F {
	opts, visits := gb.PropagateOptions[F]{BestFirst: true}, 0
	for r.count(frontier) > 0 {
		if opts.Bound = bound; finite(bound) {
			opts.Keep = sr.ValueLessEqual[F]
		}
		if targets != nil {
			opts.MaxVisits = max(firstVisits, 2*visits/lookAgain)
		}
		if propagate(r, &visits, distances, frontier, sr.MinPlus, lengths, opts); targets != nil {
			// No path that is longer than the best one so far can matter.
			bound = min(bound, reduce(r, sr.Maximum, gb.Masked(gb.EWiseAdd(sr.First, distances, gb.Const(F(math.Inf(1)))), targets.Pattern())))
			set(r, frontier, gb.Select(sr.ValueLessEqual, frontier, bound))
		}
	}
	return bound
}
