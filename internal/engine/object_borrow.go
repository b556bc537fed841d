package engine

import (
	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/expr"
)

var errBorrowed = expr.Errorf(expr.ErrArgument, "a vector on borrowed memory must keep its length and an entry at every index")

// Borrow makes a new vector one on the device's memory at an address.
func (o *Object) Borrow(address uint64) error {
	n := o.shape.Cols
	switch {
	case o.dead != nil:
		return o.dead
	case o.share != nil:
		return expr.Errorf(expr.ErrArgument, "a cluster's vectors are split, and so cannot lie on borrowed memory")
	case o.eng.device == nil:
		return expr.Errorf(expr.ErrArgument, "the engine has no device")
	case n < 1 || n > store.MaxDim:
		return expr.Errorf(expr.ErrShape, "length %d is not between 1 and %d", n, store.MaxDim)
	case address == 0 || address%uint64(o.typ.Align) != 0:
		return expr.Errorf(expr.ErrArgument, "%#x is not the address of a %v", address, o.typ)
	}
	if err := o.eng.requireRoom(address, n*o.typ.Size); err != nil {
		return err
	}
	o.borrowed = true
	o.copies[onDevice][asIs] = flatArray(o.typ, &store.Buffer{Size: n * o.typ.Size, Device: address, Borrowed: true})
	return nil
}

// requireRoom refuses memory that a kernel would fault on, which would cost the whole device.
func (e *Engine) requireRoom(address uint64, size int) error {
	room, err := e.device.Room(address)
	if err == nil && room < size {
		return expr.Errorf(expr.ErrArgument, "%d bytes are needed, and %s has %d allocated from %#x on", size, e.device.Name(), room, address)
	}
	return err
}

// commitBorrowed copies a into the user's memory behind o.
func (s *scope) commitBorrowed(o *Object, a *store.Array) {
	if a == nil || s.count(a) != o.shape.Cols {
		check(errBorrowed)
	}
	a = s.inBestFormat(s.sorted(a), o.shape)
	s.at(onDevice, func() {
		whole := backend.Formula{Root: &s.leaf(s.bring(a, onDevice), o.typ).Node, Rows: 1, Cols: o.shape.Cols, Total: true}
		s.update(o, o.copies[onDevice][asIs], whole)
	})
	o.invalid, o.accessErr = nil, nil
}

// owned returns a, or a copy of it if its values are the user's memory.
func (s *scope) owned(a *store.Array) *store.Array {
	if a == nil || a.Values == nil || !a.Values.Borrowed {
		return a
	}
	return s.withValues(a, s.mapFlat(a.Slots(), s.leaf(s.valuesOf(a), a.Type)))
}

// borrowedAt reads one element, where any other object would copy all to the host.
func (s *scope) borrowedAt(a *store.Array, index int) elem.Value {
	size := a.Type.Size
	one := &store.Buffer{Size: size, Device: a.Values.Device + uint64(index*size), Borrowed: true}
	return a.Type.Load(s.bring(flatArray(a.Type, one), onHost).Values.Host)
}
