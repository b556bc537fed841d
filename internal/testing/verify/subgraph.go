package verify

import gb "github.com/warpblas/warpblas/graphblas"

// Induced checks that part has the entries of whole among some vertices, and no others. vertices gives each one's index in whole.
func Induced[T comparable](whole, part *gb.Matrix[T], vertices []int) (string, error) {
	place, found := map[int]int{}, 0
	for k, v := range vertices {
		place[v] = k
	}
	for at, want := range whole.All() {
		i, hasRow := place[at.Row]
		if j, hasCol := place[at.Col]; hasRow && hasCol {
			if got, ok := part.At(i, j); !ok || got != want && want == want {
				return "", mismatch("the entry at (%d, %d) is missing or differs", at.Row, at.Col)
			}
			found++
		}
	}
	if got := part.NVals(); got != found {
		return "", mismatch("the subgraph has %d entries, but the reference has %d", got, found)
	}
	return "equal to looking at every edge of the graph", whole.Err()
}
