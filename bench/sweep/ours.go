package main

import (
	"errors"
	"slices"

	gb "github.com/warpblas/warpblas/graphblas"
	sr "github.com/warpblas/warpblas/semiring"
)

type (
	expr   = gb.Expr[float64]
	matrix = gb.Matrix[float64]
	vector = gb.Vector[float64]
)

// object is a matrix or a vector.
type object interface {
	expr
	Set(expr) error
	Where(gb.Mask) gb.Target[float64]
	NVals() int
	Free()
}

// warpblas is an engine and the operands built on it so far.
type warpblas struct {
	*gb.Engine
	built map[operand]object
}

func (w *warpblas) empty(x operand) object {
	if x.vector {
		return gb.NewVector[float64](w.Engine, x.rows)
	}
	return gb.NewMatrix[float64](w.Engine, x.rows, x.cols)
}

func (w *warpblas) build(x operand) (object, error) {
	t := x.tuples()
	switch {
	case isDense(x.storage):
		values := make([]float64, x.rows*x.cols)
		for k, value := range t.values {
			values[t.rows[k]*x.cols+t.cols[k]] = value
		}
		var all object
		var err error
		if x.vector {
			all, err = gb.FullVector(w.Engine, values)
		} else {
			all, err = gb.FullMatrix(w.Engine, x.rows, x.cols, values)
		}
		if err != nil {
			return nil, err
		}
		if x.storage == full {
			return all, all.Set(gb.Apply(sr.Abs, all)) // moves it to the device
		}
		return all, all.Set(gb.Select(sr.ValueGreater, all, 0))
	case x.vector:
		return gb.BuildVector(w.Engine, x.rows, t.rows, t.values, sr.First)
	case x.storage == single:
		return gb.BuildPattern(w.Engine, x.rows, x.cols, t.rows, t.cols, 1.0)
	}
	return gb.BuildMatrix(w.Engine, x.rows, x.cols, t.rows, t.cols, t.values, sr.First)
}

// ours is a row made ready for warpblas.
type ours struct {
	*lists
	row
	library *warpblas
	// c is the destination, and to is c with the row's mask. a and b are the operands.
	c, old object
	to     gb.Target[float64]
	a, b   expr
	// total is the result of an operation that gives a number.
	total  float64
	inputs []object
	err    error
}

func (w *warpblas) prepare(r row, l *lists) (*ours, error) {
	o := &ours{lists: l, row: r, library: w, c: w.empty(r.result)}
	var mask gb.Mask
	if r.mask.storage != "" {
		if mask = gb.Pattern(o.input(r.mask)); r.valued {
			mask = gb.NonZero[float64](o.inputs[0])
		}
	}
	if r.complement {
		mask = mask.Not()
	}
	if o.to = o.c.Where(mask); r.result.storage == "" {
		o.to = o.to.Replace()
	} else {
		o.input(r.result)
		o.old = o.inputs[len(o.inputs)-1]
	}
	if o.a = o.input(r.operands[0]); len(r.operands) > 1 {
		o.b = o.input(r.operands[1])
	}
	return o, o.err
}

// input returns a clone of an operand, so that no row gains from a transpose that another has left.
func (o *ours) input(x operand) expr {
	x, transposed := x.stored()
	made, ok := o.library.built[x]
	if !ok {
		var err error
		if made, err = o.library.build(x); err != nil {
			made, o.err = o.library.empty(x), errors.Join(o.err, err)
		} else {
			o.library.built[x] = made
		}
	}
	o.inputs = append(o.inputs, cloneOf(made))
	if transposed {
		return gb.Transpose[float64](o.inputs[len(o.inputs)-1])
	}
	return o.inputs[len(o.inputs)-1]
}

func cloneOf(x expr) object {
	if v, ok := x.(*vector); ok {
		return v.Clone()
	}
	return x.(*matrix).Clone()
}

// part picks the same indices on each of the destination's axes.
func (o *ours) part(indices gb.Indices) []gb.Indices {
	if o.result.vector {
		return []gb.Indices{indices}
	}
	return []gb.Indices{indices, indices}
}

// reset gives the destination its old entries, in buffers that it shares with nothing but a sparse pattern.
func (o *ours) reset() error {
	if o.old == nil {
		return nil
	}
	return errors.Join(o.c.Set(gb.Apply(sr.Abs, o.old)), o.library.Wait())
}

func (o *ours) run() error { return errors.Join(o.ours(o), o.library.Wait()) }

func (o *ours) outcome() (t tuples, total float64, err error) {
	if v, ok := o.c.(*vector); ok {
		t.rows, t.values, err = v.Tuples()
		t.cols = make([]int, len(t.rows))
	} else {
		t.rows, t.cols, t.values, err = o.c.(*matrix).Tuples()
	}
	return t, o.total, err
}

// leastBytes returns what the latest run had to read and write.
func (o *ours) leastBytes() int {
	size := func(x object, like operand) int {
		const value, index = 8, 4
		if n := x.NVals(); float64(n)*sparseShare/2 > float64(like.rows)*float64(like.cols) {
			return n * value
		}
		return x.NVals() * (value + index)
	}
	written := size(o.c, o.result)
	if !o.readsAll() {
		if o.old != nil {
			written = size(o.inputs[len(o.inputs)-1], o.operands[0])
		}
		return 2 * written
	}
	for k, x := range slices.Backward(o.operands) {
		written += size(o.inputs[len(o.inputs)-len(o.operands)+k], x)
	}
	return written
}

func (o *ours) free() {
	for _, x := range append(o.inputs, o.c) {
		x.Free()
	}
}
