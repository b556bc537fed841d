package engine

// Merging an overlay with its base, into a new object: all of it for a fold, or only the edited rows.

import (
	"context"
	"errors"
	"slices"

	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/expr"
)

// list returns the edits, with those of a log in their place.
func (v *overlay) list(log map[expr.Position]elem.Value) []edit {
	edits := make([]edit, 0, v.byRow.Len()+len(log))
	v.byRow.Ascend(func(e edit) bool {
		if _, replaced := log[e.Position]; !replaced {
			edits = append(edits, e)
		}
		return true
	})
	for p, value := range log {
		edits = append(edits, edit{p, value})
	}
	return edits
}

func oriented(sh expr.Shape, orientation int) expr.Shape {
	if orientation == transposed {
		return sh.Transposed()
	}
	return sh
}

// merged returns the matrix of shape sh, or its transpose, with some edits applied.
func (b *base) merged(where place, sh expr.Shape, edits []edit, orientation int) (*Object, error) {
	if orientation == transposed {
		edits = slices.Clone(edits)
		for k, e := range edits {
			edits[k] = e.transposed()
		}
	}
	return b.derive(where, oriented(sh, orientation), func(s *scope, o *Object) {
		s.commitEdited(o, s.read(b.Object, orientation, asStored), oriented(b.shape, orientation), edits)
	})
}

// editedOnDevice returns a matrix with only r's rows, edited. It renumbers them from 0 in r.edits and merges them so,
// which spares sending an offset for every row of the matrix.
func (b *base) editedOnDevice(sh expr.Shape, r rowEdits, orientation int) (*Object, error) {
	for k := range r.rows {
		for i := r.starts[k]; i < r.starts[k+1]; i++ {
			r.edits[i].Row = k
		}
	}
	own, sh := oriented(b.shape, orientation), oriented(sh, orientation)
	band, err := b.derive(onDevice, expr.MatrixShape(len(r.rows), sh.Cols), func(s *scope, o *Object) {
		old, _ := slices.BinarySearch(r.rows, own.Rows)
		a := s.onlyRows(s.read(b.Object, orientation, asStored), own, r.rows[:old])
		if a != nil {
			a = withIDs(s.share(a), axes{cols: a.ColIDs})
		}
		s.commitEdited(o, a, expr.MatrixShape(old, own.Cols), r.edits)
	})
	if err != nil {
		return nil, err
	}
	defer band.Free()
	return b.derive(onDevice, sh, func(s *scope, o *Object) {
		a := s.renumber(s.sparse(s.read(band, asIs, asStored), expr.MatrixRank), band.shape, axes{})
		if a != nil {
			a = s.renumber(withIDs(s.share(a), axes{rows: r.rows}), sh, axes{})
		}
		s.commit(o, a)
	})
}

// derive returns a new object that fill has written.
func (b *base) derive(where place, sh expr.Shape, fill func(*scope, *Object)) (*Object, error) {
	o := NewObject(b.eng, b.typ, sh)
	slots, _ := b.footprint()
	_, err := b.eng.perform(context.Background(), where, workload{"SetAt", slots, []*Object{b.Object, o}}, func(s *scope) { fill(s, o) })
	if err != nil {
		o.Free()
	}
	return o, err
}

// commitEdited gives a new object the entries of an array, whose shape may be smaller, and applies edits.
func (s *scope) commitEdited(o *Object, a *store.Array, sh expr.Shape, edits []edit) {
	if sh != o.shape {
		a = s.embedSparse(o.shape, tileAt(a, sh, 0, 0))
	}
	s.commit(o, a)
	if s.wrote = false; len(edits) > 0 { // o is new, so all this can still be run again
		s.writeEdits(o, edits)
	}
}

// fold returns a new object with all entries. It has a copy in each place and orientation in which the base has one.
func (v *overlay) fold(sh expr.Shape, log map[expr.Position]elem.Value) (*Object, error) {
	b, edits := v.base, v.list(log)
	first := b.placeForEdits()
	folded, err := b.merged(first, sh, edits, asIs)
	if err != nil {
		return nil, err
	}
	folded.symmetric = v.symmetric(sh) && isMirrored(log)
	b.lock.Lock()
	copies := b.copies
	b.lock.Unlock()
	for where := range onDevice + 1 {
		for orientation, a := range copies[where] {
			if a == nil || where == first && orientation == asIs {
				continue
			}
			other, err := b.merged(where, sh, edits, orientation)
			if err == nil {
				err = folded.access(onHost, func(s *scope) {
					if a, _ := s.nearestCopy(other, asIs); a != nil && !a.Dense() {
						folded.adopt(s.placeOfArray(a), orientation, a)
					}
				})
				other.Free()
			}
			if err != nil && !errors.Is(err, backend.ErrOutOfMemory) { // a spare copy can be made again later
				folded.Free()
				return nil, err
			}
		}
	}
	return folded, nil
}
