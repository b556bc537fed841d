package operator

import (
	"slices"
	"unsafe"
)

// Link gives an element of a batch an index in each of two other arrays.
type Link = struct{ To, From uint16 }

// Inlined holds the loops of a generated operator, as package genv1 defines them. All but Map may be nil.
type Inlined struct {
	Map func(z unsafe.Pointer, args Args, n int)
	// Gather reads one argument, which has some length, through the links.
	Gather  func(z, direct, linked unsafe.Pointer, length int, links []Link, linkedFirst bool)
	Scatter func(z unsafe.Pointer, length int, y unsafe.Pointer, links []Link)
	Reduce  func(z, y unsafe.Pointer, ends []int)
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
