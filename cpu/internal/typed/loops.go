package typed

import (
	"unsafe"

	"github.com/warpblas/warpblas/cpu/internal/raw"
	"github.com/warpblas/warpblas/cpu/internal/simd"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/opcode"
	"github.com/warpblas/warpblas/internal/core/operator"
)

// Loop returns the fastest Go form of op. Unlike op.Go, it may also write the
// elements of its result that are not present.
func Loop(op *operator.Op) operator.Func {
	if !op.Builtin() {
		return op.Go
	}
	if loop, ok := untypedLoops[op.Code]; ok {
		return loop
	}
	t := op.In[0]
	switch {
	case op.Code >= opcode.RowLessEqual && op.Code <= opcode.ColGreater:
		t = elem.Int64
	case !op.Reads(0):
		t = op.Out
	}
	if k := lookup(t); k != nil {
		if loop := k.vectorLoops[vectorKey(op)]; loop != nil && simd.Enabled {
			return loop
		}
		if loop, ok := k.loops[op.Code]; ok && (op.Code != opcode.Cast || op.Out == elem.Bool) {
			return loop
		}
	}
	return op.Go
}

// binaryLoop runs a kernel on two of an operator's arguments. These kernels cannot
// fail, and are faster for not testing what is present.
type binaryLoop struct {
	kernel func(z, x, y unsafe.Pointer, n int)
	x, y   int
}

func (l *binaryLoop) Loop(z unsafe.Pointer, args operator.Args, _ []bool, n int) {
	l.kernel(z, args[l.x], args[l.y], n)
}

type argsLoop func(z unsafe.Pointer, args operator.Args, n int)

func (l argsLoop) Loop(z unsafe.Pointer, args operator.Args, _ []bool, n int) { l(z, args, n) }

// The places of an indexed operator's arguments after the entry.
const rowArg, colArg, scalarArg = 1, 2, 3

var untypedLoops = map[opcode.Code]operator.Func{
	opcode.Tril:    argsLoop(diagonal[lessEqual, first]),
	opcode.Triu:    argsLoop(diagonal[lessEqual, second]),
	opcode.OnDiag:  argsLoop(diagonal[equal, first]),
	opcode.OffDiag: argsLoop(diagonal[notEqual, first]),
	opcode.And:     flagLoop(raw.And),
	opcode.Or:      flagLoop(raw.Or),
	opcode.Not: argsLoop(func(z unsafe.Pointer, args operator.Args, n int) {
		raw.Not(raw.Run[bool](z, n), raw.Run[bool](args[0], n))
	}),
}

func flagLoop(kernel func(z, x, y []bool)) argsLoop {
	return func(z unsafe.Pointer, args operator.Args, n int) {
		kernel(raw.Run[bool](z, n), raw.Run[bool](args[0], n), raw.Run[bool](args[1], n))
	}
}

// comparisons has each comparing operator as one of four tests on two of its arguments.
var comparisons = []struct {
	code       opcode.Code
	test, x, y int
}{
	{opcode.Equal, isEqual, 0, 1}, {opcode.ValueEqual, isEqual, 0, scalarArg},
	{opcode.NotEqual, isNotEqual, 0, 1}, {opcode.ValueNotEqual, isNotEqual, 0, scalarArg},
	{opcode.Less, isLess, 0, 1}, {opcode.ValueLess, isLess, 0, scalarArg},
	{opcode.LessEqual, isAtMost, 0, 1}, {opcode.ValueLessEqual, isAtMost, 0, scalarArg},
	{opcode.Greater, isLess, 1, 0}, {opcode.ValueGreater, isLess, scalarArg, 0},
	{opcode.GreaterEqual, isAtMost, 1, 0}, {opcode.ValueGreaterEqual, isAtMost, scalarArg, 0},
	{opcode.RowLessEqual, isAtMost, rowArg, scalarArg}, {opcode.RowGreater, isLess, scalarArg, rowArg},
	{opcode.ColLessEqual, isAtMost, colArg, scalarArg}, {opcode.ColGreater, isLess, scalarArg, colArg},
}

const (
	isEqual = iota
	isNotEqual
	isLess
	isAtMost
)

//go:noinline
func loopsOf[T number]() map[opcode.Code]operator.Func {
	loops := map[opcode.Code]operator.Func{
		opcode.Plus:     &binaryLoop{arithmetic[T, plus], 0, 1},
		opcode.Minus:    &binaryLoop{arithmetic[T, minus], 0, 1},
		opcode.Times:    &binaryLoop{arithmetic[T, times], 0, 1},
		opcode.Min:      &binaryLoop{arithmetic[T, minimum], 0, 1},
		opcode.Max:      &binaryLoop{arithmetic[T, maximum], 0, 1},
		opcode.RowIndex: &binaryLoop{shifted[T], rowArg, scalarArg},
		opcode.ColIndex: &binaryLoop{shifted[T], colArg, scalarArg},
		opcode.Abs:      argsLoop(absolute[T]),
		opcode.Negate:   argsLoop(negate[T]),
		opcode.Cast:     argsLoop(nonZero[T]),
	}
	if elem.Of[T]().IsFloat() {
		loops[opcode.Div] = &binaryLoop{arithmetic[T, divide], 0, 1}
	}
	tests := [...]func(z, x, y unsafe.Pointer, n int){compare[T, equal], compare[T, notEqual], compare[T, less], compare[T, lessEqual]}
	for _, c := range comparisons {
		loops[c.code] = &binaryLoop{tests[c.test], c.x, c.y}
	}
	return loops
}

func arithmetic[T number, O arithmeticTag](z, x, y unsafe.Pointer, n int) {
	var op O
	for k := range n {
		a, b := *raw.At[T](x, k), *raw.At[T](y, k)
		switch len(op) {
		case len(plus{}):
			a += b
		case len(minus{}):
			a -= b
		case len(times{}):
			a *= b
		case len(divide{}):
			a /= b
		case len(minimum{}):
			addTo[minimum](&a, b)
		default:
			addTo[maximum](&a, b)
		}
		*raw.At[T](z, k) = a
	}
}

func shifted[T number](z, index, by unsafe.Pointer, n int) {
	for k := range n {
		*raw.At[T](z, k) = T(*raw.At[int](index, k)) + *raw.At[T](by, k)
	}
}

func holds[O compareTag, T number](x, y T) bool {
	var op O
	switch len(op) {
	case len(equal{}):
		return x == y
	case len(notEqual{}):
		return x != y
	case len(less{}):
		return x < y
	}
	return x <= y
}

func compare[T number, O compareTag](z, x, y unsafe.Pointer, n int) {
	for k := range n {
		*raw.At[bool](z, k) = holds[O](*raw.At[T](x, k), *raw.At[T](y, k))
	}
}

// diagonal compares each position's diagonal with the scalar. Side says which
// operand of the comparison the diagonal is.
func diagonal[O compareTag, Side first | second](z unsafe.Pointer, args operator.Args, n int) {
	rows, cols, scalars := args[rowArg], args[colArg], args[scalarArg]
	for k := range n {
		d, s := *raw.At[int64](cols, k)-*raw.At[int64](rows, k), *raw.At[int64](scalars, k)
		*raw.At[bool](z, k) = holds[O](multiply[Side](d, s), multiply[Side](s, d))
	}
}

func negate[T number](z unsafe.Pointer, args operator.Args, n int) {
	x := args[0]
	for k := range n {
		*raw.At[T](z, k) = -*raw.At[T](x, k)
	}
}

// nonZero is the cast to bool, which a valued mask needs.
func nonZero[T number](z unsafe.Pointer, args operator.Args, n int) {
	x := args[0]
	for k := range n {
		*raw.At[bool](z, k) = *raw.At[T](x, k) != 0
	}
}

// absolute clears a float's sign bit, since a branch on the sign is unpredictable.
func absolute[T number](z unsafe.Pointer, args operator.Args, n int) {
	x := args[0]
	switch elem.Of[T]() {
	case elem.Float32:
		clearSign[uint32](z, x, n)
	case elem.Float64:
		clearSign[uint64](z, x, n)
	default:
		for k := range n {
			a := *raw.At[T](x, k)
			if a < 0 {
				a = -a
			}
			*raw.At[T](z, k) = a
		}
	}
}

func clearSign[T uint32 | uint64](z, x unsafe.Pointer, n int) {
	for k := range n {
		*raw.At[T](z, k) = *raw.At[T](x, k) << 1 >> 1
	}
}
