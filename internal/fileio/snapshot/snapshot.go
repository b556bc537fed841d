// Package snapshot is the .grb format, which docs/formats.md specifies, and
// the way by which a matrix's storage reaches files without a copy.
package snapshot

import (
	"context"
	"sort"

	"github.com/warpblas/warpblas/internal/cluster/comm"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/fileio/label"
)

// Image is a matrix or vector on the host, with what makes it a graph.
type Image struct {
	// Rows and Cols are the user's dimensions. A vector is one row.
	Rows, Cols int
	// Array is CSR or Full. It is shared, so nobody may write to it.
	Array                       *store.Array
	Vector, Symmetric, Weighted bool
	// Labels may be nil.
	Labels *label.Set
	// Band is set if Array has only this process's rows.
	Band *Band
}

// Band is the rows from First up to End of a matrix that is split among processes, in their order. Every band is
// Uniform, or none is. The methods of an Image that has one are called by all processes together.
type Band struct {
	Comm       *comm.Comm
	First, End int
	// Entries counts those of all bands.
	Entries int
	// Degrees is nil in a band that was read from a file.
	Degrees func(context.Context) (Degrees, error)
}

// Comm returns nil unless im is a band.
func (im *Image) Comm() *comm.Comm {
	if im.Band == nil {
		return nil
	}
	return im.Band.Comm
}

// Total returns the number of entries in the whole matrix.
func (im *Image) Total() int {
	if im.Band == nil {
		return im.Array.N
	}
	return im.Band.Entries
}

// Entries calls visit on the entries numbered lo to hi-1 in row-major order.
func (im *Image) Entries(lo, hi int, visit func(k, row, col int)) {
	if lo >= hi {
		return
	}
	a, firstRow := im.Array, 0
	if im.Band != nil {
		firstRow = im.Band.First
	}
	offsets, indices := store.Slice[int64](a.Offsets), store.Slice[uint32](a.Indices)
	end := func(row int) int {
		if a.Format == store.Full {
			return (row + 1) * a.Cols
		}
		return int(offsets[row+1])
	}
	for k, row := lo, sort.Search(a.Rows, func(row int) bool { return end(row) > lo }); k < hi; row++ {
		for stop := min(end(row), hi); k < stop; k++ {
			col := k - row*a.Cols
			if a.Format != store.Full {
				col = int(indices[k])
			}
			visit(k, firstRow+userIndex(a.RowIDs, row), userIndex(a.ColIDs, col))
		}
	}
}

func userIndex(ids []int, stored int) int {
	if ids != nil {
		return ids[stored]
	}
	return stored
}

// Values returns the values, and the step from one entry's to the next: 0 if all share one.
func (im *Image) Values() (values *store.Buffer, step int) {
	if a := im.Array; a.Uniform != "" {
		return &store.Buffer{Size: a.Type.Size, Host: a.Uniform.Aligned()}, 0
	}
	return im.Array.Values, 1
}

// MakeUniform gives every entry the value x.
func MakeUniform[T any](im *Image, x T) {
	old := im.Array
	im.Array, im.Weighted = old.WithValues(elem.Of[T](), nil, elem.ValueOf(x)), false
	old.Release()
}

// Magic starts every snapshot. As in PNG's, its bytes show a transfer that took the file for text.
const Magic = "\x89GRB\r\n\x1a\n"

// Version 2 adds only unorderedLabels, and is written only for those.
const plainVersion, newestVersion = 1, 2

// header is the first section, after Magic.
type header struct {
	Version, Flags         uint32
	TypeCode, ElementSize  uint32
	Rows, Cols             uint64
	StoredRows, StoredCols uint64
	Entries                uint64
	LabelForm, LabelBytes  uint64
}

// The bits of header.Flags.
const (
	isVector = 1 << iota
	isSymmetric
	isWeighted
	isFull
	isUniform
	hasRowIDs
	hasColIDs
	knownFlags = 1<<iota - 1
)

// The values of header.LabelForm.
const (
	noLabels = iota
	countingLabels
	numberLabels
	nameLabels
	unorderedLabels
)

// types holds each scalar type at its code. Code 0 is a struct or an array, known by its size alone.
var types = []*elem.Type{
	nil, elem.Bool, elem.Int8, elem.Int16, elem.Int32, elem.Int64, elem.Uint8, elem.Uint16, elem.Uint32, elem.Uint64,
	elem.Float32, elem.Float64, elem.Complex64, elem.Complex128,
}
