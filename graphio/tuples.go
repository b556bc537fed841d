package graphio

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"sync/atomic"
	"unsafe"

	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/graphio/internal/column"
	"github.com/warpblas/warpblas/graphio/internal/parse"
	"github.com/warpblas/warpblas/internal/cluster/comm"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/host/hostmem"
	sr "github.com/warpblas/warpblas/semiring"
)

func (b builder[T]) fromText(data *parse.Data) (*gb.Matrix[T], error) {
	if !b.Weighted || b.opts.Duplicates == DuplicatesCount && !data.Dense {
		data.Values = column.Column{}
	}
	if err := data.CheckFit(b.pool, elem.Of[T]()); err != nil {
		return nil, err
	}
	if data.Dense {
		return b.fromDense(data)
	}
	undirect := b.opts.Undirected && data.Symmetry == parse.General
	// Matrix Market sums its repeats. Folding first would also add (i, j) to (j, i), so it is mirrored after the sum.
	mirrorAfterJoining := undirect && data.IsMatrix && b.opts.Duplicates == ""
	folded := data.Symmetry == parse.Implied || undirect && !mirrorAfterJoining
	if folded {
		if err := b.pool.Blocks(len(data.RowOf), func(lo, hi int) { foldToLowerTriangle(data.RowOf[lo:hi], data.ColOf[lo:hi]) }); err != nil {
			return nil, err
		}
	}
	tuples := len(data.RowOf)
	hostmem.Reclaim(b.pool.Context, tuples)
	m, err := b.joinRepeats(data)
	if *data = (parse.Data{Symmetry: data.Symmetry}); folded || mirrorAfterJoining || b.comm != nil {
		hostmem.Reclaim(b.pool.Context, tuples)
	}
	switch {
	case err != nil:
		return nil, err
	case folded:
		return b.mirroredLower(m)
	case mirrorAfterJoining:
		return b.undirected(m)
	case data.Symmetry == parse.Explicit && b.opts.Duplicates != DuplicatesFirst && b.opts.Duplicates != DuplicatesLast:
		return m, m.MarkSymmetric()
	case data.Symmetry == parse.Explicit: // the two ends may list repeats in different orders
		lower, err := b.derive(gb.Select(sr.Tril, m, 0), m, false)
		if err != nil {
			return nil, err
		}
		return b.mirroredLower(lower)
	}
	return m, nil
}

func foldToLowerTriangle(rows, cols []uint32) {
	for k, row := range rows {
		rows[k], cols[k] = max(row, cols[k]), min(row, cols[k])
	}
}

// joinRepeats builds the tuples as they stand, under the rule for duplicates.
func (b builder[T]) joinRepeats(data *parse.Data) (*gb.Matrix[T], error) {
	rule := b.opts.Duplicates
	switch {
	case rule == "" && data.SumsRepeats:
		rule = DuplicatesSum
	case (rule == DuplicatesMean || rule == DuplicatesCount) && !b.Weighted:
		return b.assemble(data, DuplicatesFirst)
	case rule == DuplicatesCount:
		data.Values = ones(len(data.RowOf))
		return b.assemble(data, DuplicatesSum)
	case rule == DuplicatesMean:
		return b.means(data)
	}
	if rule == "" && b.Weighted && !b.eng.HasDevice() && elem.Of[T]() != elem.Float32 { // rounding to float32 could make unequal weights equal
		// On the CPU the join can note whether any repeats differ. If none do, warnOfConflict's search is skipped.
		b.unequal = new(atomic.Bool)
	}
	_, tuples, err := comm.Sum(b.comm, "Build", len(data.RowOf))
	if err != nil {
		return nil, err
	}
	m, err := b.assemble(data, cmp.Or(rule, DuplicatesMin))
	if err != nil || m.NVals() == tuples {
		return m, err
	}
	switch {
	case rule == DuplicatesError:
		err = b.refuseRepeat(data)
	case rule == "" && b.Weighted:
		err = b.warnOfConflict(data)
	case rule == DuplicatesSum && !b.Weighted && !b.opts.Unweighted && !b.opts.Pattern && elem.Of[T]() != elem.Bool:
		m.Free()
		b.Weighted, data.Values = true, ones(len(data.RowOf))
		return b.assemble(data, rule)
	}
	if err != nil {
		m.Free()
		return nil, err
	}
	return m, nil
}

func ones(n int) column.Column {
	return column.Column{Kind: column.Int, Words: slices.Repeat([]uint64{1}, n)}
}

func (b builder[T]) means(data *parse.Data) (*gb.Matrix[T], error) {
	if !elem.Of[T]().IsFloat() {
		return nil, fmt.Errorf("%s: %w: a mean needs a float type, not %v", b.name, gb.ErrArgument, elem.Of[T]())
	}
	sums, err := builder[float64](b).assemble(data, DuplicatesSum)
	if err != nil {
		return nil, err
	}
	defer sums.Free()
	data.Values = ones(len(data.RowOf))
	counts, err := builder[float64](b).assemble(data, DuplicatesSum)
	if err != nil {
		return nil, err
	}
	return b.derive(gb.Cast[T](gb.EWiseMult(sr.Div, sums, counts)), counts, false)
}

func (b builder[T]) assemble(data *parse.Data, rule Duplicates) (*gb.Matrix[T], error) {
	if data.Wide == nil {
		return assembleAt(b, data.RowOf, data.ColOf, &data.Values, rule)
	}
	rows, cols := make([]int, len(data.RowOf)), make([]int, len(data.RowOf))
	err := b.pool.Blocks(len(rows), func(lo, hi int) {
		for k := lo; k < hi; k++ {
			rows[k], cols[k] = data.Index(data.RowOf[k]), data.Index(data.ColOf[k])
		}
	})
	if err != nil {
		return nil, err
	}
	return assembleAt(b, rows, cols, &data.Values, rule)
}

func assembleAt[T sr.Scalar, I int | uint32](b builder[T], rows, cols []I, values *column.Column, rule Duplicates) (*gb.Matrix[T], error) {
	if !b.Weighted {
		return b.fromTuples(gb.FromPattern(b.Rows, b.Cols, rows, cols, one[T]()))
	}
	join, err := joinOf[T](b.name, rule)
	if err != nil && b.opts.Duplicates != "" {
		return nil, err
	} // else complex weights, which have no minimum: join is nil, and any repeat is an error
	if b.unequal != nil && join != nil {
		join = flaggingUnequal(join, b.unequal)
	}
	converted, err := values.Convert(b.pool, elem.Of[T]())
	if err != nil {
		return nil, err
	}
	return b.fromTuples(gb.FromTuples(b.Rows, b.Cols, rows, cols, store.Slice[T](converted), join))
}

func (b builder[T]) fromTuples(tuples gb.Expr[T]) (*gb.Matrix[T], error) {
	if b.comm != nil {
		tuples = gb.FromShares(tuples)
	}
	return b.matrixOf(tuples)
}

// flaggingUnequal wraps join so that it sets unequal whenever its operands differ.
func flaggingUnequal[T sr.Scalar](join sr.Binary[T, T, T], unequal *atomic.Bool) sr.Binary[T, T, T] {
	plain := join().Func()
	return sr.NewBinary("noting", func(x, y T) T {
		if x != y && !unequal.Load() {
			unequal.Store(true)
		}
		return plain(x, y)
	}, "")
}

func (b builder[T]) edgeName(r *repeat) string {
	return fmt.Sprintf("between %q and %q", b.labels.Name(r.Row), b.labels.Name(r.Col))
}

func (b builder[T]) refuseRepeat(data *parse.Data) error {
	r, err := anyRepeat(b.pool, b.comm, data, false)
	if err != nil {
		return err
	}
	return data.FaultOn(r.Lines[1], fmt.Errorf("%w: the edge %s is also listed%s; see --duplicates", gb.ErrDuplicate, b.edgeName(r), data.On(r.Lines[0])))
}

func (b builder[T]) warnOfConflict(data *parse.Data) error {
	if may, err := comm.Any(commOf(b.eng), b.unequal == nil || b.unequal.Load()); err != nil || !may {
		return err
	}
	r, err := anyRepeat(b.pool, b.comm, data, true)
	if r != nil {
		b.opts.Warn(data.FaultOn(r.Lines[1], fmt.Errorf("duplicate edges differ in weight, and the smallest is kept: the edge %s weighs %s here, and also %s%s; see --duplicates",
			b.edgeName(r), r.Values[1], r.Values[0], data.On(r.Lines[0]))).Error())
	}
	return err
}

// scalar holds the value 1 and the joins of one element type. Generic code cannot name them under the constraint Scalar.
type scalar struct {
	one elem.Value
	// joins holds a *semiring.Binary for the built-in type. It is untyped so that a
	// named type with that underlying type can use it too.
	joins map[Duplicates]unsafe.Pointer
}

func scalarOf[T sr.Scalar](one T, sum, least, greatest sr.Binary[T, T, T]) scalar {
	return scalar{elem.ValueOf(one), map[Duplicates]unsafe.Pointer{
		DuplicatesSum: unsafe.Pointer(&sum), DuplicatesMin: unsafe.Pointer(&least), DuplicatesMax: unsafe.Pointer(&greatest),
	}}
}

func number[T sr.Number]() scalar { return scalarOf[T](1, sr.Plus, sr.Min, sr.Max) }

var scalars = map[reflect.Kind]scalar{
	reflect.Bool: scalarOf(true, sr.Or, sr.And, sr.Or),
	reflect.Int8: number[int8](), reflect.Int16: number[int16](), reflect.Int32: number[int32](), reflect.Int64: number[int64](),
	reflect.Uint8: number[uint8](), reflect.Uint16: number[uint16](), reflect.Uint32: number[uint32](), reflect.Uint64: number[uint64](),
	reflect.Float32: number[float32](), reflect.Float64: number[float64](),
	reflect.Complex64: scalarOf[complex64](1, sr.Plus, nil, nil), reflect.Complex128: scalarOf[complex128](1, sr.Plus, nil, nil),
}

func one[T sr.Scalar]() T { return elem.As[T](scalars[elem.Of[T]().Kind].one) }

func joinOf[T sr.Scalar](name string, rule Duplicates) (sr.Binary[T, T, T], error) {
	switch rule {
	case DuplicatesFirst, DuplicatesError:
		return sr.First, nil
	case DuplicatesLast:
		return sr.Second, nil
	}
	join := *(*sr.Binary[T, T, T])(scalars[elem.Of[T]().Kind].joins[rule])
	if join == nil {
		return nil, fmt.Errorf("%s: %w: complex weights have no %s", name, gb.ErrArgument, rule)
	}
	return join, nil
}
