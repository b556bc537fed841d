package engine

import (
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/expr"
)

// operand is a matrix that a kernel can take in either orientation, and whose
// values may still need converting as they are read.
type operand struct {
	// The entries are those of object, or else array.
	object *Object
	array  *store.Array
	// flip is transposed if the operand is the transpose of those entries.
	flip int
}

// throughViews returns the term under t's transposes and at most one cast, since
// a kernel converts once, and two casts in a row can differ from one.
func throughViews(t *expr.Term) (base *expr.Term, flip int) {
	for converts := false; t.Kind == expr.Transpose || t.Kind == expr.Cast && !converts; t = t.Operands[0] {
		if t.Kind == expr.Cast {
			converts = true
		} else {
			flip ^= transposed
		}
	}
	return t, flip
}

func (s *scope) operand(t *expr.Term) operand { return s.unconverted(t).byRows(s) }

// unconverted is operand that leaves a bitmap as it is. Before get, it needs byRows.
func (s *scope) unconverted(t *expr.Term) operand {
	base, flip := throughViews(t)
	if base.Kind != expr.Stored {
		return operand{array: s.evaluate(base), flip: flip}
	}
	objectOf(base).stillHas(base.Shape)
	return operand{object: objectOf(base), flip: flip}
}

func (x operand) byRows(s *scope) operand {
	x.array = s.byRows(x.array)
	return x
}

// inAnyFormat returns the entries as they are stored, in the orientation x.flip.
func (x operand) inAnyFormat(s *scope) *store.Array {
	if x.object != nil {
		return s.read(x.object, asIs, asStored)
	}
	return x.array
}

// vectorOperand is operand for a vector.
func (s *scope) vectorOperand(t *expr.Term) *store.Array {
	base, _ := throughViews(t)
	return s.evaluate(base)
}

// get returns the operand or its transpose, as compressed rows or full.
func (x operand) get(s *scope, orientation int) *store.Array {
	return x.oriented(s, orientation, inRows)
}

// oriented returns the operand or its transpose. An object gives it in the form f.
func (x operand) oriented(s *scope, orientation int, f form) *store.Array {
	orientation ^= x.flip
	switch {
	case x.object != nil:
		return s.read(x.object, orientation, f)
	case orientation == transposed:
		return s.transpose(x.array)
	}
	return x.array
}

// asStored returns the operand in the orientation that costs nothing, x.flip.
func (x operand) asStored(s *scope) *store.Array { return x.get(s, x.flip) }

func (x operand) transposed() operand {
	x.flip ^= transposed
	return x
}
