package graphio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"reflect"
	"strings"

	"github.com/warpblas/warpblas/graphio/internal/column"
	"github.com/warpblas/warpblas/graphio/internal/generate"
	"github.com/warpblas/warpblas/graphio/internal/parse"
	"github.com/warpblas/warpblas/graphio/internal/source"
	"github.com/warpblas/warpblas/internal/cluster/comm"
	"github.com/warpblas/warpblas/internal/fileio/interrupt"
	"github.com/warpblas/warpblas/internal/fileio/label"
	"github.com/warpblas/warpblas/internal/fileio/output"
	"github.com/warpblas/warpblas/internal/fileio/snapshot"
	"github.com/warpblas/warpblas/internal/host/hostmem"
	"github.com/warpblas/warpblas/internal/host/parallel"
)

// Contents is a file that has been read and checked, or a graph yet to be
// generated. It can be built once; the build takes over its memory. Its fields
// describe it, and must not be changed.
type Contents struct {
	// Rows and Cols are the dimensions. A vector has one column.
	Rows, Cols int
	// Entries is an upper bound on the matrix's number of entries. Joining repeats may leave fewer.
	Entries int
	// Kind is the element type that the file declares, or else one that holds its values exactly. It is Bool for a pattern.
	Kind reflect.Kind
	// Weighted is false for a pattern.
	Weighted bool
	// Vector reports whether the file declares a vector.
	Vector bool

	name    string
	opts    Options
	labels  *label.Set
	textual bool
	// comm is set if each process has only its share.
	comm *comm.Comm
	// One of these is set until the build.
	text      *parse.Data
	image     *snapshot.Image
	generator *generate.Spec
}

// RowLabels returns the names that the file gives its rows. It may be called before or after the build.
func (c *Contents) RowLabels() *Labels { return &Labels{c.labels, c.textual} }

// Open reads a file, or a folder as [OpenAll] does. If there is none of that name, the name may be that of a
// generated graph: kron:SCALE, urand:SCALE, planted:SCALE or grid:SIDE, with an optional :SEED.
// Those are undirected, have neither loops nor repeats, are labelled from 0,
// have weights from 1 to 255, and depend on nothing but their name.
func Open(ctx context.Context, name string, opts Options) (*Contents, error) {
	return OpenAll(ctx, []string{name}, opts)
}

// openFile reads this process's share, or all if shares is nil.
func openFile(ctx context.Context, shares *comm.Comm, name string, opts Options) (*Contents, error) {
	file, err := interrupt.OpenFile(ctx, name, os.O_RDONLY)
	if err != nil && generate.Names(name) {
		return openGenerator(nil, name, opts)
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	if base, isEdges := strings.CutSuffix(name, ".e"); isEdges && !opts.Dense && opts.Vertices == "" && opts.Warn != nil {
		if _, err := os.Stat(base + ".v"); err == nil {
			opts.Warn(fmt.Sprintf("%s: isolated vertices are left out without --vertices %s.v", name, base))
		}
	}
	return readStream(ctx, shares, file, name, opts)
}

// Read is [Open] for a stream. name is used in messages, and its extension may suggest the format.
// If ctx ends while a Read of r blocks, r gets a deadline if it has a SetReadDeadline method;
// otherwise that one Read goes on until r yields or is closed.
func Read(ctx context.Context, r io.Reader, name string, opts Options) (*Contents, error) {
	if err := opts.Validate(); err != nil {
		return nil, err
	}
	if c := opts.cluster(); c != nil {
		return readInRoot(c, opts, func(opts Options) (*Contents, error) { return readStream(ctx, nil, r, name, opts) })
	}
	return readStream(ctx, nil, r, name, opts)
}

func readStream(ctx context.Context, shares *comm.Comm, r io.Reader, name string, opts Options) (*Contents, error) {
	opts.Warn = orSilent(opts.Warn)
	s, err := source.Open(ctx, r, name, sizeOf(r), opts.Progress)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	c := &Contents{name: s.Name, opts: opts, comm: shares}
	var file *io.SectionReader
	if shares != nil && !s.Plain {
		return nil, parse.ErrWhole
	} else if shares != nil {
		file = io.NewSectionReader(r.(io.ReaderAt), 0, s.Size)
	}
	extension, _ := output.Extension(s.Name)
	head, _ := s.Peek(min(len(snapshot.Magic), s.Buffered()))
	if opts.Format == Snapshot || opts.Format == "" && (string(head) == snapshot.Magic || extension == ".grb") {
		err = c.readSnapshot(ctx, s, file)
	} else {
		err = c.readText(ctx, s, file)
	}
	if errors.Is(err, parse.ErrWhole) || comm.Agreed(err) {
		return nil, err
	} else if err != nil {
		// Once the context has ended, reads fail, which is no sign of damage.
		err = s.Blame(err)
		return nil, cmp.Or(ctx.Err(), err)
	}
	return c.described(s.Finish())
}

// described completes the fields of contents that have been read, unless that has failed.
func (c *Contents) described(err error) (*Contents, error) {
	if err != nil {
		return nil, err
	}
	opts := c.opts
	if opts.Undirected && c.Rows != c.Cols {
		return nil, fmt.Errorf("%s: a %d x %d matrix is not square, so it cannot be undirected", c.name, c.Rows, c.Cols)
	}
	switch {
	case opts.Pattern || opts.Unweighted && opts.Duplicates != DuplicatesCount:
		c.Kind, c.Weighted = reflect.Bool, false
	case opts.Duplicates == DuplicatesCount && c.text != nil && !c.text.Dense:
		c.Kind, c.Weighted = reflect.Int64, true
	case opts.Duplicates == DuplicatesMean && c.text != nil && c.Weighted:
		c.Kind = reflect.Float64
	}
	return c, nil
}

// sizeOf returns the length of r, or 0 if it does not know.
func sizeOf(r io.Reader) int64 {
	switch r := r.(type) {
	case interface{ Len() int }:
		return int64(r.Len())
	case fs.File:
		if info, err := r.Stat(); err == nil && info.Mode().IsRegular() {
			return info.Size()
		}
	}
	return 0
}

func (c *Contents) readSnapshot(ctx context.Context, s *source.Source, file *io.SectionReader) (err error) {
	if len(c.opts.Where) > 0 || c.opts.Bipartite {
		return fmt.Errorf("%s: a snapshot is no table of edges, so --where and --bipartite do not apply", c.name)
	} else if c.opts.Vertices != "" {
		return fmt.Errorf("%s: a snapshot holds its own vertices, so --vertices does not apply", c.name)
	}
	if pool := parallel.New(ctx, c.opts.Threads); file == nil {
		c.image, err = snapshot.Decode(pool, s, int(s.Size))
	} else if c.image, err = snapshot.DecodeBand(pool, c.comm, file); c.image == nil && err == nil {
		return parse.ErrWhole
	}
	if comm.Agreed(err) {
		return err
	} else if err != nil {
		return fmt.Errorf("%s: %w", c.name, err)
	}
	im := c.image
	if !im.Array.Type.IsScalar() {
		return fmt.Errorf("%s: the elements are structs, which only UnmarshalBinary reads", c.name)
	}
	c.Rows, c.Cols, c.Entries, c.Kind = im.Rows, im.Cols, im.Total(), im.Array.Type.Kind
	if c.Weighted, c.Vector, c.labels = im.Weighted, im.Vector, im.Labels; c.Vector {
		c.Rows, c.Cols = im.Cols, 1
	}
	if c.labels == nil {
		c.labels = label.Counting(0, c.Rows)
	}
	if c.opts.Undirected && !im.Symmetric {
		c.Entries *= 2
	}
	return nil
}

func (c *Contents) readText(ctx context.Context, s *source.Source, file *io.SectionReader) error {
	declared, _ := source.Encoding(c.opts.Encoding) // Validate has already reported any error
	if err := s.DecodeText(declared); err != nil {
		return err
	} else if file != nil && !s.Plain {
		return parse.ErrWhole
	}
	return c.parse(ctx, func(pool parallel.Pool, opts parse.Options) (*parse.Data, error) {
		opts.File = file
		return parse.Text(pool, s, opts)
	})
}

// parse fills c with what read returns.
func (c *Contents) parse(ctx context.Context, read func(parallel.Pool, parse.Options) (*parse.Data, error)) error {
	o := c.opts
	declared, _ := source.Encoding(o.Encoding)
	opts := parse.Options{
		Format: string(o.Format), Undirected: o.Undirected, Unweighted: o.Unweighted, Dense: o.Dense, DropValues: o.Pattern || o.boolOnly,
		Header: string(o.Header), Skip: o.Skip, Delimiter: o.Delimiter, Decimal: o.Decimal, Columns: o.Columns,
		Comments: o.Comments, Missing: string(o.Missing), KnownEncoding: declared != nil, Warn: o.Warn, Comm: c.comm,
		Bipartite: o.Bipartite, IsPart: o.isPart, Where: append([]string(nil), o.Where...),
	}
	if o.Vertices != "" {
		list, err := interrupt.OpenFile(ctx, o.Vertices, os.O_RDONLY)
		if err != nil {
			return err
		}
		defer func() { _ = list.Close() }() // it was only read
		if opts.Vertices, err = source.Open(ctx, list, o.Vertices, sizeOf(list), nil); err != nil {
			return err
		}
		defer opts.Vertices.Close()
		if err := opts.Vertices.DecodeText(declared); err != nil {
			return err
		}
	}
	data, err := read(parallel.New(ctx, o.Threads), opts)
	if err != nil {
		return err
	}
	if _, c.Entries, err = comm.Sum(c.comm, "Read", len(data.RowOf)); err != nil {
		return err
	}
	c.text, c.labels, c.Rows, c.Cols = data, data.Labels, data.Rows, data.Cols
	c.textual = data.Textual
	c.Kind, c.Weighted, c.Vector = data.Type.Kind, data.Values.Kind != column.None, data.Vector
	if data.Dense {
		c.Entries = data.Rows * data.Cols
	} else if data.Symmetry == parse.Implied || data.Symmetry == parse.General && o.Undirected {
		c.Entries *= 2
	}
	return nil
}

// bytesPerDraw is the least host memory that an edge of a generated graph needs: its two ends.
// The build takes more, which the engine accounts for, on whichever device it uses.
const bytesPerDraw = 8

func openGenerator(shares *comm.Comm, name string, opts Options) (*Contents, error) {
	spec, err := generate.Parse(name)
	if err != nil {
		return nil, err
	}
	if len(opts.Where) > 0 || opts.Bipartite {
		return nil, errors.New(name + ": a generated graph is no table of edges, so --where and --bipartite do not apply")
	} else if opts.Vertices != "" {
		return nil, errors.New(name + ": a generated graph has its own vertices, so --vertices does not apply")
	}
	lo, hi := shares.Share(spec.Draws())
	if need, have := (hi-lo)*bytesPerDraw, hostmem.Limit(); need > have/4 {
		return nil, fmt.Errorf("%s: its %d edges alone take %.1f GiB, and the limit is a quarter of the %.1f GiB of memory here",
			name, spec.Draws(), float64(need)/(1<<30), float64(have)/(1<<30))
	}
	n := spec.Vertices()
	c := &Contents{Rows: n, Cols: n, Entries: 2 * spec.Draws(), Kind: reflect.Bool, name: name, opts: opts, labels: label.Counting(0, n), generator: &spec}
	if c.Weighted = !opts.Unweighted && !opts.Pattern; c.Weighted {
		c.Kind = reflect.Uint8
	}
	return c, nil
}
