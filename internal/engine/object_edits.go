package engine

// SetAt and Remove go to a log. Whoever reads next settles that: into the overlay of a sparse matrix (object_overlay.go), or else
// by merging it into the entries. An operation that cannot work around an overlay merges that too.

import (
	"context"
	"errors"

	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/expr"
)

// edit gives a position a value, or with the empty Value removes its entry.
type edit struct {
	expr.Position
	value elem.Value
}

func (e edit) transposed() edit {
	e.Row, e.Col = e.Col, e.Row
	return e
}

// Edit logs a change to one position; an empty value removes the entry.
func (o *Object) Edit(name string, p expr.Position, value elem.Value) error {
	o.editLock.Lock()
	defer o.editLock.Unlock()
	if logged := len(o.edits); logged >= longestLog && logged >= o.storedSlots()/logRatio {
		if err := o.settleLog(); err != nil {
			return expr.FailedIn(name, err)
		}
	}
	o.lock.Lock()
	defer o.lock.Unlock()
	for _, err := range [...]error{o.unreadable(), o.eng.usable(), o.shape.Contains(p)} {
		if err != nil {
			return expr.FailedIn(name, err)
		}
	}
	if o.borrowed && value == "" {
		return expr.FailedIn(name, errBorrowed)
	}
	if o.share != nil {
		return o.editShare(name, p, value)
	}
	if o.edits == nil {
		o.edits = map[expr.Position]elem.Value{}
	}
	o.edits[p] = value
	o.edited()
	return nil
}

// logAll is one write of several valid edits, which may be none.
func (o *Object) logAll(edits []edit) {
	o.editLock.Lock()
	defer o.editLock.Unlock()
	if len(edits) == 0 && !o.raiseOverlay() {
		return
	} else if o.edits == nil {
		o.edits = map[expr.Position]elem.Value{}
	}
	for _, e := range edits {
		o.edits[e.Position] = e.value
	}
	o.lock.Lock()
	defer o.lock.Unlock()
	o.edited()
}

// edited starts a new version. Both locks must be held.
func (o *Object) edited() {
	if o.editedFrom == 0 {
		o.editedFrom = o.version
	}
	o.accessErr, o.version = nil, 0
	o.hasEdits.Store(true)
}

// storedSlots counts those of the entries, or of the overlay's base. editLock must be held.
func (o *Object) storedSlots() (slots int) {
	if o.overlay != nil {
		o = o.overlay.base.Object
	}
	slots, _ = o.footprint()
	return slots
}

func (o *Object) dropEdits() {
	o.editLock.Lock()
	defer o.editLock.Unlock()
	o.forgetEdits()
}

func (o *Object) forgetEdits() {
	o.overlay.release()
	o.edits, o.overlay = nil, nil
	o.hasEdits.Store(false)
}

// settle returns o's overlay, which the caller releases, or nil if o holds its entries itself.
func (o *Object) settle() (*overlay, error) {
	if !o.hasEdits.Load() {
		return nil, nil
	}
	o.editLock.Lock()
	defer o.editLock.Unlock()
	if err := o.settleLog(); err != nil {
		return nil, err
	}
	return o.overlay.retain(), nil
}

// settleLog empties the log. If it fails the edits stay, unless the entries are lost too. editLock must be held.
func (o *Object) settleLog() error {
	switch {
	case len(o.edits) == 0:
		return nil
	case !o.raiseOverlay():
		return o.mergeInPlace()
	}
	limit := o.storedSlots()/foldRatio + fewEdits
	if o.record(limit); len(o.edits) <= limit {
		if o.overlay.add(o.edits); len(o.edits) > reusedLog {
			o.edits = nil
		}
		if clear(o.edits); o.overlay.byRow.Len() <= limit {
			return nil
		}
	}
	folded, err := o.overlay.fold(o.shape, o.edits)
	if err == nil {
		o.takeFolded(folded)
	}
	return err
}

// mergeEdits makes o hold all its entries itself. Meanwhile other readers go on using the overlay.
func (o *Object) mergeEdits() error {
	if !o.hasEdits.Load() {
		return nil
	}
	o.folding.Lock()
	defer o.folding.Unlock()
	v, err := o.settle()
	if v == nil {
		return err
	}
	defer v.release()
	folded, err := v.fold(o.shape, nil)
	if err == nil {
		o.editLock.Lock()
		defer o.editLock.Unlock()
		o.takeFolded(folded)
	}
	return err
}

// takeFolded puts an object's entries in the place of o's edits, and frees it. editLock must be held.
func (o *Object) takeFolded(folded *Object) {
	o.shareCopies(folded.contents)
	folded.Free()
	o.forgetEdits()
}

// placeForEdits is where o's entries are best changed.
func (o *Object) placeForEdits() place {
	o.lock.Lock()
	defer o.lock.Unlock()
	if o.copies[onDevice][asIs] != nil || o.stored() != nil && o.eng.noFallback && o.eng.device != nil {
		return onDevice
	}
	return onHost
}

func (o *Object) mergeInPlace() error {
	edits := make([]edit, 0, len(o.edits))
	for p, value := range o.edits {
		edits = append(edits, edit{p, value})
	}
	_, err := o.eng.perform(context.Background(), o.placeForEdits(), workload{"SetAt", o.storedSlots(), []*Object{o}}, func(s *scope) {
		s.merging = true
		s.writeEdits(o, edits)
	})
	if err == nil || errors.Is(o.Err(), ErrInvalid) {
		o.forgetEdits()
	}
	return err
}

// writeEdits applies edits at distinct positions. Only they are copied to a device.
func (s *scope) writeEdits(o *Object, edits []edit) {
	var touched, values *store.Array
	s.at(onHost, func() {
		var all, set [2][]int
		bytes := make([]byte, 0, len(edits)*o.typ.Size)
		for _, e := range edits {
			if all[0], all[1] = append(all[0], e.Row), append(all[1], e.Col); e.value != "" {
				set[0], set[1], bytes = append(set[0], e.Row), append(set[1], e.Col), append(bytes, e.value...)
			}
		}
		values = s.buildFromHost(o.shape, expr.Tuples{Rows: HostFlat(set[0]), Cols: HostFlat(set[1]), Values: flatArray(o.typ, store.Borrow(bytes))}, nil)
		if len(set[0]) < len(edits) {
			touched = s.build(o.shape, expr.Tuples{Rows: HostFlat(all[0]), Cols: HostFlat(all[1]), Values: UniformFlat(elem.Bool, len(edits), trueValue)}, nil)
		}
	})
	if touched, values = s.bring(touched, s.place), s.bring(values, s.place); touched == nil {
		touched = s.patternOf(values)
	}
	s.write(o, assignment{result: s.leaf(values, o.typ), allowed: s.exists(s.leaf(touched, elem.Bool))})
}
