package engine

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"

	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/expr"
)

func (o *Object) Clone() *Object {
	twin := NewObject(o.eng, o.typ, o.shape)
	var err error
	if o.borrowed { // the user's memory cannot be shared
		_, err = Execute(context.Background(), expr.NewSet(twin.self, expr.Target{}, o.self))
	} else {
		err = twin.shareEntries(o)
	}
	if err != nil {
		twin.invalid = expr.FailedIn("Clone", fmt.Errorf("%w: %w", ErrInvalid, err))
	}
	return twin
}

func (o *Object) shareEntries(from *Object) error {
	v, err := from.settle()
	defer v.release()
	if _, unreadable := from.Share(); cmp.Or(err, o.eng.usable(), unreadable) != nil {
		return cmp.Or(err, o.eng.usable(), unreadable)
	}
	if v != nil {
		o.overlay = v.fork()
		o.hasEdits.Store(true)
	} else {
		o.shareCopies(from.contents)
	}
	if _, sparse := o.sparseEntries(); sparse || v != nil {
		o.inherit(from.contents)
	}
	return nil
}

func (c *contents) shareCopies(from *contents) {
	from.lock.Lock()
	defer from.lock.Unlock()
	c.lock.Lock() // the ledger already lists it
	defer c.lock.Unlock()
	for where, orientations := range from.copies {
		for orientation, a := range orientations {
			if a != nil {
				c.copies[where][orientation] = a.Share()
			}
		}
	}
	if from.share != nil {
		c.share = from.share.Clone()
	}
	c.symmetric, c.lastUse = from.symmetric, from.lastUse
	c.account()
}

func (o *Object) Clear() {
	o.dropEdits()
	o.lock.Lock()
	defer o.lock.Unlock()
	o.drop()
	o.borrowed, o.merged = false, 0
}

func (o *Object) Free() {
	o.dropEdits()
	o.free()
}

func (o *Object) Resize(to expr.Shape) error {
	if o.grow(to) {
		return nil
	}
	_, err := Execute(context.Background(), expr.NewResize(o.self, to))
	return err
}

func (o *Object) MarkSymmetric() error {
	if o.shape.Rows != o.shape.Cols {
		return expr.FailedIn("MarkSymmetric", expr.Errorf(expr.ErrShape, "%v is not square", o.shape))
	}
	if o.hasEdits.Load() && o.MarkedSymmetric() {
		return expr.FailedIn("MarkSymmetric", o.eng.usable())
	}
	return expr.FailedIn("MarkSymmetric", o.access(onHost, func(*scope) {
		o.lock.Lock()
		defer o.lock.Unlock()
		check(o.unreadable())
		o.symmetric = true
		for where := range o.copies {
			o.copies[where][transposed].Release()
			o.copies[where][transposed] = nil
		}
		o.account()
	}))
}

func (o *Object) MarkedSymmetric() bool {
	v, err := o.settle()
	if v != nil {
		defer v.release()
		return v.symmetric(o.shape)
	}
	o.lock.Lock()
	defer o.lock.Unlock()
	return o.symmetric && err == nil
}

// lastVersion is shared by all objects, so that no two have the same.
var lastVersion atomic.Uint64

// Version draws a number only when asked, so that writes do not contend for one.
func (c *contents) Version() uint64 {
	c.lock.Lock()
	defer c.lock.Unlock()
	if c.version == 0 {
		c.version = lastVersion.Add(1)
	}
	return c.version
}

// NVals returns the number of entries, counting them where they are if nobody has.
func (o *Object) NVals() int {
	n, err := o.Count()
	o.Note("NVals", err)
	return n
}

// Count is NVals with an error.
func (o *Object) Count() (n int, err error) {
	v, err := o.settle()
	defer v.release()
	if err = cmp.Or(o.eng.usable(), err); err != nil {
		return 0, err
	} else if v != nil {
		return v.count()
	}
	if n, err = o.knownCount(); err == nil && o.eng.executor != nil {
		return o.eng.executor.Count(o)
	} else if n != store.Uncounted {
		return n, err
	}
	n, where := 0, onHost
	slots, resident := o.footprint()
	if resident {
		where = onDevice
	}
	_, err = o.eng.perform(context.Background(), where, workload{"NVals", slots, []*Object{o}}, func(s *scope) {
		n = s.count(s.read(o, asIs, asStored))
		o.lock.Lock()
		defer o.lock.Unlock()
		for _, copies := range o.copies {
			if a := copies[asIs]; a != nil {
				a.N = n
			}
		}
	})
	return n, err
}

func (c *contents) knownCount() (int, error) {
	c.lock.Lock()
	defer c.lock.Unlock()
	if a := c.stored(); a != nil && c.unreadable() == nil {
		return a.N, nil
	}
	return 0, c.unreadable()
}

// NewFull returns an object with a copy of the values of a flat array on the host, row by row.
func NewFull(eng *Engine, sh expr.Shape, values *store.Array) (*Object, error) {
	o := NewObject(eng, values.Type, sh)
	err := o.access(onHost, func(s *scope) {
		check(o.dead)
		if values.N != sh.Slots() {
			check(expr.Errorf(expr.ErrShape, "%d values for %v", values.N, sh))
		}
		if values.N > 0 {
			requireDense(sh)
			a := uniformIfEqual(values)
			if a.Rows, a.Cols = sh.Rows, sh.Cols; eng.executor != nil {
				check(o.fillFromFull(a))
				return
			}
			s.commit(o, a)
		}
	})
	return o, expr.FailedIn("Full", err)
}
