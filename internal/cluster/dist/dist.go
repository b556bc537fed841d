// Package dist runs statements on matrices and vectors that are split among processes.
//
// A statement becomes local statements, on each process's own engine, with exchanges between them. So eviction and its retries
// stay inside one process, and no collective is ever repeated. Whatever chooses a method or a number of rounds is first agreed on.
//
//	axis      which process holds which index
//	local     the local term for each kind of term; element-wise ones need no exchange
//	products  with a vector: gather along one axis of the grid and fold along the other
//	pieces    how the gather and the fold move a vector
//	summa     products of matrices
//	tuples    moving entries, by one exchange and a local build; rearrange, rows, assign and order are made of that
//	route     sorting elements by the process that they go to
//	exchange  the transfer itself, by MPI or between devices
package dist

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/warpblas/warpblas/internal/cluster/comm"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/engine"
	"github.com/warpblas/warpblas/internal/expr"
)

// Executor implements engine.Executor.
type Executor struct {
	*comm.Comm
	grid
	engine *engine.Engine
	devices
}

// New returns the executor of one process. findLibrary returns nil if devices must exchange through the host.
func New(c *comm.Comm, local *engine.Engine, findLibrary func() (DeviceLibrary, error)) *Executor {
	return &Executor{Comm: c, grid: newGrid(c.Rank, c.Size), engine: local, devices: devices{findLibrary: findLibrary}}
}

// run is one call. Its methods abort on an error, and the objects that they return last until it ends.
type run struct {
	*Executor
	ctx context.Context
	// owner is the cluster's engine that the call's objects belong to.
	owner *engine.Engine
	made  []*engine.Object
	known map[use]term
	// inPlace is the object that is being written in place, if any.
	inPlace *engine.Object
	// loaded counts this process's tuples, if the call builds from them.
	loaded int
	// medium is for the trace: the highest of those that the call's exchanges have used.
	medium medium
}

type abort struct{ error }

func check(err error) {
	if err != nil {
		panic(abort{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// call runs body in step with the other processes. It must end with a round, unless what follows its last one cannot fail.
func (e *Executor) call(ctx context.Context, name string, first expr.Object, body func(*run)) error {
	return e.Call(name, func() (err error) {
		x, before, start := &run{Executor: e, ctx: ctx, owner: first.(*engine.Object).Engine(), known: map[use]term{}}, e.Traffic, time.Now()
		defer func() {
			if x.free(x.made); x.inPlace != nil {
				x.inPlace.Invalidate(errors.New("a failure in some process"))
			}
			switch cause := recover().(type) {
			case nil:
			case abort:
				err = cause.error
			default:
				panic(cause)
			}
		}()
		check(ctx.Err())
		body(x)
		e.engine.Trace(engine.Event{
			Op: "exchange", Where: x.medium.String(), Method: name, Duration: time.Since(start),
			Bytes: e.Traffic.Bytes - before.Bytes, Messages: e.Traffic.Messages - before.Messages,
		})
		return nil
	})
}

func (x *run) free(objects []*engine.Object) {
	for _, o := range objects {
		o.Free()
	}
}

func (x *run) keep(o *engine.Object) *engine.Object {
	x.made = append(x.made, o)
	return o
}

// detached returns the entries of o in an object that outlasts the call.
func detached(o *engine.Object) *engine.Object {
	twin := o.Clone()
	check(twin.Err())
	return twin
}

// only returns the objects that body does, and frees all else that it makes. body must not call local, which remembers its results.
func (x *run) only(body func() []*engine.Object) []*engine.Object {
	first := len(x.made)
	kept := body()
	others := slices.Clone(x.made[first:])
	x.made = x.made[:first]
	for _, o := range others {
		if slices.Contains(kept, o) {
			x.keep(o)
		} else {
			o.Free()
		}
	}
	return kept
}

// one is [run.only] for a single object.
func (x *run) one(body func() *engine.Object) *engine.Object {
	return x.only(func() []*engine.Object { return []*engine.Object{body()} })[0]
}

// do runs a local statement. Its error loses the statement's name, since the caller adds the user's.
func (x *run) do(st expr.Statement) engine.Result {
	result, err := engine.Execute(x.ctx, st)
	check(errors.Unwrap(err))
	return result
}

func (x *run) empty(t *elem.Type, sh expr.Shape) *engine.Object {
	return x.keep(engine.NewObject(x.engine, t, sh))
}

// eval returns the entries of a local term, which must not be written.
func (x *run) eval(t term, sh expr.Shape) *engine.Object {
	if t.Kind == expr.Stored {
		return t.Object.(*engine.Object)
	}
	o := x.empty(t.Type, sh)
	x.do(expr.NewSet(o.Term(), expr.Target{}, t))
	return o
}

// stored is eval as a term, for one that has a shape.
func (x *run) stored(t term) term { return x.eval(t, t.Shape).Term() }

// flat returns a flat array as a full vector.
func (x *run) flat(a *store.Array) *engine.Object {
	return x.keep(engine.Adopt(x.engine, a.Type, expr.VectorShape(a.N), a))
}

// ints returns a slice, which must not change during the call, as a full vector.
func (x *run) ints(values []int) term { return x.flat(unborrowed(engine.HostFlat(values))).Term() }

// unborrowed views the user's memory without the copy that keeping it would take. No result shares it, since all pass an exchange.
func unborrowed(a *store.Array) *store.Array {
	if view := *a; a.Values != nil {
		view.Values = store.Own(store.Slice[byte](a.Values))
		return &view
	}
	return a
}

// toAll returns what each process has sent.
func (x *run) toAll(data []byte) [][]byte { return must(x.Round(func(int) []byte { return data })) }

// sum adds up some counts over all processes.
func (x *run) sum(counts ...int) []int {
	totals := make([]int, len(counts))
	for _, data := range x.toAll(comm.Bytes(counts)) {
		for k, n := range comm.Values[int](data) {
			totals[k] += min(n, expr.MaxDimension/x.Size)
		}
	}
	return totals
}

// agree ends the part of a call that can fail.
func (x *run) agree() { x.toAll(nil) }

func count(o *engine.Object) int { return must(o.Count()) }
