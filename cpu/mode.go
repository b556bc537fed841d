package cpu

// ModeRows adds up each row's votes in a hash table that is sized for the row, and so stays in the first-level
// cache unless the row is long. It takes a CSR and gives a dense vector.

import (
	"math"
	"math/bits"

	"github.com/warpblas/warpblas/cpu/internal/job"
	"github.com/warpblas/warpblas/cpu/internal/raw"
	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/store"
)

// slotsPerLabel keeps collisions, and so mispredicted branches, rare.
const slotsPerLabel = 4

func (h *host) ModeRows(c *backend.Call, m backend.Mode) (_ *store.Array, err error) {
	j := job.Start(c, h.threads)
	defer j.Finish(&err)
	j.Note("hashed votes")
	rows, offsets := m.A.Rows, offsetsOf(m.A)
	w := store.Array{Format: store.Bitmap, Rows: 1, Cols: rows, N: store.Uncounted, Type: elem.Int64}
	w.Values, w.Present = j.Alloc(rows, elem.Int64.Size), j.Alloc(rows, 1)
	modes, present, wanted := store.Slice[int](w.Values), presentOf(&w), store.Slice[bool](m.Wanted)
	length := max(job.Grain*rows/(m.A.N+rows), 1)
	j.Run(job.Parts(rows, length), func() {
		b := ballot{Mode: m, cancelPoller: cancelPoller{job: j}}
		for task := range j.Tasks {
			for row, end := job.Bounds(task, rows, length); row < end; row++ {
				label := backend.NoLabel
				if wanted == nil || wanted[row] {
					b.count(offsets[row], offsets[row+1])
					label = b.winner(row)
				}
				modes[row], present[row] = int(label), label != backend.NoLabel
			}
		}
	})
	return publish(j, w), nil
}

// ballot is one goroutine's table of votes, which is empty between rows.
type ballot struct {
	backend.Mode
	cancelPoller
	table []tally
	// used lists the table's slots that hold a label.
	used []uint32
	// labels is room for a run of them. Fetching those first lets their cache misses overlap.
	labels [256]uint32
}

type tally struct {
	label uint32
	sum   int
}

// count enters the votes in the slots of A from lo to hi.
func (b *ballot) count(lo, hi int) {
	most := min(hi-lo, b.LabelCount) + 1 // columns without a label are counted too
	width := min(bits.Len(uint(slotsPerLabel*most-1)), 32)
	if 1<<width > len(b.table) {
		b.table, b.used = job.Zeros[tally](b.job, 1<<width), job.Slice[uint32](b.job, 1<<width/2+1)
	}
	table, used, n := b.table[:1<<width], b.used[:cap(b.used)], 0
	labelOf, weights, weight := store.Slice[uint32](b.Labels), store.Slice[int](b.A.Values), elem.As[int](b.A.Uniform)
	for ; lo < hi; lo += len(b.labels) {
		labels := b.labels[:min(hi-lo, len(b.labels))]
		for k, col := range indicesOf(b.A)[lo:][:len(labels)] {
			labels[k] = labelOf[col] + 2 // so that none is zero, which marks an empty slot
		}
		for k, label := range labels {
			at := label * 0x9E3779B9 >> (32 - width)
			for min(table[at].label, table[at].label^label) != 0 {
				at = (at + 1) & uint32(len(table)-1)
			}
			if weights != nil {
				weight = weights[lo+k]
			}
			used[n] = at
			n += raw.Bit(table[at].label == 0)
			table[at] = tally{label, table[at].sum + weight}
		}
		b.checkAfter(len(labels))
	}
	b.used = used[:n]
}

// winner empties the table, and returns its best label or NoLabel.
func (b *ballot) winner(row int) uint32 {
	best, highest, scale, costs := backend.NoLabel, math.Inf(-1), 0.0, store.Slice[float64](b.Costs)
	if costs != nil {
		scale = store.Slice[float64](b.Scales)[row]
	}
	for _, at := range b.used {
		label, score := b.table[at].label-2, float64(b.table[at].sum)
		if b.table[at] = (tally{}); label == backend.NoLabel {
			continue
		}
		if costs != nil {
			if score -= float64(scale * costs[label]); math.IsNaN(score) {
				score = math.Inf(-1)
			}
		}
		if score > highest || score == highest && label < best {
			best, highest = label, score
		}
	}
	return best
}
