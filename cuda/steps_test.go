package cuda

import (
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpblas/warpblas/algo"
	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/internal/gpu/gpuapi"
	"github.com/warpblas/warpblas/internal/testing/gputest/choose"
	sr "github.com/warpblas/warpblas/semiring"
)

// cost is what bounds a loop of small steps. A fill counts as a launch.
type cost struct{ launches, readBacks, allocations int }

// meter counts one goroutine's calls of a driver.
type meter struct {
	gpuapi.Driver
	mailboxes uint64
	cost
}

func (m *meter) Launch(f gpuapi.Function, s gpuapi.Shape, args []uint64) error {
	m.launches++
	for _, arg := range args {
		if arg-m.mailboxes < mailboxCount*uint64(unsafe.Sizeof(mailbox{})) {
			m.readBacks++
		}
	}
	return m.Driver.Launch(f, s, args)
}

func (m *meter) Fill(dst uint64, value byte, size int) error {
	if value != gapByte { // which only a checker asks for
		m.launches++
	}
	return m.Driver.Fill(dst, value, size)
}

func (m *meter) ToHost(dst unsafe.Pointer, src uint64, size int) error {
	m.readBacks++
	return m.Driver.ToHost(dst, src, size)
}

func (m *meter) Alloc(size int) (uint64, error) {
	m.allocations++
	return m.Driver.Alloc(size)
}

// chain returns a graph of many vertices, of which the first few form a path.
func chain(t *testing.T, eng *gb.Engine, edges int) *algo.Graph[float32] {
	const vertices = 1 << 12
	var from, to []int
	var weights []float32
	for v := range edges {
		w := float32(1 + v%3)
		from, to, weights = append(from, v, v+1), append(to, v+1, v), append(weights, w, w)
	}
	for v := vertices / 2; v < vertices; v += 2 { // so that a step touches a small share of the edges
		from, to, weights = append(from, v, v+1), append(to, v+1, v), append(weights, 1, 1)
	}
	a, err := gb.BuildMatrix(eng, vertices, vertices, from, to, weights, nil)
	require.NoError(t, err)
	g, err := algo.NewGraph(a, algo.Undirected)
	require.NoError(t, err)
	return g
}

// A step costs a few microseconds for each launch and some more for each read-back, whatever
// its size. Unlike times, their numbers can be checked without a GPU.
func TestStepsLaunchAndReadBackLittle(t *testing.T) {
	const steps = 20
	search := func(parents bool) func(*testing.T, *algo.Graph[float32], int) {
		return func(t *testing.T, g *algo.Graph[float32], _ int) {
			s, err := algo.BFS(t.Context(), g, 0, algo.BFSOptions{Parents: parents})
			require.NoError(t, err)
			s.Levels.Free()
			s.Parents.Free()
		}
	}
	for name, c := range map[string]struct {
		want cost
		run  func(t *testing.T, g *algo.Graph[float32], steps int)
	}{
		"BFS":              {cost{}, search(false)},
		"BFS with parents": {cost{}, search(true)},
		"BFS as statements": {cost{2, 1, 0}, func(t *testing.T, g *algo.Graph[float32], _ int) {
			levels, front := gb.NewVector[int32](g.Matrix().Engine(), g.Vertices()), gb.NewVector[bool](g.Matrix().Engine(), g.Vertices())
			defer levels.Free()
			require.NoError(t, front.SetAt(0, true))
			for depth := int32(0); front.NVals() > 0; depth++ {
				require.NoError(t, levels.Where(front.Pattern()).Set(gb.Const(depth)))
				require.NoError(t, front.Where(levels.Pattern().Not()).Replace().Set(gb.VxM(sr.AnyPair, front, g.Matrix())))
			}
		}},
		"shortest paths": {cost{}, func(t *testing.T, g *algo.Graph[float32], _ int) {
			paths, err := algo.ShortestPaths[float32](t.Context(), g, 0, algo.ShortestPathsOptions{})
			require.NoError(t, err)
			paths.Distances.Free()
		}},
		"PageRank": {cost{5, 1, 0}, func(t *testing.T, g *algo.Graph[float32], steps int) {
			ranking, err := algo.PageRank(t.Context(), g, algo.PageRankOptions[float32]{Iterations: steps})
			require.NoError(t, err)
			ranking.Scores.Free()
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			device := choose.Device(t, Open, ErrUnavailable)
			g := device.gpu
			m := &meter{Driver: g.driver, mailboxes: uint64(uintptr(g.mailboxes.memory))}
			g.driver = m
			g.pool.init(m, true)
			eng := gb.NewEngine(gb.WithDevice(device), gb.WithoutFallback())
			measure := func(steps int) cost {
				graph := chain(t, eng, steps)
				c.run(t, graph, steps) // which makes plans and fills the pool
				m.cost = cost{}
				c.run(t, graph, steps)
				return m.cost
			}
			short, long := measure(steps), measure(2*steps)
			// Rounding forgives the fill that now and then replaces the slab of counters.
			perStep := func(calls int) int { return (calls + steps/2) / steps }
			each := cost{perStep(long.launches - short.launches), perStep(long.readBacks - short.readBacks), perStep(long.allocations)}
			assert.Equal(t, c.want, each)
		})
	}
}
