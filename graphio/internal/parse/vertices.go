package parse

import (
	"slices"

	"github.com/warpblas/warpblas/internal/fileio/output"
	"github.com/warpblas/warpblas/internal/host/parallel"
)

// vertexHeadings are the names by which a table of vertices heads its first column.
var vertexHeadings = []string{"id", "vertex", "node", "name", "label"}

// numberVertices gives data its labels: those that occur, or those that the user lists.
func (t *table) numberVertices(in *input, data *Data) (err error) {
	if in.opts.Vertices == nil {
		data.Labels, err = t.ids.Renumber(in.pool, data.RowOf, data.ColOf, t.isolated)
		return err
	}
	listed, err := t.readVertices(newInput(in.pool, in.opts.Vertices, Options{Comments: in.opts.Comments, Warn: in.opts.Warn}))
	if err != nil {
		return err
	}
	if data.Labels, err = t.ids.Renumber(in.pool, data.RowOf, data.ColOf, listed); err != nil {
		return err
	}
	isListed := make([]bool, data.Labels.Len)
	err = parallel.InOrder(in.pool.Context, len(listed), func(lo, hi int) {
		for _, v := range listed[lo:hi] {
			isListed[v] = true
		}
	})
	if err != nil || !slices.Contains(isListed, false) {
		return err
	}
	k, err := in.pool.First(len(data.RowOf), func(lo, hi int) int {
		for k := lo; k < hi; k++ {
			if !isListed[data.RowOf[k]] || !isListed[data.ColOf[k]] {
				return k
			}
		}
		return -1
	})
	if err != nil || k < 0 {
		return err
	}
	v := data.RowOf[k]
	if isListed[v] {
		v = data.ColOf[k]
	}
	return data.Faultf(k, "the vertex %q is not in %s", data.Labels.Name(int(v)), in.opts.Vertices.Name)
}

// readVertices returns the ids of a list's labels: each line up to a tab, or the first column of a CSV file.
func (t *table) readVertices(in *input) ([]uint32, error) {
	if err := in.start(); err != nil {
		return nil, err
	}
	d := newDialect(in.opts)
	text, err := in.sample(d)
	if err != nil {
		return nil, err
	}
	defer func(edges layout) { *t.layout = edges }(*t.layout)
	t.preamble, d.delimiter = readPreamble(d, text, in.line), '\t'
	extension, _ := output.Extension(in.source.Name)
	if extension == ".csv" {
		if d.delimiter = guessDelimiter(d, text, "csv", nil); d.delimiter == ' ' {
			d.delimiter = ','
		}
	}
	t.dialect = d
	if rows := d.rows(text); len(rows) > 0 && formatByExtension[extension] != "" && slices.Contains(vertexHeadings, normalName(rows[0].cell(0))) {
		in.pending, in.line = in.pending[rows[0].end:], in.line+rows[0].line+1
	}
	list, err := in.readBody(body{ids: &t.ids, first: d.firstRecord, whole: d.wholeRecords, record: t.vertex})
	if err != nil {
		return nil, err
	}
	return list.rows, in.source.Finish()
}

func (t *table) vertex(b *batch, line []byte) (err error) {
	if hasMarker, mayBeRow := t.comment(line); hasMarker && !mayBeRow {
		return nil
	}
	if b.fields, err = t.split(b.fields[:0], line); err != nil || len(b.fields) == 0 {
		return err
	}
	id, err := t.id(b, b.fields[0].text)
	b.rows = append(b.rows, id)
	b.records++
	return err
}
