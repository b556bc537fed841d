// Package table writes results in rows and columns.
package table

import (
	"encoding/binary"
	"fmt"
	"io"
	"iter"
	"math"
	"reflect"
	"strconv"

	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/fileio/label"
	"github.com/warpblas/warpblas/internal/fileio/output"
	"github.com/warpblas/warpblas/internal/host/parallel"
)

// Table is a result.
type Table struct {
	Rows    int
	Columns []Column
}

// Column holds values, or else only text.
type Column struct {
	Name string
	// Cell appends an element's text, before any escaping.
	Cell   output.Cell
	Type   *elem.Type
	Values *store.Buffer
	// IsLabel keeps cells text even where they look like numbers. Integers lets a typed format store them as int64.
	IsLabel, Integers bool
	// Element, unless nil, returns which element a row has, or -1 for none.
	Element func(row int) int
}

// Of returns the column of some scalars.
func Of(name string, t *elem.Type, values *store.Buffer) Column {
	return Column{Name: name, Cell: output.Values(t, values), Type: t, Values: values}
}

// At returns the element of a row, or -1.
func (c *Column) At(row int) int {
	if c.Element == nil {
		return row
	}
	return c.Element(row)
}

// ByExtension holds the formats of tables.
var ByExtension = map[string]string{
	".tsv": "tsv", ".csv": "csv", ".json": "json", ".jsonl": "jsonl", ".ndjson": "jsonl",
	".parquet": "parquet", ".pq": "parquet", ".arrow": "arrow", ".feather": "arrow", ".ipc": "arrow",
}

// Array is some rows of a column, laid out as in Arrow, but with a byte for each bool.
type Array struct {
	Name string
	Kind reflect.Kind
	Rows int
	Data []byte
	// Offsets is set for strings, and Absent if a row may be null.
	Offsets []int32
	Absent  []bool
}

// Columnar holds, by format, the writers that live in a package of their own. It is filled in at start-up. They get at least one chunk.
var Columnar = map[string]func(w io.Writer, chunks iter.Seq2[[]Array, error]) error{}

// IsColumnar reports whether a format needs one of those.
func IsColumnar(format string) bool { return format == "parquet" || format == "arrow" }

// Check returns why there is no writer for a format.
func Check(format string) error {
	if IsColumnar(format) && Columnar[format] == nil {
		return fmt.Errorf("a program writes %s only if it imports graphio/arrowio", format)
	} else if !IsColumnar(format) && textFormats[format] == nil {
		return fmt.Errorf("a table can be written as tsv, csv, json, jsonl, parquet or arrow, not %q", format)
	}
	return nil
}

// Write writes t in a format that passes Check.
func (t Table) Write(pool parallel.Pool, w io.Writer, format string, csv *label.CSV) error {
	if IsColumnar(format) {
		return Columnar[format](w, func(yield func([]Array, error) bool) {
			for lo := 0; (lo < t.Rows || lo == 0) && yield(t.Chunk(pool, lo)); lo += ChunkRows {
			}
		})
	}
	style := textFormats[format](csv)
	err := output.Rows(pool, w, style.head(t.Columns), t.Rows, func(text []byte, lo, hi int) []byte {
		for row := lo; row < hi; row++ {
			text = style.row(text, t.Columns, row, row == t.Rows-1)
		}
		return text
	})
	if err == nil {
		_, err = io.WriteString(w, style.foot())
	}
	return err
}

// ChunkRows make a row group of Parquet, or a batch of Arrow.
const ChunkRows = 1 << 19

// Chunk returns up to ChunkRows rows from lo on.
func (t Table) Chunk(pool parallel.Pool, lo int) ([]Array, error) {
	arrays := make([]Array, len(t.Columns))
	for c := range arrays {
		if arrays[c] = t.Columns[c].array(lo, max(min(t.Rows-lo, ChunkRows), 0)); len(arrays[c].Data) > math.MaxInt32 {
			return nil, fmt.Errorf("the labels of %d rows pass the limit of 2 GiB", ChunkRows)
		}
	}
	return arrays, pool.Context.Err()
}

func (c *Column) array(lo, n int) Array {
	a := Array{Name: c.Name, Kind: reflect.String, Rows: n}
	switch {
	case c.Type != nil:
		a.Kind = c.Type.Kind
	case c.Integers:
		a.Kind = reflect.Int64
	default:
		a.Offsets = make([]int32, 1, n+1)
	}
	var text []byte
	for row := lo; row < lo+n; row++ {
		k := c.At(row)
		if c.Element != nil {
			a.Absent = append(a.Absent, k < 0)
		}
		if text = text[:0]; k >= 0 && c.Type == nil {
			text = c.Cell(text, k)
		}
		switch {
		case c.Type != nil && k < 0:
			a.Data = append(a.Data, c.Type.Zero()...)
		case c.Type != nil:
			a.Data = append(a.Data, store.Slice[byte](c.Values)[k*c.Type.Size:][:c.Type.Size]...)
		case c.Integers:
			number, _ := strconv.ParseInt(string(text), 10, 64) // 0 where there is none
			a.Data = binary.NativeEndian.AppendUint64(a.Data, uint64(number))
		default:
			a.Data = append(a.Data, text...)
			a.Offsets = append(a.Offsets, int32(len(a.Data)))
		}
	}
	return a
}
