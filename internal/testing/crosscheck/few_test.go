package crosscheck_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	gb "github.com/warpblas/warpblas/graphblas"
	sr "github.com/warpblas/warpblas/semiring"
)

// expectFew runs a statement that leaves a few entries, given as row, column and value, in little memory.
func expectFew(t *testing.T, b *backend, name string, c *gb.Matrix[int], run func() error, want ...[3]int) {
	t.Helper()
	const limit = 1 << 20
	require.NoError(t, run(), name) // compiles the kernels
	c.Clear()
	assert.Less(t, freshBytes(func() { require.NoError(t, run(), name) }), limit, name)
	assert.Equal(t, want, tuplesOf(t, c), name)
	if b.gpu {
		assert.Less(t, b.device.Memory().Peak, 32*limit, name) // which counts the operands
	}
}

func selectFew(t *testing.T, b *backend) {
	const n, last = 1 << 15, 1<<15 - 1
	a, c, corner := gb.NewMatrix[int](b.Engine, n, n), gb.NewMatrix[int](b.Engine, n, n), gb.NewMatrix[int](b.Engine, 2, 2)
	require.NoError(t, a.Set(gb.Const(7)))
	expectFew(t, b, "Extract", corner, func() error { return corner.Set(gb.Extract(a, gb.List(9, 3), gb.Range(5, 7))) },
		[3]int{0, 0, 7}, [3]int{0, 1, 7}, [3]int{1, 0, 7}, [3]int{1, 1, 7})
	for name, x := range map[string]struct {
		e    gb.Expr[int]
		want [][3]int
	}{
		"diagonal": {gb.Select(sr.OnDiag, a, n-4), [][3]int{{0, n - 4, 7}, {1, n - 3, 7}, {2, n - 2, 7}, {3, last, 7}}},
		"lower":    {gb.Select(sr.Tril, a, 2-n), [][3]int{{n - 2, 0, 7}, {last, 0, 7}, {last, 1, 7}}},
		"upper":    {gb.Select(sr.Triu, a, n-2), [][3]int{{0, n - 2, 7}, {0, last, 7}, {1, last, 7}}},
		"left":     {gb.Select(sr.RowGreater, gb.Select(sr.ColLessEqual, a, 99), last), nil},
		"right":    {gb.Select(sr.RowLessEqual, gb.Select(sr.ColGreater, a, n-100), math.MinInt), nil},
		"top":      {gb.Select(sr.RowLessEqual, gb.Select(sr.Tril, a, 0), 1), [][3]int{{0, 0, 7}, {1, 0, 7}, {1, 1, 7}}},
		"bottom":   {gb.Select(sr.ColGreater, gb.Select(sr.RowGreater, a, 40), last), nil},
		"corner":   {gb.Select(sr.ColLessEqual, gb.Select(sr.Triu, a, -1), 0), [][3]int{{0, 0, 7}, {1, 0, 7}}},
	} {
		expectFew(t, b, name, c, func() error { return c.Set(x.e) }, x.want...)
	}
	v := gb.NewVector[int](b.Engine, n*n)
	require.NoError(t, v.Set(gb.Const(7)))
	assert.Less(t, freshBytes(func() { require.NoError(t, v.Set(gb.Select(sr.RowGreater, v, n*n-3))) }), n*n/16)
	at, values, err := v.Tuples()
	require.NoError(t, err)
	assert.Equal(t, [][]int{{n*n - 2, n*n - 1}, {7, 7}}, [][]int{at, values})
}

// The whole product would have 2^36 entries.
func maskKronecker(t *testing.T, b *backend) {
	const n = 1 << 18
	rows, cols := make([]int, n), make([]int, n)
	for i := range n {
		rows[i], cols[i] = i, (i+1)%n
	}
	a, err := gb.BuildMatrix(b.Engine, n, n, rows, cols, rows, nil)
	require.NoError(t, err)
	mask, err := gb.BuildMatrix(b.Engine, n*n, n*n, []int{3*n + 5, 3*n + 5}, []int{4*n + 6, 4*n + 7}, []bool{true, true}, nil)
	require.NoError(t, err)
	c := gb.NewMatrix[int](b.Engine, n*n, n*n)
	expectFew(t, b, "Kronecker", c, func() error { return c.Where(mask.Pattern()).Set(gb.Kronecker(sr.Minus, a, a)) }, [3]int{3*n + 5, 4*n + 6, -2})
}

// This test does not run in parallel, since it reads the whole process's allocations.
func TestFewEntriesOfAHugeOperandTakeLittleMemory(t *testing.T) {
	for _, name := range []string{"cpu", "gpu"} {
		t.Run(name+"/Select", func(t *testing.T) { selectFew(t, newBackend(t, name)) })
		t.Run(name+"/Kronecker", func(t *testing.T) { maskKronecker(t, newBackend(t, name)) })
	}
}

// Random selections by position, alone and nested, agree with a test of each position.
func TestSelectionsOfAFullMatrixKeepTheirPositions(t *testing.T) {
	const rows, cols = 150, 210
	tests := []struct {
		op    sr.Indexed[int, int, bool]
		holds func(i, j, k int) bool
	}{
		{sr.Tril[int], func(i, j, k int) bool { return j-i <= k }},
		{sr.Triu[int], func(i, j, k int) bool { return j-i >= k }},
		{sr.OnDiag[int], func(i, j, k int) bool { return j-i == k }},
		{sr.OffDiag[int], func(i, j, k int) bool { return j-i != k }},
		{sr.RowLessEqual[int], func(i, _, k int) bool { return i <= k }},
		{sr.RowGreater[int], func(i, _, k int) bool { return i > k }},
		{sr.ColLessEqual[int], func(_, j, k int) bool { return j <= k }},
		{sr.ColGreater[int], func(_, j, k int) bool { return j > k }},
	}
	eng, random, slots := gb.NewEngine(), rand.New(rand.NewPCG(*seed, 3)), make([]int, rows*cols)
	for slot := range slots {
		slots[slot] = slot
	}
	a, err := gb.FullMatrix(eng, rows, cols, slots)
	require.NoError(t, err)
	c, edges := gb.NewMatrix[int](eng, rows, cols), []int{-rows, 0, rows, cols - rows, cols}
	for range 400 {
		e, want := gb.Expr[int](a), slices.Clone(slots)
		for range 1 + random.IntN(3) {
			test, k := tests[random.IntN(len(tests))], edges[random.IntN(len(edges))]+random.IntN(17)-8
			e, want = gb.Select(test.op, e, k), slices.DeleteFunc(want, func(slot int) bool { return !test.holds(slot/cols, slot%cols, k) })
		}
		require.NoError(t, c.Set(e))
		_, _, got, err := c.Tuples()
		require.NoError(t, err)
		require.True(t, slices.Equal(want, got), "%d entries, want %d", len(got), len(want))
	}
}

// The masks are small enough to read a few rows of an operand, and large enough to read all.
func TestKroneckerUnderAMaskAgreesWithTheWholeProduct(t *testing.T) {
	onEveryBackendAndStandIn(t, func(t *testing.T, b *backend) {
		const side, entries = 12, 100
		random := rand.New(rand.NewPCG(*seed, 4))
		draw := func(spread int) *gb.Matrix[int] {
			var rows, cols, values []int
			for k := range entries {
				rows, cols, values = append(rows, random.IntN(side)*spread), append(cols, random.IntN(side)*spread), append(values, k)
			}
			a, err := gb.BuildMatrix(b.Engine, side*spread, side*spread, rows, cols, values, sr.Plus)
			require.NoError(t, err)
			return a
		}
		for _, spread := range []int{1, 1 << 22} {
			x, y, n := draw(spread), draw(spread), side*spread*side*spread
			index := func() int { return (random.IntN(side)*side*spread + random.IntN(side)) * spread }
			for _, allowed := range []int{3, 500} {
				var rows, cols []int
				for range allowed {
					rows, cols = append(rows, index()), append(cols, index())
				}
				mask, err := gb.BuildMatrix(b.Engine, n, n, rows, cols, rows, sr.Plus)
				require.NoError(t, err)
				for _, op := range []sr.Binary[int, int, int]{sr.Minus[int], sr.SecondCol[int, int, int]} {
					whole, got, want := gb.NewMatrix[int](b.Engine, n, n), gb.NewMatrix[int](b.Engine, n, n), gb.NewMatrix[int](b.Engine, n, n)
					require.NoError(t, whole.Set(gb.Kronecker(op, x, y)))
					require.NoError(t, want.Where(mask.Pattern()).Set(whole))
					require.NoError(t, got.Where(mask.Pattern()).Set(gb.Kronecker(op, x, y)))
					assert.Equal(t, tuplesOf(t, want), tuplesOf(t, got))
				}
			}
		}
	})
}

func tuplesOf(t *testing.T, a *gb.Matrix[int]) (tuples [][3]int) {
	t.Helper()
	rows, cols, values, err := a.Tuples()
	require.NoError(t, err)
	for k := range values {
		tuples = append(tuples, [3]int{rows[k], cols[k], values[k]})
	}
	return tuples
}

func TestAssignKeepsNoListOfTheUsers(t *testing.T) {
	onEveryBackend(t, func(t *testing.T, b *backend) {
		c, at := gb.NewMatrix[int](b.Engine, 1<<40, 1<<40), []int{5}
		require.NoError(t, c.Assign(gb.Const(7), gb.List(at...), gb.List(at...)))
		at[0] = 9
		assert.Equal(t, [][3]int{{5, 5, 7}}, tuplesOf(t, c))
	})
}

func TestAssignEmptiesRowsOfALargeMatrix(t *testing.T) {
	onEveryBackend(t, func(t *testing.T, b *backend) {
		const n = 4000
		each := tabulate(n, func(k int) int { return k })
		c, err := gb.BuildMatrix(b.Engine, n, n, each, each, each, nil)
		require.NoError(t, err)
		require.NoError(t, c.Assign(gb.NewMatrix[int](b.Engine, 3, n), gb.List(n-1, 0, 1), gb.All()))
		assert.Equal(t, tabulate(n-3, func(k int) [3]int { return [3]int{k + 2, k + 2, k + 2} }), tuplesOf(t, c))
	})
}
