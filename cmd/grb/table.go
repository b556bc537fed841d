package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/graphio"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/fileio/interrupt"
	"github.com/warpblas/warpblas/internal/fileio/label"
	"github.com/warpblas/warpblas/internal/fileio/output"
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
	name string
	// cell appends a row's text, before any escaping.
	cell output.Cell
	// isLabel keeps cells text even where they look like numbers.
	isLabel bool
	// labels is set if cell looks its text up there.
	labels *graphio.Labels
	// compare orders two rows, with NaN lowest. It is nil if they have no order.
	compare func(i, j int) int
}

func valueColumn[T sr.Number](name string, values []T) column {
	return column{
		name: name, cell: output.Values(elem.Of[T](), store.Own(values)),
		compare: func(i, j int) int { return cmp.Compare(values[i], values[j]) },
	}
}

func (r *run) vertexColumn(name string, vertices []int) column {
	return labelColumn(name, r.labels, vertices)
}

func labelColumn(name string, labels *graphio.Labels, vertices []int) column {
	c := valueColumn(name, vertices)
	c.isLabel, c.labels, c.cell = true, labels, func(text []byte, row int) []byte { return labels.AppendName(text, vertices[row]) }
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

// writeScalar writes a number alone, which is valid in every format.
func (r *run) writeScalar(text string) error {
	return r.emit(func(w io.Writer) error {
		_, err := fmt.Fprintln(w, text)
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
	rowAt := func(place int) int { return place }
	if r.top > 0 {
		best := t.best(r.top)
		t.rows, rowAt = len(best), func(place int) int { return best[place] }
	}
	for _, c := range t.columns {
		if c.labels != nil && t.rows > parallel.Block { // several goroutines format so many rows
			if err := c.labels.Gather(); err != nil {
				return err
			}
		}
	}
	csv := &label.CSV{NoApostrophe: r.noApostrophe}
	format := tableFormats[r.outputFormat](csv)
	err := r.emit(func(w io.Writer) error {
		err := output.Rows(r.pool(), w, format.head(t.columns), t.rows, func(text []byte, lo, hi int) []byte {
			for place := lo; place < hi; place++ {
				text = format.row(text, t.columns, rowAt(place), place == t.rows-1)
			}
			return text
		})
		if err == nil {
			_, err = io.WriteString(w, format.foot())
		}
		return err
	})
	if warning := csv.Warning(); err == nil && warning != "" {
		r.warn(warning)
	}
	return err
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

type tableFormat interface {
	head(columns []column) string
	row(text []byte, columns []column, row int, last bool) []byte
	foot() string
}

var tableFormats = map[string]func(*label.CSV) tableFormat{
	"tsv":  func(*label.CSV) tableFormat { return delimited{'\t', label.Escaped} },
	"csv":  func(csv *label.CSV) tableFormat { return delimited{',', csv.Field} },
	"json": func(*label.CSV) tableFormat { return jsonArray{} },
}

type delimited struct {
	delimiter byte
	style     label.Style
}

func (d delimited) head(columns []column) string {
	var text []byte
	for _, c := range columns {
		text = append(append(text, c.name...), d.delimiter)
	}
	return string(text[:len(text)-1]) + "\n"
}

func (d delimited) row(text []byte, columns []column, row int, _ bool) []byte {
	for _, c := range columns {
		start := len(text)
		if text = c.cell(text, row); c.isLabel && !label.IsInteger(text[start:]) {
			text = d.style(text[:start], string(text[start:]))
		}
		text = append(text, d.delimiter)
	}
	text[len(text)-1] = '\n'
	return text
}

func (delimited) foot() string { return "" }

// jsonArray writes an object for each row. Labels are strings, and so are inf and nan, for which JSON has no number.
type jsonArray struct{}

func (jsonArray) head([]column) string { return "[\n" }

func (jsonArray) row(text []byte, columns []column, row int, last bool) []byte {
	for i, c := range columns {
		text = append(append(append(text, "{,"[min(i, 1)], '"'), c.name...), `":`...)
		start := len(text)
		if text = c.cell(text, row); c.isLabel || text[len(text)-1]-'0' > 9 {
			cell := string(text[start:])
			text = append(label.JSON(append(text[:start], '"'), cell), '"')
		}
	}
	if last {
		return append(text, "}\n"...)
	}
	return append(text, "},\n"...)
}

func (jsonArray) foot() string { return "]\n" }
