package snapshot

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"reflect"
	"slices"
	"unicode/utf8"

	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/fileio/label"
	"github.com/warpblas/warpblas/internal/host/parallel"
)

const (
	maxDim = 1 << 60
	// maxElement is far above any element, and keeps a claimed size from making a huge type.
	maxElement = 1 << 20
	// chunkBytes is how much is read or written at a time. It is small enough to be still in the cache for the checksum.
	chunkBytes = 1 << 18
)

// decoder reads sections. After a failure it keeps the error and returns nothing.
type decoder struct {
	pool parallel.Pool
	r    io.Reader
	// present is a number of bytes that r is known to hold, and so may be allocated at once.
	present int
	err     error
}

// Decode reads an image and checks all of it. r holds size bytes, or an unknown number if size is 0.
func Decode(pool parallel.Pool, r io.Reader, size int) (*Image, error) {
	d := &decoder{pool: pool, r: r, present: size, err: checkByteOrder()}
	h := d.header()
	if d.err != nil {
		return nil, d.err
	}
	im := &Image{
		Rows: int(h.Rows), Cols: int(h.Cols), Array: d.array(h),
		Vector: h.Flags&isVector != 0, Symmetric: h.Flags&isSymmetric != 0, Weighted: h.Flags&isWeighted != 0,
	}
	if h.LabelForm != noLabels {
		im.Labels = d.labels(h)
	}
	if d.err == nil {
		switch _, err := io.ReadFull(r, make([]byte, 1)); {
		case err == nil:
			d.check(false, "bytes follow its end")
		case !errors.Is(err, io.EOF):
			d.err = err
		}
	}
	if d.err != nil {
		return nil, d.err
	}
	return im, nil
}

func (d *decoder) check(sound bool, otherwise string) bool {
	if d.err == nil && !sound {
		d.err = errors.New("the snapshot is damaged: " + otherwise)
	}
	return d.err == nil
}

func (d *decoder) read(name string, into []byte) {
	if d.err != nil {
		return
	}
	if _, d.err = io.ReadFull(d.r, into); errors.Is(d.err, io.EOF) || errors.Is(d.err, io.ErrUnexpectedEOF) {
		d.err = fmt.Errorf("the snapshot is truncated in its %s (%w)", name, io.ErrUnexpectedEOF)
	}
}

func (d *decoder) checkSum(name string, sum uint32) {
	var stored [4]byte
	d.read(name, stored[:])
	d.check(binary.LittleEndian.Uint32(stored[:]) == sum, "wrong checksum for its "+name)
}

// section reads count items of a size. Its memory grows with the bytes that arrive, whatever the header claims.
func (d *decoder) section(name string, count uint64, size int) *store.Buffer {
	if !d.check(count <= maxDim/uint64(size), "impossible size for its "+name) {
		return nil
	}
	const growth = 4
	length, sum := int(count)*size, uint32(0)
	var data []byte
	for done := 0; done < length && d.err == nil; done += chunkBytes {
		end := min(done+chunkBytes, length)
		if end > len(data) {
			// Whole words, so that any element type is aligned.
			larger := bytesOf(parallel.Make[uint64]((min(max(growth*end, d.present), length) + 7) / 8))
			copy(larger, data[:done])
			data = larger
		}
		d.read(name, data[done:end])
		sum = crc32.Update(sum, castagnoli, data[done:end])
	}
	if d.checkSum(name, sum); d.err != nil {
		return nil
	}
	return store.Own(data[:length])
}

func (d *decoder) header() (h header) {
	head := make([]byte, len(Magic)+binary.Size(h))
	const fixed = len(Magic) + 4 // the magic and the version keep their places in all versions
	if d.read("header", head[:fixed]); d.err == nil && !bytes.HasPrefix(head, []byte(Magic)) {
		d.err = errors.New("this is not a .grb snapshot")
	}
	if found := binary.LittleEndian.Uint32(head[len(Magic):]); d.err == nil && (found < plainVersion || found > newestVersion) {
		d.err = fmt.Errorf("the snapshot is of version %d, and this release reads only versions %d and %d", found, plainVersion, newestVersion)
	}
	d.read("header", head[fixed:])
	if d.checkSum("header", crc32.Checksum(head, castagnoli)); d.err != nil {
		return h
	}
	_, d.err = binary.Decode(head[len(Magic):], binary.LittleEndian, &h)
	d.check(h.Flags&^knownFlags == 0 && int(h.TypeCode) < len(types) && (h.LabelForm <= nameLabels || h.LabelForm == unorderedLabels && h.Version > plainVersion), "unknown code in its header")
	d.check(max(h.Rows, h.Cols) <= maxDim && max(h.StoredRows, h.StoredCols) <= store.MaxDim &&
		h.Entries <= h.StoredRows*h.StoredCols && h.ElementSize > 0 && h.ElementSize <= maxElement, "impossible size in its header")
	d.check(h.Flags&isVector == 0 || h.Rows == 1 && h.Flags&(isSymmetric|hasRowIDs) == 0, "a vector is not one plain row")
	d.check(h.Rows == h.Cols || h.Flags&isSymmetric == 0 && h.LabelForm == noLabels, "a graph is not square")
	return h
}

func (d *decoder) array(h header) *store.Array {
	a := &store.Array{Format: store.CSR, Rows: int(h.StoredRows), Cols: int(h.StoredCols), N: int(h.Entries), Type: types[h.TypeCode]}
	if a.Type == nil {
		// Not elem.For, which would remember every size that a file has claimed.
		a.Type = &elem.Type{Kind: reflect.Struct, Size: int(h.ElementSize), Align: 1, Go: reflect.TypeFor[struct{}]()}
	}
	if !d.check(a.Type.Size == int(h.ElementSize), "the element size does not suit the type") || a.N == 0 {
		return a
	}
	a.RowIDs = d.ids("row ids", h.Flags&hasRowIDs != 0, h.StoredRows, h.Rows)
	a.ColIDs = d.ids("column ids", h.Flags&hasColIDs != 0, h.StoredCols, h.Cols)
	if h.Flags&isFull != 0 {
		a.Format = store.Full
		d.check(a.N == a.Rows*a.Cols && a.RowIDs == nil && a.ColIDs == nil, "a full array lacks entries")
	} else {
		a.Offsets, a.Indices = d.section("offsets", h.StoredRows+1, 8), d.section("columns", h.Entries, 4)
		d.checkPattern(a)
	}
	count := h.Entries
	if h.Flags&isUniform != 0 {
		count = 1
	}
	a.Values = d.section("values", count, a.Type.Size)
	d.checkBools(a.Type, store.Slice[byte](a.Values))
	if h.Flags&isUniform != 0 {
		a.Values, a.Uniform = nil, elem.Value(store.Slice[byte](a.Values))
	}
	return a
}

func (d *decoder) checkBools(t *elem.Type, values []byte) {
	d.check(t != elem.Bool || len(values) == 0 || slices.Max(values) <= 1, "a bool is neither 0 nor 1")
}

func ascending[T int | int64 | uint32](list []T) bool {
	for i := 1; i < len(list); i++ {
		if list[i-1] >= list[i] {
			return false
		}
	}
	return true
}

func (d *decoder) ids(name string, mapped bool, stored, dim uint64) []int {
	if !mapped {
		d.check(stored == dim, "a stored dimension differs from the real one")
		return nil
	}
	ids := store.Slice[int](d.section(name, stored, 8))
	d.check(ids != nil && ids[0] >= 0 && ascending(ids) && ids[len(ids)-1] < int(dim), "its "+name+" are out of order or range")
	return ids
}

// checkPattern validates the offsets and indices, which kernels use without checks of their own.
func (d *decoder) checkPattern(a *store.Array) {
	offsets, indices := store.Slice[int64](a.Offsets), store.Slice[uint32](a.Indices)
	if d.err != nil || !d.check(offsets[0] == 0 && offsets[a.Rows] == int64(a.N), "its offsets do not span its entries") {
		return
	}
	var bad int
	bad, d.err = d.pool.First(a.Rows, func(lo, hi int) int {
		for row := lo; row < hi; row++ {
			start, end := offsets[row], offsets[row+1]
			if start < 0 || start > end || end > int64(a.N) || start < end && (!ascending(indices[start:end]) || int(indices[end-1]) >= a.Cols) {
				return row
			}
		}
		return -1
	})
	d.check(bad < 0, fmt.Sprintf("row %d is out of order or range", bad))
}

const labelFault = "its labels are not one for each vertex, in order"

func (d *decoder) labels(h header) *label.Set {
	section, set := d.section("labels", h.LabelBytes, 1), &label.Set{Len: int(h.Rows)}
	switch numbers := store.Slice[int64](section); h.LabelForm {
	case countingLabels:
		if d.check(h.LabelBytes == 8 && len(numbers) == 1 && numbers[0] <= math.MaxInt64-int64(max(set.Len-1, 0)), labelFault) {
			set.First = numbers[0]
		}
	case numberLabels:
		set.Numbers = numbers
		d.check(h.LabelBytes == 8*h.Rows && ascending(numbers), labelFault)
	default:
		data := store.Slice[byte](section)
		for text, at := string(data), 0; at < len(data) && d.err == nil; {
			length, width := binary.Uvarint(data[at:])
			if at += width; d.check(width > 0 && length > 0 && length <= uint64(len(data)-at), labelFault) {
				name, n := text[at:][:length], len(set.Names)
				d.err = d.pool.Context.Err()
				d.check(utf8.ValidString(name) && (n == 0 || h.LabelForm == unorderedLabels || label.Compare(set.Names[n-1], name) < 0), labelFault)
				set.Names, at = append(set.Names, name), at+len(name)
			}
		}
		if d.check(len(set.Names) == set.Len, labelFault) && h.LabelForm == unorderedLabels {
			var err error
			set, err = label.OfNames(set.Names)
			d.check(err == nil, labelFault)
		}
	}
	return set
}
