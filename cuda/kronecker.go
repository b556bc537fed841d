package cuda

import (
	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/gpu/launch"
)

// Kronecker implements backend.Backend.
func (g *gpu) Kronecker(c *backend.Call, a, b *store.Array) (left, right *store.Array, err error) {
	o := g.begin(c)
	defer o.end()
	l, r := backend.KroneckerResults(a, b)
	program := launch.Kronecker(a.Type, b.Type)
	l.Offsets, l.Indices, l.Values = o.alloc((l.Rows+1)*offsetBytes), o.alloc(l.N*indexBytes), o.valuesFor(&l, l.N)
	r.Offsets, r.Indices, r.Values = l.Offsets, l.Indices, o.valuesFor(&r, r.N)
	o.launch(o.kernel(program, "placeRows"), plainGrid(l.Rows+1), l.Offsets.Device, a.Offsets.Device, b.Offsets.Device, uint64(l.Rows), uint64(b.Rows))
	o.launch(o.kernel(program, "pairEntries"), gridOf(launch.ExtractTile, l.N),
		l.Indices.Device, addr(l.Values), addr(r.Values), l.Offsets.Device, uint64(l.Rows), uint64(l.N),
		a.Offsets.Device, a.Indices.Device, addr(a.Values), b.Offsets.Device, b.Indices.Device, addr(b.Values), uint64(b.Rows), uint64(b.Cols))
	if left, err = o.result(l); err != nil {
		return nil, nil, err
	}
	return left, r.Share(), nil
}
