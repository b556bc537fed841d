package algo_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpblas/warpblas/algo"
	gb "github.com/warpblas/warpblas/graphblas"
)

type rankOptions = algo.PageRankOptions[float64]

func TestPageRankByHand(t *testing.T) {
	onEachEngine(t, func(t *testing.T, eng *gb.Engine) {
		for name, c := range map[string]struct {
			graph shape
			opts  rankOptions
			want  map[int]float64
		}{
			"a sink jumps": {directed(2, edge{0, 1, 9}), rankOptions{}, map[int]float64{0: 0.4, 1: 0.6}},
			"one step":     {directed(2, edge{0, 1, 9}), rankOptions{Iterations: 1}, map[int]float64{0: 0.375, 1: 0.625}},
			"a loop is an edge": {
				directed(2, edge{0, 1, 1}, edge{1, 1, 1}), rankOptions{}, map[int]float64{0: 0.25, 1: 0.75},
			},
			"weight zero makes a sink": {
				directed(2, edge{0, 1, 9}, edge{1, 1, 0}), rankOptions{Weighted: true}, map[int]float64{0: 0.4, 1: 0.6},
			},
			"a sink jumps to the seeds": {
				directed(3, edge{0, 1, 1}, edge{2, 0, 1}), rankOptions{Teleport: sparse(t, eng, 3, map[int]float64{0: 7})},
				map[int]float64{0: 2.0 / 3, 1: 1.0 / 3, 2: 0},
			},
			"seeds in proportion": {
				directed(2), rankOptions{Teleport: sparse(t, eng, 2, map[int]float64{0: 1, 1: 3})},
				map[int]float64{0: 0.25, 1: 0.75},
			},
		} {
			c.opts.Damping, c.opts.Tolerance = 0.5, 1e-13
			ranking, err := algo.PageRank(t.Context(), c.graph.on(t, eng), c.opts)
			require.NoError(t, err, name)
			assert.InDeltaMapValues(t, c.want, entries(ranking.Scores), 1e-12, name)
		}
	})
}

func TestPageRankRepeatsAndStartsWarm(t *testing.T) {
	onEachEngine(t, func(t *testing.T, eng *gb.Engine) {
		g := shapes["dense directed"].on(t, eng)
		rank := func(opts algo.PageRankOptions[float32]) algo.Ranking[float32] {
			ranking, err := algo.PageRank(t.Context(), g, opts)
			require.NoError(t, err)
			return ranking
		}
		cold := rank(algo.PageRankOptions[float32]{})
		warm := rank(algo.PageRankOptions[float32]{Start: cold.Scores})
		assert.Greater(t, cold.Iterations, 5)
		assert.Equal(t, 1, warm.Iterations)
		assert.InDeltaMapValues(t, entries(cold.Scores), entries(warm.Scores), algo.DefaultTolerance32)
		assert.Equal(t, entries(cold.Scores), entries(rank(algo.PageRankOptions[float32]{}).Scores))
	})
}

func TestPageRankKeepsItsSumWithoutSinks(t *testing.T) {
	const leaves = 1000
	var edges []edge
	for v := 1; v <= leaves; v++ {
		edges = append(edges, edge{0, v, 1}, edge{v, 0, 1}, edge{v, v, 1})
	}
	onEachEngine(t, func(t *testing.T, eng *gb.Engine) {
		const damping = 0.99
		g := directed(leaves+1, edges...).on(t, eng)
		ranking, err := algo.PageRank(t.Context(), g, algo.PageRankOptions[float32]{Damping: damping, Iterations: 95})
		require.NoError(t, err)
		scores, sum := entries(ranking.Scores), 0.0
		for _, score := range scores {
			sum += float64(score)
		}
		assert.InDelta(t, 1, sum, 1e-5)
		assert.InDelta(t, (damping/2+(1-damping)/(leaves+1))/(1+damping/2), scores[0], 1e-5, "the hub gets half of the rest")
	})
}

func TestPageRankRefusals(t *testing.T) {
	eng := cpuEngine(t)
	g := directed(3, edge{0, 1, 1}, edge{1, 2, -2}).on(t, eng)
	for _, c := range []struct {
		opts rankOptions
		want error
		text string
	}{
		{rankOptions{Weighted: true}, gb.ErrArgument, "from 1 to 2 has weight -2"},
		{rankOptions{MaxIterations: 2}, algo.ErrNoConvergence, "after 2 iterations"},
		{rankOptions{Damping: 1}, gb.ErrArgument, "damping"},
		{rankOptions{Damping: math.NaN()}, gb.ErrArgument, "damping"},
		{rankOptions{Tolerance: -1}, gb.ErrArgument, "tolerance"},
		{rankOptions{Iterations: -1}, gb.ErrArgument, "iterations"},
		{rankOptions{Teleport: gb.NewVector[float64](eng, 4)}, gb.ErrShape, "Teleport"},
		{rankOptions{Teleport: gb.NewVector[float64](eng, 3)}, gb.ErrArgument, "Teleport"},
		{rankOptions{Start: sparse(t, eng, 3, map[int]float64{0: 2, 1: -1})}, gb.ErrArgument, "Start"},
		{rankOptions{Start: sparse(t, eng, 3, map[int]float64{0: math.NaN()})}, gb.ErrArgument, "Start"},
	} {
		ranking, err := algo.PageRank(t.Context(), g, c.opts)
		assert.ErrorIs(t, err, c.want)
		assert.ErrorContains(t, err, c.text)
		assert.Nil(t, ranking.Scores)
	}
	heavy := directed(2, edge{0, 0, math.MaxFloat32}, edge{0, 1, math.MaxFloat32}).on(t, eng)
	_, err := algo.PageRank(t.Context(), heavy, algo.PageRankOptions[float32]{Weighted: true})
	assert.ErrorContains(t, err, "total weight is too large")
}
