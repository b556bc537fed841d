package algo_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpblas/warpblas/algo"
	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/internal/testing/verify"
)

// looseTolerance lets eigenvector scores settle on graphs without cycles too.
const looseTolerance = 1e-3

func centralities() (list []algorithm) {
	scores := func(name string, run func(job) (*gb.Vector[float64], error), check func(job, *verify.Graph, []float64) (string, error)) {
		list = append(list, algorithm{name, func(j job) (verdict, error) {
			found, err := run(j)
			return dense(found, func(v *verify.Graph, x []float64) (string, error) { return check(j, v, x) }), err
		}})
	}
	for weighted, samples := range map[bool]int{false: 70, true: sampleSize} {
		for _, harmonic := range []bool{false, true} {
			scores(fmt.Sprint("closeness-harmonic-", harmonic, "-weighted-", weighted), func(j job) (*gb.Vector[float64], error) {
				return algo.Closeness(j.ctx, j.graph, algo.ClosenessOptions{Harmonic: harmonic, Weighted: weighted, Targets: j.graph.Sample(samples, 1), Progress: j.progress})
			}, func(j job, v *verify.Graph, x []float64) (string, error) {
				return v.Closeness(harmonic, weighted, j.graph.Sample(samples, 1), x)
			})
		}
		opts := func(j job) algo.IterationOptions {
			return algo.IterationOptions{Weighted: weighted, Tolerance: looseTolerance, Progress: j.progress}
		}
		const alpha = 1e-6
		scores(fmt.Sprint("katz-weighted-", weighted), func(j job) (*gb.Vector[float64], error) {
			return algo.Katz(j.ctx, j.graph, alpha, algo.IterationOptions{Weighted: weighted, Progress: j.progress})
		}, func(_ job, v *verify.Graph, x []float64) (string, error) { return v.Katz(alpha, weighted, 1e-10, x) })
		scores(fmt.Sprint("eigenvector-weighted-", weighted), func(j job) (*gb.Vector[float64], error) { return algo.Eigenvector(j.ctx, j.graph, opts(j)) },
			func(_ job, v *verify.Graph, x []float64) (string, error) {
				return v.Eigenvector(weighted, looseTolerance, x)
			})
		list = append(list, algorithm{fmt.Sprint("hits-weighted-", weighted), func(j job) (verdict, error) {
			found, err := algo.HITS(j.ctx, j.graph, opts(j))
			return dense(found.Authorities, func(v *verify.Graph, authorities []float64) (string, error) {
				return dense(found.Hubs, func(v *verify.Graph, hubs []float64) (string, error) {
					return v.HITS(weighted, looseTolerance, authorities, hubs)
				})(v)
			}), err
		}})
	}
	scores("betweenness-weighted", func(j job) (*gb.Vector[float64], error) {
		return algo.WeightedBetweenness(j.ctx, j.graph, algo.BetweennessOptions{Sources: j.graph.Sample(sampleSize, 1), Progress: j.progress})
	}, func(j job, v *verify.Graph, x []float64) (string, error) {
		return v.WeightedBetweenness(j.graph.Sample(sampleSize, 1), x)
	})
	return list
}

func TestCentralitiesOfAShortPath(t *testing.T) {
	onEachEngine(t, func(t *testing.T, eng *gb.Engine) {
		g := chain(algo.Undirected, 3).on(t, eng)
		expect := func(want ...float64) func(*gb.Vector[float64], error) {
			return func(scores *gb.Vector[float64], err error) {
				require.NoError(t, err)
				got, err := scores.FullValues()
				require.NoError(t, err)
				assert.InDeltaSlice(t, want, got, 1e-8)
			}
		}
		expect(2.0/3, 1, 2.0/3)(algo.Closeness(t.Context(), g, algo.ClosenessOptions{}))
		expect(1.5, 2, 1.5)(algo.Closeness(t.Context(), g, algo.ClosenessOptions{Harmonic: true}))
		expect(3, 4, 3)(algo.Katz(t.Context(), g, 0.5, algo.IterationOptions{}))
		expect(0.5, 0.70710678119, 0.5)(algo.Eigenvector(t.Context(), g, algo.IterationOptions{})) // the path is bipartite
		_, err := algo.Katz(t.Context(), g, 10, algo.IterationOptions{})
		require.ErrorIs(t, err, algo.ErrNoConvergence)
	})
}

// 1,100 diamonds in a row have more shortest paths than a float64 can count.
func TestWeightedBetweennessCountsByLogarithms(t *testing.T) {
	const diamonds = 1100
	s := directed(3*diamonds + 1)
	for v := 0; v < 3*diamonds; v += 3 {
		s.edges = append(s.edges, edge{v, v + 1, 1}, edge{v, v + 2, 2}, edge{v + 1, v + 3, 2}, edge{v + 2, v + 3, 1})
	}
	onEachEngine(t, func(t *testing.T, eng *gb.Engine) {
		requireRight(t, s.on(t, eng), func(j job) (verdict, error) {
			scores, err := algo.WeightedBetweenness(j.ctx, j.graph, algo.BetweennessOptions{Sources: []int{0}})
			return dense(scores, func(v *verify.Graph, x []float64) (string, error) { return v.WeightedBetweenness([]int{0}, x) }), err
		})
	})
}

func TestWeightedBetweennessInBatches(t *testing.T) {
	sources := []int{3, 0, 7, 24, 11}
	for _, s := range []shape{random(algo.Directed, 25, 70), random(algo.Undirected, 25, 40)} {
		requireRight(t, s.lengthened().on(t, cpuEngine(t)), func(j job) (verdict, error) {
			scores, err := algo.WeightedBetweenness(j.ctx, j.graph, algo.BetweennessOptions{Sources: sources, Batch: 3})
			return dense(scores, func(v *verify.Graph, x []float64) (string, error) { return v.WeightedBetweenness(sources, x) }), err
		})
	}
}

func TestLengthsMustBePositiveAndCount(t *testing.T) {
	eng := cpuEngine(t)
	zero := directed(2, edge{0, 1, 0}).on(t, eng)
	_, err := algo.WeightedBetweenness(t.Context(), zero, algo.BetweennessOptions{})
	require.ErrorContains(t, err, "must be positive")
	_, err = algo.Closeness(t.Context(), zero, algo.ClosenessOptions{Weighted: true})
	require.ErrorContains(t, err, "must be positive")
	_, err = algo.WeightedBetweenness(t.Context(), directed(3, edge{0, 1, 1e30}, edge{1, 2, 1}, edge{2, 1, 1}).on(t, eng), algo.BetweennessOptions{})
	require.ErrorContains(t, err, "lost in rounding")
}
