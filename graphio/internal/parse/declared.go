package parse

import (
	"fmt"
	"math"

	"github.com/warpblas/warpblas/graphio/internal/column"
	"github.com/warpblas/warpblas/internal/fileio/label"
)

// declared is the common part of the formats whose header gives their size: positions count
// from 1, and the body must have the declared number of records.
type declared struct {
	rows, cols int
	count      int
	unit       string // what count counts, in the plural
	found      int
	// mayEndEarly makes read accept too few records, for a format that checks this itself.
	mayEndEarly bool
	ids         label.Dictionary
}

// fastPath returns the fast path for lines of a row, a column and, unless kind is None, a value.
func (d *declared) fastPath(kind column.Kind, floatBits int) *fastPath {
	return &fastPath{
		delimiter: ' ', base: 1, rows: uint64(d.rows), cols: uint64(d.cols),
		valued: kind != column.None, floatBits: floatBits,
	}
}

func (d *declared) addPosition(b *batch, rowWord, colWord []byte, rowName, colName string) error {
	row, err := parsePosition(rowWord, rowName, d.rows)
	if err != nil {
		return err
	}
	col, err := parsePosition(colWord, colName, d.cols)
	if err != nil {
		return err
	}
	b.rows, b.cols = append(b.rows, b.ids.Number(row)), append(b.cols, b.ids.Number(col))
	return nil
}

// refuseExcess is a body.inFileOrder that fails at the first record beyond the declared count.
func (d *declared) refuseExcess(b *batch, before int) error {
	if before+b.records > d.count {
		return recordError{fmt.Errorf("the header declares %d %s, and here is one more", d.count, d.unit), d.count - before}
	}
	return nil
}

func (d *declared) truncated(in *input) error {
	return in.faultf(in.line-1, "the file is truncated: it ends after %d of the %d %s that its header declares", d.found, d.count, d.unit)
}

// read parses the body, and checks its number of records against the header.
func (d *declared) read(in *input, body body) (*Data, error) {
	if body.ids = &d.ids; body.inFileOrder == nil {
		body.inFileOrder = d.refuseExcess
	}
	if in.opts.Comm != nil && max(d.rows, d.cols) > math.MaxInt32 {
		return nil, ErrWhole
	}
	all, err := in.readRest(body)
	if err != nil {
		return nil, err
	}
	if d.found = all.records; d.found < d.count && !d.mayEndEarly {
		return nil, d.truncated(in)
	}
	data := &Data{
		Name: in.source.Name, Rows: d.rows, Cols: d.cols, RowOf: all.rows, ColOf: all.cols,
		Values: all.values, Type: body.kind.Type(), Labels: label.Counting(1, d.rows), lines: all.lines,
	}
	if max(d.rows, d.cols) > math.MaxInt32 {
		data.Wide, err = d.ids.Renumber(in.pool, data.RowOf, data.ColOf)
	}
	return data, err
}
