package cpu

// The first pass of Build, Transpose and Mirror: one step of an MSD radix sort. Tuples are split
// stably into buckets by the top bits of row and column, straight into the result's buffers: each
// task counts its tuples by bucket, a prefix sum gives it its slots, and it scatters them. The
// only scratch per entry is two bytes, for the low bits of its row.

import (
	"math/bits"
	"slices"

	"github.com/warpblas/warpblas/cpu/internal/job"
	"github.com/warpblas/warpblas/cpu/internal/radix"
	"github.com/warpblas/warpblas/cpu/internal/raw"
	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/store"
)

const (
	// bucketEntries is the least that a bucket should hold on average; it can then
	// be finished within the second-level cache.
	bucketEntries = 1 << 13
	// Past 1<<mostBucketBits buckets, the lines and pages being written no longer
	// stay in the caches.
	mostBucketBits = 10
	// Tuples are scattered in rounds of roundEntries. A round writes about half a cache line to
	// each bucket, so the lines for the next round can be prefetched.
	roundEntries = 8 << mostBucketBits
	// lowRowBits is the width of an element of partition.lowRows.
	lowRowBits = 16
	// Where tasks must be larger than a Grain, each thread gets tasksPerThread of them to balance
	// the load.
	tasksPerThread = 4
)

// tuples are entries in any order.
type tuples struct {
	n int
	// rows is nil for a vector.
	rows []uint32
	// cols returns the columns of len(room) entries from lo on. It may write them to room.
	cols   func(room []uint32, lo int) []uint32
	values raw.Column
}

// partition describes the buckets.
type partition struct {
	// An entry's key is row<<colBits | column, and its bucket is key>>shift.
	colBits, shift int
	starts         []int
	// lowRows has the low bits of each entry's row. It is nil if no bucket has more than one row.
	lowRows []uint16
	// gaps is nil except in Mirror, whose buckets are of whole rows. Bucket b then lies gaps[b]
	// slots later in the result than starts and lowRows have it.
	gaps []int
}

func bitsFor(n int) int { return bits.Len(uint(max(n, 1) - 1)) }

// newPartition chooses the buckets for n tuples. With colBits zero, they are of whole rows.
func newPartition(rows, colBits, n int) (p partition, buckets int) {
	rowBits := bitsFor(rows)
	bucketBits := min(bitsFor(n/bucketEntries), mostBucketBits, rowBits+colBits)
	p = partition{colBits: colBits, shift: rowBits + colBits - max(bucketBits, rowBits-lowRowBits)}
	return p, 1 << (rowBits + colBits - p.shift)
}

// partitionInto allocates out's entries and splits the tuples into them.
func partitionInto(j *job.Job, out *store.Array, t tuples, colBits int) partition {
	p, buckets := newPartition(out.Rows, colBits, t.n)
	allocEntries(j, out, t.n)
	p.split(j, out, t, buckets)
	return p
}

// split scatters the tuples to their buckets in out, which may lack indices or values.
func (p *partition) split(j *job.Job, out *store.Array, t tuples, buckets int) {
	if p.shift > p.colBits {
		p.lowRows = job.Slice[uint16](j, t.n)
	}
	length := max(job.Grain, buckets, job.Parts(t.n, tasksPerThread*j.Threads))
	table := job.Zeros[int](j, job.Parts(t.n, length)*buckets)
	// pass calls do on each round of tuples, with the counters of the round's task.
	pass := func(do func(row []int, r *round)) {
		j.Run(job.Parts(t.n, length), func() {
			room := min(roundEntries, t.n)
			r := round{tuples: t, room: job.Slice[uint32](j, room)}
			for task := range j.Tasks {
				for lo, end := job.Bounds(task, t.n, length); lo < end; lo += room {
					j.Check()
					r.lo, r.hi = lo, min(lo+room, end)
					do(table[task*buckets:][:buckets], &r)
				}
			}
		})
	}
	pass(p.count)
	p.starts = radix.Starts(j, table, buckets)
	pass(func(next []int, r *round) {
		r.slots = job.Grow(j, r.slots, r.hi-r.lo)
		p.place(next, out, r)
	})
}

func (h *host) Partition(c *backend.Call, keys, a *store.Array, parts int) (_ *store.Array, starts []int, err error) {
	j := job.Start(c, h.threads)
	defer j.Finish(&err)
	out, rows, p := *a, store.Slice[uint32](keys.Values), partition{}
	if a.Values != nil {
		out.Values = j.Alloc(a.N, a.Type.Size)
	}
	p.split(j, &out, tuples{a.N, rows, func(room []uint32, _ int) []uint32 { return room }, valuesOf(a)}, parts)
	return publish(j, out), slices.Clone(p.starts), nil
}

// round is the tuples from lo to hi, with one goroutine's scratch.
type round struct {
	tuples
	lo, hi      int
	room        []uint32
	slots, next []int
}

var firstRow [roundEntries]uint32

func (r *round) rowOfEach() []uint32 {
	if r.rows == nil {
		return firstRow[:r.hi-r.lo]
	}
	return r.rows[r.lo:r.hi]
}

func (r *round) colOfEach() []uint32 { return r.cols(r.room[:r.hi-r.lo], r.lo) }

func (p *partition) count(counts []int, r *round) {
	colBits, shift, rows := p.colBits&63, p.shift&63, r.rowOfEach()
	if shift >= colBits {
		for _, row := range rows {
			counts[uint(row)>>((shift-colBits)&63)]++
		}
		return
	}
	for k, col := range r.colOfEach() {
		counts[(uint(rows[k])<<colBits|uint(col))>>shift]++
	}
}

func (p *partition) place(next []int, out *store.Array, r *round) {
	rows, cols, slots := r.rowOfEach(), r.colOfEach(), r.slots
	indices, values := column(out.Indices, indexSize), valuesOf(out)
	p.assign(slots, next, rows, cols)
	if lowRows := raw.Start(p.lowRows); lowRows != nil {
		for k, row := range rows {
			*raw.At[uint16](lowRows, slots[k]) = uint16(row)
		}
		raw.PrefetchAfter(raw.ColumnOf(p.lowRows), r.n, next)
	}
	if p.gaps != nil {
		for k, row := range rows {
			slots[k] += p.gaps[row>>(p.shift&63)]
		}
		r.next = r.next[:0]
		for bucket, slot := range next {
			r.next = append(r.next, slot+p.gaps[bucket])
		}
		next = r.next
	}
	raw.Scatter(indices, raw.ColumnOf(cols), slots)
	raw.PrefetchAfter(indices, r.n, next)
	raw.Scatter(values, r.values.From(r.lo), slots)
	raw.PrefetchAfter(values, r.n, next)
}

func (p *partition) assign(slots, next []int, rows, cols []uint32) {
	colBits, shift, colMask := p.colBits&63, p.shift&63, uint(1)<<p.colBits-1
	rows, cols = rows[:len(slots)], cols[:len(slots)]
	for k := range slots {
		place := &next[(uint(rows[k])<<colBits|uint(cols[k])&colMask)>>shift]
		slots[k] = *place
		*place++
	}
}

func (p *partition) buckets() int { return len(p.starts) - 1 }

func (p *partition) size(bucket int) int { return p.starts[bucket+1] - p.starts[bucket] }

// first returns the slot of the result at which a bucket starts.
func (p *partition) first(bucket int) int {
	if p.gaps == nil {
		return p.starts[bucket]
	}
	return p.starts[bucket] + p.gaps[bucket]
}

// giantLimit is the most entries in a bucket that one thread finishes alone. A larger one
// would hold up the others, and is long enough to share.
func (p *partition) giantLimit(j *job.Job) int {
	return max(p.starts[p.buckets()]/(tasksPerThread*j.Threads), 2*radix.Grain)
}
