package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/warpblas/warpblas/algo"
	"github.com/warpblas/warpblas/bench/internal/check"
	"github.com/warpblas/warpblas/bench/internal/host"
	"github.com/warpblas/warpblas/bench/internal/report"
	"github.com/warpblas/warpblas/bench/internal/workload"
	"github.com/warpblas/warpblas/bench/peers"
	gb "github.com/warpblas/warpblas/graphblas"
)

// requireNoDownload fails if the latest first call, which leaves its result on the
// device, copied an object to the host.
func (s *session) requireNoDownload() error {
	for _, e := range s.events {
		if e.Op == "download" {
			return fmt.Errorf("%d bytes were downloaded inside the algorithm", e.Bytes)
		}
	}
	return nil
}

func measureBFS(s *session, out *report.Result, g *workload.Graph) error {
	return measureSearch(s, out, g, func(int) float32 { return 1 }, func(a *algo.Graph[float32], source int) (*gb.Vector[int32], error) {
		search, err := algo.BFS(context.Background(), a, source, algo.BFSOptions{})
		return search.Levels, err
	})
}

// measureDeepBFS is measureBFS beside a search that is written by hand, from the same sources.
func measureDeepBFS(s *session, out *report.Result, g *workload.Graph) error {
	if err := measureBFS(s, out, g); err != nil || s.torch == nil {
		return err
	}
	var times []float64
	for k := range sources {
		file, err := peers.Share(s.torch, []int32{int32(g.Source(k))})
		if err != nil {
			return err
		}
		if err := s.timeTorch(out, peers.Request{Work: "search", Vertices: file}, func(levels []float32) error {
			for v, level := range levels {
				if level < 0 {
					levels[v] = check.Unreached
				}
			}
			return check.Distances(g, g.Source(k), func(int) float32 { return 1 }, levels)
		}, g); err != nil {
			return err
		}
		times = append(times, out.PeerTime)
	}
	slices.Sort(times)
	out.PeerTime = times[sources/2]
	return nil
}

func measureShortestPaths(s *session, out *report.Result, g *workload.Graph) error {
	weight := func(slot int) float32 { return g.Values[slot] }
	return measureSearch(s, out, g, weight, func(a *algo.Graph[float32], source int) (*gb.Vector[float32], error) {
		paths, err := algo.ShortestPaths[float32](context.Background(), a, source, algo.ShortestPathsOptions{})
		return paths.Distances, err
	})
}

const sources = 7

// measureSearch times and checks searches from random vertices that have an edge.
func measureSearch[D int32 | float32](s *session, out *report.Result, g *workload.Graph, weight func(slot int) float32,
	search func(*algo.Graph[float32], int) (*gb.Vector[D], error),
) error {
	a, err := algo.NewGraph(g.Matrix, algo.Undirected)
	if err != nil {
		return err
	}
	defer a.Free()
	// Sources differ more than runs do. The checks come last, as each takes far longer
	// than a search and would leave the next one a sleeping GPU and cold caches.
	var found []*gb.Vector[D]
	next := func() error {
		distances, err := search(a, g.Source(len(found)))
		found = append(found, distances)
		return err
	}
	forget := func() {
		for _, distances := range found {
			distances.Free()
		}
		found = nil
	}
	defer forget()
	if err := errors.Join(s.firstCall(out, next), s.requireNoDownload()); err != nil {
		return err
	}
	for range 2 { // the first round compiles what other sources need, and fills the pool
		forget()
		if out.Time, err = (report.Repeats{Fewest: sources, Most: sources}).Median(func() (time.Duration, error) { return s.once(next) }); err != nil {
			return err
		}
	}
	for k, distances := range found {
		got := host.Tabulate(g.Vertices(), func(int) float32 { return check.Unreached })
		for v, d := range distances.All() {
			got[v] = float32(d)
		}
		if err := errors.Join(distances.Err(), check.Distances(g, g.Source(k), weight, got)); err != nil {
			return err
		}
	}
	return nil
}

// extraIterations is how many more a long run of PageRank takes than a run of one. The
// difference in time leaves out what is done before the loop.
const extraIterations = 20

func measurePageRank[F peers.Float](s *session, out *report.Result, g *workload.Graph) error {
	a, err := algo.NewGraph(g.Matrix, algo.Undirected)
	if err != nil {
		return err
	}
	defer a.Free()
	ranker := workload.Ranker[F]{Graph: a}
	defer ranker.Free()
	rank := func(iterations int) func() error { return func() error { return ranker.Run(iterations) } }
	if err := s.time(out, rank(1+extraIterations)); err != nil {
		return err
	}
	downloadErr := s.requireNoDownload()
	last, lastErr := check.ValuesOf(ranker.Scores)
	single, singleErr := s.median(func() (time.Duration, error) { return s.once(rank(1)) })
	out.Time = (out.Time - single) / extraIterations
	rankErr := rank(extraIterations)()
	before, beforeErr := check.ValuesOf(ranker.Scores)
	if err := errors.Join(downloadErr, lastErr, singleErr, rankErr, beforeErr); err != nil {
		return err
	}
	if err := check.AllNear[F](check.PageRankStep(g, before))(last); err != nil {
		return err
	}
	return timePeerProduct(s, out, g, before, productOnHost(g, before, plusTimes[F]()))
}

func measureComponents(s *session, out *report.Result, g *workload.Graph) error {
	labels := gb.NewVector[int](s.eng, 0)
	defer func() { labels.Free() }()
	if err := s.time(out, g.Afresh(func(a *algo.Graph[float32]) error {
		found, err := algo.WeakComponents(context.Background(), a, algo.Options{})
		if err == nil {
			labels.Free()
			labels = found
		}
		return err
	})); err != nil {
		return err
	}
	got, err := check.ValuesOf(labels)
	if err != nil {
		return err
	}
	return check.Components(g, got)
}

func measureTriangles(s *session, out *report.Result, g *workload.Graph) error {
	want := check.CountTriangles(g)
	return s.time(out, g.Afresh(func(a *algo.Graph[float32]) error {
		got, err := algo.TriangleCount(context.Background(), a, algo.Options{})
		if err == nil && got != want {
			err = fmt.Errorf("%d triangles, want %d", got, want)
		}
		return err
	}))
}

// measureLeiden also requires about the modularity that the peer has reached on the standard graph.
func measureLeiden(modularity float64) func(*session, *report.Result, *workload.Graph) error {
	return func(s *session, out *report.Result, g *workload.Graph) error {
		var found algo.Communities
		if err := errors.Join(s.time(out, g.Leiden(&found)), s.requireNoDownload()); err != nil {
			return err
		}
		defer found.Of.Free()
		fmt.Fprintf(s.progress, "%s: modularity %.4f\n", out.Name, found.Modularity)
		if !out.Recorded {
			return check.Communities(g, found, 0)
		}
		return check.Communities(g, found, modularity)
	}
}

func measureJaccard(s *session, out *report.Result, g *workload.Graph) error {
	scores, peer := gb.NewMatrix[float64](s.eng, 0, 0), report.Result{}
	defer func() { scores.Free() }()
	err := errors.Join(s.time(out, g.Afresh(func(a *algo.Graph[float32]) (err error) {
		scores.Free()
		scores, err = algo.Similarity(context.Background(), a, algo.SimilarityOptions{})
		return err
	})), s.time(&peer, g.Afresh(func(a *algo.Graph[float32]) error {
		counts, err := algo.Triangles(context.Background(), a, algo.Options{})
		counts.Free()
		return err
	})))
	if out.PeerTime = peer.Time; err != nil {
		return err
	}
	return check.Jaccard(g, scores)
}
