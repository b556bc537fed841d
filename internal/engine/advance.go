package engine

import (
	"errors"

	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/operator"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/expr"
)

// The small steps of a loop over a frontier, which a back end runs many at a time. Package graphblas runs
// the large ones as ordinary statements.

const (
	// Uneven rows go with a small diameter, so there a loop must first show calmSteps small steps in a row.
	calmSteps = 4
	// Making the state a bitmap costs as much as visiting one vertex in bitmapsPerVisit.
	bitmapsPerVisit = 256
	// A large best-first step takes about half as many vertices as all before it, and at least fewestTaken.
	// It finds them by pivotSamples.
	fewestTaken, pivotSamples = 1 << 10, 1 << 10
)

// ReadsInPlace reports whether a product takes t without computing it first.
func ReadsInPlace(t *expr.Term) bool {
	base, _ := throughViews(t)
	return base.Kind == expr.Stored
}

// advance takes steps while they are small. If it takes none and the search is best-first, it gives
// the worst value that the next step should take, unless that is all.
func (s *scope) advance(st *expr.Statement) (result Result) {
	frontier := s.read(objectOf(st.Source), asIs, asStored)
	if s.count(frontier) == 0 {
		return result
	}
	if loop, ok := s.loopOf(st, frontier); ok {
		result.Advanced = s.runLoop(st, loop)
	}
	if result.Steps == 0 && st.Loop.BestFirst {
		result.Value = s.pivot(frontier, st.Monoid, max(fewestTaken, min(st.Loop.Visits, frontier.N)/2))
	}
	return result
}

// loopOf returns the loop without its state and levels, or false if its next step is no small one.
func (s *scope) loopOf(st *expr.Statement, frontier *store.Array) (loop backend.Loop, ok bool) {
	n, history := st.Source.Shape.Cols, &st.Loop
	f := factors{operator.Semiring{Add: st.Monoid, Multiply: st.Op}, st.Source, st.Other, expr.Cheaper}
	if n > store.MaxDim || frontier.N > backend.MostFrontier && !history.Paused || f.withoutOuterIndex() != f {
		return loop, false
	}
	work := history.Visits + (history.Steps+1)*s.stepCost()
	for _, t := range [...]*expr.Term{st.Outputs[0], st.Outputs[1], st.Source} {
		if t == nil {
			continue
		}
		slots, _ := objectOf(t).footprint() // the work of earlier calls
		if work += slots; objectOf(t).borrowed {
			return loop, false
		}
	}
	if work < n/bitmapsPerVisit {
		return loop, false
	}
	x := s.operand(st.Other)
	if stored := x.asStored(s); stored == nil || stored.Format != store.CSR || axesOf(stored).hypersparse() {
		return loop, false
	}
	a := x.get(s, asIs)
	if history.Calm < calmSteps && !history.Paused && must(s.backend.LongestRow(&s.call, a)) > evenRow {
		return loop, false
	}
	loop = backend.Loop{Products: backend.Products{Semiring: f.ring}, A: a, LoopRules: history.LoopRules}
	loop.Frontier = s.sparse(frontier, expr.VectorRank)
	if st.Outputs[0] == nil && loop.Keep == nil { // the frontier's values may change from step to step
		loop.Products = productsOf(f.ring, &store.Array{Type: frontier.Type}, a)
	}
	if loop.Uniform == "" {
		loop.Frontier = s.withStoredValues(loop.Frontier)
	}
	return loop, true
}

func (s *scope) runLoop(st *expr.Statement, loop backend.Loop) (done backend.Advanced) {
	objects := [...]*Object{objectOf(st.Outputs[0]), objectOf(st.Outputs[1])}
	loop.State, loop.Levels = s.writable(objects[0]), s.writable(objects[1])
	if loop.Levels != nil && loop.Levels.Format == store.Full {
		return done // no vertex takes an offer
	}
	s.call.Note("many steps")
	err := errOperatorPanic
	defer func() {
		for _, o := range objects {
			if o != nil && errors.Is(err, backend.ErrPartialWrite) {
				s.wrote = true
				o.invalidate(err)
			}
		}
	}()
	done, err = s.backend.Advance(&s.call, loop)
	check(err)
	s.wrote = true
	left := s.result(done.Frontier, nil)
	for k, a := range [...]*store.Array{loop.State, loop.Levels} {
		if a != nil {
			s.commitUpdated(objects[k], a)
		}
	}
	if done.Frontier = nil; done.Steps > 0 {
		s.commit(objectOf(st.Source), left)
	}
	return done
}

// writable returns o's entries as a dense array with stored values, which nothing else holds. o may be nil.
func (s *scope) writable(o *Object) *store.Array {
	if o == nil {
		return nil
	}
	a := s.read(o, asIs, asStored)
	switch {
	case a == nil:
		return s.newBitmap(o.shape, o.typ, "")
	case !a.Dense():
		return s.toBitmap(a, "")
	case a.Values != nil && s.mayOverwrite(o, a, trueNode):
		return a
	}
	copied := backend.Formula{Root: &s.leaf(a, a.Type).Node, Rows: 1, Cols: a.Cols, Total: a.Format == store.Full}
	if a = s.result(s.backend.Map(&s.call, copied)); a == nil {
		return s.newBitmap(o.shape, o.typ, "")
	}
	return a
}

// pivot returns a value that about take entries of a vector equal or beat under m, or none if that is most of them.
func (s *scope) pivot(v *store.Array, m *operator.Monoid, take int) elem.Value {
	if v.N <= take || v.Values == nil {
		return ""
	}
	// A bitmap's samples are spread over all its slots, and so more are needed to meet as many entries.
	stride := max(v.N/pivotSamples, 1) | 1
	slots := s.valuesOf(v)
	if v.Format == store.Bitmap {
		slots = v
	}
	sample := s.compute(s.entryAt(slots, s.times(colNode, stride)), expr.VectorShape((v.Slots()+stride-1)/stride))
	if sample = s.gapless(sample, expr.VectorRank); sample == nil {
		return ""
	}
	sorted, _, err := s.backend.SortRows(&s.call, backend.Sort{A: s.valuesOf(sample), HighBit: 8 * v.Type.Size, Descending: expr.PrefersGreater(m)})
	check(err)
	defer sorted.Release()
	return s.reduce(s.entryAt(s.firstOf(sorted, v.Type, sample.N), s.integer(sample.N*take/v.N)), expr.VectorShape(1), m)
}
