package dist

import (
	"github.com/warpblas/warpblas/internal/cluster/comm"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/operator"
	"github.com/warpblas/warpblas/internal/engine"
	"github.com/warpblas/warpblas/internal/expr"
)

// commit makes a local object the share of dst, once every process has its own.
func (x *run) commit(dst *engine.Object, sh expr.Shape, share *engine.Object) {
	x.agree()
	dst.Written(sh, detached(share))
}

// commitBoth is commit for a statement's two optional outputs.
func (x *run) commitBoth(st *expr.Statement, sh expr.Shape, results ...term) {
	var shares [len(st.Outputs)]*engine.Object
	for k, output := range st.Outputs {
		if output != nil {
			check(x.object(output).Overwritable())
			shares[k] = x.eval(results[k], x.ShareShape(sh))
		}
	}
	x.agree()
	for k, share := range shares {
		if share != nil {
			x.object(st.Outputs[k]).Written(sh, detached(share))
		}
	}
}

func (x *run) set(st *expr.Statement) {
	sh := st.Outputs[0].Shape
	mask := x.localMask(st.Mask, sh)
	x.write(st, expr.Target{Mask: mask, Replace: st.Replace, HasAccum: st.Op != nil, Accum: st.Op}, x.local(st.Source, sh, &mask))
}

// write assigns a local term to the share of a statement's destination. If that fails in any process, the destination is unchanged
// in all. The exception is a vector whose old entries count: it is written in place, so that a small change costs little, and becomes invalid.
func (x *run) write(st *expr.Statement, how expr.Target, source term) {
	dst := x.object(st.Outputs[0])
	comm.Expect(x.Comm, st.Replace)
	if keepsOld := how.HasAccum || !how.Replace && (how.Mask.Source != nil || how.Mask.Complement); !keepsOld {
		check(dst.Overwritable())
		share := x.empty(source.Type, x.ShareShape(dst.Shape()))
		x.do(expr.NewSet(share.Term(), how, source))
		x.commit(dst, dst.Shape(), share)
		return
	}
	share := must(dst.Share())
	if dst.Shape().Rank == expr.MatrixRank {
		share = x.keep(detached(share))
		x.do(expr.NewSet(share.Term(), how, source))
		x.commit(dst, dst.Shape(), share)
		return
	}
	x.agree()
	x.inPlace = dst
	x.do(expr.NewSet(share.Term(), how, source))
	x.agree()
	x.inPlace = nil
	dst.Written(dst.Shape(), share)
}

// assign is the assignment to a part. The source and any mask of the part's shape first move to their places in the whole.
func (x *run) assign(st *expr.Statement) {
	p, source, mask, covered := st.Part, st.Source, st.Mask, everywhere
	if st.MaskPart == nil || mask.Source == nil || mask.Source.Kind == expr.Const {
		mask = x.localMask(mask, p.Whole)
	} else {
		mask = expr.Mask{Source: x.embed(selection(mask), *st.MaskPart), Complement: mask.Complement}
	}
	if st.MaskPart != nil {
		covered = x.inside(*st.MaskPart)
	}
	if source.Kind == expr.Const && mask.Source != nil && !mask.Complement {
		source = x.local(source, p.Whole, nil) // the mask bounds the work, however large the part is
	} else {
		source = x.embed(source, p)
	}
	allowed := expr.NewMasked(x.inside(p), mask)
	if !st.Replace {
		x.write(st, expr.Target{Mask: expr.Mask{Source: allowed}, HasAccum: st.Op != nil, Accum: st.Op}, source)
		return
	}
	old := x.operand(st.Outputs[0])
	if st.Op != nil {
		source = either(st.Op, old, source)
	}
	mask.Complement = !mask.Complement
	x.write(st, expr.Target{}, outside(orElse(expr.NewMasked(source, expr.Mask{Source: allowed}), outside(old, allowed)), expr.NewMasked(covered, mask)))
}

// embed returns the share of a whole that has the entries of a global term in a part. Of an index that repeats, the last counts.
func (x *run) embed(t term, p expr.Part) term {
	if p.Rows.Whole() && p.Cols.Whole() && p.Shape() == p.Whole {
		return x.local(t, p.Whole, nil)
	}
	e := x.entries(t, p.Shape()).transposed(p.IsColumn())
	e.row, e.col = x.picked(p.Rows, e.row), x.picked(p.Cols, e.col)
	return x.share(e, p.Whole)
}

// picked is the index that a set picks at each place k, unless it picks that again later.
func (x *run) picked(set expr.IndexSet, k term) term {
	if set.List == nil {
		return shifted(both(times, k, integer(set.Step)), set.Start)
	}
	index := expr.NewGather(x.ints(set.List), k)
	if !set.Shuffled {
		return index
	}
	list := x.ints(set.List)
	last := expr.NewGather(expr.NewScatter(highest, set.Length, list, masked(colOf, list)), list)
	return where(index, both(equal, expr.NewGather(x.stored(last), k), k))
}

// inside has an entry at each local position of a part.
func (x *run) inside(p expr.Part) term {
	l := x.layoutOf(p.Whole)
	onAxis := func(along axis, set expr.IndexSet, coordinate term) term {
		x.expectSet(set)
		switch {
		case set.Whole():
			return everywhere
		case set.List == nil:
			return placeIn(set, along.indexOf(coordinate))
		}
		own, _ := along.own(set)
		v := x.stored(expr.NewScatter(operator.Any(elem.Bool), along.length(), x.ints(own), everywhere))
		if l.rank == expr.VectorRank {
			return v
		}
		return expr.NewBroadcast("Assign", v, coordinate == colOf)
	}
	return masked(masked(everywhere, onAxis(l.rows, p.Rows, rowOf)), onAxis(l.cols, p.Cols, colOf))
}
