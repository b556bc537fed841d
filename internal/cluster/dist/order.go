package dist

// Work that needs all entries in one order. It is a sample sort: each process takes one range of a pair of keys.

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/warpblas/warpblas/internal/cluster/comm"
	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/engine"
	"github.com/warpblas/warpblas/internal/expr"
	sr "github.com/warpblas/warpblas/semiring"
)

// samplesPerProcess keep the largest range within about a quarter of the mean.
const samplesPerProcess = 64

// splitters returns the least pair of keys that each process but the first takes. The keys are local vectors of n ints.
func (x *run) splitters(n int, keys [2]term) (pairs [][2]int) {
	stride := x.sum(n)[0]/(samplesPerProcess*x.Size) + 1
	samples := make([][2]int, n/stride)
	for k, key := range keys {
		sampled := expr.NewExtract(x.eval(key, expr.VectorShape(n)).Term(), expr.Stride(stride-1, n, stride))
		for s, value := range must(engine.ExportFull[int](x.eval(sampled, sampled.Shape))) {
			samples[s][k] = value
		}
	}
	all := comm.Values[[2]int](slices.Concat(x.toAll(comm.Bytes(samples))...))
	slices.SortFunc(all, func(a, b [2]int) int { return cmp.Or(cmp.Compare(a[0], b[0]), cmp.Compare(a[1], b[1])) })
	all = append(all, [2]int{math.MaxInt, math.MaxInt})
	for p := 1; p < x.Size; p++ {
		pairs = append(pairs, all[p*(len(all)-1)/x.Size])
	}
	return pairs
}

// rangeOf returns how many splitters each pair of keys has reached, by a binary search.
func (x *run) rangeOf(n int, keys [2]term, splitters [][2]int) term {
	width := 1 << bits.Len(uint(len(splitters)))
	padded := [2][]int{slices.Repeat([]int{math.MaxInt}, width), slices.Repeat([]int{math.MaxInt}, width)}
	for s, pair := range splitters {
		padded[0][s], padded[1][s] = pair[0], pair[1]
	}
	reached := x.eval(integer(0), expr.VectorShape(n))
	for step := width / 2; step > 0; step /= 2 {
		next := shifted(reached.Term(), step-1)
		first, second := expr.NewGather(x.ints(padded[0]), next), expr.NewGather(x.ints(padded[1]), next)
		passes := both(or, both(less, first, keys[0]), both(and, both(equal, first, keys[0]), both(atMost, second, keys[1])))
		x.do(expr.NewSet(reached.Term(), expr.Target{HasAccum: true, Accum: plus}, both(times, cast(passes, elem.Int64), integer(step))))
	}
	return reached.Term()
}

// inOrder sorts some local vectors of length n over all processes, by the first two, which hold ints. It returns each
// as the share of a vector of some length, whose entries come first, and the number of those.
func (x *run) inOrder(n, length int, columns ...term) (shareOf func(column int) term, total int) {
	sh := expr.VectorShape(n)
	keys := [2]term{x.eval(columns[0], sh).Term(), x.eval(columns[1], sh).Term()}
	got := x.route(n, x.rangeOf(n, keys, x.splitters(n, keys)), append(keys[:], columns[2:]...)...)
	got = x.sortBy(x.sortBy(got, 1), 0)
	own, before := got[0].Shape().Cols, 0
	for p, data := range x.toAll(comm.Bytes([]int{own})) {
		if total += comm.Values[int](data)[0]; p < x.Rank {
			before = total
		}
	}
	return func(column int) term {
		return x.share(tuples{own, integer(0), shifted(colOf, before), got[column].Term()}, expr.VectorShape(length))
	}, total
}

// listing is RowsOf, ColsOf or ValuesOf.
func (x *run) listing(t term) term {
	a := t.Operands[0]
	e := x.entries(a, a.Shape).transposed(a.Shape.Rank == expr.VectorRank)
	shareOf, total := x.inOrder(e.n, t.Shape.Cols, e.row, e.col, e.value)
	if total != t.Shape.Cols {
		check(expr.Errorf(expr.ErrShape, "the operand of %s went from %d entries to %d", t.Name, t.Shape.Cols, total))
	}
	return shareOf(int(t.Kind - expr.RowsOf))
}

// floatKey is an int that sorts as x does, or with descending the other way, with -0 equal to +0 and NaN last.
var floatKey = opOf(sr.NewBinary("sort key", func(x float64, descending bool) int {
	if descending {
		x = -x
	}
	switch size := int(math.Float64bits(x) &^ (1 << 63)); {
	case math.IsNaN(x):
		return math.MaxInt
	case x < 0:
		return -size
	default:
		return size
	}
}, "x != x ? 0x7FFFFFFFFFFFFFFFll : ((y ? -x : x) < 0 ? -1 : 1) * (__double_as_longlong(x) & 0x7FFFFFFFFFFFFFFFll)"))

// keyOf is an int that sorts as values should.
func keyOf(values term, task backend.Sort) term {
	if values.Type.IsFloat() {
		return both(floatKey, cast(values, elem.Float64), constant(task.Descending))
	}
	flip := 0
	if !values.Type.IsSigned() {
		chosen := uint64(math.MaxUint64) >> (64 - task.HighBit) >> task.LowBit << task.LowBit
		values, flip = both(opOf(sr.BitAnd[uint64]), cast(values, elem.Uint64), constant(chosen)), math.MinInt
	}
	if task.Descending {
		flip = ^flip
	}
	return both(opOf(sr.BitXor[int]), cast(values, elem.Int64), integer(flip))
}

func (x *run) sort(st *expr.Statement) {
	task, sh := st.Sort, st.Source.Shape
	comm.Expect(x.Comm, task.LowBit, task.HighBit)
	comm.Expect(x.Comm, task.Descending, st.Outputs[0] != nil, st.Outputs[1] != nil)
	var results [2]term
	if sh.Rank == expr.VectorRank {
		e := x.entries(st.Source, sh)
		shareOf, _ := x.inOrder(e.n, sh.Cols, keyOf(e.value, task), e.col, e.value)
		for k, output := range st.Outputs {
			if output != nil {
				results[k] = shareOf(2 - k)
			}
		}
	} else {
		rows := x.inRows(st.Source)
		sorted := [...]term{x.empty(rows.Type, rows.Shape).Term(), x.empty(elem.Int64, rows.Shape).Term()}
		x.do(expr.NewSort(st.Name, sorted[1], sorted[0], rows, sh.Rank, task))
		for k, output := range st.Outputs {
			if output != nil {
				results[k] = x.fromRows(sorted[k], sh)
			}
		}
	}
	x.commitBoth(st, sh, results[:]...)
}

// topK chooses among the best of each process.
func (x *run) topK(st *expr.Statement) engine.Result {
	sh := st.Source.Shape
	best := x.do(expr.NewTopK(x.eval(x.operand(st.Source), x.ShareShape(sh)).Term(), st.K))
	e := none(st.Source.Type)
	if best.Indices != nil {
		indices := engine.HostFlat(store.Slice[int](best.Indices))
		values := engine.UniformFlat(st.Source.Type, indices.N, "")
		values.Values = best.Values
		e = tuples{indices.N, e.row, x.piece(sh.Cols).indexOf(x.flat(unborrowed(indices)).Term()), x.flat(unborrowed(values)).Term()}
	}
	best = x.do(expr.NewTopK(x.build(sh, x.copyTo(e, sh, func(int) bool { return true }), nil).Term(), st.K))
	x.agree()
	return best
}
