package algo

// The moves of Leiden and Louvain. Neighbours that move at once may undo each other's gain, so the vertices are split
// into random parts, which move in turn. The product of a part's rows with a matrix that has a 1 at (vertex, community)
// gives the weight of each vertex's edges to each community.

import (
	gb "github.com/warpblas/warpblas/graphblas"
	sr "github.com/warpblas/warpblas/semiring"
)

const (
	partCount = 4
	// Moving ends after mostSweeps over all parts, or after one that moves at most 1/settledRatio of the vertices.
	mostSweeps, settledRatio = 12, 100
)

// part is some of a level's vertices, each with its volume, and their rows.
type part struct {
	vertices *gb.Vector[int]
	edges    *gb.Matrix[int]
}

func (l level) split(random *shuffler) (parts []part) {
	number := listOf(l.run, l.size, gb.Cast[uint8](gb.ApplyRight(sr.Div, random.hash(eachVertex[uint32]()), (1<<32)/partCount)))
	defer l.free(number)
	for k := range uint8(partCount) {
		parts = append(parts, part{
			l.vector(where(l.volume, gb.ApplyRight(sr.Equal, number, k))),
			l.matrix(where(l.edges, gb.ApplyRight(sr.Equal, gb.ByRow(number), k))),
		})
	}
	return parts
}

// gain is what a vertex adds to modularity, times the total weight over two, by being in a community
// to which it has some weight, and whose other members have some volume.
func (l level) gain(weight, own, others gb.Expr[int]) gb.Expr[float64] {
	expected := gb.ApplyRight(sr.Times, gb.EWiseMult(sr.Times, gb.Cast[float64](own), gb.Cast[float64](others)), l.expected)
	return gb.EWiseMult(sr.Minus, gb.Cast[float64](weight), expected)
}

// staying is added to the gain in a vertex's own community. It breaks ties, which would let a vertex move for ever.
const staying = 1e-9

// choose returns the vertices that gain by moving along one of edges, each with the best community for it.
// Only the communities in open may be joined. It updates the communities and their volumes.
func (l level) choose(edges gb.Expr[int], communities, volumes *gb.Vector[int], open gb.Expr[int]) (moved *gb.Vector[int]) {
	r := l.run
	weights := l.matrix(gb.MxM(sr.PlusFirst, edges, gb.Assemble(l.size, l.size, ownIndex[int](open), open, gb.Const(true), nil)))
	isOwn := gb.Cast[int](gb.EWiseMult(sr.Equal, gb.ApplyIndexed(sr.ColIndex[int, int], weights, 0), gb.ByRow(communities)))
	others := gb.EWiseMult(sr.Minus, gb.ByCol(volumes), gb.EWiseMult(sr.Times, isOwn, gb.ByRow(l.volume)))
	bonus := gb.ApplyRight(sr.Times, gb.Cast[float64](gb.EWiseMult(sr.Times, isOwn, weights)), staying)
	gains := own(r, gb.NewMatrix[float64](r.eng, l.size, l.size))
	defer r.free(weights, gains)
	set(r, gains, gb.EWiseMult(sr.Plus, l.gain(weights, gb.ByRow(l.volume), others), bonus))

	// A vertex may have no edge into its own community.
	alone := l.gain(gb.Const(0), l.volume, gb.EWiseMult(sr.Minus, gb.Gather(volumes, communities), l.volume))
	best := gb.ArgMaxRows(gains)
	moved = l.vector(where(best, gb.EWiseMult(sr.And, gb.EWiseMult(sr.NotEqual, best, communities), gb.EWiseMult(sr.Greater, gb.ReduceRows(sr.Maximum, gains), alone))))
	set(r, volumes.Accum(sr.Minus), l.volumeOf(gb.Masked(communities, moved.Pattern())))
	set(r, volumes.Accum(sr.Plus), l.volumeOf(moved))
	set(r, communities.Where(moved.Pattern()), moved)
	return moved
}

// move improves the communities. A vertex is looked at again only after a neighbour has moved.
func (l level) move(parts []part, communities *gb.Vector[int]) {
	r, volumes, stale := l.run, l.vector(orZero(l.volumeOf(communities))), listOf(l.run, l.size, gb.Const(true))
	defer r.free(volumes, stale)
	for sweep, moves := 0, l.size; sweep < mostSweeps && moves > l.size/settledRatio && r.alive(); sweep++ {
		moves = 0
		for _, p := range parts {
			edges := gb.Expr[int](p.edges)
			if sweep > 0 {
				edges = where(edges, gb.ByRow(stale))
			}
			moved := l.choose(edges, communities, volumes, communities)
			set(r, stale.Where(p.vertices.Pattern()), gb.Const(false))
			set(r, stale.Accum(sr.Or), gb.VxM(sr.AnyPair, moved, l.edges))
			moves += r.count(moved)
			r.free(moved)
		}
	}
}

// refine returns connected groups within the communities. A vertex that is still alone may join a group of its community,
// but no vertex that may be leaving.
func (l level) refine(parts []part, communities *gb.Vector[int]) *gb.Vector[int] {
	r, groups, volumes := l.run, l.vector(eachVertex[int]()), l.vector(l.volume)
	defer r.free(volumes)
	for _, p := range parts {
		// Any vertex that has joined another has an edge, and so a volume.
		alone := listOf(r, l.size, gb.Select(sr.ValueEqual, gb.EWiseMult(sr.Equal, p.vertices, volumes), true))
		edges := edgesWhere(where(p.edges, gb.ByRow(alone)), sr.Equal, communities)
		r.free(l.choose(edges, groups, volumes, gb.Masked(groups, alone.Pattern().Not())), alone)
	}
	return groups
}
