package cpu

// The pull with a full vector, where a generated operator has loops of its own. One pass over a batch forms the products, and
// a second adds them up. By rows and by tiles it adds in the order of the fused kernels.

import (
	"unsafe"

	"github.com/warpblas/warpblas/cpu/internal/job"
	"github.com/warpblas/warpblas/cpu/internal/raw"
	"github.com/warpblas/warpblas/cpu/internal/typed"
	"github.com/warpblas/warpblas/internal/core/operator"
)

// inlines reports whether each of t's operators is generated or built in, and one is generated.
func (t *semiring) inlines() bool {
	adds, multiplies := t.add.Inlined.Reduce != nil, t.multiply.Inlined.Gather != nil
	return (adds || multiplies) && (adds || t.add.Fuses(typed.Left)) && (multiplies || t.multiply.Builtin() && !t.multiply.Positional()) && t.size > 0
}

// linksOf views a tile's entries, whose halves are the sum and the column on a little-endian machine.
func linksOf(entries []typed.TileEntry) []operator.Link {
	return unsafe.Slice((*operator.Link)(raw.Start(entries)), len(entries))
}

// leftRun returns the matrix's values at up to batchSize slots from lo on.
func (m *multiplier) leftRun(lo, n int) raw.Column {
	if m.left.stored.Size > 0 {
		return m.left.run(m.job, &m.leftConverted, lo, n)
	} else if m.x.Base == nil {
		m.makeRoom(&m.left, &m.x)
	}
	return m.x
}

// runProducts returns those of the matrix's slots from lo on, and some slots of the vector.
func (m *multiplier) runProducts(lo int, right []int) raw.Column {
	switch m.form {
	case typed.Left:
		return m.leftRun(lo, len(right))
	case typed.Right:
		return m.fetch(&m.right, &m.y, right)
	default:
		return m.apply(m.leftRun(lo, len(right)), m.fetch(&m.right, &m.y, right), len(right))
	}
}

// addInlined adds the products of a batch of a tile's entries, which start at slot lo.
func (w *tiler) addInlined(entries []typed.TileEntry, lo, firstCol, cols int) {
	m, products := &w.batches, w.keptValues
	if gather := w.multiply.Inlined.Gather; gather != nil && w.right.direct() && w.form == typed.Other {
		gather(products.Base, m.leftRun(lo, len(entries)).Base, w.right.stored.At(firstCol), cols-firstCol, linksOf(entries), w.swapped)
	} else {
		right := w.pairs.Right[:len(entries)]
		for k, e := range entries {
			right[k] = firstCol + e.Col()
		}
		products = m.runProducts(lo, right)
	}
	if scatter := w.add.Inlined.Scatter; scatter != nil {
		scatter(w.sums.Base, typed.TileSide, products.Base, linksOf(entries))
	} else {
		w.add.PullTile(typed.Left, w.sums.Base, products.Base, nil, entries)
	}
}

// inlinedPuller is the same by rows.
type inlinedPuller struct {
	multiplier
	slots []int
	// products holds those of a piece, and lanes the sums of a long row.
	products []byte
	lanes    raw.Column
}

func newInlinedPuller(j *job.Job, t *semiring) *inlinedPuller {
	return &inlinedPuller{multiplier: multiplier{semiring: *t, job: j}, slots: job.Slice[int](j, batchSize), lanes: j.Column(typed.RowLanes, t.size)}
}

var inLanes = func() (links [batchSize]operator.Link) {
	for k := range links {
		links[k].To = uint16(k % typed.RowLanes)
	}
	return links
}()

func (w *inlinedPuller) sumRows(r *typed.Rows, first int) {
	w.products = job.Grow(w.job, w.products, len(r.Cols)*w.size)
	products, ahead := raw.Column{Base: raw.Start(w.products), Size: w.size}, r.Prefetcher(w.right.stored, nil)
	for lo := 0; lo < len(r.Cols); lo += batchSize {
		slots := w.slots[:min(batchSize, len(r.Cols)-lo)]
		ahead.Reading(lo, lo+len(slots))
		for k, col := range r.Cols[lo:][:len(slots)] {
			slots[k] = int(col)
		}
		products.Copy(lo, w.runProducts(first+lo, slots), 0, len(slots))
	}
	loops := &w.add.Inlined
	if loops.Reduce == nil {
		rows := *r
		rows.Values = products
		w.add.Pull(typed.Left, &rows, &typed.Vector{})
		return
	}
	w.begin(r.Sums, 0, r.Len())
	for i := 0; i < r.Len(); i++ {
		long := i
		for long < r.Len() && r.Offsets[long+1]-r.Offsets[long] <= typed.ShortRow {
			long++
		}
		if start := r.Offsets[i] - r.Offsets[0]; r.Offsets[long] > r.Offsets[i] {
			loops.Reduce(r.Sums.At(i), products.At(start), r.Offsets[i:long+1])
		}
		if i = long; i < r.Len() {
			w.begin(w.lanes, 0, typed.RowLanes)
			for lo, hi := r.Bounds(i); lo < hi; lo += batchSize {
				loops.Scatter(w.lanes.Base, typed.RowLanes, products.At(lo), inLanes[:min(batchSize, hi-lo)])
			}
			w.add.Reduce(r.Sums, i, w.lanes, typed.RowLanes)
		}
	}
}
