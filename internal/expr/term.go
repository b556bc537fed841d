// Package expr holds expressions and statements as values. Making one checks its shapes and
// arguments and computes nothing; package engine runs it.
//
// A Term is a node of an expression. Terms never change, so expressions and goroutines may share
// them. A Statement says what to do with some terms, such as assign one under a mask.
package expr

import (
	"fmt"
	"slices"

	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/operator"
	"github.com/warpblas/warpblas/internal/core/store"
)

// Kind is what a Term computes. Most are named after their function in package graphblas, and have
// its operands in its order. The comments say what else of the term they use.
type Kind uint8

// The kinds that have no operands.
const (
	Failed   Kind = iota
	Stored        // Object, a matrix or vector
	Computed      // Array, which the running statement has made
	Const         // Value
	Build         // Tuples, joined by Op
)

// The element-wise kinds. Each takes an entry only from its operands' entries at the same position.
const (
	Cast         Kind = iota + Build + 1
	Apply             // Op of all operands
	ApplyIndexed      // its second operand is the scalar
	Select
	EWiseMult
	EWiseAdd
	EWiseUnion
	Masked     // Mask, whose source is also the second operand
	Coordinate // the row, or with OfColumns the column, of each of the operand's entries
)

// The other kinds.
const (
	Transpose Kind = iota + Coordinate + 1
	Broadcast      // ByRow, or with OfColumns ByCol
	Product        // Monoid and Op; the operands' ranks tell MxV, VxM and MxM apart
	Kronecker
	ReduceRows
	ArgExtremeRows // Monoid, which is the minimum or the maximum
	RowMeans
	ModeRows // K, which bounds the labels; the last two operands may be missing
	TopKRows // K and Descending
	KNearest // K and Search; Op tests two distances for equality
	Extract  // Part
	Gather
	Scatter
	FromDiagonal // K
	DiagonalOf   // K
	Concat       // Corners
	RowsOf
	ColsOf
	ValuesOf
	Assemble // K, the length of its operands
)

// ElementWise reports whether k is one of the element-wise kinds.
func (k Kind) ElementWise() bool { return Cast <= k && k <= Coordinate }

// Object is a matrix or vector, of a type that its executor knows.
type Object interface {
	Shape() Shape
	// Count returns the number of entries.
	Count() (int, error)
}

// MaxDepth is how deeply terms may nest. It bounds the stack that running them takes.
const MaxDepth = 1 << 16

// Term is an expression without its type parameter.
type Term struct {
	header
	Kind                  Kind
	OfColumns, Descending bool
	Direction             Direction
	depth                 int32
	Type                  *elem.Type
	Shape                 Shape
	Operands              []*Term
	inline                [2]*Term // holds most terms' operands

	Op     *operator.Op
	Monoid *operator.Monoid
	Value  elem.Value
	Mask   Mask
	K      int
	// Details is nil for the kinds that need none of it.
	*Details
}

// Details holds the parameters that few terms and statements have, which keeps the others small.
type Details struct {
	Array  *store.Array
	Tuples Tuples
	Part   Part
	// Corners has the position of each tile's first entry.
	Corners []Position
	// Heights and Widths cut a matrix into tiles.
	Heights, Widths []Indices
	Sort            backend.Sort
	Search          Search
	Loop            Loop
}

// Tuples holds arrays of one length, each a Full vector. The indices are integers of any type. A vector has no rows.
type Tuples struct {
	Rows, Cols, Values *store.Array
	// Shares says that each process of a cluster has tuples of its own.
	Shares bool
}

// Mask says which positions may be written: those where Source has an entry, or if Valued one that
// is not zero, or with Complement the others. Without a Source every position has such an entry.
type Mask struct {
	Source             *Term
	Valued, Complement bool
}

// header is what terms and statements have in common.
type header struct {
	// Name is the operation's, for errors and the trace.
	Name string
	// Err is the first mistake found, here or in an operand.
	Err error
	// Object is the first one that is referred to, here or in an operand.
	Object Object
	// HostOnly is an operator, here or in an operand, that has no CUDA expression.
	HostOnly *operator.Op
}

// inherit takes over what is known of an operand, if there is one.
func (h *header) inherit(operand *Term) {
	if operand == nil {
		return
	}
	if h.fail(operand.Err); h.Object == nil {
		h.Object = operand.Object
	}
	if operand.HostOnly != nil {
		h.HostOnly = operand.HostOnly
	}
}

// fail records err, if it is the first.
func (h *header) fail(err error) {
	if h.Err == nil {
		h.Err = err
	}
}

// holds checks that t can be an element's type.
func (h *header) holds(t *elem.Type) {
	if t.Err != nil {
		h.fail(Errorf(ErrArgument, "%v", t.Err))
	}
}

// uses checks an operator that is applied.
func (h *header) uses(op *operator.Op) {
	switch {
	case op == nil || op.Go == nil && !op.Positional():
		h.fail(Errorf(ErrArgument, "%s has a nil operator", h.Name))
	case op.CUDA == "" && !op.Builtin():
		h.HostOnly = op
	}
}

// joinsWith is uses for an operator that combines values at one position.
func (h *header) joinsWith(op *operator.Op) {
	if op != nil && op.Positional() {
		h.fail(Errorf(ErrArgument, "the positional operator %s cannot join values", op.Name))
	}
	h.uses(op)
}

// CheckJoin returns why the named operation cannot use op to join values, or nil.
func CheckJoin(name string, op *operator.Op) error {
	h := header{Name: name}
	h.joinsWith(op)
	return h.Err
}

// needs checks that operand has dimensions of its own, and the rank r unless that is AnyRank.
func (h *header) needs(operand *Term, r Rank) {
	if operand.Shape.Known() && (r == AnyRank || operand.Shape.Rank == r) {
		return
	}
	wanted := [...]string{"a matrix or vector", "a vector", "a matrix"}[r]
	h.fail(Errorf(ErrShape, "%s needs %s, and has %v", h.Name, wanted, operand.Shape))
}

// fits checks that part, if there is one, can take the shape sh.
func (h *header) fits(role string, part *Term, sh Shape) {
	if part == nil {
		return
	}
	if _, err := unify(sh, part.Shape); err != nil {
		h.fail(Errorf(ErrShape, "the %s is %v where %v is needed", role, part.Shape, sh))
	}
}

// needsCount checks the k of an operation that keeps k entries.
func (h *header) needsCount(k int) {
	if k < 0 {
		h.fail(Errorf(ErrArgument, "k is %d", k))
	}
}

// newTerm starts a term.
func newTerm(kind Kind, name string, typ *elem.Type, operands ...*Term) *Term {
	t := &Term{header: header{Name: name}, Kind: kind, Type: typ, Shape: openShape}
	t.Operands = append(t.inline[:0], operands...)
	for _, operand := range operands {
		t.inherit(operand)
		t.depth = max(t.depth, operand.depth+1)
	}
	if t.holds(typ); t.depth > MaxDepth && t.Err == nil {
		t.Err = Errorf(ErrArgument, "the expression nests more than %d operations; assign a part of it first", MaxDepth)
	}
	return t
}

// conform gives t the shape that it and its operands have in common.
func (t *Term) conform() *Term {
	for _, operand := range t.Operands {
		var err error
		if t.Shape, err = unify(t.Shape, operand.Shape); err != nil && t.Err == nil {
			t.Err = fmt.Errorf("%w in %s", err, t.Name)
		}
	}
	return t
}

// resize gives t a shape that it has computed or been told.
func (t *Term) resize(sh Shape) {
	t.Shape = sh
	t.fail(sh.Validate())
}

// NewFailed returns a term that is nothing but a mistake.
func NewFailed(name string, typ *elem.Type, err error) *Term {
	return &Term{header: header{Name: name, Err: err}, Type: typ, Shape: openShape}
}

// NewStored returns the term that stands for an object, as long as that keeps its shape.
func NewStored(o Object, typ *elem.Type, err error) *Term {
	return &Term{header: header{Name: "Set", Err: err, Object: o}, Kind: Stored, Type: typ, Shape: o.Shape()}
}

// NewComputed returns the term for an array that an executor already has. A nil array has no entries.
func NewComputed(a *store.Array, typ *elem.Type, sh Shape) *Term {
	return &Term{Kind: Computed, Type: typ, Shape: sh, Details: &Details{Array: a}}
}

// IsView reports whether t only says how to read its operand, so that a kernel may read that instead.
func (t *Term) IsView() bool { return t.Kind == Transpose || t.Kind == Cast }

// On returns t with other operands, which must have the same types and shapes.
func (t *Term) On(operands ...*Term) *Term {
	if slices.Equal(operands, t.Operands) {
		return t
	}
	twin := *t
	if twin.Operands, twin.inline = operands, [2]*Term{}; t.Mask.Source != nil {
		twin.Mask.Source = operands[1]
	}
	return &twin
}
