package engine

import (
	"fmt"
	"time"

	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/expr"
)

// Export lists o's entries in order. The rows of a vector are left out.
func Export[T any](o *Object) (rows, cols []int, values []T, err error) {
	err = o.accessWhole(func(s *scope, o *Object) {
		e := s.entriesOf(s.read(o, asIs, inOrder), o.shape.Rank)
		if o.shape.Rank == expr.MatrixRank {
			rows = collect[int](s, e.n, e.row)
		}
		cols, values = collect[int](s, e.n, e.col), collect[T](s, e.n, e.value)
	})
	return rows, cols, values, err
}

// ExportCompressed returns o as compressed rows or columns.
func ExportCompressed[T any](o *Object, byColumns bool) (offsets, indices []int, values []T, err error) {
	sh, orientation := o.shape, asIs
	if byColumns {
		sh, orientation = sh.Transposed(), transposed
	}
	if sh.Rows > store.MaxDim {
		return nil, nil, nil, expr.Errorf(errTooLarge, "%d offsets; use Tuples for so large a matrix", sh.Rows)
	}
	err = o.accessWhole(func(s *scope, o *Object) {
		a := s.sparse(s.read(o, orientation, asStored), expr.MatrixRank)
		if a == nil {
			offsets = newSlice[int](s, sh.Rows+1, true)
			return
		}
		a = s.renumber(a, sh, axes{cols: a.ColIDs})
		offsets = collect[int](s, sh.Rows+1, s.leaf(s.offsetsOf(a), elem.Int64))
		indices = collect[int](s, a.N, s.idOf(a.ColIDs, s.storedColumns(a)))
		values = collect[T](s, a.N, s.leaf(s.valuesOf(a), a.Type))
	})
	return offsets, indices, values, err
}

// ExportFull returns the values of o, row by row, if it has an entry at every position.
func ExportFull[T any](o *Object) (values []T, err error) {
	n, err := o.Count()
	if err != nil {
		return nil, err
	}
	if n != expr.SaturatingProduct(o.shape.Rows, o.shape.Cols) {
		positions := fmt.Sprint(o.shape.Cols)
		if o.shape.Rank == expr.MatrixRank {
			positions = fmt.Sprintf("%d x %d", o.shape.Rows, o.shape.Cols)
		}
		return nil, expr.Errorf(expr.ErrArgument, "only %d of the %s positions have an entry; fill the others first, or use Tuples", n, positions)
	}
	if n == 0 {
		return nil, nil
	}
	// With no entry missing, every format keeps its values in this order, but for an unsorted list.
	err = o.accessWhole(func(s *scope, o *Object) {
		if a, _ := s.nearestCopy(o, asIs); a.Values != nil && !a.Unsorted && placeOf(a.Values) == onDevice {
			values = download[T](s, n, a.Values)
			return
		}
		a := s.read(o, asIs, inOrder)
		values = collect[T](s, n, s.leaf(s.valuesOf(a), a.Type))
	})
	return values, err
}

// download copies n elements from the device straight into a slice for the user, so the host keeps no second copy.
func download[T any](s *scope, n int, from *store.Buffer) []T {
	elements, start := newSlice[T](s, n, false), time.Now()
	to := store.Borrow(elements)
	check(s.eng.device.Download(to, from))
	if s.eng.trace != nil {
		s.eng.trace(Event{Op: "download", Where: s.eng.device.Name(), Bytes: to.Size, Duration: time.Since(start)})
	}
	return elements
}

// collect evaluates a flat formula on the host's cores, into a slice for the user.
func collect[T any](s *scope, n int, root *node) []T {
	if n == 0 {
		return nil
	}
	elements := newSlice[T](s, n, false)
	check(s.backend.Update(&s.call, HostFlat(elements), backend.Formula{Root: &root.Node, Rows: 1, Cols: n, Total: true}))
	return elements
}

// newSlice is make for a length that may exceed the host's memory, where make would
// end the process. The buffer is never released, and so is left to the collector.
func newSlice[T any](s *scope, n int, zeroed bool) []T {
	return store.Slice[T](must(s.eng.host.Alloc(expr.SaturatingProduct(n, elem.Of[T]().Size), zeroed)))
}
