package algo

// PageRank from many seeds. The scores of a batch are the columns of a full matrix, so one pass over the edges serves them all.

import (
	"context"
	"math"
	"slices"

	gb "github.com/warpblas/warpblas/graphblas"
	sr "github.com/warpblas/warpblas/semiring"
)

// A batch has at most mostSeeds columns and mostScores entries, which keeps it to about 3 GB in float64.
const mostSeeds, mostScores = 64, 1 << 27

// PersonalPageRanks is [PageRank] for each of seeds, with all jumps landing on that seed. Row s of the result has the k highest
// scores for seeds[s], its own included, but none that is zero. Ties go to the lowest vertex. A sink keeps the whole score.
// Teleport and Start must be nil, and Progress counts seeds.
// It takes up to 64 seeds at a time, each with a few full vectors.
func PersonalPageRanks[F sr.Float, W Weight](ctx context.Context, g *Graph[W], seeds []int, k int, opts PageRankOptions[F]) (*gb.Matrix[F], error) {
	r := g.start(ctx, opts.Progress)
	defer r.end()
	opts.applyDefaults(r)
	r.require(k >= 1, "k must be at least 1, not %d", k)
	r.require(opts.Teleport == nil && opts.Start == nil, "seeds exclude Teleport and Start")
	r.requireVertices("seed", seeds)
	scale, done := walkScale(r, g, opts), 0
	best := [][]gb.Expr[F]{{own(r, gb.NewMatrix[F](r.eng, 0, r.n))}}
	for some := range slices.Chunk(seeds, max(min(mostSeeds, mostScores/max(r.n, 1)), 1)) {
		if !r.step(done, len(seeds)) {
			break
		}
		ranks := personalRanks(r, g, some, scale, opts)
		best = append(best, []gb.Expr[F]{shaped(r, len(some), r.n, gb.Select(sr.ValueGreater, gb.TopKRows(ranks.T(), k), 0))})
		r.free(ranks)
		done += len(some)
	}
	return result(r, shaped(r, len(seeds), r.n, gb.Concat(best)))
}

// personalRanks returns a column of scores for each seed.
func personalRanks[F sr.Float, W Weight](r *run, g *Graph[W], seeds []int, scale gb.Expr[F], opts PageRankOptions[F]) *gb.Matrix[F] {
	width, list := len(seeds), fullVector(r, seeds)
	home := shaped(r, r.n, width, gb.Assemble(r.n, width, list, ownIndex[int](list), gb.Const[F](1), nil))
	ranks, next := shaped(r, r.n, width, orZero(home)), own(r, gb.NewMatrix[F](r.eng, r.n, width))
	steps, change := 0, math.Inf(1)
	for ; opts.unfinished(steps, change) && r.alive(); steps++ {
		if share := gb.EWiseMult(sr.Times, ranks, gb.ByRow(scale)); opts.Weighted {
			set(r, next, orZero(gb.MxM(sr.PlusTimes, gb.Cast[F](g.Matrix().T()), share)))
		} else {
			set(r, next, orZero(gb.MxM(sr.PlusSecond, g.Matrix().T(), share)))
		}
		jumping := listOf(r, width, gb.Cast[F](gb.ApplyLeft(sr.Minus, 1, gb.ReduceCols(sr.Sum, gb.Cast[float64](next)))))
		set(r, next.Accum(sr.Plus), gb.EWiseMult(sr.Second, home, gb.ByCol(jumping)))
		r.free(jumping)
		if opts.Iterations == 0 {
			change = reduce(r, sr.Maximum, gb.ReduceCols(sr.Sum, gb.Cast[float64](gb.Apply(sr.Abs, gb.EWiseMult(sr.Minus, next, ranks)))))
		}
		ranks, next = next, ranks
	}
	opts.requireConverged(r, steps, change)
	r.free(list, home, next)
	return ranks
}
