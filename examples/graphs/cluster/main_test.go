package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpblas/warpblas/cluster"
	"github.com/warpblas/warpblas/internal/testing/mpitest"
)

func TestClusterRanks(t *testing.T) {
	mpitest.Run(t, []int{3}, func(t *testing.T, c *cluster.Cluster) {
		var out strings.Builder
		name := filepath.Join(t.TempDir(), "pair.txt")
		require.NoError(t, os.WriteFile(name, []byte("ann bo\n"), 0o600))
		require.NoError(t, rank(t.Context(), c, name, &out))
		assert.Equal(t, []string{"bo: 0.64912\nann: 0.35088\n", ""}[min(c.Rank(), 1)], out.String())
	})
}
