package engine

import (
	"errors"

	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/operator"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/expr"
)

// set is the assignment to a whole object. A product that can apply the mask itself does so, and
// whatever of the mask is left becomes a node of the formula that write runs.
func (s *scope) set(st *expr.Statement) {
	sh := st.Outputs[0].Shape
	mask := s.lowerMask(st.Mask, sh)
	r := request{shape: sh, mask: mask}
	if !mask.varies() {
		r.whole = st.Source
	}
	result := s.lower(st.Source, r)
	w := assignment{result: result, accum: st.Op, replace: st.Replace}
	// With Replace and an accumulator, or with neither, the mask also decides which old entries stay.
	// Otherwise a result that a kernel has already masked needs no mask again.
	if st.Replace == (st.Op != nil) {
		w.allowed = s.allowed(mask)
	} else {
		w.allowed = s.stillToApply(mask, result)
	}
	s.write(objectOf(st.Outputs[0]), w)
}

// assignment is a result, and the way it is written over the old entries.
type assignment struct {
	result, allowed *node
	accum           *operator.Op
	replace         bool
	// rows, if set, ascend and hold every position that allowed does.
	rows *expr.IndexSet
}

func (w assignment) rule() backend.WriteRule {
	return backend.WriteRule{Replace: w.replace, Accumulate: w.accum != nil}
}

// keepsOld reports whether any old entry can affect the outcome.
func (w assignment) keepsOld() bool {
	rule := w.rule()
	return rule.Outcome(true, true, false) != backend.NoEntry ||
		w.allowed != trueNode && rule.Outcome(false, true, false) != backend.NoEntry
}

// written returns what w leaves of old.
func (s *scope) written(w assignment, old *node) *node {
	w.allowed = s.truth(w.allowed)
	if isNone(old) || !w.keepsOld() {
		return s.filter(w.result, w.allowed)
	}
	return s.newNode(backend.Node{Kind: backend.Write, Type: old.Type, Op: w.accum, Rule: w.rule()}, old, w.result, w.allowed)
}

// write is the last step of every assignment.
func (s *scope) write(dst *Object, w assignment) {
	w.allowed = s.truth(w.allowed)
	if !w.keepsOld() {
		s.commit(dst, s.compute(s.written(w, s.none(dst.typ)), dst.shape))
		return
	}
	old := s.read(dst, asIs, asStored)
	if changed := w.changes(); !changed.everywhere && old != nil {
		if len(changed.parts) == 0 || s.writeInPlace(dst, old, w, changed) {
			return
		}
		if all := support(w.result); !all.everywhere && changed.entries() < all.entries()/denseRatio {
			// Otherwise the result would be searched at every old entry.
			w.result = s.leaf(s.compute(s.filter(w.result, w.allowed), dst.shape), w.result.Type)
		}
	}
	if !s.writeRows(dst, old, w) {
		s.commit(dst, s.compute(s.written(w, s.leaf(old, dst.typ)), dst.shape))
	}
}

// changes returns an extent outside which w leaves every old entry as it is.
func (w assignment) changes() extent {
	rule := w.rule()
	switch {
	case w.allowed != trueNode && rule.Outcome(false, true, false) != backend.KeepOld:
		return extent{everywhere: true}
	case rule.Outcome(true, true, false) == backend.KeepOld:
		return whereTrue(w.allowed).and(support(w.result))
	}
	return whereTrue(w.allowed)
}

// writeInPlace applies w at the cost of the changed positions only, if it can.
func (s *scope) writeInPlace(dst *Object, old *store.Array, w assignment, changed extent) bool {
	if dst.borrowed || !old.Dense() && !s.worthBitmap(dst, old, changed.entries()) {
		return false
	}
	if s.anyNode(w.result, isHypersparseLeaf) || s.anyNode(w.allowed, isHypersparseLeaf) {
		move := s.mover(dst.shape, axes{})
		w.result, w.allowed = s.rewrite(w.result, move), s.rewrite(w.allowed, move)
		changed = w.changes()
	}
	root := s.written(w, s.leaf(old, dst.typ))
	if !old.Dense() {
		old = s.toBitmap(s.renumber(old, dst.shape, axes{}), uniformValue(root))
		root = s.written(w, s.leaf(old, dst.typ))
	}
	f, root := s.formulaOn(changed, root, dst.shape, false)
	if f.Uniform != old.Uniform || old.Format == store.Full && old.Values == nil || !s.mayOverwrite(dst, old, root) {
		return false
	}
	s.overwrite(dst, old, f.Total, func(a *store.Array) { s.update(dst, a, f) })
	return true
}

// overwrite has write change the dense array old, which holds dst's entries. total says that it removes none.
func (s *scope) overwrite(dst *Object, old *store.Array, total bool, write func(*store.Array)) {
	s.call.Note("in place")
	old = s.share(old) // write changes its count, which a formula's leaves still read
	if old.Format == store.Full && !total {
		old.Format, old.Present = store.Bitmap, s.mapFlat(old.N, trueNode).Values.Retain()
	}
	write(old)
	s.commitUpdated(dst, old)
}

// commitUpdated is commit for an array that was written in place, and is likely to be again.
func (s *scope) commitUpdated(dst *Object, a *store.Array) {
	s.commit(dst, a)
	dst.lock.Lock()
	defer dst.lock.Unlock()
	dst.updated = true
}

// worthBitmap reports whether a sparse destination should become a bitmap. A
// vector, or a batch of a few, does once merging into it has cost as much as the bitmap would,
// unless it is very long and nearly empty.
func (s *scope) worthBitmap(dst *Object, old *store.Array, changes int) bool {
	work := old.N + changes
	if slots := dst.shape.Slots(); dst.shape.Rows <= wordRows && (slots <= bitmapLength || work >= slots/bitmapRatio) {
		dst.merged += work + s.stepCost()
		work = dst.merged
	}
	return work >= dst.shape.Slots()/denseRatio
}

// mayOverwrite reports whether nothing but dst and this scope holds a's
// buffers, and root reads them at no other position than the one it writes.
func (s *scope) mayOverwrite(dst *Object, a *store.Array, root *node) bool {
	dst.lock.Lock()
	defer dst.lock.Unlock()
	for _, b := range [...]*store.Buffer{a.Present, a.Values} {
		if b == nil {
			continue
		}
		uses := func(holder *store.Array) bool { return holder != nil && (holder.Present == b || holder.Values == b) }
		holders := 0
		for _, group := range [...][]*store.Array{s.arrays, dst.copies[s.place][:]} {
			for _, holder := range group {
				if uses(holder) {
					holders++
				}
			}
		}
		if holders != b.Refs() || s.anyNode(root, func(n *node) bool { return n.Kind != backend.Leaf && uses(n.Array) }) {
			return false
		}
	}
	return true
}

// update writes into a, which holds dst's entries, and marks dst invalid if that is cut short.
func (s *scope) update(dst *Object, a *store.Array, f backend.Formula) {
	err := errOperatorPanic
	defer func() {
		if errors.Is(err, backend.ErrPartialWrite) {
			s.wrote = true
			dst.invalidate(err)
		}
	}()
	err = s.backend.Update(&s.call, a, f)
	check(err)
	s.wrote = true
}

var errOperatorPanic = expr.Errorf(backend.ErrPartialWrite, "an operator panicked")
