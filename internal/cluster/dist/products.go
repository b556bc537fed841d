package dist

import (
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/operator"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/engine"
	"github.com/warpblas/warpblas/internal/expr"
)

// A product pulls once a push would meet one entry in pushRatio, or in earlyExitRatio under a mask, as on one machine.
const pushRatio, earlyExitRatio = 4, 20

func (x *run) reduceRows(t term) term {
	a := x.view(t.Operands[0])
	a.flip = a.flip && a.symmetric == nil
	rows, _ := x.axes(a)
	return x.fold(t.Monoid, with(t, a.term()), rows)
}

func (x *run) vectorProduct(t term, mask *expr.Mask) term {
	matrix, vector, vectorFirst := t.Operands[0], t.Operands[1], t.Operands[0].Shape.Rank == expr.VectorRank
	if vectorFirst {
		matrix, vector = vector, matrix
	}
	a, local := x.view(matrix), x.operand(vector)
	u := x.eval(local, x.ShareShape(vector.Shape))
	entries, large := x.weigh(u, a, mask != nil && (t.Monoid.IsAny() || t.Monoid.Terminal != ""), vector.Shape.Cols)
	// A symmetric matrix may be read either way. Pushes and pulls then both go along stored rows, and need no transpose.
	direction := expr.Cheaper
	if a.symmetric != nil {
		if a.flip, direction = vectorFirst == large, expr.Pushing; large {
			direction = expr.Pulling
		}
	}
	out, in := x.axes(a)
	var product term
	if vectorFirst {
		out, in = in, out
		product = with(t, x.gather(u, in, entries), a.term())
	} else {
		product = with(t, a.term(), x.gather(u, in, entries))
	}
	product.Direction = direction
	if mask != nil && out.Pieces == 1 {
		product = expr.NewMasked(product, *mask)
	} else if mask != nil && large && t.Shape.Cols <= store.MaxDim {
		product = expr.NewMasked(product, expr.Mask{Source: x.gatherTerm(selection(*mask), out), Complement: mask.Complement})
	}
	return x.fold(t.Monoid, product, out)
}

// weigh returns the entries of a product's vector, of length n, and whether the product is large enough to pull and to be worth a mask.
func (x *run) weigh(u *engine.Object, a view, endsEarly bool, n int) (entries int, large bool) {
	if a.symmetric == nil {
		entries = x.sum(count(u))[0]
		return entries, isDense(entries, n)
	}
	share := must(a.symmetric.Share())
	degrees := x.kept(a.symmetric, "degrees", func() term { return x.fold(intSum, reduceRows(intSum, ones(share.Term())), x.rows(n)) })
	fanout, ratio := count(share), pushRatio
	if count(u) <= u.Shape().Cols/pushRatio {
		fanout = elem.As[int](x.do(expr.NewReduce(intSum, masked(degrees, u.Term()))).Value)
	}
	if endsEarly {
		ratio = earlyExitRatio
	}
	totals := x.sum(count(u), fanout, count(share))
	return totals[0], totals[1] > totals[2]/ratio && n <= store.MaxDim
}

// kronecker multiplies this process's block of the left operand by each process's of the right in turn.
func (x *run) kronecker(t term) term {
	left, right := t.Operands[0], t.Operands[1]
	a, b, from := x.stored(x.operand(left)), x.entries(right, right.Shape), x.layoutOf(left.Shape)
	total := x.empty(t.Type, x.ShareShape(t.Shape))
	widened := func(along axis, index term, tile int) term {
		outer := both(div, cast(index, elem.Int64), integer(tile))
		return both(plus, cast(index, elem.Int64), both(times, both(minus, along.indexOf(outer), outer), integer(tile)))
	}
	x.inTurn(b, right.Shape, func(_ int, got tuples) {
		product := with(t, a, x.build(right.Shape, got, nil).Term())
		listed := x.list(x.eval(product, product.Shape))
		listed.row, listed.col = widened(from.rows, listed.row, right.Shape.Rows), widened(from.cols, listed.col, right.Shape.Cols)
		x.do(expr.NewSet(total.Term(), expr.Target{HasAccum: true, Accum: operator.First(t.Type, t.Type)}, x.share(listed, t.Shape)))
	})
	return total.Term()
}

// inTurn shows every process the tuples of each, and then frees whatever visit has made.
func (x *run) inTurn(own tuples, extent expr.Shape, visit func(process int, got tuples)) {
	for p := range x.Size {
		x.only(func() []*engine.Object {
			sent := none(own.value.Type)
			if p == x.Rank {
				sent = own
			}
			visit(p, x.copyTo(sent, extent, func(int) bool { return true }))
			return nil
		})
	}
}
