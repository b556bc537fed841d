package cpu

// The pull by tiles. A is CSR, with the plan of pullplan.go. A task takes a band: it goes through
// the entries by ascending column, and adds each product to its row's sum, which is in cache. So
// nothing waits for a gather. Each sum is formed in the same order as by rows, and has the same bits.

import (
	"sync/atomic"

	"github.com/warpblas/warpblas/cpu/internal/formula"
	"github.com/warpblas/warpblas/cpu/internal/job"
	"github.com/warpblas/warpblas/cpu/internal/raw"
	"github.com/warpblas/warpblas/cpu/internal/typed"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/store"
)

// tilePull is a product that may go by tiles.
type tilePull struct {
	semiring
	inlined bool
	// If fused is set, fusedForm and vector are from fusedVector.
	fused     bool
	fusedForm typed.Form
	vector    raw.Column
	// present is u's, or nil if u is full.
	present []bool
}

// run computes the product if tiles suit it and there is a plan, and reports whether it did.
func (t tilePull) run(j *job.Job, s *rowPass, out *store.Array) bool {
	q := tileRequest{a: s.a, sumSize: t.size, vectorSize: t.right.stored.Size}
	if q.values = t.left.stored.Size > 0 && !t.multiply.Positional(); t.fused {
		q.values, q.vectorSize = t.fusedForm != typed.Right, t.vector.Size
	}
	q.vectorSize += raw.Bit(t.present != nil)
	// Most sums of bools end early, which only rows can do.
	endsEarly := t.add.Terminal != "" && t.add.Out == elem.Bool
	if endsEarly || !gathersFromAfar(j, s.a, q.vectorSize) || !t.mayIgnoreMask(j, s) {
		return false
	}
	plan, values := q.tiles(j)
	if plan == nil {
		return false
	}
	if t.left.stored = column(values, s.a.Type.Size); t.multiply.Positional() {
		t.form, t.right = typed.Right, storedOperand(raw.Column{}, elem.Int64, t.add.Out)
	}
	results := s.start(j, out)
	j.Run(len(plan.bands), func() {
		w, view := newTiler(j, t, plan), pieceView{rowPass: s, job: j}
		for task := range j.Tasks {
			b := &plan.bands[task]
			w.sumBand(b, s.a.Cols)
			for _, p := range b.pieces {
				results.compute(&view, p, w.takeRows)
			}
		}
	})
	results.finish(out)
	return true
}

// mayIgnoreMask reports whether to compute the rows that the mask rules out as well, as tiles do.
// They must hold under half of the entries, and no operator of the user's may be called on them.
func (t *tilePull) mayIgnoreMask(j *job.Job, s *rowPass) bool {
	switch {
	case s.mask.allowsAll():
		return true
	case !t.multiply.Builtin() || !t.add.Builtin():
		return false
	}
	var wanted atomic.Int64
	offsets, mask := offsetsOf(s.a), s.mask
	j.Ranges(s.a.Rows, compactGrain, func(lo, hi int) {
		var room [formula.Chunk]bool
		entries := 0
		for ; lo < hi; lo += len(room) {
			allowed := room[:min(len(room), hi-lo)]
			mask.allowed(allowed, lo)
			entries += bitmapFanout(offsets[lo:], allowed)
		}
		wanted.Add(int64(entries))
	})
	return 2*int(wanted.Load()) > s.a.N
}

// tiler computes bands on one goroutine.
type tiler struct {
	tilePull
	batches multiplier
	entries []typed.TileEntry
	// sums are the band's. found says which of them have a product, and is nil if u is full.
	sums  raw.Column
	found []bool
	// taken is the first of the sums that takeRows has yet to hand over.
	taken int

	// These are scratch for a batch.
	pairs      pairList
	kept       []typed.TileEntry
	keptValues raw.Column
	converted  []byte
}

func newTiler(j *job.Job, t tilePull, plan *tilePlan) *tiler {
	w := &tiler{
		tilePull: t, batches: multiplier{semiring: t.semiring, job: j}, entries: store.Slice[typed.TileEntry](plan.entries),
		sums: j.Column(typed.TileSide, t.size), pairs: newPairList(j, batchSize),
		kept: job.Slice[typed.TileEntry](j, batchSize), keptValues: j.Column(batchSize, t.size),
	}
	if t.present != nil {
		w.found = job.Slice[bool](j, typed.TileSide)
	}
	return w
}

// sumBand computes the sums of a band's rows.
func (w *tiler) sumBand(b *rowBand, cols int) {
	w.taken = b.lanes()
	w.begin(w.sums, 0, b.lanes()+b.rows)
	clear(w.found)
	// By rows, only fused and generated loops on a full vector spread a long row over lanes.
	byLanes, step := w.inlined || w.fused && w.present == nil, batchSize
	if byLanes && w.fused {
		step = job.Grain
	}
	for tile := range len(b.starts) - 1 {
		firstCol := tile * typed.TileSide
		for lo, end := b.lo+int(b.starts[tile]), b.lo+int(b.starts[tile+1]); lo < end; lo += step {
			w.batches.job.Check()
			entries := w.entries[lo:min(lo+step, end)]
			switch {
			case w.inlined:
				w.addInlined(entries, lo, firstCol, cols)
			case byLanes:
				w.add.PullTile(w.fusedForm, w.sums.Base, w.valuesAt(lo, len(entries)).Base, w.vector.At(firstCol), entries)
			case w.fused:
				w.addFused(w.keep(entries, firstCol, b.lanes()), lo, len(entries), firstCol)
			default:
				w.addListed(w.keep(entries, firstCol, b.lanes()), lo, firstCol)
			}
		}
	}
	for k, row := range b.long {
		own, lane := b.lanes()+int(row), k*typed.RowLanes
		if byLanes {
			w.add.Reduce(w.sums, own, w.sums.From(lane), typed.RowLanes)
		} else if w.sums.Copy(own, w.sums, lane, 1); w.found != nil {
			w.found[own] = w.found[lane]
		}
	}
}

// valuesAt returns the matrix's values at n slots from lo on, for a fused kernel.
func (w *tiler) valuesAt(lo, n int) raw.Column {
	if w.left.stored.Size == 0 {
		return raw.Column{}
	}
	return w.left.run(w.batches.job, &w.converted, lo, n)
}

// keep returns those of a batch of entries at whose columns u has an entry, and lists their places
// in the batch in w.pairs.Left. It sends all of a long row to its first lane.
func (w *tiler) keep(entries []typed.TileEntry, firstCol, lanes int) []typed.TileEntry {
	kept, places, present, n := w.kept, w.pairs.Left, w.present, 0
	for k, e := range entries {
		kept[n], places[n] = e&^typed.TileEntry((typed.RowLanes-1)*raw.Bit(e.Sum() < lanes)), k
		if present == nil {
			n++
		} else {
			n += raw.Bit(present[firstCol+e.Col()])
		}
	}
	if found := w.found; found != nil {
		for _, e := range kept[:n] {
			found[e.Sum()] = true
		}
	}
	return kept[:n]
}

// addFused adds the products that keep has kept of n slots from lo on.
func (w *tiler) addFused(kept []typed.TileEntry, lo, n, firstCol int) {
	if values := w.valuesAt(lo, n); values.Size > 0 {
		raw.Gather(w.keptValues, values, w.pairs.Left[:len(kept)])
	}
	w.add.PullTile(w.fusedForm, w.sums.Base, w.keptValues.Base, w.vector.At(firstCol), kept)
}

// addListed is addFused for a semiring without a fused kernel.
func (w *tiler) addListed(kept []typed.TileEntry, lo, firstCol int) {
	w.pairs.n = len(kept)
	p := w.pairs.take()
	for k, e := range kept {
		p.Left[k], p.Right[k], p.Out[k] = lo+p.Left[k], firstCol+e.Col(), e.Sum()
	}
	w.batches.accumulate(w.sums, p)
}

// takeRows is the kernel for each piece of a band in turn, once sumBand has run.
func (w *tiler) takeRows(r *typed.Rows, _ int) {
	r.Sums.Copy(0, w.sums, w.taken, r.Len())
	if w.found != nil {
		raw.And(r.Present, r.Present, w.found[w.taken:])
	}
	w.taken += r.Len()
}
