package dist

import (
	"errors"
	"slices"

	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/operator"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/engine"
	"github.com/warpblas/warpblas/internal/expr"
	"github.com/warpblas/warpblas/internal/host/hostmem"
)

// tuples is a list of entries, as local vectors of length n. One that lacks its row or its column does not count.
type tuples struct {
	n               int
	row, col, value term
}

func (t tuples) transposed(flip bool) tuples {
	if flip {
		t.row, t.col = t.col, t.row
	}
	return t
}

// fields returns some fields of a local object's entries, as full vectors.
func (x *run) fields(o *engine.Object, fields ...engine.Field) (columns []*engine.Object) {
	arrays := must(o.List(x.ctx, fields...))
	defer release(arrays)
	for _, a := range arrays {
		columns = append(columns, x.flat(a))
	}
	return columns
}

// list returns a local object's entries, row by row.
func (x *run) list(o *engine.Object) tuples {
	requireListable(count(o))
	return tuplesOf(x.fields(o, engine.RowField, engine.ColField, engine.ValueField))
}

func tuplesOf(columns []*engine.Object) tuples {
	return tuples{columns[0].Shape().Cols, columns[0].Term(), columns[1].Term(), columns[2].Term()}
}

func requireListable(n int) {
	if n > store.MaxDim {
		check(expr.Errorf(backend.ErrTooLarge, "one process would exchange %d entries, and the limit is %d; use more processes", n, store.MaxDim))
	}
}

// listIn returns the entries of a local term that has some layout, with their global coordinates.
func (x *run) listIn(l layout, t term) tuples {
	listed := x.list(x.eval(t, l.shape()))
	listed.row, listed.col = l.rows.indexOf(listed.row), l.cols.indexOf(listed.col)
	return listed
}

// entries returns this process's share of a global term, with global coordinates. A transpose moves nothing.
func (x *run) entries(t term, sh expr.Shape) tuples {
	if t.Kind == expr.Transpose {
		return x.entries(t.Operands[0], sh.Transposed()).transposed(true)
	}
	return x.listIn(x.layoutOf(sh), x.local(t, sh, nil))
}

// build returns the local object of shape sh that holds some tuples. join may be nil.
func (x *run) build(sh expr.Shape, t tuples, join *operator.Op) *engine.Object {
	row := x.eval(t.row, expr.VectorShape(t.n)).Term() // which gives the others their length
	return x.eval(expr.NewAssemble(sh, row, t.col, t.value, join), sh)
}

func narrow(indices term, length int) term { return cast(indices, engine.IndexType(length)) }

// place sends tuples with global coordinates to their holders, and returns this process's share. Those at one position are
// joined in the order of the processes, or if there is a key in the order of that.
func (x *run) place(t tuples, to layout, join *operator.Op, key ...term) *engine.Object {
	return x.one(func() *engine.Object {
		columns := []term{narrow(to.rows.localOf(t.row), to.rows.dimension()), narrow(to.cols.localOf(t.col), to.cols.dimension()), t.value}
		got := x.route(t.n, both(plus, to.rows.holderOf(t.row), to.cols.holderOf(t.col)), slices.Concat(columns, key)...)
		if key != nil {
			got = x.sortBy(got, len(columns))
		}
		hostmem.Reclaim(x.ctx, x.loaded)
		defer nameRepeatIn(to)
		return x.build(to.shape(), tuplesOf(got), join)
	})
}

// nameRepeatIn, deferred, gives the position in a local build's error its global coordinates.
func nameRepeatIn(l layout) {
	cause := recover()
	if failure, ok := cause.(abort); ok {
		if repeat, ok := errors.AsType[*engine.DuplicateError](failure.error); ok {
			repeat.Row, repeat.Col = l.rows.index(repeat.Row), l.cols.index(repeat.Col)
		}
	}
	if cause != nil {
		panic(cause)
	}
}

// share is place into the layout of every object, for tuples at distinct positions.
func (x *run) share(t tuples, sh expr.Shape) term { return x.place(t, x.layoutOf(sh), nil).Term() }

// copyTo sends all tuples, within an extent that every process gives alike, to some processes. It returns those that have come.
func (x *run) copyTo(t tuples, extent expr.Shape, receives func(peer int) bool) tuples {
	return tuplesOf(x.only(func() []*engine.Object { return x.send(x.columnsOf(t, extent), wholeTo(t.n, receives), false) }))
}

// columnsOf returns the rows, columns and values of some tuples as vectors, with indices that are no wider than an extent needs.
func (x *run) columnsOf(t tuples, extent expr.Shape) []*engine.Object {
	sh := expr.VectorShape(t.n)
	return []*engine.Object{x.eval(narrow(t.row, extent.Rows), sh), x.eval(narrow(t.col, extent.Cols), sh), x.eval(t.value, sh)}
}

// wholeTo gives some processes all of n elements.
func wholeTo(n int, receives func(peer int) bool) func(peer int) span {
	return func(p int) span {
		if receives(p) {
			return span{0, n}
		}
		return span{}
	}
}

// none is no tuples.
func none(t *elem.Type) tuples { return tuples{0, integer(0), integer(0), expr.NewConst(t, t.Zero())} }

// checkIndices fails unless all entries of a local term are in [0, length).
func (x *run) checkIndices(indices term, length int, what string) {
	if index := elem.As[uint64](x.do(expr.NewReduce(largest, cast(indices, elem.Uint64))).Value); index >= uint64(length) && count(x.eval(indices, indices.Shape)) > 0 {
		check(expr.Errorf(expr.ErrIndex, "%s %d is not in [0, %d)", what, int64(index), length))
	}
}
