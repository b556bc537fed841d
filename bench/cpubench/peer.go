package main

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sort"
	"unsafe"

	"github.com/warpblas/warpblas/bench/internal/check"
	"github.com/warpblas/warpblas/bench/internal/host"
	"github.com/warpblas/warpblas/bench/internal/suitesparse"
	"github.com/warpblas/warpblas/bench/internal/workload"
)

const peerName = "SuiteSparse"

type (
	handle = suitesparse.Handle
	object = suitesparse.Object
)

// Values of GrB_Field, and the forms that GxB_SPARSITY_CONTROL allows.
const (
	burbleField, formField           = 7019, 7036
	sparseForm, bitmapForm, fullForm = 2, 4, 8
)

// peer calls SuiteSparse on objects of one size. It keeps the first error and skips every call
// after it, so that a method reads as its formulas. It frees what was made through it.
type peer struct {
	library *suitesparse.Library
	n       int
	frees   []func() error
	err     error
}

// withPeer runs work on a peer, and then frees all that it made.
func withPeer(library *suitesparse.Library, in *input, work func(*peer) error) error {
	return library.OnOwnThread(func() error {
		p := &peer{library: library, n: in.Vertices()}
		err := work(p)
		p.freeFrom(0)
		p.trim()
		return cmp.Or(err, p.err)
	})
}

func (p *peer) fail(err error) { p.err = cmp.Or(p.err, err) }

//go:uintptrescapes
func (p *peer) call(function string, args ...uintptr) {
	if p.err == nil {
		p.err = p.library.Call(function, args...)
	}
}

// get returns a predefined object, or GrB_NULL for "".
func (p *peer) get(name string) handle {
	if name == "" {
		return 0
	}
	h := p.library.Builtin(name)
	if h == 0 {
		p.fail(fmt.Errorf("SuiteSparse has no %s", name))
	}
	return h
}

// write is where a result goes: out<mask> accum= result, under a predefined descriptor such as "RSC".
type write struct {
	out, mask         *object
	accum, descriptor string
}

// do calls an operation with the arguments that lie between accum and the descriptor.
func (p *peer) do(w write, function string, args ...uintptr) {
	var mask, descriptor handle
	if w.mask != nil {
		mask = w.mask.Handle
	}
	if w.descriptor != "" {
		descriptor = p.get("GrB_DESC_" + w.descriptor)
	}
	p.call(function, append(append([]uintptr{w.out.Handle, mask, p.get(w.accum)}, args...), descriptor)...)
}

// combine calls an operation that takes an operator and two objects.
func (p *peer) combine(w write, function, operator string, x, y *object) {
	p.do(w, function, p.get(operator), x.Handle, y.Handle)
}

// assign writes a vector.
func (p *peer) assign(w write, v *object) {
	p.do(w, "GrB_Vector_assign", v.Handle, p.get("GrB_ALL"), uintptr(p.n))
}

// fill writes a scalar at every position of a vector that the mask allows.
func (p *peer) fill(w write, scalar handle) {
	p.do(w, "GrB_Vector_assign_Scalar", scalar, p.get("GrB_ALL"), uintptr(p.n))
}

// keep writes the entries of o that pass a test against a scalar.
func (p *peer) keep(w write, test string, o *object, scalar handle) {
	p.do(w, "GrB_"+o.Class+"_select_Scalar", p.get(test), o.Handle, scalar)
}

func (p *peer) clear(v *object) { p.call("GrB_Vector_clear", v.Handle) }

// setForm limits how a vector is stored.
func (p *peer) setForm(v *object, forms uintptr) {
	p.call("GrB_Vector_set_INT32", v.Handle, forms, formField)
}

// count returns the number of entries, or 0 after an error, which ends loops.
func (p *peer) count(o *object) (n int) {
	if p.err == nil {
		n, p.err = o.NVals()
	}
	return n
}

// finish does the work that SuiteSparse has put off on o, and returns the error so far.
func (p *peer) finish(o *object) error {
	if p.err == nil {
		p.err = o.Wait()
	}
	return p.err
}

func (p *peer) own(o *object, err error) *object {
	if p.fail(err); err == nil {
		p.frees = append(p.frees, o.Free)
	}
	return o
}

// freeFrom frees all but the first objects made.
func (p *peer) freeFrom(first int) {
	for _, free := range p.frees[first:] {
		p.fail(free())
	}
	p.frees = p.frees[:first]
}

// scoped returns a run that starts by freeing what the run before it made.
func (p *peer) scoped(run func(k int) error) func(int) error {
	first := -1
	return func(k int) error {
		if first < 0 {
			first = len(p.frees)
		}
		p.freeFrom(min(first, len(p.frees)))
		return run(k)
	}
}

// trim gives malloc's idle memory back to the system.
func (p *peer) trim() { p.library.Runtime("malloc_trim", 0) }

func (p *peer) burble(on bool) {
	var value uintptr
	if on {
		value = 1
	}
	p.call("GrB_Global_set_INT32", p.get("GrB_GLOBAL"), value, burbleField)
}

func newVector[T any](p *peer) *object {
	return p.own(p.library.NewVector(reflect.TypeFor[T](), p.n))
}

func newMatrix[T any](p *peer) *object { return newMatrixOfSize[T](p, p.n, p.n) }

func newMatrixOfSize[T any](p *peer, rows, cols int) *object {
	return p.own(p.library.NewMatrix(reflect.TypeFor[T](), rows, cols))
}

// scalar returns a GrB_Scalar of type T.
func scalar[T any](p *peer, x float64) handle {
	s, err := p.library.New("GrB_Scalar_new", p.library.TypeHandle(reflect.TypeFor[T]()))
	if p.fail(err); err == nil {
		p.frees = append(p.frees, func() error { return p.library.Free("Scalar", s) })
	}
	p.setScalar(s, x)
	return s
}

func (p *peer) setScalar(s handle, x float64) {
	if p.err == nil {
		p.err = p.library.SetScalar(s, x)
	}
}

// setAt stores a whole number in a vector of any type.
func (p *peer) setAt(v *object, i, x int) {
	p.call("GrB_Vector_setElement_INT64", v.Handle, uintptr(x), uintptr(i))
}

func reduce[T any](p *peer, monoid string, o *object) (total T) {
	p.call(o.Function("reduce"), uintptr(unsafe.Pointer(&total)), 0, p.get(monoid), o.Handle, 0)
	return total
}

func vectorOf[T any](p *peer, indices []int, values []T) *object {
	v := newVector[T](p)
	if p.err == nil {
		p.err = v.Build(indices, nil, values, 0)
	}
	_ = p.finish(v) // kept in p
	return v
}

// matrixOf returns a matrix with g's pattern. If the values are all equal, SuiteSparse
// stores one.
func matrixOf[T any](p *peer, g *workload.Graph, values []T) *object {
	a := newMatrix[T](p)
	if p.err == nil {
		p.err = a.Build(g.Rows(), host.Converted[int](g.Columns), values, 0)
	}
	_ = p.finish(a) // kept in p
	return a
}

func patternOf(p *peer, g *workload.Graph) *object {
	return matrixOf(p, g, slices.Repeat([]bool{true}, len(g.Columns)))
}

// entriesOf returns a vector's entries.
func entriesOf[T any](p *peer, v *object) check.Entries[T] {
	return func() ([]int, []T, error) {
		if p.finish(v) != nil {
			return nil, nil, p.err
		}
		indices, _, values, err := v.Tuples()
		return indices, values.([]T), err
	}
}

// checkMatrix returns a check of a matrix of SuiteSparse's.
func (p *peer) checkMatrix(a *object, confirm func(check.Sparse[int]) error) func(int) error {
	return func(int) error {
		if p.finish(a) != nil {
			return p.err
		}
		var c check.Sparse[int]
		rows, columns, values, err := a.Tuples()
		if err != nil {
			return err
		}
		if !slices.IsSorted(rows) {
			return errors.New("the entries are not in the order of their rows")
		}
		c.Columns, c.Offsets = columns, host.Tabulate(p.n+1, func(i int) int { return sort.SearchInts(rows, i) })
		switch values := values.(type) {
		case []float32:
			c.Values = values
		case []int32:
			c.Values = host.Converted[float32](values)
		}
		return confirm(c)
	}
}
