package workload

import (
	"context"

	"github.com/warpblas/warpblas/algo"
)

// Leiden returns work that finds communities from nothing but the matrix, and leaves them in found.
func (g *Graph) Leiden(found *algo.Communities) func() error {
	return g.Afresh(func(a *algo.Graph[float32]) (err error) {
		if found.Of != nil {
			found.Of.Free()
		}
		*found, err = algo.Leiden(context.Background(), a, algo.CommunityOptions{})
		return err
	})
}
