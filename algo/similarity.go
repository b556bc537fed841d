package algo

// Similarity of vertices by their common neighbours. Each metric is a sum over the common
// neighbours, which is a masked product, scaled by the two degrees.

import (
	"context"
	"fmt"
	"math"
	"math/bits"

	gb "github.com/warpblas/warpblas/graphblas"
	sr "github.com/warpblas/warpblas/semiring"
)

// SimilarityMetric scores two vertices of the simple graph, which have the degrees a and b and
// c common neighbours. No vertex is its own neighbour. Every metric is 0 if c is.
type SimilarityMetric int

// The metrics.
const (
	// Jaccard is c / (a + b - c).
	Jaccard SimilarityMetric = iota
	// Overlap is c / min(a, b).
	Overlap
	// Cosine is c / sqrt(a b).
	Cosine
	// AdamicAdar is the sum of 1 / ln(degree) over the common neighbours. One of degree 1, which a
	// vertex can share only with itself, adds nothing.
	AdamicAdar
	// CommonNeighbours is c.
	CommonNeighbours
)

// SimilarityOptions are the options of [Similarity] and [PairSimilarity].
type SimilarityOptions struct {
	_ extensible
	// Metric is Jaccard unless set.
	Metric SimilarityMetric
	// Progress may be nil.
	Progress Progress
}

// Similarity scores the ends of each edge of the simple graph. Each edge appears once, at (i, j)
// with i < j, also if it scores 0. Self-loops, direction, weights and isolated vertices make no
// difference. It takes about as long as [Triangles], and AdamicAdar a few times that.
func Similarity[W Weight](ctx context.Context, g *Graph[W], opts SimilarityOptions) (*gb.Matrix[float64], error) {
	r := g.start(ctx, opts.Progress)
	defer r.end()
	s := newScorer(r, g.simple(r), opts.Metric)
	edges := matrixOf(r, gb.Select(sr.Triu, ones[int32](s.simple), 1))
	r.step(0, 1)
	common := s.sums(edges.Pattern())
	if s.metric != AdamicAdar { // under the graph's own pattern, the product meets each triangle once
		common = gb.Cast[int](matrixOf(r, gb.Masked(gb.MxM(sr.PlusPair[int32], s.simple, s.simple.T()), s.simple.Pattern())))
	}
	return result(r, matrixOf(r, s.score(gb.Masked(orZero(common), edges.Pattern()))))
}

// PairSimilarity scores the vertices i and j for each entry (i, j) of pairs, whatever its value.
// pairs has the shape of the graph's matrix, and the result has the pattern of pairs. A vertex may
// be paired with itself, and an isolated one scores 0 with any. Self-loops, direction and weights
// make no difference.
// Its time follows the degrees of the paired vertices. A graph's first call also passes over all edges.
func PairSimilarity[W Weight, P any](ctx context.Context, g *Graph[W], pairs *gb.Matrix[P], opts SimilarityOptions) (*gb.Matrix[float64], error) {
	r := g.start(ctx, opts.Progress)
	defer r.end()
	r.require(pairs != nil, "the matrix of pairs is nil")
	if rows, cols := pairs.Dims(); rows != r.n || cols != r.n {
		r.fail(fmt.Errorf("%w: the pairs are a %d x %d matrix, but the graph has %d vertices", gb.ErrShape, rows, cols, r.n))
	}
	s := newScorer(r, g.simple(r), opts.Metric)
	r.step(0, 1)
	return result(r, matrixOf(r, s.score(gb.Masked(orZero(s.sums(pairs.Pattern())), pairs.Pattern()))))
}

// scorer is a metric on one simple graph.
type scorer struct {
	metric SimilarityMetric
	simple *gb.Matrix[int32]
	degree *gb.Vector[int]
	// weight is what each vertex adds to Adamic-Adar's sum, in multiples of unit. Sums of integers do
	// not depend on their order, so scores repeat and equal ones tie.
	weight *gb.Vector[int]
	unit   float64
}

func newScorer(r *run, simple *gb.Matrix[int32], metric SimilarityMetric) scorer {
	r.require(metric >= Jaccard && metric <= CommonNeighbours, "there is no similarity metric %d", metric)
	s := scorer{metric: metric, simple: simple, degree: vectorOf(r, degrees(simple))}
	if metric == AdamicAdar {
		// A sum has at most the highest degree's terms, each below 2, and so stays below 2^63 units.
		s.unit = math.Ldexp(1, bits.Len(uint(max(reduce(r, sr.Maximum, s.degree), 1)))-62)
		logarithm := gb.Apply(sr.Log, gb.Cast[float64](gb.Select(sr.ValueGreater, s.degree, 1)))
		s.weight = vectorOf(r, orZero(gb.Cast[int](gb.ApplyLeft(sr.Div, 1/s.unit, logarithm))))
	}
	return s
}

// weigh gives each edge what its target adds to a sum over common neighbours.
func (s scorer) weigh(edges gb.Expr[int32]) gb.Expr[int] {
	if s.metric == AdamicAdar {
		return gb.EWiseMult(sr.Second, edges, gb.ByCol(s.weight))
	}
	return ones[int](edges)
}

// sums adds up what the common neighbours of some pairs weigh.
func (s scorer) sums(pairs gb.Mask) gb.Expr[int] {
	return gb.Masked(gb.MxM(sr.PlusFirst, s.weigh(s.simple), s.simple.T()), pairs)
}

// score turns sums over common neighbours into scores.
func (s scorer) score(common gb.Expr[int]) gb.Expr[float64] {
	c, degree := gb.Cast[float64](common), gb.Cast[float64](s.degree)
	ofDegrees := func(op sr.Binary[float64, float64, float64]) gb.Expr[float64] {
		return gb.EWiseMult(op, gb.ByRow(degree), gb.ByCol(degree))
	}
	var divisor gb.Expr[float64]
	switch s.metric {
	case Jaccard:
		divisor = gb.EWiseMult(sr.Minus, ofDegrees(sr.Plus), c)
	case Overlap:
		divisor = ofDegrees(sr.Min)
	case Cosine: // the root comes last, so that equal ratios such as 1/√2 and 3/√18 round alike
		return gb.Apply(sr.Sqrt, gb.EWiseMult(sr.Div, gb.EWiseMult(sr.Times, c, c), gb.ApplyRight(sr.Max, ofDegrees(sr.Times), 1)))
	case AdamicAdar:
		return gb.ApplyRight(sr.Times, c, s.unit)
	default:
		return c
	}
	return gb.EWiseMult(sr.Div, c, gb.ApplyRight(sr.Max, divisor, 1))
}
