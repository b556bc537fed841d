package cuda

import (
	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/gpu/launch"
)

// Extract implements backend.Backend.
func (g *gpu) Extract(c *backend.Call, e backend.Extraction) (*store.Array, error) {
	o := g.begin(c)
	defer o.end()
	if e.A.Dense() {
		return o.extractDense(e)
	}
	a, r, program := e.A, e.Result(), launch.Extract(e.A.Type)
	starts, firsts := o.alloc((r.Rows+1)*offsetBytes), o.alloc(r.Rows*offsetBytes)
	low, high := e.Cols.Bounds(a.Cols)
	find, box := o.kernel(program, "findRuns"), o.mailbox()
	o.launchChained(find, launch.Tiling{Threads: launch.ExtractTile.Threads, Items: 1}, r.Rows+1,
		starts.Device, firsts.Device, box.address(), a.Offsets.Device, a.Indices.Device, addr(e.Rows.List),
		uint64(e.Rows.Start), uint64(e.Rows.Step), uint64(r.Rows), uint64(low), uint64(high), uint64(a.Cols))
	count := o.receiveInt(box)
	if count == 0 || !o.alive() {
		return o.result(r)
	}
	var table, marks, ranks *store.Buffer
	if e.Cols.List != nil && launch.WorthColumnTable(count, a.Cols) {
		table = o.zeros(a.Cols * indexBytes)
		o.launch(o.kernel(program, "numberColumns"), plainGrid(r.Cols), table.Device, e.Cols.List.Device, uint64(r.Cols))
	}
	candidates := []uint64{
		starts.Device, firsts.Device, uint64(r.Rows), uint64(count), a.Indices.Device, addr(table), addr(e.Cols.List),
		uint64(e.Cols.Start), uint64(e.Cols.Step), uint64(r.Cols),
	}
	if e.Cols.Contiguous() {
		c.Note("extract runs")
		r.N, r.Offsets = count, starts
	} else {
		c.Note("extract by filter")
		words := launch.ExtractTile.Tiles(count+1) * launch.ExtractTile.Size() / launch.WarpLanes
		marks, ranks = o.alloc(words*indexBytes), o.alloc(words*offsetBytes)
		mark, box := o.kernel(program, "markEntries"), o.mailbox()
		o.launchChained(mark, launch.ExtractTile, count+1, append([]uint64{marks.Device, ranks.Device, box.address()}, candidates...)...)
		if r.N = o.receiveInt(box); r.N == 0 || !o.alive() {
			return o.result(r)
		}
		r.Offsets = o.alloc((r.Rows + 1) * offsetBytes)
	}
	r.Indices, r.Values = o.alloc(r.N*indexBytes), o.valuesFor(&r, r.N)
	o.launch(o.kernel(program, "moveEntries"), gridOf(launch.ExtractTile, max(count, r.Rows)),
		append([]uint64{r.Offsets.Device, r.Indices.Device, addr(r.Values), addr(a.Values), addr(marks), addr(ranks)}, candidates...)...)
	return o.result(r)
}
