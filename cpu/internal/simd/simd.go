// Package simd holds the few loops that need instructions Go does not emit, most of
// them AVX-512.
//
// Has may always be called, SumRows, SumWidened, Pull and SumPairs if CanSum is set, and SparseRows, DenseRows
// and Dots too if the semiring is plus-times; ScoreTile, ScoreRow,
// Narrow and Transform if CanScore is, and everything else if Enabled is. Each caller has a loop in Go
// that leads to the same bits.
// Other architectures and the build tag purego get no assembly.
package simd

import (
	"unsafe"

	"github.com/warpblas/warpblas/internal/host/prefetch"
)

// Enabled says whether the processor has AVX-512, CanSum whether it has AVX, and CanScore whether
// it has fused multiply-adds too. Only tests change them.
var Enabled, CanSum, CanScore = supported()

const (
	// VectorBytes is the size of a vector.
	VectorBytes = 64
	// A Tile of so many points and centres fills the registers, and hides an addition's latency.
	Points, Centres = 12, 32
	// PairCentres are what SumPairs takes at once, for the same reasons.
	PairCentres = 4
	// TransformStep is how many elements Transform takes at once.
	TransformStep = 8
	// ShortRow is the longest row that a pull adds from left to right. The additions of so few
	// overlap with the next row's, and most rows of most graphs are no longer.
	ShortRow = 64
	// TileRows rows of StripBytes each are the sums that fill the registers in a dense product.
	TileRows, StripBytes = 6, 4 * VectorBytes
)

// Semiring names one that products with dense matrices have loops for.
type Semiring int

// The semirings, on float32 and float64.
const (
	PlusTimes32 Semiring = iota
	PlusTimes64
	MinPlus32
	MinPlus64
)

// Block is part of a product Z = X Y, where Y is dense.
type Block struct {
	Semiring Semiring
	// Start is the value that sums start from, twice over if it is a float32.
	Start   uint64
	Z, X, Y unsafe.Pointer
	// A stride is the bytes from row to row, and XStep those from one value to the next in a row of X.
	ZStride, XStride, YStride, XStep int
	// Bytes is how much of each row of Y is read.
	Bytes int
}

// Tile is the scores of some points with some centres.
type Tile struct {
	Scores [Points][Centres]float32
	// Marks has a bit for each score that reaches its point's threshold.
	Marks [Points]uint32
}

// Extent is the elements of an array from Lo to Hi.
type Extent = prefetch.Extent

// Kernel names a loop of Apply, as the sum of an operation and an operand type.
type Kernel int

// The operand types.
const (
	Int32 Kernel = iota
	Uint32
	Int64
	Uint64
	Float32
	Float64
	types
)

// The operations. Those from Abs on have one operand.
const (
	Plus Kernel = iota * types
	Minus
	Times
	Div
	Min
	Max
	Equal
	NotEqual
	Less
	LessEqual
	Abs
	ToInt32
	ToInt64
	ToFloat32
	ToFloat64
	kernels
)
