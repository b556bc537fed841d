// Package operator holds operators, monoids and semirings without their type parameters, which is
// the form that the engine and the back ends work with.
package operator

import (
	"slices"
	"sync"
	"sync/atomic"
	"unique"
	"unsafe"

	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/opcode"
)

// MaxArity is the number of arguments of an indexed operator: x, i, j and s.
const MaxArity = 4

// Args holds the address of each argument, or of the first of a run of them.
type Args [MaxArity]unsafe.Pointer

// Signature is all that a GPU kernel depends on in an operator.
type Signature struct {
	opcode.Code
	// Name is for traces and errors.
	Name string
	// CUDA is an expression over x; x and y; or x, i, j and s. It may be empty.
	CUDA  string
	Arity int
	In    [MaxArity]*elem.Type
	Out   *elem.Type
}

// Op is an operator on one, two or four arguments. It never changes.
type Op struct {
	Signature
	// ID is equal for operators of equal Signature, and is cheap to compare and to hash.
	ID unique.Handle[Signature]
	// Go is nil for a positional operator.
	Go Func
	// Inlined is zero unless the operator was generated.
	Inlined Inlined

	// monoid is the last one made of this operator, which is nearly always the next one too.
	monoid atomic.Pointer[Monoid]
}

// Func is the Go form of an operator.
type Func interface {
	// Loop sets z[k] from the arguments' k-th elements, for each k < n where
	// present is nil or true. z may be one of the arguments.
	Loop(z unsafe.Pointer, args Args, present []bool, n int)
}

// BinaryFunc is the Go form of an operator on two arguments.
type BinaryFunc interface {
	Func
	// Call sets *z = f(*x, *y).
	Call(z, x, y unsafe.Pointer)
	// Reduce sets *z = f(*z, y[k]) for each k < n in turn. x and z must be of one type.
	Reduce(z, y unsafe.Pointer, n int)
}

// New returns an operator.
func New(s Signature, f Func) *Op { return &Op{Signature: s, ID: unique.Make(s), Go: f} }

// builtins holds each built-in operator once for every combination of types that it has been used with,
// so that using it again allocates nothing.
var builtins [opcode.Count]struct {
	adding sync.Mutex
	ops    atomic.Pointer[[]*Op]
}

// Builtin returns the built-in operator of s's code and types. Only its first use calls goForm.
func Builtin(s Signature, goForm func() Func) *Op {
	known := &builtins[s.Code]
	find := func() (ops []*Op, found *Op) {
		if list := known.ops.Load(); list != nil {
			ops = *list
		}
		for _, op := range ops {
			if op.Out == s.Out && op.In == s.In {
				return ops, op
			}
		}
		return ops, nil
	}
	if _, op := find(); op != nil {
		return op
	}
	known.adding.Lock()
	defer known.adding.Unlock()
	ops, op := find()
	if op == nil {
		s.Name = s.String()
		op = New(s, goForm())
		longer := append(ops, op) // readers of the shorter list never see the new element
		known.ops.Store(&longer)
	}
	return op
}

var evalRooms = sync.Pool{New: func() any { return new([]uint64) }}

// Eval applies op to single values.
func (op *Op) Eval(values ...elem.Value) elem.Value {
	size := op.Out.Size
	for _, v := range values {
		size = max(size, len(v))
	}
	each := (size + 7) / 8
	room := evalRooms.Get().(*[]uint64) // aligned for any type
	defer evalRooms.Put(room)
	*room = slices.Grow(*room, each*(len(values)+1))
	words := (*room)[:cap(*room)]
	clear(words) // or the padding of a struct would differ from call to call
	var args Args
	for k, v := range values {
		args[k] = unsafe.Pointer(&words[each*(k+1)])
		v.Store(args[k])
	}
	z := unsafe.Pointer(&words[0])
	op.Go.Loop(z, args, nil, 1)
	return op.Out.Load(z)
}
