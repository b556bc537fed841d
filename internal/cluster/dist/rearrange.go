package dist

// The terms that move entries and compute no values.

import (
	"github.com/warpblas/warpblas/internal/cluster/comm"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/operator"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/engine"
	"github.com/warpblas/warpblas/internal/expr"
)

func (x *run) rearranged(t term) term {
	switch row, col := expr.DiagonalStart(t.K); t.Kind {
	case expr.Transpose:
		return x.transpose(t)
	case expr.Build:
		return x.fromTuples(t)
	case expr.Assemble:
		return x.assemble(t)
	case expr.Extract:
		return x.extract(t.Operands[0], t.Part)
	case expr.Gather:
		return x.lookUp(t.Operands[0], t.Operands[1])
	case expr.Scatter:
		return x.scatter(t)
	case expr.Concat:
		return x.concatenate(t)
	case expr.FromDiagonal:
		e := x.entries(t.Operands[0], t.Operands[0].Shape)
		e.row, e.col = shifted(e.col, row), shifted(e.col, col)
		return x.share(e, t.Shape)
	case expr.DiagonalOf:
		a := t.Operands[0]
		l := x.layoutOf(a.Shape)
		e := x.listIn(l, where(x.operand(a), both(equal, both(minus, l.cols.indexOf(colOf), l.rows.indexOf(rowOf)), integer(t.K))))
		e.row, e.col = integer(0), shifted(e.col, -col)
		return x.share(e, t.Shape)
	}
	return x.listing(t)
}

// fromTuples takes this process's part of tuples that all have, or its own.
func (x *run) fromTuples(t term) term {
	lo, hi := 0, t.Tuples.Values.N
	if !t.Tuples.Shares {
		comm.Expect(x.Comm, hi)
		lo, hi = x.Share(hi)
	}
	part := func(a *store.Array) *store.Array {
		b := engine.UniformFlat(a.Type, hi-lo, a.Uniform)
		if a.Values != nil {
			b.Values = store.Own(store.Slice[byte](a.Values)[lo*a.Type.Size : hi*a.Type.Size])
		}
		return b
	}
	e := tuples{hi - lo, integer(0), x.flat(part(t.Tuples.Cols)).Term(), x.flat(engine.UniformIfEqual(part(t.Tuples.Values))).Term()}
	if t.Tuples.Rows != nil {
		e.row = x.flat(part(t.Tuples.Rows)).Term()
	}
	x.checkTuples(e, t.Shape)
	x.loaded = e.n
	return x.place(e, x.layoutOf(t.Shape), t.Op).Term()
}

func (x *run) checkTuples(e tuples, sh expr.Shape) {
	if sh.Rank == expr.VectorRank {
		x.checkIndices(e.col, sh.Cols, "index")
		return
	}
	x.checkIndices(e.row, sh.Rows, "row")
	x.checkIndices(e.col, sh.Cols, "column")
}

// complete returns the places at which some global vectors of length n all have an entry, and their values there.
func (x *run) complete(n int, vectors ...term) (count int, places term, values []term) {
	sh, all := expr.VectorShape(n), everywhere
	for _, v := range vectors {
		local := x.local(v, sh, nil)
		all, values = masked(all, local), append(values, local)
	}
	listed := x.listIn(x.layoutOf(sh), all)
	for k, v := range values {
		values[k] = x.fields(x.eval(masked(v, all), x.ShareShape(sh)), engine.ValueField)[0].Term()
	}
	return listed.n, listed.col, values
}

func (x *run) assemble(t term) term {
	n, places, fields := x.complete(t.K, t.Operands...)
	e := tuples{n, fields[0], fields[1], fields[2]}
	if x.checkTuples(e, t.Shape); t.Op == nil {
		return x.share(e, t.Shape)
	}
	return x.place(e, x.layoutOf(t.Shape), t.Op, narrow(places, t.K)).Term()
}

// scatter joins what this process has for each index before sending it, so that a popular one is no bottleneck.
func (x *run) scatter(t term) term {
	indices, sh := t.Operands[0], t.Operands[0].Shape
	joined := expr.NewScatter(t.Monoid, t.Shape.Cols, x.eval(x.operand(indices), x.ShareShape(sh)).Term(), x.local(t.Operands[1], sh, nil))
	return x.place(x.list(x.eval(joined, t.Shape)), x.layoutOf(t.Shape), t.Monoid.Op).Term()
}

// lookUp is Gather. A process answers for its own indices, and asks once for each distinct other one.
func (x *run) lookUp(u, indices term) term {
	n, values, sh := u.Shape.Cols, x.operand(u), x.ShareShape(indices.Shape)
	values, at := x.eval(values, x.ShareShape(u.Shape)).Term(), x.eval(x.operand(indices), sh).Term()
	x.checkIndices(at, n, "index")
	piece := x.piece(n)
	return x.one(func() *engine.Object {
		foreign := x.eval(where(at, both(notEqual, piece.holderOf(at), integer(x.Rank))), sh)
		listed := foreign.Term()
		if sh.Rank == expr.MatrixRank {
			listed = x.fields(foreign, engine.ValueField)[0].Term()
		}
		wanted := x.list(x.eval(expr.NewScatter(operator.Any(elem.Bool), n, listed, everywhere), u.Shape))
		asked := x.route(wanted.n, piece.holderOf(wanted.col), wanted.col, constant(uint32(x.Rank)))
		found := x.stored(expr.NewGather(values, piece.localOf(asked[0].Term())))
		got := x.route(found.Shape.Cols, masked(asked[1].Term(), found), asked[0].Term(), found)
		answers := x.build(u.Shape, tuples{got[0].Shape().Cols, integer(0), got[0].Term(), got[1].Term()}, nil)
		return x.eval(orElse(expr.NewGather(answers.Term(), foreign.Term()), expr.NewGather(values, piece.localOf(outside(at, foreign.Term())))), sh)
	}).Term()
}

func (x *run) concatenate(t term) term {
	total := x.empty(t.Type, x.ShareShape(t.Shape))
	for k, tile := range t.Operands {
		e := x.entries(tile, tile.Shape)
		e.row, e.col = shifted(e.row, t.Corners[k].Row), shifted(e.col, t.Corners[k].Col)
		x.do(expr.NewSet(total.Term(), expr.Target{HasAccum: true, Accum: operator.First(t.Type, t.Type)}, x.share(e, t.Shape)))
	}
	return total.Term()
}

// longestListed is the longest range that is worth listing, so that only its rows are read.
const longestListed = 1 << 12

// pick returns the local indices to extract for a set, and what gives each of the results its place in the set, if it has one.
func (x *run) pick(along axis, set expr.IndexSet) (expr.Indices, func(term) term) {
	x.expectSet(set)
	switch {
	case set.Whole():
		return expr.Indices{}, along.indexOf
	case set.List == nil && set.N > longestListed:
		return expr.Indices{}, func(local term) term { return placeIn(set, along.indexOf(local)) }
	}
	own, places := along.own(set)
	return expr.List(own), func(k term) term { return expr.NewGather(x.ints(places), k) }
}

// own returns the local indices that a set picks, and their places in it.
func (a axis) own(set expr.IndexSet) (indices, places []int) {
	for k, i := range set.Indices() {
		if holder, local := a.locate(i); holder == a.First {
			indices, places = append(indices, local), append(places, k)
		}
	}
	return indices, places
}

func (x *run) expectSet(set expr.IndexSet) {
	comm.Expect(x.Comm, set.Start, set.Step, set.N)
	comm.Expect(x.Comm, set.List...)
}

// placeIn is the k at which a range picks each index, with no entry if there is none.
func placeIn(set expr.IndexSet, index term) term {
	distance := shifted(index, -set.Start)
	k := both(div, distance, integer(set.Step))
	within := both(and, both(atMost, integer(0), k), both(less, k, integer(set.N)))
	return where(k, both(and, within, both(equal, both(times, k, integer(set.Step)), distance)))
}

func (x *run) extract(t term, p expr.Part) term {
	l := x.layoutOf(p.Whole)
	rows, rowPlace := x.pick(l.rows, p.Rows)
	cols, colPlace := x.pick(l.cols, p.Cols)
	picked := expr.NewExtract(x.eval(x.operand(t), l.shape()).Term(), []expr.Indices{rows, cols}[expr.MatrixRank-l.rank:]...)
	e := x.list(x.eval(picked, picked.Shape))
	e.row, e.col = rowPlace(e.row), colPlace(e.col)
	return x.share(e.transposed(p.IsColumn()), p.Shape())
}

func (x *run) split(st *expr.Statement) (tiles []*engine.Object) {
	a := x.given(x.stored(x.operand(st.Source)), st.Source.Shape)
	var shapes []expr.Shape
	var shares []term
	for _, rows := range st.Heights {
		for _, cols := range st.Widths {
			tile := expr.NewExtract(a, rows, cols)
			shapes, shares = append(shapes, tile.Shape), append(shares, x.operand(tile))
		}
	}
	x.agree()
	for k, sh := range shapes {
		tiles = append(tiles, engine.NewObject(x.owner, a.Type, sh))
		tiles[k].Written(sh, detached(x.eval(shares[k], sh)))
	}
	return tiles
}

func (x *run) resize(st *expr.Statement) {
	comm.Expect(x.Comm, st.Shape.Rows, st.Shape.Cols)
	e := x.entries(st.Source, st.Source.Shape)
	e.row, e.col = where(e.row, both(less, e.row, integer(st.Shape.Rows))), where(e.col, both(less, e.col, integer(st.Shape.Cols)))
	x.commit(x.object(st.Source), st.Shape, x.place(e, x.layoutOf(st.Shape), nil))
}
