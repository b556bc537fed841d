// Widest finds how much can be carried from a graph's first vertex to each other along a single path, when a
// weight is an edge's capacity. A path is as wide as its narrowest edge, so the semiring is max-min.
//
//	go run ./examples/graphs/widest [GRAPH]
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/warpblas/warpblas/examples/graphs/internal/demo"
	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/graphio"
	sr "github.com/warpblas/warpblas/semiring"
)

func main() { demo.Main("grid:4", widest) }

func widest(ctx context.Context, g *graphio.Graph[float64], out io.Writer) error {
	eng, n := g.Matrix.Engine(), g.Labels.Len()
	width, front := gb.NewVector[float64](eng, n), gb.NewVector[float64](eng, n)
	if err := front.SetAt(0, math.Inf(1)); err != nil {
		return err
	}
	maxMin := sr.New(sr.Maximum[float64], sr.Min[float64])
	_, err := gb.Propagate(ctx, width, front, maxMin, g.Matrix, gb.PropagateOptions[float64]{BestFirst: true})
	for v, w := range width.All() {
		fmt.Fprintf(out, "%s: %v\n", g.Labels.Name(v), w)
	}
	return errors.Join(err, width.Err())
}
