package algo_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpblas/warpblas/algo"
	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/internal/testing/verify"
)

// personalRanks checks the first seed's scores against its own PageRank.
func personalRanks() []algorithm {
	return []algorithm{{"personal-pageranks", func(j job) (verdict, error) {
		seeds, opts := j.graph.Sample(64, 1), algo.PageRankOptions[float32]{Iterations: 10, Progress: j.progress}
		best, err := algo.PersonalPageRanks(j.ctx, j.graph, seeds, 10, opts)
		return func(*verify.Graph) (string, error) {
			if len(seeds) == 0 {
				return "there are no seeds", nil
			}
			start, err := gb.BuildVector(best.Engine(), j.graph.Vertices(), seeds[:1], []float32{1}, nil)
			if err != nil {
				return "", err
			}
			alone, err := algo.PageRank(context.Background(), j.graph, algo.PageRankOptions[float32]{Iterations: 10, Teleport: start, Start: start})
			if err != nil {
				return "", err
			}
			_, want, err := gb.TopK(context.Background(), alone.Scores, 10)
			got := slices.Sorted(maps.Values(maps.Collect(best.Row(0))))
			slices.Reverse(got)
			if got = append(got, make([]float32, 10)...); !slices.EqualFunc(got[:len(want)], want, func(x, y float32) bool { return max(x-y, y-x) < 1e-5 }) {
				return "", fmt.Errorf("the best scores are %v, want %v", got, want)
			}
			return "equal to PageRank from that seed", err
		}, err
	}}}
}

// The graph has sinks, loops and weights of zero, and there are more seeds than fit a batch.
func TestPersonalPageRanksAreThoseOfEachSeed(t *testing.T) {
	const n, k = 70, 5
	s, random := directed(n), rand.New(rand.NewPCG(1, 0))
	for from := range n {
		for _, to := range random.Perm(n)[:random.IntN(5)] {
			s.edges = append(s.edges, edge{from, to, float32(random.IntN(4))})
		}
	}
	seeds := append(random.Perm(n), 3, 3)
	onEachEngine(t, func(t *testing.T, eng *gb.Engine) {
		g := s.on(t, eng)
		for _, opts := range []algo.PageRankOptions[float64]{{Damping: 0.5}, {Damping: 0.3, Weighted: true, Iterations: 20}} {
			best, err := algo.PersonalPageRanks(t.Context(), g, seeds, k, opts)
			require.NoError(t, err)
			for row, seed := range seeds {
				opts.Teleport = sparse(t, eng, n, map[int]float64{seed: 1})
				opts.Start = opts.Teleport
				alone, err := algo.PageRank(t.Context(), g, opts)
				require.NoError(t, err)
				want, got := entries(alone.Scores), maps.Collect(best.Row(row))
				for v, score := range got {
					assert.InDelta(t, want[v], score, 1e-7)
				}
				sorted := slices.Sorted(maps.Values(want))
				assert.InDeltaSlice(t, sorted[n-k:], append(make([]float64, k-len(got)), slices.Sorted(maps.Values(got))...), 1e-7)
			}
		}
		none, err := algo.PersonalPageRanks(t.Context(), g, nil, k, algo.PageRankOptions[float32]{})
		require.NoError(t, err)
		assert.Zero(t, none.NVals())
		_, err = algo.PersonalPageRanks(t.Context(), g, seeds, k, algo.PageRankOptions[float32]{MaxIterations: 1})
		assert.ErrorIs(t, err, algo.ErrNoConvergence)
	})
}
