package engine

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/expr"
)

// Edit logs a change to one position; an empty value removes the entry. Logging
// keeps many scattered calls linear: they are merged all at once.
func (o *Object) Edit(name string, p expr.Position, value elem.Value) error {
	o.editLock.Lock()
	defer o.editLock.Unlock()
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
	o.edits[p], o.accessErr, o.version = value, nil, 0
	o.hasEdits.Store(true)
	return nil
}

func (o *Object) dropEdits() {
	o.editLock.Lock()
	defer o.editLock.Unlock()
	o.edits = nil
	o.hasEdits.Store(false)
}

// mergeEdits writes the logged edits into o's entries. If it fails they stay logged,
// unless the entries are lost too.
func (o *Object) mergeEdits() error {
	if !o.hasEdits.Load() {
		return nil
	}
	o.editLock.Lock()
	defer o.editLock.Unlock()
	if o.edits == nil {
		return nil
	}
	where := onHost
	slots, resident := o.footprint()
	if resident || slots > 0 && o.eng.noFallback && o.eng.device != nil {
		where = onDevice
	}
	_, err := o.eng.perform(context.Background(), where, workload{"SetAt", slots, []*Object{o}}, func(s *scope) {
		var touched, values *store.Array
		s.at(onHost, func() { touched, values = s.editArrays(o) })
		allowed := s.exists(s.leaf(s.bring(touched, s.place), elem.Bool))
		s.merging = true
		s.write(o, assignment{result: s.leaf(s.bring(values, s.place), o.typ), allowed: allowed})
	})
	if err == nil || errors.Is(o.Err(), ErrInvalid) {
		o.edits = nil
		o.hasEdits.Store(false)
	}
	return err
}

// editArrays returns the positions that o's edits touch, and the entries they set.
func (s *scope) editArrays(o *Object) (touched, values *store.Array) {
	all := slices.Collect(maps.Keys(o.edits))
	set := make([]expr.Position, 0, len(all))
	bytes := make([]byte, 0, len(all)*o.typ.Size)
	for _, p := range all {
		if v := o.edits[p]; v != "" {
			set, bytes = append(set, p), append(bytes, v...)
		}
	}
	values = s.buildFromHost(o.shape, tuplesAt(set, flatArray(o.typ, store.Borrow(bytes))), nil)
	if len(set) == len(all) {
		return s.patternOf(values), values
	}
	return s.build(o.shape, tuplesAt(all, UniformFlat(elem.Bool, len(all), trueValue)), nil), values
}

func tuplesAt(positions []expr.Position, values *store.Array) expr.Tuples {
	rows, cols := make([]int, len(positions)), make([]int, len(positions))
	for k, p := range positions {
		rows[k], cols[k] = p.Row, p.Col
	}
	return expr.Tuples{Rows: HostFlat(rows), Cols: HostFlat(cols), Values: values}
}
