package cpu

// Transpose takes a CSR, Bitmap or Full matrix and gives the same format. A CSR is
// counting-sorted by column: in two passes (partition.go, splitrows.go), or in one if it is
// banded (banded.go). A dense matrix is copied tile by tile.

import (
	"github.com/warpblas/warpblas/cpu/internal/formula"
	"github.com/warpblas/warpblas/cpu/internal/job"
	"github.com/warpblas/warpblas/cpu/internal/raw"
	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/store"
)

func (h *host) Transpose(c *backend.Call, a *store.Array) (_ *store.Array, err error) {
	j := job.Start(c, h.threads)
	defer j.Finish(&err)
	if a.Dense() {
		return publish(j, transposeDense(j, a)), nil
	}
	return publish(j, transposeSparse(j, a)), nil
}

// transposeSparse is a counting sort by column in two steps, so that neither
// writes to more places at once than the caches can hold.
func transposeSparse(j *job.Job, a *store.Array) store.Array {
	out := emptyLike(store.CSR, a.Cols, a.Rows, a.Type, a.Uniform)
	if a.N == 0 {
		return out
	}
	out.Offsets = j.Alloc(out.Rows+1, offsetSize)
	from := patternOf(a)
	if bands := bandsOf(j, from.indices[:a.N], a.Cols); bands != nil {
		j.Note("banded")
		transposeBanded(j, &out, a, bands)
		return out
	}
	p := partitionInto(j, &out, tuples{a.N, from.indices, from.rowsOf, valuesOf(a)}, 0)
	p.splitRows(j, &out, func(int, []int) {})
	return out
}

// rowsOf fills room with the rows of the slots from lo on.
func (p pattern) rowsOf(room []uint32, lo int) []uint32 {
	raw.FillRows(room, p.offsets, raw.LowerBound(p.offsets, lo+1)-1, lo)
	return room
}

// tileSide squared is one chunk, and a tile's rows span whole cache lines.
const tileSide = 32

func transposeDense(j *job.Job, a *store.Array) store.Array {
	out := *a
	out.Rows, out.Cols, out.RowIDs, out.ColIDs = a.Cols, a.Rows, nil, nil
	if a.Rows <= 1 || a.Cols <= 1 || a.Values == nil && a.Present == nil {
		return out
	}
	out.Values = j.Alloc(a.Slots(), storedSize(a))
	if a.Present != nil {
		out.Present = j.Alloc(a.Slots(), 1)
	}
	width := min(a.Cols, formula.Chunk/min(a.Rows, tileSide))
	height := formula.Chunk / width
	across := job.Parts(a.Cols, width)
	tiles, perTask := across*job.Parts(a.Rows, height), job.Grain/formula.Chunk
	moves := [][2]raw.Column{{valuesOf(&out), valuesOf(a)}, {column(out.Present, 1), column(a.Present, 1)}}
	j.Ranges(tiles, perTask, func(tile, end int) {
		for ; tile < end; tile++ {
			top, bottom := job.Bounds(tile/across, a.Rows, height)
			left, right := job.Bounds(tile%across, a.Cols, width)
			for _, move := range moves {
				raw.Transpose(move[0].From(left*a.Rows+top), a.Rows, move[1].From(top*a.Cols+left), a.Cols, bottom-top, right-left)
			}
		}
	})
	return out
}
