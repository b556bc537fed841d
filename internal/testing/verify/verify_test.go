package verify

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpblas/warpblas/internal/testing/model"
)

func graphOf(n int, undirected bool, edges []Edge) *Graph {
	rows := make([]map[int]float64, n)
	for v := range rows {
		rows[v] = map[int]float64{}
	}
	for _, e := range edges {
		rows[e.From][e.To] = e.Value
		if undirected {
			rows[e.To][e.From] = e.Value
		}
	}
	g := model.Graph{Offsets: []int{0}}
	for _, row := range rows {
		for to := range n {
			if weight, ok := row[to]; ok {
				g.Targets, g.Weights = append(g.Targets, to), append(g.Weights, weight)
			}
		}
		g.Offsets = append(g.Offsets, len(g.Targets))
	}
	return NewGraph(g, undirected)
}

// kite is the triangle 0, 1, 2 with the tail 2-3, a loop at 3, and 4 on its own.
func kite() *Graph {
	return graphOf(5, true, []Edge{{0, 1, 1}, {0, 2, 5}, {1, 2, 2}, {2, 3, 0}, {3, 3, 0}})
}

// onlyAccepts shows that check passes right, and fails once any one element is off.
func onlyAccepts[T int | float64](t *testing.T, right []T, off func(T) T, check func([]T) (string, error)) {
	t.Helper()
	method, err := check(right)
	require.NoError(t, err)
	assert.NotEmpty(t, method)
	for v := range right {
		wrong := slices.Clone(right)
		wrong[v] = off(wrong[v])
		_, err := check(wrong)
		assert.ErrorIs(t, err, ErrMismatch, "%v", wrong)
	}
}

func next(x int) int          { return x + 1 }
func nudge(x float64) float64 { return min(x, 100) + 1e-6 }

func TestVertexChecks(t *testing.T) {
	g := kite()
	levels, distances := []int{0, 1, 1, 2, Absent}, []float64{0, 1, 3, 3, math.Inf(1)}
	onlyAccepts(t, levels, next, func(x []int) (string, error) { return g.Levels(0, x, nil) })
	onlyAccepts(t, []int{0, 0, 0, 2, Absent}, next, func(x []int) (string, error) { return g.Levels(0, levels, x) })
	onlyAccepts(t, distances, nudge, func(x []float64) (string, error) { return Distances(g, 0, x, nil) })
	onlyAccepts(t, []int{0, 0, 1, 2, Absent}, next, func(x []int) (string, error) { return Distances(g, 0, distances, x) })
	onlyAccepts(t, []int{0, 0, 0, 0, 4}, next, g.WeakComponents)
	onlyAccepts(t, []int{0, 0, 0, 0, 4}, next, g.StrongComponents)
	onlyAccepts(t, []int{1, 1, 1, 0, 0}, next, g.Triangles)
	onlyAccepts(t, []int{1}, next, func(x []int) (string, error) { return g.TriangleTotal(x[0]) })
	onlyAccepts(t, []float64{1, 1, 1.0 / 3, 0, 0}, nudge, g.Clustering)
	onlyAccepts(t, []int{2, 2, 2, 1, 0}, next, g.Cores)
	onlyAccepts(t, []int{1, 0, 0, 2, 4}, next, func(x []int) (string, error) { return g.Labels(1, x) })
	onlyAccepts(t, []float64{0, 0, 2, 0, 0}, nudge, func(x []float64) (string, error) { return g.Betweenness(nil, x) })
	onlyAccepts(t, []float64{0, 0, 5, 0, 0}, nudge, func(x []float64) (string, error) { return g.Betweenness([]int{3}, x) })
}

func TestPathPropertiesWithoutGonum(t *testing.T) {
	g, inf := kite(), math.Inf(1)
	for _, off := range []float64{-0.5, 0.5} {
		onlyAccepts(t, []float64{0, 1, 3, 3, inf}, func(x float64) float64 { return min(x, 100) + off },
			func(x []float64) (string, error) {
				return "properties", optimal(g, 0, x, nil, func(w float64) float64 { return w })
			})
	}
	_, err := Distances(g, 0, []float64{0, 1, 3, 3, inf}, []int{0, 0, 3, 2, Absent})
	assert.ErrorIs(t, err, ErrMismatch, "parents in a cycle of weight zero")
}

func TestPageRankCheck(t *testing.T) {
	g := graphOf(3, false, []Edge{{0, 2, 1}, {1, 2, 1}})
	for _, c := range []struct {
		run    PageRank
		scores []float64
	}{
		{PageRank{Damping: 0.5}, []float64{0.25, 0.25, 0.5}},
		{PageRank{Damping: 0.5, Weighted: true}, []float64{0.25, 0.25, 0.5}},
		{PageRank{Damping: 0.5, Iterations: 1}, []float64{2.0 / 9, 2.0 / 9, 5.0 / 9}},
		{PageRank{Damping: 0.5, Teleport: []float64{1, 0, 0}}, []float64{2.0 / 3, 0, 1.0 / 3}},
	} {
		c.run.Tolerance, c.run.Rounding = 1e-8, Rounding64
		check := func(x []float64) (string, error) { return g.PageRank(c.run, x) }
		onlyAccepts(t, c.scores, nudge, check)
		onlyAccepts(t, c.scores, func(float64) float64 { return math.NaN() }, check)
	}
}

func TestEdgeChecks(t *testing.T) {
	g := kite()
	truss := func(edges []Edge) (string, error) { return g.Truss(3, edges) }
	for name, c := range map[string]struct {
		check func([]Edge) (string, error)
		edges []Edge
		right bool
	}{
		"truss":          {truss, []Edge{{0, 1, 1}, {0, 2, 1}, {1, 2, 1}}, true},
		"truss too few":  {truss, []Edge{{0, 1, 1}, {0, 2, 1}}, false},
		"wrong support":  {truss, []Edge{{0, 1, 1}, {0, 2, 1}, {1, 2, 2}}, false},
		"outside truss":  {truss, []Edge{{0, 1, 1}, {0, 2, 1}, {2, 3, 1}}, false},
		"forest":         {g.SpanningForest, []Edge{{0, 1, 1}, {1, 2, 2}, {2, 3, 0}}, true},
		"heavier forest": {g.SpanningForest, []Edge{{0, 1, 1}, {0, 2, 5}, {2, 3, 0}}, false},
		"not spanning":   {g.SpanningForest, []Edge{{0, 1, 1}, {1, 2, 2}}, false},
		"cycle":          {g.SpanningForest, []Edge{{0, 1, 1}, {0, 2, 5}, {1, 2, 2}, {2, 3, 0}}, false},
		"invented edge":  {g.SpanningForest, []Edge{{0, 1, 1}, {1, 3, 0}, {2, 3, 0}}, false},
	} {
		_, err := c.check(c.edges)
		assert.Equal(t, c.right, err == nil, "%s: %v", name, err)
	}
}

func TestLargeGraphMethodsAgreeWithGonum(t *testing.T) {
	const n = 60
	random := rand.New(rand.NewPCG(1, 2))
	for _, size := range []int{30, 70, 200} {
		edges := make([]Edge, size)
		for k := range edges {
			edges[k] = Edge{random.IntN(n), random.IntN(n), 1}
		}
		g := graphOf(n, false, edges)
		assert.Equal(t, g.gonum().WeakComponents(), g.unionFind())
		assert.Equal(t, g.gonum().StrongComponents(), g.kosaraju())
		_, err := g.brandes(nil, g.gonum().Betweenness(), false)
		assert.NoError(t, err)
	}
}
