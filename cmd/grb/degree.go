package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/warpblas/warpblas/algo"
	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/internal/testing/verify"
	sr "github.com/warpblas/warpblas/semiring"
)

func (a *app) degreeCommand() *cobra.Command {
	var weighted bool
	cmd := a.graphCommand("degree", "The edges out of and into each vertex", func(r *run) error {
		if weighted {
			return withGraph(staysOnCPU, writeWeightedDegrees)(r)
		}
		return withGraph(staysOnCPU, func(r graphRun[bool]) error {
			out, err := r.graph.OutDegrees(r.ctx)
			if err != nil {
				return err
			}
			in, err := r.graph.InDegrees(r.ctx)
			if err != nil {
				return err
			}
			return writeDegrees(r, out, in)
		})(r)
	})
	cmd.Flags().BoolVar(&weighted, "weighted", false, "add up the edges' weights")
	return cmd
}

func writeWeightedDegrees(r graphRun[float64]) error {
	a, n := r.graph.Matrix(), r.graph.Vertices()
	out, in := gb.NewVector[float64](r.engine, n), gb.NewVector[float64](r.engine, n)
	if err := out.WithContext(r.ctx).Set(gb.EWiseAdd(sr.First, gb.ReduceRows(sr.Sum, a), gb.Const(0.0))); err != nil {
		return err
	}
	if err := in.WithContext(r.ctx).Set(gb.EWiseAdd(sr.First, gb.ReduceCols(sr.Sum, a), gb.Const(0.0))); err != nil {
		return err
	}
	return writeDegrees(r, out, in)
}

// writeDegrees checks and writes them. --top takes the highest out-degrees.
func writeDegrees[T sr.Number, W algo.Weight](r graphRun[W], out, in *gb.Vector[T]) error {
	vertices, leaving, outErr := out.Tuples()
	entering, inErr := in.FullValues()
	if err := errors.Join(outErr, inErr); err != nil {
		return err
	}
	if err := r.checkResult(func(host *verify.Graph) (string, error) { return verify.Degrees(host, leaving, entering) }); err != nil {
		return err
	}
	columns := []column{r.vertexColumn("vertex", vertices), valueColumn("out", leaving), valueColumn("in", entering)}
	return r.write(table{rows: len(vertices), columns: columns, rankBy: 1})
}
