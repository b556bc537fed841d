package dist

// Sending each element of some local vectors to the process named for it: a stable partition by process, and one exchange.

import (
	"slices"

	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/engine"
	"github.com/warpblas/warpblas/internal/expr"
	"github.com/warpblas/warpblas/internal/host/hostmem"
)

// send gives each process a span of some full vectors, and returns what has come: a vector for each column,
// or if apart one for each column and sender.
func (x *run) send(columns []*engine.Object, to func(peer int) span, apart bool) (got []*engine.Object) {
	var arrays []*store.Array
	defer func() { release(arrays) }()
	for _, o := range columns {
		arrays = append(arrays, x.valuesOf(o))
	}
	received := slices.Concat(x.exchange(arrays, to, apart)...)
	arrays = append(arrays, received...)
	for _, a := range received {
		requireListable(a.N)
		got = append(got, x.flat(a))
	}
	return got
}

// route sends each element of some local vectors of length n to a process, if that has an entry. Those from one process keep their order.
func (x *run) route(n int, process term, columns ...term) []*engine.Object {
	requireListable(n)
	return x.only(func() []*engine.Object {
		var starts []int
		sorted := x.only(func() (sorted []*engine.Object) {
			if x.engine.HasDevice() || n == 0 {
				sorted, starts = x.sortByProcess(expr.VectorShape(n), process, columns)
			} else {
				sorted, starts = x.partition(expr.VectorShape(n), process, columns)
			}
			return sorted
		})
		hostmem.Reclaim(x.ctx, x.loaded)
		return x.send(sorted, func(p int) span { return span{starts[p], starts[p+1]} }, false)
	})
}

// sortByProcess builds a matrix with a row for each process and a column for each element, which lists the elements by process.
func (x *run) sortByProcess(sh expr.Shape, process term, columns []term) (sorted []*engine.Object, starts []int) {
	starts = make([]int, x.Size+1)
	order := x.one(func() *engine.Object {
		process := x.eval(cast(process, elem.Uint32), sh).Term()
		byProcess := x.stored(expr.NewAssemble(expr.MatrixShape(x.Size, sh.Cols), process, cast(colOf, elem.Uint32), everywhere, nil))
		_, used, lengths, err := engine.Export[int](x.eval(reduceRows(intSum, cast(byProcess, elem.Int64)), expr.VectorShape(x.Size)))
		check(err)
		for k, p := range used {
			starts[p+1] = lengths[k]
		}
		return x.fields(x.eval(byProcess, byProcess.Shape), engine.ColField)[0]
	})
	for _, column := range columns {
		sorted = append(sorted, x.permuted(column, sh, order))
	}
	for p := range x.Size {
		starts[p+1] += starts[p]
	}
	return sorted, starts
}

// partition is sortByProcess by a counting sort on the host, which takes less time and memory. Elements that go to no process come last.
func (x *run) partition(sh expr.Shape, process term, columns []term) (sorted []*engine.Object, starts []int) {
	keys := x.valuesOf(x.eval(orElse(cast(process, elem.Uint32), constant(uint32(x.Size))), sh))
	defer keys.Release()
	for _, column := range columns {
		sorted = append(sorted, x.one(func() *engine.Object {
			values := x.valuesOf(x.eval(column, sh))
			defer values.Release()
			if values.Values == nil && values.Uniform == "" {
				values.Uniform = values.Type.Zero()
			}
			a, bounds, err := x.engine.Partition(x.ctx, keys, values, x.Size+1)
			check(err)
			defer a.Release()
			starts = bounds
			return x.flat(a)
		}))
	}
	return sorted, starts
}

// valuesOf returns a local vector's slots, whether or not they have entries. The caller releases them.
func (x *run) valuesOf(o *engine.Object) *store.Array {
	slots := must(o.Slots(x.ctx))
	slots[0].Release()
	return slots[1]
}

// permuted returns the elements of a local vector at some places.
func (x *run) permuted(column term, sh expr.Shape, places *engine.Object) *engine.Object {
	return x.one(func() *engine.Object {
		elements := x.eval(column, sh)
		if v := elements.UniformValue(); v != "" {
			return x.eval(expr.NewConst(column.Type, v), places.Shape())
		}
		return x.eval(expr.NewGather(elements.Term(), places.Term()), places.Shape())
	})
}

// sortBy puts full vectors in the order of one of them, stably.
func (x *run) sortBy(columns []*engine.Object, key int) []*engine.Object {
	return x.only(func() (sorted []*engine.Object) {
		sh := columns[key].Shape()
		order := x.empty(elem.Int64, sh)
		x.do(expr.NewSort("Sort", order.Term(), nil, columns[key].Term(), expr.VectorRank, backend.Sort{}))
		for _, column := range columns {
			sorted = append(sorted, x.permuted(column.Term(), sh, order))
		}
		return sorted
	})
}
