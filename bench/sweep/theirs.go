package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/warpblas/warpblas/bench/internal/suitesparse"
)

// peer is SuiteSparse and the operands built in it so far.
type peer struct {
	*suitesparse.Library
	built map[operand]*suitesparse.Object
}

// theirs is a row made ready for SuiteSparse. It keeps the first error, and skips every call after it.
type theirs struct {
	*lists
	row
	library *peer
	// c is the destination, and a and b are the operands.
	c, old, a, b      *suitesparse.Object
	where, descriptor suitesparse.Handle
	accum             suitesparse.Handle
	total             float64
	// indices keeps alive what SuiteSparse takes by address.
	indices     []int
	temporaries []*suitesparse.Object
	err         error
}

func (p *peer) prepare(r row, l *lists) (*theirs, error) {
	t := &theirs{lists: l, row: r, library: p}
	t.c = t.empty(r.result, reflect.TypeFor[float64]())
	flags := "R"
	if r.result.storage != "" {
		t.old, flags = t.input(r.result), ""
	}
	if r.mask.storage != "" {
		if t.where = t.input(r.mask).Handle; !r.valued {
			flags += "S"
		}
	}
	if r.complement {
		flags += "C"
	}
	for k, x := range r.operands {
		x, transposed := x.stored()
		if transposed || r.byColumns {
			flags += fmt.Sprint("T", k)
		}
		*[...]**suitesparse.Object{&t.a, &t.b}[k] = t.input(x)
	}
	if flags != "" {
		t.descriptor = t.get("GrB_DESC_" + flags)
	}
	return t, t.err
}

func (t *theirs) fail(err error) { t.err = cmp.Or(t.err, err) }

func (t *theirs) empty(x operand, element reflect.Type) (o *suitesparse.Object) {
	var err error
	if x.vector {
		o, err = t.library.NewVector(element, x.rows)
	} else {
		o, err = t.library.NewMatrix(element, x.rows, x.cols)
	}
	t.fail(err)
	return o
}

// temporary returns an empty object that lasts until the next run.
func temporary[T any](t *theirs, like operand) *suitesparse.Object {
	o := t.empty(like, reflect.TypeFor[T]())
	t.temporaries = append(t.temporaries, o)
	return o
}

func (t *theirs) input(x operand) *suitesparse.Object {
	if t.library.built[x] == nil {
		o, entries := t.empty(x, reflect.TypeFor[float64]()), x.tuples()
		if t.fail(errors.Join(o.Build(entries.rows, entries.cols, entries.values, t.get("GrB_FIRST_FP64")), o.Wait())); t.err != nil {
			return o
		}
		t.library.built[x] = o
	}
	return t.library.built[x]
}

func (t *theirs) get(name string) suitesparse.Handle {
	h := t.library.Builtin(name)
	if h == 0 {
		t.fail(fmt.Errorf("SuiteSparse has no %s", name))
	}
	return h
}

// call calls a function, in whose name * stands for the destination's class.
//
//go:uintptrescapes
func (t *theirs) call(function string, args ...uintptr) {
	if t.err == nil {
		t.err = t.library.Call(strings.Replace(function, "*", t.c.Class, 1), args...)
	}
}

// do calls an operation with the arguments that lie between accum and the descriptor.
func (t *theirs) do(function string, args ...uintptr) {
	t.call(function, append(append([]uintptr{t.c.Handle, t.where, t.accum}, args...), t.descriptor)...)
}

// combine calls an operation that takes an operator and both operands.
func (t *theirs) combine(function, operator string) {
	t.do(function, t.get(operator), t.a.Handle, t.b.Handle)
}

// part returns the arguments that pick a list of indices on each of the destination's axes.
func (t *theirs) part(source uintptr, list []int) []uintptr {
	return t.onEachAxis(source, uintptr(unsafe.Pointer(&list[0])), uintptr(len(list)))
}

// span is part for the n indices from n on.
func (t *theirs) span(source uintptr, n int) []uintptr {
	const inclusiveRange = math.MaxInt64 // GxB_RANGE
	t.indices = append(t.indices[:0], n, 2*n-1)
	return t.onEachAxis(source, uintptr(unsafe.Pointer(&t.indices[0])), inclusiveRange)
}

func (t *theirs) onEachAxis(source, indices, count uintptr) []uintptr {
	if t.result.vector {
		return []uintptr{source, indices, count}
	}
	return []uintptr{source, indices, count, indices, count}
}

// asIndices returns the values of a full vector.
func (t *theirs) asIndices(v *suitesparse.Object) []int {
	n := v.Rows
	t.indices = slices.Grow(t.indices[:0], n)[:n]
	t.call("GrB_Vector_extractTuples_INT64", 0, uintptr(unsafe.Pointer(&t.indices[0])), uintptr(unsafe.Pointer(&n)), v.Handle)
	return t.indices
}

func (t *theirs) freeTemporaries() {
	for _, o := range t.temporaries {
		t.fail(o.Free())
	}
	t.temporaries = nil
}

func (t *theirs) reset() error {
	if t.freeTemporaries(); t.old != nil {
		t.call("GrB_*_apply", t.c.Handle, 0, 0, t.get("GrB_ABS_FP64"), t.old.Handle, 0)
	}
	return t.err
}

// run waits for a matrix, since ours are always complete and sorted. It leaves a product's vector unsorted, as we may.
func (t *theirs) run() error {
	if t.theirs(t); !t.unsorted {
		t.fail(t.c.Wait())
	}
	return t.err
}

func (t *theirs) outcome() (got tuples, total float64, err error) {
	if err := t.c.Wait(); err != nil {
		return got, 0, err
	}
	rows, cols, values, err := t.c.Tuples()
	return tuples{rows, cols, values.([]float64)}, t.total, err
}

func (t *theirs) free() {
	t.freeTemporaries()
	t.fail(t.c.Free())
}
