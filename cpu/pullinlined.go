package cpu

// The pull with a full vector, where a generated operator has loops of its own. One pass over a batch forms the products, and
// a second adds them up. By rows and by tiles it adds in the order of the fused kernels.

import (
	"github.com/warpblas/warpblas/cpu/internal/job"
	"github.com/warpblas/warpblas/cpu/internal/raw"
	"github.com/warpblas/warpblas/cpu/internal/typed"
)

// inlines reports whether each of t's operators is generated or built in, and one is generated.
func (t *semiring) inlines() bool {
	adds, multiplies := t.add.Inlined.Reduce != nil, t.multiply.Inlined.Gather != nil
	return (adds || multiplies) && (adds || t.add.Fuses(typed.Left)) && (multiplies || t.multiply.Builtin() && !t.multiply.Positional()) && t.size > 0
}

// wordsOf views a tile's entries, whose low half is the sum and whose high half is the column.
func wordsOf(entries []typed.TileEntry) []uint32 {
	return raw.Run[uint32](raw.Start(entries), len(entries))
}

// gathers reports whether the multiplication has a loop that reads the vector by index.
func (t *semiring) gathers() bool {
	return t.multiply.Inlined.Gather != nil && t.right.direct() && t.form == typed.Other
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
	if w.gathers() {
		w.multiply.Inlined.Gather(products.Base, m.leftRun(lo, len(entries)).Base, w.right.stored.At(firstCol), cols-firstCol, wordsOf(entries), typed.TileBits, w.swapped)
	} else {
		right := w.pairs.Right[:len(entries)]
		for k, e := range entries {
			right[k] = firstCol + e.Col()
		}
		products = m.runProducts(lo, right)
	}
	if scatter := w.add.Inlined.Scatter; scatter != nil {
		scatter(w.sums.Base, typed.TileSide, products.Base, wordsOf(entries))
	} else {
		w.add.PullTile(typed.Left, w.sums.Base, products.Base, nil, entries)
	}
}

// inlinedPuller is the same by rows.
type inlinedPuller struct {
	multiplier
	// cols is the vector's length.
	cols  int
	slots []int
	// products holds those of a piece, and lanes the sums of a long row.
	products []byte
	lanes    raw.Column
}

func newInlinedPuller(j *job.Job, t *semiring, cols int) *inlinedPuller {
	return &inlinedPuller{multiplier: multiplier{semiring: *t, job: j}, cols: cols, slots: job.Slice[int](j, batchSize), lanes: j.Column(typed.RowLanes, t.size)}
}

var eachLane = [typed.RowLanes]uint32{0, 1, 2, 3}

// productsOf returns those of a piece, which starts at slot first.
func (w *inlinedPuller) productsOf(r *typed.Rows, first int) raw.Column {
	w.products = job.Grow(w.job, w.products, len(r.Cols)*w.size)
	products, ahead := raw.Column{Base: raw.Start(w.products), Size: w.size}, r.Prefetcher(w.right.stored, nil)
	for lo := 0; lo < len(r.Cols); lo += batchSize {
		cols := r.Cols[lo:min(lo+batchSize, len(r.Cols))]
		if w.gathers() {
			w.multiply.Inlined.Gather(products.At(lo), w.leftRun(first+lo, len(cols)).Base, w.right.stored.Base, w.cols, cols, 0, w.swapped)
		} else {
			ahead.Reading(lo, lo+len(cols))
			for k, col := range cols {
				w.slots[k] = int(col)
			}
			products.Copy(lo, w.runProducts(first+lo, w.slots[:len(cols)]), 0, len(cols))
		}
	}
	w.job.Check()
	return products
}

func (w *inlinedPuller) sumRows(r *typed.Rows, first int) {
	products := w.productsOf(r, first)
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
		if r.Longest <= typed.ShortRow {
			long = r.Len()
		}
		for long < r.Len() && r.Offsets[long+1]-r.Offsets[long] <= typed.ShortRow {
			long++
		}
		if start := r.Offsets[i] - r.Offsets[0]; r.Offsets[long] > r.Offsets[i] {
			loops.Reduce(r.Sums.At(i), products.At(start), r.Offsets[i:long+1])
		}
		if i = long; i < r.Len() {
			w.begin(w.lanes, 0, typed.RowLanes)
			lo, hi := r.Bounds(i)
			rest := (hi - lo) % typed.RowLanes
			if loops.ReduceByFours(w.lanes.Base, products.At(lo), hi-lo-rest); rest > 0 {
				loops.Scatter(w.lanes.Base, typed.RowLanes, products.At(hi-rest), eachLane[:rest])
			}
			w.add.Reduce(r.Sums, i, w.lanes, typed.RowLanes)
		}
	}
}
