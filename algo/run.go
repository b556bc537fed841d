package algo

import (
	"context"
	"fmt"

	gb "github.com/warpblas/warpblas/graphblas"
	sr "github.com/warpblas/warpblas/semiring"
)

// A run is one call of an algorithm. It keeps the first error and skips every
// operation after it, so an algorithm reads as its formulas and checks once, at
// the end. It also frees the algorithm's temporaries, so that device memory does
// not wait for the garbage collector.
type run struct {
	ctx      context.Context
	eng      *gb.Engine
	n        int
	progress Progress
	// derived belongs to the version of the graph's matrix that the run began with.
	derived *derived
	version func() uint64
	owned   map[object]bool
	err     error
}

// object is a vector or a matrix.
type object interface {
	NVals() int
	Err() error
	Free()
}

// destination is an object, or one with a mask or an accumulator.
type destination[T any] interface {
	WithContext(context.Context) gb.Target[T]
}

// end frees every object that the run still owns.
func (r *run) end() {
	for o := range r.owned {
		o.Free()
	}
}

func (r *run) free(objects ...object) {
	for _, o := range objects {
		o.Free()
		delete(r.owned, o)
	}
}

func (r *run) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

// require fails the run with a bad argument unless ok.
func (r *run) require(ok bool, format string, args ...any) {
	if !ok {
		r.fail(fmt.Errorf("%w: %s", gb.ErrArgument, fmt.Sprintf(format, args...)))
	}
}

func (r *run) requireVertices(role string, vertices []int) {
	for _, v := range vertices {
		if v < 0 || v >= r.n {
			r.fail(fmt.Errorf("%w: %s %d is not one of the graph's %d vertices", gb.ErrIndex, role, v, r.n))
		}
	}
}

// orAllVertices checks some vertices, and returns them, or all if there are none.
func (r *run) orAllVertices(role string, vertices []int) []int {
	if r.requireVertices(role, vertices); len(vertices) == 0 {
		vertices = make([]int, r.n)
		for v := range vertices {
			vertices[v] = v
		}
	}
	return vertices
}

// alive reports whether the run may go on.
func (r *run) alive() bool {
	if err := r.ctx.Err(); err != nil && r.err == nil {
		r.err = r.eng.Agree(err) // it may be cancelled in one process of a cluster only
	}
	return r.err == nil
}

// step reports progress, and then whether the run may go on.
func (r *run) step(done, total int) bool {
	if r.progress != nil && r.err == nil {
		r.progress(min(done, total), total)
		r.require(r.version() == r.derived.version, "the graph's matrix was written while an algorithm ran on it")
	}
	return r.alive()
}

// count returns the number of entries in o, or 0 after an error, which ends loops.
func (r *run) count(o object) int {
	if !r.alive() {
		return 0
	}
	entries := o.NVals()
	r.fail(o.Err())
	return entries
}

func own[O object](r *run, o O) O {
	r.owned[o] = true
	return o
}

// result hands o to the caller, unless the run has failed.
func result[O object](r *run, o O) (none O, err error) {
	if r.err == nil {
		r.err = r.eng.Agree(o.Err())
	}
	if r.err != nil {
		return none, r.err
	}
	delete(r.owned, o)
	return o, nil
}

func set[T any](r *run, dst destination[T], e gb.Expr[T]) {
	if r.err == nil {
		r.err = dst.WithContext(r.ctx).Set(e)
	}
}

func reduce[T any](r *run, monoid sr.Monoid[T], e gb.Expr[T]) (total T) {
	if r.err == nil {
		total, r.err = gb.ReduceContext(r.ctx, monoid, e)
	}
	return total
}

// newVector returns an empty temporary with a place for each vertex.
func newVector[T any](r *run) *gb.Vector[T] { return own(r, gb.NewVector[T](r.eng, r.n)) }

// newMatrix returns an empty temporary of the graph's shape.
func newMatrix[T any](r *run) *gb.Matrix[T] { return own(r, gb.NewMatrix[T](r.eng, r.n, r.n)) }

func vectorOf[T any](r *run, e gb.Expr[T]) *gb.Vector[T] { return listOf(r, r.n, e) }

func matrixOf[T any](r *run, e gb.Expr[T]) *gb.Matrix[T] { return shaped(r, r.n, r.n, e) }

// shaped is matrixOf for a matrix of any shape.
func shaped[T any](r *run, rows, cols int, e gb.Expr[T]) *gb.Matrix[T] {
	m := own(r, gb.NewMatrix[T](r.eng, rows, cols))
	set(r, m, e)
	return m
}

// single returns a temporary whose one entry is x, at vertex.
func single[T any](r *run, vertex int, x T) *gb.Vector[T] { return atVertices(r, []int{vertex}, x) }

// propagate is [gb.Propagate]. It returns the steps. Unless done is nil, it adds the visits to *done and reports that as progress.
func propagate[T comparable, E any](r *run, done *int, state, frontier *gb.Vector[T], s sr.Semiring[T, E, T], a gb.Expr[E], opts gb.PropagateOptions[T]) int {
	if r.err != nil {
		return 0
	}
	if done != nil {
		before := *done
		opts.Progress = func(visits int) {
			*done = before + visits
			r.step(*done, r.n)
		}
	}
	steps, err := gb.Propagate(r.ctx, state, frontier, s, a, opts)
	r.fail(err)
	return steps
}

// fullVector returns a temporary with a copy of some values.
func fullVector[T any](r *run, values []T) *gb.Vector[T] {
	v, err := gb.FullVector(r.eng, values)
	if r.fail(err); err != nil {
		return newVector[T](r)
	}
	return own(r, v)
}

// listOf is vectorOf for a vector of any length.
func listOf[T any](r *run, length int, e gb.Expr[T]) *gb.Vector[T] {
	v := own(r, gb.NewVector[T](r.eng, length))
	set(r, v, e)
	return v
}

// atVertices returns a temporary that has x at each of some vertices.
func atVertices[T any](r *run, vertices []int, x T) *gb.Vector[T] {
	v := newVector[T](r)
	for _, vertex := range vertices {
		if r.err == nil {
			r.err = v.SetAt(vertex, x)
		}
	}
	return v
}
