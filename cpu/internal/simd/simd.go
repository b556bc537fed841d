// Package simd holds the few loops that need instructions Go does not emit, most of
// them AVX-512.
//
// Has may always be called, SumRows and Pull if CanSum is set, and everything
// else if Enabled is. Each caller has a loop in Go that gives the same bits.
// Other architectures and the build tag purego get no assembly.
package simd

import "github.com/warpblas/warpblas/internal/prefetch"

// Enabled says whether the vector loops can run, and CanSum whether SumRows and Pull can,
// which need only AVX. Only tests change them.
var Enabled, CanSum = supported()

const (
	// VectorBytes is the size of a vector.
	VectorBytes = 64
	// Points is how many AddDots takes at once, which is enough to hide an addition's latency.
	Points = 8
)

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
