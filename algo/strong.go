package algo

// Strongly connected components by propagating minima. Each vertex has a distinct priority, and
// the lowest is propagated forwards and then backwards along the edges. A vertex that gets the
// same one both ways is in the component of that priority's owner. The other vertices stay open
// for the next round.

import (
	"context"

	gb "github.com/warpblas/warpblas/graphblas"
	sr "github.com/warpblas/warpblas/semiring"
)

// StrongComponents names each vertex's strongly connected component by its lowest
// vertex. Weights and self-loops make no difference. A sink or an isolated vertex
// is a component of its own. In a symmetric graph these are the weak components.
//
// Vertices that lie before or after all cycles are trimmed first.
// Every other vertex learns the lowest priority that reaches it, and the lowest that it
// reaches. Where the two are equal, it is in that priority's component. An edge
// whose ends learned different things is in no component and is dropped, and the
// rest go round again (Alabandi, Sands, Biros and Burtscher, SC 2023). Scrambled
// priorities keep the rounds few on chains whose vertices are numbered in order.
func StrongComponents[W Weight](ctx context.Context, g *Graph[W], opts Options) (*gb.Vector[int], error) {
	r := g.start(ctx, opts.Progress)
	defer r.end()
	if g.symmetric(r) {
		return WeakComponents(ctx, g, opts)
	}
	priority := vectorOf(r, scrambled(eachVertex[uint32](), scramble))
	edges := matrixOf(r, ones[uint8](g.Matrix()))
	forward, backward := vectorOf(r, priority), vectorOf(r, priority)

	// open has the vertices whose component is not yet known, each with its forward and backward
	// minima packed together.
	trimmed := newVector[int32](r)
	trim(r, trimmed, edges)
	trim(r, trimmed, edges.T())
	open := vectorOf(r, gb.Masked(gb.Const[uint64](0), trimmed.Pattern().Not()))
	set(r, edges, edgesWhere(edges, sr.Equal, open))
	for r.count(open) > 0 && r.step(r.n-r.count(open), r.n) {
		spreadLowest(r, forward, priority, open, edges)
		spreadLowest(r, backward, priority, open, edges.T())
		set(r, open, where(pack(forward, backward), gb.EWiseMult(sr.NotEqual, forward, backward)))
		set(r, edges, edgesWhere(edges, sr.Equal, open))
	}

	leader := vectorOf(r, scrambled(forward, unscramble))
	lowest := vectorOf(r, gb.Scatter(sr.Minimum, r.n, leader, ownIndex[int](leader)))
	return result(r, vectorOf(r, gb.Gather(lowest, leader)))
}

// trim adds to trimmed the vertices that no cycle of the others leads to, in topological order.
func trim(r *run, trimmed *gb.Vector[int32], edges gb.Expr[uint8]) {
	left := trimmed.Pattern().Not()
	entering := vectorOf(r, orZero(gb.VxM(sr.PlusPair[int32], gb.Masked(gb.Const[int32](1), left), edges)))
	first := vectorOf(r, gb.Masked(gb.Select(sr.ValueEqual, entering, 0), left))
	defer r.free(entering, first)
	propagate(r, nil, entering, first, sr.PlusPair[int32], edges, gb.PropagateOptions[int32]{Update: sr.Minus[int32], Keep: sr.ValueEqual[int32], Levels: trimmed})
}

const (
	// Pointer jumping starts after stepsBeforeJump steps, which is more than a small-world graph
	// takes.
	stepsBeforeJump = 32
	// A jump visits every open vertex. It is worth that if it adds one in jumpRatio of them to
	// the frontier.
	jumpRatio = 64
)

// spreadLowest sets best, at each open vertex, to the lowest priority that reaches it. On long chains it also does pointer
// jumping: a vertex takes the best priority of the vertex that owns its own best, since whatever
// reaches that owner reaches it too. The wait between jumps doubles while they gain little.
func spreadLowest(r *run, best, priority *gb.Vector[uint32], open *gb.Vector[uint64], edges gb.Expr[uint8]) {
	frontier, jumped := vectorOf(r, gb.Masked(priority, open.Pattern())), newVector[uint32](r)
	defer r.free(frontier, jumped)
	set(r, best.Accum(sr.Second), frontier)
	owner := gb.Masked(scrambled(best, unscramble), open.Pattern())
	for wait := stepsBeforeJump; ; {
		propagate(r, nil, best, frontier, sr.MinFirst, edges, gb.PropagateOptions[uint32]{MaxSteps: wait})
		before := r.count(frontier)
		if before == 0 {
			return
		}
		set(r, jumped, gb.Gather(best, owner))
		set(r, frontier.Accum(sr.Min), where(jumped, gb.EWiseMult(sr.Less, jumped, best)))
		set(r, best.Accum(sr.Min), jumped)
		if wait *= 2; r.count(frontier)-before >= max(r.count(open)/jumpRatio, 1) {
			wait = 2
		}
	}
}
