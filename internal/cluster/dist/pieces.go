package dist

// Moving the pieces of a vector along one axis of the grid.

import (
	"sort"

	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/operator"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/engine"
	"github.com/warpblas/warpblas/internal/expr"
)

// A vector travels as a bitmap once it uses one slot in denseRatio. Listing and building it would cost more.
const denseRatio = 32

func isDense(entries, slots int) bool { return entries > slots/denseRatio }

// denseVector returns the vector that has some values where present is true, and releases both.
func (x *run) denseVector(present, values *store.Array) term {
	defer release([]*store.Array{present, values})
	a := *values
	if present.Values != nil {
		a.Format, a.Present, a.N = store.Bitmap, present.Values, store.Uncounted
	} else if !elem.As[bool](present.Uniform) {
		a.N = 0
	}
	return x.keep(engine.Adopt(x.engine, a.Type, expr.VectorShape(a.Cols), &a)).Term()
}

// gather returns the pieces of a vector that make up an axis, end to end. The vector has so many entries in all.
func (x *run) gather(piece *engine.Object, along axis, entries int) term {
	if along.Pieces == 1 {
		return piece.Term()
	}
	n, member := along.dimension(), func(p int) bool { _, ok := along.pieceOf(p); return ok }
	if !isDense(entries, n) || n > store.MaxDim {
		own, _ := along.pieceOf(x.Rank)
		listed := x.list(piece)
		listed.col = shifted(listed.col, along.start(own))
		return x.build(expr.VectorShape(along.length()), x.copyTo(listed, expr.VectorShape(n), member), nil).Term()
	}
	slots := must(piece.Slots(x.ctx))
	defer release(slots)
	got := x.exchange(slots, wholeTo(piece.Shape().Cols, member), false)
	return x.denseVector(got[0][0], got[1][0])
}

// gatherTerm is gather for a piece that has yet to be computed and counted.
func (x *run) gatherTerm(piece term, along axis) term {
	own := x.piece(along.dimension())
	o := x.eval(piece, expr.VectorShape(own.length()))
	if along.Pieces == 1 {
		return o.Term()
	}
	return x.gather(o, along, x.sum(count(o))[0])
}

// fold joins the vectors that the processes have over an axis, in the order of the processes, and returns this one's piece.
func (x *run) fold(m *operator.Monoid, partial term, along axis) term {
	o, n := x.eval(partial, partial.Shape), along.dimension()
	if along.Pieces == 1 {
		return o.Term()
	}
	if n > store.MaxDim || !isDense(x.sum(count(o))[0], n*along.Pieces) {
		return x.joinAll(m.Op, x.dealLists(o, along))
	}
	return x.joinAll(m.Op, x.dealSlots(o, along))
}

// joinAll joins the parts in pairs, as a balanced tree. So one kernel serves any number of parts, and an entry is merged only a few times.
func (x *run) joinAll(op *operator.Op, parts []term) term {
	if half := len(parts) / 2; half > 0 {
		return either(op, x.stored(x.joinAll(op, parts[:half])), x.stored(x.joinAll(op, parts[half:])))
	}
	return parts[0]
}

// dealSlots sends each process on an axis its piece of a local vector, and returns what each has sent.
func (x *run) dealSlots(o *engine.Object, along axis) (parts []term) {
	slots := must(o.Slots(x.ctx))
	defer release(slots)
	got := x.exchange(slots, byPiece(along, along.start), true)
	for piece := range along.Pieces {
		p := along.First + piece*along.Step
		parts = append(parts, x.denseVector(got[0][p], got[1][p]))
	}
	return parts
}

// dealLists is dealSlots for a sparse vector. Its list is in the order of the pieces, and so needs no routing and no sort.
func (x *run) dealLists(o *engine.Object, along axis) (parts []term) {
	requireListable(count(o))
	columns := x.fields(o, engine.ColField, engine.ValueField)
	indices := x.valuesOf(columns[0])
	defer indices.Release()
	onHost, _, err := x.engine.Stage(x.ctx, false, []*store.Array{indices}, nil)
	check(err)
	defer release(onHost)
	got := x.send(columns, byPiece(along, func(piece int) int { return countBelow(onHost[0], along.start(piece)) }), true)
	own, _ := along.pieceOf(x.Rank)
	for piece := range along.Pieces {
		p := along.First + piece*along.Step
		part := tuples{got[p].Shape().Cols, integer(0), shifted(got[p].Term(), -along.start(own)), got[x.Size+p].Term()}
		parts = append(parts, x.build(expr.VectorShape(along.lengthOf(own)), part, nil).Term())
	}
	return parts
}

// byPiece gives each process on an axis the span from its piece's start to the next one's.
func byPiece(along axis, start func(piece int) int) func(peer int) span {
	return func(p int) span {
		if piece, ok := along.pieceOf(p); ok {
			return span{start(piece), start(piece + 1)}
		}
		return span{}
	}
}

// countBelow returns how many of some sorted indices on the host are less than bound.
func countBelow(indices *store.Array, bound int) int {
	return sort.Search(indices.N, func(k int) bool {
		if indices.Type == elem.Uint32 {
			return int(store.Slice[uint32](indices.Values)[k]) >= bound
		}
		return store.Slice[int](indices.Values)[k] >= bound
	})
}
