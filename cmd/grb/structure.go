package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/warpblas/warpblas/algo"
	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/internal/testing/verify"
	sr "github.com/warpblas/warpblas/semiring"
)

// perVertex is the body of a command whose algorithm has no parameters.
func perVertex[T sr.Number](
	name string,
	compute func(context.Context, *algo.Graph[bool], algo.Options) (*gb.Vector[T], error),
	test func(*verify.Graph, []T) (string, error),
) func(graphRun[bool]) error {
	return func(r graphRun[bool]) error {
		result, err := compute(r.ctx, r.graph, r.options())
		if err != nil {
			return err
		}
		return writeVertices(r, name, result, test)
	}
}

func (a *app) componentsCommand() *cobra.Command {
	var strong bool
	cmd := a.groupCommand("components", "Connected components, each named by its first vertex", withGraph(onePass, func(r graphRun[bool]) error {
		compute, test := algo.WeakComponents[bool], (*verify.Graph).WeakComponents
		if strong {
			compute, test = algo.StrongComponents[bool], (*verify.Graph).StrongComponents
		}
		names, err := compute(r.ctx, r.graph, r.options())
		if err != nil {
			return err
		}
		return writeGroups(r, "component", names, test)
	}))
	cmd.Flags().BoolVar(&strong, "strong", false, "respect the direction of edges")
	return cmd
}

func (a *app) labelpropCommand() *cobra.Command {
	var iterations int
	cmd := a.groupCommand("labelprop", "Communities by label propagation", withGraph(intersections, func(r graphRun[bool]) error {
		unsettled := false
		labels, err := algo.PropagateLabels(r.ctx, r.graph, algo.PropagateLabelsOptions{
			Iterations: iterations, Progress: r.progress, Unsettled: func() { unsettled = true },
		})
		if err != nil {
			return err
		}
		if unsettled {
			r.warn(fmt.Sprintf("labels still changed in round %d, the last; more --iterations may settle them, unless they swap forever", iterations))
		}
		return writeGroups(r, "label", labels, func(host *verify.Graph, labels []int) (string, error) {
			return host.Labels(iterations, labels)
		})
	}))
	cmd.Flags().IntVar(&iterations, "iterations", algo.DefaultLabelIterations, "vote `N` times")
	cmd.PreRunE = func(*cobra.Command, []string) error { return requireAtLeast(cmd, "iterations", iterations, 1) }
	return cmd
}

func (a *app) trianglesCommand() *cobra.Command {
	var total bool
	cmd := a.graphCommand("triangles", "Triangles at each vertex, ignoring direction", withGraph(intersections, func(r graphRun[bool]) error {
		if !total {
			return perVertex("triangles", algo.Triangles[bool], (*verify.Graph).Triangles)(r)
		}
		count, err := algo.TriangleCount(r.ctx, r.graph, r.options())
		if err == nil {
			err = r.checkResult(func(host *verify.Graph) (string, error) { return host.TriangleTotal(count) })
		}
		if err != nil {
			return err
		}
		return r.writeScalar("triangles", count)
	}))
	cmd.Flags().BoolVar(&total, "total", false, "write only the number of triangles in the graph")
	return cmd
}

func (a *app) lccCommand() *cobra.Command {
	return a.graphCommand("lcc", "Local clustering coefficients",
		withGraph(intersections, perVertex("lcc", algo.Clustering[bool], (*verify.Graph).Clustering)))
}

func (a *app) kcoreCommand() *cobra.Command {
	return a.graphCommand("kcore", "Core numbers, ignoring direction",
		withGraph(severalPasses, perVertex("core", algo.Cores[bool], (*verify.Graph).Cores)))
}

func (a *app) ktrussCommand() *cobra.Command {
	var k int
	cmd := a.graphCommand("ktruss", "The edges of the k-truss, with their triangles", withGraph(intersections, func(r graphRun[bool]) error {
		truss, err := algo.Truss(r.ctx, r.graph, k, r.options())
		if err != nil {
			return err
		}
		return writeEdges(r, "support", truss, false, func(host *verify.Graph, edges []verify.Edge) (string, error) {
			return host.Truss(k, edges)
		})
	}))
	cmd.Flags().IntVar(&k, "k", 0, "keep the edges that lie in `K`-2 triangles of kept edges (required)")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		return errors.Join(requireFlag(cmd, "k"), requireAtLeast(cmd, "k", k, 2))
	}
	return cmd
}

func (a *app) msfCommand() *cobra.Command {
	return a.graphCommand("msf", "A minimum spanning forest, ignoring direction", withGraph(severalPasses, func(r graphRun[float64]) error {
		forest, err := algo.SpanningForest(r.ctx, r.graph, r.options())
		if err != nil {
			return err
		}
		return writeEdges(r, "weight", forest, true, (*verify.Graph).SpanningForest)
	}))
}
