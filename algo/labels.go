package algo

import (
	"cmp"
	"context"

	gb "github.com/warpblas/warpblas/graphblas"
	sr "github.com/warpblas/warpblas/semiring"
)

// DefaultLabelIterations is what zero stands for in [PropagateLabelsOptions].
const DefaultLabelIterations = 10

// PropagateLabelsOptions are the options of [PropagateLabels].
type PropagateLabelsOptions struct {
	// Iterations is the number of rounds. Labels need not settle: they may swap forever.
	Iterations int
	// Start gives every vertex a first label, from 0 to n-1. If it is nil each has its index.
	Start *gb.Vector[int]
	// Progress, which may be nil, counts rounds.
	Progress Progress
	// Unsettled, which may be nil, is called if the last round still changed a label.
	Unsettled func()
}

// PropagateLabels finds communities by label propagation (Raghavan, Albert and
// Kumara, 2007), in the deterministic form of LDBC Graphalytics. In each round
// every vertex takes the label most frequent among its neighbours, the lowest on a
// tie. In- and out-neighbours both vote, so a mutual one votes twice. Self-loops and
// weights make no difference, and an isolated vertex keeps its label.
//
// A round is one [gb.ModeRows].
func PropagateLabels[W Weight](ctx context.Context, g *Graph[W], opts PropagateLabelsOptions) (*gb.Vector[int], error) {
	r := g.start(ctx, opts.Progress)
	defer r.end()
	rounds := cmp.Or(opts.Iterations, DefaultLabelIterations)
	r.require(rounds > 0, "a number of iterations cannot be negative")
	label := vectorOf(r, eachVertex[int]())
	if opts.Start != nil {
		set(r, label, gb.Select(sr.ValueLess, gb.Select(sr.ValueGreaterEqual, opts.Start, 0), r.n))
		r.require(r.count(label) == r.n, "Start must give every vertex a label from 0 to %d", r.n-1)
	}

	votes, winner := matrixOf(r, gb.Cast[int](g.simple(r))), newVector[int](r)
	for round := 0; round < rounds && r.step(round, rounds); round++ {
		set(r, winner, gb.ModeRows(votes, label, gb.ModeOptions{}))
		if !reduce(r, sr.Disjunction, gb.EWiseMult(sr.NotEqual, winner, label)) {
			return result(r, label)
		}
		set(r, label.Accum(sr.Second), winner)
	}
	if r.alive() && opts.Unsettled != nil {
		opts.Unsettled()
	}
	return result(r, label)
}
