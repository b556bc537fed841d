package engine

// An object's entries as flat arrays, which a cluster sends. They stay where they are, and the caller releases them.

import (
	"context"

	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/expr"
)

// Adopt returns a new object on the buffers of an array. a may be nil.
func Adopt(eng *Engine, typ *elem.Type, sh expr.Shape, a *store.Array) *Object {
	o := NewObject(eng, typ, sh)
	if a != nil && a.N != 0 {
		where := onHost
		for _, b := range a.Buffers() {
			if *b != nil {
				where = placeOf(*b)
			}
		}
		o.lock.Lock()
		defer o.lock.Unlock()
		o.copies[where][asIs] = a.Share()
		o.used(where)
	}
	return o
}

// UniformIfEqual returns a flat array on the host as one value, if it has no other.
func UniformIfEqual(values *store.Array) *store.Array { return uniformIfEqual(values) }

// UniformValue returns the value of all of o's entries, if it is stored as one.
func (o *Object) UniformValue() elem.Value {
	o.lock.Lock()
	defer o.lock.Unlock()
	if a := o.stored(); a != nil && !o.hasEdits.Load() {
		return a.Uniform
	}
	return ""
}

// export runs body where o's entries are, and returns references to the arrays that it gives.
func (o *Object) export(ctx context.Context, body func(s *scope, a *store.Array) []*store.Array) (arrays []*store.Array, err error) {
	if err := o.mergeEdits(); err != nil {
		return nil, err
	}
	where := onHost
	slots, resident := o.footprint()
	if resident || o.eng.noFallback && o.eng.device != nil {
		where = onDevice
	}
	_, err = o.eng.perform(ctx, where, workload{"pack", slots, []*Object{o}}, func(s *scope) {
		arrays = body(s, s.read(o, asIs, asStored))
		for k, a := range arrays {
			arrays[k] = a.Share()
		}
	})
	return arrays, err
}

// Field is a column of the list of an object's entries.
type Field uint8

// The fields. A vector's indices are its columns.
const (
	RowField Field = iota
	ColField
	ValueField
)

// IndexType is that of the indices on an axis.
func IndexType(length int) *elem.Type {
	if length > store.MaxDim {
		return elem.Int64
	}
	return elem.Uint32
}

// List returns some fields of o's entries, row by row.
func (o *Object) List(ctx context.Context, fields ...Field) ([]*store.Array, error) {
	types := [...]*elem.Type{IndexType(o.shape.Rows), IndexType(o.shape.Cols), o.typ}
	return o.export(ctx, func(s *scope, a *store.Array) (listed []*store.Array) {
		a = s.gapless(a, o.shape.Rank)
		for _, f := range fields {
			switch {
			case a == nil:
				listed = append(listed, UniformFlat(types[f], 0, ""))
			case f == ValueField:
				listed = append(listed, s.valuesOf(a))
			case f == ColField && !a.Dense() && a.ColIDs == nil && types[f] == elem.Uint32:
				listed = append(listed, s.firstOf(a.Indices, elem.Uint32, a.N))
			default:
				listed = append(listed, s.flatten(a.N, s.cast(s.coordinateOfSlots(a, f), types[f])))
			}
		}
		return listed
	})
}

// Slots returns whether each position of a vector has an entry, and its value if so. The values of an empty one are neither stored nor Uniform.
func (o *Object) Slots(ctx context.Context) ([]*store.Array, error) {
	n := o.shape.Cols
	return o.export(ctx, func(s *scope, a *store.Array) []*store.Array {
		if a == nil {
			return []*store.Array{UniformFlat(elem.Bool, n, elem.Bool.Zero()), UniformFlat(o.typ, n, "")}
		}
		if a = s.dense(s.renumber(a, o.shape, axes{})); a.Format == store.Full {
			return []*store.Array{UniformFlat(elem.Bool, n, trueValue), s.valuesOf(a)}
		}
		return []*store.Array{s.firstOf(a.Present, elem.Bool, n), s.valuesOf(a)}
	})
}

// Stage readies a transfer. It returns the flat arrays with stored values, followed by new ones like each of those in room.
// All are on the host, or all on the device if that is wanted and has the memory.
func (e *Engine) Stage(ctx context.Context, wantDevice bool, flats, room []*store.Array) (staged []*store.Array, isOnDevice bool, err error) {
	where, work := onHost, 0
	if wantDevice {
		where = onDevice
	}
	for _, a := range append(flats[:len(flats):len(flats)], room...) {
		work += a.N
	}
	_, err = e.perform(ctx, where, workload{"pack", work, nil}, func(s *scope) {
		staged, isOnDevice = nil, s.place == onDevice
		for _, a := range flats {
			if a.Values == nil && a.Uniform == "" {
				a = UniformFlat(a.Type, a.N, a.Type.Zero())
			}
			if a.N > 0 {
				a = s.withStoredValues(s.bring(a, s.place))
			}
			staged = append(staged, a)
		}
		for _, a := range room {
			if a.N > 0 {
				a = s.keep(flatArray(a.Type, must(s.backend.Alloc(expr.SaturatingProduct(a.N, a.Type.Size), false))))
			}
			staged = append(staged, a)
		}
		for k, a := range staged {
			staged[k] = a.Share()
		}
	})
	return staged, isOnDevice, err
}

// Partition calls that of backend.Partitioner on the host. The arrays must not be empty.
func (e *Engine) Partition(ctx context.Context, keys, a *store.Array, parts int) (sorted *store.Array, starts []int, err error) {
	_, err = e.perform(ctx, onHost, workload{"pack", a.N, nil}, func(s *scope) {
		var err error
		sorted, starts, err = s.backend.(backend.Partitioner).Partition(&s.call, s.withStoredValues(keys), a, parts)
		check(err)
	})
	return sorted, starts, err
}

// Streamer returns the device, if other libraries can queue work on it.
func (e *Engine) Streamer() backend.Streamer {
	if s, ok := e.device.(backend.Streamer); ok && s.HasStream() {
		return s
	}
	return nil
}
