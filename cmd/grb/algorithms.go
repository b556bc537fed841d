package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/warpblas/warpblas/algo"
	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/internal/testing/verify"
	sr "github.com/warpblas/warpblas/semiring"
)

// Rough amounts of work for each entry, as run.workPerEntry counts it.
const (
	staysOnCPU     = 0 // less than moving the graph to a GPU would take
	onePass        = 0.3
	twoPasses      = 0.6
	severalPasses  = 1
	intersections  = 2
	manyPasses     = 10
	searchesOfEach = 100 // a search from every vertex
)

// algorithmCommands lists the commands that run an algorithm, in alphabetical order.
func algorithmCommands(a *app) []*cobra.Command {
	return []*cobra.Command{
		a.betweennessCommand(),
		a.bfsCommand(),
		a.closenessCommand(),
		a.communitiesCommand(),
		a.componentsCommand(),
		a.degreeCommand(),
		a.eigenvectorCommand(),
		a.hitsCommand(),
		a.katzCommand(),
		a.kcoreCommand(),
		a.ktrussCommand(),
		a.labelpropCommand(),
		a.lccCommand(),
		a.msfCommand(),
		a.pageRankCommand(),
		a.similarityCommand(),
		a.ssspCommand(),
		a.trianglesCommand(),
		a.walksCommand(),
	}
}

// graphRun is a run whose graph is loaded.
type graphRun[W algo.Weight] struct {
	*run
	// ctx is for the algorithm alone. It is also cancelled when a GPU takes over from the CPU.
	ctx   context.Context
	graph *algo.Graph[W]
}

// withGraph returns a command's body that loads the graph and passes it to body. The weights are loaded unless W is bool.
func withGraph[W algo.Weight](workPerEntry float64, body func(graphRun[W]) error) func(*run) error {
	return func(r *run) error {
		r.workPerEntry = workPerEntry
		loaded, err := loadGraph[W](r)
		if err != nil {
			return err
		}
		err = computeOrMove(r, loaded.Matrix, func(ctx context.Context, m *gb.Matrix[W]) error {
			graph, err := algo.NewGraph(m, loaded.Directed)
			if err != nil {
				return err
			}
			return body(graphRun[W]{r, ctx, graph})
		})
		if bad, ok := errors.AsType[*algo.WeightError](err); ok {
			return fmt.Errorf("%s: the edge from %q to %q has weight %v, but weights must be %s",
				r.args[0], r.labels.Name(bad.From), r.labels.Name(bad.To), bad.Weight, bad.Want)
		}
		if cycle, ok := errors.AsType[*algo.NegativeCycleError](err); ok {
			return fmt.Errorf("%s: %s", r.args[0], cycle.Describe(func(v int) string { return strconv.Quote(r.labels.Name(v)) }))
		}
		if errors.Is(err, algo.ErrNoConvergence) {
			return fmt.Errorf("%s: %w", r.args[0], err)
		}
		return err
	}
}

// withWeightsIf is withGraph for a command that needs the weights only if asked.
func withWeightsIf(weighted bool, workPerEntry float64, with func(graphRun[float64]) error, without func(graphRun[bool]) error) func(*run) error {
	if weighted {
		return withGraph(workPerEntry, with)
	}
	return withGraph(workPerEntry, without)
}

func (r graphRun[W]) options() algo.Options { return algo.Options{Progress: r.progress} }

// checkResult runs test if --check asks for it, and reports what it compared.
func (r graphRun[W]) checkResult(test func(*verify.Graph) (string, error)) error {
	if !r.check {
		return nil
	}
	r.enter("check")
	host, err := verify.Load(r.graph.Matrix(), !r.graph.Directed())
	if err == nil {
		err = r.labels.Gather()
	}
	if err != nil {
		return err
	}
	host.Name = r.labels.Name
	method, err := test(host)
	if err == nil {
		r.notef("check passed: %s", method)
	}
	return err
}

// writeVertices checks and writes a result that has a value for every vertex.
func writeVertices[T sr.Number, W algo.Weight](r graphRun[W], name string, result *gb.Vector[T], test func(*verify.Graph, []T) (string, error)) error {
	err := r.checkResult(func(host *verify.Graph) (string, error) {
		values, err := verify.Complete[T](result)
		if err != nil {
			return "", err
		}
		return test(host, values)
	})
	if err != nil {
		return err
	}
	return writeVector(r.run, name, result)
}

// writeEdges checks and writes a result that is a set of edges.
func writeEdges[T sr.Number, W algo.Weight](r graphRun[W], name string, result *gb.Matrix[T], lowestFirst bool,
	test func(*verify.Graph, []verify.Edge) (string, error),
) error {
	err := r.checkResult(func(host *verify.Graph) (string, error) {
		edges, err := verify.Edges(result)
		if err != nil {
			return "", err
		}
		return test(host, edges)
	})
	if err != nil {
		return err
	}
	return writeMatrix(r.run, name, result, lowestFirst)
}

// writeMatrix writes a row for each pair of vertices that has a value.
func writeMatrix[T sr.Number](r *run, name string, result *gb.Matrix[T], lowestFirst bool) error {
	sources, targets, values, err := result.Tuples()
	if err != nil {
		return err
	}
	columns := []column{r.vertexColumn("source", sources), r.vertexColumn("target", targets), valueColumn(name, values)}
	return r.write(table{rows: len(values), columns: columns, rankBy: len(columns) - 1, lowestFirst: lowestFirst})
}

// requireFlag fails the command line unless it has the named flag.
func requireFlag(cmd *cobra.Command, name string) error {
	if !cmd.Flags().Changed(name) {
		return fmt.Errorf("%s needs --%s", cmd.Name(), name)
	}
	return nil
}

// requireAtLeast fails the command line if it gives the named flag too low a value.
func requireAtLeast(cmd *cobra.Command, name string, value, least int) error {
	if cmd.Flags().Changed(name) && value < least {
		return fmt.Errorf("--%s must be at least %d, not %d", name, least, value)
	}
	return nil
}
