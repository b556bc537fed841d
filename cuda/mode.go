package cuda

import (
	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/gpu/launch"
)

// ModeRows implements backend.Backend. It reads nothing back.
func (g *gpu) ModeRows(c *backend.Call, m backend.Mode) (*store.Array, error) {
	o := g.begin(c)
	defer o.end()
	c.Note("hashed votes")
	a := m.A
	longest, err := g.LongestRow(c, a)
	o.fail(err)
	w := store.Array{Format: store.Bitmap, Rows: 1, Cols: a.Rows, N: store.Uncounted, Type: elem.Int64}
	w.Values, w.Present = o.elements(w.Type, a.Rows), o.alloc(a.Rows)
	votes := launch.Bound{Program: launch.Mode(), Params: []uint64{
		a.Offsets.Device, a.Indices.Device, addr(a.Values), elem.As[uint64](a.Uniform),
		m.Labels.Device, addr(m.Scales), addr(m.Costs), w.Values.Device, w.Present.Device,
	}}
	plans, room := launch.PlanModes(a.Rows, a.N, longest, m.LabelCount), min(a.Rows, a.N/launch.ThreadVotes)
	lists, lengths := o.alloc(len(plans)*room*indexBytes).Device, o.counters(len(plans))
	o.launchBound(o.kernel(votes.Program, "electInShortRows"), threadsOf(a.Rows), votes, uint64(a.Rows), addr(m.Wanted), lists, uint64(room), lengths)
	for k, p := range plans {
		if p.MostBlocks == 0 {
			break
		}
		kernel, grid, scratch := o.kernel(votes.Program, "electInListedRows"), shape{Threads: p.Threads}, uint64(0)
		if !p.InScratch {
			grid.Shared = p.TableSize * launch.VoteSlotBytes
		}
		if grid.Blocks = min(p.MostBlocks, o.residentBlocks(kernel, grid.Threads, grid.Shared)); p.InScratch {
			scratch = o.alloc(grid.Blocks * p.TableSize * launch.VoteSlotBytes).Device
		}
		o.launchBound(kernel, grid, votes, lists+uint64(k*room*indexBytes), lengths+uint64(k*wordBytes), uint64(m.LabelCount), scratch, uint64(p.TableSize))
	}
	return o.result(w)
}
