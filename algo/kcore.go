package algo

// Core numbers by peeling. With k the least degree left, all vertices of degree k or less get
// core number k and are removed. One product counts the neighbours that each other vertex loses,
// and those that fall to k or less are removed next.

import (
	"context"
	"slices"

	gb "github.com/warpblas/warpblas/graphblas"
	sr "github.com/warpblas/warpblas/semiring"
)

// Cores returns each vertex's core number in the simple graph: the largest k such
// that it lies in a subgraph where every vertex has k neighbours or more (Seidman,
// 1983). An isolated vertex has 0. Self-loops, direction and weights make no difference.
//
// For each k in turn it peels off all vertices of degree k or less at once, and
// looks again only at their neighbours (ParK, by Dasari and others, 2014).
func Cores[W Weight](ctx context.Context, g *Graph[W], opts Options) (*gb.Vector[int], error) {
	r := g.start(ctx, opts.Progress)
	defer r.end()
	s := g.simple(r)
	degree, peeledAt, shell := vectorOf(r, gb.Cast[int32](degrees(s))), newVector[int32](r), newVector[int32](r)
	var coreOfStep []int
	for peeled := 0; peeled < r.n && r.alive(); {
		left := gb.Masked(degree, peeledAt.Pattern().Not())
		k := reduce(r, sr.Minimum, left)
		set(r, shell, gb.Select(sr.ValueLessEqual, left, k))
		steps := propagate(r, &peeled, degree, shell, sr.PlusPair[int32], s, gb.PropagateOptions[int32]{
			Update: sr.Minus[int32], Keep: sr.ValueLessEqual[int32], Bound: k, Levels: peeledAt, Level: int32(len(coreOfStep)),
		})
		coreOfStep = append(coreOfStep, slices.Repeat([]int{int(k)}, steps)...)
	}
	return result(r, vectorOf(r, gb.Gather(fullVector(r, coreOfStep), peeledAt)))
}
