package main

import (
	"errors"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/warpblas/warpblas/algo"
	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/internal/testing/verify"
	sr "github.com/warpblas/warpblas/semiring"
)

// breadthFirst is a variable so that a test can swap in a wrong or a slow search.
var breadthFirst = algo.BFS[bool]

// searchFlags are the flags of bfs and sssp.
type searchFlags struct {
	source, target     string
	parents, hasTarget bool
}

func (f *searchFlags) addTo(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().StringVar(&f.source, "source", "", "the `VERTEX` to start from (required)")
	cmd.Flags().StringVar(&f.target, "target", "", "write only the path to this `VERTEX`, in order")
	cmd.Flags().BoolVar(&f.parents, "parents", false, "add each vertex's predecessor; the source is its own")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		f.hasTarget = cmd.Flags().Changed("target")
		return requireFlag(cmd, "source")
	}
	return cmd
}

func (f *searchFlags) endpoints(r *run) (source, target int, err error) {
	if source, err = r.vertex(f.source); err == nil && f.hasTarget {
		target, err = r.vertex(f.target)
	}
	return source, target, err
}

func (a *app) bfsCommand() *cobra.Command {
	var f searchFlags
	return f.addTo(a.graphCommand("bfs", "Levels of a breadth-first search along out-edges", withGraph(onePass, func(r graphRun[bool]) error {
		source, target, err := f.endpoints(r.run)
		if err != nil {
			return err
		}
		search, err := breadthFirst(r.ctx, r.graph, source, algo.BFSOptions{Parents: f.parents || f.hasTarget, Progress: r.progress})
		if err != nil {
			return err
		}
		err = r.checkResult(func(host *verify.Graph) (string, error) {
			levels, parents, err := verify.Tree(search.Levels, verify.Absent, search.Parents)
			if err != nil {
				return "", err
			}
			return host.Levels(source, levels, parents)
		})
		if err != nil {
			return err
		}
		return writeSearch(r.run, f, target, "level", search.Levels, search.Parents)
	})))
}

func (a *app) ssspCommand() *cobra.Command {
	var f searchFlags
	return f.addTo(a.graphCommand("sssp", "Shortest distances from one vertex", withGraph(twoPasses, func(r graphRun[float64]) error {
		source, target, err := f.endpoints(r.run)
		if err != nil {
			return err
		}
		paths, err := algo.ShortestPaths[float64](r.ctx, r.graph, source, algo.ShortestPathsOptions{Parents: f.parents || f.hasTarget, Progress: r.progress})
		if err != nil {
			return err
		}
		err = r.checkResult(func(host *verify.Graph) (string, error) {
			distances, parents, err := verify.Tree(paths.Distances, math.Inf(1), paths.Parents)
			if err != nil {
				return "", err
			}
			return verify.Distances(host, source, distances, parents)
		})
		if err != nil {
			return err
		}
		return writeSearch(r.run, f, target, "distance", paths.Distances, paths.Parents)
	})))
}

// writeSearch writes a row for each vertex reached, or for each on the path to --target.
func writeSearch[T sr.Number](r *run, f searchFlags, target int, name string, result *gb.Vector[T], tree *gb.Vector[int]) error {
	vertices, _, err := result.Tuples()
	if err == nil && f.hasTarget {
		vertices, err = algo.Path(tree, target)
	}
	if errors.Is(err, algo.ErrNoPath) {
		return fmt.Errorf("%s has no path from %q to %q", r.args[0], f.source, f.target)
	} else if err != nil {
		return err
	}
	values, err := valuesAt(result, vertices)
	columns := []column{r.vertexColumn("vertex", vertices), valueColumn(name, values)}
	if err == nil && f.parents {
		var parents []int
		parents, err = valuesAt(tree, vertices)
		columns = append(columns, r.vertexColumn("parent", parents))
	}
	if err != nil {
		return err
	}
	return r.write(table{rows: len(vertices), columns: columns, rankBy: 1, lowestFirst: true})
}

func valuesAt[T sr.Number](v *gb.Vector[T], vertices []int) ([]T, error) {
	byVertex := make([]T, v.Len())
	for vertex, value := range v.All() {
		byVertex[vertex] = value
	}
	values := make([]T, len(vertices))
	for k, vertex := range vertices {
		values[k] = byVertex[vertex]
	}
	return values, v.Err()
}
