package arrowio

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"math/big"
	"reflect"
	"slices"
	"strconv"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/warpblas/warpblas/graphio/internal/parse"
	"github.com/warpblas/warpblas/graphio/internal/source"
	"github.com/warpblas/warpblas/internal/fileio/table"
	"github.com/warpblas/warpblas/internal/host/hostmem"
)

// mostExpansion of a file's bytes is allowed for any one buffer, beyond leastBuffer. Zstandard reaches 32,768 on constant data.
const mostExpansion, leastBuffer = 1 << 15, 1 << 24

// bounded refuses the sizes that only a damaged file asks for.
type bounded struct {
	memory.Allocator
	limit int
}

func (b bounded) Allocate(size int) []byte {
	if size > b.limit {
		panic(fmt.Sprintf("it asks for a buffer of %d bytes, and the limit for it is %d", size, b.limit))
	}
	return b.Allocator.Allocate(size)
}

func (b bounded) Reallocate(size int, old []byte) []byte {
	larger := b.Allocate(size)
	copy(larger, old)
	return larger
}

func readArrow(r *parse.Records, s *source.Source) (err error) {
	defer guard(&err)
	if records, ok := s.File.(inMemory); ok {
		return addStream(r, records)
	}
	whole, err := s.Whole()
	if err != nil {
		return err
	}
	options := []ipc.Option{ipc.WithAllocator(bounded{memory.DefaultAllocator, min(int(whole.Size())*mostExpansion+leastBuffer, hostmem.Limit()/4)})}
	var magic [6]byte
	_, err = whole.ReadAt(magic[:], 0)
	isFile := err == nil && string(magic[:]) == "ARROW1"
	if verifySchema(whole, isFile); !isFile {
		stream, err := ipc.NewReader(whole, options...)
		if err != nil {
			return fmt.Errorf("this is no Arrow stream, or a damaged one: %w", err)
		}
		return addStream(r, stream)
	}
	file, err := ipc.NewFileReader(whole, options...)
	if err != nil {
		return fmt.Errorf("the Arrow file is truncated or damaged: %w", err)
	}
	lo, hi := r.Share(file.NumRecords())
	rows, err := 0, setSchema(r, file.Schema())
	for k := 0; k < hi && err == nil; k++ { // the batches before this process's only number its rows
		var record arrow.RecordBatch
		if record, err = file.RecordBatchAt(k); err == nil {
			if k >= lo {
				err = addRecord(r, rows, record)
			}
			rows += int(record.NumRows())
		}
	}
	return err
}

// addStream leaves all rows to the first process of a cluster.
func addStream(r *parse.Records, records array.RecordReader) error {
	rows, err := 0, setSchema(r, records.Schema())
	for lo, hi := r.Share(1); lo < hi && err == nil && records.Next(); {
		err = addRecord(r, rows, records.RecordBatch())
		rows += int(records.RecordBatch().NumRows())
	}
	return errors.Join(err, records.Err())
}

func setSchema(r *parse.Records, schema *arrow.Schema) error {
	var names []string
	for _, f := range schema.Fields() {
		names = append(names, f.Name)
	}
	if err := r.SetColumns(names); err != nil {
		return err
	}
	kind := func(role int) arrow.Type {
		t := schema.Field(r.Wanted[role]).Type
		if dictionary, ok := t.(*arrow.DictionaryType); ok {
			t = dictionary.ValueType
		}
		return t.ID()
	}
	r.Textual, r.Narrow = arrow.IsBaseBinary(kind(0)) || kind(0) == arrow.STRING_VIEW, r.Weighted() && kind(2) == arrow.FLOAT32
	return nil
}

func addRecord(r *parse.Records, before int, record arrow.RecordBatch) error {
	if err := r.Expect(before + int(record.NumRows())); err != nil {
		return err
	}
	cells := map[int]func(int) parse.Cell{}
	for _, at := range r.Wanted {
		if cells[at] = cellsOf(record.Column(at)); cells[at] == nil {
			return fmt.Errorf("the column %q is of type %v, which is no id, weight or value to compare", record.ColumnName(at), record.Column(at).DataType())
		}
	}
	return r.AddBlocks(before, int(record.NumRows()), func(at, lo int) (c parse.Column) {
		c.Cell = func(k int) parse.Cell { return cells[at](lo + k) }
		if ints, ok := record.Column(at).(*array.Int64); ok && ints.NullN() == 0 {
			c.Ints = ints.Values()[lo:]
		} else if floats, ok := record.Column(at).(*array.Float64); ok && floats.NullN() == 0 {
			c.Floats = floats.Values()[lo:]
		}
		return c
	})
}

func intCells[T int8 | int16 | int32 | int64 | uint8 | uint16 | uint32](values []T) func(int) parse.Cell {
	return func(k int) parse.Cell { return parse.Cell{Kind: parse.Int, Int: int64(values[k])} }
}

func textCell(text string) parse.Cell {
	return parse.Cell{Kind: parse.String, Text: unsafe.Slice(unsafe.StringData(text), len(text))}
}

// cellsOf returns nil for a type that cannot be read.
func cellsOf(column arrow.Array) func(k int) parse.Cell {
	value := valuesOf(column)
	if value == nil || column.NullN() == 0 {
		return value
	}
	return func(k int) parse.Cell {
		if column.IsNull(k) {
			return parse.Cell{}
		}
		return value(k)
	}
}

func valuesOf(column arrow.Array) func(k int) parse.Cell {
	switch a := column.(type) {
	case *array.Null:
		return func(int) parse.Cell { return parse.Cell{} }
	case *array.Dictionary:
		if entry := cellsOf(a.Dictionary()); entry != nil {
			return func(k int) parse.Cell { return entry(a.GetValueIndex(k)) }
		}
	case *array.Boolean:
		return func(k int) parse.Cell { return parse.BoolCell(a.Value(k)) }
	case *array.Int8:
		return intCells(a.Values())
	case *array.Int16:
		return intCells(a.Values())
	case *array.Int32:
		return intCells(a.Values())
	case *array.Int64:
		return intCells(a.Values())
	case *array.Uint8:
		return intCells(a.Values())
	case *array.Uint16:
		return intCells(a.Values())
	case *array.Uint32:
		return intCells(a.Values())
	case *array.Uint64:
		return func(k int) parse.Cell { return parse.UintCell(a.Value(k)) }
	case *array.Float32:
		return func(k int) parse.Cell { return parse.Cell{Kind: parse.Float32, Float: float64(a.Value(k))} }
	case *array.Float64:
		return func(k int) parse.Cell { return parse.Cell{Kind: parse.Float, Float: a.Value(k)} }
	case *array.Timestamp:
		return func(k int) parse.Cell {
			return parse.TimeCell(a.Value(k).ToTime(a.DataType().(*arrow.TimestampType).Unit))
		}
	case *array.Date32:
		return func(k int) parse.Cell { return parse.TimeCell(a.Value(k).ToTime()) }
	case *array.Date64:
		return func(k int) parse.Cell { return parse.TimeCell(a.Value(k).ToTime()) }
	case *array.Decimal128:
		return func(k int) parse.Cell {
			return decimalCell(a.Value(k).BigInt(), a.DataType().(arrow.DecimalType).GetScale())
		}
	case interface{ Value(k int) string }:
		return func(k int) parse.Cell { return textCell(a.Value(k)) }
	case *array.Binary:
		return func(k int) parse.Cell { return parse.Cell{Kind: parse.String, Text: a.Value(k)} }
	case array.ExtensionArray: // such as a UUID
		return func(k int) parse.Cell { return textCell(a.ValueStr(k)) }
	}
	return nil
}

// decimalCell keeps all digits of a whole number, since warehouses store ids so.
func decimalCell(digits *big.Int, scale int32) parse.Cell {
	switch {
	case scale != 0:
		x, _ := strconv.ParseFloat(fmt.Sprintf("%ve%d", digits, -scale), 64) // infinite if it is out of range
		return parse.Cell{Kind: parse.Float, Float: x}
	case digits.IsInt64():
		return parse.Cell{Kind: parse.Int, Int: digits.Int64()}
	}
	return textCell(digits.String())
}

var arrowTypes = map[reflect.Kind]arrow.DataType{
	reflect.Bool: arrow.FixedWidthTypes.Boolean, reflect.String: arrow.BinaryTypes.String,
	reflect.Int8: arrow.PrimitiveTypes.Int8, reflect.Int16: arrow.PrimitiveTypes.Int16, reflect.Int32: arrow.PrimitiveTypes.Int32, reflect.Int64: arrow.PrimitiveTypes.Int64,
	reflect.Uint8: arrow.PrimitiveTypes.Uint8, reflect.Uint16: arrow.PrimitiveTypes.Uint16, reflect.Uint32: arrow.PrimitiveTypes.Uint32, reflect.Uint64: arrow.PrimitiveTypes.Uint64,
	reflect.Float32: arrow.PrimitiveTypes.Float32, reflect.Float64: arrow.PrimitiveTypes.Float64,
}

func bitmap(n int, set func(k int) bool) *memory.Buffer {
	bits := make([]byte, bitutil.BytesForBits(int64(n)))
	for k := range n {
		bitutil.SetBitTo(bits, k, set(k))
	}
	return memory.NewBufferBytes(bits)
}

func arrayOf(a table.Array) arrow.Array {
	buffers, nulls := []*memory.Buffer{nil, memory.NewBufferBytes(a.Data)}, 0
	if slices.Contains(a.Absent, true) {
		buffers[0], nulls = bitmap(a.Rows, func(k int) bool { return !a.Absent[k] }), array.UnknownNullCount
	}
	switch a.Kind {
	case reflect.String:
		buffers = slices.Insert(buffers, 1, memory.NewBufferBytes(arrow.Int32Traits.CastToBytes(a.Offsets)))
	case reflect.Bool:
		buffers[1] = bitmap(a.Rows, func(k int) bool { return a.Data[k] != 0 })
	}
	return array.MakeFromData(array.NewData(arrowTypes[a.Kind], a.Rows, buffers, nil, nulls, 0))
}

func writeArrow(w io.Writer, chunks iter.Seq2[[]table.Array, error]) error {
	var file *ipc.FileWriter
	for chunk, err := range chunks {
		var fields []arrow.Field
		var columns []arrow.Array
		for _, a := range chunk {
			fields, columns = append(fields, arrow.Field{Name: a.Name, Type: arrowTypes[a.Kind], Nullable: true}), append(columns, arrayOf(a))
		}
		schema := arrow.NewSchema(fields, nil)
		if err == nil && file == nil {
			file, err = ipc.NewFileWriter(w, ipc.WithSchema(schema))
		}
		if err == nil {
			err = file.Write(array.NewRecordBatch(schema, columns, int64(chunk[0].Rows)))
		}
		if err != nil {
			return err
		}
	}
	return file.Close()
}
