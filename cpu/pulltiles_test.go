package cpu_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	gb "github.com/warpblas/warpblas/graphblas"
	sr "github.com/warpblas/warpblas/semiring"
)

// The vector is too long for the cache. Rows are empty, short, long enough for lanes, or giant.
func TestTilesGiveTheBitsOfRows(t *testing.T) {
	const rows, cols = 9000, 1 << 20
	random, methods := rand.New(rand.NewPCG(1, 2)), ""
	eng := gb.NewEngine(gb.WithThreads(3), gb.WithTrace(func(e gb.Event) { methods += e.Method }))
	var is, js []int
	var weights []float32
	for i := range rows {
		for range map[bool]int{false: random.IntN(140) * min(i%5, 1), true: 70_001}[i == 4000] {
			is, js, weights = append(is, i), append(js, random.IntN(cols)), append(weights, float32(random.NormFloat64()))
		}
	}
	values := make([]float64, cols)
	for k := range values {
		values[k] = math.Exp(8 * random.NormFloat64())
	}
	full, err := gb.FullVector(eng, values)
	require.NoError(t, err)
	most, mask := gb.NewVector[float64](eng, cols), gb.NewVector[int](eng, rows)
	require.NoError(t, most.Set(gb.Select(sr.ValueGreater, full, 0.1)))
	require.NoError(t, mask.Assign(gb.Const(1), gb.Stride(0, rows, 7)))
	hypot := sr.NewBinary("hypot", math.Hypot, "")
	ownSum := sr.NewMonoid(sr.NewBinary("sum", func(x, y float64) float64 { return x + y }, ""), 0)

	type operand = gb.Expr[float64]
	for name, product := range map[string]func(a operand) operand{
		"plus-times": func(a operand) operand { return gb.MxV(sr.PlusTimes, a, full) },
		"pattern":    func(a operand) operand { return gb.MxV(sr.PlusSecond, a, full) },
		"min-plus":   func(a operand) operand { return gb.MxV(sr.MinPlus, a, full) },
		"bitmap":     func(a operand) operand { return gb.MxV(sr.PlusTimes, a, most) },
		"masked":     func(a operand) operand { return gb.Masked(gb.MxV(sr.PlusTimes, a, full), mask.Pattern().Not()) },
		"own":        func(a operand) operand { return gb.MxV(sr.New(ownSum, hypot), a, most) },
	} {
		a, err := gb.BuildMatrix(eng, rows, cols, is, js, weights, sr.First)
		require.NoError(t, err)
		for range 2 { // the second time with new values on the same pattern
			byRows, byTiles := gb.NewVector[float64](eng, rows), gb.NewVector[float64](eng, rows)
			methods = ""
			require.NoError(t, byRows.Set(product(gb.Cast[float64](a))))
			for products := 0; !strings.Contains(methods, "pull by tiles") || products == 0; products++ {
				require.Less(t, products, 8, name)
				require.NoError(t, byTiles.Set(product(gb.Cast[float64](a))))
			}
			same, err := gb.Equal(t.Context(), byRows, byTiles)
			require.NoError(t, err)
			require.True(t, same, name)
			require.NoError(t, a.Set(gb.ApplyRight(sr.Plus, a, 1)))
		}
	}
}
