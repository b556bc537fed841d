package algo_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/warpblas/warpblas/cluster"
	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/internal/testing/mpitest"
)

func TestCluster(t *testing.T) {
	run := func(device string, sizes []int, open func(*testing.T, ...gb.Option) *gb.Engine) {
		t.Run(device, func(t *testing.T) {
			mpitest.Run(t, sizes, func(t *testing.T, c *cluster.Cluster) {
				eng, names := open(t, gb.WithCluster(c)), slices.Sorted(maps.Keys(shapes))
				if c.Size() > 2 || device == "gpu" || testing.Short() {
					names = []string{"one loop", []string{"dense undirected", "sparse directed"}[c.Size()%2]}
				}
				for _, name := range names {
					plain, lengthened := shapes[name].on(t, eng), shapes[name].lengthened().on(t, eng)
					for _, a := range algorithms {
						t.Run(a.name+"/"+name, func(t *testing.T) { requireRight(t, plain, a.run) })
					}
					for _, m := range slices.SortedFunc(slices.Values(measures), func(a, b algorithm) int { return strings.Compare(a.name, b.name) }) {
						if name != "star" { // every pair of its leaves is similar
							t.Run(m.name+"/"+name, func(t *testing.T) { requireRight(t, lengthened, m.run) })
						}
					}
				}
			})
		})
	}
	run("cpu", []int{1, 2, 3, 4, 6}, cpuEngine)
	run("gpu", []int{2, 4}, gpuEngine)
}
