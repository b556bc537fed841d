package algo

// Betweenness centrality by Brandes's method. A breadth-first search from each source counts the
// shortest paths to every vertex. A second pass, from the deepest level back,
// accumulates each vertex's dependency: the share of the source's shortest paths that pass
// through it. Several sources advance together, as the rows of one matrix (batch.go). In a deep graph
// the levels are too small for that, and dependency.go takes one source at a time.

import (
	"cmp"
	"context"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	gb "github.com/warpblas/warpblas/graphblas"
	sr "github.com/warpblas/warpblas/semiring"
)

// BetweennessOptions are the options of [Betweenness].
type BetweennessOptions struct {
	// Sources, if not empty, asks for an estimate: only paths from these vertices
	// count, and the scores are scaled by n / len(Sources). See [Graph.Sample].
	Sources []int
	// Batch is the number of sources searched at once, each with some 45 bytes a vertex.
	// If it is zero it follows the size of the graph.
	Batch int
	// Progress, which may be nil, counts sources.
	Progress Progress
}

// batchWork is the number of vertices and edges, over all its sources, that a
// batch aims for. That hides the fixed cost of each step; more only takes memory.
const batchWork = 1 << 23

// Sample returns k distinct vertices, drawn uniformly, or all of them if there are
// fewer. The same seed gives the same sample.
func (g *Graph[W]) Sample(k int, seed uint64) []int {
	random, chosen := rand.New(rand.NewPCG(seed, 0)), map[int]bool{}
	n := g.Vertices()
	for last := n - max(0, min(k, n)); last < n; last++ { // Floyd's method: one draw for each
		if v := random.IntN(last + 1); chosen[v] {
			chosen[last] = true
		} else {
			chosen[v] = true
		}
	}
	return slices.Sorted(maps.Keys(chosen))
}

// Betweenness returns, for each vertex, the sum over pairs of other vertices of the
// share of their shortest paths that pass through it. Scores are not normalised,
// and an Undirected graph counts each pair once. A path's length is its number of
// edges, so weights and self-loops make no difference. Sinks and isolated vertices
// score 0.
//
// This is the method of Brandes (2001), with a batch of searches as the rows of one
// matrix (Buluç and Gilbert, 2011). Exact scores take a search from every vertex.
// Estimates from a sample are those of Brandes and Pich (2007).
func Betweenness[W Weight](ctx context.Context, g *Graph[W], opts BetweennessOptions) (*gb.Vector[float64], error) {
	r := g.start(ctx, opts.Progress)
	defer r.end()
	r.require(opts.Batch >= 0, "a batch cannot have %d sources", opts.Batch)
	width, deep := cmp.Or(opts.Batch, max(1, batchWork/(1+r.n+r.count(g.Matrix())))), false
	return sumDependencies(r, g, opts.Sources, func(sources []int, c pathCounts[W], total *gb.Vector[float64]) int {
		b := batch{r, sources[:min(width, len(sources))]}
		if deep = deep || !dependencies(b, g.Matrix(), c, total); deep {
			deepDependencies(r, g.Matrix(), c, sources[0], total)
			return 1
		}
		return len(b.sources)
	})
}

// sumDependencies returns the scores. next sets total to what the first few of some sources add, and returns their number.
func sumDependencies[W Weight](r *run, g *Graph[W], sources []int, next func(sources []int, c pathCounts[W], total *gb.Vector[float64]) int) (*gb.Vector[float64], error) {
	sources = r.orAllVertices("source", sources)
	scores, part := vectorOf(r, gb.Const(0.0)), newVector[float64](r)
	counts, logarithms := plainCounts[W](), false
	for done := 0; done < len(sources) && r.step(done, len(sources)); {
		taken := next(sources[done:], counts, part)
		if !logarithms && !finite(reduce(r, sr.Sum, part)) {
			counts, logarithms = logarithmicCounts[W](), true
			continue
		}
		set(r, scores.Accum(sr.Plus), part)
		part.Clear()
		done += taken
	}
	scale := float64(r.n) / float64(len(sources))
	if !g.Directed() {
		scale /= 2
	}
	set(r, scores, gb.ApplyRight(sr.Times, scores, scale))
	return result(r, scores)
}

// dependencies sets total to what the paths from one batch add to each score, unless a search is deep.
func dependencies[W Weight](b batch, a *gb.Matrix[W], c pathCounts[W], total *gb.Vector[float64]) (shallow bool) {
	r := b.run
	levels, shallow := searchFrom(b, c, a)
	defer func() {
		for _, paths := range levels {
			r.free(paths)
		}
	}()
	if !shallow {
		return false
	}
	onward, share, dependency := newRows[float64](b), newRows[float64](b), newRows[float64](b)
	defer r.free(onward, share, dependency)

	// A vertex's dependency is its number of paths times onward, which is the sum over its
	// successors of (1 + dependency) / paths. The product also adds to onward at vertices of the
	// same level or deeper, but those are never read again.
	set(r, onward, gb.Const(c.zero))
	set(r, dependency, gb.Const(0.0))
	for ; len(levels) > 1; levels = levels[:len(levels)-1] {
		paths := levels[len(levels)-1]
		set(r, dependency.Accum(sr.Second), gb.EWiseMult(c.times, paths, onward))
		set(r, share, gb.EWiseMult(c.plus, gb.Apply(c.reciprocal, paths), onward))
		set(r, onward.Accum(c.plus), product(b, c.semiring, share, a.T()))
		r.free(paths)
	}
	set(r, total, b.sum(dependency))
	return true
}

// A batch of up to fewSources does not repay the fixed cost of more than shallowLevels levels.
const fewSources, shallowLevels = 32, 256

// searchFrom returns the levels of a batch's searches, with the number of shortest paths to each vertex.
// It stops if they are too deep for the batch.
func searchFrom[W Weight](b batch, c pathCounts[W], a *gb.Matrix[W]) (levels []rows[float64], shallow bool) {
	r, seen, frontier := b.run, newRows[bool](b), b.atSources(c.one)
	unseen := gb.Pattern(seen).Not()
	if !b.alone() { // keep it dense, since each write to a sparse matrix would rebuild it
		set(r, seen, gb.Const(false))
		unseen = gb.NonZero(seen).Not()
	}
	for r.count(frontier) > 0 && (len(levels) < shallowLevels || len(b.sources) > fewSources) {
		set(r, seen.Where(gb.Pattern(frontier)), gb.Const(true))
		next := newRows[float64](b)
		set(r, next.Where(unseen), product(b, c.semiring, frontier, a))
		levels, frontier = append(levels, frontier), next
	}
	defer r.free(seen, frontier)
	return levels, r.count(frontier) == 0
}

// pathCounts is the arithmetic in which paths are counted: on plain numbers or on their
// logarithms.
type pathCounts[W Weight] struct {
	zero, one  float64
	plus       sr.Binary[float64, float64, float64]
	semiring   sr.Semiring[float64, W, float64]
	reciprocal sr.Unary[float64, float64]
	// times multiplies two counts, and gives a plain number in either arithmetic.
	times sr.Binary[float64, float64, float64]
	// gather is plus on the real parts, and the plain sum of the imaginary ones.
	gather sr.Monoid[complex128]
}

func plainCounts[W Weight]() pathCounts[W] {
	return pathCounts[W]{0, 1, sr.Plus[float64], sr.PlusFirst[float64, W], sr.Reciprocal[float64], sr.Times[float64], sr.Sum[complex128]}
}

// logarithmicCounts is slower, but does not overflow. A grid that is some 500
// vertices across already has more shortest paths than a float64 can count.
func logarithmicCounts[W Weight]() pathCounts[W] {
	plus := sr.NewBinary("logaddexp", func(x, y float64) float64 {
		if x == y { // also when both are -Inf
			return x + math.Ln2
		}
		return max(x, y) + math.Log1p(math.Exp(-math.Abs(x-y)))
	}, "x == y ? x + log(2.0) : fmax(x, y) + log1p(exp(-fabs(x - y)))")
	times := sr.NewBinary("expsum", func(x, y float64) float64 { return math.Exp(x + y) }, "exp(x + y)")
	add := plus().Func()
	gather := sr.NewBinary("gather", func(x, y complex128) complex128 { return complex(add(real(x), real(y)), imag(x)+imag(y)) },
		"Z{x.re == y.re ? x.re + log(2.0) : fmax(x.re, y.re) + log1p(exp(-fabs(x.re - y.re))), x.im + y.im}")
	zero := math.Inf(-1)
	return pathCounts[W]{zero, 0, plus, sr.New(sr.NewMonoid(plus, zero), sr.First[float64, W]), sr.Negate[float64], times, sr.NewMonoid(gather, complex(zero, 0))}
}
