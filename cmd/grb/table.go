package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/graphio"
	_ "github.com/warpblas/warpblas/graphio/arrowio" // for Parquet and Arrow
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/fileio/interrupt"
	"github.com/warpblas/warpblas/internal/fileio/label"
	"github.com/warpblas/warpblas/internal/fileio/output"
	tables "github.com/warpblas/warpblas/internal/fileio/table"
	"github.com/warpblas/warpblas/internal/host/parallel"
	sr "github.com/warpblas/warpblas/semiring"
)

// table is a command's result.
type table struct {
	rows    int
	columns []column
	// rankBy is the column by which --top orders the rows: highest first, unless lowestFirst.
	rankBy      int
	lowestFirst bool
}

type column struct {
	tables.Column
	// labels and vertices are set if the cells are those.
	labels   *graphio.Labels
	vertices []int
	// compare orders two rows, with NaN lowest. It is nil if they have no order.
	compare func(i, j int) int
	// attribute returns some rows as the values of some vertices.
	attribute func(r *run, vertices, rows []int) (graphio.Column, error)
}

func valueColumn[T sr.Number](name string, values []T) column {
	return column{
		Column: tables.Of(name, elem.Of[T](), store.Own(values)), compare: func(i, j int) int { return cmp.Compare(values[i], values[j]) },
		attribute: attributeOf(name, values, graphio.ValueColumn[T]),
	}
}

func attributeOf[T any](name string, values []T, as func(string, *gb.Vector[T]) graphio.Column) func(*run, []int, []int) (graphio.Column, error) {
	return func(r *run, vertices, rows []int) (graphio.Column, error) {
		v, err := gb.BuildVector(r.engine, r.labels.Len(), vertices, picked(values, rows), nil)
		return as(name, v), err
	}
}

func picked[T any](values []T, rows []int) []T {
	list := make([]T, len(rows))
	for k, row := range rows {
		list[k] = values[row]
	}
	return list
}

func (r *run) vertexColumn(name string, vertices []int) column {
	return labelColumn(name, r.labels, vertices)
}

func labelColumn(name string, labels *graphio.Labels, vertices []int) column {
	c := valueColumn(name, vertices)
	c.labels, c.vertices, c.attribute = labels, vertices, attributeOf(name, vertices, graphio.VertexColumn)
	c.Column = tables.Column{Name: name, IsLabel: true, Integers: labels.Integers(), Cell: func(text []byte, row int) []byte { return labels.AppendName(text, vertices[row]) }}
	return c
}

// writeVector writes a row for each of v's entries. --top takes the highest.
func writeVector[T sr.Number](r *run, name string, v *gb.Vector[T]) error {
	vertices, values, err := v.Tuples()
	if err != nil {
		return err
	}
	return r.write(table{rows: len(values), columns: []column{r.vertexColumn("vertex", vertices), valueColumn(name, values)}, rankBy: 1})
}

// writeScalar writes a number alone, which is valid in every format that is text.
func (r *run) writeScalar(name string, x int) error {
	if tables.IsColumnar(r.outputFormat) || r.outputFormat == graphML {
		return r.write(table{rows: 1, columns: []column{valueColumn(name, []int{x})}})
	}
	return r.emit(func(w io.Writer) error {
		_, err := fmt.Fprintln(w, x)
		return err
	})
}

// emit sends what write produces to --output, or to standard output.
func (r *run) emit(write func(io.Writer) error) error {
	r.enter("write")
	if r.outputFile == "" {
		return write(interrupt.Sink(r.ctx, r.stdout))
	}
	r.replacing.Lock()
	defer r.replacing.Unlock()
	return output.ReplaceOnce(r.ctx, r.comm(), r.outputFile, write)
}

func (r *run) write(t table) error {
	written := tables.Table{Rows: t.rows}
	var rowAt func(place int) int
	if r.top > 0 {
		best := t.best(r.top)
		written.Rows, rowAt = len(best), func(place int) int { return best[place] }
	}
	for _, c := range t.columns {
		if c.labels != nil && written.Rows > parallel.Block { // several goroutines format so many rows
			if err := c.labels.Gather(); err != nil {
				return err
			}
		}
		c.Element = rowAt
		written.Columns = append(written.Columns, c.Column)
	}
	if r.outputFormat == graphML {
		return r.writeAttributes(t, written)
	}
	csv := &label.CSV{NoApostrophe: r.noApostrophe}
	err := r.emit(func(w io.Writer) error { return written.Write(r.pool(), w, r.outputFormat, csv) })
	if warning := csv.Warning(); err == nil && warning != "" {
		r.warn(warning)
	}
	return err
}

const graphML = string(graphio.GraphML)

// writeAttributes writes the graph, with the rows that are to be written as attributes of its vertices.
func (r *run) writeAttributes(t table, written tables.Table) error {
	if t.columns[0].Name != "vertex" || r.writeGraph == nil {
		return usagef("GraphML holds only results that have a row for each vertex")
	}
	rows, opts := make([]int, written.Rows), graphio.WriteOptions{Format: graphio.GraphML, Threads: r.read.Threads}
	for place := range rows {
		rows[place] = written.Columns[0].At(place)
	}
	for _, c := range t.columns[1:] {
		attribute, err := c.attribute(r, picked(t.columns[0].vertices, rows), rows)
		if err != nil {
			return err
		}
		opts.Attributes = append(opts.Attributes, attribute)
	}
	return r.emit(func(w io.Writer) error { return r.writeGraph(w, opts) })
}

// best returns the k best rows, best first and in their own order on a tie.
func (t table) best(k int) []int {
	compare, sign := t.columns[t.rankBy].compare, -1
	if compare == nil {
		compare = func(int, int) int { return 0 }
	}
	if t.lowestFirst {
		sign = 1
	}
	order := func(i, j int) int { return cmp.Or(sign*compare(i, j), i-j) }
	k = min(k, t.rows)
	// Rows that beat the k-th best so far are appended. At 2k rows the list is sorted and cut back to k.
	var best []int
	trimmed := false
	for row := range t.rows {
		if trimmed && order(row, best[k-1]) > 0 {
			continue
		}
		if best = append(best, row); len(best) == 2*k {
			slices.SortFunc(best, order)
			best, trimmed = best[:k], true
		}
	}
	slices.SortFunc(best, order)
	return best[:k]
}
