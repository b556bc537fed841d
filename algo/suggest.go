package algo

// Link prediction. A vertex's candidates are the ends of its paths of two edges: its row of A A.
// The rows are computed a batch at a time, scored, and cut down to their k best.
//
// Next to a hub nearly all candidates share only that hub, and among those the best are the same
// for all of its neighbours. So each hub keeps a shortlist, and its other neighbours are looked up
// only if another path leads to them. A star then takes linear time, although its A A is full.

import (
	"cmp"
	"context"

	gb "github.com/warpblas/warpblas/graphblas"
	sr "github.com/warpblas/warpblas/semiring"
)

// SuggestLinksOptions are the options of [SuggestLinks].
type SuggestLinksOptions struct {
	_ extensible
	// Metric is Jaccard unless set.
	Metric SimilarityMetric
	// Sources, if not empty, are the only vertices that get suggestions.
	Sources []int
	// Batch is the most candidates held at once, each in some 40 bytes, unless one vertex has more.
	// If it is zero it follows the size of the graph and of the result.
	Batch int
	// Progress, which may be nil, counts candidates.
	Progress Progress
}

const (
	// leastCandidates in a batch hide the fixed cost of its operations.
	leastCandidates = 1 << 22
	// A shortlist serves the vertices that have at most lowDegree neighbours. It is longer than k by
	// as many, since the vertex and its neighbours may be on it.
	lowDegree = 16
	// A shortlist pays for its two extra products if it saves all but 1 in shortlistGain candidates.
	shortlistGain = 8
)

// SuggestLinks gives each vertex the k most similar vertices that are not its neighbours in the
// simple graph. Row i of the result holds the scores of those for i. Ties go to the lowest vertex.
// Only vertices with a common neighbour count, so a row may have fewer than k, and that of an
// isolated vertex has none. Self-loops, direction and weights make no difference.
//
// Its time follows the number of paths of two edges from the sources. Its memory follows the graph
// and the result.
func SuggestLinks[W Weight](ctx context.Context, g *Graph[W], k int, opts SuggestLinksOptions) (*gb.Matrix[float64], error) {
	r := g.start(ctx, opts.Progress)
	defer r.end()
	r.require(k >= 1, "k must be at least 1, not %d", k)
	r.require(opts.Batch >= 0, "a batch cannot have %d candidates", opts.Batch)
	wanted := gb.Const(true)
	if len(opts.Sources) > 0 {
		r.requireVertices("source", opts.Sources)
		wanted = atVertices(r, opts.Sources, true)
	}
	s := newScorer(r, g.simple(r), opts.Metric)
	paths := newTwoPaths(r, s, min(k, r.n))
	work := vectorOf(r, orZero(where(paths.candidates, wanted)))

	best, scores := newMatrix[float64](r), newMatrix[float64](r)
	total := reduce(r, sr.Sum, work)
	for done, first, width := 0, 0, r.n; done < total && r.step(done, total); first += width {
		// Each batch also passes over the graph and the result so far, so it is no smaller than they.
		limit := cmp.Or(opts.Batch, max(leastCandidates, r.n+r.count(s.simple)+r.count(best)))
		var size int
		width, size = fittingRange(r, work, first, 2*width, limit)
		inBatch := gb.Select(sr.RowLessEqual, gb.Select(sr.RowGreater, work, first-1), first+width-1)
		edges := matrixOf(r, where(s.simple, gb.ByRow(gb.ApplyRight(sr.Greater, inBatch, 0))))
		common := paths.from(r, edges)
		set(r, scores.Where(edges.Pattern().Not()), s.score(gb.Select(sr.OffDiag, common, 0)))
		r.free(edges, common)
		set(r, best.Accum(sr.Second), gb.TopKRows(scores, k))
		scores.Clear()
		done += size
	}
	return result(r, best)
}

// fittingRange halves width until the work of so many vertices from first on is within limit, or one is left.
func fittingRange(r *run, work *gb.Vector[int], first, width, limit int) (vertices, size int) {
	for width = min(width, r.n-first); ; width /= 2 {
		size = reduce(r, sr.Sum, gb.Extract(work, gb.Range(first, first+width)))
		if size <= limit || width == 1 {
			return width, size
		}
	}
}

// twoPaths sums over the paths of two edges that may lead to one of a vertex's k best.
type twoPaths struct {
	scorer
	// candidates bounds the number of vertices that they reach from each vertex.
	candidates gb.Expr[int]
	// hub has, for the vertices that use a shortlist, the neighbour whose list it is.
	hub *gb.Vector[int]
	// shortlists has a row for each hub.
	shortlists *gb.Matrix[int32]
}

func newTwoPaths(r *run, s scorer, k int) twoPaths {
	length := k + lowDegree
	all := vectorOf(r, gb.MxV(sr.PlusSecond, s.simple, s.degree))
	high, low := unpack(vectorOf(r, gb.MxV(sr.MaxSecond, s.simple, pack(s.degree, eachVertex[int]()))))
	hubDegree, hub := gb.Cast[int](high), gb.Cast[int](low)
	fewer := gb.ApplyRight(sr.Plus, gb.EWiseMult(sr.Minus, all, hubDegree), length)
	gains := gb.EWiseMult(sr.And,
		gb.ApplyRight(sr.LessEqual, s.degree, lowDegree), gb.EWiseMult(sr.Less, gb.ApplyRight(sr.Times, fewer, shortlistGain), all))
	p := twoPaths{scorer: s, hub: vectorOf(r, where(hub, gains)), shortlists: newMatrix[int32](r)}
	p.candidates = gb.ApplyRight(sr.Min, gb.EWiseAdd(sr.First, where(fewer, gains), all), r.n)
	if r.count(p.hub) == 0 {
		return p
	}

	// With one common neighbour, Jaccard and cosine prefer a low degree. The sums tie, and so prefer
	// a low index. Overlap does one or the other, depending on the source's degree.
	ofHubs := matrixOf(r, where(s.simple, gb.ByRow(gb.Scatter(sr.Disjunction, r.n, p.hub, gb.Const(true)))))
	defer r.free(ofHubs)
	if s.metric != AdamicAdar && s.metric != CommonNeighbours {
		set(r, p.shortlists, ones[int32](gb.BottomKRows(gb.EWiseMult(sr.Second, ofHubs, gb.ByCol(s.degree)), length)))
	}
	if s.metric != Jaccard && s.metric != Cosine {
		set(r, p.shortlists.Accum(sr.First), gb.BottomKRows(ones[int32](ofHubs), length))
	}
	return p
}

// from returns the sums for the paths that start with one of edges. The caller frees them.
func (p twoPaths) from(r *run, edges *gb.Matrix[int32]) *gb.Matrix[int] {
	if r.count(p.hub) == 0 {
		return matrixOf(r, gb.MxM(sr.PlusFirst, p.weigh(edges), p.simple))
	}
	toHub := matrixOf(r, where(edges, gb.EWiseMult(sr.Equal, gb.ByRow(p.hub), gb.ByCol(ownIndex[int](p.degree)))))
	defer r.free(toHub)
	common := matrixOf(r, gb.MxM(sr.PlusFirst, p.weigh(gb.Masked(edges, toHub.Pattern().Not())), p.simple))
	set(r, common.Accum(sr.Plus), gb.Masked(gb.MxM(sr.PlusFirst, p.weigh(toHub), p.simple), common.Pattern()))
	set(r, common.Accum(sr.First), gb.MxM(sr.PlusFirst, p.weigh(toHub), p.shortlists))
	return common
}
