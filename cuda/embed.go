package cuda

import (
	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/gpu/launch"
)

// withPlaces appends what embed.cu calls PLACE_PARAMETERS.
func withPlaces(rows, cols backend.Picks, args ...uint64) []uint64 {
	for _, p := range [...]backend.Picks{rows, cols} {
		args = append(args, addr(p.List), uint64(p.Start), uint64(p.Step), uint64(p.N))
	}
	return args
}

// Embed implements backend.Backend.
func (g *gpu) Embed(c *backend.Call, e backend.Embedding) (*store.Array, error) {
	o := g.begin(c)
	defer o.end()
	r := e.Result()
	program, shifts := launch.Embed(r.Type), make([]*store.Buffer, len(e.Tiles))
	r.Offsets, r.Indices = o.zeros((r.Rows+1)*offsetBytes), o.alloc(r.N*indexBytes)
	for k, t := range e.Tiles {
		shifts[k] = o.alloc(t.A.Rows * offsetBytes)
		o.launch(o.kernel(program, "countRows"), plainGrid(t.A.Rows), withPlaces(t.Rows, t.Cols, r.Offsets.Device, shifts[k].Device, t.A.Offsets.Device)...)
	}
	o.scan(r.Offsets.Device, r.Offsets.Device, elem.Int64, r.Rows)
	var moved *store.Buffer
	if only := e.Tiles[0].A.Values; len(e.Tiles) == 1 && (only == nil || !only.Borrowed) {
		r.Values, shifts[0] = only, nil
	} else {
		moved = o.valuesFor(&r, r.N)
		r.Values = moved
	}
	for k, t := range e.Tiles {
		o.launch(o.kernel(program, "moveEntries"), gridOf(launch.ExtractTile, t.A.N), withPlaces(t.Rows, t.Cols,
			r.Indices.Device, addr(moved), r.Offsets.Device, addr(shifts[k]), t.A.Offsets.Device, t.A.Indices.Device, addr(t.A.Values), uint64(t.A.N))...)
	}
	return o.result(r)
}

func (o *op) extractDense(e backend.Extraction) (*store.Array, error) {
	o.call.Note("extract dense")
	r := e.Result()
	r.N, r.Values = r.Slots(), o.valuesFor(&r, r.Slots())
	if r.Format == store.Bitmap {
		r.N, r.Present = store.Uncounted, o.alloc(r.Slots())
	}
	o.launch(o.kernel(launch.Embed(r.Type), "copyDense"), gridOf(launch.ExtractTile, r.Slots()), withPlaces(e.Rows, e.Cols,
		addr(r.Values), addr(r.Present), addr(e.A.Values), addr(e.A.Present), uint64(e.A.Cols), 0)...)
	return o.result(r)
}

// Paste implements backend.Backend.
func (g *gpu) Paste(c *backend.Call, dst *store.Array, t backend.Tile) error {
	o := g.begin(c)
	defer o.end()
	o.launch(o.kernel(launch.Embed(dst.Type), "copyDense"), gridOf(launch.ExtractTile, t.A.Slots()), withPlaces(t.Rows, t.Cols,
		addr(dst.Values), addr(dst.Present), addr(t.A.Values), addr(t.A.Present), uint64(dst.Cols), 1)...)
	if o.err == nil && dst.Format == store.Bitmap {
		dst.N = store.Uncounted
	}
	return o.err
}
