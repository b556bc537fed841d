package formula

import (
	"unsafe"

	"github.com/warpblas/warpblas/cpu/internal/raw"
	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/store"
)

// gallopRatio is how much longer one list must be than another for searching it
// to beat walking it.
const gallopRatio = 8

// stored returns the values that s must read from its array, if there are any.
func (s *step) stored() (raw.Column, bool) {
	if !s.needed || s.Array.Values == nil {
		return raw.Column{}, false
	}
	return raw.Column{Base: s.Array.Values.Host, Size: s.own.Size}, true
}

func gather[I raw.Index](s *step, slots []I) {
	if values, ok := s.stored(); ok && !s.Present.None() {
		raw.Prefetch(values, s.Array.Slots(), slots)
		raw.Gather(s.own, values, slots)
	}
}

// gatherFlags sets z to whether a Bitmap has an entry in each of some slots.
func gatherFlags[I raw.Index](z []bool, a *store.Array, slots []I) {
	present := raw.ColumnOf(store.Slice[bool](a.Present))
	raw.Prefetch(present, a.Slots(), slots)
	raw.Gather(raw.ColumnOf(z), present, slots)
}

// readDense gives s the entries in some slots of its dense array.
func readDense[I raw.Index](s *step, slots []I) {
	if s.Array.Format == store.Bitmap {
		gatherFlags(s.flags, s.Array, slots)
		s.Present = classify(s.flags[:len(slots)])
	}
	gather(s, slots)
}

func (e *Evaluator) leaf(s *step) {
	a := s.Array
	switch {
	case !a.Dense() && a.N == 0:
		s.Present = everywhere(false, e.n)
	case e.domain == nil && a.Dense(), e.domain != nil && a.SamePattern(e.domain):
		if values, ok := s.stored(); ok {
			s.Values = values.From(e.first)
		}
		if a.Format == store.Bitmap {
			s.Present = classify(store.Slice[bool](a.Present)[e.first : e.first+e.n])
		}
	case a.Dense():
		readDense(s, e.DenseSlots())
	case e.domain == nil:
		e.scatterSparse(s)
	case s.origin != 0:
		e.readOrigin(s)
	default:
		e.intersectSparse(s)
	}
}

// rowOf returns the slots of one row of a List or CSR.
func rowOf(a *store.Array, row int) (lo, hi int) {
	if a.Format == store.List {
		return 0, a.N
	}
	return *raw.At[int](a.Offsets.Host, row), *raw.At[int](a.Offsets.Host, row+1)
}

// scatterSparse reads a sparse leaf on a dense domain, by scattering the run of its slots that
// falls in the chunk.
func (e *Evaluator) scatterSparse(s *step) {
	indices, places, first := store.Slice[uint32](s.Array.Indices), e.places[:0], 0
	for k, seg := range e.segments() {
		lo, hi := rowOf(s.Array, seg.row)
		shift := seg.row*e.cols - e.first
		if k == 0 {
			lo += raw.LowerBound(indices[lo:hi], uint32(-shift))
			first = lo
		}
		for _, col := range indices[lo:hi] {
			if int(col)+shift >= e.n {
				break
			}
			places = append(places, int(col)+shift)
		}
	}
	if len(places) == 0 {
		s.Present = everywhere(false, e.n)
		return
	}
	if len(places) < e.n {
		s.Present = s.flags[:e.n]
		clear(s.Present)
		for _, place := range places {
			s.Present[place] = true
		}
	}
	if values, ok := s.stored(); ok {
		raw.Scatter(s.own, values.From(first), places)
	}
}

// intersectSparse reads a sparse leaf on a sparse domain of another pattern.
func (e *Evaluator) intersectSparse(s *step) {
	wanted, stored := e.indices(), store.Slice[uint32](s.Array.Indices)[:s.Array.N]
	found, slots := s.flags[:e.n], e.places[:e.n]
	if e.domain.Unsorted {
		for k, col := range wanted {
			slots[k] = min(raw.LowerBound(stored, col), len(stored)-1)
			found[k] = stored[slots[k]] == col
		}
	} else {
		clear(found)
		clear(slots)
		for _, seg := range e.segments() {
			lo, hi := rowOf(s.Array, seg.row)
			match(found[seg.lo:seg.hi], slots[seg.lo:seg.hi], wanted[seg.lo:seg.hi], stored[:hi], lo)
		}
	}
	s.Present = classify(found)
	gather(s, slots)
}

// match looks for each of wanted in stored[q:]. Both ascend. It sets found and slots for those
// that are there. The other slots stay valid indices of stored, so they are safe to gather.
func match(found []bool, slots []int, wanted, stored []uint32, q int) {
	if len(stored)-q > gallopRatio*len(wanted) {
		q += raw.LowerBound(stored[q:], wanted[0])
		stored = stored[:raw.Gallop(stored, q, wanted[len(wanted)-1]+1)]
	}
	if len(stored)-q <= gallopRatio*len(wanted) {
		walk(found, slots, wanted, stored, q)
		return
	}
	for k, col := range wanted {
		if q = raw.Gallop(stored, q, col); q == len(stored) {
			return
		}
		found[k], slots[k] = stored[q] == col, q
	}
}

// walk is match by a merge without branches.
func walk(found []bool, slots []int, wanted, stored []uint32, q int) {
	found, slots = found[:len(wanted)], slots[:len(wanted)]
	for k := 0; uint(k) < uint(len(wanted)) && uint(q) < uint(len(stored)); {
		want, have := wanted[k], stored[q]
		found[k], slots[k] = want == have, q
		k += raw.Bit(want <= have)
		q += raw.Bit(have <= want)
	}
}

// lookUpByPosition evaluates an At that reads a dense array by the domain's own rows
// or columns, which need no check. It reports whether s is one.
func (e *Evaluator) lookUpByPosition(s *step) bool {
	if s.Kind != backend.At || !s.Array.Dense() {
		return false
	}
	by, length := s.Args[0].Kind, s.Array.Slots()
	switch byCol, byRow := by == backend.Col && e.cols <= length, by == backend.Row && e.rows <= length; {
	case e.domain == nil && (byCol || byRow) && e.cols >= longRow:
		if s.Array.Format == store.Bitmap {
			e.repeat(raw.ColumnOf(s.flags), raw.ColumnOf(store.Slice[bool](s.Array.Present)), byRow)
			s.Present = classify(s.flags[:e.n])
		}
		if values, ok := s.stored(); ok {
			e.repeat(s.own, values, byRow)
		}
	case byCol && e.domain != nil:
		readDense(s, e.indices())
	case byRow:
		readDense(s, raw.Run[int](e.result(s.args[0]).Values.Base, e.n))
	default:
		return false
	}
	return true
}

// A dense row of longRow positions is copied or filled faster than it is gathered.
const longRow = 32

// repeat sets z to the element of x for each position's row, or else its column, in a dense domain.
func (e *Evaluator) repeat(z, x raw.Column, byRow bool) {
	for _, seg := range e.segments() {
		if byRow {
			z.Fill(seg.lo, seg.hi-seg.lo, elem.Value(unsafe.String((*byte)(x.At(seg.row)), x.Size)))
		} else {
			z.Copy(seg.lo, x, e.first+seg.lo-seg.row*e.cols, seg.hi-seg.lo)
		}
	}
}

// lookUp evaluates At and Find.
func (e *Evaluator) lookUp(s *step, index *Result) {
	a := s.Array
	if index.Present.None() || a.N == 0 {
		s.Present = everywhere(false, e.n)
		return
	}
	keys, found, slots := raw.Run[int](index.Values.Base, e.n), s.flags[:e.n], e.places[:e.n]
	switch length := a.Rows * a.Cols; {
	case s.Kind == backend.Find && a.Values == nil:
		search(found, raw.Run[int](s.own.Base, e.n), keys, raw.Run[int](a.Uniform.Aligned(), 1))
	case s.Kind == backend.Find:
		search(found, raw.Run[int](s.own.Base, e.n), keys, store.Slice[int](a.Values)[:length])
	case a.Format == store.List:
		search(found, slots, keys, store.Slice[uint32](a.Indices)[:a.N])
	case index.Present.All() && allBelow(keys, length):
		readDense(s, keys)
		return
	default:
		for k, key := range keys {
			inside := uint(key) < uint(length)
			found[k], slots[k] = inside, key&-raw.Bit(inside)
		}
		if a.Format == store.Bitmap {
			gatherFlags(e.both[:], a, slots)
			raw.And(found, found, e.both[:])
		}
	}
	s.Present = intersect(found, classify(found), index.Present)
	if s.Kind == backend.At {
		gather(s, slots)
	}
}

// allBelow reports whether every key is in [0, length).
//
//go:noinline
func allBelow(keys []int, length int) bool {
	signs, last := 0, length-1
	for ; len(keys) >= 4; keys = keys[4:] {
		a, b, c, d := keys[0], keys[1], keys[2], keys[3]
		signs |= a | b | c | d | (last - a) | (last - b) | (last - c) | (last - d)
	}
	for _, key := range keys {
		signs |= key | (last - key)
	}
	return signs >= 0
}

// search finds each key among the ascending elements of stored, which is not empty.
func search[I raw.Index](found []bool, slots, keys []int, stored []I) {
	for k, key := range keys {
		slots[k] = min(raw.LowerBound(stored, I(key)), len(stored)-1)
		found[k] = int(stored[slots[k]]) == key
	}
}
