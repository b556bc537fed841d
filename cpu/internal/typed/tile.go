package typed

import (
	"unsafe"

	"github.com/warpblas/warpblas/cpu/internal/raw"
)

// A tile has at most TileSide sums and as many columns, so that an entry takes four bytes.
const (
	TileBits = 16
	TileSide = 1 << TileBits
)

// TileEntry is an entry of a matrix, as its column within a tile and the sum that its product is
// added to.
type TileEntry uint32

// NewTileEntry returns the entry for a column of the matrix and a sum.
func NewTileEntry(col, sum uint32) TileEntry { return TileEntry(col<<TileBits | sum) }

// Col returns the column within the tile.
func (e TileEntry) Col() int { return int(e >> TileBits) }

// Sum returns the index of the sum.
func (e TileEntry) Sum() int { return int(uint16(e)) }

// PullTile adds x[k] * y[entries[k].Col()] to z[entries[k].Sum()], for each k in turn.
func (m *Monoid) PullTile(f Form, z, x, y unsafe.Pointer, entries []TileEntry) {
	m.kernels.products[f].pullTile(z, x, y, entries)
}

func pullTile[T number, A addTag, M multiplyTag](z, x, y unsafe.Pointer, entries []TileEntry) {
	for k, e := range entries {
		sum := raw.At[T](z, e.Sum())
		*sum = add[A](*sum, multiply[M](leftAt[T, M](x, k), rightAt[T, M](y, e.Col())))
	}
}
