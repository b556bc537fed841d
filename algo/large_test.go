package algo_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpblas/warpblas/algo"
	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/graphio"
	"github.com/warpblas/warpblas/internal/testing/verify"
	sr "github.com/warpblas/warpblas/semiring"
)

var (
	largeGraphs  = flag.String("large", "", "graphs for TestLarge, such as kron:22,grid:2048")
	largeTruss   = flag.String("large.truss", "kron:18", "the Kronecker graph for k-truss")
	largeOnly    = flag.String("large.only", "", "a pattern for the algorithms to run")
	largeProfile = flag.String("large.profile", "", "gpu or cpu: list the operations that take the time there")
	gpuLimit     = flag.Duration("large.gpu", time.Minute, "the most that a run may take on the GPU; 0 for none at all")
	cpuLimit     = flag.Duration("large.cpu", time.Minute, "when to stop a run on the CPU; 0 for none at all")
)

// A run that takes under this share of its limit is repeated, since a first try may
// still have to fill the memory pool.
const repeatShare = 4

// TestLarge times every algorithm on the GPU and on the CPU, and verifies the
// results. On a Kronecker graph the GPU must win.
func TestLarge(t *testing.T) {
	if *largeGraphs == "" {
		t.Skip("takes minutes and tens of gigabytes; ask for it with -large kron:22,grid:2048")
	}
	var sides []side
	if *gpuLimit > 0 {
		sides = append(sides, newSide(t, "gpu", gpuEngine, *gpuLimit))
	}
	if *cpuLimit > 0 {
		sides = append(sides, newSide(t, "cpu", cpuEngine, *cpuLimit))
	}
	for name := range strings.SplitSeq(*largeGraphs, ",") {
		var usual, trusses, strong []algorithm
		for _, a := range selected() {
			switch {
			case a.name == "ktruss" && strings.HasPrefix(name, "kron"):
				trusses = append(trusses, a)
			case a.name == "components-strong":
				strong = append(strong, a)
			default:
				usual = append(usual, a)
			}
		}
		// The checks wait for the timings, which need every core.
		jobs := generateOnEach(t, sides, name)
		checks := race(t, sides, name, usual, jobs)
		if len(strong) > 0 {
			for k := range jobs {
				jobs[k] = oneWay(t, jobs[k])
			}
			checks = append(checks, race(t, sides, name, strong, jobs)...)
		}
		if len(trusses) > 0 {
			checks = append(checks, race(t, sides, *largeTruss, trusses, generateOnEach(t, sides, *largeTruss))...)
		}
		start := time.Now()
		var group sync.WaitGroup
		for _, check := range checks {
			group.Go(check)
		}
		group.Wait()
		fmt.Printf("%s: %d results checked in %.1f s\n", name, len(checks), time.Since(start).Seconds())
	}
}

type side struct {
	name    string
	eng     *gb.Engine
	limit   time.Duration
	profile *profile
}

func newSide(t *testing.T, name string, engine func(*testing.T, ...gb.Option) *gb.Engine, limit time.Duration) side {
	if *largeProfile != name {
		return side{name, engine(t), limit, nil}
	}
	p := &profile{}
	p.eng = engine(t, gb.WithTrace(p.record))
	return side{name, p.eng, limit, p}
}

func selected() (chosen []algorithm) {
	offered := algorithms
	if *largeOnly != "" { // some measures are quadratic, or take long to verify
		offered = slices.Concat(algorithms, measures)
	}
	for _, a := range offered {
		if regexp.MustCompile(*largeOnly).MatchString(a.name) {
			chosen = append(chosen, a)
		}
	}
	return chosen
}

// oneWay drops a third of the arcs, since the strong components of a symmetric graph
// are only its weak ones.
func oneWay(t *testing.T, j job) job {
	keep := sr.NewIndexed("oneway", func(_ float32, i, j int, _ bool) bool {
		return (uint32(i)*2654435761^uint32(j)*2246822519)%3 != 0
	}, "(unsigned(i) * 2654435761u ^ unsigned(j) * 2246822519u) % 3 != 0")
	a, n := j.graph.Matrix(), j.graph.Vertices()
	arcs := gb.NewMatrix[float32](a.Engine(), n, n)
	require.NoError(t, arcs.Set(gb.Select(keep, a, true)))
	return fromHub(t, arcs, algo.Directed)
}

func generate(t *testing.T, eng *gb.Engine, name string) job {
	loaded, err := graphio.Load[float32](t.Context(), eng, name, graphio.Options{})
	require.NoError(t, err)
	return fromHub(t, loaded.Matrix, algo.Undirected)
}

func generateOnEach(t *testing.T, sides []side, name string) (jobs []job) {
	start := time.Now()
	for _, s := range sides {
		jobs = append(jobs, generate(t, s.eng, name))
	}
	fmt.Printf("%s: generated in %.1f s\n", name, time.Since(start).Seconds())
	return jobs
}

// fromHub makes the vertex of highest degree the source.
func fromHub(t *testing.T, a *gb.Matrix[float32], directed bool) job {
	g, err := algo.NewGraph(a, directed)
	require.NoError(t, err)
	degrees, err := g.OutDegrees(t.Context())
	require.NoError(t, err)
	hubs, _, err := gb.TopK(t.Context(), degrees, 1)
	require.NoError(t, err)
	return job{ctx: t.Context(), graph: g, source: hubs[0]}
}

// warmUp runs everything at once, so that kernels compile side by side.
func warmUp(t *testing.T, list []algorithm, j job) {
	var group sync.WaitGroup
	for _, a := range list {
		group.Go(func() {
			_, err := timed(j, a, *gpuLimit+time.Minute)
			assert.NoError(t, err, a.name)
		})
	}
	group.Wait()
}

// race prints a row of times for each algorithm. It returns the checks of the first side's results.
func race(t *testing.T, sides []side, name string, list []algorithm, jobs []job) (checks []func()) {
	last := jobs[len(jobs)-1].graph
	host := sync.OnceValues(func() (*verify.Graph, error) { return verify.Load(last.Matrix(), !last.Directed()) })
	if sides[0].name == "gpu" {
		warmUp(t, list, jobs[0])
	}
	for _, a := range list {
		row, times := fmt.Sprintf("%-10s %-20s", name, a.name), make([]time.Duration, len(sides))
		details := ""
		for k, s := range sides {
			lap, err := bestLap(jobs[k], a, s.limit)
			if times[k] = lap.took; err == nil && s.profile != nil {
				details += s.profile.of(func() { _, err = timed(jobs[k], a, s.limit) })
			}
			stopped := errors.Is(err, context.DeadlineExceeded)
			row += fmt.Sprintf("  %s %s%9.2f ms in %5d steps", s.name, map[bool]string{true: ">", false: " "}[stopped], lap.took.Seconds()*1e3, lap.steps)
			if stopped && s.name == "cpu" || !assert.NoError(t, err, row) || k > 0 {
				continue
			}
			checks = append(checks, func() {
				v, err := host()
				passes := func(err error) bool { return assert.NoError(t, err, "%s on %s", a.name, name) }
				if passes(err) {
					if _, err = lap.check(v); passes(err) {
						fmt.Printf("%s %s: right\n", name, a.name)
					}
				}
			})
		}
		fmt.Println(row + details)
		if len(sides) == 2 && strings.HasPrefix(name, "kron") {
			assert.Less(t, times[0], times[1], "the GPU must beat the CPU: %s", row)
		}
	}
	return checks
}

type lap struct {
	took  time.Duration
	steps int
	check verdict
}

// bestLap times an algorithm once the graph holds what it derives before its first step.
func bestLap(j job, a algorithm, limit time.Duration) (lap, error) {
	prepare := j
	ctx, cancel := context.WithCancel(j.ctx)
	defer cancel()
	prepare.ctx, prepare.progress = ctx, func(int, int) { cancel() }
	if _, err := a.run(prepare); err != nil && !errors.Is(err, context.Canceled) {
		return lap{}, err
	}
	best, err := timed(j, a, limit)
	if err == nil && best.took < limit/repeatShare {
		if next, err := timed(j, a, limit); err != nil || next.took < best.took {
			return next, err
		}
	}
	return best, err
}

func timed(j job, a algorithm, limit time.Duration) (l lap, err error) {
	eng := j.graph.Matrix().Engine()
	if err := eng.Wait(); err != nil {
		return l, err
	}
	ctx, cancel := context.WithTimeout(j.ctx, limit)
	defer cancel()
	j.ctx, j.progress = ctx, func(int, int) { l.steps++ }
	start := time.Now()
	l.check, err = a.run(j)
	err = errors.Join(err, eng.Wait())
	l.took = time.Since(start)
	return l, err
}
