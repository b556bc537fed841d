package parse

import (
	"bytes"
	"context"
	"errors"
	"sync"

	"github.com/warpblas/warpblas/graphio/internal/column"
	"github.com/warpblas/warpblas/internal/fileio/label"
	"github.com/warpblas/warpblas/internal/host/parallel"
)

// batch is what one chunk holds. Its lines count from 0.
type batch struct {
	rows, cols []uint32
	values     column.Column
	// records counts what the header's count refers to: tuples, values or vertices.
	records int
	line    int
	lines   lineIndex
	// flagged holds the rows that are undirected in Gephi's tables, or that remove an edge in KONECT's.
	flagged recordRanges
	// seen holds, for each sighting, the first line on which it occurred, counted from 1, or 0 for never.
	seen [sightings]int

	ids    *label.Batch
	words  [][]byte
	fields []field
}

// A sighting is something that is fine on its own line, but may need an error or a warning once the whole
// file is known. A decimal comma is one, if another line has a decimal point.
type sighting int

const (
	sawPoint sighting = iota
	sawComma
	sawWindows1252
	sawRowLikeComment
	sawHeaderAgain
	sawMissing
	sightings
)

func (b *batch) see(what sighting) {
	if b.seen[what] == 0 {
		b.seen[what] = b.line + 1
	}
}

// body describes the part of a file after its header.
type body struct {
	// fast, if set, parses the lines of the commonest form. record parses all others.
	fast   *fastPath
	record func(b *batch, line []byte) error
	// first and whole find the end of the first and of the last record in a text. Nil means lines.
	first, whole func([]byte) int
	ids          *label.Dictionary
	// kind is what values start as. A batch may turn Int into Float.
	kind       column.Kind
	dropValues bool
	// inFileOrder, if set, sees each batch in file order, with the number of records before it.
	inFileOrder func(b *batch, before int) error
}

// tuples is the whole body. Its lines count from 1.
type tuples = batch

// bodyReader parses chunks in parallel, and joins their batches in file order. Workers take turns
// only to read a chunk and to reserve their batch's range of the result.
type bodyReader struct {
	in   *input
	body body

	reading sync.Mutex
	// turn is closed once the latest chunk's batch has reserved its range. The next batch waits for that.
	turn    chan struct{}
	stopped bool

	// copying is read-locked to copy into all's columns, and write-locked to reallocate them.
	copying sync.RWMutex
	all     tuples
	err     error
}

// readRest parses the rest of the input, or on a cluster this process's share of it.
func (in *input) readRest(body body) (*tuples, error) {
	if in.opts.Comm != nil {
		return in.readShare(body)
	}
	return in.readBody(body)
}

// readBody parses all that the input still yields.
func (in *input) readBody(body body) (*tuples, error) {
	if body.first == nil {
		body.first, body.whole = firstLine, wholeLines
	}
	r := &bodyReader{in: in, body: body, turn: make(chan struct{})}
	close(r.turn)
	if r.all.line = in.line; !body.dropValues {
		r.all.values.Kind = body.kind
	}
	workers := in.pool.Threads
	if in.ended() {
		workers = 1
	}
	if err := in.pool.Each(workers, func(int) { r.work() }); err != nil {
		return nil, err
	}
	in.line = r.all.line
	return &r.all, r.err
}

func (r *bodyReader) work() {
	b := batch{ids: r.body.ids.NewBatch(r.in.pool)}
	var chunk []byte
	for r.in.pool.Context.Err() == nil {
		r.reading.Lock()
		if r.stopped {
			r.reading.Unlock()
			return
		}
		var failed bool
		chunk, failed = r.in.nextChunk(chunk, r.body.whole)
		fraction, turn, placed := r.in.source.Fraction(), r.turn, make(chan struct{})
		r.turn, r.stopped = placed, failed || len(chunk) == 0
		r.reading.Unlock()

		b = batch{
			rows: b.rows[:0], cols: b.cols[:0], values: column.Column{Kind: r.body.kind, Words: b.values.Words[:0]},
			lines: b.lines[:0], flagged: b.flagged[:0], ids: b.ids, words: b.words, fields: b.fields,
		}
		var err error
		if !failed {
			err = r.body.parse(&b, chunk)
			b.ids.Resolve(b.rows, b.cols)
		}
		<-turn
		if r.err == nil && failed {
			r.err = r.in.readFault(r.all.line, nil)
		} else if r.err == nil {
			r.err = r.accept(&b, err)
		}
		if r.err != nil {
			close(placed)
			r.reading.Lock()
			r.stopped = true
			r.reading.Unlock()
			return
		}
		r.add(&b, fraction, placed)
	}
}

func (d *body) parse(b *batch, text []byte) error {
	b.lines.note(0, 1)
	for {
		if d.fast != nil {
			text = d.fast.parse(b, text)
		}
		if len(text) == 0 {
			return nil
		}
		n := d.first(text)
		if n == 0 {
			return errOpenQuote
		}
		if err := d.record(b, text[:n-1]); err != nil {
			return err
		}
		b.line += bytes.Count(text[:n], []byte("\n"))
		b.lines.note(b.records, b.line+1)
		text = text[n:]
	}
}

// accept returns b's first error, with its line in the file. err is the parser's error, if any.
func (r *bodyReader) accept(b *batch, err error) error {
	if r.body.inFileOrder != nil {
		var misplaced recordError
		if errors.As(r.body.inFileOrder(b, r.all.records), &misplaced) {
			return &Fault{File: r.in.source.Name, Line: r.all.line + b.lines.line(misplaced.record) - 1, Err: misplaced.error}
		}
	}
	if err != nil {
		return &Fault{File: r.in.source.Name, Line: r.all.line + b.line, Err: err}
	}
	return nil
}

// recordError is an error from body.inFileOrder about one record of its batch.
type recordError struct {
	error
	record int
}

// add reserves b's range of the result, closes placed so that the next batch can do the same, and then copies b in.
func (r *bodyReader) add(b *batch, fraction float64, placed chan struct{}) {
	all := &r.all
	for _, mark := range b.lines {
		all.lines.note(all.records+mark.record, all.line+mark.line-1)
	}
	for _, run := range b.flagged {
		all.flagged.add(all.records+run[0], all.records+run[1])
	}
	for what, line := range b.seen {
		if line > 0 && all.seen[what] == 0 {
			all.seen[what] = all.line + line - 1
		}
	}
	all.records, all.line = all.records+b.records, all.line+b.line
	if r.body.dropValues {
		b.values = column.Column{Words: b.values.Words[:0]}
	}
	if all.values.Kind != b.values.Kind || len(all.rows)+len(b.rows) > cap(all.rows) ||
		len(all.cols)+len(b.cols) > cap(all.cols) || len(all.values.Words)+len(b.values.Words) > cap(all.values.Words) {
		r.makeRoom(b, fraction)
	}
	rows, cols, words := extend(&all.rows, len(b.rows)), extend(&all.cols, len(b.cols)), extend(&all.values.Words, len(b.values.Words))
	r.copying.RLock()
	defer r.copying.RUnlock()
	close(placed)
	copy(rows, b.rows)
	copy(cols, b.cols)
	copy(words, b.values.Words)
}

func (r *bodyReader) makeRoom(b *batch, fraction float64) {
	all := &r.all
	if b.values.Kind == column.Int && all.values.Kind == column.Float {
		b.values.ToFloat()
	}
	r.copying.Lock()
	defer r.copying.Unlock()
	if b.values.Kind != all.values.Kind {
		all.values.ToFloat()
	}
	ctx := r.in.pool.Context
	all.rows = withRoom(ctx, all.rows, len(b.rows), fraction)
	all.cols = withRoom(ctx, all.cols, len(b.cols), fraction)
	all.values.Words = withRoom(ctx, all.values.Words, len(b.values.Words), fraction)
}

func extend[E any](s *[]E, n int) []E {
	*s = (*s)[:len(*s)+n]
	return (*s)[len(*s)-n:]
}

// withRoom grows s to hold n more elements, plus an estimate for the rest of the file, of which fraction has been read. Few
// large steps leave little garbage, and spare capacity is free because the system maps only the pages that are written.
func withRoom[E any](ctx context.Context, s []E, n int, fraction float64) []E {
	const (
		margin        = 1.125 // lines differ in length
		largestGrowth = 64    // the start of a file may be unlike the rest
	)
	need, growth := len(s)+n, 2.0
	if need <= cap(s) {
		return s
	}
	if fraction > 0 {
		// If one step would be too large, take the smaller factor first, so that the last step discards the smallest array.
		for growth = margin / fraction; growth > 2*largestGrowth; {
			growth /= largestGrowth
		}
	}
	larger := parallel.Make[E](int(float64(need) * growth))[:len(s)]
	_ = parallel.InOrder(ctx, len(s), func(lo, hi int) { copy(larger[lo:], s[lo:hi]) }) // readBody reports the error
	return larger
}
