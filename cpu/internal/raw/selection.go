package raw

import (
	"unsafe"

	"github.com/warpblas/warpblas/cpu/internal/simd"
)

// Selection is the elements whose flags are true, for stream compaction and its inverse. Its
// methods use SIMD if they can. Otherwise they list the selected indices, once for any number of
// calls.
type Selection struct {
	flags        []bool
	room, places []uint32
}

// SelectionOf returns the Selection that flags make. room is scratch, and at least as long.
func SelectionOf(flags []bool, room []uint32) Selection { return Selection{flags: flags, room: room} }

func (p *Selection) listed() []uint32 {
	if p.places == nil {
		p.places = Select(p.room, p.flags)
	}
	return p.places
}

func vectorised(c Column) bool { return simd.Enabled && (c.Size == 4 || c.Size == 8) }

// Compress copies the selected elements of x to the front of z, which may be x, and
// returns their number.
func (p *Selection) Compress(z, x Column) int {
	if vectorised(z) {
		return simd.Compress(z.Base, x.Base, z.Size, p.flags)
	}
	Gather(z, x, p.listed())
	return len(p.places)
}

// Expand copies the front of x to the selected elements of z, and leaves the others unspecified.
func (p *Selection) Expand(z, x Column) {
	if vectorised(z) {
		simd.Expand(z.Base, x.Base, z.Size, p.flags)
	} else {
		Scatter(z, x, p.listed())
	}
}

// Blend sets z to y where it is selected and to x elsewhere. z may be x.
func (p *Selection) Blend(z, x, y Column) {
	switch {
	case vectorised(z):
		simd.Blend(z.Base, x.Base, y.Base, z.Size, p.flags)
	case z.Size == 8 && Count(p.flags) > len(p.flags)/fewSelected:
		blendAs[uint64](z.Base, x.Base, y.Base, p.flags)
	case z.Size == 4 && Count(p.flags) > len(p.flags)/fewSelected:
		blendAs[uint32](z.Base, x.Base, y.Base, p.flags)
	default:
		z.Copy(0, x, 0, len(p.flags))
		move[overlaying](z, y, p.listed())
	}
}

// Under one element in fewSelected, listing them beats a pass over all.
const fewSelected = 4

//go:noinline
func blendAs[T uint32 | uint64](z, x, y unsafe.Pointer, flags []bool) {
	for k, flag := range Bytes(flags) {
		a := *At[T](x, k)
		*At[T](z, k) = a ^ (a^*At[T](y, k))&-T(flag)
	}
}
