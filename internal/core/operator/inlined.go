package operator

import (
	"slices"
	"unsafe"
)

// Inlined holds the loops of a generated operator, as package genv1 defines them. All but Map may be nil.
type Inlined struct {
	Map func(z unsafe.Pointer, args Args, n int)
	// Gather reads one argument, which has some length, at the indices.
	Gather        func(z, direct, indexed unsafe.Pointer, length int, at []uint32, shift uint, indexedFirst bool)
	Scatter       func(z unsafe.Pointer, length int, y unsafe.Pointer, at []uint32)
	Reduce        func(z, y unsafe.Pointer, ends []int)
	ReduceByFours func(z, y unsafe.Pointer, n int)
}

// Inline gives a new operator such loops.
func (op *Op) Inline(loops Inlined) {
	op.Inlined = loops
	if binary, ok := op.Go.(BinaryFunc); ok {
		op.Go = inlinedBinary{binary, inlinedFunc{binary, &op.Inlined}}
	} else {
		op.Go = inlinedFunc{op.Go, &op.Inlined}
	}
}

type inlinedFunc struct {
	plain Func
	loops *Inlined
}

func (f inlinedFunc) Loop(z unsafe.Pointer, args Args, present []bool, n int) {
	if present != nil && slices.Contains(present[:n], false) {
		f.plain.Loop(z, args, present, n)
	} else {
		f.loops.Map(z, args, n)
	}
}

type inlinedBinary struct {
	BinaryFunc
	inlined inlinedFunc
}

func (f inlinedBinary) Loop(z unsafe.Pointer, args Args, present []bool, n int) {
	f.inlined.Loop(z, args, present, n)
}

func (f inlinedBinary) Reduce(z, y unsafe.Pointer, n int) {
	const worthTheEnds = 16 // elements, since that slice is allocated
	if n < worthTheEnds || f.inlined.loops.Reduce == nil {
		f.BinaryFunc.Reduce(z, y, n)
	} else {
		f.inlined.loops.Reduce(z, y, []int{0, n})
	}
}
