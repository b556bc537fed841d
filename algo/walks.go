package algo

// Random walks and neighbour samples. All walkers step together, each by a look-up in the list of edges,
// so a step from a hub costs no more than one from a leaf.

import (
	"context"
	"math"
	"math/bits"

	gb "github.com/warpblas/warpblas/graphblas"
	sr "github.com/warpblas/warpblas/semiring"
)

// SamplingOptions are the options of [RandomWalks] and [SampleNeighbours].
type SamplingOptions struct {
	_ extensible
	// Weighted chooses edges in proportion to their weights, which must not be negative. One that weighs zero is never chosen.
	Weighted bool
	// Seed decides the choices. The same one gives the same result on one device.
	Seed uint64
	// Progress, which may be nil, counts steps.
	Progress Progress
}

// RandomWalks takes a walk of up to length steps along out-edges from each of starts, which may repeat. Entry (w, s) of the result
// is the vertex of walk w after s steps. A walk ends early at a sink or an isolated vertex, and may take a self-loop.
// A call first lists all edges, so ask for many walks at once.
func RandomWalks[W Weight](ctx context.Context, g *Graph[W], starts []int, length int, opts SamplingOptions) (*gb.Matrix[int], error) {
	r := g.start(ctx, opts.Progress)
	defer r.end()
	r.require(length >= 0 && length < math.MaxInt32, "a walk cannot have %d steps", length)
	r.requireVertices("start", starts)
	edges, random, at := listEdges(r, g, opts.Weighted), newShuffler(opts.Seed), fullVector(r, starts)
	var columns []gb.Expr[int]
	for step := 0; r.step(step, length); step++ {
		columns = append(columns, shaped(r, len(starts), 1, gb.Assemble(len(starts), 1, ownIndex[int](at), gb.ApplyRight(sr.Times, at, 0), at, nil)))
		if step == length || r.count(at) == 0 {
			break
		}
		edges.advance(r, at, random.fraction(ownIndex[uint32](at)))
	}
	walks := shaped(r, len(starts), len(columns), gb.Concat([][]gb.Expr[int]{columns}))
	r.fail(walks.Resize(len(starts), length+1))
	return result(r, walks)
}

// edgeList has the edges that may be taken, row by row.
type edgeList struct {
	// first and last are the places of each vertex's edges, if it has any.
	first, last, targets *gb.Vector[int]
	// upTo is the weight of each edge and those before it in its row. It is nil without weights.
	upTo *gb.Vector[float64]
	// longest is the most edges in a row.
	longest int
}

func listEdges[W Weight](r *run, g *Graph[W], weighted bool) (list edgeList) {
	var rows *gb.Vector[int]
	if weighted {
		g.requireNoNegativeWeights(r)
		weights := gb.Select(sr.ValueGreater, gb.Cast[float64](g.Matrix()), 0)
		shares := matrixOf(r, gb.EWiseMult(sr.Div, weights, gb.ByRow(gb.ReduceRows(sr.Maximum, weights)))) // whose sums cannot overflow
		rows, list.targets = endsOf(r, shares)
		list.upTo = listOf(r, rows.Len(), gb.ValuesOf(shares))
		r.free(shares)
	} else {
		rows, list.targets = endsOf(r, g.Matrix())
	}
	defer r.free(rows)
	place := ownIndex[int](rows)
	list.first, list.last = vectorOf(r, gb.Scatter(sr.Minimum, r.n, rows, place)), vectorOf(r, gb.Scatter(sr.Maximum, r.n, rows, place))
	list.longest = max(reduce(r, sr.Maximum, gb.EWiseMult(sr.Minus, list.last, list.first)), 0) + 1
	for stride := 1; weighted && stride < list.longest; stride *= 2 {
		earlier := gb.ApplyRight(sr.Minus, place, stride)
		set(r, list.upTo.Accum(sr.Plus), gb.Gather(list.upTo, where(earlier, gb.EWiseMult(sr.GreaterEqual, earlier, gb.Gather(list.first, rows)))))
	}
	return list
}

func endsOf[T any](r *run, a *gb.Matrix[T]) (from, to *gb.Vector[int]) {
	return listOf(r, r.count(a), gb.RowsOf(a)), listOf(r, r.count(a), gb.ColsOf(a))
}

// advance moves each walker along the edge that lies a fraction of the way through its row.
func (l edgeList) advance(r *run, at *gb.Vector[int], fraction gb.Expr[float64]) {
	place, last := listOf(r, at.Len(), gb.Gather(l.first, at)), listOf(r, at.Len(), gb.Gather(l.last, at))
	defer r.free(place, last)
	if l.upTo == nil {
		degree := gb.Cast[float64](gb.ApplyRight(sr.Plus, gb.EWiseMult(sr.Minus, last, place), 1))
		set(r, place.Accum(sr.Plus), gb.Cast[int](gb.EWiseMult(sr.Times, fraction, degree)))
	} else { // a binary search
		goal := listOf(r, at.Len(), gb.EWiseMult(sr.Times, fraction, gb.Gather(l.upTo, last)))
		defer r.free(goal)
		for stride := 1 << bits.Len(uint(l.longest-1)) / 2; stride > 0; stride /= 2 {
			passed := gb.Gather(l.upTo, gb.EWiseMult(sr.Min, gb.ApplyRight(sr.Plus, place, stride-1), last))
			set(r, place.Accum(sr.Plus), gb.ApplyRight(sr.Times, gb.Cast[int](gb.EWiseMult(sr.Less, passed, goal)), stride))
		}
	}
	set(r, at, gb.Gather(l.targets, place))
}

// SampleNeighbours keeps k random out-edges of each of sources, with their weights, or all if it has no more. They are drawn without
// replacement, and a self-loop is an edge like any other. Its time follows the sources' edges.
func SampleNeighbours[W Weight](ctx context.Context, g *Graph[W], sources []int, k int, opts SamplingOptions) (*gb.Matrix[W], error) {
	r := g.start(ctx, opts.Progress)
	defer r.end()
	r.require(k >= 1, "k must be at least 1, not %d", k)
	r.requireVertices("source", sources)
	edges, random := matrixOf(r, where(g.Matrix(), gb.ByRow(atVertices(r, sources, true)))), newShuffler(opts.Seed)
	keys := random.fraction(gb.EWiseMult(sr.BitXor, random.hash(ownIndex[uint32](edges)), gb.ApplyIndexed(sr.ColIndex[uint32, W], edges, 0)))
	if opts.Weighted { // the keys of Efraimidis and Spirakis (2006), after two logarithms
		g.requireNoNegativeWeights(r)
		weights := gb.Select(sr.ValueGreater, gb.Cast[float64](edges), 0)
		keys = gb.EWiseMult(sr.Minus, gb.Apply(sr.Log, weights), gb.Apply(sr.Log, gb.Apply(sr.Negate, gb.Apply(sr.Log, keys))))
	}
	r.step(0, 1)
	return result(r, matrixOf(r, gb.Masked(edges, gb.Pattern(gb.TopKRows(keys, k)))))
}
