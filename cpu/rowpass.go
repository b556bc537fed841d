package cpu

// The driver of Pull and ReduceRows, which compute one value from each row of a CSR or Full
// matrix and give a Bitmap or Full vector. It runs a kernel on each piece of the row plan,
// applies the mask, and merges the partial results of giant rows.

import (
	"sync/atomic"

	"github.com/warpblas/warpblas/cpu/internal/formula"
	"github.com/warpblas/warpblas/cpu/internal/job"
	"github.com/warpblas/warpblas/cpu/internal/raw"
	"github.com/warpblas/warpblas/cpu/internal/simd"
	"github.com/warpblas/warpblas/cpu/internal/typed"
	"github.com/warpblas/warpblas/internal/core/operator"
	"github.com/warpblas/warpblas/internal/core/store"
)

// rowPass describes one such pass. Its kernel sees either format as typed.Rows.
type rowPass struct {
	a    *store.Array
	mask denseMask
	// values is what the kernel reads as Rows.Values, if anything.
	values operand
	// readsCols says that the kernel reads Rows.Cols.
	readsCols bool
	// mayMiss says that a row with entries may still have no result. The kernel must then clear
	// that row's flag in Rows.Present.
	mayMiss bool
	// newKernel returns one goroutine's kernel, where first is the slot at which r starts in the
	// matrix.
	newKernel func() func(r *typed.Rows, first int)
	// merge sets z[row] from the results of a giant row's parts, and reports
	// whether there is one.
	merge func(z raw.Column, row int, parts raw.Column, present []bool) bool

	// These present any piece of a Full matrix as if it were CSR.
	fullOffsets []int
	fullCols    []uint32
}

// run fills out, which has its type and, if it is Uniform, its value.
func (s *rowPass) run(j *job.Job, out *store.Array) {
	z := s.start(j, out)
	j.Run(len(z.plan.pieces), func() {
		kernel, view := s.newKernel(), pieceView{rowPass: s, job: j}
		for task := range j.Tasks {
			z.compute(&view, z.plan.pieces[task], kernel)
		}
	})
	z.finish(out)
}

// rowResults are those of a pass under way: one for each row, and for each part of a giant row.
type rowResults struct {
	*rowPass
	plan             *rowPlan
	sums, carries    raw.Column
	present, carried []bool
	entries          atomic.Int64
}

// start gives out its buffers.
func (s *rowPass) start(j *job.Job, out *store.Array) *rowResults {
	plan := planRows(j, s.a)
	out.Values = j.Alloc(out.Cols, storedSize(out))
	if s.mayMiss || !s.mask.allowsAll() || plan.shortest == 0 {
		out.Present = j.Alloc(out.Cols, 1)
	}
	if s.a.Dense() {
		s.layOutFull(j)
	}
	return &rowResults{
		rowPass: s, plan: plan, sums: valuesOf(out), present: presentOf(out),
		carries: j.Column(plan.carries, storedSize(out)), carried: job.Slice[bool](j, plan.carries),
	}
}

// compute runs a kernel on one piece.
func (z *rowResults) compute(view *pieceView, p piece, kernel func(r *typed.Rows, first int)) {
	r := view.of(p)
	switch {
	case p.carry >= 0:
		r.Sums, r.Present = z.carries.From(p.carry), z.carried[p.carry:p.carry+1]
	case z.present != nil:
		r.Sums, r.Present = z.sums.From(p.row), z.present[p.row:p.row+p.rows]
	default:
		r.Sums, r.Present = z.sums.From(p.row), nil
	}
	z.mask.allowed(r.Present, p.row)
	if p.shortest == 0 {
		dropEmptyRows(r.Present, r.Offsets)
	}
	kernel(r, p.lo)
	if p.carry < 0 {
		z.entries.Add(int64(raw.Count(r.Present) + p.rows - len(r.Present)))
	}
}

// finish merges the parts of the giant rows, and completes out.
func (z *rowResults) finish(out *store.Array) {
	for _, g := range z.plan.giants {
		has := z.merge(z.sums, g.row, z.carries.From(g.lo), z.carried[g.lo:g.hi])
		z.entries.Add(int64(raw.Bit(has)))
		if z.present != nil {
			z.present[g.row] = has
		}
	}
	setDenseFormat(out, int(z.entries.Load()))
}

func dropEmptyRows(present []bool, offsets []int) {
	if simd.Enabled {
		var room [formula.Chunk]bool
		for lo := 0; lo < len(present); lo += len(room) {
			flags := present[lo:min(lo+len(room), len(present))]
			simd.Apply(simd.Less+simd.Int64, raw.Start(room[:]), raw.Start(offsets[lo:]), raw.Start(offsets[lo+1:]), len(flags))
			raw.And(flags, flags, room[:])
		}
		return
	}
	flags := raw.Bytes(present)
	for i := range flags {
		flags[i] &= uint8(raw.Bit(offsets[i] < offsets[i+1]))
	}
}

func (s *rowPass) layOutFull(j *job.Job) {
	width := s.a.Cols
	rows := min(s.a.Rows, job.Grain/(width+1)+1)
	s.fullOffsets = job.Slice[int](j, rows+1)
	for row := range s.fullOffsets {
		s.fullOffsets[row] = row * width
	}
	if s.readsCols {
		s.fullCols = job.Slice[uint32](j, rows*width)
		for row := range rows {
			raw.Iota(s.fullCols[row*width:][:width], 0)
		}
	}
}

// pieceView presents pieces to one goroutine's kernel.
type pieceView struct {
	*rowPass
	job       *job.Job
	rows      typed.Rows
	part      [2]int
	converted []byte
}

func (v *pieceView) of(p piece) *typed.Rows {
	r := &v.rows
	r.Longest, r.Masked = p.longest, !v.mask.allowsAll()
	switch {
	case p.carry >= 0:
		v.part = [2]int{p.lo, p.hi}
		r.Offsets = v.part[:]
	case v.a.Dense():
		r.Offsets = v.fullOffsets[:p.rows+1]
	default:
		r.Offsets = offsetsOf(v.a)[p.row : p.row+p.rows+1]
	}
	switch {
	case !v.a.Dense():
		r.Cols = indicesOf(v.a)[p.lo:p.hi]
	case v.readsCols:
		r.Cols = v.fullCols[p.lo-p.row*v.a.Cols:][:p.hi-p.lo]
	}
	r.Values = v.values.run(v.job, &v.converted, p.lo, p.hi-p.lo)
	return r
}

// run returns the stored values of n slots from lo on, converted in room if need be.
func (o *operand) run(j *job.Job, room *[]byte, lo, n int) raw.Column {
	switch {
	case n == 0:
		return o.stored
	case o.cast == nil:
		return o.stored.From(lo)
	}
	*room = job.Grow(j, *room, n*o.to.Size)
	o.cast.Loop(raw.Start(*room), operator.Args{o.stored.At(lo)}, nil, n)
	return raw.Column{Base: raw.Start(*room), Size: o.to.Size}
}

// mergeBy returns the merge that reduces the parts of a giant row with m.
func mergeBy(m *typed.Monoid) func(raw.Column, int, raw.Column, []bool) bool {
	return func(z raw.Column, row int, parts raw.Column, present []bool) bool {
		return reducePresent(m, z, row, parts, present)
	}
}

// noEntries returns a Bitmap without entries.
func noEntries(j *job.Job, out store.Array) store.Array {
	out.Format, out.N = store.Bitmap, 0
	out.Values, out.Present = j.Alloc(out.Slots(), storedSize(&out)), j.Alloc(out.Slots(), 1)
	clear(presentOf(&out))
	return out
}
