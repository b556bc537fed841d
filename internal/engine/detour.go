package engine

// Statements on matrices that have an overlay. Before one is planned, a detour replaces such a matrix where it can:
//
//   - A term that reads a few rows gets a matrix of just those, merged on the host.
//   - A product with a larger vector is that with the base, in which the edited rows are then computed again from a patch.
//     So removed entries are skipped, whatever the monoid.
//   - Assigning to one row becomes edits.
//
// Any other use folds the overlay, which costs about as much as such a statement does anyway.

import (
	"context"
	"errors"
	"slices"
	"unsafe"

	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/expr"
)

// detour is the rewriting of one statement. Its methods abort on an error.
type detour struct {
	ctx   context.Context
	eng   *Engine
	made  []*Object
	held  []*overlay
	known map[*expr.Term]*expr.Term
}

// takesDetour reports whether a statement has a matrix with edits, or is better made of edits.
func (p *plan) takesDetour(st *expr.Statement) bool {
	for k := range p.steps {
		if t := p.steps[k].term; t.Kind == expr.Stored && t.Shape.Rank == expr.MatrixRank && objectOf(t).hasEdits.Load() {
			return true
		}
	}
	if !assignsOneRow(st) {
		return false
	}
	n, sparse := objectOf(st.Outputs[0]).sparseEntries()
	return sparse && n > entriesPerStatement
}

func assignsOneRow(st *expr.Statement) bool {
	return st.Verb == expr.Assign && st.Part.Whole.Rank == expr.MatrixRank && st.Part.Rows.N == 1 &&
		(!st.Replace || st.MaskPart != nil || st.Mask == expr.Mask{})
}

func (e *Engine) executeByDetour(ctx context.Context, st expr.Statement, result *Result) (err error) {
	d := &detour{ctx: ctx, eng: e, known: map[*expr.Term]*expr.Term{}}
	defer func() {
		for _, o := range d.made {
			o.Free()
		}
		for _, v := range d.held {
			v.release()
		}
		switch cause := recover().(type) {
		case nil:
		case abort:
			err = cause.err
		default:
			panic(cause)
		}
	}()
	var mask expr.Mask
	if st.Mask.Source = d.rewrite(st.Mask.Source, mask); st.Verb == expr.Set {
		mask = st.Mask
	}
	st.Source, st.Other = d.rewrite(st.Source, mask), d.rewrite(st.Other, expr.Mask{})
	if st.Verb == expr.Advance {
		// Advance would fold the edits. Until the loop's statements have cost as much as that, it gets an empty matrix, and so takes no step.
		if x, ok := d.editedUnder(st.Other); ok && st.Loop.Steps < x.slots/entriesPerStatement {
			st.Other = d.empty(st.Other.Type, st.Other.Shape).self
		}
	}
	if assignsOneRow(&st) && d.assignByEdits(st) {
		return nil
	}
	return e.executePlanned(ctx, &st, result, false)
}

func (d *detour) keep(o *Object) *Object {
	d.made = append(d.made, o)
	return o
}

func (d *detour) empty(t *elem.Type, sh expr.Shape) *Object { return d.keep(NewObject(d.eng, t, sh)) }

func (d *detour) do(st expr.Statement) {
	_, err := Execute(d.ctx, st)
	check(errors.Unwrap(err)) // without its name, since the caller adds the user's
}

func (d *detour) evaluate(t *expr.Term) *Object {
	o := d.empty(t.Type, t.Shape)
	d.do(expr.NewSet(o.self, expr.Target{}, t))
	return o
}

// stored returns the object that t is, or else evaluates t.
func (d *detour) stored(t *expr.Term) *Object {
	if t.Kind != expr.Stored {
		return d.evaluate(t)
	}
	check(objectOf(t).Suits(d.eng, t.Shape))
	return objectOf(t)
}

// editedMatrix is a matrix with an overlay, under some transposes and casts.
type editedMatrix struct {
	*overlay
	view *expr.Term
	// shape is the object's own, flip says whether the view transposes it, and slots is the base's size.
	shape       expr.Shape
	flip, slots int
}

func (d *detour) editedUnder(view *expr.Term) (x editedMatrix, ok bool) {
	t := view
	for ; t.IsView(); t = t.Operands[0] {
		x.flip ^= oneIf(t.Kind == expr.Transpose)
	}
	if t.Kind != expr.Stored || t.Shape.Rank != expr.MatrixRank || max(t.Shape.Rows, t.Shape.Cols) > store.MaxDim {
		return x, false
	}
	if x.overlay = must(d.stored(t).settle()); x.overlay == nil {
		return x, false
	}
	d.held, x.view, x.shape = append(d.held, x.overlay), view, t.Shape
	x.slots, _ = x.base.footprint()
	// A part is stored with all its columns, which in a very sparse matrix would cost more than the fold.
	return x, max(t.Shape.Rows, t.Shape.Cols) <= 16*x.slots+1<<22
}

// over returns the view on another object, which holds the matrix in some orientation.
func (x editedMatrix) over(o *Object, orientation int) *expr.Term {
	var rebuild func(t *expr.Term) *expr.Term
	rebuild = func(t *expr.Term) *expr.Term {
		switch {
		case t.Kind == expr.Transpose:
			return expr.NewTranspose(rebuild(t.Operands[0]))
		case t.Kind == expr.Cast:
			return expr.NewCast(rebuild(t.Operands[0]), t.Type)
		case orientation == transposed:
			return o.transpose
		}
		return o.self
	}
	return rebuild(x.view)
}

// rewrite returns a term with the same entries wherever a mask allows one. t may be nil.
func (d *detour) rewrite(t *expr.Term, mask expr.Mask) *expr.Term {
	if t == nil || len(t.Operands) == 0 {
		return t
	} else if mask.Source == nil || mask.Source.Kind != expr.Stored || t.Kind != expr.Product {
		mask = expr.Mask{}
	}
	if known := d.known[t]; known != nil {
		return known
	}
	operands, inner := make([]*expr.Term, len(t.Operands)), expr.Mask{}
	for k, operand := range t.Operands {
		if t.Kind == expr.Masked && k == 0 {
			inner = t.Mask
		}
		operands[k], inner = d.rewrite(operand, inner), expr.Mask{}
	}
	rewritten := t.On(operands...)
	switch t.Kind {
	case expr.Product:
		rewritten = d.product(rewritten, mask)
	case expr.Extract:
		rewritten = d.extract(rewritten)
	case expr.EWiseMult:
		rewritten = d.scaled(rewritten)
	}
	if mask.Source == nil {
		d.known[t] = rewritten
	}
	return rewritten
}

func (d *detour) extract(t *expr.Term) *expr.Term {
	x, ok := d.editedUnder(t.Operands[0])
	if !ok {
		return t
	}
	for side, picked := range [...]expr.IndexSet{t.Part.Rows, t.Part.Cols} {
		if picked.N <= fewIndices(picked.Length) && (side == x.flip || x.base.keepsTranspose(onHost)) {
			if part := d.within(x, side, slices.Compact(slices.Sorted(slices.Values(picked.Indices())))); part != nil {
				return t.On(part)
			}
		}
	}
	return t
}

// scaled is for the element-wise product with a sparse broadcast.
func (d *detour) scaled(t *expr.Term) *expr.Term {
	for k, operand := range t.Operands {
		if other := t.Operands[1-k]; other.Kind == expr.Broadcast && other.Operands[0].Kind == expr.Stored {
			if x, ok := d.editedUnder(operand); ok {
				if part := d.reached(x, oneIf(other.OfColumns), d.stored(other.Operands[0])); part != nil {
					return t.On(replaced(t.Operands, k, part)...)
				}
			}
		}
	}
	return t
}

func replaced(operands []*expr.Term, k int, t *expr.Term) []*expr.Term {
	operands = slices.Clone(operands)
	operands[k] = t
	return operands
}

func (d *detour) product(t *expr.Term, mask expr.Mask) *expr.Term {
	for k := len(t.Operands) - 1; k >= 0; k-- {
		x, ok := d.editedUnder(t.Operands[k])
		if !ok || k == 0 && t.Shape.Rank == expr.MatrixRank {
			continue
		}
		other := d.stored(t.Operands[1-k])
		t = t.On(replaced(t.Operands, 1-k, other.self)...)
		if part := d.reached(x, 1-k, other); part != nil {
			return t.On(replaced(t.Operands, k, part)...)
		} else if t.Shape.Rank == expr.VectorRank && x.byRow.Len() <= x.slots/patchRatio+fewEdits {
			return d.patched(t, k, x, mask)
		}
	}
	return t
}

// reached calls within for the indices of a vector's entries, or the columns of a matrix's. It returns nil if they are many.
func (d *detour) reached(x editedMatrix, side int, by *Object) *expr.Term {
	if must(by.Count()) > fewIndices(by.shape.Cols) {
		return nil
	}
	a := must(by.snapshot())
	defer a.Release()
	var indices []int
	walk(a, EveryRow, func(p expr.Position, _ int) bool {
		indices = append(indices, p.Col)
		return true
	})
	slices.Sort(indices)
	return d.within(x, side, slices.Compact(indices))
}

// within returns a term that equals x in some of its rows, or with side 1 its columns, or nil if those hold too much.
func (d *detour) within(x editedMatrix, side int, rows []int) *expr.Term {
	orientation := side ^ x.flip
	stored := x.storedAs(orientation)
	r := editsIn(x.tree(stored), rows)
	if len(r.edits) == 0 && x.base.shape == x.shape {
		return x.over(x.base.Object, asIs)
	}
	a, most := must(x.base.onHost(stored)), len(r.edits)
	defer a.Release()
	for _, row := range rows {
		start, end := slotsOfRow(a, row)
		most += end - start
	}
	if most > x.slots/foldRatio+entriesPerStatement {
		return nil
	}
	return x.over(d.keep(d.editedRows(a, r, oriented(x.shape, orientation))), orientation)
}

// editedRows returns a new object of shape sh.
func (d *detour) editedRows(a *store.Array, r rowEdits, sh expr.Shape) *Object {
	part := d.eng.editedRows(d.ctx, a, r, sh.Cols)
	defer part.Release()
	return Adopt(d.eng, a.Type, sh, part)
}

// patch is the edited rows of a matrix or its transpose, whole, and a vector with an entry for each.
type patch struct{ rows, edited *Object }

func (v *overlay) dropPatches() {
	for k, p := range v.patches {
		if v.patches[k] = (patch{}); p.rows != nil {
			p.rows.Free()
			p.edited.Free()
		}
	}
}

func (d *detour) patch(x editedMatrix, orientation int) patch {
	x.patching.Lock()
	defer x.patching.Unlock()
	if p := &x.patches[orientation]; p.rows == nil {
		rows, indices := d.patchRows(x, orientation)
		list := &store.Array{Format: store.List, Rows: 1, Cols: rows.shape.Rows, N: len(indices), Type: elem.Bool, Uniform: trueValue}
		narrow := make([]uint32, len(indices))
		for k, i := range indices {
			narrow[k] = uint32(i)
		}
		list.Indices = store.Own(narrow)
		*p = patch{rows, Adopt(rows.eng, elem.Bool, expr.VectorShape(list.Cols), list)}
	}
	return x.patches[orientation]
}

// patchRows merges the edited rows where the base is.
func (d *detour) patchRows(x editedMatrix, orientation int) (rows *Object, indices []int) {
	stored := x.storedAs(orientation)
	r := allEdits(x.tree(stored))
	if x.base.placeForEdits() == onDevice {
		return must(x.base.editedOnDevice(x.shape, r, stored)), r.rows
	}
	a := must(x.base.onHost(stored))
	defer a.Release()
	return d.editedRows(a, r, oriented(x.shape, orientation)), r.rows
}

// storedAs returns the orientation to read for another, which spares a symmetric matrix its transpose.
func (x editedMatrix) storedAs(orientation int) int {
	if x.symmetric(x.shape) {
		return asIs
	}
	return orientation
}

// patched returns the product of a vector and x, which is operand k.
func (d *detour) patched(t *expr.Term, k int, x editedMatrix, mask expr.Mask) *expr.Term {
	orientation := k ^ x.flip // whose rows are the result's indices
	p, own := d.patch(x, orientation), oriented(x.base.shape, orientation)
	prefix := func(v *expr.Term, n int) *expr.Term {
		if v == nil || v.Shape.Cols == n {
			return v
		}
		return d.evaluate(expr.NewExtract(v, expr.Stride(0, n, 1))).self
	}
	operands := replaced(t.Operands, k, x.over(x.base.Object, asIs))
	operands[1-k], mask.Source = prefix(operands[1-k], own.Cols), prefix(mask.Source, own.Rows)
	unedited := t.On(operands...)
	unedited.Shape = expr.VectorShape(own.Rows)
	w := d.empty(t.Type, unedited.Shape)
	if d.do(expr.NewSet(w.self, expr.Target{Mask: mask, Replace: true}, unedited)); w.shape != t.Shape {
		d.do(expr.NewResize(w.self, t.Shape))
	}
	again := d.evaluate(t.On(replaced(t.Operands, k, x.over(p.rows, orientation))...))
	d.do(expr.NewSet(w.self, expr.Target{Mask: expr.Mask{Source: p.edited.self}}, again.self))
	return w.self
}

// assignByEdits runs the assignment on a copy of its row, and reports whether the difference was small enough to become edits.
func (d *detour) assignByEdits(st expr.Statement) bool {
	dst, row, cols := d.stored(st.Outputs[0]), st.Part.Rows.Indices()[0], st.Part.Cols
	v := must(dst.settle())
	holder := dst
	if v != nil {
		d.held, holder = append(d.held, v), v.base.Object
	}
	slots, onDeviceOnly := holder.footprint()
	if _, sparse := holder.sparseEntries(); !sparse || onDeviceOnly || st.Source.Kind == expr.Const && cols.N > slots {
		return false
	}
	// Without Replace, a cell's neighbours cannot matter.
	old, scratch := map[int]elem.Value{}, d.empty(dst.typ, dst.shape)
	if cols.N == 1 && !st.Replace {
		room := dst.typ.Zero().Aligned()
		if col := cols.Indices()[0]; dst.At(expr.Position{Row: row, Col: col}, room) {
			old[col] = elem.Value(unsafe.Slice((*byte)(room), dst.typ.Size))
		}
		check(dst.Err())
	} else {
		check(dst.rowValues(row, func(col int, value elem.Value) { old[col] = value }))
	}
	for col, value := range old {
		check(scratch.Edit(st.Name, expr.Position{Row: row, Col: col}, value))
	}
	st.Outputs[0] = scratch.self
	check(d.eng.executePlanned(d.ctx, &st, new(Result), false))
	if must(scratch.Count()) > slots/foldRatio+fewEdits {
		return false
	}
	var edits []edit
	check(scratch.rowValues(row, func(col int, value elem.Value) {
		if old[col] != value {
			edits = append(edits, edit{expr.Position{Row: row, Col: col}, value})
		}
		delete(old, col)
	}))
	for col := range old {
		edits = append(edits, edit{Position: expr.Position{Row: row, Col: col}})
	}
	dst.logAll(edits)
	return true
}
