package engine

import (
	"cmp"
	"context"
	"slices"
	"unsafe"

	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/expr"
)

// At copies the entry at p to into, if there is one.
func (o *Object) At(p expr.Position, into unsafe.Pointer) bool {
	if err := o.shape.Contains(p); err != nil && o.self.Err == nil {
		panic(expr.FailedIn("At", err))
	}
	if o.eng.Comm() != nil {
		v, err := elem.Value(""), o.usable()
		if err == nil {
			v, err = o.eng.executor.At(o, p)
		}
		o.Note("At", err)
		v.Store(into)
		return v != ""
	}
	o.editLock.Lock()
	defer o.editLock.Unlock()
	if v, edited := o.edits[p]; edited && o.eng.usable() == nil {
		v.Store(into)
		return v != ""
	}
	if o.overlay == nil {
		return o.storedAt(p, into)
	} else if e, edited := o.overlay.byRow.Get(edit{Position: p}); edited && o.eng.usable() == nil {
		e.value.Store(into)
		return e.value != ""
	}
	a, err := o.overlay.base.onHost(asIs)
	defer a.Release()
	o.Note("At", err)
	return o.overlay.base.has(a, p) && loadEntry(a, p, into)
}

func (o *Object) storedAt(p expr.Position, into unsafe.Pointer) bool {
	if found, answered := o.atOnHost(p, into); answered {
		return found
	}
	found := false
	o.Note("At", o.eng.once(context.Background(), onHost, func(s *scope) {
		if o.borrowed && o.Err() == nil {
			s.borrowedAt(o.stored(), p.Col).Store(into)
			found = true
			return
		}
		found = loadEntry(s.read(o, asIs, inOrder), p, into)
	}))
	return found
}

// atOnHost is At without a scope, for entries that are ready on the host.
func (o *Object) atOnHost(p expr.Position, into unsafe.Pointer) (found, answered bool) {
	o.lock.Lock()
	defer o.lock.Unlock()
	a := o.copies[onHost][asIs]
	if a == nil || a.Unsorted || o.eng.usable() != nil {
		return false, false
	}
	return loadEntry(a, p, into), true
}

func loadEntry(a *store.Array, p expr.Position, into unsafe.Pointer) bool {
	slot, found := slotOf(a, p)
	if found {
		loadSlot(a, slot, into)
	}
	return found
}

func loadSlot(a *store.Array, slot int, into unsafe.Pointer) {
	if size := a.Type.Size; a.Values != nil {
		copy(unsafe.Slice((*byte)(into), size), store.Slice[byte](a.Values)[slot*size:])
		return
	}
	a.Uniform.Store(into)
}

func slotOf(a *store.Array, p expr.Position) (slot int, found bool) {
	if a == nil {
		return 0, false
	}
	row, hasRow := placeAmong(a.RowIDs, p.Row)
	col, hasCol := placeAmong(a.ColIDs, p.Col)
	if !hasRow || !hasCol {
		return 0, false
	}
	start, end := rowSlots(a, row)
	if a.Dense() {
		return start + col, a.Format == store.Full || store.Slice[bool](a.Present)[start+col]
	}
	slot, found = slices.BinarySearch(store.Slice[uint32](a.Indices)[start:end], uint32(col))
	return start + slot, found
}

func rowSlots(a *store.Array, row int) (start, end int) {
	switch a.Format {
	case store.List:
		return 0, a.N
	case store.CSR:
		offsets := store.Slice[int](a.Offsets)
		return offsets[row], offsets[row+1]
	}
	return row * a.Cols, (row + 1) * a.Cols
}

// snapshot returns o's entries on the host, in order. Later writes leave it unchanged.
// The caller releases it.
func (o *Object) snapshot() (a *store.Array, err error) {
	err = o.accessWhole(func(s *scope, o *Object) {
		if a = s.read(o, asIs, inOrder); a != nil {
			a = a.Share()
		}
	})
	return a, err
}

// EveryRow asks walk for all rows.
const EveryRow = -1

// walk calls yield for the entries of a host array, or of one row of it, in order.
func walk(a *store.Array, onlyRow int, yield func(p expr.Position, slot int) bool) {
	if a == nil {
		return
	}
	first, last := 0, a.Rows
	if onlyRow != EveryRow {
		row, found := placeAmong(a.RowIDs, onlyRow)
		if !found {
			return
		}
		first, last = row, row+1
	}
	indices, present := store.Slice[uint32](a.Indices), store.Slice[bool](a.Present)
	for row := first; row < last; row++ {
		start, end := rowSlots(a, row)
		for slot := start; slot < end; slot++ {
			col := slot - start
			if indices != nil {
				col = int(indices[slot])
			}
			if (present == nil || present[slot]) && !yield(expr.Position{Row: idAt(a.RowIDs, row), Col: idAt(a.ColIDs, col)}, slot) {
				return
			}
		}
	}
}

// valueReader returns the function that reads a slot of a host array.
func valueReader[T any](a *store.Array) func(slot int) T {
	if a == nil {
		return nil
	}
	if a.Values == nil {
		x := elem.As[T](a.Uniform)
		return func(int) T { return x }
	}
	values := store.Slice[T](a.Values)
	return func(slot int) T { return values[slot] }
}

// Iterate calls yield for the entries of o, or of one row of it, in order.
func Iterate[T any](o *Object, onlyRow int, yield func(expr.Position, T) bool) {
	if o.eng.Comm() != nil && onlyRow != EveryRow {
		row, err := withWhole(o, expr.NewExtract(o.self, expr.Index(onlyRow), expr.Indices{}), (*Object).snapshot)
		o.Note("Row", err)
		defer row.Release()
		value := valueReader[T](row)
		walk(row, EveryRow, func(p expr.Position, slot int) bool {
			return yield(expr.Position{Row: onlyRow, Col: p.Col}, value(slot))
		})
		return
	}
	if onlyRow != EveryRow {
		var value func(slot int) T
		o.Note("Row", o.walkRow(onlyRow, func(a *store.Array) { value = valueReader[T](a) }, func(col, slot int, edited elem.Value) bool {
			if edited != "" {
				return yield(expr.Position{Row: onlyRow, Col: col}, elem.As[T](edited))
			}
			return yield(expr.Position{Row: onlyRow, Col: col}, value(slot))
		}))
		return
	}
	a, err := o.snapshot()
	o.Note("All", err)
	defer a.Release()
	value := valueReader[T](a)
	walk(a, onlyRow, func(p expr.Position, slot int) bool { return yield(p, value(slot)) })
}

// walkRow shows begin the host array whose slots it then yields, or else an edit's value.
func (o *Object) walkRow(row int, begin func(*store.Array), yield func(col, slot int, edited elem.Value) bool) (err error) {
	var a *store.Array
	v, err := o.settle()
	if v != nil {
		a, err = v.base.onHost(asIs)
		v.release()
	} else if err == nil {
		a, err = o.snapshot()
	}
	if a == nil {
		return err
	}
	defer a.Release()
	if begin(a); v != nil {
		walkEdited(a, row, editsInRow(nil, v.byRow, row), yield)
	} else {
		walk(a, row, func(p expr.Position, slot int) bool { return yield(p.Col, slot, "") })
	}
	return nil
}

// rowValues is Iterate over one row, without a type.
func (o *Object) rowValues(row int, visit func(col int, value elem.Value)) error {
	var a *store.Array
	return o.walkRow(row, func(entries *store.Array) { a = entries }, func(col, slot int, value elem.Value) bool {
		if value == "" && a.Values != nil {
			value = elem.Value(store.Slice[byte](a.Values)[slot*a.Type.Size:][:a.Type.Size])
		}
		visit(col, cmp.Or(value, a.Uniform))
		return true
	})
}
