package verify

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/warpblas/warpblas/internal/testing/model"
)

const closenessTolerance = 1e-10

// sumOver adds up what visit adds to its sums for each of some vertices, or all if there are none. It also returns n over their number.
func (g *Graph) sumOver(vertices []int, width int, visit func(v int, sums []float64)) (total []float64, scale float64) {
	if len(vertices) == 0 {
		vertices = identity(g.Vertices())
	}
	var parts [][]float64
	inParallel(len(vertices), func() func(int) {
		own := make([]float64, width)
		parts = append(parts, own)
		return func(k int) { visit(vertices[k], own) }
	})
	total = make([]float64, width)
	for _, own := range parts {
		floats.Add(total, own)
	}
	return total, float64(g.Vertices()) / float64(len(vertices))
}

// Closeness checks scores estimated from the distances to targets, or exact ones if there are none.
func (g *Graph) Closeness(harmonic, weighted bool, targets []int, scores []float64) (string, error) {
	n := g.Vertices()
	sums, scale := g.sumOver(targets, 3*n, func(target int, sums []float64) {
		distances, order := dijkstra(g.in(), weighted, target)
		for _, v := range order[1:] {
			sums[v], sums[n+v], sums[2*n+v] = sums[v]+1, sums[n+v]+distances[v], sums[2*n+v]+1/distances[v]
		}
	})
	want := make([]float64, n)
	for v := range want {
		if harmonic {
			want[v] = scale * sums[2*n+v]
		} else if sums[v] > 0 {
			want[v] = sums[v] / sums[n+v]
		}
	}
	return fmt.Sprintf("within a relative %g of Dijkstra's method", closenessTolerance),
		agree(g, "score", scores, want, func(got, want float64) bool { return near(got, want, closenessTolerance) })
}

// pushed returns the sums of x along the edges.
func pushed(edges model.Graph, weighted bool, x []float64) []float64 {
	sums, weight := make([]float64, len(x)), lengthOf(edges, weighted)
	for v := range x {
		for slot := edges.Offsets[v]; slot < edges.Offsets[v+1]; slot++ {
			sums[edges.Targets[slot]] += x[v] * weight(slot)
		}
	}
	return sums
}

// settled checks that scores are not negative, and that next hardly differs from them.
func settled(what string, scores, next []float64, tolerance float64) (string, error) {
	const slack, rounding = 10, 1e-12
	allowed := slack*tolerance + rounding
	method := fmt.Sprintf("one more step moves the scores by at most %g of their sum", allowed)
	if len(scores) == 0 {
		return method, nil
	}
	if change := floats.Distance(scores, next, 1) / floats.Sum(next); change > allowed || math.IsNaN(change) || floats.Min(scores) < 0 {
		return "", mismatch("one more step moves the %s by %g of their sum, and the least is %g", what, change, floats.Min(scores))
	}
	return method, nil
}

// Katz checks scores that were iterated to a tolerance.
func (g *Graph) Katz(alpha float64, weighted bool, tolerance float64, scores []float64) (string, error) {
	next := pushed(g.Graph, weighted, scores)
	floats.Scale(alpha, next)
	floats.AddConst(1, next)
	return settled("scores", scores, next, tolerance)
}

// Eigenvector is [Graph.Katz] for those scores. A step adds the scores to their sums, in units of the highest weight.
func (g *Graph) Eigenvector(weighted bool, tolerance float64, scores []float64) (string, error) {
	next := pushed(g.Graph, weighted, scores)
	if weighted && floats.Sum(next) > 0 {
		floats.Scale(1/floats.Max(g.Weights), next)
	}
	floats.Add(next, scores)
	floats.Scale(1/floats.Norm(next, 2), next)
	return settled("scores", scores, next, tolerance)
}

// HITS is [Graph.Katz] for those scores.
func (g *Graph) HITS(weighted bool, tolerance float64, authorities, hubs []float64) (string, error) {
	send := func(edges model.Graph, from []float64) []float64 {
		to := pushed(edges, weighted, from)
		if floats.Sum(to) == 0 {
			floats.AddConst(1, to)
		}
		floats.Scale(1/floats.Sum(to), to)
		return to
	}
	if _, err := settled("hub scores", hubs, send(g.in(), authorities), tolerance); err != nil {
		return "", err
	}
	// A small hub score may stand for many edges, so the authorities are less settled.
	return settled("authorities", authorities, send(g.Graph, hubs), tolerance*math.Sqrt(float64(g.Vertices())))
}
