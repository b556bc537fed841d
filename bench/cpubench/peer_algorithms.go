package main

import (
	"cmp"
	"math"
	"slices"
	"unsafe"

	"github.com/warpblas/warpblas/algo"
	"github.com/warpblas/warpblas/bench/internal/host"
	"github.com/warpblas/warpblas/bench/internal/workload"
)

// The algorithms in SuiteSparse's calls, formulated as LAGraph does.

// peerGraph is a pattern with one stored value, and its degrees, which are not timed.
type peerGraph struct {
	*peer
	a, degrees *object
	onHost     *workload.Graph
	sinks      int
}

func newPeerGraph(p *peer, g *workload.Graph) peerGraph {
	degrees := host.Tabulate(p.n, func(v int) int64 { return int64(g.Degree(v)) })
	sinks := 0
	for _, degree := range degrees {
		if degree == 0 {
			sinks++
		}
	}
	return peerGraph{p, patternOf(p, g), vectorOf(p, everyIndex(p.n), degrees), g, sinks}
}

// LAGraph's thresholds for turning a search.
const (
	// A growing frontier is pulled once it has this share of the unexplored edges,
	pullShare = 8
	// and a shrinking one is pushed once it has only this share of the vertices.
	pushShare = 512
)

// search returns the parents in at most so many levels, and whether they are all there are.
func (g peerGraph) search(source int, mayPull bool, levels int) (parents *object, complete bool) {
	const semiring = "GxB_ANY_SECONDI_INT32"
	parents, front, work := newVector[int32](g.peer), newVector[int32](g.peer), newVector[int64](g.peer)
	g.setForm(parents, bitmapForm|fullForm)
	g.setAt(parents, source, source)
	g.setAt(front, source, source)
	next := write{out: front, mask: parents, descriptor: "RSC"}
	pulling, size, before, reached, unexplored := false, 1, 0, 1, len(g.onHost.Columns)
	for ; size > 0 && reached < g.n && levels > 0; levels-- {
		switch {
		case pulling:
			// One spell of pulling takes in the bulk of a graph, so there is no second.
			pulling, mayPull = size >= before || size > g.n/pushShare, false
		case mayPull && unexplored >= g.n:
			g.assign(write{out: work, mask: front, descriptor: "RS"}, g.degrees)
			edges := int(reduce[int64](g.peer, "GrB_PLUS_MONOID_INT64", work))
			unexplored -= edges
			pulling = size > before && edges > unexplored/pullShare
		}
		if pulling {
			g.setForm(front, bitmapForm)
			g.combine(next, "GrB_mxv", semiring, g.a, front)
		} else {
			g.setForm(front, sparseForm)
			g.combine(next, "GrB_vxm", semiring, front, g.a)
		}
		before, size = size, g.count(front)
		reached += size
		g.assign(write{out: parents, mask: front, descriptor: "S"}, front)
	}
	return parents, size == 0 || reached == g.n
}

// pageRank gives the sinks' scores to all vertices, as ours does, and like ours with a fixed
// number of iterations does not measure the change. The sinks of an undirected graph are
// isolated, and so hold just what jumped there, which spares SuiteSparse a sum that we take for them.
func (g peerGraph) pageRank(iterations int) (scores *object) {
	scores, shares, divisors := newVector[float32](g.peer), newVector[float32](g.peer), newVector[float32](g.peer)
	x := scalar[float32](g.peer, 1/algo.DefaultDamping)
	g.assign(write{out: divisors}, g.degrees)
	g.fill(write{out: divisors, accum: "GrB_TIMES_FP32"}, x)
	g.fill(write{out: divisors, accum: "GrB_MAX_FP32"}, x)
	jumped := 1 / float64(g.n)
	g.setScalar(x, jumped)
	g.fill(write{out: scores}, x)
	for range iterations {
		g.combine(write{out: shares}, "GrB_Vector_eWiseMult_BinaryOp", "GrB_DIV_FP32", scores, divisors)
		jumped = (1 - algo.DefaultDamping + algo.DefaultDamping*jumped*float64(g.sinks)) / float64(g.n)
		g.setScalar(x, jumped)
		g.fill(write{out: scores}, x)
		g.combine(write{out: scores, accum: "GrB_PLUS_FP32"}, "GrB_mxv", "GxB_PLUS_SECOND_FP32", g.a, shares)
	}
	return scores
}

// deltaStep settles one band of distances at a time: light edges until nothing improves,
// and then heavy edges once. A vertex that is not reached stays at infinity.
func (p *peer) deltaStep(a *object, source int, delta float64) (distances *object) {
	distances, front, offers := newVector[float32](p), newVector[float32](p), newVector[float32](p)
	better, open, settled := newVector[bool](p), newVector[bool](p), newVector[bool](p)
	light, heavy := newMatrix[float32](p), newMatrix[float32](p)
	limit, yes, no := scalar[float32](p, delta), scalar[bool](p, 1), scalar[bool](p, 0)
	p.keep(write{out: light}, "GrB_VALUELE_FP32", a, limit)
	p.keep(write{out: heavy}, "GrB_VALUEGT_FP32", a, limit)
	for _, v := range []*object{front, offers, better, settled} {
		p.setForm(v, sparseForm)
	}
	p.setForm(open, bitmapForm)
	p.fill(write{out: distances}, scalar[float32](p, math.Inf(1)))
	p.setAt(distances, source, 0)
	p.setAt(open, source, 1)
	relax := func(edges *object) {
		p.combine(write{out: offers}, "GrB_vxm", "GrB_MIN_PLUS_SEMIRING_FP32", front, edges)
		p.combine(write{out: better}, "GrB_Vector_eWiseMult_BinaryOp", "GrB_LT_FP32", offers, distances)
		p.keep(write{out: better}, "GrB_VALUENE_BOOL", better, no)
		p.assign(write{out: distances, mask: better, descriptor: "S"}, offers)
		p.fill(write{out: open, mask: better, descriptor: "S"}, yes)
	}
	nothing := newVector[bool](p)
	for band := 1.0; p.count(open) > 0; band++ {
		p.setScalar(limit, band*delta)
		p.clear(settled)
		p.clear(front)
		p.assign(write{out: front, mask: open, descriptor: "S"}, distances)
		p.keep(write{out: front}, "GrB_VALUELT_FP32", front, limit)
		for p.count(front) > 0 {
			p.fill(write{out: settled, mask: front, descriptor: "S"}, yes)
			relax(light)
			p.keep(write{out: front, mask: better, descriptor: "RS"}, "GrB_VALUELT_FP32", offers, limit)
		}
		p.assign(write{out: front, mask: settled, descriptor: "RS"}, distances)
		relax(heavy)
		p.assign(write{out: open, mask: settled, descriptor: "S"}, nothing)
	}
	return distances
}

// sampledLevels is how far the search before FastSV goes, as in ours.
const sampledLevels = 12

// fastSV names each vertex's component. SuiteSparse does the products, and plain loops over
// its vectors' own arrays do the hooking and shortcutting. With searchFirst, a search from
// the hub stands in for LAGraph's sampling, which is C code outside the library.
func (g peerGraph) fastSV(searchFirst bool) []int32 {
	parent := host.Tabulate(g.n, func(v int) int32 { return int32(v) })
	grandparents, offers := newVector[int32](g.peer), newVector[int32](g.peer)
	product := write{out: offers, accum: "GrB_MIN_INT32"}
	if searchFirst {
		hub := 0
		for v := range g.n {
			if g.onHost.Degree(v) > g.onHost.Degree(hub) {
				hub = v
			}
		}
		if found, complete := g.search(hub, true, sampledLevels); complete {
			members, _, err := entriesOf[int32](g.peer, found)()
			g.fail(err)
			for _, v := range members {
				parent[v] = int32(members[0])
			}
			product.mask, product.descriptor = found, "SC"
		}
	}
	for _, v := range []*object{grandparents, offers} {
		g.fill(write{out: v}, scalar[int32](g.peer, 0))
		g.do(write{out: v}, "GrB_Vector_apply_IndexOp_INT32", g.get("GrB_ROWINDEX_INT32"), v.Handle, 0)
		g.inPlace(v, func(values []int32) { copy(values, parent) })
	}
	for changed := true; changed && g.err == nil; {
		g.combine(product, "GrB_mxv", "GrB_MIN_SECOND_SEMIRING_INT32", g.a, grandparents)
		changed = false
		g.inPlace(offers, func(offer []int32) {
			g.inPlace(grandparents, func(grandparent []int32) {
				for v, lowest := range offer {
					if lowest < grandparent[v] {
						changed = true
						parent[parent[v]] = min(parent[parent[v]], lowest)
					}
					parent[v] = min(parent[v], lowest, grandparent[v])
				}
				for v := range grandparent {
					changed = changed || grandparent[v] != parent[parent[v]]
					grandparent[v] = parent[parent[v]]
				}
			})
		})
	}
	return parent
}

// inPlace lends out the values of an int32 vector that has every entry, without a copy.
func (p *peer) inPlace(v *object, use func([]int32)) {
	var values unsafe.Pointer
	var bytes uintptr
	p.call("GxB_Vector_unpack_Full", v.Handle, uintptr(unsafe.Pointer(&values)), uintptr(unsafe.Pointer(&bytes)), 0, 0)
	if p.err == nil {
		use(unsafe.Slice((*int32)(values), p.n))
	}
	p.call("GxB_Vector_pack_Full", v.Handle, uintptr(unsafe.Pointer(&values)), bytes, 0, 0)
}

// triangles sums C<L> = L U', the lower and upper triangles of A.
func (g peerGraph) triangles(byDegree bool) int {
	a, zero := g.a, scalar[int64](g.peer, 0)
	if byDegree {
		order := everyIndex(g.n)
		slices.SortFunc(order, func(u, v int) int { return cmp.Or(g.onHost.Degree(u)-g.onHost.Degree(v), u-v) })
		a = newMatrix[bool](g.peer)
		g.call("GrB_Matrix_extract", a.Handle, 0, 0, g.a.Handle,
			uintptr(unsafe.Pointer(&order[0])), uintptr(g.n), uintptr(unsafe.Pointer(&order[0])), uintptr(g.n), 0)
	}
	lower, upper, c := newMatrix[bool](g.peer), newMatrix[bool](g.peer), newMatrix[int64](g.peer)
	g.keep(write{out: lower}, "GrB_TRIL", a, zero)
	g.keep(write{out: upper}, "GrB_TRIU", a, zero)
	g.combine(write{out: c, mask: lower, descriptor: "ST1"}, "GrB_mxm", "GxB_PLUS_PAIR_INT64", lower, upper)
	return int(reduce[int64](g.peer, "GrB_PLUS_MONOID_INT64", c))
}
