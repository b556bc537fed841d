package snapshot

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"slices"

	"github.com/warpblas/warpblas/internal/cluster/comm"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/fileio/label"
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// checkByteOrder refuses the machines on which a section is not simply an array's memory.
func checkByteOrder() error {
	if binary.NativeEndian.Uint16([]byte{1, 0}) != 1 {
		return errors.New("snapshots need a little-endian machine")
	}
	return nil
}

func bytesOf[T any](s []T) []byte { return store.Slice[byte](store.Own(s)) }

// section is some bytes of the file. Of one that is split each process has a part, and otherwise the first one's counts.
type section struct {
	data  []byte
	split bool
}

// Encode writes an image. Of a band, all processes write together, and to the first one's w.
func Encode(w io.Writer, im *Image) error {
	if err := checkByteOrder(); err != nil {
		return err
	}
	a := im.Array
	form, labels := encodeLabels(im.Labels)
	_, labelBytes, err := comm.Sum(im.Labels.Comm(), "Write", len(labels))
	if err != nil {
		return err
	}
	h := header{
		Version: plainVersion, TypeCode: uint32(max(slices.Index(types, a.Type), 0)), ElementSize: uint32(a.Type.Size),
		Rows: uint64(im.Rows), Cols: uint64(im.Cols), Entries: uint64(im.Total()), LabelForm: form, LabelBytes: uint64(labelBytes),
	}
	if form == unorderedLabels {
		h.Version = newestVersion
	}
	h.flag(isVector, im.Vector)
	h.flag(isSymmetric, im.Symmetric)
	h.flag(isWeighted, im.Weighted)
	sections, err := h.describe(im)
	if err != nil {
		return err
	}
	if form != noLabels {
		sections = append(sections, section{labels, im.Labels.Split != nil})
	}
	head, err := binary.Append([]byte(Magic), binary.LittleEndian, h)
	if err != nil {
		return err
	}
	for _, s := range slices.Insert(sections, 0, section{data: head}) {
		if err := s.write(w, im.Comm()); err != nil {
			return err
		}
	}
	return nil
}

func (h *header) flag(bit uint32, set bool) bool {
	if set {
		h.Flags |= bit
	}
	return set
}

// describe returns the sections of the entries, and notes in h how they are stored.
func (h *header) describe(im *Image) (sections []section, err error) {
	a := im.Array
	switch h.StoredRows, h.StoredCols = uint64(a.Rows), uint64(a.Cols); {
	case h.Entries == 0:
		h.StoredRows, h.StoredCols = 0, 0
		return nil, nil
	case im.Band != nil:
		offsets, columns, err := im.bandPattern()
		if err != nil {
			return nil, err
		}
		h.StoredRows, h.StoredCols, sections = h.Rows, h.Cols, []section{{bytesOf(offsets), true}, {bytesOf(columns), true}}
	default:
		if h.flag(hasRowIDs, a.RowIDs != nil) {
			sections = append(sections, section{data: bytesOf(a.RowIDs)})
		}
		if h.flag(hasColIDs, a.ColIDs != nil) {
			sections = append(sections, section{data: bytesOf(a.ColIDs)})
		}
		if !h.flag(isFull, a.Format == store.Full) {
			sections = append(sections, section{data: bytesOf(store.Slice[int64](a.Offsets)[:a.Rows+1])}, section{data: bytesOf(store.Slice[uint32](a.Indices)[:a.N])})
		}
	}
	if h.flag(isUniform, a.Uniform != "") {
		return append(sections, section{data: []byte(a.Uniform)}), nil
	}
	return append(sections, section{store.Slice[byte](a.Values)[:a.N*a.Type.Size], true}), nil
}

func (s section) write(w io.Writer, c *comm.Comm) error {
	if !s.split {
		c = nil
	}
	sum := crc32.New(castagnoli)
	err := c.Funnel(io.MultiWriter(w, sum), func(w io.Writer) error {
		for piece := range slices.Chunk(s.data, chunkBytes) {
			if _, err := w.Write(piece); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return binary.Write(w, binary.LittleEndian, sum.Sum32())
}

func encodeLabels(set *label.Set) (form uint64, data []byte) {
	switch {
	case set == nil:
		return noLabels, nil
	case !set.Named() && (set.Numbers != nil || set.Split != nil):
		own := set.Own()
		if own.Numbers != nil {
			return numberLabels, bytesOf(own.Numbers)
		}
		for v := range own.Len {
			data = binary.LittleEndian.AppendUint64(data, uint64(own.Number(v)))
		}
		return numberLabels, data
	case !set.Named():
		return countingLabels, bytesOf([]int64{set.First})
	}
	for _, name := range set.Own().Names {
		data = append(binary.AppendUvarint(data, uint64(len(name))), name...)
	}
	if set.Unordered() {
		return unorderedLabels, data
	}
	return nameLabels, data
}
