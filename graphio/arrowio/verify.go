package arrowio

// The Arrow library makes room for as many fields as a schema claims, and follows them without a limit. Go cannot recover
// from running out of memory or stack, so the schema's lists are checked first.

import (
	"encoding/binary"
	"io"

	flatbuffers "github.com/google/flatbuffers/go"
)

// The places of fields in Arrow's flatbuffer tables.
const (
	footerSchema, messageHeader, outerMetadata = 1, 2, 4
	schemaFields, schemaMetadata               = 1, 2
	fieldKind, fieldType                       = 2, 3
	fieldChildren, fieldMetadata               = 5, 6
	unionKind, unionIDs                        = 14, 1
)

// deepestField is far beyond any table's nesting.
const deepestField = 64

// verifier panics at a list that cannot fit its buffer.
type verifier struct{ room int }

func slot(t flatbuffers.Table, field int) flatbuffers.UOffsetT {
	return flatbuffers.UOffsetT(t.Offset(flatbuffers.VOffsetT(4 + 2*field)))
}

func inner(t flatbuffers.Table, field int) flatbuffers.Table {
	return flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(t.Pos + slot(t, field))}
}

func (v *verifier) length(t flatbuffers.Table, field int) (n int) {
	if at := slot(t, field); at != 0 {
		n = t.VectorLen(at)
	}
	if v.room -= n; v.room < 0 {
		panic("its schema claims more than it holds")
	}
	return n
}

func (v *verifier) fields(t flatbuffers.Table, list, depth int) {
	for k := range v.length(t, list) {
		if depth > deepestField {
			panic("its schema is nested too deeply")
		}
		field := flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(t.Vector(slot(t, list)) + flatbuffers.UOffsetT(4*k))}
		if v.length(field, fieldMetadata); slot(field, fieldKind) != 0 && field.GetByte(field.Pos+slot(field, fieldKind)) == unionKind {
			v.length(inner(field, fieldType), unionIDs)
		}
		v.fields(field, fieldChildren, depth+1)
	}
}

// verifySchema checks that of a file, which is in its footer, or of a stream, which is its first message.
func verifySchema(whole *io.SectionReader, isFile bool) {
	const tail = 10 // the footer's length and the magic
	var word [4]byte
	lengthAt, holder := int64(len(word)), messageHeader
	if isFile {
		lengthAt, holder = whole.Size()-tail, footerSchema
	}
	_, err := whole.ReadAt(word[:], lengthAt)
	data := make([]byte, min(int64(binary.LittleEndian.Uint32(word[:])), whole.Size()))
	start := lengthAt + int64(len(word))
	if isFile {
		start = lengthAt - int64(len(data))
	}
	if _, readErr := whole.ReadAt(data, start); err != nil || readErr != nil {
		panic("its schema is cut off")
	}
	v, root := verifier{len(data)}, flatbuffers.Table{Bytes: data, Pos: flatbuffers.GetUOffsetT(data)}
	v.length(root, outerMetadata)
	v.length(inner(root, holder), schemaMetadata)
	v.fields(inner(root, holder), schemaFields, 0)
}
