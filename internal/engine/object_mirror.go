package engine

import (
	"context"

	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/store"
)

// MirrorLowerTriangle adds to a matrix with no entry above its diagonal the mirror image of each entry,
// and marks it symmetric. It reports false, and changes nothing, unless the matrix is in plain compressed
// rows on an engine without a device. On an error the entries are lost.
//
// A statement would hold the half, its transpose and their sum at once. This lays out the whole directly,
// values first, and calls freed once the half's values are gone and before the whole's columns come.
func (o *Object) MirrorLowerTriangle(ctx context.Context, freed func()) (done bool, err error) {
	if err := o.mergeEdits(); err != nil || o.eng.HasDevice() || o.eng.Comm() != nil {
		return false, err
	}
	err = o.eng.once(ctx, onHost, func(s *scope) {
		half := s.read(o, asIs, asStored)
		if done = half != nil && half.Format == store.CSR && !axesOf(half).hypersparse(); !done {
			return
		}
		o.Clear()
		host := s.backend.(backend.Mirrorer)
		var values *store.Buffer
		if half.Uniform == "" {
			part := s.result(host.Mirror(&s.call, half, true))
			values = s.firstOf(part.Values, part.Type, part.N).Values
			part.Release()
			half.Values.Release()
			half.Values = nil
			freed()
		}
		whole := s.result(host.Mirror(&s.call, half, false))
		whole.Values = values.Retain()
		s.commit(o, whole)
		o.symmetric = true
	})
	return done, err
}
