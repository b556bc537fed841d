package graphio

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	gb "github.com/warpblas/warpblas/graphblas"
)

func namesOf(t *testing.T, l *Labels) (names []string) {
	for v := range l.Len() {
		names = append(names, l.Name(v))
		index, found := l.Index(names[v])
		assert.True(t, found && index == v, names[v])
	}
	return names
}

func TestLabelsOfAProgramsOwn(t *testing.T) {
	first, err := NewLabels([]uint64{30, 1 << 63, 4})
	require.NoError(t, err)
	left, err := first.Extend("x", "4", "a", "x")
	require.NoError(t, err)
	right, err := left.Extend("b")
	require.NoError(t, err)
	other, err := left.Extend("c")
	require.NoError(t, err)
	assert.Equal(t, []string{"30", "9223372036854775808", "4", "x", "a", "b"}, namesOf(t, right))
	assert.Equal(t, "c", namesOf(t, other)[5])
	_, found := left.Index("b")
	assert.False(t, found)
	some, err := right.Subset([]int{5, 0, 2})
	require.NoError(t, err)
	assert.Equal(t, []string{"b", "30", "4"}, namesOf(t, some))

	for _, names := range [][]string{{"a", "b", "a"}, {""}, {"\xff"}, {"a\x00"}} {
		_, err = NewLabels(names)
		require.ErrorIs(t, err, gb.ErrArgument, names)
	}
	_, err = right.Subset([]int{1, 1})
	require.ErrorContains(t, err, "twice")
	_, err = right.Subset([]int{6})
	require.ErrorIs(t, err, gb.ErrIndex)
}

func TestASnapshotHasVersionTwoOnlyForLabelsOutOfOrder(t *testing.T) {
	for added, version := range map[string]byte{"9": 1, "z": 1, "0": 2} {
		g, err := FromEdges(t.Context(), newEngine(t), []int{5}, []int{2}, []int{7}, Options{})
		require.NoError(t, err)
		g.Labels, err = g.Labels.Extend(added)
		require.NoError(t, err)
		require.NoError(t, g.Matrix.Resize(3, 3))
		require.NoError(t, g.Matrix.SetAt(2, 0, 8))
		file := written(t, g, Snapshot)
		assert.Equal(t, version, file[8])
		for _, text := range []string{file, written(t, g, CSV)} {
			back, _, err := read[int](t, "g", text, Options{Missing: MissingKeep})
			require.NoError(t, err)
			assert.ElementsMatch(t, []string{"5>2:7", added + ">2:8"}, strings.Fields(edges(back)))
			assert.True(t, text != file || slices.Equal(namesOf(t, g.Labels), namesOf(t, back.Labels)))
		}
	}
}
