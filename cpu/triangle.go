package cpu

// The entries of a CSR on one side of a diagonal or a column: a fast path of Map. They are contiguous in each
// row, so a binary search finds them and they are copied without testing each one.

import (
	"github.com/warpblas/warpblas/cpu/internal/job"
	"github.com/warpblas/warpblas/cpu/internal/raw"
	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/opcode"
	"github.com/warpblas/warpblas/internal/core/store"
)

// triangle is the entries of a on one side of a diagonal.
type triangle struct {
	a     *store.Array
	upper bool
	// A row's entries from column slope*row+divide on are the upper ones.
	slope, divide int
}

// triangleOf reports whether a formula does nothing but select a triangle of its domain.
func triangleOf(f backend.Formula) (triangle, bool) {
	if f.Root.Kind != backend.Filter || f.Domain.Format != store.CSR {
		return triangle{}, false
	}
	isDomain := func(n *backend.Node) bool { return n.Kind == backend.Leaf && n.Array.SamePattern(f.Domain) }
	kept, test := f.Root.Args[0], f.Root.Args[1]
	if !isDomain(kept) || kept.Array.Uniform != f.Uniform || test.Kind != backend.Apply {
		return triangle{}, false
	}
	t := triangle{a: kept.Array}
	switch test.Op.Code {
	case opcode.Tril:
		t.slope, t.divide = 1, 1
	case opcode.Triu:
		t.slope, t.upper = 1, true
	case opcode.ColLessEqual:
		t.divide = 1
	case opcode.ColGreater:
		t.divide, t.upper = 1, true
	default:
		return t, false
	}
	args := test.Args
	if !isDomain(args[0]) || t.slope == 1 && args[1].Kind != backend.Row || args[2].Kind != backend.Col || args[3].Kind != backend.Constant {
		return t, false
	}
	t.divide += min(max(elem.As[int](args[3].Value), -f.Rows), f.Cols)
	return t, true
}

func (t triangle) extract(j *job.Job, out store.Array) store.Array {
	j.Note("triangle")
	out.Offsets = j.Alloc(out.Rows+1, offsetSize)
	from, offsets, pieces := patternOf(t.a), offsetsOf(&out), planRows(j, t.a).pieces
	offsets[0] = 0
	j.Each(len(pieces), func(task int) {
		p := pieces[task]
		if p.lo != from.offsets[p.row] {
			return // a giant row is measured with its first part
		}
		for row := p.row; row < p.row+p.rows; row++ {
			cols := from.indices[from.offsets[row]:from.offsets[row+1]]
			n := raw.LowerBound(cols, uint32(max(t.slope*row+t.divide, 0)))
			if t.upper {
				n = len(cols) - n
			}
			offsets[row+1] = n
		}
	})
	prefixSum(j, offsets)
	if offsets[out.Rows] == t.a.N {
		out.N, out.Offsets, out.Indices, out.Values = t.a.N, t.a.Offsets, t.a.Indices, t.a.Values
		return out
	}
	allocEntries(j, &out, offsets[out.Rows])
	j.Run(len(pieces), func() {
		runs := job.Slice[extent](j, batchSize)
		for task := range j.Tasks {
			for p, lo := pieces[task], 0; lo < p.rows; lo += len(runs) {
				t.copyRows(&out, runs[:min(len(runs), p.rows-lo)], p.row+lo, p)
			}
		}
	})
	return out
}

// copyRows copies the kept entries of len(runs) rows of the piece p, from row on. runs is
// scratch.
func (t triangle) copyRows(out *store.Array, runs []extent, row int, p piece) {
	from, offsets := offsetsOf(t.a)[row:], offsetsOf(out)[row:]
	for k := range runs {
		n := offsets[k+1] - offsets[k]
		if runs[k].Lo = from[k]; t.upper {
			runs[k].Lo = from[k+1] - n
		}
		runs[k].Hi = runs[k].Lo + n
	}
	to := offsets[0]
	if p.carry >= 0 {
		to += max(p.lo-runs[0].Lo, 0)
		runs[0] = extent{Lo: max(runs[0].Lo, p.lo), Hi: min(runs[0].Hi, p.hi)}
		runs[0].Hi = max(runs[0].Lo, runs[0].Hi)
	}
	if to >= out.N {
		return
	}
	raw.Concatenate(column(out.Indices, indexSize), to, column(t.a.Indices, indexSize), runs)
	raw.Concatenate(valuesOf(out), to, valuesOf(t.a), runs)
}
