package cpu

// Extract copies rows and columns of a CSR. A range of columns is one run of each row. For any other
// columns, one pass lists the slots that stay and a second gathers them. densepart.go serves dense arrays.

import (
	"math/bits"

	"github.com/warpblas/warpblas/cpu/internal/job"
	"github.com/warpblas/warpblas/cpu/internal/raw"
	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/store"
)

const (
	// searchRatio: a search for a column costs about as much as this many look-ups in a table.
	searchRatio = 8
	// keptBlock is the slots that a worker takes room for at once: several tasks' worth, so that little is left over.
	keptBlock = 4 * job.Grain
)

type extraction struct {
	backend.Extraction
	from pattern
	out  store.Array
	// runs holds the slots of each picked row. before is the exclusive prefix sum of the most entries that each can give.
	runs   []extent
	before []int
	// cols is the list of columns, if there is one, and table answers for it without a search.
	cols  []uint32
	table []pickedWord
}

// pickedWord says which of 32 columns are picked, and how many are before them.
type pickedWord struct{ bits, before uint32 }

func (h *host) Extract(c *backend.Call, e backend.Extraction) (_ *store.Array, err error) {
	j := job.Start(c, h.threads)
	defer j.Finish(&err)
	if e.A.Dense() {
		return publish(j, extractDense(j, e)), nil
	}
	x := &extraction{Extraction: e, from: patternOf(e.A), out: e.Result(), cols: store.Slice[uint32](e.Cols.List)}
	x.out.Offsets = j.Alloc(e.Rows.N+1, offsetSize)
	if x.before = offsetsOf(&x.out); !e.Cols.Contiguous() {
		x.before = job.Slice[int](j, e.Rows.N+1)
	}
	x.findRuns(j)
	switch {
	case x.most() == 0:
	case e.Cols.Contiguous():
		j.Note("extract runs")
		x.copyRuns(j)
	default:
		j.Note("extract by filter")
		x.filterRuns(j)
	}
	return publish(j, x.out), nil
}

func (x *extraction) most() int { return x.before[x.Rows.N] }

func (x *extraction) findRuns(j *job.Job) {
	x.runs, x.before[0] = job.Slice[extent](j, x.Rows.N), 0
	first, end := x.Cols.Bounds(x.A.Cols)
	j.Ranges(x.Rows.N, rowsGrain, func(lo, hi int) {
		for k := lo; k < hi; k++ {
			row := picked(&x.Rows, k)
			run := extent{Lo: x.from.offsets[row], Hi: x.from.offsets[row+1]}
			if end-first < x.A.Cols {
				run = x.from.within(run, uint32(first), uint32(end))
			}
			x.runs[k], x.before[k+1] = run, min(run.Hi-run.Lo, x.Cols.N)
		}
	})
	prefixSum(j, x.before)
}

func (x *extraction) tasks() int { return job.Parts(x.most(), job.Grain) }

// rowsOf returns a task's rows, which are none if a long row of an earlier task covers its share.
func (x *extraction) rowsOf(task int) (lo, hi int) {
	starts := x.before[:x.Rows.N]
	if lo, hi = raw.LowerBound(starts, task*job.Grain), len(starts); task < x.tasks()-1 {
		hi = raw.LowerBound(starts, (task+1)*job.Grain)
	}
	return lo, hi
}

func (x *extraction) copyRuns(j *job.Job) {
	allocEntries(j, &x.out, x.most())
	j.Each(x.tasks(), func(task int) {
		lo, hi := x.rowsOf(task)
		to, end := x.before[lo], x.before[hi]
		if to == end {
			return
		}
		raw.Concatenate(column(x.out.Indices, indexSize), to, column(x.A.Indices, indexSize), x.runs[lo:hi])
		raw.Concatenate(valuesOf(&x.out), to, valuesOf(x.A), x.runs[lo:hi])
		if first := uint32(x.Cols.Start); first > 0 {
			indices := indicesOf(&x.out)[to:end]
			for k := range indices {
				indices[k] -= first
			}
		}
	})
}

func (x *extraction) filterRuns(j *job.Job) {
	if words := x.A.Cols/32 + 1; x.cols != nil && x.most()*searchRatio >= words+x.Cols.N {
		x.table = job.Zeros[pickedWord](j, words)
		for k := len(x.cols) - 1; k >= 0; k-- {
			word := &x.table[x.cols[k]/32]
			word.bits, word.before = word.bits|1<<(x.cols[k]%32), uint32(k)
		}
	}
	offsets, kept := offsetsOf(&x.out), make([][]int, x.tasks())
	offsets[0] = 0
	j.Run(len(kept), func() {
		var room []int
		for task := range j.Tasks {
			lo, hi := x.rowsOf(task)
			if need := x.before[hi] - x.before[lo] + 1; len(room) < need {
				room = job.Slice[int](j, max(need, min(keptBlock, x.most())))
			}
			n := 0
			for k := lo; k < hi; k++ {
				offsets[k+1] = x.keep(room[n:], x.runs[k])
				n += offsets[k+1]
			}
			kept[task], room = room[:n], room[n:]
		}
	})
	prefixSum(j, offsets)
	allocEntries(j, &x.out, offsets[x.Rows.N])
	j.Each(len(kept), func(task int) {
		if slots := kept[task]; len(slots) > 0 {
			lo, _ := x.rowsOf(task)
			x.place(indicesOf(&x.out)[offsets[lo]:], slots)
			raw.Gather(valuesOf(&x.out).From(offsets[lo]), valuesOf(x.A), slots)
		}
	})
}

// keep lists the slots of a run whose columns are picked, and returns their number. It may write one more.
func (x *extraction) keep(slots []int, run extent) (n int) {
	row, table := x.from.indices[run.Lo:run.Hi], x.table
	switch {
	case x.cols == nil:
		first, step := uint32(x.Cols.Start), uint32(x.Cols.Step)
		for k, col := range row {
			slots[n] = run.Lo + k
			n += raw.Bit((col-first)%step == 0)
		}
	case table != nil && len(row) <= searchRatio*len(x.cols):
		for k, col := range row {
			slots[n] = run.Lo + k
			n += int(table[col/32].bits >> (col % 32) & 1)
		}
	default:
		for k, at := 0, 0; k < len(row); {
			if at += raw.LowerBound(x.cols[at:], row[k]); at == len(x.cols) {
				break
			}
			if x.cols[at] == row[k] {
				slots[n] = run.Lo + k
				n, k = n+1, k+1
			} else {
				k = raw.Gallop(row, k, x.cols[at])
			}
		}
	}
	return n
}

// place sets indices to the result's column for each of some kept slots.
func (x *extraction) place(indices []uint32, slots []int) {
	for k, slot := range slots {
		switch col := x.from.indices[slot]; {
		case x.table != nil:
			word := x.table[col/32]
			indices[k] = word.before + uint32(bits.OnesCount32(word.bits&(1<<(col%32)-1)))
		case x.cols != nil:
			indices[k] = uint32(raw.LowerBound(x.cols, col))
		default:
			indices[k] = (col - uint32(x.Cols.Start)) / uint32(x.Cols.Step)
		}
	}
}

// picked returns the k-th index of p.
func picked(p *backend.Picks, k int) int {
	if p.List != nil {
		return int(*raw.At[uint32](p.List.Host, k))
	}
	return p.Start + k*p.Step
}
