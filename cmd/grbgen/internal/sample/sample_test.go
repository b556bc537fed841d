package sample

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpblas/warpblas/cuda"
	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/graphio"
	"github.com/warpblas/warpblas/internal/testing/gputest"
	sr "github.com/warpblas/warpblas/semiring"
)

var seed = flag.Uint64("sample.seed", 1, "seed of the operands")

// compare applies op to random pairs. The results' text tells all floats apart but NaNs.
func compare[X, Z any](t *testing.T, eng *gb.Engine, op sr.Binary[X, X, Z], want func(x, y X) Z, draw func() X, same func(want, got Z) bool) {
	t.Helper()
	xs, ys := make([]X, 4000), make([]X, 4000)
	for k := range xs {
		xs[k], ys[k] = draw(), draw()
	}
	x, xErr := gb.FullVector(eng, xs)
	y, yErr := gb.FullVector(eng, ys)
	z := gb.NewVector[Z](eng, len(xs))
	require.NoError(t, errors.Join(xErr, yErr, z.Set(gb.EWiseMult(op, x, y))))
	require.Equal(t, len(xs), z.NVals())
	for k, got := range z.All() {
		if expected := want(xs[k], ys[k]); same == nil && fmt.Sprint(expected) != fmt.Sprint(got) || same != nil && !same(expected, got) {
			require.Failf(t, op().Name(), "of %v and %v:\nwant %v\n got %v", xs[k], ys[k], expected, got)
		}
	}
}

func TestOperatorsMatchTheirFunctions(t *testing.T) {
	for _, device := range []string{"cpu", "gpu"} {
		t.Run(device, func(t *testing.T) {
			var options []gb.Option
			if device == "gpu" {
				options = []gb.Option{gb.WithDevice(gputest.Open(t)), gb.WithoutFallback()}
			}
			eng, random := gb.NewEngine(options...), rand.New(rand.NewPCG(*seed, 0))
			integer := func() int64 {
				return []int64{0, -1, math.MinInt64, int64(random.Uint64()) >> random.IntN(64)}[min(random.IntN(9), 3)]
			}
			moderate := func() float64 { return random.NormFloat64() * []float64{0.4, 20}[random.IntN(2)] }
			float := func() float64 {
				return []float64{0, math.Copysign(0, -1), math.NaN(), math.Inf(1), math.Inf(-1), float64(random.IntN(99)-50) / 2, math.Float64frombits(random.Uint64()), moderate()}[min(random.IntN(12), 7)]
			}
			compare(t, eng, integersOp, integers, integer, nil)
			compare(t, eng, quotientsOp, func(x, y int64) [6]int64 {
				remainder := x
				if y != 0 {
					remainder = x % y
				}
				return [...]int64{div(x, y), remainder, int64(div(int8(x), int8(y))), int64(div(uint16(x), uint16(y))), int64(div(uint64(x), uint64(y))), div(7, y)}
			}, integer, nil)
			compare(t, eng, exactOp, exact, float, nil)
			compare(t, eng, inexactOp, inexact, moderate, func(want, got [22]float64) bool {
				for k, x := range want {
					if fmt.Sprint(x) != fmt.Sprint(got[k]) && !(math.Abs(x-got[k]) <= 1e-12*max(1, math.Abs(x))) {
						return false
					}
				}
				return true
			})
			compare(t, eng, merge, collide, func() (b body) {
				b.point, b.Mass, b.Alive = point{meters(random.IntN(2)), meters(random.IntN(2)), int8(integer())}, float(), random.IntN(2) == 0
				for k := range 6 {
					b.Grid[k/3][k%3] = int16(integer())
				}
				return b
			}, nil)

			x, err := gb.FullVector(eng, []float64{-2.7, 1e30, -1e30, math.NaN()})
			require.NoError(t, err)
			whole, near := gb.NewVector[[4]int64](eng, 4), gb.NewVector[float32](eng, 4)
			require.NoError(t, errors.Join(whole.Set(gb.Apply(truncatedOp, x)), near.Set(gb.Select(bandedOp, gb.Apply(sr.One[float32, float64], x), 1))))
			values, err := whole.FullValues()
			require.NoError(t, err)
			assert.Equal(t, [][4]int64{{-2, -2, 0, 0}, {math.MaxInt64, 127, math.MaxUint32, -1}, {math.MinInt64, -128, 0, 0}, {}}, values)
			assert.Equal(t, 2, near.NVals())
		})
	}
}

func div[T sr.Integer](x, y T) T { return sr.Div[T]().Func()(x, y) }

// multiplies checks that products have the same bits by rows and by tiles, and are near those of the functions alone.
func multiplies[Z sr.Float](t *testing.T, methods *string, a *gb.Matrix[float32], product func(u *gb.Vector[Z], plain bool) gb.Expr[Z]) {
	t.Helper()
	n, cols := a.Dims()
	u, first, w := gb.NewVector[Z](a.Engine(), cols), gb.NewVector[Z](a.Engine(), n), gb.NewVector[Z](a.Engine(), n)
	require.NoError(t, u.Set(gb.Apply(sr.Reciprocal, gb.Cast[Z](gb.ApplyIndexed(sr.RowIndex[int, bool], gb.Const(true), 1)))))
	*methods = ""
	require.NoError(t, first.Set(product(u, false)))
	for range 8 {
		require.NoError(t, w.Set(product(u, false)))
		same, err := gb.Equal(t.Context(), w, first)
		require.NoError(t, err)
		require.True(t, same, *methods)
	}
	require.True(t, strings.Contains(*methods, "pull by generated loops") && strings.Contains(*methods, "pull by tiles"), *methods)
	require.NoError(t, w.Set(product(u, true)))
	worst, err := gb.Reduce(sr.Maximum, gb.Apply(sr.Abs, gb.EWiseMult(sr.Div, gb.EWiseMult(sr.Minus, w, first), w)))
	require.NoError(t, err)
	assert.Less(t, worst, Z(1e-4))
	assert.Equal(t, w.NVals(), first.NVals())
}

func TestProductsByGeneratedLoops(t *testing.T) {
	var methods string
	eng := gb.NewEngine(gb.WithThreads(2), gb.WithTrace(func(e gb.Event) { methods += e.Method + ";" }))
	g, err := graphio.Load[float32](t.Context(), eng, "kron:16", graphio.Options{})
	require.NoError(t, err)
	const spread = 32 // so that the vector is too long for the cache, and tiles pay
	rows, cols, weights, err := g.Matrix.Tuples()
	require.NoError(t, err)
	for k := range cols {
		cols[k] *= spread
	}
	for k := range 2 * len(cols) { // so that a band has entries enough
		rows, cols, weights = append(rows, rows[k]), append(cols, cols[k]+spread/3), append(weights, weights[k])
	}
	fresh := func() *gb.Matrix[float32] {
		a, err := gb.BuildMatrix(eng, 1<<16, spread<<16, rows, cols, weights, nil)
		require.NoError(t, err)
		return a
	}
	for _, s := range []sr.Semiring[float32, float32, float32]{sr.New(sr.NewMonoid(plusOp, 0), timesOp), sr.New(sr.NewMonoid(plusOp, 0), sr.Times[float32]), sr.New(sr.Sum[float32], timesOp)} {
		a := fresh()
		multiplies(t, &methods, a, func(u *gb.Vector[float32], plain bool) gb.Expr[float32] {
			return gb.MxV(map[bool]sr.Semiring[float32, float32, float32]{false: s, true: sr.PlusTimes[float32]}[plain], a, u)
		})
	}
	a := fresh()
	multiplies(t, &methods, a, func(u *gb.Vector[float64], plain bool) gb.Expr[float64] {
		op := map[bool]sr.Binary[float32, float64, float64]{false: dampOp, true: sr.NewBinary("damp", damp, "")}[plain]
		return gb.VxM(sr.New(sr.Sum[float64], op), gb.Cast[float32](gb.ApplyRight(sr.Times, u, 1)), gb.Cast[float64](a.T()))
	})
}

func TestOperatorsCompile(t *testing.T) {
	err := errors.Join(cuda.CheckCompiles(integersOp), cuda.CheckCompiles(quotientsOp), cuda.CheckCompiles(exactOp), cuda.CheckCompiles(inexactOp),
		cuda.CheckCompiles(merge), cuda.CheckCompiles(truncatedOp), cuda.CheckCompiles(bandedOp))
	if errors.Is(err, cuda.ErrUnavailable) {
		t.Skip("NVRTC is missing")
	}
	require.NoError(t, err)
	err = cuda.CheckCompiles(sr.NewUnary("nonsense", math.Abs, "x + misspelt"))
	require.ErrorIs(t, err, gb.ErrCompile)
	assert.ErrorContains(t, err, "misspelt")
}
