package verify

import (
	"math"
	"slices"

	"github.com/warpblas/warpblas/semiring"
)

// Levels checks a breadth-first search. parents may be nil.
func (g *Graph) Levels(source int, levels, parents []int) (string, error) {
	if g.suitsGonum() {
		if err := agree(g, "level", levels, g.gonum().Levels(source), identical); err != nil {
			return "", err
		}
	}
	distances := make([]float64, len(levels))
	for v, level := range levels {
		distances[v] = float64(level)
		if level == Absent {
			distances[v] = math.Inf(1)
		}
	}
	err := optimal(g, source, distances, parents, func(float64) float64 { return 1 })
	return g.pathMethod("breadth-first search"), err
}

// Distances checks shortest paths, exactly, in the arithmetic of F. A vertex that
// was not reached has +Inf. parents may be nil.
func Distances[F semiring.Float](g *Graph, source int, distances []F, parents []int) (string, error) {
	// With a negative weight gonum uses Bellman-Ford, which can take a pass for every vertex.
	const mostForBellmanFord = 1 << 10
	if g.Vertices() > mostForBellmanFord && slices.ContainsFunc(g.Weights, func(w float64) bool { return w < 0 }) {
		return byOptimality, optimal(g, source, distances, parents, func(w float64) F { return F(w) })
	}
	if _, double := any(distances).([]float64); double && g.suitsGonum() {
		want := make([]F, len(distances))
		for v, d := range g.gonum().Distances(source) {
			want[v] = F(d)
		}
		if err := agree(g, "distance", distances, want, identical); err != nil {
			return "", err
		}
	}
	return g.pathMethod("shortest paths"), optimal(g, source, distances, parents, func(w float64) F { return F(w) })
}

func (g *Graph) pathMethod(gonum string) string {
	if g.suitsGonum() {
		return "equal to gonum's " + gonum + ", and no edge gives a shorter path"
	}
	return byOptimality
}

const byOptimality = "every value is a path's length, and no edge gives a shorter path"

// optimal checks that no edge shortens a distance, and that edges which are tight,
// meaning that they account for a distance exactly, lead to every reached vertex.
// Given parents, only their edges count, which also shows that they form a tree.
func optimal[F semiring.Float](g *Graph, source int, distances []F, parents []int, length func(float64) F) error {
	if distances[source] != 0 || parents != nil && parents[source] != source {
		return mismatch("the source %s must be at 0, and its own parent", g.Name(source))
	}
	explained := make([]bool, g.Vertices())
	explained[source] = true
	for queue := []int{source}; len(queue) > 0; queue = queue[1:] {
		from := queue[0]
		for k := g.Offsets[from]; k < g.Offsets[from+1]; k++ {
			to, through := g.Targets[k], distances[from]+length(g.Weights[k])
			if through < distances[to] {
				return mismatch("vertex %s is at %v, but at %v through %s", g.Name(to), distances[to], through, g.Name(from))
			}
			if through == distances[to] && !explained[to] && (parents == nil || parents[to] == from) {
				explained[to] = true
				queue = append(queue, to)
			}
		}
	}
	for v, d := range distances {
		if !explained[v] && (!math.IsInf(float64(d), 1) || parents != nil && parents[v] != Absent) {
			return mismatch("vertex %s is at %v, but no path of that length leads there (by its parents, if given)", g.Name(v), d)
		}
	}
	return nil
}
