package algo

import (
	"context"
	"sync"
	"sync/atomic"

	gb "github.com/warpblas/warpblas/graphblas"
	sr "github.com/warpblas/warpblas/semiring"
)

// Weight is the set of types that an adjacency matrix may hold. A bool counts as 0 or 1.
type Weight interface{ sr.Number | ~bool }

// Names for the second argument of [NewGraph].
const (
	// Directed reads an entry (i, j) as an edge from i to j.
	Directed = true
	// Undirected reads the entries (i, j) and (j, i) together as one edge.
	Undirected = false
)

// Graph is an adjacency matrix, and what algorithms have derived from it so far:
// its transpose, degrees, symmetry, range of weights and simple graph. A nil or zero
// Graph has no vertices, and every algorithm refuses it.
type Graph[W Weight] struct {
	a        *gb.Matrix[W]
	directed bool
	lineage  *lineage
	// followed says that other graphs share the lineage.
	followed atomic.Bool

	mu      sync.Mutex
	derived *derived
}

// NewGraph returns the graph whose edges are the entries of the square matrix a,
// stored zeros included. A graph has fewer than 2^31 vertices.
//
// directed is [Directed], [Undirected], or the field of that name in a graphio.Graph.
// An undirected graph needs a symmetric matrix. Unless a is marked as such,
// NewGraph checks it and then marks it.
//
// It does not copy a, which may be written or resized between algorithms but not during
// one. The next then repeats these checks, and derives again what it needs, or after a few edits updates it.
func NewGraph[W Weight](a *gb.Matrix[W], directed bool) (*Graph[W], error) {
	return checked(&Graph[W]{a: a, directed: directed, lineage: new(lineage)})
}

func checked[W Weight](g *Graph[W]) (*Graph[W], error) {
	r := g.start(context.Background(), nil)
	defer r.end()
	if r.err != nil {
		return nil, r.err
	}
	return g, nil
}

// Matrix returns the adjacency matrix.
func (g *Graph[W]) Matrix() *gb.Matrix[W] {
	if g == nil {
		return nil
	}
	return g.a
}

// Vertices returns the number of vertices.
func (g *Graph[W]) Vertices() int {
	n, _ := g.Matrix().Dims()
	return n
}

// Directed reports whether the graph was made as a directed one.
func (g *Graph[W]) Directed() bool { return g != nil && g.directed }

// Symmetric reports whether the adjacency matrix equals its transpose.
func (g *Graph[W]) Symmetric(ctx context.Context) (bool, error) {
	r := g.start(ctx, nil)
	defer r.end()
	symmetric := g.symmetric(r)
	return symmetric && r.err == nil, r.err
}

// OutDegrees returns the number of edges that leave each vertex, a self-loop
// counting once. The vector is the graph's own: do not change or free it. It
// does not follow a later write to the matrix.
func (g *Graph[W]) OutDegrees(ctx context.Context) (*gb.Vector[int], error) {
	r := g.start(ctx, nil)
	defer r.end()
	return result(r, g.outDegree(r))
}

// InDegrees is [Graph.OutDegrees] for the edges that enter each vertex.
func (g *Graph[W]) InDegrees(ctx context.Context) (*gb.Vector[int], error) {
	r := g.start(ctx, nil)
	defer r.end()
	return result(r, r.derived.inDegrees.get(r, func() *gb.Vector[int] { return g.degreesOf(r, true) }))
}

// Free drops the vectors and matrices that the graph has derived, but not its
// adjacency matrix. The graph stays usable. No algorithm may be running on it.
func (g *Graph[W]) Free() {
	if g.Matrix() == nil {
		return
	}
	d := g.current()
	d.outDegrees.drop()
	d.inDegrees.drop()
	d.dropMatrices()
	if !g.followed.Load() {
		g.lineage.outDegrees.free()
		g.lineage.inDegrees.free()
	}
}

func (g *Graph[W]) symmetric(r *run) bool {
	return g.Matrix().MarkedSymmetric() || r.derived.symmetry.get(r, func() (equal bool) {
		if r.alive() {
			equal, r.err = gb.Equal(r.ctx, g.Matrix(), g.Matrix().T())
		}
		return equal
	})
}

func (g *Graph[W]) outDegree(r *run) *gb.Vector[int] {
	return r.derived.outDegrees.get(r, func() *gb.Vector[int] { return g.degreesOf(r, false) })
}

func degrees[T any](a gb.Expr[T]) gb.Expr[int] { return orZero(gb.ReduceRows(sr.Sum, ones[int](a))) }

// simple returns the simple graph. Its value at (i, j) is the number of directions,
// 1 or 2, in which g joins i and j.
func (g *Graph[W]) simple(r *run) *gb.Matrix[int32] {
	return r.derived.simpleEdges.get(r, func() *gb.Matrix[int32] {
		directions := g.bothWays()
		if !g.symmetric(r) {
			directions = gb.EWiseAdd(sr.Plus, ones[int32](g.Matrix()), ones[int32](g.Matrix().T()))
		}
		s := matrixOf(r, gb.Select(sr.OffDiag, directions, 0))
		r.fail(s.MarkSymmetric())
		return s
	})
}

// bothWays is the simple graph of a symmetric matrix, but with its self-loops.
func (g *Graph[W]) bothWays() gb.Expr[int32] { return gb.ApplyRight(sr.Second, g.Matrix(), int32(2)) }
