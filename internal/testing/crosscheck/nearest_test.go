package crosscheck_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/internal/testing/gputest"
	"github.com/warpblas/warpblas/internal/testing/model"
	"github.com/warpblas/warpblas/internal/testing/pointsets"
	sr "github.com/warpblas/warpblas/semiring"
)

var (
	metrics = map[model.Metric]gb.Metric{model.SquaredL2: gb.SquaredL2, model.L2: gb.L2, model.Cosine: gb.Cosine, model.InnerProduct: gb.InnerProduct}
	methods = map[string]gb.NearestMethod{"Auto": gb.AutoMethod, "FusedTiles": gb.FusedTiles, "TiledProduct": gb.TiledProduct, "SparseRows": gb.SparseRows}
)

// upload leaves the zeros out of a sparse matrix.
func upload[T sr.Float](t *testing.T, b *backend, s pointsets.Set[T], sparse bool) gb.Expr[T] {
	t.Helper()
	full, err := gb.FullMatrix(b.Engine, s.Rows(), s.Width, slices.Clone(s.Values))
	require.NoError(t, err)
	if t.Cleanup(full.Free); sparse {
		return gb.Select(sr.ValueNotEqual, full, 0)
	}
	return full
}

// checkSearch holds every method of KNearest, and of Nearest if k is 1, to the reference's bits.
func checkSearch[T sr.Float](t *testing.T, b *backend, s *pointsets.Search[T], sparse bool) {
	t.Helper()
	x, c := upload(t, b, s.X, sparse), upload(t, b, s.C, false)
	graph := gb.NewMatrix[T](b.Engine, s.X.Rows(), s.C.Rows())
	index, distance := gb.NewVector[int](b.Engine, s.X.Rows()), gb.NewVector[T](b.Engine, s.X.Rows())
	defer graph.Free()
	defer index.Free()
	defer distance.Free()
	for _, name := range slices.Sorted(maps.Keys(methods)) {
		options := gb.NearestOptions{Metric: metrics[s.Metric], Method: methods[name], ExcludeSelf: s.ExcludeSelf}
		require.NoError(t, graph.Set(gb.KNearest(x, c, s.K, options)))
		rows, cols, distances, err := graph.Tuples()
		require.NoError(t, err)
		require.False(t, slices.ContainsFunc(distances, func(d T) bool { return math.IsNaN(float64(d)) }), "%s keeps a NaN", name)
		require.NoError(t, s.Check(func(e int) int { return rows[e] }, func(e int) int { return cols[e] }, distances), name)
		if s.K > 1 {
			continue
		}
		require.NoError(t, gb.Nearest(t.Context(), index, distance, x, c, options))
		rows, cols, err = index.Tuples()
		require.NoError(t, err)
		_, distances, err = distance.Tuples()
		require.NoError(t, err)
		require.Len(t, rows, s.X.Rows())
		require.NoError(t, s.Check(func(e int) int { return rows[e] }, func(e int) int { return cols[e] }, distances), name)
	}
}

// TestNearest has subtests named BACKEND/KIND/NUMBER.
func TestNearest(t *testing.T) {
	onEveryBackend(t, func(t *testing.T, b *backend) {
		// The most points and centres that are drawn, and then products.
		rounds, rows, products := 8, 1500, 100_000
		switch {
		case testing.Short() || b.gpu && gputest.Simulated():
			rounds, rows, products = 2, 200, 20_000
		case b.gpu || *thorough:
			rounds, rows, products = 24, 20_000, 1_000_000
		}
		for k, kind := range pointsets.Kinds {
			for round := range rounds {
				t.Run(fmt.Sprint(kind.Name, "/", round), func(t *testing.T) {
					t.Parallel()
					random := rand.New(rand.NewPCG(*seed, uint64(k<<16+round)))
					upTo := func(n int) int { return int(math.Ceil(math.Pow(float64(max(n, 1)), math.Sqrt(random.Float64())))) }
					centres, width := upTo(rows), upTo(160)
					points, sparse := upTo(min(rows, products/centres/width)), random.IntN(2) == 0
					if round%2 == 0 {
						checkSearch(t, b, pointsets.DrawSearch[float32](random, kind, points, centres, width), sparse)
					} else {
						checkSearch(t, b, pointsets.DrawSearch[float64](random, kind, points, centres, width), sparse)
					}
				})
			}
		}
	})
}

// nearestOf returns what each method finds for one point.
func nearestOf[T sr.Float](t *testing.T, b *backend, metric gb.Metric, x []T, centres ...T) (index int, distance T) {
	t.Helper()
	points, c := upload(t, b, pointsets.Set[T]{Width: len(x), Values: x}, false), upload(t, b, pointsets.Set[T]{Width: len(x), Values: centres}, false)
	indices, distances := gb.NewVector[int](b.Engine, 1), gb.NewVector[T](b.Engine, 1)
	defer indices.Free()
	defer distances.Free()
	found := map[string]bool{}
	for _, method := range methods {
		require.NoError(t, gb.Nearest(t.Context(), indices, distances, points, c, gb.NearestOptions{Metric: metric, Method: method}))
		index, _ = indices.At(0)
		distance, _ = distances.At(0)
		found[fmt.Sprint(index, distance)] = true
	}
	require.Len(t, found, 1, "the methods disagree")
	return index, distance
}

func TestNearestFarFromTheOrigin(t *testing.T) {
	onEveryBackend(t, func(t *testing.T, b *backend) {
		x := []float32{3900000, 300000, 5000000}
		assert.Equal(t, "1 25", fmt.Sprint(nearestOf(t, b, gb.SquaredL2, x, 3900600, 299500, 5000200, 3900003, 300004, 5000000)))
		assert.Equal(t, "0 650000", fmt.Sprint(nearestOf(t, b, gb.SquaredL2, x, 3900600, 299500, 5000200)))
		assert.Equal(t, "1 1", fmt.Sprint(nearestOf(t, b, gb.SquaredL2, []float64{1.7e9}, 1.7e9+9, 1.7e9+1)))

		random := rand.New(rand.NewPCG(*seed, 0))
		city := func(places int) pointsets.Set[float32] {
			s := pointsets.Set[float32]{Width: 2}
			for range 2 * places {
				s.Values = append(s.Values, float32(48.8+0.2*random.Float64()))
			}
			return s
		}
		checkSearch(t, b, &pointsets.Search[float32]{X: city(500), C: city(200), K: 1}, false)
	})
}

func TestNearestWhereSquaresOverflowOrVanish(t *testing.T) {
	onEveryBackend(t, func(t *testing.T, b *backend) {
		for _, c := range [][]float32{{3e20, 4e20, -4, 3, 3, 4}, {3, 4, 4, 3, 3e-25, 4e-25}} {
			index, distance := nearestOf(t, b, gb.Cosine, c[:2], c[2:]...)
			assert.Equal(t, 1, index)
			assert.Less(t, distance, float32(1e-6))
		}
		// The nearer centre wins even where both distances round to the same.
		assert.Equal(t, "1 +Inf", fmt.Sprint(nearestOf(t, b, gb.SquaredL2, []float32{3e30}, 0, 1e30)))
		assert.Equal(t, "1 +Inf", fmt.Sprint(nearestOf(t, b, gb.SquaredL2, []float64{3e300}, 0, 1e300)))
		assert.Equal(t, "1 0", fmt.Sprint(nearestOf(t, b, gb.SquaredL2, []float64{3e-300}, 0, 1e-300)))
		assert.Equal(t, "1 +Inf", fmt.Sprint(nearestOf(t, b, gb.InnerProduct, []float64{1e300}, 1e300, 2e300)))
		for _, scale := range []float64{0x1p1000, 0x1p-1070} {
			assert.Equal(t, fmt.Sprint(1, 5*scale), fmt.Sprint(nearestOf(t, b, gb.L2, []float64{3 * scale, 4 * scale}, -scale, 0, 0, 0)))
			assert.Equal(t, "1 0", fmt.Sprint(nearestOf(t, b, gb.Cosine, []float64{3 * scale, 4 * scale}, 4, 3, 3*scale, 4*scale)))
		}
	})
}

func TestKNearestEdges(t *testing.T) {
	onEveryBackendAndStandIn(t, func(t *testing.T, b *backend) {
		x, graph := matrix[float32](t, b, "0; 1; 1; 5; NaN"), gb.NewMatrix[float32](b.Engine, 5, 5)
		defer graph.Free()
		others := gb.NearestOptions{Metric: gb.L2, ExcludeSelf: true}
		for k, want := range map[int]string{
			0:           ". . . . .; . . . . .; . . . . .; . . . . .; . . . . .",
			1:           ". 1 . . .; . . 0 . .; . 0 . . .; . 4 . . .; . . . . .",
			math.MaxInt: ". 1 1 5 .; 1 . 0 4 .; 1 0 . 4 .; 5 4 4 . .; . . . . .",
		} {
			require.NoError(t, graph.Set(gb.KNearest(x, x, k, others)))
			assert.Equal(t, want, matrixText(graph), "k is %d", k)
		}
		require.ErrorIs(t, graph.Set(gb.KNearest(x, x, -1, others)), gb.ErrArgument)
		require.ErrorIs(t, gb.Nearest(t.Context(), nil, nil, x, matrix[float32](t, b, "0; 1"), others), gb.ErrShape)

		alone, index := matrix[float32](t, b, "3"), vector[int](t, b, "9")
		require.NoError(t, gb.Nearest(t.Context(), index, nil, alone, alone, others))
		assert.Equal(t, ".", vectorText(index))
	})
}

func TestNearestEdges(t *testing.T) {
	onEveryBackendAndStandIn(t, func(t *testing.T, b *backend) {
		for name, method := range methods {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				index, distance := vector[int](t, b, "9 9"), vector[float32](t, b, "9 9")
				grid := func(text string) gb.Expr[float32] { return matrix[float32](t, b, text) }
				expect := func(wantIndex, wantDistance string, metric gb.Metric, x, c gb.Expr[float32]) {
					t.Helper()
					require.NoError(t, gb.Nearest(t.Context(), index, distance, x, c, gb.NearestOptions{Metric: metric, Method: method}))
					assert.Equal(t, [2]string{wantIndex, wantDistance}, [2]string{vectorText(index), vectorText(distance)})
				}
				x := grid("3 4; . .")
				require.ErrorIs(t, gb.Nearest(t.Context(), index, distance, x, grid("1 2 3"), gb.NearestOptions{Method: method}), gb.ErrShape)
				assert.Equal(t, [2]string{"9 9", "9 9"}, [2]string{vectorText(index), vectorText(distance)})

				expect(". .", ". .", gb.SquaredL2, x, gb.NewMatrix[float32](b.Engine, 0, 2))
				expect("1 0", "1 1", gb.Cosine, x, grid("-3 -4; 0 0"))
				expect("1 1", "5 0", gb.L2, x, grid("NaN 4; 0 0"))
				expect("0 1", "NaN 0", gb.SquaredL2, grid("NaN 1; 2 2"), grid("1 1; 2 2"))
				expect("1 0", "-3 0", gb.InnerProduct, x, grid("-1 -1; -1 0"))
				expect("0 0", "0 0", gb.SquaredL2, grid("7 7; 7 7"), grid("7 7; 7 7; 7 7"))

				// Both outputs are read, through views, by the call that writes them.
				index, distance = vector[int](t, b, "1 4"), vector[float32](t, b, "2 3")
				expect("0 1", "1 1", gb.SquaredL2, gb.FromDiagonal(distance, 0), gb.Cast[float32](gb.FromDiagonal(index, 0)))
			})
		}
	})
}
