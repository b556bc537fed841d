package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/warpblas/warpblas/algo"
	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/graphio"
	"github.com/warpblas/warpblas/internal/testing/verify"
	sr "github.com/warpblas/warpblas/semiring"
)

// choice is the flags that say which vertices a subgraph has.
type choice struct {
	around  repeated
	depth   int
	reverse bool
	keep    string
}

func (a *app) subgraphCommand() *cobra.Command {
	var opts graphio.WriteOptions
	var c choice
	cmd, s := a.graphFileCommand("subgraph GRAPH", "Write the graph that some vertices induce, with their labels", func(r *run) error {
		name := cmp.Or(r.outputFile, "-")
		if c.keep != "" && (sameFile(c.keep, name) || sameFile(c.keep, opts.Vertices)) {
			return usagef("the output would replace the input %s", c.keep)
		}
		return r.convert(name, opts, func(n *native) (*native, error) {
			if !n.isGraph {
				return nil, fmt.Errorf("%s is not a square matrix, and so no graph", r.args[0])
			}
			return n.induced(c)
		})
	})
	cmd.Flags().StringVarP(&s.outputFile, "output", "o", "", "the `FILE` to write, in any format that convert writes (required)")
	cmd.Flags().Var(&c.around, "around", "keep the vertices that this `VERTEX` reaches; it may be repeated")
	cmd.Flags().IntVar(&c.depth, "depth", 1, "reach along at most `K` out-edges")
	cmd.Flags().BoolVar(&c.reverse, "reverse", false, "reach against the edges")
	cmd.Flags().StringVar(&c.keep, "keep", "", "keep the vertices that `FILE` lists, one a line")
	s.addCheckFlag(cmd.Flags())
	addWriteFlags(cmd, s, &opts)
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if (c.keep == "") == (len(c.around) == 0) || c.keep != "" && (c.reverse || cmd.Flags().Changed("depth")) {
			return errors.New("subgraph needs either --around, with any --depth and --reverse, or --keep")
		}
		return cmp.Or(requireFlag(cmd, "output"), requireAtLeast(cmd, "depth", c.depth, 0))
	}
	return cmd
}

func induce[T sr.Scalar](r *run, g *graphio.Graph[T], c choice) (*graphio.Graph[T], error) {
	r.labels = g.Labels
	r.enter("compute")
	var vertices []int
	var err error
	if c.keep != "" {
		vertices, err = r.listedVertices(c.keep)
	} else {
		vertices, err = r.neighbourhood(g.Labels.Len(), gb.Apply(sr.One[uint8, T], g.Matrix), c)
	}
	if err != nil {
		return nil, err
	}
	part, err := g.Subgraph(r.ctx, vertices)
	if err != nil || !r.check {
		return part, err
	}
	r.enter("check")
	named := make([]int, part.Labels.Len())
	for v := range named {
		named[v], _ = g.Labels.Index(part.Labels.Name(v))
	}
	method, err := verify.Induced(g.Matrix, part.Matrix, named)
	if err == nil {
		r.notef("check passed: %s", method)
	}
	return part, err
}

// listedVertices reads a file as --vertices does: as the vertices of a graph, here one without edges.
func (r *run) listedVertices(file string) ([]int, error) {
	opts := graphio.Options{Format: graphio.EdgeList, Vertices: file, Encoding: r.read.Encoding, Comments: r.read.Comments}
	list, err := graphio.Read(r.ctx, strings.NewReader(""), "--keep", opts)
	if err != nil {
		return nil, err
	}
	vertices := make([]int, list.Rows)
	for k := range vertices {
		if vertices[k], err = r.vertex(list.RowLabels().Name(k)); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
	}
	return vertices, nil
}

func (r *run) neighbourhood(n int, edges gb.Expr[uint8], c choice) ([]int, error) {
	sources, err := r.vertices(c.around)
	if err != nil {
		return nil, err
	}
	pattern := gb.NewMatrix[uint8](r.engine, n, n)
	defer pattern.Free()
	if err := pattern.WithContext(r.ctx).Set(edges); err != nil {
		return nil, err
	}
	graph, err := algo.NewGraph(pattern, algo.Directed)
	if err != nil {
		return nil, err
	}
	search, err := algo.BFSFrom(r.ctx, graph, sources, algo.SearchOptions{Limit: new(float64(c.depth)), Reverse: c.reverse, Progress: r.progress})
	if err != nil {
		return nil, err
	}
	if err := (graphRun[uint8]{r, r.ctx, graph}).checkResult(func(host *verify.Graph) (string, error) {
		levels, err := verify.Dense(search.Levels, math.Inf(1))
		if err != nil {
			return "", err
		}
		return host.Search(verify.Search{Sources: sources, Reverse: c.reverse, Limit: new(float64(c.depth))}, levels, nil)
	}); err != nil {
		return nil, err
	}
	vertices, _, err := search.Levels.Tuples()
	return vertices, err
}
