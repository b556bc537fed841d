package verify

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// betweennessTolerance is the relative error allowed in a score. Path counts kept
// as logarithms lose about 1e-12 a level, over thousands of levels.
const betweennessTolerance = 1e-7

// gonumBetweennessLimit is the most vertices times entries given to gonum.
const gonumBetweennessLimit = 1 << 23

// Betweenness checks scores estimated from sources, or exact ones if there are none.
func (g *Graph) Betweenness(sources []int, scores []float64) (string, error) {
	if n := g.Vertices(); len(sources) == 0 && g.suitsGonum() && n*(n+len(g.Targets)) <= gonumBetweennessLimit {
		return g.sameBetweenness(scores, g.gonum().Betweenness(), "gonum's betweenness")
	}
	return g.brandes(sources, scores, false)
}

// WeightedBetweenness is [Graph.Betweenness] with the weights as lengths.
func (g *Graph) WeightedBetweenness(sources []int, scores []float64) (string, error) {
	return g.brandes(sources, scores, true)
}

func (g *Graph) sameBetweenness(scores, want []float64, method string) (string, error) {
	if g.Undirected {
		floats.Scale(0.5, want)
	}
	err := agree(g, "score", scores, want, func(got, want float64) bool {
		return math.Abs(got-want) <= betweennessTolerance*max(want, 1)
	})
	return fmt.Sprintf("within a relative %g of %s", betweennessTolerance, method), err
}

// count is fraction * 2^exponent. A large grid has more shortest paths than a float64 can count.
type count struct {
	fraction float64
	exponent int
}

func (a count) plus(b count) count {
	if a.exponent < b.exponent {
		a, b = b, a
	}
	fraction, carry := math.Frexp(a.fraction + math.Ldexp(b.fraction, b.exponent-a.exponent))
	return count{fraction, a.exponent + carry}
}

func (a count) over(b count) float64 { return math.Ldexp(a.fraction/b.fraction, a.exponent-b.exponent) }

func (g *Graph) brandes(sources []int, scores []float64, weighted bool) (string, error) {
	want, scale := g.sumOver(sources, g.Vertices(), func(source int, sums []float64) { g.addDependencies(source, weighted, sums) })
	floats.Scale(scale, want)
	return g.sameBetweenness(scores, want, "Brandes's method")
}

func (g *Graph) addDependencies(source int, weighted bool, scores []float64) {
	paths, dependency, length := make([]count, g.Vertices()), make([]float64, g.Vertices()), lengthOf(g.Graph, weighted)
	distances, order := dijkstra(g.Graph, weighted, source)
	successors := func(from int, visit func(to int)) {
		for slot := g.Offsets[from]; slot < g.Offsets[from+1]; slot++ {
			if to := g.Targets[slot]; distances[from]+length(slot) == distances[to] {
				visit(to)
			}
		}
	}
	paths[source] = count{1, 0}
	for _, from := range order {
		successors(from, func(to int) { paths[to] = paths[to].plus(paths[from]) })
	}
	for _, from := range slices.Backward(order[1:]) {
		successors(from, func(to int) { dependency[from] += paths[from].over(paths[to]) * (1 + dependency[to]) })
		scores[from] += dependency[from]
	}
}
