package algo

// The moves of Leiden and Louvain. A vertex's best community is the mode of its neighbours' communities, less a cost for the
// community's volume. Neighbours that move at once may undo each other's gain, so the vertices are split into random parts,
// which move in turn.

import (
	"math"

	gb "github.com/warpblas/warpblas/graphblas"
	sr "github.com/warpblas/warpblas/semiring"
)

const (
	partCount uint32 = 4
	// Moving ends after mostSweeps over all parts, or after one that moves at most 1/settledRatio of the vertices.
	mostSweeps, settledRatio = 12, 20
)

// parts draws a part for each vertex.
func parts(random *shuffler) gb.Expr[uint32] {
	return gb.ApplyRight(sr.Div, random.hash(eachVertex[uint32]()), math.MaxUint32/partCount+1)
}

// staying, times a vertex's volume, favours its own community. It outweighs rounding, which could let a vertex move for ever.
const staying = 1e-9

// loops is the weight of each vertex's loop, which votes for its own community. The loop gives back what the vertex is
// charged for its own share of that community's volume.
func (l level) loops() gb.Expr[int] {
	weight := gb.EWiseMult(sr.Times, l.volume, gb.ApplyRight(sr.Plus, l.scale, staying))
	return gb.ApplyRight(sr.Plus, gb.Cast[int](gb.ApplyRight(sr.Min, weight, 1<<62)), 1)
}

// best is the community, of those along edges, in which each vertex adds most to modularity.
func (l level) best(edges, communities gb.Expr[int], volumes *gb.Vector[float64]) gb.Expr[int] {
	return gb.ModeRows(edges, communities, gb.ModeOptions{RowScale: l.scale, LabelCost: volumes})
}

// move improves the communities, and reports whether any vertex has moved. One is looked at again only after a neighbour has.
func (l level) move(communities *gb.Vector[int], random *shuffler) bool {
	r, volumes, stale, before := l.run, listOf(l.run, l.size, l.volumeOf(communities)), listOf(l.run, l.size, gb.Const(true)), l.vector(communities)
	defer r.free(volumes, stale, before)
	for sweep := 1; ; sweep++ {
		part := parts(random)
		for k := range partCount {
			turn := gb.EWiseMult(sr.And, stale, gb.ApplyRight(sr.Equal, part, k))
			set(r, communities, gb.EWiseAdd(sr.First, where(l.best(l.edges, communities, volumes), turn), communities))
			set(r, volumes, l.volumeOf(communities))
		}
		set(r, stale, gb.Select(sr.ValueEqual, gb.EWiseMult(sr.NotEqual, communities, before), true))
		if moves := r.count(stale); sweep == mostSweeps || moves <= l.size/settledRatio {
			return sweep > 1 || moves > 0
		}
		set(r, stale, gb.VxM(sr.AnyPair, stale, l.edges))
		set(r, before, communities)
	}
}

// refine returns connected groups within the communities. A vertex that is still alone joins a group of its community,
// but no vertex that may be leaving.
func (l level) refine(communities *gb.Vector[int], random *shuffler) *gb.Vector[int] {
	r, groups, volumes, alone := l.run, l.vector(eachVertex[int]()), listOf(l.run, l.size, l.volume), listOf(l.run, l.size, gb.Const(true))
	inside, part := l.matrix(edgesWhere(l.edges, sr.Equal, communities)), parts(random)
	defer r.free(volumes, alone, inside)
	for k := range partCount {
		if k > 0 {
			set(r, volumes, l.volumeOf(groups))
		}
		// Any vertex that has joined another has an edge, and so a volume.
		set(r, alone, gb.EWiseMult(sr.And, gb.ApplyRight(sr.Equal, part, k), gb.EWiseMult(sr.Equal, l.volume, volumes)))
		set(r, groups, gb.EWiseAdd(sr.First, where(l.best(inside, gb.Masked(groups, alone.NonZero().Not()), volumes), alone), groups))
	}
	return groups
}
