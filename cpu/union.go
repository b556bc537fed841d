package cpu

// Union merges the patterns of two sorted Lists or two CSRs, and gives the same format. Work is
// divided by merge path, so tasks are equal however long the rows are. A large union also records
// which operand each position came from (formula.Origins), so that the formula evaluated on it
// need not merge again.

import (
	"sort"

	"github.com/warpblas/warpblas/cpu/internal/formula"
	"github.com/warpblas/warpblas/cpu/internal/job"
	"github.com/warpblas/warpblas/cpu/internal/raw"
	"github.com/warpblas/warpblas/cpu/internal/simd"
	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/store"
)

var valueTrue, valueFalse = elem.ValueOf(true), elem.ValueOf(false)

func (h *host) Union(c *backend.Call, a, b *store.Array) (_ *store.Array, err error) {
	j := job.Start(c, h.threads)
	defer j.Finish(&err)
	out := emptyLike(a.Format, a.Rows, a.Cols, elem.Bool, valueTrue)
	if a.N > 0 && b.N > 0 && !a.SamePattern(b) {
		m := mergePath{patternOf(a), patternOf(b)}
		// The origins are staged as if they were the union's values.
		traced := emptyLike(a.Format, a.Rows, a.Cols, elem.Uint8, "")
		s := stage(j, &traced, job.Parts(m.length(a.Rows), job.Grain), a.N+b.N)
		j.Each(len(s.runs), func(t int) { s.runs[t] = m.merge(s, m.pointAt(t*job.Grain), m.pointAt((t+1)*job.Grain)) })
		s.pack(j, &traced)
		out.N, out.Offsets, out.Indices = traced.N, traced.Offsets, traced.Indices
		if out.N >= formula.WorthOrigins {
			formula.AttachOrigins(&out, a, b, traced.Values)
		}
	}
	// If one operand's pattern contains the other's, the union shares its buffers, so that a
	// formula reads that operand in place.
	if larger := largerOf(a, b); out.N <= larger.N {
		out.N, out.Offsets, out.Indices = larger.N, larger.Offsets, larger.Indices
	}
	return publish(j, out), nil
}

func largerOf(a, b *store.Array) *store.Array {
	if b.N > a.N {
		return b
	}
	return a
}

// mergePath is the sequence of steps that merges two patterns: one for each entry, and one for
// the end of each row.
type mergePath struct{ a, b pattern }

// pathPoint is a point on the merge path: a row, and a slot of each pattern.
type pathPoint struct{ row, p, q int }

// length returns the number of steps before a row.
func (m *mergePath) length(row int) int { return m.a.offsets[row] + m.b.offsets[row] + row }

// pointAt returns the point after a number of steps, or one more to keep a pair of
// equal columns together.
func (m *mergePath) pointAt(steps int) pathPoint {
	rows := len(m.a.offsets) - 1
	row := sort.Search(rows, func(row int) bool { return m.length(row+1) > steps })
	at := pathPoint{row, m.a.offsets[row], m.b.offsets[row]}
	if row == rows {
		return at
	}
	x, y := m.a.indices[at.p:m.a.offsets[row+1]], m.b.indices[at.q:m.b.offsets[row+1]]
	steps -= m.length(row)
	least := max(0, steps-len(y))
	p := least + sort.Search(min(steps, len(x))-least, func(k int) bool { return x[least+k] > y[steps-least-k-1] })
	q := steps - p
	if p > 0 && q < len(y) && x[p-1] == y[q] {
		q++
	}
	return pathPoint{row, at.p + p, at.q + q}
}

// merge stages the union between two points. The task that ends a row writes the offset of the
// next.
func (m *mergePath) merge(s staging, from, to pathPoint) run {
	r := run{start: from.p + from.q}
	n, p, q := r.start, from.p, from.q
	if s.offsets != nil {
		r.rowLo, r.rowHi = from.row+1, to.row+1
		if from == (pathPoint{}) {
			s.offsets[0] = 0
		}
	}
	for row := from.row; row < to.row; row++ {
		if row+loneRows <= to.row && (m.a.offsets[row+loneRows] == p || m.b.offsets[row+loneRows] == q) {
			// One operand has nothing in these rows, so they are one run of the other.
			end := min(max(raw.RowAt(m.a.offsets, row, p), raw.RowAt(m.b.offsets, row, q)), to.row)
			for k, shift := row+1, n-r.start-p-q; k <= end; k++ {
				s.offsets[k] = m.a.offsets[k] + m.b.offsets[k] + shift
			}
			row = end - 1
		}
		pEnd, qEnd := m.a.offsets[row+1], m.b.offsets[row+1]
		n, p, q = m.unite(&s, n, p, pEnd, q, qEnd), pEnd, qEnd
		if s.offsets != nil {
			s.offsets[row+1] = n - r.start
		}
	}
	r.count = m.unite(&s, n, p, to.p, q, to.q) - r.start
	return r
}

// A stretch of loneRows that only one operand uses, or of loneSlots, is worth copying as a whole.
const loneRows, loneSlots = 8, 32

// unite merges two runs of slots, without branching on their order, into the
// staged slots from n on. It returns the slot after the last.
func (m *mergePath) unite(s *staging, n, p, pEnd, q, qEnd int) int {
	if pEnd-p > loneSlots*(qEnd-q+1) {
		return m.insert(s, n, m.a.indices[p:pEnd], m.b.indices[q:qEnd], fromA)
	}
	if qEnd-q > loneSlots*(pEnd-p+1) {
		return m.insert(s, n, m.b.indices[q:qEnd], m.a.indices[p:pEnd], fromB)
	}
	if simd.Enabled && p < pEnd && q < qEnd {
		return n + simd.Unite(&s.indices[n], raw.At[uint8](s.values.Base, n), m.a.indices[p:pEnd], m.b.indices[q:qEnd])
	}
	x, y, z, origins := raw.Start(m.a.indices), raw.Start(m.b.indices), raw.Start(s.indices), s.values.Base
	for ; p < pEnd && q < qEnd; n++ {
		a, b := *raw.At[uint32](x, p), *raw.At[uint32](y, q)
		inA, inB := raw.Bit(a <= b), raw.Bit(b <= a)
		*raw.At[uint32](z, n), *raw.At[uint8](origins, n) = min(a, b), uint8(inA*fromA+inB*fromB)
		p, q = p+inA, q+inB
	}
	origin := uint8(fromA)
	if q < qEnd {
		x, p, pEnd, origin = y, q, qEnd, fromB
	}
	for ; p < pEnd; p, n = p+1, n+1 {
		*raw.At[uint32](z, n), *raw.At[uint8](origins, n) = *raw.At[uint32](x, p), origin
	}
	return n
}

// The origins of a position.
const fromA, fromB = 1, 2

// insert is unite for a run that is far longer than the other, and has the given origin.
func (*mergePath) insert(s *staging, n int, long, short []uint32, origin uint8) int {
	origins := raw.Run[uint8](s.values.Base, len(s.indices))
	take := func(k int) {
		copy(s.indices[n:], long[:k])
		s.values.Fill(n, k, elem.Value([]byte{origin}))
		n, long = n+k, long[k:]
	}
	for _, col := range short {
		take(raw.Gallop(long, 0, col))
		s.indices[n], origins[n] = col, fromA+fromB-origin
		if len(long) > 0 && long[0] == col {
			origins[n], long = fromA+fromB, long[1:]
		}
		n++
	}
	take(len(long))
	return n
}
