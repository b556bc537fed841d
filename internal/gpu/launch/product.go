package launch

import (
	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/operator"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/semiring"
)

// matrixProduct starts the definitions of any product_*.cu.
func (d *definitions) matrixProduct(k semiringKey) {
	for _, c := range []struct {
		name  string
		value int
	}{
		{"unlistedBin", unlistedBin}, {"mergedBin", mergedBin}, {"copiedBin", copiedBin},
		{"firstListedBin", FirstListedBin}, {"lastBin", LastBin},
		{"lightThreads", LightThreads}, {"mostThreads", mostProductThreads}, {"lockCount", ProductLocks},
		{"productsInFlight", productsInFlight}, {"crowdedWord", crowdedWord}, {"wordsPerColumn", wordsPerColumn}, {"walkedPerSought", walkedPerSought},
		{"mergeWaysMost", mergeWaysMost}, {"mergeProductsMost", mergeProductsMost}, {"stagedEntries", stagedEntries},
		{"shortestCopied", shortestCopied}, {"longestCopied", longestCopied}, {"longestForBlock", longestForBlock},
	} {
		d.constant(c.name, c.value)
	}
	d.semiring(k)
}

// bindProduct returns the program with the arguments that PRODUCT_PARAMETERS declares.
func (b *Binder) bindProduct(program *Program, p backend.MatrixProduct) Bound {
	var offsets, indices uint64
	if p.B.Format == store.CSR {
		offsets, indices = p.B.Offsets.Device, p.B.Indices.Device
	}
	return b.bind(program, p.A.Offsets.Device, p.A.Indices.Device, offsets, indices)
}

func renderPlainProduct(d *definitions, k semiringKey) {
	d.matrixProduct(k)
	d.operandParameters()
}

var (
	productBinsTemplate  = newTemplate("product_bins.cu", renderPlainProduct)
	productMergeTemplate = newTemplate("product_merge.cu", renderPlainProduct)
	productFullTemplate  = newTemplate("product_full.cu", renderPlainProduct)
)

// ProductBins returns the kernels that sort a product's rows into bins. They serve every type.
func (b *Binder) ProductBins(p backend.MatrixProduct) Bound {
	return b.bindProduct(productBinsTemplate.program(semiringKey{PatternOnly: true}), p)
}

// ProductMerge returns the kernel that fills the rows that are in no list.
func (b *Binder) ProductMerge(p backend.MatrixProduct) Bound {
	return b.bindProduct(productMergeTemplate.program(b.semiring(p.Products, p.A, p.B)), p)
}

// ProductFull returns the kernels for a CSR A, a Full B and a mask.
func (b *Binder) ProductFull(p backend.MatrixProduct) Bound {
	return b.bindProduct(productFullTemplate.program(b.semiring(p.Products, p.A, p.B)), p)
}

type productRowsKey struct {
	semiringKey
	Counting bool
}

func renderProductRows(d *definitions, k productRowsKey) {
	d.matrixProduct(k.semiringKey)
	d.flag("counting", k.Counting)
	d.operandParameters()
}

var productRowsTemplates = [...]*template[productRowsKey]{
	HashRows:    newTemplate("product_hash.cu", renderProductRows),
	BitmapRows:  newTemplate("product_bitmap.cu", renderProductRows),
	ScratchRows: newTemplate("product_scratch.cu", renderProductRows),
}

// ProductRows returns the kernels that count or fill listed rows by a method. Those that count serve every type.
func (b *Binder) ProductRows(p backend.MatrixProduct, method RowMethod, counting bool) Bound {
	key := productRowsKey{semiringKey{PatternOnly: true}, counting}
	if !counting {
		key.semiringKey = b.semiring(p.Products, p.A, p.B)
	}
	return b.bindProduct(productRowsTemplates[method].program(key), p)
}

// SharedValueSize returns the size of p's values if they can be joined in shared
// memory, as joinsInShared of product.cuh decides, and else zero.
func SharedValueSize(p backend.MatrixProduct) int {
	if p.Uniform != "" || p.Add.IsAny() || NeedsLocks(p.Add.Out.Size) {
		return 0
	}
	return p.Add.Out.Size
}

// MaskedOutput is where the partial products of a masked product go.
type MaskedOutput uint8

// The outputs.
const (
	ToEntries MaskedOutput = iota
	ToOneSum
	ToEntriesAndFactors // as backend.TriangleCounter describes
)

type maskedKey struct {
	semiringKey
	Dots   bool
	Output MaskedOutput
}

func (d *definitions) maskedProduct(k maskedKey) {
	d.matrixProduct(k.semiringKey)
	d.flag("dots", k.Dots)
	d.flag("reducing", k.Output == ToOneSum)
	d.flag("atFactors", k.Output == ToEntriesAndFactors)
}

var productSearchTemplate = newTemplate("product_search.cu", func(d *definitions, k maskedKey) {
	d.maskedProduct(k)
	d.operandParameters()
})

// ProductSearch returns the kernels of a masked product that need no table.
func (b *Binder) ProductSearch(p backend.MatrixProduct, output MaskedOutput) Bound {
	return b.bindProduct(productSearchTemplate.program(maskedKey{b.semiring(p.Products, p.A, p.B), p.Dots, output}), p)
}

type probeKey struct {
	maskedKey
	NeedsPlaces bool
}

var productProbeTemplate = newTemplate("product_probe.cu", func(d *definitions, k probeKey) {
	d.maskedProduct(k.maskedKey)
	d.flag("needsPlaces", k.NeedsPlaces)
	d.operandParameters()
})

// ProductProbe returns the kernel for the rows of a masked product that have a table.
func (b *Binder) ProductProbe(p backend.MatrixProduct, output MaskedOutput) Bound {
	key := probeKey{maskedKey{b.semiring(p.Products, p.A, p.B), p.Dots, output}, NeedsPlaces(p, output)}
	return b.bindProduct(productProbeTemplate.program(key), p)
}

// NeedsPlaces reports whether a masked product must know which sought entry a column
// matched. Counting, as for triangles, need not.
func NeedsPlaces(p backend.MatrixProduct, output MaskedOutput) bool {
	if !p.Dots || output == ToEntriesAndFactors {
		return output != ToOneSum
	}
	positional := p.Multiply.Positional()
	return p.Uniform == "" && (positional || p.Multiply.Reads(0) && p.A.Values != nil)
}

func init() {
	sample := func(s operator.Semiring, right store.Format) backend.MatrixProduct {
		return backend.MatrixProduct{
			Products: backend.Products{Semiring: s},
			A:        sampleArray(store.CSR, s.Multiply.In[0]), B: sampleArray(right, s.Multiply.In[1]),
		}
	}
	atomic := sample(operator.SemiringOf(semiring.PlusTimes[float32]()), store.CSR)
	locked := sample(operator.SemiringOf(semiring.AnyFirst[complex128, bool]()), store.CSR)
	samples = append(samples,
		func() *Program { return new(Binder).ProductBins(atomic).Program },
		func() *Program { return new(Binder).ProductMerge(atomic).Program },
		func() *Program { return new(Binder).ProductRows(atomic, HashRows, false).Program },
		func() *Program { return new(Binder).ProductRows(atomic, BitmapRows, false).Program },
		func() *Program { return new(Binder).ProductRows(locked, ScratchRows, false).Program },
		func() *Program { return new(Binder).ProductSearch(locked, ToEntries).Program },
		func() *Program { return new(Binder).ProductProbe(atomic, ToOneSum).Program },
		func() *Program { return new(Binder).ProductFull(sample(atomic.Semiring, store.Full)).Program },
	)
}
