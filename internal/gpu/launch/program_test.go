package launch

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/operator"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/testing/allocs"
	"github.com/warpblas/warpblas/semiring"
)

// addConstant returns the formula a + x.
func addConstant(a *store.Array, x int64) backend.Formula {
	root := &backend.Node{Kind: backend.Apply, Type: elem.Int64, Op: operator.Of(semiring.Plus[int64]()), Args: []*backend.Node{
		{Kind: backend.Leaf, Type: elem.Int64, Array: a},
		{Kind: backend.Constant, Type: elem.Int64, Value: elem.ValueOf(x)},
	}}
	return backend.Formula{Root: root, Rows: a.Rows, Cols: a.Cols}
}

func bitmapAt(address uint64, cols int) *store.Array {
	a := sampleArray(store.Bitmap, elem.Int64)
	a.Cols, a.Values.Device, a.Present.Device = cols, address, 2*address
	return a
}

func TestScalarsSizesAndAddressesAreArgumentsAndNotText(t *testing.T) {
	first, _, _ := new(Binder).Map(bitmapAt(1<<20, 5), addConstant(bitmapAt(1<<30, 5), 7))
	second, _, _ := new(Binder).Map(bitmapAt(1<<22, 999), addConstant(bitmapAt(1<<32, 999), 8))
	assert.Same(t, first.Program, second.Program)
	assert.Contains(t, first.Params, uint64(7))
	assert.Contains(t, second.Params, uint64(8))
}

func TestOnlyWhatTheLaunchLeavesAloneIsReadOnly(t *testing.T) {
	dst := bitmapAt(1<<20, 5)
	inPlace, _, _ := new(Binder).Map(dst, addConstant(dst, 1))
	assert.NotContains(t, inPlace.Definitions, "StoredOperand")
	assert.Equal(t, 2, strings.Count(inPlace.Definitions, "WrittenOperand"))

	apart, _, _ := new(Binder).Map(dst, addConstant(bitmapAt(1<<30, 5), 1))
	assert.NotContains(t, apart.Definitions, "WrittenOperand")
	assert.Equal(t, 2, strings.Count(apart.Definitions, "StoredOperand"))
}

func TestProductsOfPatternsShareAProgram(t *testing.T) {
	program := func(s operator.Semiring, t *elem.Type, vectorFirst bool) *Program {
		return new(Binder).Push(backend.VectorProduct{
			Products: backend.Products{Semiring: s, Uniform: s.Add.Identity},
			A:        sampleArray(store.CSR, t), U: sampleArray(store.List, t), VectorFirst: vectorFirst,
		}).Program
	}
	assert.Same(t,
		program(operator.SemiringOf(semiring.AnyPair[int8, int8]()), elem.Int8, false),
		program(operator.SemiringOf(semiring.MinPlus[float64]()), elem.Float64, true))
}

func TestUnreadTypesShareAProgram(t *testing.T) {
	program := func(s operator.Semiring, matrix *elem.Type) *Program {
		return new(Binder).Push(backend.VectorProduct{
			Products: backend.Products{Semiring: s}, A: sampleArray(store.CSR, matrix), U: sampleArray(store.List, elem.Int64),
		}).Program
	}
	assert.Same(t,
		program(operator.SemiringOf(semiring.MinSecond[bool, int64]()), elem.Bool),
		program(operator.SemiringOf(semiring.MinSecond[float32, int64]()), elem.Float32))
}

func TestAKeyIsRenderedOnce(t *testing.T) {
	renders := 0
	parity := &template[int]{byKey: map[int]*Program{}, byText: map[string]*Program{}, render: func(d *definitions, k int) {
		renders++
		d.flag("odd", k%2 == 1)
	}}
	first := parity.program(1)
	assert.Same(t, first, parity.program(1))
	assert.Equal(t, 1, renders)
	assert.Same(t, first, parity.program(3))
	assert.NotSame(t, first, parity.program(2))
}

// Rendering allocates, so this also shows that nothing is rendered again.
func TestRepeatedBindingAllocatesNothing(t *testing.T) {
	dst, domain := sampleArray(store.Bitmap, elem.Int64), sampleArray(store.CSR, elem.Int64)
	dense, sparse, sum := sampleFormula(nil), sampleFormula(domain), operator.MonoidOf(semiring.Sum[int64]())
	pull := samplePull(store.CSR)
	product := backend.MatrixProduct{Products: pull.Products, A: pull.A, B: pull.A}
	var b Binder
	bounds := make([]Bound, 0, 16)
	allocs.Pin(t, 0, func() {
		b.Reset()
		mapped, _, _ := b.Map(dst, dense)
		reduced, _ := b.Reduce(dense, sum)
		bounds = append(bounds[:0], mapped, reduced, b.Append(sparse), b.Filter(sparse),
			b.Push(pull.VectorProduct), b.PullRows(pull), b.Segments(pull, Gather{}), b.FullLines(pull, ColumnShape(1, 1, 1)),
			b.ProductBins(product), b.ProductRows(product, HashRows, false), b.ProductProbe(product, ToOneSum))
		_, _ = Scan(elem.Int64), Post()
	})
	for _, bound := range bounds {
		declared := len(bound.Params)
		if strings.HasPrefix(bound.Template, "product_") {
			declared -= 4 // the patterns of A and B
		}
		assert.Contains(t, bound.Definitions, fmt.Sprintf("FixedArray<u64, %d> Params", declared), bound.Template)
	}
}

// doublings returns the formula x + x, nested so many times.
func doublings(times int) backend.Formula {
	f := addConstant(bitmapAt(1<<30, 5), 1)
	for range times {
		f.Root = &backend.Node{Kind: backend.Apply, Type: elem.Int64, Op: f.Root.Op, Args: []*backend.Node{f.Root, f.Root}}
	}
	return f
}

func TestASharedNodeIsOneStep(t *testing.T) {
	const times = 5000
	bound, _, _ := new(Binder).Map(bitmapAt(1<<20, 5), doublings(times))
	assert.Equal(t, 1+times, strings.Count(bound.Definitions, "apply<"))
}

func BenchmarkBindFormula(b *testing.B) {
	for _, times := range []int{0, 40, 400, 4000} {
		b.Run(fmt.Sprint(3+times, " nodes"), func(b *testing.B) {
			dst, f := bitmapAt(1<<20, 5), doublings(times)
			var binder Binder
			for b.Loop() {
				binder.Reset()
				binder.Map(dst, f)
			}
		})
	}
}
