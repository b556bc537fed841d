package algo

// Closeness and harmonic centrality. A search against the edges from a vertex t gives every vertex its distance to t,
// so the same sums serve exact scores and estimates from a sample.

import (
	"context"

	gb "github.com/warpblas/warpblas/graphblas"
	sr "github.com/warpblas/warpblas/semiring"
)

// ClosenessOptions are the options of [Closeness].
type ClosenessOptions struct {
	_ extensible
	// Harmonic asks for the sum of 1 / distance instead.
	Harmonic bool
	// Weighted takes the weights as lengths, which must be positive. Otherwise every edge has length 1.
	Weighted bool
	// Targets, if not empty, asks for an estimate: only distances to these vertices count, and harmonic scores
	// are scaled by n / len(Targets). See [Graph.Sample].
	Targets []int
	// Progress, which may be nil, counts targets.
	Progress Progress
}

const (
	// Searches whose frontiers are patterns cost about as much as one, up to wordSources at a time.
	wordSources = 64
	// Each of their levels visits all vertices, which pays up to batchedLevels.
	batchedLevels = 24
)

// Closeness gives each vertex the number of others that it reaches along out-edges, over the sum of their
// distances. A sink or an isolated vertex scores 0, and self-loops make no difference. Exact scores take
// a search from every vertex. Estimates are those of Eppstein and Wang (2004).
func Closeness[W Weight](ctx context.Context, g *Graph[W], opts ClosenessOptions) (*gb.Vector[float64], error) {
	r := g.start(ctx, opts.Progress)
	defer r.end()
	targets := r.orAllVertices("target", opts.Targets)
	if opts.Weighted {
		g.requirePositiveWeights(r)
	}
	reached, total := vectorOf(r, gb.Const(0.0)), vectorOf(r, gb.Const(0.0))
	// add takes distances with a row for each search, and zero or no entry where one does not count.
	add := func(b batch, distances gb.Expr[float64]) {
		counts := gb.ApplyRight(sr.Greater, distances, 0)
		if opts.Harmonic {
			distances = gb.EWiseAdd(sr.First, gb.Apply(sr.Reciprocal, where(distances, counts)), distances)
		} else {
			set(r, reached.Accum(sr.Plus), b.sum(gb.Cast[float64](counts)))
		}
		set(r, total.Accum(sr.Plus), b.sum(distances))
	}
	back := g.Matrix().T()
	for done, width := 0, 1; done < len(targets) && r.step(done, len(targets)); {
		b := batch{r, targets[done:][:min(width, len(targets)-done)]}
		done += len(b.sources)
		if opts.Weighted {
			distances, frontier := newVector[float64](r), single(r, b.sources[0], 0.0)
			propagate(r, nil, distances, frontier, sr.MinPlus, gb.Cast[float64](back), gb.PropagateOptions[float64]{BestFirst: true})
			add(b, distances)
			r.free(distances, frontier)
			continue
		}
		levels, depth := levelsOf(b, back)
		add(b, gb.Cast[float64](levels))
		r.free(levels)
		if width = 1; depth <= batchedLevels {
			width = max(min(wordSources, mostBatchSlots/r.n), 1)
		}
	}
	r.require(finite(reduce(r, sr.Sum, total)), "the distances are too large or too small for float64")
	if opts.Harmonic {
		return result(r, vectorOf(r, gb.ApplyRight(sr.Times, total, float64(r.n)/float64(len(targets)))))
	}
	return result(r, vectorOf(r, orZero(gb.EWiseMult(sr.Div, reached, gb.Select(sr.ValueGreater, total, 0)))))
}

// mostBatchSlots bounds a batch of searches to about 2 GB.
const mostBatchSlots = 1 << 27

// levelsOf returns the levels of a batch's searches, and the steps that they took. A vertex that was not reached has zero or no entry.
func levelsOf[W Weight](b batch, a gb.Expr[W]) (levels rows[int32], steps int) {
	r := b.run
	if b.alone() {
		found, frontier := newVector[int32](r), single(r, b.sources[0], true)
		defer r.free(frontier)
		return found, propagate(r, nil, nil, frontier, sr.AnyPair, a, gb.PropagateOptions[bool]{Levels: found})
	}
	levels, frontier, sources := newRows[int32](b), newRows[bool](b), b.atSources(1)
	defer r.free(frontier, sources)
	set(r, frontier, gb.Cast[bool](ones[uint8](sources)))
	for ; r.count(frontier) > 0; steps++ {
		set(r, levels.Where(gb.Pattern(frontier)), gb.Const(int32(steps)))
		set(r, frontier.Where(gb.Pattern(levels).Not()).Replace(), gb.MxM(sr.AnyPair, frontier, a))
	}
	set(r, levels, orZero(levels)) // the columns of a full matrix add up without a transpose
	return levels, steps
}
