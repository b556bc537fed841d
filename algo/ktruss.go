package algo

// The k-truss by peeling edges. An edge's support is its number of triangles, which the product
// A*A masked by the edges gives. Edges with a support under k-2 are dropped, and the supports are
// counted again until none is. Where that goes on for many rounds, the triangles are listed, and each loss is passed on along them.

import (
	"context"

	gb "github.com/warpblas/warpblas/graphblas"
	sr "github.com/warpblas/warpblas/semiring"
)

// Truss returns the k-truss of the simple graph: the largest subgraph in which
// every edge lies in k-2 triangles or more (Cohen, 2008). k is at least 2. Each
// edge appears once, at (i, j) with i < j, and holds its number of triangles within
// the truss. Self-loops, direction, weights and isolated vertices make no difference.
//
// It counts each edge's triangles with a masked product and drops the edges that
// have too few, until none is dropped (Davis, HPEC 2018).
func Truss[W Weight](ctx context.Context, g *Graph[W], k int, opts Options) (*gb.Matrix[int], error) {
	r := g.start(ctx, opts.Progress)
	defer r.end()
	r.require(k >= 2, "k must be at least 2, not %d", k)
	both := matrixOf(r, ones[int32](g.simple(r)))
	upper := matrixOf(r, gb.Select(sr.Triu, both, 1))
	support := newMatrix[int32](r)
	all := r.count(upper)
	for edges, round := all, 1; r.step(all-edges, all); round++ {
		r.fail(both.MarkSymmetric())
		set(r, support, gb.Select(sr.Triu, gb.Masked(gb.MxM(sr.PlusPair[int32], both, both.T()), both.Pattern()), 1))
		if k == 2 {
			// An edge without triangles has no entry in the product, yet belongs.
			set(r, support.Where(upper.Pattern()), orZero(support))
		}
		if round%roundsBeforeListing == 0 && worthListing(r, upper) {
			return result(r, peelListed(r, upper, k))
		}
		set(r, upper, ones[int32](gb.Select(sr.ValueGreaterEqual, gb.Cast[int](support), k-2)))
		if r.count(upper) == edges {
			break
		}
		edges = r.count(upper)
		set(r, both, gb.EWiseAdd(sr.First, upper, upper.T()))
	}
	return result(r, matrixOf(r, gb.Cast[int](support)))
}

const (
	// Listing the triangles costs about as much as roundsBeforeListing rounds.
	roundsBeforeListing = 8
	// It compares, for each edge, the higher neighbours of both ends. They must not be more than mostCompared on average.
	mostCompared = 32
)

func worthListing(r *run, upper *gb.Matrix[int32]) bool {
	higher, edges := gb.Cast[float64](gb.ReduceRows(sr.Sum, upper)), gb.Cast[float64](upper)
	compared := reduce(r, sr.Sum, gb.EWiseMult(sr.Second, edges, gb.ByRow(higher))) + reduce(r, sr.Sum, gb.EWiseMult(sr.Second, edges, gb.ByCol(higher)))
	return compared <= mostCompared*float64(r.count(upper))
}

// peelListed finishes the truss on a graph whose vertices are the edges and the triangles, each joined to the ones that it is
// part of or has. An edge can spare its support less k-2 of them, and a triangle none. What has lost more goes, and is a loss to the others.
func peelListed(r *run, upper *gb.Matrix[int32], k int) *gb.Matrix[int] {
	edges := r.count(upper)
	from, to := listOf(r, edges, gb.RowsOf(upper)), listOf(r, edges, gb.ColsOf(upper))
	number := ownIndex[int](from)
	numbered := matrixOf(r, gb.Assemble(r.n, r.n, from, to, number, nil))
	// Row e has the edges from one end of edge e to higher vertices. Where both ends have one, there is a triangle.
	sides := func(end *gb.Vector[int]) *gb.Matrix[int] {
		m := own(r, gb.NewMatrix[int](r.eng, edges, r.n))
		set(r, m, gb.MxM(sr.MinSecond, gb.Assemble(edges, r.n, number, end, gb.Const(true), nil), numbered))
		return m
	}
	second, third := sides(from), sides(to)
	set(r, second, gb.EWiseMult(sr.First, second, third))
	set(r, third, gb.EWiseMult(sr.First, third, second))

	triangles := r.count(second)
	nodes := edges + triangles
	links := own(r, gb.NewMatrix[bool](r.eng, nodes, nodes))
	for _, part := range []gb.Expr[int]{gb.RowsOf(second), gb.ValuesOf(second), gb.ValuesOf(third)} {
		edge := listOf(r, triangles, part)
		set(r, links.Accum(sr.Or), gb.Assemble(nodes, nodes, edge, gb.ApplyRight(sr.Plus, ownIndex[int](edge), edges), gb.Const(true), nil))
	}
	spare := listOf(r, nodes, orZero(gb.ApplyRight(sr.Minus, gb.Select(sr.RowLessEqual, orZero(gb.ReduceRows(sr.Sum, gb.Cast[int](links))), edges-1), k-2)))
	set(r, links, gb.EWiseAdd(sr.Or, links, links.T()))
	short, gone := listOf(r, nodes, gb.Select(sr.ValueLess, spare, 0)), own(r, gb.NewVector[int32](r.eng, nodes))
	propagate(r, nil, spare, short, sr.PlusPair[int], links, gb.PropagateOptions[int]{Update: sr.Minus[int], Keep: sr.ValueLess[int], Levels: gone})

	left := gb.ApplyRight(sr.Plus, gb.Select(sr.ValueGreaterEqual, gb.Extract(spare, gb.Range(0, edges)), 0), k-2)
	return matrixOf(r, gb.Assemble(r.n, r.n, from, to, left, nil))
}
