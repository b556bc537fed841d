package graphio

import (
	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/internal/engine"
	"github.com/warpblas/warpblas/internal/host/hostmem"
)

// mirroredLower is mirrored for a matrix with no entry above its diagonal, which takes less memory.
func (b builder[T]) mirroredLower(half *gb.Matrix[T]) (*gb.Matrix[T], error) {
	entries := half.NVals()
	switch done, err := engine.ObjectOf(half).MirrorLowerTriangle(b.pool.Context, func() { hostmem.Reclaim(b.pool.Context, entries) }); {
	case err != nil:
		half.Free()
		return nil, err
	case done:
		return half, nil
	}
	return b.mirrored(half)
}
