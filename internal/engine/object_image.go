package engine

import (
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/expr"
	"github.com/warpblas/warpblas/internal/fileio/snapshot"
)

// Image returns o's entries on the host, without a copy if they are there. The caller releases its Array.
func (o *Object) Image() (*snapshot.Image, error) {
	im := &snapshot.Image{Rows: o.shape.Rows, Cols: o.shape.Cols, Vector: o.shape.Rank == expr.VectorRank, Weighted: true}
	err := o.accessWhole(func(s *scope, o *Object) {
		a := s.read(o, asIs, inOrder)
		if a != nil && a.Format == store.Bitmap {
			a = s.sparse(a, o.shape.Rank)
		}
		if a == nil {
			a = &store.Array{Format: store.CSR, Type: o.typ}
		}
		if im.Array = a.Share(); a.Format == store.List {
			im.Array.Format, im.Array.Offsets = store.CSR, store.Own([]int64{0, int64(a.N)})
		}
	})
	im.Symmetric = o.MarkedSymmetric()
	return im, err
}

// Restore replaces o's shape and entries by an image's, whose Array it takes over.
func (o *Object) Restore(im *snapshot.Image) error {
	a, sh := im.Array, expr.MatrixShape(im.Rows, im.Cols)
	if im.Vector {
		sh = expr.VectorShape(im.Cols)
	}
	if c := o.eng.Comm(); c != nil && o.self.Err == nil {
		if band := im.Band; band != nil {
			own := *im
			own.Rows, own.Band = band.End-band.First, nil
			return o.restoreBands(sh, &own, band.First)
		} else if !c.IsRoot() { // the first process's image counts
			a.Release()
			im.Array = &store.Array{Format: store.CSR, Type: a.Type}
		}
		return o.restoreBands(sh, im, 0)
	}
	return o.access(onHost, func(s *scope) {
		s.keep(a)
		check(o.dead)
		sameStruct := !a.Type.IsScalar() && !o.typ.IsScalar() && a.Type.Size == o.typ.Size
		switch {
		case sh.Rank != o.shape.Rank:
			check(expr.Errorf(expr.ErrShape, "the data is of %v", sh))
		case a.Type != o.typ && !sameStruct:
			check(expr.Errorf(expr.ErrArgument, "the data's elements are %v of %d bytes, not %v", a.Type.Kind, a.Type.Size, o.typ))
		case o.borrowed:
			check(errBorrowed)
		}
		if a.Type = o.typ; im.Vector && a.Format == store.CSR {
			a.Offsets.Release()
			a.Format, a.Offsets = store.List, nil
		}
		o.reshape(sh)
		s.commit(o, a)
		o.symmetric = im.Symmetric
	})
}
