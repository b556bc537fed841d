package crosscheck_test

import (
	"context"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpblas/warpblas/cpu/reference"
	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/internal/testing/gputest"
	"github.com/warpblas/warpblas/internal/testing/model"
	sr "github.com/warpblas/warpblas/semiring"
)

// loopGraph is edges with weights from 1 to 9.
type loopGraph struct {
	name  string
	n     int
	edges map[model.Position]int
}

func loopGraphs(random *rand.Rand) (graphs []loopGraph) {
	add := func(name string, n int, targets func(v int) []int) {
		g := loopGraph{name, n, map[model.Position]int{}}
		for v := range n {
			for _, u := range targets(v) {
				if u >= 0 && u < n {
					g.edges[model.Position{Row: v, Col: u}] = 1 + random.IntN(9)
				}
			}
		}
		graphs = append(graphs, g)
	}
	anywhere := func(count, n int) []int { return tabulate(count, func(int) int { return random.IntN(n) }) }
	add("one vertex", 1, func(int) []int { return []int{0} })
	add("grid", 30*30, func(v int) []int { return []int{v - 30, v - 1, v + 1, v + 30} })
	add("random", 700, func(int) []int { return anywhere(random.IntN(5), 700) })
	// The rows are long enough for a whole warp, and then too long for the loop.
	add("chain with hubs", 800, func(v int) []int {
		return append(tabulate(map[int]int{10: 100, 125: 600}[v], func(k int) int { return v + k }), v+1)
	})
	if !gputest.Simulated() {
		add("ring", 2500, func(v int) []int { return []int{(v + 1) % 2500} })
		add("wide", 70_000, func(v int) []int {
			return tabulate(min(v+1, 1<<(4*bit(v < 4400))), func(k int) int { return 16*v + k + 1 })
		})
	}
	return graphs
}

func bit(b bool) int { return map[bool]int{true: 1}[b] }

// loopCase is a way to call Propagate, from vertex 0 and the last one.
type loopCase[T comparable] struct {
	semiring sr.Semiring[T, T, T]
	multiply func(x, y model.Entry[T]) T
	options  gb.PropagateOptions[T]
	weight   func(int) T
	start    T
	// state gives a vertex's first state, if it has one. It is nil for no state.
	state  func(v int) (T, bool)
	levels bool
	// chooses says that the monoid may take any product, so that only patterns must agree.
	chooses func(g loopGraph, state map[int]T, levels map[int]int) error
}

func entriesOf[T any](t *testing.T, v *gb.Vector[T]) map[int]T {
	t.Helper()
	entries := maps.Collect(v.All())
	require.NoError(t, v.Err())
	require.Equal(t, len(entries), v.NVals())
	return entries
}

func vectorFrom[T any](t *testing.T, b *backend, n int, entries map[int]T) *gb.Vector[T] {
	t.Helper()
	var at []int
	var values []T
	for _, v := range slices.Sorted(maps.Keys(entries)) {
		at, values = append(at, v), append(values, entries[v])
	}
	v, err := gb.BuildVector(b.Engine, n, at, values, nil)
	require.NoError(t, err)
	t.Cleanup(v.Free)
	return v
}

func (c loopCase[T]) verify(t *testing.T, b *backend, g loopGraph, maxSteps int) {
	t.Helper()
	add := c.semiring().Add().Op()
	want := model.Loop[T]{
		A: model.New[T](g.n, g.n), Frontier: model.New[T](1, g.n), Add: add.Func(), Update: add.Func(), Multiply: c.multiply,
		Same: func(x, y T) bool { return x == y }, Level: 3, MaxSteps: maxSteps,
	}
	opts, first := c.options, map[int]T{0: c.start, g.n - 1: c.start}
	if opts.Update != nil {
		want.Update = opts.Update().Func()
	}
	if opts.Keep != nil {
		want.Keep = func(x T, v int) bool { return opts.Keep().Func()(x, v, 0, opts.Bound) }
	}
	var rows, cols []int
	var weights []T
	for _, e := range (model.Matrix[int]{Entries: g.edges}).Sorted() {
		at, w := e.Position, e.Value
		want.A.Entries[at] = c.weight(w)
		rows, cols, weights = append(rows, at.Row), append(cols, at.Col), append(weights, c.weight(w))
	}
	// The loop must transpose this one.
	back, err := gb.BuildMatrix(b.Engine, g.n, g.n, cols, rows, weights, nil)
	require.NoError(t, err)
	defer back.Free()
	for v, x := range first {
		want.Frontier.Entries[model.Position{Col: v}] = x
	}
	var state, shared *gb.Vector[T]
	if c.state != nil {
		want.State = maps.Clone(first)
		for v := 1; v < g.n-1; v++ {
			if x, ok := c.state(v); ok {
				want.State[v] = x
			}
		}
		state = vectorFrom(t, b, g.n, want.State)
		shared = state.Clone()
		defer shared.Free()
	}
	before := maps.Clone(want.State)
	if c.levels {
		want.Levels = map[int]int{}
		opts.Levels, opts.Level = vectorFrom[int32](t, b, g.n, nil), int32(want.Level)
	}
	frontier, visits := vectorFrom(t, b, g.n, first), 0
	opts.MaxSteps, opts.Progress = maxSteps, func(v int) { visits = v }

	steps, err := gb.Propagate(t.Context(), state, frontier, c.semiring, back.T(), opts)
	require.NoError(t, err)
	wantSteps := reference.Operations[T]().Propagate(&want)
	if !opts.BestFirst {
		require.Equal(t, wantSteps, steps)
	}
	require.GreaterOrEqual(t, visits, steps)
	if c.levels {
		got := map[int]int{}
		for v, level := range entriesOf(t, opts.Levels) {
			got[v] = int(level)
		}
		require.True(t, maps.Equal(want.Levels, got), "levels")
	}
	left := entriesOf(t, frontier)
	require.Len(t, left, len(want.Frontier.Entries))
	if c.chooses != nil {
		require.Len(t, entriesOf(t, state), len(want.State))
		require.NoError(t, c.chooses(g, entriesOf(t, state), want.Levels))
		return
	}
	for at, x := range want.Frontier.Entries {
		require.Equal(t, x, left[at.Col], "frontier at %d", at.Col)
	}
	if state != nil {
		require.True(t, maps.Equal(want.State, entriesOf(t, state)), "state")
		require.True(t, maps.Equal(before, entriesOf(t, shared)), "a clone of the state has changed")
	}
}

func byValues[T any](op sr.Binary[T, T, T]) func(x, y model.Entry[T]) T {
	return func(x, y model.Entry[T]) T { return op().Func()(x.Value, y.Value) }
}

func number[T sr.Number](w int) T { return T(w) }

func noState[T any](int) (x T, ok bool) { return x, false }

func parentsAreOneLevelUp(g loopGraph, parents, levels map[int]int) error {
	for v, parent := range parents {
		if _, joined := g.edges[model.Position{Row: parent, Col: v}]; v != 0 && v != g.n-1 && (!joined || levels[parent] != levels[v]-1) {
			return fmt.Errorf("%d is no parent of %d", parent, v)
		}
	}
	return nil
}

func loopCases() map[string]func(*testing.T, *backend, loopGraph, int) {
	distances := loopCase[float32]{semiring: sr.MinPlus[float32], multiply: byValues(sr.Plus[float32]), weight: number[float32], state: noState[float32]}
	nearest, within := distances, distances
	nearest.options.BestFirst = true
	within.options = gb.PropagateOptions[float32]{BestFirst: true, Keep: sr.ValueLess[float32], Bound: 60}
	within.state = func(int) (float32, bool) { return float32(math.Inf(1)), true }
	return map[string]func(*testing.T, *backend, loopGraph, int){
		"levels": loopCase[bool]{semiring: sr.AnyPair[bool, bool], multiply: byValues(sr.Or[bool]), weight: func(int) bool { return true }, start: true, levels: true}.verify,
		"parents": loopCase[int]{
			semiring: sr.AnySecondRow[int, int, int], multiply: func(_, y model.Entry[int]) int { return y.Row }, weight: number[int],
			state: noState[int], levels: true, chooses: parentsAreOneLevelUp,
		}.verify,
		"path counts":  loopCase[uint64]{semiring: sr.PlusTimes[uint64], multiply: byValues(sr.Times[uint64]), weight: number[uint64], start: 1, levels: true}.verify,
		"distances":    distances.verify,
		"best nearest": nearest.verify,
		"best within":  within.verify,
		"best widest": loopCase[int16]{
			semiring: sr.New(sr.Maximum[int16], sr.Min[int16]), multiply: byValues(sr.Min[int16]), weight: number[int16], start: 99,
			state: func(v int) (int16, bool) { return 2, v%3 == 0 }, options: gb.PropagateOptions[int16]{BestFirst: true},
		}.verify,
		"peeling": loopCase[int32]{
			semiring: sr.PlusSecond[int32, int32], multiply: byValues(sr.Second[int32, int32]), weight: number[int32], levels: true,
			state:   func(v int) (int32, bool) { return int32(v % 3), v%50 != 49 },
			options: gb.PropagateOptions[int32]{Update: sr.Minus[int32], Keep: sr.ValueLessEqual[int32], Bound: 1},
		}.verify,
		"routes": loopCase[route]{
			semiring: sr.New(sr.NewMonoid(cheaper, route{math.MaxInt32, math.MaxUint8, math.MaxInt64, math.MaxInt16}), extend), multiply: byValues(extend),
			weight: func(w int) route { return route{Cost: int32(w), Via: int64(w)} }, state: noState[route],
		}.verify,
	}
}

func TestPropagate(t *testing.T) {
	onEveryBackendAndStandIn(t, func(t *testing.T, b *backend) {
		b.expectNoLeaks(t)
		for _, g := range loopGraphs(rand.New(rand.NewPCG(*seed, 0))) {
			for name, verify := range loopCases() {
				if g.n > 10_000 && !b.gpu && name != "parents" && name != "best nearest" { // the reference takes half a second
					continue
				}
				for _, maxSteps := range []int{0, 7} {
					if maxSteps == 0 || g.n < 1000 && name[:4] != "best" {
						t.Run(fmt.Sprint(name, " on ", g.name, " ", maxSteps), func(t *testing.T) { verify(t, b, g, maxSteps) })
					}
				}
			}
		}
		assert.True(t, b.used("many steps") && b.used("push"))
	})
}

func TestPropagateGoesOnAfterMaxVisits(t *testing.T) {
	onEveryBackend(t, func(t *testing.T, b *backend) {
		const n, most = 400, 50
		vertex := func(v int) int { return v }
		path, err := gb.BuildPattern(b.Engine, n, n, tabulate(n-1, vertex), tabulate(n, vertex)[1:], 1)
		require.NoError(t, err)
		for _, bestFirst := range []bool{false, true} {
			state, frontier := vectorFrom(t, b, n, map[int]int{0: 0}), vectorFrom(t, b, n, map[int]int{0: 0})
			for frontier.NVals() > 0 {
				before := state.NVals()
				_, err = gb.Propagate(t.Context(), state, frontier, sr.MinPlus, path, gb.PropagateOptions[int]{BestFirst: bestFirst, MaxVisits: most})
				require.NoError(t, err)
				require.InDelta(t, min(before+most, n), state.NVals(), 2)
			}
			_, distances, err := state.Tuples()
			require.NoError(t, err)
			assert.Equal(t, tabulate(n, vertex), distances)
		}
	})
}

// Without a state or levels, a value goes round a ring for ever.
func TestPropagateHeedsCancellation(t *testing.T) {
	onEveryBackend(t, func(t *testing.T, b *backend) {
		ring, err := gb.BuildPattern(b.Engine, 3, 3, []int{0, 1, 2}, []int{1, 2, 0}, 1)
		require.NoError(t, err)
		ctx, cancel := context.WithCancel(t.Context())
		frontier := vectorFrom(t, b, 3, map[int]int{0: 0})
		steps, err := gb.Propagate(ctx, nil, frontier, sr.MinPlus, ring, gb.PropagateOptions[int]{Progress: func(int) { cancel() }})
		require.ErrorIs(t, err, context.Canceled)
		assert.Equal(t, map[int]int{steps % 3: steps}, entriesOf(t, frontier))
	})
}

func TestPropagateEndsOnNaN(t *testing.T) {
	onEveryBackend(t, func(t *testing.T, b *backend) {
		ring, err := gb.BuildPattern(b.Engine, 3, 3, []int{0, 1, 2}, []int{1, 2, 0}, float32(math.NaN()))
		require.NoError(t, err)
		for _, bestFirst := range []bool{false, true} {
			state := vectorFrom(t, b, 3, map[int]float32{})
			_, err = gb.Propagate(t.Context(), state, vectorFrom(t, b, 3, map[int]float32{0: 1}), sr.MinPlus, ring, gb.PropagateOptions[float32]{BestFirst: bestFirst})
			require.NoError(t, err)
			assert.Equal(t, 3, state.NVals())
		}
	})
}

func TestPropagateNamesBadArguments(t *testing.T) {
	b := newBackend(t, "cpu")
	type options = gb.PropagateOptions[int32]
	a, err := gb.BuildPattern[int32](b.Engine, 3, 3, []int{0, 1}, []int{1, 2}, 1)
	require.NoError(t, err)
	v, state, short := vectorFrom(t, b, 3, map[int]int32{0: 1}), gb.NewVector[int32](b.Engine, 3), gb.NewVector[int32](b.Engine, 2)
	for cause, c := range map[string]struct {
		state, frontier *gb.Vector[int32]
		a               gb.Expr[int32]
		options
	}{
		"frontier is nil":      {state, nil, a, options{}},
		"same vector":          {v, v, a, options{}},
		"same object":          {state, v, a, options{Levels: state}},
		"not square":           {state, v, gb.NewMatrix[int32](b.Engine, 3, 4), options{}},
		"length 2":             {short, v, a, options{}},
		"MaxSteps is -1":       {state, v, a, options{MaxSteps: -1}},
		"MaxVisits is -1":      {state, v, a, options{MaxVisits: -1}},
		"Update needs a state": {nil, v, a, options{Update: sr.Plus[int32]}},
		"BestFirst excludes":   {state, v, a, options{BestFirst: true, MaxSteps: 1}},
		"Minimum or Maximum":   {state, v, a, options{BestFirst: true}},
		"do not fit an int32":  {nil, v.Clone(), a, options{Levels: state.Clone(), Level: math.MaxInt32}},
	} {
		_, err := gb.Propagate(t.Context(), c.state, c.frontier, sr.PlusTimes, c.a, c.options)
		assert.ErrorContains(t, err, cause)
	}
}
