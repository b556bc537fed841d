package cpu

// The plan for pulling by tiles: a copy of a CSR's entries in another order. The pieces of the row
// plan are joined into bands, whose sums fit the second-level cache. A band's entries are listed
// by ascending column, in tiles of typed.TileSide columns, so a pull reads the vector in order.
// Both sorts are stable, so every sum meets its products in the order of its row.

import (
	"github.com/warpblas/warpblas/cpu/internal/job"
	"github.com/warpblas/warpblas/cpu/internal/raw"
	"github.com/warpblas/warpblas/cpu/internal/typed"
	"github.com/warpblas/warpblas/internal/core/store"
)

const (
	// bandBytes of sums stay in the second-level cache while the entries and the vector stream through.
	bandBytes = raw.CacheBytes
	// mostBandEntries bounds the scratch for sorting a band, and a task's time to some tens of milliseconds.
	mostBandEntries = 1 << 23
	// A tile is sorted by groups of 1<<groupBits columns, about a cache line of the vector. Their
	// counts fit the first-level cache.
	groupBits     = 4
	tileEntrySize = 4
)

// rowBand is one task of a pull by tiles. Here a part of a giant row counts as a row.
//
// Its sums are typed.RowLanes for each long row, and then one for every row.
type rowBand struct {
	pieces []piece
	// It has the slots from lo to hi, in the matrix and in the plan alike.
	lo, hi int
	rows   int
	// long lists the rows with more than typed.ShortRow entries, counted from the band's first.
	long []uint16
	// starts has the first slot of each tile, counted from lo, and then their end.
	starts []uint32
}

// lanes returns the number of sums that come before the first row's own.
func (b *rowBand) lanes() int { return typed.RowLanes * len(b.long) }

// tilePlan is the pattern of a CSR by tiles.
type tilePlan struct {
	rows    *rowPlan
	bands   []rowBand
	entries *store.Buffer
}

// boundsOf returns the offsets of a piece's rows.
func boundsOf(p piece, offsets []int) []int {
	if p.carry >= 0 {
		return []int{p.lo, p.hi}
	}
	return offsets[p.row:][:p.rows+1]
}

// divideIntoBands returns a plan that has no entries yet, for sums of the given size.
func divideIntoBands(j *job.Job, a *store.Array, sumSize int) *tilePlan {
	plan := &tilePlan{rows: planRows(j, a)}
	pieces := plan.rows.pieces
	long := make([][]uint16, len(pieces))
	j.Each(len(pieces), func(k int) {
		bounds := boundsOf(pieces[k], offsetsOf(a))
		for row, end := range bounds[1:] {
			if end-bounds[row] > typed.ShortRow {
				long[k] = append(long[k], uint16(row))
			}
		}
	})
	mostSums := min(bandBytes/sumSize, typed.TileSide)
	divide := func(mostEntries int) (bands []rowBand) {
		for k := 0; k < len(pieces); {
			b, first := rowBand{lo: pieces[k].lo}, k
			for ; k < len(pieces); k++ {
				sums := b.lanes() + b.rows + typed.RowLanes*len(long[k]) + pieces[k].rows
				if k > first && (sums > mostSums || pieces[k].hi-b.lo > mostEntries) {
					break
				}
				for _, row := range long[k] {
					b.long = append(b.long, uint16(b.rows)+row)
				}
				b.rows, b.hi = b.rows+pieces[k].rows, pieces[k].hi
			}
			b.pieces = pieces[first:k]
			bands = append(bands, b)
		}
		return bands
	}
	// Each band reads the whole vector, so they should be few, but as many for each thread.
	count := job.Parts(len(divide(mostBandEntries)), j.Threads) * j.Threads
	plan.bands = divide(min(a.N/count+job.Grain, mostBandEntries))
	return plan
}

// sortIntoTiles gives a new plan its entries, and returns a's values in their order if asked.
// The job holds both buffers. A plan that has its entries already is not written.
func (plan *tilePlan) sortIntoTiles(j *job.Job, a *store.Array, withValues bool) (values *store.Buffer) {
	isNew := plan.entries == nil
	if isNew {
		plan.entries = j.Alloc(a.N, tileEntrySize)
	}
	if withValues {
		values = j.Alloc(a.N, a.Type.Size)
	}
	j.Run(len(plan.bands), func() {
		s := bandSorter{job: j, a: a}
		for task := range j.Tasks {
			b := &plan.bands[task]
			if b.lo == b.hi {
				continue
			}
			if isNew {
				b.starts, s.entries = s.countTiles(b), store.Slice[typed.TileEntry](plan.entries)[b.lo:b.hi]
			} else {
				s.entries = job.Grow(j, s.entries, b.hi-b.lo)
			}
			s.values = column(values, a.Type.Size).From(b.lo)
			s.splitIntoTiles(b)
			for tile, end := range b.starts[1:] {
				s.sortTile(int(b.starts[tile]), int(end))
			}
		}
	})
	return values
}

// bandSorter sorts bands on one goroutine.
type bandSorter struct {
	job *job.Job
	a   *store.Array
	// entries and values are where the band goes. values is empty if they are not wanted.
	entries []typed.TileEntry
	values  raw.Column

	next, places []uint32
	oldEntries   []typed.TileEntry
	oldValues    []byte
}

// countTiles returns a band's starts.
func (s *bandSorter) countTiles(b *rowBand) []uint32 {
	starts := make([]uint32, job.Parts(s.a.Cols, typed.TileSide)+1)
	for _, col := range indicesOf(s.a)[b.lo:b.hi] {
		starts[col>>typed.TileBits]++
	}
	countsToStarts(starts)
	return starts
}

func countsToStarts(counts []uint32) {
	total := uint32(0)
	for k, n := range counts {
		counts[k], total = total, total+n
	}
}

// splitIntoTiles moves each entry to its tile, and chooses its sum.
func (s *bandSorter) splitIntoTiles(b *rowBand) {
	s.next = append(s.next[:0], b.starts...)
	lane, own := uint32(0), uint32(b.lanes())
	for _, p := range b.pieces {
		s.job.Check()
		s.places = job.Grow(s.job, s.places, p.hi-p.lo)
		bounds := boundsOf(p, offsetsOf(s.a))
		for row, end := range bounds[1:] {
			sum, laneMask := own, uint32(0)
			if own++; end-bounds[row] > typed.ShortRow {
				sum, laneMask = lane, typed.RowLanes-1
				lane += typed.RowLanes
			}
			splitRow(s.entries, s.next, s.places[bounds[row]-p.lo:], indicesOf(s.a)[bounds[row]:end], sum, laneMask)
		}
		if s.values.Size > 0 && p.lo < p.hi {
			raw.Scatter(s.values, valuesOf(s.a).From(p.lo), s.places)
		}
	}
}

func splitRow(entries []typed.TileEntry, next, places, cols []uint32, sum, laneMask uint32) {
	for k, col := range cols {
		place := next[col>>typed.TileBits]
		next[col>>typed.TileBits]++
		entries[place], places[k] = typed.NewTileEntry(col, sum+uint32(k)&laneMask), place
	}
}

// sortTile is a counting sort of the band's slots from lo to hi.
func (s *bandSorter) sortTile(lo, hi int) {
	n := hi - lo
	if n < 2 {
		return
	}
	s.job.Check()
	s.oldEntries, s.places = job.Grow(s.job, s.oldEntries, n), job.Grow(s.job, s.places, n)
	entries, old, places := s.entries[lo:hi], s.oldEntries, s.places[:len(s.oldEntries)]
	copy(old, entries)
	var next [typed.TileSide >> groupBits]uint32
	for _, e := range old {
		next[e.Col()>>groupBits]++
	}
	countsToStarts(next[:])
	for k, e := range old {
		place := next[e.Col()>>groupBits]
		next[e.Col()>>groupBits]++
		entries[place], places[k] = e, place
	}
	if s.values.Size > 0 {
		s.oldValues = job.Grow(s.job, s.oldValues, n*s.values.Size)
		oldValues := raw.Column{Base: raw.Start(s.oldValues), Size: s.values.Size}
		oldValues.Copy(0, s.values, lo, n)
		raw.Scatter(s.values.From(lo), oldValues, places)
	}
}
