package live_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"maps"
	"math"
	"math/rand/v2"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpblas/warpblas/algo"
	"github.com/warpblas/warpblas/cluster"
	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/graphio"
	"github.com/warpblas/warpblas/internal/testing/gputest"
	"github.com/warpblas/warpblas/internal/testing/mpitest"
	"github.com/warpblas/warpblas/live"
	sr "github.com/warpblas/warpblas/semiring"
)

type edit = live.Edit[float64]

func Example() {
	start, err := graphio.FromEdges(context.Background(), gb.NewEngine(), []string{"ann"}, []string{"bo"}, []float64{2}, graphio.Options{Undirected: true})
	if err != nil {
		log.Fatal(err)
	}
	g, err := live.New(start)
	if err != nil {
		log.Fatal(err)
	}
	defer g.Close()
	if _, err := g.Update(live.Edit[float64]{From: "bo", To: "al", Weight: 5}, live.Edit[float64]{From: "ann", To: "bo", Remove: true}); err != nil {
		log.Fatal(err)
	}
	now, err := g.Acquire()
	if err != nil {
		log.Fatal(err)
	}
	defer now.Release()
	bo, _ := now.Labels.Index("bo")
	for v, weight := range now.Graph.Matrix().Row(bo) {
		fmt.Println(now.Number, now.Labels.Name(v), weight)
	}
	// Output: 1 al 5
}

func open(t *testing.T, eng *gb.Engine, name string, directed bool) *live.Graph[float64] {
	start, err := graphio.Load[float64](t.Context(), eng, name, graphio.Options{})
	require.NoError(t, err)
	defer start.Matrix.Free()
	start.Directed = directed
	g, err := live.New(start)
	require.NoError(t, err)
	return g
}

func acquire(t *testing.T, g *live.Graph[float64]) *live.Version[float64] {
	v, err := g.Acquire()
	require.NoError(t, err)
	return v
}

func edgesOf(v *live.Version[float64]) map[[2]string]float64 {
	edges := map[[2]string]float64{}
	for at, w := range v.Graph.Matrix().All() {
		edges[[2]string{v.Labels.Name(at.Row), v.Labels.Name(at.Col)}] = w
	}
	return edges
}

// answers are those that a graph keeps up from version to version, or resumes.
func answers(t *testing.T, g *algo.Graph[float64], components func() (*gb.Vector[int], error)) []any {
	out, outErr := g.OutDegrees(t.Context())
	in, inErr := g.InDegrees(t.Context())
	paths, pathsErr := algo.ShortestPathsFrom[float64](t.Context(), g, []int{1}, algo.SearchOptions{Reverse: true, Limit: new(300.0)})
	groups, groupsErr := components()
	require.NoError(t, errors.Join(outErr, inErr, pathsErr, groupsErr))
	return []any{maps.Collect(out.All()), maps.Collect(in.All()), maps.Collect(paths.Distances.All()), maps.Collect(groups.All())}
}

// followsAModel holds each version, and what was derived for it, to a graph that is built afresh.
func followsAModel(t *testing.T, eng *gb.Engine, rounds int) {
	for _, directed := range []bool{false, true} {
		g, random := open(t, eng, "kron:8", directed), rand.New(rand.NewPCG(1, 0))
		last := acquire(t, g)
		want := edgesOf(last)
		components, err := algo.WeakComponents(t.Context(), last.Graph, algo.Options{})
		require.NoError(t, err)
		for round := range rounds {
			before, batch := maps.Clone(want), make([]edit, 1+random.IntN(12))
			for k := range batch {
				e := &batch[k]
				e.From, e.To, e.Weight = strconv.Itoa(random.IntN(256)), strconv.Itoa(random.IntN(300)), float64(random.IntN(90))
				for v := range last.Graph.Matrix().Row(random.IntN(256)) {
					if round%3 == 0 && random.IntN(4) == 0 {
						e.To, e.Remove = last.Labels.Name(v), true
					}
				}
				for _, ends := range [][2]string{{e.From, e.To}, {e.To, e.From}}[:map[bool]int{true: 1, false: 2}[directed]] {
					if want[ends] = e.Weight; e.Remove {
						delete(want, ends)
					}
				}
			}
			number, err := g.Update(batch...)
			require.NoError(t, err)
			now := acquire(t, g)
			require.Equal(t, []any{round + 1, round + 1, len(want)}, []any{number, now.Number, now.Graph.Matrix().NVals()})
			require.True(t, directed || now.Graph.Matrix().MarkedSymmetric())
			got := answers(t, now.Graph, func() (_ *gb.Vector[int], err error) {
				components, err = algo.ResumeComponents(t.Context(), now.Graph, components, last.Graph.Matrix().Version(), algo.Options{})
				return components, err
			})
			copied := gb.NewMatrix[float64](eng, now.Labels.Len(), now.Labels.Len())
			twin := now.Graph.Matrix().Clone() // so that the version itself keeps its pending edits
			require.NoError(t, copied.Set(gb.ApplyRight(sr.Plus, twin, 0)))
			afresh, err := algo.NewGraph(copied, directed)
			require.NoError(t, err)
			require.Equal(t, answers(t, afresh, func() (*gb.Vector[int], error) { return algo.WeakComponents(t.Context(), afresh, algo.Options{}) }), got)
			require.True(t, maps.Equal(before, edgesOf(last)), "an old version has changed")
			last.Release()
			last = now
		}
		require.True(t, maps.Equal(want, edgesOf(last)))
	}
}

func TestVersionsFollowAModel(t *testing.T) {
	t.Run("cpu", func(t *testing.T) { followsAModel(t, gb.NewEngine(), 90) })
	t.Run("gpu", func(t *testing.T) {
		followsAModel(t, gb.NewEngine(gb.WithDevice(gputest.Open(t)), gb.WithoutFallback()), 30)
	})
}

func TestCluster(t *testing.T) {
	mpitest.Run(t, []int{3}, func(t *testing.T, c *cluster.Cluster) { followsAModel(t, gb.NewEngine(gb.WithCluster(c)), 6) })
}

func TestABadEditPublishesNothing(t *testing.T) {
	g := open(t, gb.NewEngine(), "grid:3", false)
	before := edgesOf(acquire(t, g))
	for want, bad := range map[string]edit{"NaN": {From: "0", To: "1", Weight: math.NaN()}, "empty": {To: "1"}, `no vertex "x"`: {From: "0", To: "x", Remove: true}} {
		_, err := g.Update(edit{From: "new", To: "1"}, bad)
		require.ErrorIs(t, err, gb.ErrArgument)
		assert.Regexp(t, "edit 1: .*"+want, err)
	}
	v := acquire(t, g)
	assert.Equal(t, []any{before, 9, 0}, []any{edgesOf(v), v.Labels.Len(), v.Number})
	g.Close()
	_, err := g.Acquire()
	require.ErrorIs(t, err, gb.ErrClosed)
	assert.Len(t, edgesOf(v), len(before), "a reader keeps its version")
}

// Each batch moves the one edge of two vertices to a new neighbour, so half a batch would show as another number of edges.
func TestReadersNeverSeeHalfABatch(t *testing.T) {
	g := open(t, gb.NewEngine(), "kron:9", false)
	_, err := g.Update(edit{From: "a", To: "v1", Weight: 1}, edit{From: "b", To: "v1", Weight: 1})
	require.NoError(t, err)
	entries, done := acquire(t, g).Graph.Matrix().NVals(), atomic.Bool{}
	var readers sync.WaitGroup
	for reader := range 3 {
		readers.Go(func() {
			for ok := true; ok && !done.Load(); {
				v, err := g.Acquire()
				if ok = assert.NoError(t, err); !ok {
					return
				}
				a, _ := v.Labels.Index("a")
				b, _ := v.Labels.Index("b")
				search, err := algo.BFS(t.Context(), v.Graph, a, algo.BFSOptions{})
				level, _ := search.Levels.At(b)
				ok = assert.NoError(t, err) && assert.EqualValues(t, 2, level) && assert.Equal(t, entries, v.Graph.Matrix().NVals())
				if reader == 0 { // which folds the version under the others
					ok = ok && assert.InDelta(t, v.Number, edgesOf(v)[[2]string{"b", fmt.Sprint("v", v.Number)}], 0)
				}
				v.Release()
			}
		})
	}
	for k := 2; k < 600; k++ {
		old, next := fmt.Sprint("v", k-1), fmt.Sprint("v", k)
		_, err := g.Update(edit{From: "a", To: old, Remove: true}, edit{From: "a", To: next, Weight: 1}, edit{From: "b", To: old, Remove: true}, edit{From: "b", To: next, Weight: float64(k)})
		assert.NoError(t, err)
		runtime.Gosched()
	}
	done.Store(true)
	readers.Wait()
}

func TestAlgorithmsResume(t *testing.T) {
	g := open(t, gb.NewEngine(), "planted:10", false)
	first := acquire(t, g)
	ranking, err := algo.PageRank(t.Context(), first.Graph, algo.PageRankOptions[float64]{Tolerance: 1e-5})
	require.NoError(t, err)
	found, err := algo.Leiden(t.Context(), first.Graph, algo.CommunityOptions{})
	require.NoError(t, err)
	_, err = g.Update(edit{From: "new", To: "5", Weight: 1})
	require.NoError(t, err)
	next := acquire(t, g)
	resumed, err := algo.PageRank(t.Context(), next.Graph, algo.PageRankOptions[float64]{Tolerance: 1e-3, Start: ranking.Scores})
	require.NoError(t, err)
	afresh, err := algo.PageRank(t.Context(), next.Graph, algo.PageRankOptions[float64]{Tolerance: 1e-3})
	require.NoError(t, err)
	assert.Less(t, resumed.Iterations, afresh.Iterations)
	again, err := algo.Leiden(t.Context(), next.Graph, algo.CommunityOptions{Start: found.Of})
	require.NoError(t, err)
	groups, err := again.Of.FullValues()
	require.NoError(t, err)
	assert.Equal(t, groups[5], groups[1024])
	assert.InDelta(t, found.Modularity, again.Modularity, 1e-3)
}
