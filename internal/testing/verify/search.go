package verify

import (
	"cmp"
	"container/heap"
	"math"
	"slices"

	"github.com/warpblas/warpblas/internal/testing/model"
)

type visit struct {
	distance float64
	vertex   int
}

// visits is a heap with the nearest on top.
type visits []visit

func (h *visits) Len() int           { return len(*h) }
func (h *visits) Less(a, b int) bool { return (*h)[a].distance < (*h)[b].distance }
func (h *visits) Swap(a, b int)      { (*h)[a], (*h)[b] = (*h)[b], (*h)[a] }
func (h *visits) Push(x any)         { *h = append(*h, x.(visit)) }

func (h *visits) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

// lengthOf gives the length of the edge in a slot.
func lengthOf(g model.Graph, weighted bool) func(slot int) float64 {
	if !weighted {
		return func(int) float64 { return 1 }
	}
	return func(slot int) float64 { return g.Weights[slot] }
}

// dijkstra also takes negative edges, by visiting a vertex again, but no negative cycle. order lists the visits.
func dijkstra(g model.Graph, weighted bool, sources ...int) (distances []float64, order []int) {
	distances, length, waiting := slices.Repeat([]float64{math.Inf(1)}, g.Vertices()), lengthOf(g, weighted), &visits{}
	reach := func(v int, distance float64) {
		if distance < distances[v] {
			distances[v] = distance
			heap.Push(waiting, visit{distance, v})
		}
	}
	for _, source := range sources {
		reach(source, 0)
	}
	for k := 0; !weighted && k < waiting.Len(); k++ { // equal lengths keep a plain queue in order
		at := (*waiting)[k]
		order = append(order, at.vertex)
		for _, v := range g.Neighbours(at.vertex) {
			reach(v, at.distance+1)
		}
	}
	for weighted && waiting.Len() > 0 {
		if at := heap.Pop(waiting).(visit); at.distance == distances[at.vertex] {
			order = append(order, at.vertex)
			for slot := g.Offsets[at.vertex]; slot < g.Offsets[at.vertex+1]; slot++ {
				reach(g.Targets[slot], at.distance+length(slot))
			}
		}
	}
	return distances, order
}

// Search describes one that has several sources, or may stop early.
type Search struct {
	Sources, Targets  []int
	Weighted, Reverse bool
	// Limit is nil if there is none.
	Limit *float64
}

// Search checks levels or distances, with +Inf where there is none. parents may be nil.
func (g *Graph) Search(s Search, got []float64, parents []int) (string, error) {
	edges, limit := g.Graph, math.Inf(1)
	if s.Reverse {
		edges = g.in()
	}
	if s.Limit != nil {
		limit = *s.Limit
	}
	want, _ := dijkstra(edges, s.Weighted, s.Sources...)
	farthest := math.Inf(1)
	if len(s.Targets) > 0 {
		farthest = want[slices.MaxFunc(s.Targets, func(a, b int) int { return cmp.Compare(want[a], want[b]) })]
	}
	rooted := make([]bool, len(got))
	for v, d := range got {
		absent := math.IsInf(d, 1)
		mayLack := want[v] > limit || want[v] >= farthest && !slices.Contains(s.Targets, v)
		if absent && mayLack {
			continue
		}
		if d != want[v] || !absent && d > limit {
			return "", mismatch("vertex %s is at %v, but the reference gives %v", g.Name(v), d, want[v])
		}
		var path []int
		for u := v; parents != nil && !absent && !rooted[u]; u = parents[u] {
			parent := parents[u]
			if parent == u && got[u] == 0 && slices.Contains(s.Sources, u) {
				break
			}
			length, joined := 0.0, false
			if parent != Absent {
				length, joined = edges.Weight(parent, u)
			}
			if !s.Weighted {
				length = 1
			}
			if path = append(path, u); !joined || got[parent]+length != got[u] || len(path) > len(got) {
				return "", mismatch("the parents of vertex %s are no shortest path from a source", g.Name(v))
			}
		}
		for _, u := range path {
			rooted[u] = true
		}
	}
	return "equal to Dijkstra's method", nil
}
