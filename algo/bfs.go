package algo

// Breadth-first search, level by level. The next frontier is the product of the frontier and the
// adjacency matrix, masked by the vertices that have no level yet.

import (
	"context"

	gb "github.com/warpblas/warpblas/graphblas"
	sr "github.com/warpblas/warpblas/semiring"
)

// BFSOptions are the options of [BFS].
type BFSOptions struct {
	// Parents asks for the search tree as well as the levels.
	Parents bool
	// Progress, which may be nil, counts the vertices reached.
	Progress Progress
}

// Search is the result of [BFS]. Only the vertices reached have entries.
type Search struct {
	_ extensible
	// Levels holds the number of edges on a shortest path from the source. Its
	// 32 bits fit any graph, and halve the memory that a search moves.
	Levels *gb.Vector[int32]
	// Parents, if asked for, holds the vertex before each on some such path. The
	// source is its own parent. See [Path].
	Parents *gb.Vector[int]
}

// BFS searches breadth-first from source, along out-edges. Weights, zero or not,
// and self-loops make no difference. A sink or an isolated source reaches only itself.
//
// Each level is one masked product, which pushes from a small frontier and pulls
// into a large one: the direction-optimised search of Beamer, Asanović and
// Patterson (SC 2012), in the form of Yang, Buluç and Owens (ICPP 2018).
func BFS[W Weight](ctx context.Context, g *Graph[W], source int, opts BFSOptions) (Search, error) {
	return BFSFrom(ctx, g, []int{source}, SearchOptions{Parents: opts.Parents, Progress: opts.Progress})
}

// searchLevels takes at most so many steps, or any number if that is zero, and reports whether the search finished.
func searchLevels[T any](r *run, a gb.Expr[T], source int, levels *gb.Vector[int32], steps int) bool {
	frontier := single(r, source, true)
	propagate(r, new(int), nil, frontier, sr.AnyPair, a, gb.PropagateOptions[bool]{Levels: levels, MaxSteps: steps})
	return r.count(frontier) == 0
}
