//go:build !purego

package simd

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

func supported() (vectors, sums, scores bool) {
	x := &cpu.X86
	return x.HasAVX512F && x.HasAVX512BW && x.HasAVX512DQ && x.HasAVX512VL && x.HasBMI2 && x.HasPOPCNT, x.HasAVX, x.HasAVX && x.HasFMA
}

// Has reports whether Apply has a kernel.
func Has(k Kernel) bool

// Apply sets z[i] from x[i] and y[i], for each i < n. z may be an operand of its size.
//
//go:noescape
func Apply(k Kernel, z, x, y unsafe.Pointer, n int)

// Select lists the places of the true flags, and returns their number.
//
//go:noescape
func Select(places *uint32, flags []bool) int

// Compress copies to the front of z the elements of x whose flags are true, and
// returns their number. Here and below the size of an element is 4 or 8.
//
//go:noescape
func Compress(z, x unsafe.Pointer, size int, flags []bool) int

// Expand is the inverse of Compress. It clears z where a flag is false.
//
//go:noescape
func Expand(z, x unsafe.Pointer, size int, flags []bool)

// Blend sets z to y where a flag is true and to x elsewhere. z may be either.
//
//go:noescape
func Blend(z, x, y unsafe.Pointer, size int, flags []bool)

// Decide applies a truth table of three inputs: z[k] is bit a[k]<<2 | b[k]<<1 | c[k] of table.
// Only the lowest bit of c[k] counts. z may be any of the inputs.
//
//go:noescape
func Decide(z []bool, table uint8, a, b, c unsafe.Pointer)

// Iota sets z[k] = first + k.
//
//go:noescape
func Iota(z []int, first int)

// Concatenate copies some extents of x, whose elements have any size, to z.
//
//go:noescape
func Concatenate(z, x unsafe.Pointer, size int, extents []Extent)

// Number lists each place in some extents, and beside it the number of its extent,
// counted from first.
//
//go:noescape
func Number(places, owners *int, extents []Extent, first int)

// Unite writes the union of two ascending lists of numbers below 2^31-1 to z, and
// returns its length. The origin of each is 1 for x, 2 for y and 3 for both.
//
//go:noescape
func Unite(z *uint32, origins *uint8, x, y []uint32) int

// SumRows sets z to the sum of each row of the floats x, which start at the entry
// that offsets[0] names. A row's k-th value is added to the k%8-th of eight sums,
// and those are added pairwise. No row is longer than longest.
//
//go:noescape
func SumRows(z, x unsafe.Pointer, size int, offsets []int, longest int)

// SumWidened is SumRows for float32 values and float64 sums.
//
//go:noescape
func SumWidened(z, x unsafe.Pointer, offsets []int, longest int)

// Pull is SumRows for the products x[k]*y[cols[k]], or y[cols[k]] if x is nil. It adds them from
// left to right, or in four sums if the row is longer than ShortRow. It prefetches y[cols[k]] for
// k < prefetched.
//
//go:noescape
func Pull(z, x, y unsafe.Pointer, size int, offsets []int, cols *uint32, prefetched int)

// ScoreTile sets each score to its centre's bias plus the dot product, and returns the union of the
// marks. The points are rows a stride apart, the centres are interleaved, and depth is at least 1.
// Only with wide does it use AVX-512.
//
//go:noescape
func ScoreTile(t *Tile, points *float32, stride int, centres, bias *float32, thresholds *[Points]float32, depth int, wide bool) uint32

// ScoreRow is ScoreTile for one point that has entries in some columns. It returns the marks.
//
//go:noescape
func ScoreRow(scores *[Centres]float32, values *float32, cols []uint32, centres, bias *float32, threshold float32) uint32

// SumPairs sets each sum to that of the products, or of the squared differences, of an interleaved
// point and one of the centres, which follow each other. It rounds each step and takes the dimensions
// in order, as Go does. depth is at least 1.
//
//go:noescape
func SumPairs(sums *[PairCentres][Points]float64, points, centres *float64, depth int, differences bool)

// Transform sets z to (x * factor - shift) * scale, computed in float64, and returns the sum of its squares
// before rounding. n is a multiple of TransformStep, and not zero.
//
//go:noescape
func Transform(z *float32, x unsafe.Pointer, size, n int, shift *float64, factor, scale float64) float64

// Narrow raises best to the greatest of the scores less their gaps, and marks the scores that reach
// best less slack.
//
//go:noescape
func Narrow(scores *[Centres]float32, gaps, best *float32, slack float32) uint32
