package formula

import (
	"github.com/warpblas/warpblas/cpu/internal/raw"
	"github.com/warpblas/warpblas/cpu/internal/simd"
	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/store"
)

// segment is the part of one row that lies in the chunk, from place lo to hi.
type segment struct{ row, lo, hi int }

// positions tells where the slots of the current chunk are. It works out their
// rows only if asked.
type positions struct {
	domain     *store.Array
	rows, cols int
	// The chunk is the n slots from first on.
	first, n int
	// row is no later than the chunk's first.
	row int

	segmentCount int
	segmentRoom  [Chunk]segment
	haveSlots    bool
	slots        [Chunk]int
}

func (p *positions) reset(f *backend.Formula) {
	p.domain, p.rows, p.cols, p.row = f.Domain, f.Rows, f.Cols, 0
}

func (p *positions) moveTo(lo, hi int) {
	p.first, p.n, p.segmentCount, p.haveSlots = lo, hi-lo, 0, false
}

// indices returns the columns of a sparse domain's chunk.
func (p *positions) indices() []uint32 {
	return store.Slice[uint32](p.domain.Indices)[p.first : p.first+p.n]
}

// firstRow returns the row in which a sparse domain's chunk starts.
func (p *positions) firstRow() int {
	if p.domain.Format == store.CSR {
		p.row = raw.RowAt(store.Slice[int](p.domain.Offsets), p.row, p.first)
	}
	return p.row
}

func (p *positions) segments() []segment {
	if p.segmentCount > 0 {
		return p.segmentRoom[:p.segmentCount]
	}
	found := p.segmentRoom[:0]
	switch {
	case p.domain == nil:
		for row, lo := p.first/p.cols, 0; lo < p.n; row++ {
			hi := min((row+1)*p.cols-p.first, p.n)
			found, lo = append(found, segment{row, lo, hi}), hi
		}
	case p.domain.Format == store.List:
		found = append(found, segment{0, 0, p.n})
	default:
		offsets := store.Slice[int](p.domain.Offsets)
		for row, lo := p.firstRow(), 0; lo < p.n; row++ {
			if hi := min(offsets[row+1]-p.first, p.n); hi > lo {
				found, lo = append(found, segment{row, lo, hi}), hi
			}
		}
	}
	p.segmentCount = len(found)
	return found
}

// rowsInto sets z to the row of each position.
func (p *positions) rowsInto(z []int) {
	if p.domain != nil && p.domain.Format == store.CSR {
		raw.FillRows(z, store.Slice[int](p.domain.Offsets), p.firstRow(), p.first)
		return
	}
	for _, s := range p.segments() {
		part := z[s.lo:s.hi]
		for k := range part {
			part[k] = s.row
		}
	}
}

// slotsInto sets z to row*width + column for each position.
func (p *positions) slotsInto(z []int, width int) {
	if p.domain != nil && (width == 0 || p.domain.Format == store.List) {
		if simd.Enabled {
			simd.Apply(simd.ToInt64+simd.Uint32, raw.Start(z), raw.Start(p.indices()), nil, p.n)
		} else {
			widen(z, p.indices(), 0)
		}
		return
	}
	for _, s := range p.segments() {
		if p.domain == nil {
			raw.Iota(z[s.lo:s.hi], p.first+s.lo+s.row*(width-p.cols))
		} else {
			widen(z[s.lo:], p.indices()[s.lo:s.hi], s.row*width)
		}
	}
}

func widen(z []int, cols []uint32, base int) {
	z = z[:len(cols)]
	for k, col := range cols {
		z[k] = base + int(col)
	}
}

// DenseSlots returns where the positions of a sparse domain's chunk lie in a
// dense array of the formula's shape.
func (p *positions) DenseSlots() []int {
	if !p.haveSlots {
		p.slotsInto(p.slots[:p.n], p.cols)
		p.haveSlots = true
	}
	return p.slots[:p.n]
}
