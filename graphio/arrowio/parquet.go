package arrowio

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"math/big"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/format"

	"github.com/warpblas/warpblas/graphio/internal/parse"
	"github.com/warpblas/warpblas/graphio/internal/source"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/fileio/table"
	"github.com/warpblas/warpblas/internal/host/parallel"
)

// readParquet decodes the row groups in parallel, a page of each wanted column at a time.
func readParquet(r *parse.Records, s *source.Source) (err error) {
	defer guard(&err)
	whole, err := s.Whole()
	if err != nil {
		return err
	}
	file, err := parquet.OpenFile(whole, whole.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return fmt.Errorf("the Parquet file is truncated or damaged: %w", err)
	}
	var names []string
	for _, path := range file.Schema().Columns() {
		names = append(names, strings.Join(path, "."))
	}
	if err := r.SetColumns(names); err != nil {
		return err
	}
	leaves := make([]parquet.LeafColumn, len(r.Wanted))
	for k, at := range r.Wanted {
		if leaves[k], _ = file.Schema().Lookup(file.Schema().Columns()[at]...); leaves[k].MaxRepetitionLevel > 0 {
			return fmt.Errorf("the column %q is a list, and an edge needs a row of its own", names[at])
		}
	}
	r.Textual, r.Narrow = leaves[0].Node.Type().Kind() == parquet.ByteArray, r.Weighted() && leaves[2].Node.Type().Kind() == parquet.Float
	groups := file.RowGroups()
	lo, hi := r.Share(len(groups))
	var parts []*parse.Part
	before, own := 0, 0
	for k, group := range groups[:hi] {
		n := int(group.NumRows())
		if k < lo {
			before += n
			continue
		} else if err := cmp.Or(r.Expect(n), r.Expect(own+n)); err != nil {
			return err
		}
		parts, own = append(parts, r.NewPart(before+own)), own+n
	}
	if own <= int(whole.Size()) { // a claim of more rows than bytes gets its memory only as they come
		r.Reserve(before, own)
	}
	errs := make([]error, len(parts)+1)
	errs[len(parts)] = r.Pool().Each(len(parts), func(k int) { errs[k] = readGroup(groups[lo+k], leaves, parts[k]) })
	return cmp.Or(errs...)
}

func readGroup(group parquet.RowGroup, leaves []parquet.LeafColumn, part *parse.Part) (err error) {
	defer guard(&err)
	cursors, columns := make([]cursor, len(leaves)), make([]parse.Column, len(leaves))
	for k, leaf := range leaves {
		cursors[k] = cursor{leaf: leaf, pages: group.ColumnChunks()[leaf.ColumnIndex].Pages()}
		defer func() { err = cmp.Or(err, cursors[k].pages.Close()) }()
	}
	for left := int(group.NumRows()); left > 0; {
		n := min(left, parallel.Block)
		for k := range cursors {
			if err := cursors[k].fill(); errors.Is(err, io.EOF) {
				return errors.New("the Parquet file is damaged: a column has fewer rows than its group")
			} else if err != nil {
				return fmt.Errorf("the Parquet file is damaged: %w", err)
			}
			n = min(n, cursors[k].rows-cursors[k].at)
		}
		for k := range cursors {
			columns[k] = cursors[k].take(n)
		}
		if err := part.Add(n, columns); err != nil {
			return err
		}
		left -= n
	}
	return nil
}

// cursor is a place in the current page of a column.
type cursor struct {
	leaf     parquet.LeafColumn
	pages    parquet.Pages
	page     parquet.Page
	column   parse.Column
	at, rows int
	// These are used again for each page.
	ints   []int64
	floats []float64
	places []int32
}

func (c *cursor) take(n int) (rest parse.Column) {
	at, cell := c.at, c.column.Cell
	if c.at += n; c.column.Ints != nil {
		rest.Ints = c.column.Ints[at:]
	} else if c.column.Floats != nil {
		rest.Floats = c.column.Floats[at:]
	}
	rest.Cell = func(k int) parse.Cell { return cell(at + k) }
	return rest
}

func (c *cursor) fill() (err error) {
	for c.at == c.rows {
		if c.page != nil {
			parquet.Release(c.page)
		}
		if c.page, err = c.pages.ReadPage(); err != nil {
			return err
		}
		c.at, c.rows = 0, int(c.page.NumValues())
		c.decode()
	}
	return nil
}

func lookUp[Z, T int32 | int64 | float32 | float64](into []Z, values []T, codes []int32) []Z {
	into = into[:0]
	if codes == nil {
		for _, x := range values {
			into = append(into, Z(x))
		}
	}
	for _, code := range codes {
		into = append(into, Z(values[code]))
	}
	return into
}

func (c *cursor) decode() {
	holder, codes := c.page, []int32(nil)
	if dictionary := c.page.Dictionary(); dictionary != nil {
		data := c.page.Data()
		holder, codes = dictionary.Page(), append([]int32{}, data.Int32()...)
	}
	data, t := holder.Data(), c.leaf.Node.Type()
	value, plain := parquetCells(t, data)
	c.column = parse.Column{Cell: value}
	if codes != nil {
		c.column.Cell = func(k int) parse.Cell { return value(int(codes[k])) }
	}
	if c.page.NumNulls() > 0 { // only the other rows have values
		present, stored := c.column.Cell, int32(0)
		c.places = c.places[:0]
		for _, level := range c.page.DefinitionLevels() {
			if int(level) < c.leaf.MaxDefinitionLevel {
				c.places = append(c.places, -1)
			} else {
				c.places, stored = append(c.places, stored), stored+1
			}
		}
		c.column.Cell = func(k int) parse.Cell {
			if c.places[k] < 0 {
				return parse.Cell{}
			}
			return present(int(c.places[k]))
		}
		return
	}
	switch kind := t.Kind(); {
	case !plain:
	case kind == parquet.Int32:
		c.ints = lookUp(c.ints, data.Int32(), codes)
		c.column.Ints = c.ints
	case kind == parquet.Int64 && codes == nil:
		c.column.Ints = data.Int64()
	case kind == parquet.Int64:
		c.ints = lookUp(c.ints, data.Int64(), codes)
		c.column.Ints = c.ints
	case kind == parquet.Float:
		c.floats = lookUp(c.floats, data.Float(), codes)
		c.column.Floats = c.floats
	case kind == parquet.Double:
		c.floats = lookUp(c.floats, data.Double(), codes)
		c.column.Floats = c.floats
	}
}

// parquetCells returns the cells of a page's values, and whether those are numbers that mean what they are.
func parquetCells(t parquet.Type, data encoding.Values) (cell func(k int) parse.Cell, plain bool) {
	stored := storedCells(t.Kind(), data)
	var logical format.LogicalTypeValue
	if t.LogicalType() != nil {
		logical = t.LogicalType().Value
	}
	switch logical := logical.(type) {
	case *format.IntType:
		if mask := ^uint64(0) >> (64 - logical.BitWidth); !logical.IsSigned {
			return func(k int) parse.Cell { return parse.UintCell(uint64(stored(k).Int) & mask) }, logical.BitWidth < 32
		}
	case *format.DateType:
		return func(k int) parse.Cell { return parse.TimeCell(time.Unix(stored(k).Int*secondsPerDay, 0)) }, false
	case *format.TimestampType:
		perSecond := int64(time.Second / logical.Unit.Value.Duration())
		return func(k int) parse.Cell {
			return parse.TimeCell(time.Unix(stored(k).Int/perSecond, stored(k).Int%perSecond*(int64(time.Second)/perSecond)))
		}, false
	case *format.UUIDType:
		return func(k int) parse.Cell { return textCell(uuid.UUID(stored(k).Text).String()) }, false
	case *format.DecimalType:
		return func(k int) parse.Cell {
			cell := stored(k)
			digits := big.NewInt(cell.Int)
			if len(cell.Text) > 0 { // in two's complement, with the highest byte first
				digits.Sub(digits.SetBytes(cell.Text), new(big.Int).Lsh(big.NewInt(int64(cell.Text[0]>>7)), uint(8*len(cell.Text))))
			}
			return decimalCell(digits, logical.Scale)
		}, false
	}
	return stored, true
}

// Spark's timestamps count days from Julian day zero.
const secondsPerDay, julianDayOf1970 = 86400, 2440588

func storedCells(kind parquet.Kind, data encoding.Values) func(k int) parse.Cell {
	switch kind {
	case parquet.Boolean:
		bits := data.Boolean()
		return func(k int) parse.Cell { return parse.BoolCell(bits[k/8]>>(k%8)&1 != 0) }
	case parquet.Int32:
		return intCells(data.Int32())
	case parquet.Int64:
		return intCells(data.Int64())
	case parquet.Int96:
		values := data.Int96()
		return func(k int) parse.Cell {
			return parse.TimeCell(time.Unix((int64(values[k][2])-julianDayOf1970)*secondsPerDay, int64(values[k][1])<<32|int64(values[k][0])))
		}
	case parquet.Float:
		values := data.Float()
		return func(k int) parse.Cell { return parse.Cell{Kind: parse.Float32, Float: float64(values[k])} }
	case parquet.Double:
		values := data.Double()
		return func(k int) parse.Cell { return parse.Cell{Kind: parse.Float, Float: values[k]} }
	case parquet.ByteArray:
		text, offsets := data.ByteArray()
		return func(k int) parse.Cell { return parse.Cell{Kind: parse.String, Text: text[offsets[k]:offsets[k+1]]} }
	default:
		text, size := data.FixedLenByteArray()
		return func(k int) parse.Cell { return parse.Cell{Kind: parse.String, Text: text[k*size:][:size]} }
	}
}

// parquetType is how a kind of array is written.
type parquetType struct {
	node  parquet.Node
	value func(a *table.Array, k int) parquet.Value
}

func element[T any](a *table.Array, k int) T { return store.Slice[T](store.Own(a.Data))[k] }

func narrowType[T int8 | int16 | int32 | uint8 | uint16 | uint32](node parquet.Node) parquetType {
	return parquetType{node, func(a *table.Array, k int) parquet.Value { return parquet.Int32Value(int32(element[T](a, k))) }}
}

func wideValue(a *table.Array, k int) parquet.Value { return parquet.Int64Value(element[int64](a, k)) }

var parquetTypes = map[reflect.Kind]parquetType{
	reflect.Int8: narrowType[int8](parquet.Int(8)), reflect.Int16: narrowType[int16](parquet.Int(16)), reflect.Int32: narrowType[int32](parquet.Int(32)),
	reflect.Uint8: narrowType[uint8](parquet.Uint(8)), reflect.Uint16: narrowType[uint16](parquet.Uint(16)), reflect.Uint32: narrowType[uint32](parquet.Uint(32)),
	reflect.Int64: {parquet.Int(64), wideValue}, reflect.Uint64: {parquet.Uint(64), wideValue},
	reflect.Bool:    {parquet.Leaf(parquet.BooleanType), func(a *table.Array, k int) parquet.Value { return parquet.BooleanValue(a.Data[k] != 0) }},
	reflect.Float32: {parquet.Leaf(parquet.FloatType), func(a *table.Array, k int) parquet.Value { return parquet.FloatValue(element[float32](a, k)) }},
	reflect.Float64: {parquet.Leaf(parquet.DoubleType), func(a *table.Array, k int) parquet.Value { return parquet.DoubleValue(element[float64](a, k)) }},
	reflect.String: {parquet.Encoded(parquet.String(), &parquet.Plain), func(a *table.Array, k int) parquet.Value {
		return parquet.ByteArrayValue(a.Data[a.Offsets[k]:a.Offsets[k+1]])
	}},
}

// inOrder keeps a group's columns in their order, where the library would sort them by name.
type inOrder struct {
	parquet.Group
	names []string
}

func (g inOrder) Fields() []parquet.Field {
	return slices.SortedFunc(slices.Values(g.Group.Fields()), func(a, b parquet.Field) int {
		return slices.Index(g.names, a.Name()) - slices.Index(g.names, b.Name())
	})
}

func writeParquet(w io.Writer, chunks iter.Seq2[[]table.Array, error]) error {
	var file *parquet.GenericWriter[any]
	for chunk, err := range chunks {
		if err != nil {
			return err
		} else if file == nil {
			root := inOrder{Group: parquet.Group{}}
			for _, a := range chunk {
				root.Group[a.Name], root.names = parquet.Optional(parquetTypes[a.Kind].node), append(root.names, a.Name)
			}
			file = parquet.NewGenericWriter[any](w, parquet.NewSchema("table", root), parquet.Compression(&parquet.Snappy))
		}
		for c := range chunk {
			if err := writeColumn(file.ColumnWriters()[c], &chunk[c], c); err != nil {
				return err
			}
		}
		if err := file.Flush(); err != nil {
			return err
		}
	}
	return file.Close()
}

func writeColumn(w *parquet.ColumnWriter, a *table.Array, index int) error {
	values, value := make([]parquet.Value, 0, 1024), parquetTypes[a.Kind].value
	for k := range a.Rows {
		if len(a.Absent) > 0 && a.Absent[k] {
			values = append(values, parquet.NullValue().Level(0, 0, index))
		} else {
			values = append(values, value(a, k).Level(0, 1, index))
		}
		if len(values) == cap(values) || k == a.Rows-1 {
			if _, err := w.WriteRowValues(values); err != nil {
				return err
			}
			values = values[:0]
		}
	}
	return nil
}
