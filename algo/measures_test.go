package algo_test

import (
	"context"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpblas/warpblas/algo"
	gb "github.com/warpblas/warpblas/graphblas"
)

// measures is the similarities, centralities, communities and walks, with the checks of their results.
var measures = slices.Concat(similarities(), centralities(), partitions(), randomWalks(), personalRanks())

// lengthened has no weight of zero, but still many ties.
func (s shape) lengthened() shape {
	s.edges = slices.Clone(s.edges)
	for k := range s.edges {
		s.edges[k].weight++
	}
	return s
}

func TestEveryMeasureOnEveryShape(t *testing.T) {
	small := maps.Clone(shapes)
	small["no vertices"], small["star"] = directed(0), star(200)
	onEachEngine(t, func(t *testing.T, eng *gb.Engine) {
		for name, s := range small {
			g := s.lengthened().on(t, eng)
			for _, m := range measures {
				t.Run(m.name+"/"+name, func(t *testing.T) { requireRight(t, g, m.run) })
			}
		}
	})
}

func TestMeasuresReportProgressAndStop(t *testing.T) {
	for _, m := range measures {
		g := shapes["dense directed"].lengthened().on(t, cpuEngine(t))
		ctx, cancel := context.WithCancel(t.Context())
		steps := 0
		j := job{ctx: ctx, graph: g, progress: func(done, total int) {
			assert.True(t, 0 <= done && done <= total && total > 0, "%s: %d of %d", m.name, done, total)
			steps++
			cancel()
		}}
		for range 2 { // the second run is cancelled from the start
			_, err := m.run(j)
			assert.ErrorIs(t, err, context.Canceled, m.name)
			assert.Equal(t, 1, steps, m.name)
		}
		requireRight(t, g, m.run)
	}
}

func TestMeasuresRefuseANilGraph(t *testing.T) {
	for _, m := range measures {
		_, err := m.run(job{ctx: t.Context(), graph: (*algo.Graph[float32])(nil)})
		assert.ErrorIs(t, err, gb.ErrArgument, m.name)
	}
}

func TestMeasuresDownloadNothing(t *testing.T) {
	var downloads []gb.Event
	eng := gpuEngine(t, gb.WithTrace(func(e gb.Event) {
		if e.Op == "download" {
			downloads = append(downloads, e)
		}
	}))
	for _, name := range []string{"dense directed", "dense undirected"} {
		g := shapes[name].lengthened().on(t, eng)
		for _, m := range measures {
			downloads = nil
			_, err := m.run(job{ctx: t.Context(), graph: g})
			require.NoError(t, err)
			assert.Empty(t, downloads, m.name)
		}
	}
}
