package dist

// Files hold a matrix row by row, so for them each process has a band of consecutive rows.

import (
	"context"

	"github.com/warpblas/warpblas/internal/cluster/comm"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/engine"
	"github.com/warpblas/warpblas/internal/expr"
	"github.com/warpblas/warpblas/internal/fileio/snapshot"
	sr "github.com/warpblas/warpblas/semiring"
)

// Fill implements engine.Executor.
func (e *Executor) Fill(ctx context.Context, o *engine.Object, sh expr.Shape, band *engine.Object, firstRow int) error {
	return e.call(ctx, "Fill", o, func(x *run) {
		comm.Expect(x.Comm, sh.Rows, sh.Cols)
		check(o.Overwritable())
		listed := x.list(band)
		listed.row, x.loaded = shifted(listed.row, firstRow), listed.n
		x.commit(o, sh, x.place(listed, x.layoutOf(sh), nil))
	})
}

// Band implements engine.Executor. The bands have about equally many entries.
func (e *Executor) Band(ctx context.Context, o *engine.Object) (im *snapshot.Image, err error) {
	err = e.call(ctx, "Band", o, func(x *run) {
		sh := o.Shape()
		listed := x.entries(o.Term(), sh)
		keys := [2]term{listed.row, integer(0)}
		splitters := x.splitters(listed.n, keys)
		bounds := append(append([][2]int{{}}, splitters...), [2]int{sh.Rows})
		first, end := min(bounds[x.Rank][0], sh.Rows), min(bounds[x.Rank+1][0], sh.Rows)
		own := tuplesOf(x.route(listed.n, x.rangeOf(listed.n, keys, splitters), narrow(listed.row, sh.Rows), narrow(listed.col, sh.Cols), listed.value))
		own.row = shifted(own.row, -first)
		im = must(x.build(expr.MatrixShape(end-first, sh.Cols), own, nil).Image())
		im.Rows, im.Symmetric = sh.Rows, o.MarkedSymmetric()
		im.Band = &snapshot.Band{Comm: x.Comm, First: first, End: end, Degrees: func(ctx context.Context) (snapshot.Degrees, error) { return e.degrees(ctx, o) }}
		im.Band.Entries = x.sum(own.n)[0]
		for _, v := range x.toAll([]byte(im.Array.Uniform)) { // so that an empty band is stored as the others are
			if own.n == 0 && len(v) > 0 {
				im.Array.Uniform = elem.Value(v)
			}
		}
	})
	return im, err
}

func (e *Executor) degrees(ctx context.Context, o *engine.Object) (d snapshot.Degrees, err error) {
	err = e.call(ctx, "Degrees", o, func(x *run) {
		a, n := o.Term(), o.Shape().Rows
		degreesOf := func(flip bool) term {
			return x.given(x.stored(x.operand(reduceRows(intSum, transposed(ones(a), flip)))), expr.VectorShape(n))
		}
		out, in := degreesOf(false), degreesOf(!o.MarkedSymmetric())
		entries := func(t term) int { return elem.As[int](x.reduce(intSum, ones(t))) }
		d = snapshot.Degrees{
			Loops: entries(expr.NewDiagonalOf(a, 0)), Connected: entries(orElse(out, in)), Sources: entries(out),
			MinOut: elem.As[int](x.reduce(monoidOf(sr.Minimum[int]), orElse(out, integer(0)))),
			MaxOut: elem.As[int](x.reduce(highest, out)), MaxIn: elem.As[int](x.reduce(highest, in)),
		}
	})
	return d, err
}
