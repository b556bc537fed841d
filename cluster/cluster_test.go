package cluster_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpblas/warpblas/cluster"
	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/graphio"
	"github.com/warpblas/warpblas/internal/engine"
	"github.com/warpblas/warpblas/internal/testing/mpitest"
	sr "github.com/warpblas/warpblas/semiring"
)

func TestAMissingLibrarySaysHowToGetIt(t *testing.T) {
	t.Setenv("WARPBLAS_MPI", t.TempDir())
	_, err := cluster.Open()
	require.ErrorIs(t, err, cluster.ErrUnavailable)
	assert.Regexp(t, "install MPICH|needs Linux", err.Error())
}

func TestClusterAgreesOnFailures(t *testing.T) {
	mpitest.Run(t, []int{2, 3}, func(t *testing.T, c *cluster.Cluster) {
		var during func()
		eng, last := gb.NewEngine(gb.WithCluster(c), gb.WithTrace(func(gb.Event) {
			if during != nil {
				during()
			}
		})), c.Rank() == c.Size()-1
		defer eng.Close()
		const n = 100
		v, w := gb.NewVector[int](eng, n), gb.NewVector[int](eng, n)
		require.NoError(t, errors.Join(v.Set(gb.Const(1)), w.Set(gb.Const(2))))
		unchanged := func() {
			t.Helper()
			total, err := gb.Reduce(sr.Sum, w)
			require.NoError(t, err)
			require.Equal(t, 2*n, total)
		}

		ctx, cancel := context.WithCancel(t.Context())
		if last {
			cancel()
		}
		require.ErrorIs(t, w.WithContext(ctx).Set(v), context.Canceled)
		cancel()
		unchanged()

		fragile := sr.NewUnary("fragile", func(x int) int { return x / (c.Size() - 1 - c.Rank()) }, "")
		if last {
			assert.Panics(t, func() { _ = w.Set(gb.Apply(fragile, v)) })
		} else {
			require.ErrorContains(t, w.Set(gb.Apply(fragile, v)), fmt.Sprintf("a panic (in process %d)", c.Size()-1))
		}
		unchanged()

		require.ErrorContains(t, w.Set(gb.Const(c.Rank())), "different arguments")
		var err error
		if last {
			_, err = gb.Reduce(sr.Sum, v)
		} else {
			err = w.Set(v)
		}
		require.ErrorIs(t, err, gb.ErrArgument)
		require.ErrorContains(t, err, "must make the same calls")
		unchanged()

		if last {
			err = eng.Agree(os.ErrPermission)
		} else {
			err = w.Set(v)
		}
		require.ErrorIs(t, err, os.ErrPermission)

		require.ErrorIs(t, w.Set(gb.Scatter(sr.Sum[int], n, gb.ApplyIndexed(sr.RowIndex[int, int], v, 1), v)), gb.ErrIndex)
		unchanged()

		var overlap error
		during = func() { during, overlap = nil, v.Set(w) }
		require.NoError(t, w.Set(gb.EWiseAdd(sr.Plus, v, v)))
		require.ErrorContains(t, overlap, "one call at a time")

		huge := gb.NewMatrix[int](eng, 1<<22, 1<<22)
		err = huge.Set(gb.ApplyIndexed(sr.DiagIndex[int, int], gb.Const(1), 0))
		require.ErrorIs(t, err, gb.ErrOutOfMemory)
		unchanged()

		g, err := graphio.Load[bool](t.Context(), eng, "kron:10", graphio.Options{})
		require.NoError(t, err)
		require.ErrorIs(t, graphio.Save(t.Context(), filepath.Join(t.TempDir(), "absent", "g.grb"), g, graphio.WriteOptions{}), os.ErrNotExist)

		var nowhere *int
		assert.Panics(t, func() { *nowhere = 1 }, "Go must still get its signals")
	})
}

func TestClusterSplitsItsObjects(t *testing.T) {
	mpitest.Run(t, []int{4}, func(t *testing.T, c *cluster.Cluster) {
		eng := gb.NewEngine(gb.WithCluster(c))
		defer eng.Close()
		g, err := graphio.Load[bool](t.Context(), eng, "grid:100", graphio.Options{})
		require.NoError(t, err)
		share, err := engine.ObjectOf(g.Matrix).Share()
		require.NoError(t, err)
		own, err := share.Count()
		require.NoError(t, err)
		assert.InEpsilon(t, g.Matrix.NVals()/c.Size(), own, 0.3)
	})
}
