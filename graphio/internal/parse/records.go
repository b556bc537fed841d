package parse

// Formats whose rows have named, typed columns: JSON Lines, GraphML's edges, Parquet, Arrow, and a program's own slices.

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/warpblas/warpblas/graphio/internal/column"
	"github.com/warpblas/warpblas/graphio/internal/source"
	"github.com/warpblas/warpblas/internal/cluster/comm"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/host/hostmem"
	"github.com/warpblas/warpblas/internal/host/parallel"
)

// Readers holds, by format, the readers that live in a package of their own. It is filled in at start-up.
var Readers = map[string]func(*Records, *source.Source) error{}

// Records turns rows into tuples.
type Records struct {
	table
	in *input
	// Wanted lists the columns that are read: the source, the target, the weight if there is one, and those of the conditions.
	Wanted []int
	// Narrow says that the weights are float32, and Textual that the labels come as strings.
	Narrow, Textual bool
	parts           []*Part
	// room, unless empty, has a place for each row from firstRow on.
	room     batch
	firstRow int
}

// NewRecords starts a table that is no file.
func NewRecords(pool parallel.Pool, name string, opts Options) *Records {
	return newRecords(newInput(pool, &source.Source{Name: name}, opts))
}

func newRecords(in *input) *Records {
	return &Records{table: table{layout: &layout{}, knownEncoding: true, skipMissing: in.opts.Missing == "skip"}, in: in}
}

// Pool returns the threads to read with.
func (r *Records) Pool() parallel.Pool { return r.in.pool }

// Share returns which of n parts this process reads.
func (r *Records) Share(n int) (lo, hi int) { return r.in.opts.Comm.Share(n) }

// bytesPerRow is the least memory that building takes for a row.
const bytesPerRow = 32

// Expect refuses a table that claims more rows than there is memory for.
func (r *Records) Expect(rows int) error {
	if limit := hostmem.Limit() / bytesPerRow; rows < 0 || rows > limit {
		return fmt.Errorf("it has %d rows, and the limit in the memory here is %d", rows, limit)
	}
	return nil
}

// Reserve says that the parts will have n rows, after so many others. If no row can be left out, that spares joining them.
func (r *Records) Reserve(rowsBefore, n int) {
	if len(r.where) == 0 && !r.skipMissing {
		r.room, r.firstRow = newBatch(n, r.storedKind()), rowsBefore+1
	}
}

func newBatch(n int, kind column.Kind) batch {
	return batch{rows: parallel.Make[uint32](n), cols: parallel.Make[uint32](n), values: column.Column{Kind: kind, Words: parallel.Make[uint64](n * kind.Width())}}
}

// batchAt returns an empty batch with space for n rows from one on.
func (r *Records) batchAt(row, n int) *batch {
	room, at := r.room, row-r.firstRow
	if room.rows == nil {
		room, at = newBatch(n, r.storedKind()), 0
	}
	b := &batch{rows: room.rows[at : at : at+n], cols: room.cols[at : at : at+n], values: column.Column{Kind: r.kind()}, ids: r.ids.NewBatch(r.in.pool)}
	if room.values.Kind != column.None {
		b.values.Words = room.values.Words[at : at : at+n]
	}
	return b
}

// SetColumns finds the roles of the columns.
func (r *Records) SetColumns(names []string) (err error) {
	opts := r.in.opts
	for _, name := range names {
		r.header = append(r.header, field{text: []byte(name)})
	}
	header := sampleRow{fields: r.header}
	var known bool
	if opts.Columns != nil {
		r.roles, known = chosenRoles(opts.Columns, header)
		known = known && max(r.source, r.target, r.weight) < len(names)
	} else if r.roles, known = namedRoles(header.names(), []sampleRow{{}}); !known {
		r.roles, known = roles{0, 1, namedWeight(header.names())}, len(names) == 2 || len(names) == 3 && namedWeight(header.names()) == 2
	}
	if !known {
		return r.in.faultf(0, "choose the source, the target and any weight with --columns, among %s", listNames(r.header))
	}
	if r.Wanted = []int{r.source, r.target}; opts.Unweighted {
		r.weight = -1
	} else if r.weight >= 0 {
		r.Wanted = append(r.Wanted, r.weight)
	}
	r.where, err = r.in.conditions(r.header)
	for _, c := range r.where {
		r.Wanted = append(r.Wanted, c.at)
	}
	return err
}

// Weighted reports whether the third of Wanted is the weight.
func (r *Records) Weighted() bool { return r.weight >= 0 }

func (r *Records) kind() column.Kind {
	if r.weight < 0 {
		return column.None
	}
	return column.Int
}

func (r *Records) storedKind() column.Kind {
	if r.in.opts.DropValues {
		return column.None
	}
	return r.kind()
}

// add takes a row's Wanted cells.
func (r *Records) add(b *batch, cells []Cell) error {
	for k := range r.where {
		if holds, err := r.where[k].holds(cells[len(cells)-len(r.where)+k]); !holds {
			return err
		}
	}
	for end, cell := range cells[:2] {
		absent := cell.Kind == Null || math.IsNaN(cell.Float) || cell.Kind == String && len(cell.Text) == 0
		if r.skipMissing && (absent || cell.Kind == String && isMissing(cell.Text)) {
			return nil
		} else if absent {
			return fmt.Errorf("the %s is null or empty (--missing skip leaves out such rows)", [...]string{"source", "target"}[end])
		}
	}
	source, err := r.idOf(b, cells[0])
	if err != nil {
		return err
	}
	target, err := r.idOf(b, cells[1])
	if err == nil && r.weight >= 0 {
		err = b.addWeight(cells[2])
	}
	b.rows, b.cols = append(b.rows, source), append(b.cols, target)
	b.records++
	return err
}

func (r *Records) idOf(b *batch, cell Cell) (uint32, error) {
	const exactBelow = 1 << 53
	switch {
	case cell.Kind == Int:
		return b.ids.Number(cell.Int), nil
	case cell.Kind == String:
		return r.id(b, cell.Text)
	case cell.Kind != Time && cell.Float == math.Trunc(cell.Float) && math.Abs(cell.Float) < exactBelow: // as pandas leaves ids that had a null
		return b.ids.Number(int64(cell.Float)), nil
	}
	return 0, errors.New("an id must be an integer or a string; see --columns")
}

func (b *batch) addWeight(cell Cell) error {
	switch {
	case cell.Kind == Null:
		return errors.New("the weight is null (--unweighted ignores all weights)")
	case cell.Kind == String:
		if err := b.addValue(cell.Text, 64, true); err != nil {
			return fmt.Errorf("bad weight: %w; --columns chooses another column and --unweighted none", err)
		}
	case cell.Kind == Int && b.values.Kind == column.Int:
		b.values.Words = append(b.values.Words, uint64(cell.Int))
	default:
		if b.values.Kind == column.Int {
			b.values.ToFloat()
		}
		b.values.Words = append(b.values.Words, math.Float64bits(cell.number()))
	}
	return nil
}

// Column is some rows of a column. Ints or Floats, if set, hold them all, and Cell returns any.
type Column struct {
	Ints   []int64
	Floats []float64
	Cell   func(k int) Cell
}

// Part is consecutive rows, which one goroutine adds.
type Part struct {
	r    *Records
	row  int
	done []batch
}

// NewPart returns the next part, which starts after so many rows.
func (r *Records) NewPart(rowsBefore int) *Part {
	r.parts = append(r.parts, &Part{r: r, row: rowsBefore + 1})
	return r.parts[len(r.parts)-1]
}

// Add takes n rows of the Wanted columns.
func (p *Part) Add(n int, columns []Column) error {
	r := p.r
	b := r.batchAt(p.row, n)
	b.lines.note(0, p.row)
	if !r.addNumbers(b, n, columns) {
		cells := make([]Cell, len(columns))
		for k := range n {
			for c := range cells {
				cells[c] = columns[c].Cell(k)
			}
			if err := r.add(b, cells); err != nil {
				return &Fault{File: r.in.source.Name, Line: p.row + k, Err: err, InRows: true}
			}
			b.lines.note(b.records, p.row+k+1)
		}
	}
	if b.ids.Resolve(b.rows, b.cols); r.in.opts.DropValues {
		b.values = column.Column{}
	}
	b.ids = nil
	p.row, p.done = p.row+n, append(p.done, *b)
	return r.in.pool.Context.Err()
}

// AddBlocks adds n rows on all threads. column returns one of the table's columns from a row on.
func (r *Records) AddBlocks(rowsBefore, n int, column func(at, lo int) Column) error {
	var parts []*Part
	for lo := 0; lo < n; lo += parallel.Block {
		parts = append(parts, r.NewPart(rowsBefore+lo))
	}
	errs := make([]error, len(parts)+1)
	errs[len(parts)] = r.in.pool.Blocks(n, func(lo, hi int) {
		columns := make([]Column, len(r.Wanted))
		for k, at := range r.Wanted {
			columns[k] = column(at, lo)
		}
		errs[lo/parallel.Block] = parts[lo/parallel.Block].Add(hi-lo, columns)
	})
	return cmp.Or(errs...)
}

// addNumbers is the fast path for integer ids and plain weights.
func (r *Records) addNumbers(b *batch, n int, columns []Column) bool {
	if len(r.where) > 0 || columns[0].Ints == nil || columns[1].Ints == nil || r.weight >= 0 && columns[2].Ints == nil && columns[2].Floats == nil {
		return false
	}
	b.rows, b.cols, b.records = b.rows[:n], b.cols[:n], n
	for k, source := range columns[0].Ints[:n] {
		b.rows[k], b.cols[k] = b.ids.Number(source), b.ids.Number(columns[1].Ints[k])
	}
	if r.storedKind() == column.None {
		return true
	} else if columns[2].Ints != nil {
		b.values.Words = append(b.values.Words, store.Slice[uint64](store.Own(columns[2].Ints[:n]))...)
	} else {
		b.values = column.Column{Kind: column.Float, Words: append(b.values.Words, store.Slice[uint64](store.Own(columns[2].Floats[:n]))...)}
	}
	return true
}

// Data joins the parts.
func (r *Records) Data() (*Data, error) {
	var batches []batch
	for _, p := range r.parts {
		batches, p.done = append(batches, p.done...), nil
	}
	all, err := r.in.concatenate(batches, r.storedKind(), r.room)
	if err != nil {
		return nil, err
	}
	r.inRows = true
	data, err := r.finish(r.in, all)
	if err == nil {
		if data.Textual = r.Textual; r.Narrow && data.Values.Kind != column.None {
			data.Type = elem.Float32
		}
	}
	return data, err
}

// concatenate joins batches whose lines count from 1. Integers become floats if any process has a float.
// room, unless empty, is where they lie already.
func (in *input) concatenate(batches []batch, kind column.Kind, room batch) (*tuples, error) {
	floats, err := comm.Any(in.opts.Comm, slices.ContainsFunc(batches, func(b batch) bool { return b.values.Kind == column.Float }))
	if err != nil {
		return nil, err
	} else if floats {
		kind = column.Float
	}
	all, starts := &tuples{}, make([]int, len(batches))
	for k, b := range batches {
		for _, mark := range b.lines {
			all.lines.note(all.records+mark.record, mark.line)
		}
		starts[k], all.records = all.records, all.records+len(b.rows)
	}
	if room.rows == nil {
		room = newBatch(all.records, kind)
	}
	all.rows, all.cols, all.values = room.rows, room.cols, column.Column{Kind: kind, Words: room.values.Words}
	return all, in.pool.Each(len(batches), func(k int) {
		b := &batches[k]
		if b.values.Kind == column.Int && floats {
			b.values.ToFloat()
		}
		copy(all.rows[starts[k]:], b.rows)
		copy(all.cols[starts[k]:], b.cols)
		copy(all.values.Words[starts[k]*kind.Width():], b.values.Words)
		*b = batch{}
	})
}

func readByReader(in *input) (*Data, error) {
	read, r := Readers[in.opts.Format], newRecords(in)
	if read == nil {
		return nil, in.faultf(0, "this is %s, which a program reads only if it imports graphio/arrowio", map[string]string{"parquet": "Parquet", "arrow": "Arrow (Feather)"}[in.opts.Format])
	}
	err := read(r, in.source)
	if _, placed := errors.AsType[*Fault](err); err != nil && !placed {
		return nil, in.faultf(0, "%w", source.Explain(err))
	} else if err != nil {
		return nil, err
	}
	return r.Data()
}
