package crosscheck_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/warpblas/warpblas/cluster"
	gb "github.com/warpblas/warpblas/graphblas"
	cc "github.com/warpblas/warpblas/internal/testing/crosscheck"
	"github.com/warpblas/warpblas/internal/testing/gputest"
	"github.com/warpblas/warpblas/internal/testing/mpitest"
	"github.com/warpblas/warpblas/internal/testing/pointsets"
)

// clusterPlan returns the whole table for one or two processes, and otherwise some cases of every operation.
func clusterPlan(b *backend, processes int) (choices []cc.Choice) {
	if processes <= 2 && !b.HasDevice() && !testing.Short() {
		return plan(b)
	}
	random, each := rand.New(rand.NewPCG(*seed, uint64(processes))), 40
	if b.gpu || testing.Short() {
		each = 4
	}
	for _, op := range cc.Operations {
		for k := range each {
			c := catalog().RandomChoice(random.Uint64(), []*cc.Operation{op}, []cc.Size{cc.Small, cc.Huge, cc.Tiny, cc.Warp}[k%4:][:1])
			if b.gpu && k > 0 && slices.Contains(catalog().TypesOf(op), cc.TypeOf[int64]()) {
				c.Type = cc.TypeOf[int64]()
			}
			choices = append(choices, c)
		}
	}
	return choices
}

// TestCluster is the cross-check on objects that are split among processes.
func TestCluster(t *testing.T) {
	for name, sizes := range map[string][]int{"cpu": {1, 2, 3, 4, 6}, "stand-in": {4}, "gpu": {2, 4}} {
		t.Run(name, func(t *testing.T) {
			mpitest.Run(t, sizes, func(t *testing.T, c *cluster.Cluster) {
				b := newBackend(t, name, gb.WithCluster(c), gb.WithThreads(1+c.Rank()%2))
				b.expectNoLeaks(t)
				for k, choice := range clusterPlan(b, c.Size()) {
					t.Run(fmt.Sprintf("%s-%v-%s-%d", choice.Operation.Name, choice.Type, choice.Size, k), func(t *testing.T) { b.verify(t, choice) })
				}
				count := 60
				if b.gpu || testing.Short() {
					count = 3
				}
				for k := range count {
					t.Run(fmt.Sprint("sequence-", k), func(t *testing.T) { programs(sequenceTypes()).Example(int(*seed)*count+k).run(t, b) })
				}
				b.verifyBeyondTheTable(t)
				if b.gpu && !gputest.Simulated() {
					assert.Equal(t, os.Getenv("WARPBLAS_NCCL") != "none", b.used("nccl"), "whether NCCL has moved anything")
				}
			})
		})
	}
}

// verifyBeyondTheTable checks the operations that have tests of their own.
func (b *backend) verifyBeyondTheTable(t *testing.T) {
	random, cases := rand.New(rand.NewPCG(*seed, 0)), loopCases()
	for _, g := range loopGraphs(random)[:3] {
		if g.name == "grid" && (b.gpu || testing.Short()) { // its many steps are slow where processes share a card or a core
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(cases)) {
			t.Run(name+" on "+g.name, func(t *testing.T) { cases[name](t, b, g, 0) })
		}
	}
	for k, kind := range pointsets.Kinds {
		if k == 0 || !b.gpu && !testing.Short() {
			t.Run(kind.Name, func(t *testing.T) {
				checkSearch(t, b, pointsets.DrawSearch[float32](random, kind, 30, 40, 5), true)
				checkSearch(t, b, pointsets.DrawSearch[float64](random, kind, 9, 5, 12), false)
			})
		}
	}
}
