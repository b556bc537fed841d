package main

// Searches beside the plain Go that a user would otherwise write, on one thread.

import (
	"context"
	"math"
	"slices"

	"github.com/warpblas/warpblas/algo"
	"github.com/warpblas/warpblas/bench/internal/check"
	"github.com/warpblas/warpblas/bench/internal/host"
	"github.com/warpblas/warpblas/bench/internal/workload"
	gb "github.com/warpblas/warpblas/graphblas"
)

const byHandName = "plain Go"

var handWorks = []work{
	{"bfs-by-hand", 0, 0, &block{rowBar: 0.7, gridOnly: true}, bfsByHand},
	{"paths-by-hand", 0, 0, &block{rowBar: 1, gridOnly: true}, pathsByHand(func(w float32, _ uint64) float32 { return w })},
	{"paths-outliers", 0, 0, &block{rowBar: 0.5, gridOnly: true}, pathsByHand(func(w float32, random uint64) float32 {
		if random%(1<<16) == 0 {
			return 1e13
		}
		return w
	})},
	{"paths-decades", 0, 0, &block{rowBar: 0.5, gridOnly: true}, pathsByHand(func(_ float32, random uint64) float32 {
		return float32(math.Pow(10, 14*float64(random>>11)/(1<<53)-7))
	})},
}

func bfsByHand(in *input) (contest, error) {
	g, err := algo.NewGraph(in.Matrix, algo.Undirected)
	var ours *gb.Vector[int32]
	var theirs []int32
	return contest{
		search: true,
		ours: method{
			run: func(k int) error {
				found, err := algo.BFS(context.Background(), g, in.Source(k), algo.BFSOptions{})
				replace(&ours, found.Levels)
				return err
			},
			check: func(k int) error { return check.Levels(in.Graph, in.Source(k), ours.Tuples) },
		},
		byHand: &method{
			name:  "a queue",
			run:   func(k int) error { theirs = queueSearch(in.Graph, in.Source(k)); return nil },
			check: func(k int) error { return check.Levels(in.Graph, in.Source(k), entriesWhere(theirs, -1)) },
		},
	}, err
}

func queueSearch(g *workload.Graph, source int) []int32 {
	levels, queue := slices.Repeat([]int32{-1}, g.Vertices()), append(make([]int32, 0, g.Vertices()), int32(source))
	levels[source] = 0
	for head := 0; head < len(queue); head++ {
		u := queue[head]
		for _, v := range g.Columns[g.Offsets[u]:g.Offsets[u+1]] {
			if levels[v] < 0 {
				levels[v], queue = levels[u]+1, append(queue, v)
			}
		}
	}
	return levels
}

// entriesWhere lists the values that are not absent.
func entriesWhere[T comparable](values []T, absent T) check.Entries[T] {
	return func() (at []int, kept []T, _ error) {
		for v, x := range values {
			if x != absent {
				at, kept = append(at, v), append(kept, x)
			}
		}
		return at, kept, nil
	}
}

// pathsByHand gives each edge a new weight, from its own and a random number that is the same both ways.
func pathsByHand(reweigh func(weight float32, random uint64) float32) func(*input) (contest, error) {
	return func(in *input) (contest, error) {
		weighted, rows := *in.Graph, in.Rows()
		weighted.Values = host.Tabulate(len(rows), func(slot int) float32 {
			i, j := rows[slot], int(in.Columns[slot])
			return reweigh(in.Values[slot], host.Random(min(i, j)<<32|max(i, j)))
		})
		a, err := gb.BuildMatrix(in.eng, in.Vertices(), in.Vertices(), rows, host.Converted[int](in.Columns), weighted.Values, nil)
		if err != nil {
			return contest{}, err
		}
		g, err := algo.NewGraph(a, algo.Directed)
		var ours *gb.Vector[float32]
		var theirs []float32
		return contest{
			search: true,
			ours: method{
				run: func(k int) error {
					paths, err := algo.ShortestPaths[float32](context.Background(), g, in.Source(k), algo.ShortestPathsOptions{})
					replace(&ours, paths.Distances)
					return err
				},
				check: func(k int) error { return check.PathLengths(&weighted, in.Source(k), ours.Tuples) },
			},
			byHand: &method{
				name: "a binary heap",
				run:  func(k int) error { theirs = dijkstra(&weighted, in.Source(k)); return nil },
				check: func(k int) error {
					return check.PathLengths(&weighted, in.Source(k), entriesWhere(theirs, check.Unreached))
				},
			},
		}, err
	}
}

type queued struct {
	distance float32
	vertex   int32
}

// dijkstra has its heap written out, since container/heap would box each entry.
func dijkstra(g *workload.Graph, source int) []float32 {
	distances, heap := slices.Repeat([]float32{check.Unreached}, g.Vertices()), []queued{{0, int32(source)}}
	distances[source] = 0
	for len(heap) > 0 {
		nearest, last, at := heap[0], heap[len(heap)-1], 0
		heap = heap[:len(heap)-1]
		for child := 1; child < len(heap); at, child = child, 2*child+1 {
			if child+1 < len(heap) && heap[child+1].distance < heap[child].distance {
				child++
			}
			if last.distance <= heap[child].distance {
				break
			}
			heap[at] = heap[child]
		}
		if len(heap) > 0 {
			heap[at] = last
		}
		if nearest.distance > distances[nearest.vertex] {
			continue
		}
		for slot := g.Offsets[nearest.vertex]; slot < g.Offsets[nearest.vertex+1]; slot++ {
			next := queued{nearest.distance + g.Values[slot], g.Columns[slot]}
			if next.distance >= distances[next.vertex] {
				continue
			}
			distances[next.vertex], heap = next.distance, append(heap, next)
			at := len(heap) - 1
			for ; at > 0 && next.distance < heap[(at-1)/2].distance; at = (at - 1) / 2 {
				heap[at] = heap[(at-1)/2]
			}
			heap[at] = next
		}
	}
	return distances
}
