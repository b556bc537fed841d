package algo_test

import (
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpblas/warpblas/algo"
	gb "github.com/warpblas/warpblas/graphblas"
)

// braid is a long directed graph whose levels have a few vertices each, but for one with many.
// It has dead ends, edges back, and several shortest paths to most vertices.
func braid(length int) shape {
	const fan = 600
	draw, s := rand.New(rand.NewPCG(1, 2)), directed(2*length+fan)
	for v := range length - 1 {
		side := length + v
		s.edges = append(s.edges, edge{v, v + 1, 1}, edge{v, side, 1}, edge{side, draw.IntN(v + 1), 1})
		if v+2 < length && draw.IntN(4) == 0 {
			s.edges = append(s.edges, edge{side, v + 2, 1})
		}
	}
	for v := range fan {
		s.edges = append(s.edges, edge{length - 50, 2*length + v, 1}, edge{2*length + v, length - 48, 1})
	}
	return s
}

func TestBetweennessOfADeepGraph(t *testing.T) {
	onEachEngine(t, func(t *testing.T, eng *gb.Engine) {
		g := braid(1400).on(t, eng)
		for _, sources := range [][]int{{0}, {0, 90, 1300}, g.Sample(33, 1)} {
			requireRight(t, g, func(j job) (verdict, error) { return betweenness(j, sources, 0) })
		}
	})
}

func TestBetweennessOfALongPathTakesLittleMemory(t *testing.T) {
	// grb refuses a graph for which there are not so many bytes a vertex.
	const short, long, bytesPerVertex = 4000, 16000, 64
	peakHeap := func(n int) (peak int) {
		g := chain(algo.Undirected, n).on(t, cpuEngine(t, gb.WithTrace(func(e gb.Event) {
			if e.Op == "Propagate" {
				peak = max(peak, liveHeap())
			}
		})))
		before := liveHeap()
		_, err := algo.Betweenness(t.Context(), g, algo.BetweennessOptions{Sources: []int{0}})
		require.NoError(t, err)
		require.Greater(t, peak, before)
		return peak - before
	}
	assert.Less(t, peakHeap(long)-peakHeap(short), bytesPerVertex*(long-short))
}

func liveHeap() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // the first leaves what pools hold
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}
