package graphio

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/fileio/label"
	"github.com/warpblas/warpblas/internal/fileio/output"
	"github.com/warpblas/warpblas/internal/fileio/table"
	"github.com/warpblas/warpblas/internal/host/parallel"
	sr "github.com/warpblas/warpblas/semiring"
)

// Column is a named result with a value for some of the vertices. Its vector is read when it is written out.
type Column struct {
	name   string
	engine *gb.Engine
	length int
	// load returns the vertices that have a value, and those.
	load func(*Labels) ([]int, table.Column, error)
}

// ValueColumn returns a column of numbers, such as scores.
func ValueColumn[T sr.Number | ~bool](name string, v *gb.Vector[T]) Column {
	return scalarColumn(name, v)
}

func scalarColumn[T sr.Scalar](name string, v *gb.Vector[T]) Column {
	return Column{name, v.Engine(), v.Len(), func(*Labels) ([]int, table.Column, error) {
		vertices, values, err := v.Tuples()
		return vertices, table.Of(name, elem.Of[T](), store.Own(values)), err
	}}
}

// VertexColumn returns a column whose values are vertices, such as parents or communities. It is written as their labels.
func VertexColumn(name string, v *gb.Vector[int]) Column {
	return Column{name, v.Engine(), v.Len(), func(labels *Labels) ([]int, table.Column, error) {
		vertices, values, err := v.Tuples()
		if k := slices.IndexFunc(values, func(u int) bool { return u < 0 || u >= labels.Len() }); k >= 0 {
			err = fmt.Errorf("%w: the column %q holds %d, which is no vertex", gb.ErrIndex, name, values[k])
		}
		return vertices, labels.column(name, values), err
	}}
}

func (l *Labels) column(name string, vertices []int) table.Column {
	return table.Column{Name: name, IsLabel: true, Integers: l.Integers(), Cell: func(text []byte, k int) []byte { return l.AppendName(text, vertices[k]) }}
}

// loadColumns returns columns whose row is the vertex that vertexAt gives, and the vertices at which any has a value.
func loadColumns(labels *Labels, columns []Column, vertexAt func(row int) int) (loaded []table.Column, used []int, err error) {
	if len(columns) > 0 {
		err = labels.Gather()
	}
	for k := 0; k < len(columns) && err == nil; k++ {
		c := columns[k]
		if c.load == nil || label.Check(c.name) != nil || c.name == "vertex" || slices.ContainsFunc(columns[:k], func(other Column) bool { return other.name == c.name }) {
			return nil, nil, fmt.Errorf("%w: column %d needs a name of its own, and has %q", gb.ErrArgument, k, c.name)
		} else if c.length != labels.Len() {
			return nil, nil, fmt.Errorf("%w: the column %q has length %d, and there are %d labels", gb.ErrShape, c.name, c.length, labels.Len())
		}
		var vertices []int
		var column table.Column
		vertices, column, err = c.load(labels)
		if column.Element = vertexAt; len(vertices) < c.length {
			column.Element = func(row int) int {
				if k, found := slices.BinarySearch(vertices, vertexAt(row)); found {
					return k
				}
				return -1
			}
		}
		loaded, used = append(loaded, column), append(used, vertices...)
	}
	slices.Sort(used)
	return loaded, slices.Compact(used), err
}

// SaveTable writes results under their labels, and replaces the file only when complete. There is a row for each vertex that has a value in any
// column, with its label in a first column "vertex". labels may be nil, and the vertices then count from 0. The formats are [TSV], [CSV], [JSON], [JSONLines],
// [Parquet] and [Arrow], by default as the name's extension says. On a cluster every process holds the columns meanwhile.
func SaveTable(ctx context.Context, name string, labels *Labels, columns []Column, opts WriteOptions) error {
	extension, _ := output.Extension(name)
	if opts.Format = cmp.Or(opts.Format, Format(table.ByExtension[extension])); opts.Format == "" {
		return fmt.Errorf("%w: %s: the name must end in .tsv, .csv, .json, .jsonl, .parquet or .arrow", gb.ErrArgument, name)
	} else if err := output.CheckPacking(name); err != nil {
		return fmt.Errorf("%w: %w", gb.ErrArgument, err)
	}
	return writeTable(ctx, nil, name, labels, columns, opts)
}

// WriteTable is [SaveTable] to a stream, in the format that opts names.
func WriteTable(ctx context.Context, w io.Writer, labels *Labels, columns []Column, opts WriteOptions) error {
	if w == nil {
		return fmt.Errorf("%w: WriteTable needs a stream", gb.ErrArgument)
	}
	return writeTable(ctx, w, "output", labels, columns, opts)
}

func writeTable(ctx context.Context, w io.Writer, name string, labels *Labels, columns []Column, opts WriteOptions) (err error) {
	if err := table.Check(string(opts.Format)); err != nil {
		return fmt.Errorf("%w: %w", gb.ErrArgument, err)
	} else if len(columns) == 0 {
		return fmt.Errorf("%w: a table needs a column", gb.ErrArgument)
	}
	labels = cmp.Or(labels, &Labels{set: label.Counting(0, columns[0].length)})
	var vertices []int
	loaded, vertices, err := loadColumns(labels, columns, func(row int) int { return vertices[row] })
	if err != nil {
		return err
	}
	t := table.Table{Rows: len(vertices), Columns: slices.Insert(loaded, 0, labels.column("vertex", vertices))}
	return deliver(ctx, commOf(columns[0].engine), w, name, opts, "", func(w io.Writer, csv *label.CSV) error {
		return t.Write(parallel.New(ctx, opts.Threads), w, string(opts.Format), csv)
	})
}
