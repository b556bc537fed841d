package crosscheck_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/internal/testing/gputest"
	sr "github.com/warpblas/warpblas/semiring"
)

// layout says which entries a factor has, and how it is stored.
type layout string

const (
	allEntries layout = "full"
	wholeRows  layout = "whole-rows" // as a sparse matrix times a full one has
	wholeCols  layout = "whole-columns"
	oneHole    layout = "one-hole"
	scattered  layout = "sparse"
)

// knownMatrix is a matrix, with zero for no entry, and an expression for it.
type knownMatrix[T sr.Number] struct {
	values [][]T
	gb.Expr[T]
}

func drawFactor[T sr.Number](t *testing.T, b *backend, r *rand.Rand, rows, cols int, l layout, transposed bool) knownMatrix[T] {
	gap, hole := 2+r.IntN(70), [2]int{r.IntN(rows), r.IntN(cols)}
	f := knownMatrix[T]{values: tabulate(rows, func(i int) []T {
		return tabulate(cols, func(j int) T {
			if l == wholeRows && i/gap%2 == 1 || l == wholeCols && j/gap%2 == 1 || l == oneHole && hole == [2]int{i, j} ||
				l == scattered && i != hole[0] && j != hole[1] && r.IntN(4) > 0 {
				return 0
			}
			return T(1 + r.IntN(9))
		})
	})}
	at := func(k int) T { return f.values[k/cols][k%cols] }
	storedRows, storedCols := rows, cols
	if transposed {
		storedRows, storedCols, at = cols, rows, func(k int) T { return f.values[k%rows][k/rows] }
	}
	flat := tabulate(rows*cols, at)
	m, err := gb.FullMatrix(b.Engine, storedRows, storedCols, flat)
	require.NoError(t, err)
	t.Cleanup(m.Free)
	require.NoError(t, m.Set(gb.Select(sr.ValueNotEqual, m, 0)))
	if l == scattered {
		is, js, values, err := m.Tuples()
		require.NoError(t, err)
		m, err = gb.BuildMatrix(b.Engine, storedRows, storedCols, is, js, values, nil)
		require.NoError(t, err)
		t.Cleanup(m.Free)
	}
	if f.Expr = m; transposed {
		f.Expr = m.T()
	}
	return f
}

// TestDenseProducts holds products with a dense operand to three plain loops. Values are small
// whole numbers, so that sums are exact in any order.
func TestDenseProducts(t *testing.T) {
	onEveryBackend(t, func(t *testing.T, b *backend) {
		// The division panics, or gives another result, if it sees what stands in for an empty row.
		unequal := sr.NewBinary("unequal", func(x, y int64) int64 { return 720/x + 2*y }, "720 / x + 2 * y")
		t.Run("plus-times", func(t *testing.T) { denseProducts(t, b, sr.PlusTimes[float32]) })
		t.Run("own", func(t *testing.T) { denseProducts(t, b, sr.New(sr.Sum[int64], unequal)) })
		if slow := b.gpu && gputest.Simulated(); !slow && !testing.Short() {
			t.Run("min-plus", func(t *testing.T) { denseProducts(t, b, sr.MinPlus[float64]) })
			t.Run("bytes", func(t *testing.T) { denseProducts(t, b, sr.New(sr.Sum[uint8], sr.Minus[uint8])) })
		}
		if b.gpu {
			for _, method := range []string{"full times full", "masked dots of full rows", "long rows times full"} {
				assert.True(t, b.used(method), method)
			}
		}
	})
}

func denseProducts[T sr.Number](t *testing.T, b *backend, ring sr.Semiring[T, T, T]) {
	r := rand.New(rand.NewPCG(*seed, 0))
	shapes := [][3]int{{70, 64, 68}, {18, 600, 20}, {300, 5, 8}, {9, 33, 301}, {1, 1, 1}, {3, 2, 1}}
	if testing.Short() {
		shapes = shapes[:2]
	}
	for _, shape := range shapes {
		for _, layouts := range [][2]layout{
			{allEntries, allEntries}, {wholeRows, allEntries}, {wholeRows, wholeCols}, {wholeCols, wholeRows}, {oneHole, allEntries},
			{scattered, allEntries}, {scattered, wholeRows}, {scattered, oneHole}, {allEntries, scattered}, {wholeCols, scattered},
		} {
			for way := range 8 {
				x := drawFactor[T](t, b, r, shape[0], shape[1], layouts[0], way&1 != 0)
				y := drawFactor[T](t, b, r, shape[1], shape[2], layouts[1], way&2 != 0)
				mask := drawFactor[T](t, b, r, shape[0], shape[2], [...]layout{allEntries, scattered}[way/4], false)
				if way < 4 {
					mask.Expr = gb.Const[T](1) // a stored mask of every entry would take the masked methods
				}
				expectProduct(t, b, ring, x, y, mask, fmt.Sprint(shape, layouts, " way ", way))
			}
		}
	}
}

func expectProduct[T sr.Number](t *testing.T, b *backend, ring sr.Semiring[T, T, T], x, y, mask knownMatrix[T], name string) {
	add, multiply := ring().Add().Op().Func(), ring().Multiply().Func()
	type entry struct {
		i, j  int
		value T
	}
	var want, got []entry
	for i, row := range mask.values {
		for j, allowed := range row {
			var sum T
			found := false
			for k, left := range x.values[i] {
				switch right := y.values[k][j]; {
				case allowed == 0 || left == 0 || right == 0:
				case found:
					sum = add(sum, multiply(left, right))
				default:
					sum, found = multiply(left, right), true
				}
			}
			if found {
				want = append(want, entry{i, j, sum})
			}
		}
	}
	c := gb.NewMatrix[T](b.Engine, len(mask.values), len(mask.values[0]))
	defer c.Free()
	require.NoError(t, c.Where(gb.Pattern(mask.Expr)).Set(gb.MxM(ring, x.Expr, y.Expr)), name)
	rows, cols, values, err := c.Tuples()
	require.NoError(t, err)
	for k := range rows {
		got = append(got, entry{rows[k], cols[k], values[k]})
	}
	if !slices.Equal(want, got) {
		require.Equal(t, want, got, name)
	}
	require.Equal(t, len(want), c.NVals(), name)
}

// TestSearchesAsOneProduct starts with steps too small for words, and goes on to a push and a pull of them.
func TestSearchesAsOneProduct(t *testing.T) {
	onEveryBackendAndStandIn(t, func(t *testing.T, b *backend) {
		const n, degree = 700, 3
		r := rand.New(rand.NewPCG(*seed, 1))
		from, to := tabulate(n*degree, func(k int) int { return k / degree }), tabulate(n*degree, func(int) int { return r.IntN(n) })
		a, err := gb.BuildPattern(b.Engine, n, n, from, to, true)
		require.NoError(t, err)
		for _, searches := range []int{1, 5, 64, 65} {
			sources := tabulate(searches, func(int) int { return r.IntN(n) })
			front, err := gb.BuildPattern(b.Engine, searches, n, tabulate(searches, func(k int) int { return k }), sources, true)
			require.NoError(t, err)
			levels := gb.NewMatrix[int32](b.Engine, searches, n)
			for depth := int32(1); front.NVals() > 0; depth++ {
				require.NoError(t, levels.Where(front.Pattern()).Set(gb.Const(depth)))
				require.NoError(t, front.Where(levels.Pattern().Not()).Replace().Set(gb.MxM(sr.AnyPair, front, a)))
			}
			want, got := make([]int32, searches*n), make([]int32, searches*n)
			for search, source := range sources {
				level := want[search*n:][:n]
				level[source] = 1
				for queue := []int{source}; len(queue) > 0; queue = queue[1:] {
					for _, next := range to[queue[0]*degree:][:degree] {
						if level[next] == 0 {
							level[next], queue = level[queue[0]]+1, append(queue, next)
						}
					}
				}
			}
			rows, cols, depths, err := levels.Tuples()
			require.NoError(t, err)
			for k, depth := range depths {
				got[rows[k]*n+cols[k]] = depth
			}
			require.Equal(t, want, got, "%d searches", searches)
		}
		assert.True(t, b.used("rows as bits") && b.used("push") && b.used("pull"))
	})
}

// The right factor stores only the rows in use, and the left one numbers them all.
func TestWordsTimesHypersparse(t *testing.T) {
	onEveryBackend(t, func(t *testing.T, b *backend) {
		const searches, n, gap, cols = 64, 1 << 21, 512, 4
		const used = n / gap
		front, err := gb.BuildPattern(b.Engine, searches, n, tabulate(searches*used, func(k int) int { return k / used }),
			tabulate(searches*used, func(k int) int { return k%used*gap + k/used%2 }), true)
		require.NoError(t, err)
		a, err := gb.BuildPattern(b.Engine, n, cols, tabulate(used*2, func(k int) int { return k / 2 * gap }),
			tabulate(used*2, func(k int) int { return k % 2 }), true)
		require.NoError(t, err)
		next := gb.NewMatrix[bool](b.Engine, searches, cols)
		require.NoError(t, next.Set(gb.MxM(sr.AnyPair, front, a)))
		is, js, _, err := next.Tuples()
		require.NoError(t, err)
		assert.Equal(t, tabulate(searches, func(k int) int { return k / 2 * 2 }), is)
		assert.Equal(t, tabulate(searches, func(k int) int { return k % 2 }), js)
		assert.True(t, b.used("rows as bits"))
	})
}

// Dense times sparse makes every position of the result, so it must not take a factor with few columns in use.
func TestDenseTimesFewColumns(t *testing.T) {
	const rows, inner, cols = 20, 64, 1000
	for name, c := range map[string]struct {
		column func(k int) int
		dense  bool
	}{
		"two columns":            {func(k int) int { return k % 2 }, false},
		"one long, many shorter": {func(k int) int { return k % 2 * k }, true},
	} {
		t.Run(name, func(t *testing.T) {
			onEveryBackend(t, func(t *testing.T, b *backend) {
				x := drawFactor[int64](t, b, rand.New(rand.NewPCG(*seed, 2)), rows, inner, allEntries, false)
				is, js := tabulate(2*inner, func(k int) int { return k / 2 }), tabulate(2*inner, c.column)
				a, err := gb.BuildPattern(b.Engine, inner, cols, is, js, int64(2))
				require.NoError(t, err)
				y := knownMatrix[int64]{tabulate(inner, func(int) []int64 { return make([]int64, cols) }), a}
				for k, i := range is {
					y.values[i][js[k]] = 2
				}
				all := knownMatrix[int64]{tabulate(rows, func(int) []int64 { return slices.Repeat([]int64{1}, cols) }), gb.Const[int64](1)}
				expectProduct(t, b, sr.PlusTimes[int64], x, y, all, name)
				assert.Equal(t, c.dense, b.used("dense times sparse"))
			})
		})
	}
}

// With a hub, a symmetric matrix under its own pattern takes the method for triangles, unless it has a loop.
func TestTrianglesOnEdges(t *testing.T) {
	onEveryBackendAndStandIn(t, func(t *testing.T, b *backend) {
		const n, core = 400, 130
		random, joined := rand.New(rand.NewPCG(*seed, 0)), [n][n]bool{}
		a, counts := gb.NewMatrix[float32](b.Engine, n, n), gb.NewMatrix[int](b.Engine, n, n)
		join := func(i, j int) {
			joined[i][j], joined[j][i] = true, true
			require.NoError(t, errors.Join(a.SetAt(i, j, 2), a.SetAt(j, i, 2)))
		}
		for i := range n {
			for j := range i {
				if j == 7 && i < n-50 || i < core && random.IntN(4) > 0 || random.IntN(60) == 0 {
					join(i, j)
				}
			}
		}
		for range 2 {
			require.NoError(t, a.MarkSymmetric())
			require.NoError(t, counts.Where(a.Pattern()).Replace().Set(gb.MxM(sr.PlusPair[int], a, a)))
			require.True(t, b.used("triangles"))
			want := map[gb.Position]int{}
			for p := range a.All() {
				for k := range n {
					if joined[p.Row][k] && joined[k][p.Col] {
						want[p]++
					}
				}
			}
			require.Equal(t, want, maps.Collect(counts.All()))
			join(7, 7)
		}
	})
}
