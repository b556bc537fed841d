// Cluster ranks a graph that is split among the processes of an MPI job, and prints the five highest vertices.
//
//	go build ./examples/graphs/cluster && mpiexec -n 4 ./cluster [GRAPH]
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/warpblas/warpblas/algo"
	"github.com/warpblas/warpblas/cluster"
	"github.com/warpblas/warpblas/cuda"
	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/graphio"
)

const leaders = 5

func main() {
	log.SetFlags(0)
	c, err := cluster.Open()
	if err != nil {
		log.Fatal(err)
	}
	if err := errors.Join(rank(context.Background(), c, append(os.Args, "kron:16")[1], os.Stdout), c.Close()); err != nil {
		log.Fatal(err)
	}
}

func rank(ctx context.Context, c *cluster.Cluster, name string, out io.Writer) error {
	options := []gb.Option{gb.WithCluster(c)}
	if dev, err := cuda.Open(c.LocalRank()); err == nil {
		options = append(options, gb.WithDevice(dev))
	} else {
		log.Printf("process %d runs on the CPU: %v", c.Rank(), err)
	}
	eng := gb.NewEngine(options...)
	defer eng.Close()
	if c.Rank() > 0 {
		out = io.Discard // all make the same calls, and one prints
	}

	g, err := graphio.Load[bool](ctx, eng, name, graphio.Options{})
	if err != nil {
		return err
	}
	graph, err := algo.NewGraph(g.Matrix, g.Directed)
	if err != nil {
		return err
	}
	ranking, err := algo.PageRank(ctx, graph, algo.PageRankOptions[float64]{})
	if err != nil {
		return err
	}
	vertices, scores, err := gb.TopK(ctx, ranking.Scores, leaders)
	for k, v := range vertices {
		fmt.Fprintf(out, "%s: %.5f\n", g.Labels.Name(v), scores[k])
	}
	return err
}
