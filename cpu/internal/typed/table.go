package typed

import (
	"reflect"
	"unsafe"

	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/opcode"
	"github.com/warpblas/warpblas/internal/core/operator"
)

// Form says how a product comes from its operands x and y: x*y, x+y, x alone, y alone, or some
// other way.
type Form uint8

// The forms. All but Other have fused kernels.
const (
	Times Form = iota
	Plus
	Left
	Right
	Other
)

// kernels are the loops for one element type.
type kernels struct {
	loops         map[opcode.Code]operator.Func
	vectorLoops   map[loopKey]operator.Func
	sum, min, max monoidKernels
}

type monoidKernels struct {
	reduce     func(z, x unsafe.Pointer, n int, m *Monoid)
	reduceRows func(r *Rows, m *Monoid)
	products   [Other]productKernels
}

type productKernels struct {
	pull, pullPresent func(r *Rows, u *Vector, m *Monoid)
	pullTile          func(z, x, y unsafe.Pointer, entries []TileEntry)
	accumulate        func(z, x, y unsafe.Pointer, p Pairs)
	sumLight          func(s *RowSums, extents []Extent, cols []uint32) int
	sumHeavy          func(s *RowSums, extents []Extent)
	addRows           func(z, x unsafe.Pointer, rows []uint32, y unsafe.Pointer, stride, n int)
}

// table has the types that graphs commonly use. A bool counts as a uint8.
var table = [reflect.Float64 + 1]*kernels{
	reflect.Uint8:   kernelsOf[uint8](),
	reflect.Int32:   kernelsOf[int32](),
	reflect.Uint32:  kernelsOf[uint32](),
	reflect.Int64:   kernelsOf[int64](),
	reflect.Uint64:  kernelsOf[uint64](),
	reflect.Float32: kernelsOf[float32](),
	reflect.Float64: kernelsOf[float64](),
}

// lookup returns the kernels for a type, or nil.
//
//go:noinline
func lookup(t *elem.Type) *kernels {
	switch {
	case t == elem.Bool:
		return table[reflect.Uint8]
	case int(t.Kind) < len(table):
		return table[t.Kind]
	}
	return nil
}

//go:noinline
func kernelsOf[T number]() *kernels {
	return &kernels{loopsOf[T](), vectorLoopsOf(elem.Of[T]()), monoidOf[T, plus](), monoidOf[T, minimum](), monoidOf[T, maximum]()}
}

//go:noinline
func monoidOf[T number, A addTag]() monoidKernels {
	return monoidKernels{reduce[T, A], reduceRows[T, A], [Other]productKernels{
		Times: productOf[T, A, times](),
		Plus:  productOf[T, A, plus](),
		Left:  productOf[T, A, first](),
		Right: productOf[T, A, second](),
	}}
}

func productOf[T number, A addTag, M multiplyTag]() productKernels {
	return productKernels{pull[T, A, M], pullPresent[T, A, M], pullTile[T, A, M], accumulate[T, A, M], sumLight[T, A, M], sumHeavy[T, A, M], addRows[T, A, M]}
}

// FormOf returns the form of a multiply operator's products.
func FormOf(op *operator.Op) Form {
	switch op.Code {
	case opcode.Times, opcode.And:
		return Times
	case opcode.Plus:
		return Plus
	case opcode.First, opcode.Either:
		return Left
	case opcode.Second:
		return Right
	}
	return Other
}
