package algo

// Weakly connected components by hooking and pointer jumping. Each vertex points at a parent, so
// the vertices form trees. In each round, a tree's root is hooked onto the lowest parent among
// the tree's neighbours, and pointer jumping then flattens the trees. A short breadth-first
// search first merges most of the giant component.

import (
	"context"
	"math/bits"

	gb "github.com/warpblas/warpblas/graphblas"
	sr "github.com/warpblas/warpblas/semiring"
)

// sampledLevels is enough for a search to cover the giant component of a
// small-world graph, and wastes little on any other.
const sampledLevels = 12

// WeakComponents names each vertex's weakly connected component by its lowest
// vertex. Direction, weights and self-loops make no difference, and an isolated
// vertex is a component of its own.
//
// A short search from the vertex of highest degree usually finds the giant
// component, which then needs no more work (Slota, Rajamanickam and Madduri, IPDPS
// 2014). For the rest, each tree hooks onto its lowest neighbour and is flattened by
// pointer jumping (Shiloach and Vishkin, 1982). Two rounds halve the trees at least.
func WeakComponents[W Weight](ctx context.Context, g *Graph[W], opts Options) (*gb.Vector[int], error) {
	r := g.start(ctx, opts.Progress)
	defer r.end()
	if r.n == 0 {
		return result(r, newVector[int](r))
	}
	degree := g.outDegree(r)
	hub := int(reduce(r, sr.Maximum, pack(degree, ownIndex[int](degree))) % halfWord)
	if g.symmetric(r) {
		return result(r, hookTrees(r, g.Matrix(), hub, gb.Masked(eachVertex[int32](), gb.NonZero(degree))))
	}
	return result(r, hookTrees(r, g.simple(r), hub, eachVertex[int32]()))
}

// ResumeComponents is [WeakComponents], given its result for an earlier [gb.Matrix.Version] of the graph's matrix. If edges
// have only been added since, it looks at no others. A removal can split a component, and then it starts afresh.
func ResumeComponents[W Weight](ctx context.Context, g *Graph[W], earlier *gb.Vector[int], version uint64, opts Options) (*gb.Vector[int], error) {
	r := g.start(ctx, opts.Progress)
	defer r.end()
	if r.require(earlier != nil, "the earlier components are nil"); r.err != nil {
		return nil, r.err
	}
	edited, known := g.Matrix().EditedSince(version)
	var from, to []int
	for k := 0; known && k < len(edited); k++ {
		p := edited[k]
		_, known = g.Matrix().At(p.Row, p.Col)
		from, to = append(from, p.Row, p.Col), append(to, p.Col, p.Row)
	}
	if !known {
		return WeakComponents(ctx, g, opts)
	}
	parent := vectorOf(r, gb.Cast[int32](byLowest(r.n, earlierGroups(r, earlier))))
	return result(r, vectorOf(r, gb.Cast[int](hookAll(r, matrixOf(r, gb.FromPattern(r.n, r.n, from, to, true)), parent, false))))
}

// earlierGroups checks a partition from when the graph had no more vertices, and gives it the present length.
func earlierGroups(r *run, groups *gb.Vector[int]) *gb.Vector[int] {
	r.require(groups.Len() <= r.n, "the earlier result has %d vertices, and the graph only %d", groups.Len(), r.n)
	r.require(r.count(groups) == 0 || reduce(r, sr.Minimum, groups) >= 0 && reduce(r, sr.Maximum, groups) < r.n, "a group must be named by a vertex")
	v := own(r, groups.Clone())
	if r.err == nil {
		r.err = v.Resize(r.n)
	}
	return v
}

// hookTrees returns the components of the symmetric matrix a, after a first search from hub. linked has the index of each vertex that may have an edge.
func hookTrees[T any](r *run, a gb.Expr[T], hub int, linked gb.Expr[int32]) *gb.Vector[int] {
	found := newVector[int32](r)
	complete := searchLevels(r, a, hub, found, sampledLevels)
	lowest := gb.Masked(gb.Const(reduce(r, sr.Minimum, ownIndex[int32](found))), found.Pattern())
	parent := gb.EWiseAdd(sr.First, lowest, eachVertex[int32]())
	if !complete {
		return vectorOf(r, gb.Cast[int](hookAll(r, a, vectorOf(r, parent), true)))
	}
	// No edge leaves the hub's component, so the work is that of the other ones.
	others := hookAll(r, a, vectorOf(r, gb.Masked(linked, found.Pattern().Not())), true)
	return vectorOf(r, gb.Cast[int](gb.EWiseAdd(sr.First, others, parent)))
}

// hookAll joins flat trees along their edges, and returns the parents. With alone, each vertex may be taken for a tree by itself.
func hookAll[T any](r *run, a gb.Expr[T], parent *gb.Vector[int32], alone bool) *gb.Vector[int32] {
	offer, spare := newVector[int32](r), newVector[int32](r)
	for round := 0; r.step(round, bits.Len(uint(r.n))); round++ {
		set(r, offer, gb.MxV(sr.MinSecond, a, parent))
		set(r, offer, where(offer, gb.EWiseMult(sr.Less, offer, parent)))
		if r.count(offer) == 0 {
			// Neighbours agree, so each component has one parent: its lowest vertex.
			break
		}
		hooks := gb.Expr[int32](offer) // in the first round each vertex hooks itself, not its root
		if round > 0 || !alone {
			hooks = gb.Scatter(sr.Minimum, r.n, parent, offer)
		}
		set(r, parent.Accum(sr.Min), hooks)
		for moved := true; moved; parent, spare = spare, parent {
			set(r, spare, gb.Gather(parent, parent))
			moved = reduce(r, sr.Disjunction, gb.EWiseMult(sr.NotEqual, spare, parent))
		}
	}
	return parent
}
