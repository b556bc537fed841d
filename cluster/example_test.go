package cluster_test

import (
	"fmt"
	"log"

	"github.com/warpblas/warpblas/cluster"
	gb "github.com/warpblas/warpblas/graphblas"
)

// Each process gives one edge of a ring. It needs MPI, so it is only compiled.
func Example() {
	c, err := cluster.Open()
	if err != nil {
		log.Fatal(err)
	}
	defer c.Close()
	eng := gb.NewEngine(gb.WithCluster(c))
	defer eng.Close()

	n := c.Size()
	ring := gb.NewMatrix[bool](eng, n, n)
	if err := ring.Set(gb.FromShares(gb.FromPattern(n, n, []int{c.Rank()}, []int{(c.Rank() + 1) % n}, true))); err != nil {
		log.Print(err)
	}
	if edges := ring.NVals(); c.Rank() == 0 { // all ask, and one prints
		fmt.Println(edges, "edges")
	}
}
