package parse

// On a cluster every process reads the header, and then the lines that start in its range of the body's bytes.

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/warpblas/warpblas/graphio/internal/column"
	"github.com/warpblas/warpblas/internal/cluster/comm"
	"github.com/warpblas/warpblas/internal/host/parallel"
)

// ErrWhole means that a text cannot be read in shares. All processes get it, or none.
var ErrWhole = errors.New("the file must be read by one process")

// readShare is readBody for this process's share. The counts and sightings that it returns are those of the whole.
func (in *input) readShare(body body) (*tuples, error) {
	c, firstLine := in.opts.Comm, in.line
	if in.err != nil || in.crOnly {
		return nil, ErrWhole
	} else if err := in.seekShare(); err != nil {
		return nil, err
	}
	type summary struct {
		Records, Lines   int
		Seen             [sightings]int
		Kind             column.Kind
		Failed, Unclosed bool
		OpenEnded        bool
	}
	check := body.inFileOrder
	in.line, body.inFileOrder = 1, nil
	own, failure := in.readBody(body)
	if own == nil {
		return nil, failure
	}
	all, err := comm.Gather(c, "Read", summary{
		own.records, own.line - 1, own.seen, own.values.Kind, failure != nil,
		errors.Is(failure, errOpenQuote) || errors.Is(in.err, errLongLine), in.openEnded,
	})
	if err != nil {
		return nil, err
	}
	whole, before := summary{Lines: firstLine - 1}, summary{}
	for p, share := range all {
		if p == c.Rank {
			before = whole
		}
		if share.Unclosed && !whole.Failed { // a quoted line break may lie between two shares
			return nil, ErrWhole
		}
		for what, line := range share.Seen {
			if line > 0 && whole.Seen[what] == 0 {
				whole.Seen[what] = whole.Lines + line
			}
		}
		whole.Records, whole.Lines, whole.Failed = whole.Records+share.Records, whole.Lines+share.Lines, whole.Failed || share.Failed
		if in.openEnded = in.openEnded || share.OpenEnded; share.Kind == column.Float && own.values.Kind == column.Int {
			own.values.ToFloat()
		}
	}
	for k := range own.lines {
		own.lines[k].line += before.Lines
	}
	if fault, ok := errors.AsType[*Fault](failure); ok {
		fault.Line += before.Lines
	} else if check != nil && !before.Failed {
		if misplaced, ok := errors.AsType[recordError](check(own, before.Records)); ok {
			failure = &Fault{File: in.source.Name, Line: own.lines.line(misplaced.record), Err: misplaced.error}
		}
	}
	own.records, own.seen, in.line, in.bytesRead = whole.Records, whole.Seen, whole.Lines+1, int(in.opts.File.Size())
	return own, c.Agree(failure)
}

// seekShare makes the input this process's lines.
func (in *input) seekShare() error {
	start, size := in.source.Offset()-len(in.pending), int(in.opts.File.Size())
	lo, hi := in.opts.Comm.Share(size - start)
	bounds := []int{start + lo, start + hi}
	for k, at := range bounds {
		if at > start {
			rest, err := bufio.NewReader(io.NewSectionReader(in.opts.File, int64(at-1), MaxLine+1)).ReadBytes('\n')
			if err != nil && !errors.Is(err, io.EOF) {
				return err
			}
			if bounds[k] = at - 1 + len(rest); !bytes.HasSuffix(rest, []byte("\n")) {
				bounds[k] = size // whoever reads this line finds it too long
			}
		}
	}
	in.pending = nil
	in.source.Restart(in.pool.Context, io.NewSectionReader(in.opts.File, int64(bounds[0]), int64(max(bounds[1]-bounds[0], 0))))
	return nil
}

// anywhere reports whether something holds in any process.
func (in *input) anywhere(holds bool) (bool, error) { return comm.Any(in.opts.Comm, holds) }

// Renumber replaces each id by its index. Without indices it does nothing.
func (d *Data) Renumber(pool parallel.Pool, index []uint32) error {
	if index == nil {
		return nil
	}
	return pool.Blocks(len(d.RowOf), func(lo, hi int) {
		for k := lo; k < hi; k++ {
			d.RowOf[k], d.ColOf[k] = index[d.RowOf[k]], index[d.ColOf[k]]
		}
	})
}

// Regroup returns one of some rounds' tuples of all processes, dealt so that those at one position meet, in the file's order.
func (d *Data) Regroup(c *comm.Comm, round, rounds int) (*Data, error) {
	type part struct {
		Rows, Cols []uint32
		Words      []uint64
		Lines      []int
	}
	parts := make([]part, c.Size)
	for k, row := range d.RowOf {
		if hash := int(parallel.Mix(uint64(row)<<32|uint64(d.ColOf[k])) >> 33); hash%rounds == round {
			p := &parts[hash/rounds%c.Size]
			p.Rows, p.Cols, p.Words, p.Lines = append(p.Rows, row), append(p.Cols, d.ColOf[k]), append(p.Words, d.Values.At(k)...), append(p.Lines, d.Line(k))
		}
	}
	parts, err := comm.Swap(c, "Repeats", parts)
	got := &Data{Name: d.Name, Values: column.Column{Kind: d.Values.Kind}}
	for _, p := range parts {
		for k, line := range p.Lines {
			got.lines = append(got.lines, struct{ record, line int }{len(got.RowOf) + k, line})
		}
		got.RowOf, got.ColOf, got.Values.Words = append(got.RowOf, p.Rows...), append(got.ColOf, p.Cols...), append(got.Values.Words, p.Words...)
	}
	return got, err
}
