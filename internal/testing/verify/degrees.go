package verify

import (
	"math"

	sr "github.com/warpblas/warpblas/semiring"
)

// Degrees checks the total weights of the edges out of and into each vertex. In a pattern each weighs 1.
func Degrees[T sr.Number](g *Graph, out, in []T) (string, error) {
	// A total keeps what is needed to bound the rounding of a sum in any order.
	type total struct{ sum, magnitude, terms float64 }
	leaving, entering := make([]total, g.Vertices()), make([]total, g.Vertices())
	for from := range g.Vertices() {
		for k := g.Offsets[from]; k < g.Offsets[from+1]; k++ {
			for _, t := range []*total{&leaving[from], &entering[g.Targets[k]]} {
				*t = total{t.sum + g.Weights[k], t.magnitude + math.Abs(g.Weights[k]), t.terms + 1}
			}
		}
	}
	compare := func(what string, v int, got float64, want total) error {
		const epsilon = 0x1p-52
		if got == want.sum || math.IsNaN(got) && math.IsNaN(want.sum) || math.Abs(got-want.sum) <= epsilon*want.terms*want.magnitude {
			return nil
		}
		return mismatch("vertex %s has %s %v, but the reference gives %v", g.Name(v), what, got, want.sum)
	}
	return "every edge counted again", g.everyVertex(func(v int) error {
		if err := compare("out-degree", v, float64(out[v]), leaving[v]); err != nil {
			return err
		}
		return compare("in-degree", v, float64(in[v]), entering[v])
	})
}
