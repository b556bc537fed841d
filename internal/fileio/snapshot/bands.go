package snapshot

// Snapshots that the processes of a cluster read or write together, each its band of rows.

import (
	"bufio"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"slices"
	"sort"
	"unicode/utf8"

	"github.com/warpblas/warpblas/internal/cluster/comm"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/fileio/label"
	"github.com/warpblas/warpblas/internal/host/parallel"
)

// bandPattern returns a band's part of the offsets and of the columns, whatever its storage.
func (im *Image) bandPattern() (offsets []int64, columns []uint32, err error) {
	before, _, err := comm.Sum(im.Comm(), "Write", im.Array.N)
	offsets, columns = make([]int64, im.Band.End-im.Band.First+1), make([]uint32, im.Array.N)
	im.Entries(0, im.Array.N, func(k, row, col int) {
		offsets[row-im.Band.First+1]++
		columns[k] = uint32(col)
	})
	offsets[0] = int64(before)
	for row := 1; row < len(offsets); row++ {
		offsets[row] += offsets[row-1]
	}
	if !im.Comm().IsRoot() {
		offsets = offsets[1:]
	}
	return offsets, columns, err
}

// bandDecoder reads parts of the sections, one section after another.
type bandDecoder struct {
	decoder
	comm *comm.Comm
	file *io.SectionReader
	next int // where the next section starts
}

// DecodeBand is Decode for all processes together. It returns nil in all unless the file has an ordinary sparse matrix of scalars, and the right length.
func DecodeBand(pool parallel.Pool, c *comm.Comm, file *io.SectionReader) (*Image, error) {
	d := &bandDecoder{decoder: decoder{pool: pool, r: io.NewSectionReader(file, 0, file.Size()), err: checkByteOrder()}, comm: c, file: file}
	h := d.header()
	d.next = len(Magic) + binary.Size(h) + crc32.Size
	if d.err != nil || !h.splits(file.Size()-int64(d.next)) {
		return nil, d.err
	}
	rows, entries := int(h.Rows), int(h.Entries)
	offset := func(row int) int {
		var word [8]byte
		d.r = io.NewSectionReader(file, int64(d.next+8*row), 8)
		d.read("offsets", word[:])
		return int(min(binary.LittleEndian.Uint64(word[:]), h.Entries))
	}
	lo, hi := c.Share(entries + rows)
	rowAt := func(work int) int { return sort.Search(rows, func(row int) bool { return row+offset(row) >= work }) }
	first, end := rowAt(lo), rowAt(hi)
	lo, hi = offset(first), offset(end)
	d.check(first <= end && lo <= hi && (first > 0 || lo == 0) && (end < rows || hi == entries), "its offsets do not span its entries")
	a := &store.Array{Format: store.CSR, Rows: end - first, Cols: int(h.Cols), N: hi - lo, Type: types[h.TypeCode]}
	a.Offsets = d.part("offsets", rows+1, 8, first, end+1)
	a.Indices = d.part("columns", entries, 4, lo, hi)
	if h.Flags&isUniform != 0 {
		a.Uniform = elem.Value(store.Slice[byte](d.part("values", 1, a.Type.Size, 0, 1)))
	} else {
		a.Values = d.part("values", entries, a.Type.Size, lo, hi)
	}
	offsets := store.Slice[int64](a.Offsets)
	for row := range offsets {
		offsets[row] -= int64(lo)
	}
	d.checkPattern(a)
	d.checkBools(a.Type, []byte(a.Uniform))
	d.checkBools(a.Type, store.Slice[byte](a.Values))
	im := &Image{
		Rows: rows, Cols: a.Cols, Array: a, Symmetric: h.Flags&isSymmetric != 0, Weighted: h.Flags&isWeighted != 0,
		Band: &Band{Comm: c, First: first, End: end, Entries: entries},
	}
	if d.r = io.NewSectionReader(file, int64(d.next), file.Size()); h.LabelForm == countingLabels {
		im.Labels = d.labels(h)
	} else if h.LabelForm != noLabels {
		if own := d.ownLabels(h); d.err == nil {
			im.Labels, d.err = label.Join(c, own)
		}
	}
	return im, d.err
}

// splits reports whether the sections that follow h, in so many bytes, can be read in bands.
func (h header) splits(size int64) bool {
	t, values, sections := types[h.TypeCode], h.Entries, uint64(3)
	if h.Flags&isUniform != 0 {
		values = 1
	}
	if h.LabelForm != noLabels {
		sections++
	}
	return h.Flags&(isVector|isFull|hasRowIDs|hasColIDs) == 0 && t != nil && t.Size == int(h.ElementSize) && h.StoredRows == h.Rows && h.StoredCols == h.Cols &&
		h.Entries > 0 && h.LabelForm != unorderedLabels && max(h.Entries, h.LabelBytes) < uint64(size) && 8*(h.Rows+1)+4*h.Entries+values*uint64(t.Size)+h.LabelBytes+crc32.Size*sections == uint64(size)
}

// part returns the items from lo up to hi of a section that has count of them. The processes' parts follow each other, and may overlap.
func (d *bandDecoder) part(name string, count, size, lo, hi int) *store.Buffer {
	type piece struct{ Lo, Hi int }
	var pieces []piece
	if d.err == nil {
		pieces, d.err = comm.Gather(d.comm, "Read", piece{lo, hi})
	}
	if d.err != nil {
		return nil
	}
	// Each process sums what the one before it lacks.
	fresh := func(p int) int { return pieces[p].Hi - pieces[max(p-1, 0)].Hi*min(p, 1) }
	for p := range pieces {
		if !d.check(fresh(p) >= 0 && fresh(p) <= pieces[p].Hi-pieces[p].Lo, "its offsets are out of order") {
			return nil
		}
	}
	data := bytesOf(parallel.Make[uint64](((hi-lo)*size + 7) / 8))[:(hi-lo)*size]
	d.r = io.NewSectionReader(d.file, int64(d.next+lo*size), int64(len(data)))
	var sums []uint32
	if d.read(name, data); d.err == nil {
		sums, d.err = comm.Gather(d.comm, "Read", crc32.Checksum(data[len(data)-fresh(d.comm.Rank)*size:], castagnoli))
	}
	var total uint32
	for p, sum := range sums {
		total = extendSum(total, fresh(p)*size) ^ sum
	}
	d.r, d.next = io.NewSectionReader(d.file, int64(d.next+count*size), crc32.Size), d.next+count*size+crc32.Size
	d.checkSum(name, total)
	return store.Own(data)
}

// extendSum returns what a checksum adds to that of n further bytes: itself times x^(8n), modulo the polynomial. The highest bit is x^0.
func extendSum(sum uint32, n int) uint32 {
	times := func(a, b uint32) (product uint32) {
		for ; a != 0; a, b = a<<1, b>>1^crc32.Castagnoli*(b&1) {
			product ^= b * (a >> 31)
		}
		return product
	}
	for power := uint32(1 << (31 - 8)); n > 0; n, power = n>>1, times(power, power) {
		if n&1 != 0 {
			sum = times(sum, power)
		}
	}
	return sum
}

// ownLabels passes over all labels, whose lengths are not known beforehand, and keeps this process's share.
func (d *bandDecoder) ownLabels(h header) *label.Set {
	sum := crc32.New(castagnoli)
	r := bufio.NewReaderSize(io.TeeReader(io.LimitReader(d.r, int64(h.LabelBytes)), sum), chunkBytes)
	lo, hi := d.comm.Share(int(h.Rows))
	from, set := max(lo-1, 0), &label.Set{Len: hi - lo} // from one earlier, to check the order
	var text []byte
	for v := 0; v < int(h.Rows) && d.err == nil; v++ {
		length, err := uint64(8), d.pool.Context.Err()
		if d.err = err; h.LabelForm == nameLabels {
			length, err = binary.ReadUvarint(r)
		}
		if !d.check(err == nil && length > 0 && length <= h.LabelBytes, labelFault) {
			break
		}
		text = slices.Grow(text[:0], int(length))[:length]
		switch _, err = io.ReadFull(r, text); {
		case !d.check(err == nil, labelFault) || v < from || v >= hi:
		case h.LabelForm == numberLabels:
			set.Numbers = append(set.Numbers, int64(binary.LittleEndian.Uint64(text)))
		case d.check(utf8.Valid(text) && (v == from || label.Compare(set.Names[v-from-1], string(text)) < 0), labelFault):
			set.Names = append(set.Names, string(text))
		}
	}
	_, err := r.ReadByte()
	d.check(errors.Is(err, io.EOF) && ascending(set.Numbers), labelFault)
	if d.checkSum("labels", sum.Sum32()); d.err == nil && set.Names != nil {
		set.Names = set.Names[lo-from:]
	} else if d.err == nil && set.Numbers != nil {
		set.Numbers = set.Numbers[lo-from:]
	}
	return set
}
