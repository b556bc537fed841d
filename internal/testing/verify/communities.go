package verify

import (
	"fmt"
	"math"

	"github.com/warpblas/warpblas/internal/testing/model"
)

const modularityTolerance = 1e-7

// Partition describes communities, and the modularity that is claimed for them.
type Partition struct {
	Weighted, Connected    bool
	Resolution, Modularity float64
}

// Communities checks their names and their modularity, and if asked that each is connected.
func (g *Graph) Communities(p Partition, communities []int) (string, error) {
	edges, weight := g.simple(), lengthOf(g.Graph, p.Weighted)
	if p.Weighted {
		edges = g.Graph
	}
	inside, total, volumes := 0.0, 0.0, make([]float64, g.Vertices())
	for v, c := range communities {
		if c < 0 || c > v || communities[c] != c {
			return "", mismatch("the community of vertex %s is not named by its lowest vertex", g.Name(v))
		}
	}
	for v, c := range communities {
		for slot := edges.Offsets[v]; slot < edges.Offsets[v+1]; slot++ {
			u, w := edges.Targets[slot], weight(slot)
			if u == v {
				continue
			}
			if total, volumes[c] = total+2*w, volumes[c]+w; communities[u] == c {
				inside += 2 * w
			}
			volumes[communities[u]] += w
		}
	}
	want := 0.0
	if total > 0 {
		want = inside / total
		for _, volume := range volumes {
			want -= p.Resolution * volume / total * volume / total
		}
	}
	if math.IsNaN(p.Modularity) || math.Abs(p.Modularity-want) > modularityTolerance*max(p.Resolution, 1) {
		return "", mismatch("the modularity is given as %v, but the reference gives %v", p.Modularity, want)
	}
	method := fmt.Sprintf("the modularity is right to %g", modularityTolerance)
	if !p.Connected {
		return method, nil
	}
	return method + ", and every community is connected", g.requireConnected(g.simple(), communities)
}

func (g *Graph) requireConnected(edges model.Graph, communities []int) error {
	reached := make([]bool, len(communities))
	for first, c := range communities {
		if !reached[first] && c != first {
			return mismatch("no path within its community leads from %s to %s", g.Name(c), g.Name(first))
		}
		for stack := []int{first}; c == first && len(stack) > 0; {
			v := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			for _, u := range edges.Neighbours(v) {
				if !reached[u] && communities[u] == c {
					reached[u], stack = true, append(stack, u)
				}
			}
		}
	}
	return nil
}
