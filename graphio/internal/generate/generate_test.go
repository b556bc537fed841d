package generate

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpblas/warpblas/internal/host/parallel"
)

func edges(t testing.TB, text string, threads int) (Spec, []uint32, []uint32) {
	spec, err := Parse(text)
	require.NoError(t, err)
	rows, cols, err := spec.Edges(parallel.New(t.Context(), threads), nil)
	require.NoError(t, err)
	return spec, rows, cols
}

func TestEdgesDependOnTheSeedAlone(t *testing.T) {
	for _, text := range []string{"kron:1", "kron:14", "urand:14", "grid:1", "grid:300"} {
		spec, rows, cols := edges(t, text, 1)
		_, rows7, cols7 := edges(t, text, 7)
		assert.True(t, slices.Equal(rows, rows7) && slices.Equal(cols, cols7), text)
		for k := range rows {
			if cols[k] >= rows[k] || int(rows[k]) >= spec.Vertices() {
				t.Fatalf("%s: edge %d is (%d, %d)", text, k, rows[k], cols[k])
			}
		}
	}
	_, rows, _ := edges(t, "kron:8", 1)
	_, other, _ := edges(t, "kron:8:1", 1)
	assert.NotEqual(t, rows, other)
}

func TestGridJoinsFourNeighbours(t *testing.T) {
	_, rows, cols := edges(t, "grid:3", 2)
	assert.Equal(t, []uint32{1, 2, 3, 4, 4, 5, 5, 6, 7, 7, 8, 8}, rows)
	assert.Equal(t, []uint32{0, 1, 0, 1, 3, 2, 4, 3, 4, 6, 5, 7}, cols)
}

func TestAliasTableGivesGraph500Chances(t *testing.T) {
	chance := map[[2]uint16]float64{}
	for _, cell := range newKronecker(Spec{"kron", 10, 0}).table {
		kept := float64(cell.keep) / (1 << coinBits)
		chance[cell.ends[0]] += kept / cells
		chance[cell.ends[1]] += (1 - kept) / cells
	}
	assert.InEpsilon(t, math.Pow(0.57, 5), chance[[2]uint16{0, 0}], 1e-5)
	assert.InEpsilon(t, math.Pow(0.19, 5), chance[[2]uint16{0b11000, 0b00111}], 1e-5)
	assert.InEpsilon(t, math.Pow(0.05, 5), chance[[2]uint16{31, 31}], 1e-3)
}

func TestKroneckerHubDrawsItsShare(t *testing.T) {
	spec, rows, cols := edges(t, "kron:16", 0)
	draws := make([]int, spec.Vertices())
	for k := range rows {
		draws[rows[k]]++
		draws[cols[k]]++
	}
	assert.InEpsilon(t, 2*float64(len(rows))*(math.Pow(0.76, 16)-math.Pow(0.57, 16)), slices.Max(draws), 0.03)
}

func TestShuffleIsOneToOne(t *testing.T) {
	for scale := 1; scale <= 13; scale++ {
		k, seen := newKronecker(Spec{"kron", scale, 3}), map[uint32]bool{}
		for id := range uint32(1) << scale {
			seen[k.permute(id)] = true
		}
		assert.Len(t, seen, 1<<scale)
	}
}

func TestWeightsSpanTheirRangeAndAgreeOnRepeats(t *testing.T) {
	spec, rows, cols := edges(t, "kron:10", 0)
	weights, err := spec.Weights(parallel.New(t.Context(), 0), rows, cols)
	require.NoError(t, err)
	assert.Equal(t, [2]uint8{1, 255}, [2]uint8{slices.Min(weights), slices.Max(weights)})
	seen := map[[2]uint32]uint8{}
	for k, w := range weights {
		if before, repeat := seen[[2]uint32{rows[k], cols[k]}]; repeat {
			require.Equal(t, before, w)
		}
		seen[[2]uint32{rows[k], cols[k]}] = w
	}
}

func TestParseRefusesBadSizes(t *testing.T) {
	for _, text := range []string{"kron:0", "kron:31", "urand:x", "grid:46341", "grid:", "kron:4:-1", "ring:4"} {
		_, err := Parse(text)
		assert.ErrorContains(t, err, text)
	}
}

func BenchmarkKron20(b *testing.B) {
	for b.Loop() {
		edges(b, "kron:20", 0)
	}
}
