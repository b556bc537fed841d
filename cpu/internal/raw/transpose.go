package raw

import "unsafe"

// Transpose sets a block of z to the transpose of a block of x that has so many rows and columns.
// A stride is the elements from one row to the next.
func Transpose(z Column, zStride int, x Column, xStride, rows, cols int) {
	switch z.Size {
	case 0:
	case 1:
		transposeAs[uint8](z.Base, zStride, x.Base, xStride, rows, cols)
	case 4:
		transposeAs[uint32](z.Base, zStride, x.Base, xStride, rows, cols)
	case 8:
		transposeAs[uint64](z.Base, zStride, x.Base, xStride, rows, cols)
	default:
		for col := range cols {
			for row := range rows {
				z.Copy(col*zStride+row, x, row*xStride+col, 1)
			}
		}
	}
}

// transposeAs takes eight rows at a time. If a stride is a power of two, all rows share one set of
// the cache, which holds no more.
//
//go:noinline
func transposeAs[T any](z unsafe.Pointer, zStride int, x unsafe.Pointer, xStride, rows, cols int) {
	row := 0
	for ; row+8 <= rows; row += 8 {
		for col := range cols {
			to, from := (*[8]T)(unsafe.Pointer(At[T](z, col*zStride+row))), unsafe.Pointer(At[T](x, row*xStride+col))
			to[0], to[1], to[2], to[3] = *At[T](from, 0), *At[T](from, xStride), *At[T](from, 2*xStride), *At[T](from, 3*xStride)
			to[4], to[5], to[6], to[7] = *At[T](from, 4*xStride), *At[T](from, 5*xStride), *At[T](from, 6*xStride), *At[T](from, 7*xStride)
		}
	}
	for ; row < rows; row++ {
		for col := range cols {
			*At[T](z, col*zStride+row) = *At[T](x, row*xStride+col)
		}
	}
}
