//go:build !purego

package simd

import (
	"iter"
	"math/bits"
	"unsafe"
)

// SparseRows sets a strip of each row of Z to the sum, in order, of the rows of Y that a row of a CSR names
// and scales. X starts at the entry that offsets[0] names. There is at least one row, and empty ones are left
// alone. Unless ahead is zero, it prefetches for the entry so far ahead.
func SparseRows(b *Block, offsets []int, cols []uint32, ahead int) {
	if Enabled {
		sparseRowsAVX512(b, offsets, cols, ahead)
		return
	}
	for piece := range b.pieces(StripBytes) {
		sparseRowsAVX(&piece, offsets, cols, ahead)
	}
}

// DenseRows sets a strip of some rows of Z to the sum, in order, of the first depth rows of Y, scaled by those
// rows of X. With resume it adds to Z. A row may be named twice, and depth is at least 1.
func DenseRows(b *Block, rows *[TileRows]int, depth int, resume bool) {
	if Enabled {
		denseRowsAVX512(b, rows, depth, resume)
		return
	}
	for piece := range b.pieces(2 * avxBytes) {
		denseRowsAVX(&piece, rows, depth, resume)
	}
}

// Dots sets Z[k] to the dot product of row left[k] of X and row right[k] of Y, added as in SumRows. Both
// have rows of Bytes, whatever the strides. left is not empty. It prefetches as SparseRows does, as far
// as right goes.
func Dots(b *Block, left, right []uint32, ahead int) {
	if Enabled {
		dotsAVX512(b, left, right, ahead)
	} else {
		dotsAVX(b, left, right, ahead)
	}
}

const avxBytes = 32

// pieces cuts b's strip into those that the AVX loops take: powers of two up to widest, and a last part of a vector.
func (b *Block) pieces(widest int) iter.Seq[Block] {
	return func(yield func(Block) bool) {
		for at, piece := 0, *b; at < b.Bytes; at += piece.Bytes {
			if piece.Bytes = min(b.Bytes-at, widest); piece.Bytes > avxBytes {
				piece.Bytes = 1 << (bits.Len(uint(piece.Bytes)) - 1)
			}
			if piece.Z, piece.Y = unsafe.Add(b.Z, at), unsafe.Add(b.Y, at); !yield(piece) {
				return
			}
		}
	}
}

//go:noescape
func sparseRowsAVX512(b *Block, offsets []int, cols []uint32, ahead int)

//go:noescape
func denseRowsAVX512(b *Block, rows *[TileRows]int, depth int, resume bool)

//go:noescape
func dotsAVX512(b *Block, left, right []uint32, ahead int)

//go:noescape
func sparseRowsAVX(b *Block, offsets []int, cols []uint32, ahead int)

//go:noescape
func denseRowsAVX(b *Block, rows *[TileRows]int, depth int, resume bool)

//go:noescape
func dotsAVX(b *Block, left, right []uint32, ahead int)
