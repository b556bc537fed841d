package dist

import (
	"cmp"
	"context"
	"unsafe"

	"github.com/warpblas/warpblas/internal/cluster/comm"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/operator"
	"github.com/warpblas/warpblas/internal/engine"
	"github.com/warpblas/warpblas/internal/expr"
)

// Execute implements engine.Executor.
func (e *Executor) Execute(ctx context.Context, st *expr.Statement, result *engine.Result) error {
	if st.Verb == expr.Advance {
		return nil // it takes no step, and so every step runs as statements
	}
	return e.call(ctx, st.Name, st.Object, func(x *run) {
		comm.Expect(x.Comm, int(st.Verb), st.K)
		switch x.expectOps(st.Op, st.Monoid); st.Verb {
		case expr.Set:
			x.set(st)
		case expr.Assign:
			x.assign(st)
		case expr.Reduce:
			result.Value = cmp.Or(x.reduce(st.Monoid, st.Source), st.Monoid.Identity)
		case expr.Equal:
			result.Value = elem.ValueOf(x.equal(st))
		case expr.Sort:
			x.sort(st)
		case expr.TopK:
			*result = x.topK(st)
		case expr.Nearest:
			x.nearest(st)
		case expr.Split:
			result.Objects = x.split(st)
		case expr.Resize:
			x.resize(st)
		}
	})
}

// reduce joins a global term's entries, process by process. It returns the empty Value if there are none.
func (x *run) reduce(m *operator.Monoid, t term) (total elem.Value) {
	join := func(v elem.Value) {
		if total != "" && v != "" {
			v = m.Eval(total, v)
		}
		total = cmp.Or(v, total)
	}
	add := func(part term) {
		if result := x.do(expr.NewReduce(m, part)); !result.Empty {
			join(result.Value)
		}
	}
	if t.Kind == expr.Masked && t.Operands[0].ReducesItself(m) { // so the product is never stored
		mask := x.localMask(t.Mask, t.Shape)
		x.summa(withIndexAsValue(t.Operands[0]), &mask, add)
	} else {
		add(x.shaped(t))
	}
	parts := x.toAll([]byte(total))
	total = ""
	for _, part := range parts {
		join(elem.Value(part))
	}
	return total
}

// shaped is operand for a statement that has no destination, and so needs a term with a shape and an object.
func (x *run) shaped(t term) term {
	local := x.operand(t)
	if local.Object == nil || !local.Shape.Known() {
		return x.eval(local, x.ShareShape(t.Shape)).Term()
	}
	return local
}

func (x *run) equal(st *expr.Statement) bool {
	differs := 1
	if st.Source.Shape == st.Other.Shape && elem.As[bool](x.do(expr.NewEqual(st.Op, x.shaped(st.Source), x.shaped(st.Other))).Value) {
		differs = 0
	}
	return x.sum(differs)[0] == 0
}

// Count implements engine.Executor.
func (e *Executor) Count(o *engine.Object) (n int, err error) {
	err = e.call(context.Background(), "NVals", o, func(x *run) { n = x.sum(count(must(o.Share())))[0] })
	return n, err
}

// At implements engine.Executor.
func (e *Executor) At(o *engine.Object, p expr.Position) (v elem.Value, err error) {
	err = e.call(context.Background(), "At", o, func(x *run) {
		comm.Expect(x.Comm, p)
		var own []byte
		if local, holds := x.Locate(o.Shape(), p); holds {
			share, room := must(o.Share()), make([]byte, o.Term().Type.Size)
			if share.At(local, unsafe.Pointer(&room[0])) {
				own = room
			}
			check(share.Err())
		}
		for _, data := range x.toAll(own) {
			v = cmp.Or(v, elem.Value(data))
		}
	})
	return v, err
}

// Gather implements engine.Executor.
func (e *Executor) Gather(t *expr.Term) (all *engine.Object, err error) {
	err = e.call(context.Background(), "Tuples", t.Object, func(x *run) {
		all = detached(x.build(t.Shape, x.copyTo(x.entries(t, t.Shape), t.Shape, func(int) bool { return true }), nil))
	})
	return all, err
}
