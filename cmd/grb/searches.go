package main

import (
	"cmp"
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
var breadthFirst = algo.BFSFrom[bool]

// searchFlags are the flags of bfs and sssp.
type searchFlags struct {
	sources          repeated
	target           string
	parents, reverse bool
	hasTarget        bool
	// limit is nil unless it was given.
	limit *float64
}

// addTo adds the flags. limit returns the value of the one that is named, which the caller has added.
func (f *searchFlags) addTo(cmd *cobra.Command, limitFlag string, limit func() (float64, error)) *cobra.Command {
	cmd.Flags().Var(&f.sources, "source", "the `VERTEX` to start from (required); repeat it to start from the nearest of several")
	cmd.Flags().StringVar(&f.target, "target", "", "write only the path to this `VERTEX`, in order")
	cmd.Flags().BoolVar(&f.parents, "parents", false, "add each vertex's predecessor; a source is its own")
	cmd.Flags().BoolVar(&f.reverse, "reverse", false, "go against the edges")
	cmd.PreRunE = func(*cobra.Command, []string) (err error) {
		if f.hasTarget = cmd.Flags().Changed("target"); cmd.Flags().Changed(limitFlag) {
			f.limit = new(float64)
			*f.limit, err = limit()
		}
		return cmp.Or(requireFlag(cmd, "source"), err)
	}
	return cmd
}

// resolve finds the vertices that the flags name.
func (f *searchFlags) resolve(r *run) (sources []int, opts algo.SearchOptions, err error) {
	opts = algo.SearchOptions{Parents: f.parents || f.hasTarget, Reverse: f.reverse, Limit: f.limit, Progress: r.progress}
	if sources, err = r.vertices(f.sources); err == nil && f.hasTarget {
		opts.Targets, err = r.vertices([]string{f.target})
	}
	return sources, opts, err
}

// isWhole reports whether a search goes from one source to the end, along the edges.
func isWhole(sources []int, opts algo.SearchOptions) bool {
	return len(sources) == 1 && !opts.Reverse && opts.Limit == nil && opts.Targets == nil
}

func checkSearch[T sr.Number](host *verify.Graph, sources []int, opts algo.SearchOptions, weighted bool, result *gb.Vector[T], tree *gb.Vector[int]) (string, error) {
	distances, parents, err := verify.Tree(result, math.Inf(1), tree)
	switch {
	case err != nil:
		return "", err
	case weighted && isWhole(sources, opts):
		return verify.Distances(host, sources[0], distances, parents)
	}
	return host.Search(verify.Search{Sources: sources, Targets: opts.Targets, Weighted: weighted, Reverse: opts.Reverse, Limit: opts.Limit}, distances, parents)
}

func (a *app) bfsCommand() *cobra.Command {
	var f searchFlags
	var depth int
	cmd := a.graphCommand("bfs", "Levels of a breadth-first search along out-edges", withGraph(onePass, func(r graphRun[bool]) error {
		sources, opts, err := f.resolve(r.run)
		if err != nil {
			return err
		}
		search, err := breadthFirst(r.ctx, r.graph, sources, opts)
		if err != nil {
			return err
		}
		err = r.checkResult(func(host *verify.Graph) (string, error) {
			if !isWhole(sources, opts) {
				return checkSearch(host, sources, opts, false, search.Levels, search.Parents)
			}
			levels, parents, err := verify.Tree(search.Levels, verify.Absent, search.Parents)
			if err != nil {
				return "", err
			}
			return host.Levels(sources[0], levels, parents)
		})
		if err != nil {
			return err
		}
		return writeSearch(r.run, f, opts.Targets, "level", search.Levels, search.Parents)
	}))
	cmd.Flags().IntVar(&depth, "depth", 0, "go no further than level `K`")
	return f.addTo(cmd, "depth", func() (float64, error) { return float64(depth), requireAtLeast(cmd, "depth", depth, 0) })
}

func (a *app) ssspCommand() *cobra.Command {
	var f searchFlags
	var within float64
	cmd := a.graphCommand("sssp", "Shortest distances along out-edges", withGraph(twoPasses, func(r graphRun[float64]) error {
		sources, opts, err := f.resolve(r.run)
		if err != nil {
			return err
		}
		paths, err := algo.ShortestPathsFrom[float64](r.ctx, r.graph, sources, opts)
		if err != nil {
			return err
		}
		err = r.checkResult(func(host *verify.Graph) (string, error) {
			return checkSearch(host, sources, opts, true, paths.Distances, paths.Parents)
		})
		if err != nil {
			return err
		}
		return writeSearch(r.run, f, opts.Targets, "distance", paths.Distances, paths.Parents)
	}))
	cmd.Flags().Float64Var(&within, "within", 0, "go no further than this `DISTANCE`")
	return f.addTo(cmd, "within", func() (float64, error) {
		if math.IsNaN(within) {
			return 0, errors.New("--within must be a number")
		}
		return within, nil
	})
}

// writeSearch writes a row for each vertex reached, or for each on the path to --target.
func writeSearch[T sr.Number](r *run, f searchFlags, targets []int, name string, result *gb.Vector[T], tree *gb.Vector[int]) error {
	vertices, _, err := result.Tuples()
	if err == nil && f.hasTarget {
		vertices, err = algo.Path(tree, targets[0])
	}
	if errors.Is(err, algo.ErrNoPath) {
		within := ""
		if f.limit != nil {
			within = fmt.Sprint(" within ", *f.limit)
		}
		return fmt.Errorf("%s has no path from %q to %q%s", r.args[0], &f.sources, f.target, within)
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
