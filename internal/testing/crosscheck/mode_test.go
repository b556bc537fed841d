package crosscheck_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/warpblas/warpblas/cpu/reference"
	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/internal/testing/model"
)

// The rows' lengths lie around each change of method, and the weights carry between the halves of a sum.
func TestModeRowsOfEveryLength(t *testing.T) {
	onEveryBackend(t, func(t *testing.T, b *backend) {
		const cols = 9000
		random, lengths := rand.New(rand.NewPCG(*seed, 0)), []int{0, 1, 8, 9, 33, 256, 257, 2048, 2049, cols, 5000}
		votes := model.New[int](len(lengths), cols)
		a := gb.NewMatrix[int](b.Engine, votes.Rows, cols)
		for row, n := range lengths {
			for _, col := range random.Perm(cols)[:n] {
				weight := int(random.Int64()>>20) - 1<<41
				votes.Entries[model.Position{Row: row, Col: col}] = weight
				require.NoError(t, a.SetAt(row, col, weight))
			}
		}
		for _, count := range []int{2, 300, cols} {
			labelOf, scaleOf, costOf := model.New[int](cols, 1), model.New[float64](votes.Rows, 1), model.New[float64](count, 1)
			labels := filled(t, b, labelOf, func() int { return random.IntN(count) })
			opts := gb.ModeOptions{RowScale: filled(t, b, scaleOf, random.Float64), LabelCost: filled(t, b, costOf, func() float64 { return random.Float64() * 0x1p44 })}
			modes := gb.NewVector[int](b.Engine, votes.Rows)
			require.NoError(t, modes.Set(gb.ModeRows(a, labels, opts)))
			got := map[model.Position]int{}
			for row, label := range modes.All() {
				got[model.Position{Row: row}] = label
			}
			require.Equal(t, reference.Numbers[int]().ModeRows(votes, labelOf, scaleOf, costOf).Entries, got)
		}
	})
}

func TestModeRowsTakesAnEmptyScaleForZeros(t *testing.T) {
	onEveryBackend(t, func(t *testing.T, b *backend) {
		a, err := gb.BuildMatrix(b.Engine, 1, 2, []int{0, 0}, []int{0, 1}, []int{1, 5}, nil)
		require.NoError(t, err)
		labels, err := gb.FullVector(b.Engine, []int{0, 1})
		require.NoError(t, err)
		cost, err := gb.FullVector(b.Engine, []float64{0, math.Inf(1)})
		require.NoError(t, err)
		modes := gb.NewVector[int](b.Engine, 1)
		require.NoError(t, modes.Set(gb.ModeRows(a, labels, gb.ModeOptions{RowScale: gb.NewVector[float64](b.Engine, 1), LabelCost: cost})))
		got, err := modes.FullValues()
		require.NoError(t, err)
		require.Equal(t, []int{0}, got, "label 1 scores NaN")
	})
}

// filled gives v and a new vector the same entries, at all but every tenth index.
func filled[T any](t *testing.T, b *backend, v model.Matrix[T], draw func() T) *gb.Vector[T] {
	live := gb.NewVector[T](b.Engine, v.Rows)
	for i := range v.Rows {
		if x := draw(); i%10 != 9 {
			v.Entries[model.Position{Row: i}] = x
			require.NoError(t, live.SetAt(i, x))
		}
	}
	return live
}

func TestModeRowsNamesBadArguments(t *testing.T) {
	onEveryBackend(t, func(t *testing.T, b *backend) {
		a, modes, costs := matrix[int](t, b, "1 2; . 3"), gb.NewVector[int](b.Engine, 2), vector[float64](t, b, "1 1")
		require.ErrorContains(t, modes.Set(gb.ModeRows(a, vector[int](t, b, "0 -1"), gb.ModeOptions{})), "label -1")
		require.ErrorIs(t, modes.Set(gb.ModeRows(a, vector[int](t, b, "0 2"), gb.ModeOptions{RowScale: costs, LabelCost: costs})), gb.ErrIndex)
		require.ErrorIs(t, modes.Set(gb.ModeRows(a, vector[int](t, b, "0 1"), gb.ModeOptions{LabelCost: costs})), gb.ErrArgument)
		require.ErrorIs(t, modes.Set(gb.ModeRows(a, vector[int](t, b, "0 1 1"), gb.ModeOptions{})), gb.ErrShape)
	})
}
