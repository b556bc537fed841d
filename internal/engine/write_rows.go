package engine

import (
	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/store"
)

// writeRows applies w to the few rows of a sparse matrix that it can change, and copies the others. It
// reports whether there were few enough.
func (s *scope) writeRows(dst *Object, old *store.Array, w assignment) bool {
	host, ok := s.backend.(backend.Splicer)
	if !ok || old == nil || old.Format != store.CSR || axesOf(old).hypersparse() {
		return false
	}
	ids := w.changedRows(s.fewOf(old.Rows))
	if ids == nil {
		return false
	}
	root := s.written(w, s.leaf(s.onlyRows(old, dst.shape, ids), dst.typ))
	if support(root).everywhere {
		return false
	}
	band := s.renumber(s.compute(root, dst.shape), dst.shape, axes{rows: ids})
	if band == nil {
		band = &store.Array{Format: store.CSR, Type: old.Type, Uniform: old.Uniform}
	} else if band.Uniform != old.Uniform {
		old, band = s.withStoredValues(old), s.withStoredValues(band)
	}
	s.commit(dst, s.result(host.Splice(&s.call, old, band, ids)))
	return true
}

// changedRows returns rows outside which w changes nothing, if it knows fewer than limit.
func (w assignment) changedRows(limit int) (ids []int) {
	if w.rows != nil && w.rows.N < limit {
		return w.rows.Indices()
	}
	changed := w.changes()
	for _, part := range changed.parts {
		if ids = unionOfIDs(ids, part.RowIDs); part.RowIDs == nil || len(ids) >= limit {
			return nil
		}
	}
	return ids
}
