package algo_test

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpblas/warpblas/algo"
	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/internal/testing/verify"
)

var metricNames = map[algo.SimilarityMetric]string{
	algo.Jaccard: "jaccard", algo.Overlap: "overlap", algo.Cosine: "cosine", algo.AdamicAdar: "adamic-adar", algo.CommonNeighbours: "common",
}

func similarities() (list []algorithm) {
	for _, metric := range []algo.SimilarityMetric{algo.Jaccard, algo.AdamicAdar} {
		name := metricNames[metric]
		list = append(list,
			algorithm{name, func(j job) (verdict, error) {
				scores, err := algo.Similarity(j.ctx, j.graph, algo.SimilarityOptions{Metric: metric, Progress: j.progress})
				return byEdge(scores, func(v *verify.Graph, x []verify.Edge) (string, error) {
					if len(x) > mostVerified {
						return verifySome(v, name, x)
					}
					return v.Similarity(name, x)
				}), err
			}},
			algorithm{name + "-pairs", func(j job) (verdict, error) { // every arc and loop
				scores, err := algo.PairSimilarity(j.ctx, j.graph, j.graph.Matrix(), algo.SimilarityOptions{Metric: metric, Progress: j.progress})
				return byPair(scores, func(v *verify.Graph, x []verify.Pair) (string, error) {
					if len(x) > mostVerified {
						return verifySome(v, name, x)
					}
					var asked []gb.Position
					for at := range j.graph.Matrix().All() {
						asked = append(asked, at)
					}
					return v.PairSimilarity(name, asked, x)
				}), err
			}},
			algorithm{name + "-suggest", func(j job) (verdict, error) {
				return suggest(3, algo.SuggestLinksOptions{Metric: metric, Sources: j.graph.Sample(500, 1)})(j)
			}})
	}
	return list
}

// mostVerified pairs take some seconds to intersect.
const mostVerified = 1 << 20

func verifySome(v *verify.Graph, metric string, all []verify.Pair) (string, error) {
	var some []verify.Pair
	var asked []gb.Position
	for k := 0; k < len(all); k += len(all)/mostVerified + 1 {
		some, asked = append(some, all[k]), append(asked, gb.Position{Row: all[k].From, Col: all[k].To})
	}
	return v.PairSimilarity(metric, asked, some)
}

func suggest(k int, opts algo.SuggestLinksOptions) func(job) (verdict, error) {
	return func(j job) (verdict, error) {
		opts := opts
		opts.Progress = j.progress
		best, err := algo.SuggestLinks(j.ctx, j.graph, k, opts)
		return byPair(best, func(v *verify.Graph, x []verify.Pair) (string, error) {
			return v.Suggestions(metricNames[opts.Metric], k, opts.Sources, x)
		}), err
	}
}

func byPair(m *gb.Matrix[float64], check func(*verify.Graph, []verify.Pair) (string, error)) verdict {
	return func(v *verify.Graph) (string, error) {
		pairs, err := verify.Pairs(m)
		if err != nil {
			return "", err
		}
		return check(v, pairs)
	}
}

func at(row, col int) gb.Position { return gb.Position{Row: row, Col: col} }

// The graph is the triangle 0 1 2 with the tail 2-3. Vertex 4 has only a loop.
func TestSimilarityOfAKite(t *testing.T) {
	kite := directed(5, edge{0, 1, 1}, edge{1, 0, 0}, edge{1, 2, -1}, edge{2, 0, 1}, edge{3, 2, 1}, edge{2, 2, 1}, edge{4, 4, 1})
	ln2, ln3 := math.Ln2, math.Log(3)
	onEachEngine(t, func(t *testing.T, eng *gb.Engine) {
		g := kite.on(t, eng)
		pairs, err := gb.BuildPattern(eng, 5, 5, []int{3, 2, 4, 4}, []int{0, 2, 4, 0}, false)
		require.NoError(t, err)
		for metric, want := range map[algo.SimilarityMetric]struct{ base, side, across, self float64 }{
			algo.Jaccard:          {1.0 / 3, 1.0 / 4, 1.0 / 2, 1},
			algo.Overlap:          {1.0 / 2, 1.0 / 2, 1, 1},
			algo.Cosine:           {1.0 / 2, 1 / math.Sqrt(6), 1 / math.Sqrt2, 1},
			algo.AdamicAdar:       {1 / ln3, 1 / ln2, 1 / ln3, 2 / ln2},
			algo.CommonNeighbours: {1, 1, 1, 3},
		} {
			same := func(want map[gb.Position]float64) func(*gb.Matrix[float64], error) {
				return func(got *gb.Matrix[float64], err error) {
					require.NoError(t, err)
					assert.InDeltaMapValues(t, want, maps.Collect(got.All()), 1e-15, metricNames[metric])
				}
			}
			opts := algo.SimilarityOptions{Metric: metric}
			same(map[gb.Position]float64{at(0, 1): want.base, at(0, 2): want.side, at(1, 2): want.side, at(2, 3): 0})(
				algo.Similarity(t.Context(), g, opts))
			same(map[gb.Position]float64{at(3, 0): want.across, at(2, 2): want.self, at(4, 4): 0, at(4, 0): 0})(
				algo.PairSimilarity(t.Context(), g, pairs, opts))
			same(map[gb.Position]float64{at(0, 3): want.across, at(1, 3): want.across, at(3, 0): want.across})(
				algo.SuggestLinks(t.Context(), g, 1, algo.SuggestLinksOptions{Metric: metric}))
		}
	})
}

// hubs joins most vertices to one of two hubs, some to both, and adds a few other edges.
func hubs(seed uint64) shape {
	const n = 700
	draw, s := rand.New(rand.NewPCG(seed, 0)), undirected(n)
	first, second := draw.IntN(n), draw.IntN(n)
	for v := range n {
		if draw.IntN(4) > 0 {
			s.edges = append(s.edges, edge{v, first, 1})
		}
		if draw.IntN(30) == 0 {
			s.edges = append(s.edges, edge{v, second, 1})
		}
		s.edges = append(s.edges, edge{draw.IntN(1 + draw.IntN(n)), draw.IntN(1 + draw.IntN(n)), 1})
	}
	return s
}

func TestSuggestionsBesideHubsAndInBatches(t *testing.T) {
	onEachEngine(t, func(t *testing.T, eng *gb.Engine) {
		for metric := range metricNames {
			g := hubs(uint64(metric)).on(t, eng)
			requireRight(t, g, suggest(4, algo.SuggestLinksOptions{Metric: metric, Batch: 9000}))
			requireRight(t, g, suggest(math.MaxInt, algo.SuggestLinksOptions{Metric: metric, Batch: 1, Sources: []int{699, 5, 0, 5}}))
		}
	})
}

// A A has 10^10 entries here.
func TestSuggestionsInALargeStar(t *testing.T) {
	const n = 100_000
	onEachEngine(t, func(t *testing.T, eng *gb.Engine) {
		best, err := algo.SuggestLinks(t.Context(), star(n).on(t, eng), 2, algo.SuggestLinksOptions{})
		require.NoError(t, err)
		assert.Equal(t, 2*(n-1), best.NVals())
		assert.Equal(t, map[int]float64{0: 1, 2: 1}, maps.Collect(best.Row(1)))
		assert.Equal(t, []int{0, 1}, slices.Sorted(maps.Keys(maps.Collect(best.Row(n-2)))))
	})
}

func TestSimilarityRefusals(t *testing.T) {
	eng := cpuEngine(t)
	g, ctx := star(4).on(t, eng), t.Context()
	refused := func(kind error, text string) func(*gb.Matrix[float64], error) {
		return func(m *gb.Matrix[float64], err error) {
			assert.Nil(t, m)
			assert.ErrorIs(t, err, kind)
			assert.ErrorContains(t, err, text)
		}
	}
	refused(gb.ErrArgument, "metric 5")(algo.Similarity(ctx, g, algo.SimilarityOptions{Metric: 5}))
	refused(gb.ErrArgument, "nil")(algo.PairSimilarity(ctx, g, (*gb.Matrix[bool])(nil), algo.SimilarityOptions{}))
	refused(gb.ErrShape, "4 x 3")(algo.PairSimilarity(ctx, g, gb.NewMatrix[bool](eng, 4, 3), algo.SimilarityOptions{}))
	refused(gb.ErrArgument, "k must")(algo.SuggestLinks(ctx, g, 0, algo.SuggestLinksOptions{}))
	refused(gb.ErrArgument, "batch")(algo.SuggestLinks(ctx, g, 1, algo.SuggestLinksOptions{Batch: -1}))
	refused(gb.ErrIndex, "source 4")(algo.SuggestLinks(ctx, g, 1, algo.SuggestLinksOptions{Sources: []int{4}}))
}
