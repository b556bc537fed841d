package algo_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpblas/warpblas/algo"
	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/graphio"
	"github.com/warpblas/warpblas/internal/testing/verify"
)

func partitions() (list []algorithm) {
	for _, p := range []verify.Partition{{Connected: true, Resolution: 1}, {Connected: true, Weighted: true, Resolution: 2}, {Resolution: 1}} {
		name, find := "louvain", algo.Louvain[float32]
		if p.Connected {
			name, find = fmt.Sprint("leiden-weighted-", p.Weighted), algo.Leiden[float32]
		}
		list = append(list, algorithm{name, func(j job) (verdict, error) {
			found, err := find(j.ctx, j.graph, algo.CommunityOptions{Weighted: p.Weighted, Resolution: p.Resolution, Progress: j.progress})
			p := p
			p.Modularity = found.Modularity
			return dense(found.Of, func(v *verify.Graph, x []int) (string, error) { return v.Communities(p, x) }), err
		}})
	}
	return list
}

// The 16 blocks hold three quarters of the edges, and a sixteenth of the others.
func TestPlantedCommunitiesAreFoundAgainAndAgain(t *testing.T) {
	onEachEngine(t, func(t *testing.T, eng *gb.Engine) {
		loaded, err := graphio.Load[float32](t.Context(), eng, "planted:12", graphio.Options{})
		require.NoError(t, err)
		g, err := algo.NewGraph(loaded.Matrix, algo.Undirected)
		require.NoError(t, err)
		opts := algo.CommunityOptions{Weighted: true, Seed: 7, Hierarchy: true}
		first, err := algo.Leiden(t.Context(), g, opts)
		require.NoError(t, err)
		assert.Greater(t, first.Modularity, 0.68)
		again, err := algo.Leiden(t.Context(), g, opts)
		require.NoError(t, err)
		same, err := gb.Equal(t.Context(), first.Of, again.Of)
		require.NoError(t, err)
		assert.True(t, same)

		require.NotEmpty(t, first.Hierarchy)
		levels := append(first.Hierarchy, first.Of)
		for k, finer := range first.Hierarchy {
			nested, err := gb.Equal(t.Context(), gb.Gather(levels[k+1], finer), levels[k+1])
			require.NoError(t, err)
			assert.True(t, nested, "level %d", k)
		}
		modularity, err := algo.Modularity(t.Context(), g, first.Of, opts)
		require.NoError(t, err)
		assert.InDelta(t, first.Modularity, modularity, 1e-12)
	})
}

func TestCommunitiesNameBadArguments(t *testing.T) {
	eng := cpuEngine(t)
	g := directed(2, edge{0, 1, -1}).on(t, eng)
	_, err := algo.Leiden(t.Context(), g, algo.CommunityOptions{Weighted: true})
	require.ErrorContains(t, err, "non-negative")
	_, err = algo.Louvain(t.Context(), g, algo.CommunityOptions{Resolution: -1})
	require.ErrorContains(t, err, "resolution")
	for _, partition := range []*gb.Vector[int]{nil, gb.NewVector[int](eng, 2)} {
		_, err = algo.Modularity(t.Context(), g, partition, algo.CommunityOptions{})
		require.ErrorContains(t, err, "the partition must")
	}
}
