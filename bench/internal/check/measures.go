package check

import (
	"fmt"
	"math"

	"github.com/warpblas/warpblas/algo"
	"github.com/warpblas/warpblas/bench/internal/workload"
	gb "github.com/warpblas/warpblas/graphblas"
)

// Modularity is that of a partition of the unweighted graph into communities from 0 to n-1.
func Modularity(g *workload.Graph, communities []int) float64 {
	volumes, total, modularity := make([]float64, g.Vertices()), float64(len(g.Columns)), 0.0
	for v, c := range communities {
		volumes[c] += float64(g.Degree(v))
		for _, u := range g.Neighbours(v) {
			if communities[u] == c {
				modularity++
			}
		}
	}
	for _, volume := range volumes {
		modularity -= volume * volume / total
	}
	return modularity / total
}

// modularitySlack is how far below its peer's a modularity may be.
const modularitySlack = 0.01

// Communities checks that each is connected, and that the modularity is the one claimed and about as high as a peer's.
func Communities(g *workload.Graph, found algo.Communities, peer float64) error {
	communities, err := ValuesOf(found.Of)
	if err != nil {
		return err
	}
	reached := make([]bool, g.Vertices())
	for v, c := range communities {
		if reached[v] {
			continue
		} else if reached[v] = true; c != v {
			return fmt.Errorf("vertex %d is not connected to the rest of community %d", v, c)
		}
		for queue := []int{v}; len(queue) > 0; queue = queue[1:] {
			for _, u := range g.Neighbours(queue[0]) {
				if communities[u] == c && !reached[u] {
					reached[u], queue = true, append(queue, int(u))
				}
			}
		}
	}
	if got := Modularity(g, communities); math.Abs(got-found.Modularity) > 1e-9 || got < peer-modularitySlack {
		return fmt.Errorf("the modularity is %v, is given as %v, and the peer's is %v", got, found.Modularity, peer)
	}
	return nil
}

// Jaccard checks the number of scores, and those in some thousand rows.
func Jaccard(g *workload.Graph, scores *gb.Matrix[float64]) error {
	if got := scores.NVals(); 2*got != len(g.Columns) {
		return fmt.Errorf("%d scores for %d edges", got, len(g.Columns)/2)
	}
	for v := 0; v < g.Vertices(); v += g.Vertices()/1000 + 1 {
		for u, got := range scores.Row(v) {
			common := 0
			for _, w := range g.Neighbours(v) {
				if g.Joins(u, int(w)) {
					common++
				}
			}
			if want := float64(common) / float64(g.Degree(v)+g.Degree(u)-common); got != want || !g.Joins(v, u) {
				return fmt.Errorf("(%d, %d) scores %v, want %v", v, u, got, want)
			}
		}
	}
	return scores.Err()
}
