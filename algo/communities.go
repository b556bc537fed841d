package algo

// Communities by modularity. Vertices move to the neighbouring community that gains most (moves.go), the communities become
// the vertices of a smaller graph, and so on until nothing merges. Leiden first divides each community into connected parts,
// and makes those the vertices. Weights are integers, so that no sum depends on its order.

import (
	"cmp"
	"context"

	gb "github.com/warpblas/warpblas/graphblas"
	sr "github.com/warpblas/warpblas/semiring"
)

// CommunityOptions are the options of [Leiden], [Louvain] and [Modularity].
type CommunityOptions struct {
	_ extensible
	// Weighted uses the weights, which must not be negative. Those of a directed edge and its reverse are added.
	Weighted bool
	// Resolution is 1 unless set. A higher one gives smaller communities.
	Resolution float64
	// Seed decides the order of the moves. The same one gives the same result on one device.
	Seed uint64
	// Start, if set, is a partition to improve, such as an earlier version's. A vertex that it lacks starts by itself.
	Start *gb.Vector[int]
	// Hierarchy asks for the finer partitions too.
	Hierarchy bool
	// Progress, which may be nil, counts the edges that have come to lie within merged vertices.
	Progress Progress
}

// Communities is the result of [Leiden] and [Louvain].
type Communities struct {
	_ extensible
	// Of names each vertex's community by its lowest vertex.
	Of *gb.Vector[int]
	// Modularity is that of the partition Of.
	Modularity float64
	// Hierarchy, if asked for, has the finer partitions that led to it, from the finest. Each divides the communities of the next.
	Hierarchy []*gb.Vector[int]
}

// Leiden finds communities of high modularity in the simple graph, each of them connected (Traag, Waltman and van Eck, 2019).
// An isolated vertex is a community of its own, and a graph without edges has modularity 0.
// It takes some tens of passes over the edges, and memory for a few copies of them.
func Leiden[W Weight](ctx context.Context, g *Graph[W], opts CommunityOptions) (Communities, error) {
	return findCommunities(ctx, g, opts, true)
}

// Louvain is [Leiden] without its refinement (Blondel, Guillaume, Lambiotte and Lefebvre, 2008). It is quicker, reaches
// a little less, and may leave a community in pieces.
func Louvain[W Weight](ctx context.Context, g *Graph[W], opts CommunityOptions) (Communities, error) {
	return findCommunities(ctx, g, opts, false)
}

// Modularity returns that of any partition of the simple graph, which gives each vertex a community from 0 to n-1.
// It takes a few passes over the edges.
func Modularity[W Weight](ctx context.Context, g *Graph[W], partition *gb.Vector[int], opts CommunityOptions) (float64, error) {
	r := g.start(ctx, opts.Progress)
	defer r.end()
	r.require(partition != nil && partition.Len() == r.n, "the partition must have the length %d", r.n)
	valid := vectorOf(r, gb.Select(sr.ValueLess, gb.Select(sr.ValueGreaterEqual, partition, 0), r.n))
	r.require(r.count(valid) == r.n, "the partition must give every vertex a community from 0 to %d", r.n-1)
	modularity := firstLevel(r, g, opts).modularity(valid)
	return modularity, r.err
}

// level is the graph, or one whose vertices are groups of its vertices.
type level struct {
	*run
	size int
	// edges is symmetric. While vertices move, each has a loop: see [level.loops].
	edges *gb.Matrix[int]
	// A vertex's volume is the total weight of its members' edges, and its scale is that times expected.
	volume, scale *gb.Vector[float64]
	// Two volumes are expected to share their product times expected. That is the resolution over total, the sum of all volumes.
	expected, total float64
}

// totalWeight is about what weights are scaled to add up to. Sums of them are then exact in a float64 too.
const totalWeight = 1 << 51

func firstLevel[W Weight](r *run, g *Graph[W], opts CommunityOptions) level {
	resolution := cmp.Or(opts.Resolution, 1)
	r.require(resolution > 0 && finite(resolution), "the resolution must be positive and finite, not %v", resolution)
	l := level{run: r, size: r.n}
	if opts.Weighted {
		g.requireNoNegativeWeights(r)
		weights := gb.Select(sr.OffDiag, gb.ApplyRight(sr.Div, gb.Cast[float64](g.Matrix()), g.weightUnit(r)), 0)
		scale := totalWeight / cmp.Or(reduce(r, sr.Sum, weights), 1)
		l.edges = matrixOf(r, gb.Select(sr.ValueGreater, gb.Cast[int](gb.ApplyRight(sr.Times, weights, scale)), 0))
		if !g.symmetric(r) {
			set(r, l.edges, gb.EWiseAdd(sr.Plus, l.edges, l.edges.T()))
		}
	} else {
		l.edges = matrixOf(r, gb.ApplyRight(sr.Second, g.simple(r), totalWeight/max(r.count(g.simple(r)), 1)))
	}
	r.fail(l.edges.MarkSymmetric())
	l.volume = vectorOf(r, orZero(gb.Cast[float64](gb.ReduceRows(sr.Sum, l.edges))))
	l.total = max(reduce(r, sr.Sum, l.volume), 1)
	l.expected = resolution / l.total
	return l
}

func (l level) vector(e gb.Expr[int]) *gb.Vector[int] { return listOf(l.run, l.size, e) }

func (l level) matrix(e gb.Expr[int]) *gb.Matrix[int] { return shaped(l.run, l.size, l.size, e) }

// volumeOf adds up the volumes of each group's members.
func (l level) volumeOf(groups gb.Expr[int]) gb.Expr[float64] {
	return gb.Scatter(sr.Sum, l.size, groups, l.volume)
}

// modularity is that of a partition of the first level.
func (l level) modularity(communities *gb.Vector[int]) float64 {
	inside, volumes := reduce(l.run, sr.Sum, edgesWhere(l.edges, sr.Equal, communities)), l.volumeOf(communities)
	return (float64(inside) - l.expected*reduce(l.run, sr.Sum, gb.EWiseMult(sr.Times, volumes, volumes))) / l.total
}

// byLowest names each group of the graph's vertices by its lowest. A vertex that is in none is a group of its own.
func byLowest(n int, groups gb.Expr[int]) gb.Expr[int] {
	return gb.EWiseAdd(sr.First, gb.Gather(gb.Scatter(sr.Minimum, n, groups, ownIndex[int](groups)), groups), eachVertex[int]())
}

// Leiden's second pass starts from the first one's result, and gains about a hundredth. More passes gain far less, and
// so does the second once the modularity is above nearlyPerfect.
const leidenPasses, nearlyPerfect = 2, 0.95

func findCommunities[W Weight](ctx context.Context, g *Graph[W], opts CommunityOptions, refined bool) (Communities, error) {
	r := g.start(ctx, opts.Progress)
	defer r.end()
	first, random := firstLevel(r, g, opts), newShuffler(opts.Seed)
	communities, passes := vectorOf(r, eachVertex[int]()), 1
	if opts.Start != nil {
		communities = vectorOf(r, byLowest(r.n, earlierGroups(r, opts.Start)))
	} else if refined {
		passes = leidenPasses
	}
	var hierarchy []*gb.Vector[int]
	looped := first
	looped.scale = vectorOf(r, gb.ApplyRight(sr.Times, first.volume, first.expected))
	looped.edges = matrixOf(r, gb.EWiseAdd(sr.First, first.edges, gb.FromDiagonal(looped.loops(), 0)))
	r.fail(looped.edges.MarkSymmetric())
	for pass, edges := 0, max(r.count(looped.edges), 1); pass < passes; pass++ {
		if pass > 0 && first.modularity(communities) > nearlyPerfect {
			break
		}
		hierarchy = nil
		looped.coarsen(communities, refined, random, func(l level, within *gb.Vector[int]) {
			r.step((pass+1)*edges-r.count(l.edges), passes*edges)
			if opts.Hierarchy && l.size < r.n {
				hierarchy = append(hierarchy, vectorOf(r, byLowest(r.n, within)))
			}
		})
	}
	r.free(looped.edges)
	progress := r.progress
	if r.progress = nil; refined && r.n > 0 {
		communities = hookTrees(r, first.matrix(edgesWhere(first.edges, sr.Equal, communities)), 0, eachVertex[int32]())
	}
	r.progress = progress
	found := Communities{Modularity: first.modularity(communities)}
	for _, partition := range hierarchy {
		if reduce(r, sr.Disjunction, gb.EWiseMult(sr.NotEqual, partition, communities)) {
			finer, _ := result(r, partition)
			found.Hierarchy = append(found.Hierarchy, finer)
		}
	}
	found.Of, _ = result(r, communities)
	return found, r.err
}

// coarsen improves the first level's communities through ever smaller levels. It shows each to visit, with the place there of every vertex.
func (l level) coarsen(result *gb.Vector[int], refined bool, random *shuffler, visit func(l level, within *gb.Vector[int])) {
	r, communities, within := l.run, l.vector(result), l.vector(eachVertex[int]())
	for first := l.edges; r.alive(); {
		visit(l, within)
		var groups *gb.Vector[int]
		// Where nothing moves on a coarse level, finer steps up to the communities gain nothing.
		if moved := l.move(communities, random); refined && (moved || l.edges == first) {
			groups = l.refine(communities, random)
		} else {
			groups = l.vector(communities)
		}
		next := l.number(groups)
		if next.size == l.size {
			r.free(next.volume, groups)
			break
		}
		next.join(l.edges, groups)
		if l.edges != first {
			r.free(l.edges, l.volume, l.scale)
		}
		set(r, within, gb.Gather(groups, within))
		lowest := gb.Gather(gb.Scatter(sr.Minimum, l.size, communities, groups), communities)
		merged := next.vector(gb.Scatter(sr.Minimum, next.size, groups, lowest))
		r.free(communities, groups)
		l, communities = next, merged
	}
	set(r, result, byLowest(r.n, gb.Gather(communities, within)))
	r.free(communities, within)
}

// number numbers the groups from zero, but for isolated vertices, which it drops. It returns the level
// whose vertices they are, still without edges.
func (l level) number(groups *gb.Vector[int]) level {
	r, next := l.run, l
	volumes := listOf(r, l.size, gb.Select(sr.ValueGreater, l.volumeOf(groups), 0))
	next.size = r.count(volumes)
	names := next.vector(gb.RowsOf(volumes))
	defer r.free(volumes, names)
	set(r, groups, gb.Gather(gb.Scatter(sr.Minimum, l.size, names, ownIndex[int](names)), groups))
	next.volume = listOf(r, next.size, gb.ValuesOf(volumes))
	return next
}

// join gives l the edges between the groups of a finer level.
func (l *level) join(finer *gb.Matrix[int], groups *gb.Vector[int]) {
	l.scale = listOf(l.run, l.size, gb.ApplyRight(sr.Times, l.volume, l.expected))
	member := gb.Assemble(groups.Len(), l.size, ownIndex[int](groups), groups, gb.Const(true), nil)
	between := gb.MxM(sr.PlusSecond, gb.Transpose(member), gb.MxM(sr.PlusFirst, finer, member))
	loops := gb.EWiseMult(sr.First, gb.ByRow(l.loops()), between)
	l.edges = l.matrix(gb.EWiseAdd(sr.First, gb.Select(sr.OffDiag, between, 0), loops))
	l.fail(l.edges.MarkSymmetric())
}
