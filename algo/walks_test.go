package algo_test

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpblas/warpblas/algo"
	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/internal/testing/verify"
)

func randomWalks() (list []algorithm) {
	for _, weighted := range []bool{false, true} {
		list = append(list, algorithm{fmt.Sprint("walks-weighted-", weighted), func(j job) (verdict, error) {
			starts := j.graph.Sample(100_000, 1)
			walks, err := algo.RandomWalks(j.ctx, j.graph, starts, 10, algo.SamplingOptions{Weighted: weighted, Progress: j.progress})
			return func(v *verify.Graph) (string, error) { return v.Walks(starts, 10, weighted, walks) }, err
		}}, algorithm{fmt.Sprint("neighbours-weighted-", weighted), func(j job) (verdict, error) {
			sources := j.graph.Sample(1_000_000, 1)
			kept, err := algo.SampleNeighbours(j.ctx, j.graph, sources, 3, algo.SamplingOptions{Weighted: weighted, Progress: j.progress})
			return func(v *verify.Graph) (string, error) {
				var edges []verify.Edge
				for at := range kept.All() {
					edges = append(edges, verify.Edge{From: at.Row, To: at.Col})
				}
				return v.Samples(sources, 3, weighted, edges)
			}, err
		}})
	}
	return list
}

// fanWeights are those of the edges from each later vertex to the first few.
var fanWeights = []float32{1, 0, 5, 2, 0, 8, 4}

func fans(count int) (s shape, sources []int) {
	s = directed(len(fanWeights) + count)
	for v := len(fanWeights); v < s.n; v++ {
		for to, w := range fanWeights {
			s.edges = append(s.edges, edge{v, to, w})
		}
		sources = append(sources, v)
	}
	return s, sources
}

// assertDrawnFairly allows six standard deviations.
func assertDrawnFairly(t *testing.T, weighted bool, drawn []int) {
	t.Helper()
	counts := map[int]int{}
	for _, v := range drawn {
		counts[v]++
	}
	for v, w := range fanWeights {
		chance := 1 / float64(len(fanWeights))
		if weighted {
			chance = float64(w) / 20
		}
		want := chance * float64(len(drawn))
		assert.InDelta(t, want, counts[v], 6*math.Sqrt(want), "vertex %d, weighted %v", v, weighted)
	}
}

func TestEdgesAreDrawnInProportion(t *testing.T) {
	onEachEngine(t, func(t *testing.T, eng *gb.Engine) {
		s, sources := fans(10_000)
		g := s.on(t, eng)
		for _, weighted := range []bool{false, true} {
			draw := func(seed uint64) (stepped, sampled []int) {
				opts := algo.SamplingOptions{Weighted: weighted, Seed: seed}
				walks, err := algo.RandomWalks(t.Context(), g, sources, 5, opts)
				require.NoError(t, err)
				require.Equal(t, 2*len(sources), walks.NVals())
				for at, v := range walks.All() {
					if at.Col == 1 {
						stepped = append(stepped, v)
					}
				}
				sample, err := algo.SampleNeighbours(t.Context(), g, sources, 1, opts)
				require.NoError(t, err)
				from, sampled, _, err := sample.Tuples()
				require.NoError(t, err)
				require.Equal(t, sources, from)
				return stepped, sampled
			}
			stepped, sampled := draw(1)
			assertDrawnFairly(t, weighted, stepped)
			assertDrawnFairly(t, weighted, sampled)
			for seed, same := range map[uint64]bool{1: true, 2: false} {
				steps, sample := draw(seed)
				assert.Equal(t, [2]bool{same, same}, [2]bool{slices.Equal(steps, stepped), slices.Equal(sample, sampled)})
			}
		}
	})
}

func TestALargeSampleIsEveryEdgeThatCanBeTaken(t *testing.T) {
	onEachEngine(t, func(t *testing.T, eng *gb.Engine) {
		s, sources := fans(3)
		sample, err := algo.SampleNeighbours(t.Context(), s.on(t, eng), []int{0, sources[1]}, 99, algo.SamplingOptions{Weighted: true})
		require.NoError(t, err)
		want := map[gb.Position]float32{}
		for to, w := range fanWeights {
			if w > 0 {
				want[gb.Position{Row: sources[1], Col: to}] = w
			}
		}
		assert.Equal(t, want, maps.Collect(sample.All()))
	})
}

func TestSamplingNamesBadArguments(t *testing.T) {
	g := directed(2, edge{0, 1, -1}).on(t, cpuEngine(t))
	_, err := algo.RandomWalks(t.Context(), g, []int{2}, 1, algo.SamplingOptions{})
	require.ErrorIs(t, err, gb.ErrIndex)
	_, err = algo.RandomWalks(t.Context(), g, []int{0}, -1, algo.SamplingOptions{})
	require.ErrorContains(t, err, "-1 steps")
	_, err = algo.RandomWalks(t.Context(), g, []int{0}, 1, algo.SamplingOptions{Weighted: true})
	require.ErrorAs(t, err, new(*algo.WeightError))
	_, err = algo.SampleNeighbours(t.Context(), g, []int{0}, 0, algo.SamplingOptions{})
	require.ErrorContains(t, err, "k must be")
}
