package verify

import (
	"fmt"
	"slices"

	gb "github.com/warpblas/warpblas/graphblas"
)

// Walks checks that each row is a walk from its start, which ends after length steps or at a sink.
func (g *Graph) Walks(starts []int, length int, weighted bool, walks *gb.Matrix[int]) (string, error) {
	offsets, steps, vertices, err := walks.CSR()
	if err != nil {
		return "", err
	} else if len(offsets) != len(starts)+1 {
		return "", fmt.Errorf("there are %d walks, not %d", len(offsets)-1, len(starts))
	}
	weight := lengthOf(g.Graph, weighted)
	for w, start := range starts {
		walk := vertices[offsets[w]:offsets[w+1]]
		if len(walk) == 0 || len(walk) > length+1 || walk[0] != start || steps[offsets[w+1]-1] != len(walk)-1 {
			return "", fmt.Errorf("walk %d is not up to %d steps from %s", w, length, g.Name(start))
		}
		for step, to := range walk[1:] {
			from := walk[step]
			if k, found := slices.BinarySearch(g.Neighbours(from), to); !found || weight(g.Offsets[from]+k) == 0 {
				return "", fmt.Errorf("step %d of walk %d takes no edge of %s", step+1, w, g.Name(from))
			}
		}
		end := walk[len(walk)-1]
		for slot := g.Offsets[end]; len(walk) <= length && slot < g.Offsets[end+1]; slot++ {
			if weight(slot) > 0 {
				return "", fmt.Errorf("walk %d ends early at %s, which is no sink", w, g.Name(end))
			}
		}
	}
	return "every step takes an edge, and only a sink ends a walk early", nil
}

// Samples checks that the edges are k of each source's own, or all if it has no more.
func (g *Graph) Samples(sources []int, k int, weighted bool, edges []Edge) (string, error) {
	weight, missing := lengthOf(g.Graph, weighted), make([]int, g.Vertices())
	for _, v := range sources {
		for slot := g.Offsets[v]; slot < g.Offsets[v+1] && missing[v] < k; slot++ {
			if weight(slot) > 0 {
				missing[v]++
			}
		}
	}
	for _, e := range edges {
		place, found := slices.BinarySearch(g.Neighbours(e.From), e.To)
		if missing[e.From]--; !found || weight(g.Offsets[e.From]+place) == 0 {
			return "", fmt.Errorf("no edge may be drawn from %s to %s", g.Name(e.From), g.Name(e.To))
		}
	}
	if v := slices.IndexFunc(missing, func(n int) bool { return n != 0 }); v >= 0 {
		return "", fmt.Errorf("the sample of %s is %d edges short", g.Name(v), missing[v])
	}
	return "each source has as many of its own edges as it should", nil
}
