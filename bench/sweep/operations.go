package main

import (
	"context"
	"errors"
	"unsafe"

	"github.com/warpblas/warpblas/bench/internal/suitesparse"
	gb "github.com/warpblas/warpblas/graphblas"
	sr "github.com/warpblas/warpblas/semiring"
)

// operation gives a row for each of its storages under each of its masks.
type operation struct {
	name string
	// shapes has a word for the result and then one for each operand, with a letter for each axis. See axisLengths.
	shapes string
	// storages lists choices such as "sparse,full.T". In "bitmap=few" the destination starts as a bitmap, and keeps entries.
	storages, masks string
	// partial says that the work need not read all of its operands.
	partial bool
	// byColumns has SuiteSparse transpose the operands, and unsorted lets it leave the result so.
	byColumns, unsorted bool
	ours                func(*ours) error
	theirs              func(*theirs)
}

const (
	anyMatrix  = "sparse few huge single bitmap full sparse.T full.T"
	anyVector  = "sparse few huge bitmap full"
	plain      = "sparse huge bitmap full"
	vectorPair = "sparse,sparse sparse,few huge,huge sparse,bitmap few,full bitmap,bitmap full,full"
	matrixPair = vectorPair + " single,single sparse,sparse.T"
	updates    = "sparse=sparse sparse=few huge=huge bitmap=sparse bitmap=few bitmap=bitmap full=few full=full"
	byVector   = "sparse,full sparse,bitmap sparse,sparse sparse,few single,full few,full huge,huge full,full full,few bitmap,full bitmap,few"

	noMask   = "none"
	masks    = "none sparse few not-sparse"
	allMasks = masks + " valued not-bitmap"

	plusTimes = "GrB_PLUS_TIMES_SEMIRING_FP64"
	sum       = "GrB_PLUS_MONOID_FP64"
	// middle is a value that about half of all values exceed, and line is a row or column.
	middle, line = largestValue / 2, 3
)

var background = context.Background()

var operations = withVariants([]family{
	{operation{name: "apply", shapes: "nn nn", storages: anyMatrix, masks: masks,
		ours:   func(o *ours) error { return o.to.Set(gb.Apply(sr.Negate, o.a)) },
		theirs: func(t *theirs) { t.do("GrB_*_apply", t.get("GrB_AINV_FP64"), t.a.Handle) },
	}, like{{name: "apply-vector", shapes: "L L", storages: anyVector, masks: allMasks}}},
	{operation{name: "select-value", shapes: "nn nn", storages: plain, masks: "none few",
		ours:   func(o *ours) error { return o.to.Set(gb.Select(sr.ValueGreater, o.a, middle)) },
		theirs: func(t *theirs) { t.do("GrB_*_select_INT64", t.get("GrB_VALUEGT_FP64"), t.a.Handle, middle) },
	}, like{{name: "select-vector", shapes: "L L", storages: plain, masks: noMask}}},
	{selection("select-tril", sr.Tril, "GrB_TRIL", 0, false), nil},
	{selection("select-offdiag", sr.OffDiag, "GrB_OFFDIAG", 0, false), nil},
	{selection("select-diag", sr.OnDiag, "GrB_DIAG", 0, true), nil},
	{selection("select-rows", sr.RowLessEqual, "GrB_ROWLE", line, true), nil},
	{selection("select-cols", sr.ColLessEqual, "GrB_COLLE", line, true), nil},
	{operation{name: "add", shapes: "nn nn nn", storages: matrixPair, masks: masks,
		ours:   func(o *ours) error { return o.to.Set(gb.EWiseAdd(sr.Plus, o.a, o.b)) },
		theirs: func(t *theirs) { t.combine("GrB_*_eWiseAdd_BinaryOp", "GrB_PLUS_FP64") },
	}, like{{name: "add-vector", shapes: "L L L", storages: vectorPair, masks: "none sparse not-bitmap"}}},
	{operation{name: "mult", shapes: "nn nn nn", storages: matrixPair, masks: masks,
		ours:   func(o *ours) error { return o.to.Set(gb.EWiseMult(sr.Times, o.a, o.b)) },
		theirs: func(t *theirs) { t.combine("GrB_*_eWiseMult_BinaryOp", "GrB_TIMES_FP64") },
	}, like{{name: "mult-vector", shapes: "L L L", storages: vectorPair, masks: "none sparse not-bitmap"}}},
	{operation{name: "union", shapes: "nn nn nn", storages: matrixPair, masks: noMask,
		ours: func(o *ours) error { return o.to.Set(gb.EWiseUnion(sr.Minus, o.a, 0, o.b, 0)) },
		theirs: func(t *theirs) {
			zero := temporary[float64](t, operand{rows: 1, cols: 1}).Handle // a GrB_Scalar is such a matrix
			t.call("GrB_Matrix_setElement_INT64", zero, 0, 0, 0)
			t.do("GxB_*_eWiseUnion", t.get("GrB_MINUS_FP64"), t.a.Handle, zero, t.b.Handle, zero)
		},
	}, nil},
	{operation{name: "scale-rows", shapes: "nn nn n", storages: "sparse,full sparse,few single,full bitmap,full full,full", masks: noMask,
		ours: func(o *ours) error { return o.to.Set(gb.EWiseMult(sr.Times, o.a, gb.ByRow(o.b))) },
		theirs: func(t *theirs) {
			d := temporary[float64](t, t.result).Handle
			t.call("GxB_Matrix_diag", d, t.b.Handle, 0, 0)
			t.do("GrB_mxm", t.get(plusTimes), d, t.a.Handle)
		},
	}, nil},
	{operation{name: "copy", shapes: "nn nn", storages: updates, masks: "sparse few not-sparse",
		ours:   func(o *ours) error { return o.to.Set(o.a) },
		theirs: assignAll,
	}, like{{name: "copy-vector", shapes: "L L", storages: updates, masks: "sparse few valued not-bitmap"}}},
	{operation{name: "accumulate", shapes: "nn nn", storages: updates, masks: masks,
		ours: func(o *ours) error { return o.to.Accum(sr.Plus).Set(o.a) },
		theirs: func(t *theirs) {
			if t.accum = t.get("GrB_PLUS_FP64"); t.where != 0 && !t.complement && t.operands[0].storage == full {
				// Version 9.4.5 crashes when it adds a full operand to a full one under a sparse mask.
				allowed := temporary[float64](t, t.result)
				t.call("GrB_*_apply", allowed.Handle, t.where, 0, t.get("GrB_IDENTITY_FP64"), t.a.Handle, t.descriptor)
				t.call("GrB_*_apply", t.c.Handle, 0, t.accum, t.get("GrB_IDENTITY_FP64"), allowed.Handle, 0)
				return
			}
			assignAll(t)
		},
	}, like{{name: "accumulate-vector", shapes: "L L", storages: updates, masks: "none sparse not-bitmap"}}},
	{operation{name: "fill", shapes: "nn 1", storages: "sparse=few bitmap=few full=few", masks: "sparse few valued",
		ours:   func(o *ours) error { return o.to.Set(gb.Const[float64](middle)) },
		theirs: func(t *theirs) { t.do("GrB_*_assign_INT64", t.onEachAxis(middle, t.get("GrB_ALL"), 0)...) },
	}, like{{name: "fill-vector", shapes: "L 1", storages: "sparse=few bitmap=few full=few", masks: "sparse few valued not-bitmap"}}},
	{operation{name: "transpose", shapes: "nn nn", storages: plain + " few single", masks: "none few",
		ours: func(o *ours) error { // of a clone, since a matrix keeps its transpose
			a := cloneOf(o.a)
			defer a.Free()
			return o.to.Set(gb.Transpose[float64](a))
		},
		theirs: func(t *theirs) { t.do("GrB_transpose", t.a.Handle) },
	}, like{{name: "transpose-tall", shapes: "wn nw", storages: "sparse full", masks: noMask}}},

	{operation{name: "reduce", shapes: "1 nn", storages: plain + " few single", masks: noMask,
		ours: func(o *ours) (err error) {
			o.total, err = gb.Reduce(sr.Sum, o.a)
			return err
		},
		theirs: func(t *theirs) {
			t.call(t.a.Function("reduce"), uintptr(unsafe.Pointer(&t.total)), 0, t.get(sum), t.a.Handle, 0)
		},
	}, like{{name: "reduce-vector", shapes: "1 L", storages: anyVector, masks: noMask}}},
	{operation{name: "reduce-rows", shapes: "n nn", storages: anyMatrix + " bitmap.T", masks: "none few not-bitmap",
		ours:   func(o *ours) error { return o.to.Set(gb.ReduceRows(sr.Sum, o.a)) },
		theirs: func(t *theirs) { t.do("GrB_Matrix_reduce_Monoid", t.get(sum), t.a.Handle) },
	}, like{
		{name: "reduce-rows-tall", shapes: "n nw", storages: "sparse bitmap full full.T", masks: noMask},
		{name: "reduce-rows-wide", shapes: "w wn", storages: "sparse bitmap full full.T", masks: noMask},
		{name: "reduce-rows-long", shapes: "1 1L", storages: "sparse bitmap full", masks: noMask},
	}},
	{operation{name: "row-means", shapes: "n nn", storages: "sparse bitmap full", masks: noMask,
		ours: func(o *ours) error { return o.to.Set(gb.RowMeans[float64](o.a)) },
		theirs: func(t *theirs) {
			sums, lengths := temporary[float64](t, t.result).Handle, temporary[float64](t, t.result).Handle
			t.call("GrB_Matrix_reduce_Monoid", sums, 0, 0, t.get(sum), t.a.Handle, 0)
			t.call("GrB_Vector_assign_INT64", lengths, 0, 0, 1, t.get("GrB_ALL"), 0, 0)
			t.call("GrB_mxv", lengths, 0, 0, t.get("GxB_PLUS_PAIR_FP64"), t.a.Handle, lengths, 0)
			t.do("GrB_Vector_eWiseMult_BinaryOp", t.get("GrB_DIV_FP64"), sums, lengths)
		},
	}, nil},
	{operation{name: "arg-max", shapes: "n nn", storages: "sparse bitmap full", masks: noMask,
		ours: func(o *ours) error { return o.to.Set(gb.Cast[float64](gb.ArgMaxRows(o.a))) },
		theirs: func(t *theirs) {
			order := temporary[int](t, t.operands[0]).Handle
			t.call("GxB_Matrix_sort", 0, order, t.get("GrB_GT_FP64"), t.a.Handle, 0)
			t.do("GrB_Col_extract", order, t.get("GrB_ALL"), 0, 0)
		},
	}, nil},

	{operation{name: "mxv", shapes: "n nn n", storages: byVector + " sparse.T,full full.T,full", masks: masks + " not-bitmap", unsorted: true,
		ours:   func(o *ours) error { return o.to.Set(gb.MxV(sr.PlusTimes, o.a, o.b)) },
		theirs: func(t *theirs) { t.combine("GrB_mxv", plusTimes) },
	}, like{
		{name: "mxv-tall", shapes: "n nw w", storages: "sparse,full full,full", masks: "none few"},
		{name: "mxv-long", shapes: "1 1L L", storages: "sparse,full sparse,sparse full,full full,few", masks: noMask},
	}},
	{operation{name: "vxm", shapes: "n n nn", storages: "full,sparse sparse,sparse few,sparse huge,huge full,full few,full few,bitmap", masks: "none few not-bitmap",
		unsorted: true,
		ours:     func(o *ours) error { return o.to.Set(gb.VxM(sr.PlusTimes, o.a, o.b)) },
		theirs:   func(t *theirs) { t.combine("GrB_vxm", plusTimes) },
	}, nil},
	{operation{name: "mxm", shapes: "mm mm mm", masks: masks + " not-bitmap",
		storages: "sparse,sparse sparse,sparse.T sparse.T,sparse single,single few,sparse sparse,few huge,huge sparse,bitmap bitmap,sparse bitmap,bitmap full,full",
		ours:     func(o *ours) error { return o.to.Set(gb.MxM(sr.PlusTimes, o.a, o.b)) },
		theirs:   func(t *theirs) { t.combine("GrB_mxm", plusTimes) },
	}, like{
		{name: "mxm-features", shapes: "mw mm mw", storages: "sparse,full sparse.T,full single,full few,full sparse,bitmap sparse,sparse", masks: allMasks},
		{name: "mxm-batch", shapes: "wn wn nn", storages: "sparse,sparse few,sparse bitmap,sparse full,sparse", masks: "none few not-sparse not-bitmap"},
		{name: "mxm-layer", shapes: "mw mw ww", storages: "full,full full,full.T bitmap,full sparse,full", masks: "none sparse not-bitmap"},
		{name: "mxm-gram", shapes: "ww wm mw", storages: "full.T,full full,full.T sparse.T,sparse sparse,sparse.T", masks: "none sparse"},
		{name: "mxm-sampled", shapes: "nn nw wn", storages: "full,full.T bitmap,bitmap.T sparse,sparse.T", masks: "sparse few"},
		{name: "mxm-long", shapes: "11 1L L1", storages: "full,full full,full.T sparse,sparse.T sparse,full bitmap,bitmap.T", masks: "none sparse"},
	}},
	{operation{name: "search", shapes: "wn wn nn", storages: "sparse,single few,single bitmap,single", masks: "not-sparse not-bitmap",
		ours:   func(o *ours) error { return o.to.Set(gb.Cast[float64](gb.MxM(sr.AnyPair, o.a, o.b))) },
		theirs: func(t *theirs) { t.combine("GrB_mxm", "GxB_ANY_PAIR_FP64") },
	}, nil},
	{operation{name: "kronecker", shapes: "KK kk kk", storages: "sparse,sparse single,single sparse,few sparse,sparse.T", masks: masks,
		ours:   func(o *ours) error { return o.to.Set(gb.Kronecker(sr.Times, o.a, o.b)) },
		theirs: func(t *theirs) { t.combine("GrB_Matrix_kronecker_BinaryOp", "GrB_TIMES_FP64") },
	}, nil},

	{operation{name: "extract", shapes: "qq nn", storages: "sparse few single bitmap full sparse.T full.T", masks: "none few", partial: true,
		ours:   func(o *ours) error { return o.to.Set(gb.Extract(o.a, o.part(gb.List(o.spread...))...)) },
		theirs: func(t *theirs) { t.do("GrB_*_extract", t.part(t.a.Handle, t.spread)...) },
	}, like{
		{name: "extract-100", shapes: "hh nn", storages: anyMatrix, masks: noMask},
		{name: "extract-vector", shapes: "Q L", storages: "sparse bitmap full", masks: noMask},
		{name: "extract-100-vector", shapes: "h L", storages: plain, masks: noMask},
	}},
	{operation{name: "extract-shuffled", shapes: "qq nn", storages: "sparse bitmap full", masks: noMask, partial: true,
		ours:   func(o *ours) error { return o.to.Set(gb.Extract(o.a, o.part(gb.List(o.shuffled...))...)) },
		theirs: func(t *theirs) { t.do("GrB_*_extract", t.part(t.a.Handle, t.shuffled)...) },
	}, nil},
	{operation{name: "extract-range", shapes: "qq nn", storages: "sparse bitmap full", masks: noMask, partial: true,
		ours: func(o *ours) error {
			return o.to.Set(gb.Extract(o.a, o.part(gb.Range(o.result.rows, 2*o.result.rows))...))
		},
		theirs: func(t *theirs) { t.do("GrB_*_extract", t.span(t.a.Handle, t.result.rows)...) },
	}, like{{name: "extract-range-vector", shapes: "Q L", storages: "sparse bitmap full", masks: noMask}}},
	{operation{name: "extract-row", shapes: "n nn", storages: plain, masks: noMask, partial: true, byColumns: true,
		ours:   func(o *ours) error { return o.to.Set(gb.Extract(o.a, gb.Index(0), gb.All())) },
		theirs: extractColumn,
	}, nil},
	{operation{name: "extract-column", shapes: "n nn", storages: plain, masks: noMask, partial: true,
		ours:   func(o *ours) error { return o.to.Set(gb.Extract(o.a, gb.All(), gb.Index(0))) },
		theirs: extractColumn,
	}, nil},
	{operation{name: "assign", shapes: "nn qq", storages: "sparse=sparse sparse=few bitmap=sparse full=full", masks: "none sparse",
		ours:   func(o *ours) error { return o.to.Assign(o.a, o.part(gb.List(o.spread...))...) },
		theirs: func(t *theirs) { t.do("GrB_*_assign", t.part(t.a.Handle, t.spread)...) },
	}, like{
		{name: "assign-100", shapes: "nn hh", storages: "sparse=sparse huge=sparse bitmap=sparse full=full", masks: noMask},
		{name: "assign-vector", shapes: "L Q", storages: "sparse=sparse bitmap=sparse bitmap=full full=full", masks: noMask},
		{name: "assign-100-vector", shapes: "L h", storages: "sparse=full bitmap=full full=full", masks: noMask},
	}},
	{operation{name: "assign-range", shapes: "nn qq", storages: "sparse=sparse sparse=few bitmap=sparse full=full", masks: noMask,
		ours: func(o *ours) error {
			return o.to.Assign(o.a, o.part(gb.Range(o.operands[0].rows, 2*o.operands[0].rows))...)
		},
		theirs: func(t *theirs) { t.do("GrB_*_assign", t.span(t.a.Handle, t.operands[0].rows)...) },
	}, like{{name: "assign-range-vector", shapes: "L Q", storages: "sparse=sparse bitmap=bitmap full=full", masks: noMask}}},
	{operation{name: "assign-scalar", shapes: "nn h", storages: "sparse=few bitmap=few full=few", masks: "none sparse",
		ours:   func(o *ours) error { return o.to.Assign(gb.Const[float64](middle), o.part(gb.List(o.spread...))...) },
		theirs: func(t *theirs) { t.do("GrB_*_assign_INT64", t.part(middle, t.spread)...) },
	}, nil},
	{operation{name: "assign-row", shapes: "nn n", storages: "sparse=sparse bitmap=sparse full=full", masks: noMask, partial: true,
		ours:   func(o *ours) error { return o.to.Assign(o.a, gb.Index(line), gb.All()) },
		theirs: func(t *theirs) { t.do("GrB_Row_assign", t.a.Handle, line, t.get("GrB_ALL"), 0) },
	}, nil},
	{operation{name: "assign-column", shapes: "nn n", storages: "sparse=sparse bitmap=sparse full=full", masks: noMask, partial: true,
		ours:   func(o *ours) error { return o.to.Assign(o.a, gb.All(), gb.Index(line)) },
		theirs: func(t *theirs) { t.do("GrB_Col_assign", t.a.Handle, t.get("GrB_ALL"), 0, line) },
	}, nil},
	{operation{name: "concat", shapes: "dd nn nn", storages: "sparse,sparse sparse,few huge,huge single,single bitmap,bitmap full,full", masks: noMask,
		ours: func(o *ours) error { return o.to.Set(gb.Concat([][]expr{{o.a, o.b}, {o.b, o.a}})) },
		theirs: func(t *theirs) {
			tiles := []suitesparse.Handle{t.a.Handle, t.b.Handle, t.b.Handle, t.a.Handle}
			t.call("GxB_Matrix_concat", t.c.Handle, uintptr(unsafe.Pointer(&tiles[0])), 2, 2, 0)
		},
	}, nil},
	{resizing("grow", 2, 1), nil},
	{resizing("shrink", 1, 2), nil},
	{operation{name: "from-diagonal", shapes: "nn n", storages: "sparse few huge bitmap full", masks: noMask,
		ours:   func(o *ours) error { return o.to.Set(gb.FromDiagonal(o.a, 0)) },
		theirs: func(t *theirs) { t.call("GxB_Matrix_diag", t.c.Handle, t.a.Handle, 0, 0) },
	}, nil},
	{operation{name: "diagonal-of", shapes: "n nn", storages: plain, masks: noMask, partial: true,
		ours:   func(o *ours) error { return o.to.Set(gb.DiagonalOf(o.a, 0)) },
		theirs: func(t *theirs) { t.call("GxB_Vector_diag", t.c.Handle, t.a.Handle, 0, 0) },
	}, nil},
	{operation{name: "gather", shapes: "Q L Q", storages: "full,full bitmap,full sparse,full", masks: noMask, partial: true,
		ours: func(o *ours) error { return o.to.Set(gb.Gather(o.a, gb.Cast[int](o.b))) },
		theirs: func(t *theirs) {
			t.do("GrB_Vector_extract", t.part(t.a.Handle, t.asIndices(t.b))...)
		},
	}, nil},

	{operation{name: "build", shapes: "nn nn", storages: "sparse few huge full", masks: noMask,
		ours: func(o *ours) error {
			e := o.entries()
			return o.to.Set(gb.FromTuples(o.result.rows, o.result.cols, e.rows, e.cols, e.values, sr.Plus))
		},
		theirs: func(t *theirs) {
			t.call("GrB_Matrix_clear", t.c.Handle)
			t.fail(t.c.Build(t.entries().rows, t.entries().cols, t.entries().values, t.get("GrB_PLUS_FP64")))
		},
	}, nil},
	{operation{name: "scatter", shapes: "L Q Q", storages: "full,full", masks: noMask,
		ours: func(o *ours) error { return o.to.Set(gb.Scatter(sr.Sum, o.result.rows, gb.Cast[int](o.b), o.a)) },
		theirs: func(t *theirs) {
			t.call("GrB_Vector_clear", t.c.Handle)
			t.fail(t.c.Build(t.asIndices(t.b), nil, t.entries().values, t.get("GrB_PLUS_FP64")))
		},
	}, nil},
	{operation{name: "tuples", shapes: "1 nn", storages: plain + " single", masks: noMask,
		ours: func(o *ours) error {
			_, _, values, err := o.a.(*matrix).Tuples()
			o.total = last(values)
			return err
		},
		theirs: func(t *theirs) {
			_, _, values, err := t.a.Tuples()
			t.total = last(values.([]float64))
			t.fail(err)
		},
	}, nil},
	{operation{name: "sort", shapes: "Q Q", storages: "sparse bitmap full", masks: noMask,
		ours:   func(o *ours) error { return gb.Sort(background, nil, o.c.(*vector), o.a, gb.SortOptions{}) },
		theirs: sortValues,
	}, nil},
	{operation{name: "sort-rows", shapes: "nn nn", storages: plain, masks: noMask,
		ours:   func(o *ours) error { return gb.SortRows(background, nil, o.c.(*matrix), o.a, gb.SortOptions{}) },
		theirs: sortValues,
	}, nil},
	{operation{name: "top-k", shapes: "1 Q", storages: "sparse bitmap full", masks: noMask,
		ours: func(o *ours) error {
			indices, _, err := gb.TopK(background, o.a, line+1)
			o.total = float64(last(indices))
			return err
		},
		theirs: func(t *theirs) {
			order := temporary[int](t, t.operands[0]).Handle
			t.call("GxB_Vector_sort", 0, order, t.get("GrB_GT_FP64"), t.a.Handle, 0)
			t.call("GrB_Vector_extractElement_FP64", uintptr(unsafe.Pointer(&t.total)), order, line)
		},
	}, nil},
})

// like is operations that differ from another only in name, shapes, storages and masks.
type like []operation

type family struct {
	first  operation
	others like
}

func withVariants(families []family) (all []operation) {
	for _, f := range families {
		all = append(all, f.first)
		for _, other := range f.others {
			f.first.name, f.first.shapes, f.first.storages, f.first.masks = other.name, other.shapes, other.storages, other.masks
			all = append(all, f.first)
		}
	}
	return all
}

func selection(name string, keep sr.Indexed[float64, int, bool], theirName string, bound int, partial bool) operation {
	return operation{name: name, shapes: "nn nn", storages: plain + " single", masks: noMask, partial: partial,
		ours:   func(o *ours) error { return o.to.Set(gb.Select(keep, o.a, bound)) },
		theirs: func(t *theirs) { t.do("GrB_*_select_INT64", t.get(theirName), t.a.Handle, uintptr(bound)) },
	}
}

// resizing changes the destination's size by a factor, and back again.
func resizing(name string, times, over int) operation {
	return operation{name: name, shapes: "nn 1", storages: "sparse=few huge=few bitmap=few full=few", masks: noMask,
		ours: func(o *ours) error {
			c, n := o.c.(*matrix), o.result.rows
			return errors.Join(c.Resize(n*times/over, n*times/over), c.Resize(n, n))
		},
		theirs: func(t *theirs) {
			for _, n := range []int{t.result.rows * times / over, t.result.rows} {
				t.call("GrB_Matrix_resize", t.c.Handle, uintptr(n), uintptr(n))
				t.fail(t.c.Wait())
			}
		},
	}
}

func assignAll(t *theirs) { t.do("GrB_*_assign", t.onEachAxis(t.a.Handle, t.get("GrB_ALL"), 0)...) }

func extractColumn(t *theirs) { t.do("GrB_Col_extract", t.a.Handle, t.get("GrB_ALL"), 0, 0) }

func sortValues(t *theirs) { t.call("GxB_*_sort", t.c.Handle, 0, t.get("GrB_LT_FP64"), t.a.Handle, 0) }

func last[T any](values []T) (x T) {
	if len(values) > 0 {
		x = values[len(values)-1]
	}
	return x
}
