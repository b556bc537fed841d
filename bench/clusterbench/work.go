package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"time"

	"github.com/warpblas/warpblas/algo"
	"github.com/warpblas/warpblas/bench/internal/report"
	"github.com/warpblas/warpblas/cluster"
	"github.com/warpblas/warpblas/cuda"
	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/graphio"
	sr "github.com/warpblas/warpblas/semiring"
)

// measurement is one kind of work, as the first process sees it.
type measurement struct {
	Milliseconds, Bytes, Messages float64
	// Digest is a number that depends on the whole result.
	Digest float64
}

const iterations = 20

// job returns an algorithm's result, and a function that digests and frees it.
type job func(ctx context.Context, g *algo.Graph[bool], source int) (digest func() (float64, error), err error)

func digestOf[T sr.Number](v *gb.Vector[T], err error) (func() (float64, error), error) {
	return func() (float64, error) {
		defer v.Free()
		return gb.Reduce(sr.Sum, gb.EWiseMult(sr.Times, gb.Cast[float64](v), gb.Cast[float64](gb.ApplyIndexed(sr.RowIndex[int, T], v, 1))))
	}, err
}

var jobs = map[string]job{
	"pagerank": func(ctx context.Context, g *algo.Graph[bool], _ int) (func() (float64, error), error) {
		ranking, err := algo.PageRank(ctx, g, algo.PageRankOptions[float64]{Iterations: iterations})
		return digestOf(ranking.Scores, err)
	},
	"bfs": func(ctx context.Context, g *algo.Graph[bool], source int) (func() (float64, error), error) {
		search, err := algo.BFS(ctx, g, source, algo.BFSOptions{})
		return digestOf(search.Levels, err)
	},
	"components": func(ctx context.Context, g *algo.Graph[bool], _ int) (func() (float64, error), error) {
		return digestOf(algo.WeakComponents(ctx, g, algo.Options{}))
	},
	"triangles": func(ctx context.Context, g *algo.Graph[bool], _ int) (func() (float64, error), error) {
		g.Free()
		total, err := algo.TriangleCount(ctx, g, algo.Options{})
		return func() (float64, error) { return float64(total), nil }, err
	},
}

// work is one process of a job. The kind "traffic" counts what a PageRank iteration and a search receive.
func work(o options, kinds []string, alone bool, out io.Writer) (err error) {
	var c *cluster.Cluster
	if !alone {
		if c, err = cluster.Open(); err != nil {
			return err
		} else if c.Rank() > 0 {
			out = io.Discard
		}
		defer func() { err = errors.Join(err, c.Close()) }()
	}
	var received measurement
	settings := []gb.Option{gb.WithCluster(c), gb.WithThreads(o.threads)}
	runsOf := map[string]int{"pagerank": 5, "bfs": 21, "components": 21, "triangles": 3}
	if kinds[0] == "traffic" {
		kinds, runsOf = []string{"pagerank", "bfs"}, map[string]int{"pagerank": 1, "bfs": 1}
		settings = append(settings, gb.WithTrace(func(e gb.Event) {
			if e.Op == "exchange" {
				received.Bytes, received.Messages = received.Bytes+float64(e.Bytes), received.Messages+float64(e.Messages)
			}
		}))
	}
	if o.device >= 0 {
		device, err := cuda.Open(o.device)
		if err != nil {
			return err
		}
		settings = append(settings, gb.WithDevice(device), gb.WithoutFallback())
	}
	eng, found := gb.NewEngine(settings...), map[string]measurement{}
	defer func() { err = errors.Join(err, eng.Close()) }()
	var g *algo.Graph[bool]
	var source int
	for _, kind := range kinds {
		runs := runsOf[kind]
		if kind == "triangles" {
			g, source, err = load(eng, o.triangles, o.threads)
		} else if g == nil {
			g, source, err = load(eng, o.graph, o.threads)
		}
		var m measurement
		once := func() (time.Duration, error) {
			received = measurement{}
			start := time.Now()
			digest, err := jobs[kind](context.Background(), g, source)
			if err = errors.Join(err, eng.Wait()); err != nil {
				return 0, err
			}
			took := time.Since(start)
			m = received
			m.Digest, err = digest()
			return took, err
		}
		if err == nil {
			_, err = once()
		}
		if err == nil {
			var median float64
			median, err = report.Repeats{Fewest: runs, Most: runs}.Median(once)
			m.Milliseconds = median
		}
		if err != nil {
			return err
		} else if kind == "pagerank" {
			m.Milliseconds, m.Bytes, m.Messages = m.Milliseconds/iterations, m.Bytes/iterations, m.Messages/iterations
		}
		found[kind] = m
	}
	return json.NewEncoder(out).Encode(found)
}

// load returns a graph and a source: the thousandth vertex by degree, or the last.
func load(eng *gb.Engine, name string, threads int) (g *algo.Graph[bool], source int, err error) {
	ctx := context.Background()
	loaded, err := graphio.Load[bool](ctx, eng, name, graphio.Options{Threads: threads})
	if err == nil {
		g, err = algo.NewGraph(loaded.Matrix, loaded.Directed)
	}
	if err != nil {
		return nil, 0, err
	}
	degrees, err := g.OutDegrees(ctx)
	if err != nil {
		return nil, 0, err
	}
	hubs, _, err := gb.TopK(ctx, degrees, 1000)
	return g, append([]int{0}, hubs...)[len(hubs)], err
}
