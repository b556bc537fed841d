package dist

import (
	"github.com/warpblas/warpblas/internal/cluster/comm"
	"github.com/warpblas/warpblas/internal/core/opcode"
	"github.com/warpblas/warpblas/internal/core/operator"
	"github.com/warpblas/warpblas/internal/engine"
	"github.com/warpblas/warpblas/internal/expr"
)

// use is a global term in its context.
type use struct {
	term  term
	shape expr.Shape
	mask  *expr.Mask
}

// local returns this process's share of a global term that takes the shape sh. It does the exchanges that this needs, and leaves
// element-wise work for the local engine to fuse. mask, if set, is local, and the entries that it forbids may be left out.
func (x *run) local(t term, sh expr.Shape, mask *expr.Mask) term {
	check(t.Err)
	if mask != nil && (mask.Source == nil || !takesMask(t)) {
		mask = nil
	}
	key := use{t, sh, mask}
	if x.known[key] == nil {
		x.expect(t, sh)
		x.known[key] = x.localKind(t, sh, mask)
	}
	return x.known[key]
}

// takesMask reports whether t is costly to compute where it is not wanted, or only converts or filters a term that is.
func takesMask(t term) bool {
	for range 2 {
		if t.Kind == expr.Cast || t.Kind == expr.Select {
			t = t.Operands[0]
		}
	}
	return t.Kind == expr.Product || t.Kind == expr.ModeRows
}

// expect makes a term part of what the processes compare.
func (x *run) expect(t term, sh expr.Shape) {
	comm.Expect(x.Comm, int(t.Kind), int(t.Type.Kind), t.Type.Size, sh.Rows, sh.Cols, t.K)
	x.expectOps(t.Op, t.Monoid)
	if t.Type.IsScalar() { // a struct's padding may differ
		comm.Expect(x.Comm, []byte(t.Value)...)
	}
}

func (x *run) expectOps(op *operator.Op, m *operator.Monoid) {
	if op != nil {
		comm.Expect(x.Comm, []byte(op.Name)...)
	}
	if m != nil {
		comm.Expect(x.Comm, []byte(m.Name)...)
	}
}

// given returns a global term whose share is a local one.
func (x *run) given(local term, sh expr.Shape) term {
	t := expr.NewComputed(nil, local.Type, sh)
	x.known[use{t, sh, nil}] = local
	return t
}

func (x *run) object(t term) *engine.Object {
	o := t.Object.(*engine.Object)
	check(o.Suits(x.owner, t.Shape))
	return o
}

func (x *run) localMask(m expr.Mask, sh expr.Shape) expr.Mask {
	if comm.Expect(x.Comm, m.Valued, m.Complement); m.Source != nil {
		m.Source = x.local(m.Source, sh, nil)
	}
	return m
}

func (x *run) operand(t term) term { return x.local(t, t.Shape, nil) }

func (x *run) localKind(t term, sh expr.Shape, mask *expr.Mask) term {
	switch t.Kind {
	case expr.Stored:
		return must(x.object(t).Share()).Term()
	case expr.Const:
		return t
	case expr.Masked:
		m := x.localMask(t.Mask, sh)
		return expr.NewMasked(x.local(t.Operands[0], sh, &m), m)
	case expr.Broadcast:
		along := x.rows(sh.Rows)
		if t.OfColumns {
			along = x.cols(sh.Cols)
		}
		return expr.NewBroadcast(t.Name, x.gatherTerm(x.operand(t.Operands[0]), along), t.OfColumns)
	case expr.Product:
		if t = withIndexAsValue(t); sh.Rank == expr.VectorRank {
			return x.vectorProduct(t, mask)
		}
		return x.matrixProduct(t, mask)
	case expr.Kronecker:
		return x.kronecker(withIndexAsValue(t))
	case expr.ReduceRows:
		return x.reduceRows(t)
	case expr.ArgExtremeRows, expr.RowMeans:
		return x.stored(with(t, x.inRows(t.Operands[0])))
	case expr.TopKRows:
		return x.fromRows(expr.NewTopKRows(t.Name, x.inRows(t.Operands[0]), t.K, t.Descending), sh)
	case expr.KNearest:
		return x.fromRows(x.neighbours(t.Operands[0], t.Operands[1], t.K, t.Search), sh)
	case expr.ModeRows:
		return x.modeRows(t, mask)
	}
	if t.Kind.ElementWise() {
		return x.elementWise(t, sh, mask)
	}
	return x.rearranged(t)
}

func (x *run) elementWise(t term, sh expr.Shape, mask *expr.Mask) term {
	var args []term
	for _, operand := range t.Operands {
		args, mask = append(args, x.local(operand, sh, mask)), nil
	}
	l := x.layoutOf(sh)
	row, col := l.rows.indexOf(rowOf), l.cols.indexOf(colOf)
	if t.Kind == expr.Coordinate {
		if t.OfColumns {
			row = col
		}
		return masked(cast(row, t.Type), args[0])
	}
	if sh.Rank == expr.VectorRank { // operators see a vector as a column
		row, col = col, integer(0)
	}
	switch {
	case (t.Kind == expr.ApplyIndexed || t.Kind == expr.Select) && (t.Op.Reads(1) || t.Op.Reads(2)):
		if !t.Op.Reads(1) {
			row = integer(0)
		} else if !t.Op.Reads(2) {
			col = integer(0)
		}
		applied := expr.NewElementWise(expr.Apply, t.Name, t.Op, t.Op.Out, args[0], row, col, args[1])
		if t.Kind == expr.Select {
			return where(args[0], applied)
		}
		return applied
	case t.Op == nil || !t.Op.Positional():
		return with(t, args...)
	case t.Op.Code == opcode.FirstCol || t.Op.Code == opcode.SecondCol:
		row = col
	}
	switch index := cast(row, t.Type); t.Kind {
	case expr.EWiseUnion:
		return orElse(masked(index, args[0]), masked(index, args[2]))
	case expr.EWiseAdd:
		return orElse(masked(masked(index, args[0]), args[1]), orElse(args[0], args[1]))
	default:
		return masked(masked(index, args[0]), args[1])
	}
}

// withIndexAsValue returns a product in which an operand's values stand for the coordinate that a positional operator
// would give, since kernels know only local ones. The inner index comes from a vector if there is one.
func withIndexAsValue(t term) term {
	if !t.Op.Positional() {
		return t
	}
	left, right, code := t.Operands[0], t.Operands[1], t.Op.Code
	if t.Kind == expr.Product && code == opcode.FirstCol && right.Shape.Rank == expr.VectorRank {
		code = opcode.SecondRow
	} else if t.Kind == expr.Product && code == opcode.SecondRow && left.Shape.Rank == expr.VectorRank {
		code = opcode.FirstCol
	}
	plain := *t
	if code == opcode.FirstRow || code == opcode.FirstCol {
		left, plain.Op = expr.NewCoordinate(left, code == opcode.FirstCol, t.Type), operator.First(t.Type, right.Type)
	} else { // a vector on the right is a column, though stored as a row
		right, plain.Op = expr.NewCoordinate(right, (code == opcode.SecondCol) != (right.Shape.Rank == expr.VectorRank), t.Type), operator.Second(left.Type, t.Type)
	}
	return with(&plain, left, right)
}

// view is a global matrix under its transposes.
type view struct {
	// block is the local share of the matrix, of shape whole, whose transpose is meant if flip is set.
	block term
	whole expr.Shape
	flip  bool
	// symmetric is the object, if the matrix is one that is marked so.
	symmetric *engine.Object
}

func (x *run) view(t term) (v view) {
	x.expect(t, t.Shape)
	switch t.Kind {
	case expr.Transpose:
		v = x.view(t.Operands[0])
		v.flip = !v.flip
	case expr.Cast:
		v = x.view(t.Operands[0])
		v.block = cast(v.block, t.Type)
	default:
		if v.block, v.whole = x.operand(t), t.Shape; t.Kind == expr.Stored && x.object(t).MarkedSymmetric() {
			v.symmetric = x.object(t)
		}
	}
	return v
}

// axes returns the local rows and columns of the matrix that v means.
func (x *run) axes(v view) (rows, cols axis) {
	if rows, cols = x.rows(v.whole.Rows), x.cols(v.whole.Cols); v.flip {
		return cols, rows
	}
	return rows, cols
}

func (v view) term() term { return transposed(v.block, v.flip) }

// transpose returns the share of a transpose. An object keeps it until it is written.
func (x *run) transpose(t term) term {
	a := t.Operands[0]
	switch a.Kind {
	case expr.Transpose:
		return x.operand(a.Operands[0])
	case expr.Cast:
		return cast(x.operand(expr.NewTranspose(a.Operands[0])), t.Type)
	case expr.Stored:
		if x.object(a).MarkedSymmetric() {
			return x.operand(a)
		}
		return x.kept(x.object(a), "transpose", func() term { return x.share(x.entries(t, t.Shape), t.Shape) })
	}
	return x.share(x.entries(t, t.Shape), t.Shape)
}

// kept returns the local term that derive has given since o's last write, or gives now. Either all processes keep it, or none.
func (x *run) kept(o *engine.Object, key string, derive func() term) term {
	return o.Keep(key, func() *engine.Object {
		t := derive()
		derived := x.eval(t, t.Shape)
		x.agree()
		return detached(derived)
	}).Term()
}
