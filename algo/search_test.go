package algo_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpblas/warpblas/algo"
	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/graphio"
	"github.com/warpblas/warpblas/internal/testing/verify"
)

func searchFrom(s verify.Search) func(job) (verdict, error) {
	return func(j job) (verdict, error) {
		opts := algo.SearchOptions{Parents: true, Reverse: s.Reverse, Limit: s.Limit, Targets: s.Targets}
		check := func(v *verify.Graph, got []float64, parents []int) (string, error) { return v.Search(s, got, parents) }
		if s.Weighted {
			paths, err := algo.ShortestPathsFrom[float64](j.ctx, j.graph, s.Sources, opts)
			return withTree(paths.Distances, math.Inf(1), paths.Parents, true, check), err
		}
		search, err := algo.BFSFrom(j.ctx, j.graph, s.Sources, opts)
		return withTree(search.Levels, math.Inf(1), search.Parents, true, check), err
	}
}

func TestSearchesThatStopOnEveryShape(t *testing.T) {
	onEachEngine(t, func(t *testing.T, eng *gb.Engine) {
		for name, s := range shapes {
			g, random := s.on(t, eng), rand.New(rand.NewPCG(1, uint64(len(name))))
			for k := 0; k < 16 && g.Vertices() > 0; k++ {
				search := verify.Search{Sources: g.Sample(1+random.IntN(3), random.Uint64()), Weighted: k&1 > 0, Reverse: k&2 > 0}
				if k&4 > 0 {
					search.Limit = new(float64(random.IntN(9)) / 2)
				}
				if k&8 > 0 {
					search.Targets = g.Sample(1+random.IntN(2), random.Uint64())
				}
				t.Run(name, func(t *testing.T) { requireRight(t, g, searchFrom(search)) })
			}
		}
	})
}

func TestOneSourceMayBeNearerToAnotherThanItself(t *testing.T) {
	g := directed(4, edge{0, 1, -3}, edge{1, 2, 1}, edge{2, 3, 5}, edge{3, 2, 1}).on(t, cpuEngine(t))
	requireRight(t, g, searchFrom(verify.Search{Sources: []int{0, 1}, Weighted: true}))
}

func TestASearchForANeighbourVisitsLittle(t *testing.T) {
	loaded, err := graphio.Load[float32](t.Context(), cpuEngine(t), "grid:200", graphio.Options{})
	require.NoError(t, err)
	g, err := algo.NewGraph(loaded.Matrix, algo.Undirected)
	require.NoError(t, err)
	visits := 0
	opts := algo.SearchOptions{Targets: []int{1}, Progress: func(done, _ int) { visits = done }}
	_, err = algo.ShortestPathsFrom[float32](t.Context(), g, []int{0}, opts)
	require.NoError(t, err)
	assert.InDelta(t, 500, visits, 499)
	_, err = algo.BFSFrom(t.Context(), g, []int{0}, opts)
	require.NoError(t, err)
	assert.Equal(t, 1, visits)
}

func BenchmarkRoute(b *testing.B) {
	loaded, err := graphio.Load[float32](b.Context(), gb.NewEngine(), "grid:360", graphio.Options{})
	require.NoError(b, err)
	g, err := algo.NewGraph(loaded.Matrix, algo.Undirected)
	require.NoError(b, err)
	const middle, twentyHops = 180*360 + 180, 10*360 + 10
	for b.Loop() {
		paths, err := algo.ShortestPathsFrom[float64](b.Context(), g, []int{middle}, algo.SearchOptions{Parents: true, Targets: []int{middle + twentyHops}})
		require.NoError(b, err)
		paths.Distances.Free()
		paths.Parents.Free()
	}
}
