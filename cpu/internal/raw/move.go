// Package raw moves elements that are known only by address and size, and works
// on runs of flags a word at a time.
package raw

import (
	"unsafe"

	"github.com/warpblas/warpblas/cpu/internal/simd"
	"github.com/warpblas/warpblas/internal/core/elem"
)

// Index is the type of an index into an array, which this package calls a place.
type Index interface{ int | uint32 }

// At returns the address of the i-th T from p, without a bounds check.
func At[T any](p unsafe.Pointer, i int) *T {
	var x T
	return (*T)(unsafe.Add(p, i*int(unsafe.Sizeof(x))))
}

// Run returns the n elements from p.
func Run[T any](p unsafe.Pointer, n int) []T { return unsafe.Slice((*T)(p), n) }

// Start returns the address of s's first element.
func Start[T any](s []T) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(s)) }

// Column is a run of elements of one size. A nil Base stands for values that
// nobody needs, and then Size is zero.
type Column struct {
	Base unsafe.Pointer
	Size int
}

// ColumnOf returns s as a Column.
func ColumnOf[T any](s []T) Column {
	var x T
	return Column{Start(s), int(unsafe.Sizeof(x))}
}

// At returns the address of element i, which must exist: the collector does not
// tolerate an address past the end of a block.
func (c Column) At(i int) unsafe.Pointer { return unsafe.Add(c.Base, i*c.Size) }

// From returns the column that starts at element i, which must exist.
func (c Column) From(i int) Column { return Column{c.At(i), c.Size} }

// Holds reports whether element i has the bytes of v.
func (c Column) Holds(i int, v elem.Value) bool { return string(c.bytes(i, 1)) == string(v) }

func (c Column) bytes(i, n int) []byte { return Run[byte](c.At(i), n*c.Size) }

// Copy sets n elements from place to on to those of x from place from on. The
// two runs may overlap.
func (c Column) Copy(to int, x Column, from, n int) {
	if n > 0 && c.Size > 0 {
		copy(c.bytes(to, n), x.bytes(from, n))
	}
}

// Clear sets the bytes of n elements from place to on to zero.
func (c Column) Clear(to, n int) {
	if n > 0 && c.Size > 0 {
		clear(c.bytes(to, n))
	}
}

// Fill sets n elements from place to on to v.
func (c Column) Fill(to, n int, v elem.Value) {
	if n == 0 || c.Size == 0 {
		return
	}
	// Doubling stops at a source that stays in the first-level cache.
	const longestSource = 8 << 10
	z := c.bytes(to, n)
	source := copy(z, v)
	for done := source; done < len(z); {
		done += copy(z[done:], z[:source])
		if source < longestSource {
			source = done
		}
	}
}

// Gather sets z[k] = x[at[k]] for each k.
func Gather[I Index](z, x Column, at []I) { move[gathering](z, x, at) }

// Scatter sets z[at[k]] = x[k] for each k in turn.
func Scatter[I Index](z, x Column, at []I) { move[scattering](z, x, at) }

// A direction is an array type, told apart by its length. That is a constant in each
// instantiation, so the switch in ends compiles away.
type (
	gathering  = [1]struct{}
	scattering = [2]struct{}
	overlaying = [3]struct{}
	direction  interface {
		gathering | scattering | overlaying
	}
)

// ends returns the destination and source of the k-th move, where i is at[k].
func ends[D direction](k, i int) (to, from int) {
	var d D
	switch len(d) {
	case len(gathering{}):
		return k, i
	case len(scattering{}):
		return i, k
	}
	return i, i
}

func move[D direction, I Index](z, x Column, at []I) {
	switch z.Size {
	case 0:
	case 1:
		moveAs[uint8, D](z.Base, x.Base, at)
	case 2:
		moveAs[uint16, D](z.Base, x.Base, at)
	case 4:
		moveAs[uint32, D](z.Base, x.Base, at)
	case 8:
		moveAs[uint64, D](z.Base, x.Base, at)
	case 16:
		moveAs[[2]uint64, D](z.Base, x.Base, at)
	default:
		for k, i := range at {
			to, from := ends[D](k, int(i))
			z.Copy(to, x, from, 1)
		}
	}
}

//go:noinline
func moveAs[T any, D direction, I Index](z, x unsafe.Pointer, at []I) {
	for k, i := range at {
		to, from := ends[D](k, int(i))
		*At[T](z, to) = *At[T](x, from)
	}
}

// Iota sets z[k] = first + k.
func Iota[I Index](z []I, first int) {
	if simd.Enabled && unsafe.Sizeof(I(0)) == 8 {
		simd.Iota(Run[int](Start(z), len(z)), first)
		return
	}
	for k := range z {
		z[k] = I(first + k)
	}
}

// Concatenate copies some runs of x to z, one after another from place to on, which
// must exist.
func Concatenate(z Column, to int, x Column, runs []simd.Extent) {
	if simd.Enabled && z.Size > 0 {
		simd.Concatenate(z.At(to), x.Base, z.Size, runs)
		return
	}
	for _, r := range runs {
		z.Copy(to, x, r.Lo, r.Hi-r.Lo)
		to += r.Hi - r.Lo
	}
}

// Number expands runs to their elements: places gets each index in them, and owners gets first+k
// for an index that comes from runs[k].
func Number(places, owners []int, runs []simd.Extent, first int) {
	z, of, n := Start(places), Start(owners), 0
	if simd.Enabled {
		simd.Number((*int)(z), (*int)(of), runs, first)
		return
	}
	for k, r := range runs {
		for q := r.Lo; q < r.Hi; q, n = q+1, n+1 {
			*At[int](z, n), *At[int](of, n) = q, first+k
		}
	}
}

// Differ sets z[k] to whether x[k] and y[k] have different bytes.
func Differ(z []bool, x, y Column) {
	switch x.Size {
	case 4:
		differAs[uint32](z, x.Base, y.Base)
	case 8:
		differAs[uint64](z, x.Base, y.Base)
	default:
		for k := range z {
			z[k] = string(x.bytes(k, 1)) != string(y.bytes(k, 1))
		}
	}
}

func differAs[T uint32 | uint64](z []bool, x, y unsafe.Pointer) {
	for k := range z {
		z[k] = *At[T](x, k) != *At[T](y, k)
	}
}
