package graphio

import (
	"context"
	"fmt"
	"slices"

	gb "github.com/warpblas/warpblas/graphblas"
)

// Subgraph returns the graph that some vertices induce: those, with their labels, and the edges among them, loops included.
// The vertices keep their order in g, and a repeat counts once. Its time follows their edges. The caller frees its matrix.
func (g *Graph[T]) Subgraph(ctx context.Context, vertices []int) (*Graph[T], error) {
	if g == nil || g.Matrix == nil {
		return nil, fmt.Errorf("%w: the graph has no matrix", gb.ErrArgument)
	}
	if n, _ := g.Matrix.Dims(); g.Labels != nil && g.Labels.Len() != n {
		return nil, fmt.Errorf("%w: the graph has %d vertices and %d labels", gb.ErrShape, n, g.Labels.Len())
	}
	vertices = slices.Compact(slices.Sorted(slices.Values(vertices)))
	part := &Graph[T]{Matrix: gb.NewMatrix[T](g.Matrix.Engine(), len(vertices), len(vertices)), Directed: g.Directed, Weighted: g.Weighted}
	err := part.Matrix.WithContext(ctx).Set(gb.Extract(g.Matrix, gb.List(vertices...), gb.List(vertices...)))
	if err == nil && g.Matrix.MarkedSymmetric() {
		err = part.Matrix.MarkSymmetric()
	}
	if err == nil && g.Labels != nil {
		part.Labels, err = g.Labels.Subset(vertices)
	}
	if err != nil {
		part.Matrix.Free()
		return nil, err
	}
	return part, nil
}
