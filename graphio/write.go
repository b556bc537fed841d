package graphio

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"reflect"
	"slices"

	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/graphio/internal/emit"
	"github.com/warpblas/warpblas/internal/cluster/comm"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/engine"
	"github.com/warpblas/warpblas/internal/fileio/interrupt"
	"github.com/warpblas/warpblas/internal/fileio/label"
	"github.com/warpblas/warpblas/internal/fileio/output"
	"github.com/warpblas/warpblas/internal/fileio/snapshot"
	"github.com/warpblas/warpblas/internal/fileio/table"
	"github.com/warpblas/warpblas/internal/host/parallel"
	sr "github.com/warpblas/warpblas/semiring"
)

// WriteOptions says how to write. The zero value goes by the file's name.
type WriteOptions struct {
	// Format overrides the name's extension. [Write] needs it.
	Format Format
	// Vertices names a second file, which gets the labels in order, one a line. It preserves what the
	// main file loses: isolated vertices in a table, and labels in Matrix Market.
	Vertices string
	// Attributes are written with the vertices. Only GraphML takes any.
	Attributes []Column
	// NoApostrophe writes labels that start with =, +, - or @ to CSV as they are. By default
	// they get an apostrophe before them, with a warning, so that no spreadsheet runs them.
	NoApostrophe bool
	// Threads limits the goroutines that format rows. 0 means one for each core.
	Threads int
	// Warn, if set, is told what the format could not hold, and of labels that it changed.
	Warn func(message string)
}

var writtenAs = map[string]Format{
	".mtx": MatrixMarket, ".mm": MatrixMarket, ".csv": CSV, ".tsv": TSV, ".grb": Snapshot,
	".txt": EdgeList, ".el": EdgeList, ".edges": EdgeList, ".edgelist": EdgeList, ".e": EdgeList,
	".jsonl": JSONLines, ".ndjson": JSONLines, ".graphml": GraphML, ".parquet": Parquet, ".pq": Parquet, ".arrow": Arrow, ".feather": Arrow, ".ipc": Arrow,
}

// writable lists the formats of graphs.
var writable = []Format{MatrixMarket, EdgeList, CSV, TSV, Snapshot, JSONLines, GraphML, Parquet, Arrow}

// writeImage takes a format that is writable.
func writeImage(pool parallel.Pool, w io.Writer, im *snapshot.Image, format Format, csv *label.CSV, labels *Labels, attributes []table.Column) error {
	switch format {
	case MatrixMarket:
		return emit.Market(pool, w, im)
	case EdgeList:
		return emit.EdgeList(pool, w, im)
	case TSV:
		return emit.TSV(pool, w, im)
	case CSV:
		return emit.CSV(pool, w, im, csv)
	case Snapshot:
		return snapshot.Encode(w, im)
	case GraphML:
		return emit.GraphML(pool, w, im, attributes)
	default:
		return emit.Records(pool, w, im, string(format), labels.Integers())
	}
}

// FormatFor returns the format in which a file of that name would be written.
// The error, if there is no such format, wraps graphblas.ErrArgument.
func (o WriteOptions) FormatFor(name string) (Format, error) {
	extension, _ := output.Extension(name)
	format := cmp.Or(o.Format, writtenAs[extension])
	switch packingErr := output.CheckPacking(name); {
	case packingErr != nil:
		return "", fmt.Errorf("%w: %w", gb.ErrArgument, packingErr)
	case format == "":
		return "", fmt.Errorf("%w: %s: the name must end in .mtx, .txt, .el, .e, .csv, .tsv, .grb, .jsonl, .graphml, .parquet or .arrow, and may add .gz, .zst or .bz2", gb.ErrArgument, name)
	case !slices.Contains(writable, format):
		return "", fmt.Errorf("%w: the formats that can be written are %v, not %q", gb.ErrArgument, writable, format)
	case table.IsColumnar(string(format)) && table.Check(string(format)) != nil:
		return "", fmt.Errorf("%w: %w", gb.ErrArgument, table.Check(string(format)))
	case len(o.Attributes) > 0 && format != GraphML:
		return "", fmt.Errorf("%w: only GraphML holds attributes; SaveTable writes them in a file of their own", gb.ErrArgument)
	}
	return format, nil
}

// Save writes g to a file, compressed if its name ends in .gz, .zst or .bz2. An existing
// file is replaced only when the new one is complete, so it survives any failure.
// A table lists an undirected edge both ways. Without Labels, its vertices count from 0.
func Save[T sr.Scalar](ctx context.Context, name string, g *Graph[T], opts WriteOptions) error {
	return g.write(ctx, nil, name, opts)
}

// Write is [Save] to a stream, in the format that opts names. A Write of w that blocks
// is treated as [Read] treats its reader's.
func Write[T sr.Scalar](ctx context.Context, w io.Writer, g *Graph[T], opts WriteOptions) error {
	if w == nil || opts.Format == "" {
		return fmt.Errorf("%w: Write needs a stream, and a Format in its options", gb.ErrArgument)
	}
	return g.write(ctx, w, "output", opts)
}

// SaveMatrix is [Save] for a matrix of any shape. One of bools that are all true is a pattern.
func SaveMatrix[T sr.Scalar](ctx context.Context, name string, m *gb.Matrix[T], opts WriteOptions) error {
	return write(ctx, m.Engine(), nil, name, engine.ObjectOf(m).Band, nil, opts)
}

// SaveVector is [SaveMatrix] for a vector, as Matrix Market or a snapshot. In the formats of [SaveTable] its column is "value".
func SaveVector[T sr.Scalar](ctx context.Context, name string, v *gb.Vector[T], opts WriteOptions) error {
	extension, _ := output.Extension(name)
	if format := cmp.Or(string(opts.Format), table.ByExtension[extension]); !elem.Of[T]().IsComplex() && (table.IsColumnar(format) || table.Check(format) == nil) {
		return SaveTable(ctx, name, nil, []Column{scalarColumn("value", v)}, opts)
	}
	return write(ctx, v.Engine(), nil, name, engine.ObjectOf(v).Band, nil, opts)
}

func (g *Graph[T]) write(ctx context.Context, w io.Writer, name string, opts WriteOptions) error {
	if g == nil {
		return fmt.Errorf("%w: the graph is nil", gb.ErrArgument)
	}
	return write(ctx, g.Matrix.Engine(), w, name, g.image, g.Labels, opts)
}

func (g *Graph[T]) image(ctx context.Context) (*snapshot.Image, error) {
	rows, cols := g.Matrix.Dims()
	if rows != cols || g.Labels != nil && g.Labels.Len() != rows {
		return nil, fmt.Errorf("%w: a graph needs a square matrix with a label for each row, and this one is %d x %d", gb.ErrShape, rows, cols)
	}
	if !g.Directed && !g.Matrix.MarkedSymmetric() {
		if symmetric, err := gb.Equal(ctx, g.Matrix, g.Matrix.T()); err != nil {
			return nil, err
		} else if !symmetric {
			return nil, fmt.Errorf("%w: the graph is not Directed, but its matrix is not symmetric", gb.ErrArgument)
		}
	}
	im, err := engine.ObjectOf(g.Matrix).Band(ctx)
	if err != nil {
		return nil, err
	}
	if im.Symmetric = !g.Directed; g.Labels != nil {
		if im.Labels, err = g.Labels.set.Flat(); err == nil && im.Band == nil {
			im.Labels, err = im.Labels.Whole()
		}
	}
	if !g.Weighted {
		if im.Total() > 0 && im.Array.Uniform != elem.ValueOf(one[T]()) {
			return im, err // it has weights after all, and they are not to be lost
		}
		snapshot.MakeUniform(im, true)
	}
	return im, err
}

// write writes to w, or to the named file if w is nil.
func write(ctx context.Context, eng *gb.Engine, w io.Writer, name string, image func(context.Context) (*snapshot.Image, error), labels *Labels, opts WriteOptions) (err error) {
	c := commOf(eng)
	defer func() { err = c.Agree(err) }()
	format, err := opts.FormatFor(name)
	if err != nil {
		return err
	}
	if err := output.CheckPlain(opts.Vertices); err != nil {
		return fmt.Errorf("%w: %w", gb.ErrArgument, err)
	}
	im, err := image(ctx)
	if err != nil {
		return err
	}
	defer im.Array.Release()
	if im.Array.Type.Kind == reflect.Bool && im.Array.Uniform == elem.ValueOf(true) {
		im.Weighted = false
	}
	pool, isTable := parallel.New(ctx, opts.Threads), format != MatrixMarket && format != Snapshot
	if isTable && (im.Vector || im.Rows != im.Cols || im.Array.Type.IsComplex()) {
		return fmt.Errorf("%w: %s: a table holds only a square matrix of real values; write .mtx or .grb", gb.ErrArgument, name)
	}
	if format == GraphML && im.Rows > math.MaxInt32 {
		return fmt.Errorf("%w: %s: GraphML lists every vertex, and the limit is 2^31-1", gb.ErrArgument, name)
	}
	// Found first, so that nothing can fail once the file is replaced.
	loss, err := lossIn(ctx, format, im, opts)
	if err != nil {
		return err
	}
	labels = cmp.Or(labels, &Labels{set: label.Counting(0, im.Rows)})
	attributes, _, err := loadColumns(labels, opts.Attributes, func(row int) int { return row })
	if err != nil {
		return err
	}
	return deliver(ctx, c, w, name, opts, loss, func(w io.Writer, csv *label.CSV) error {
		// The list is replaced inside the main file's write, so that a failure in either leaves the old main file.
		if err := writeImage(pool, w, im, format, csv, labels, attributes); err != nil || opts.Vertices == "" {
			return err
		}
		if extension, _ := output.Extension(opts.Vertices); extension != ".csv" {
			csv = nil
		}
		return output.ReplaceOnce(ctx, c, opts.Vertices, func(w io.Writer) error { return emit.Vertices(pool, w, im, csv) })
	})
}

// deliver sends what write produces to w, or to the named file if w is nil. It then warns of any loss, and of changed labels.
func deliver(ctx context.Context, c *comm.Comm, w io.Writer, name string, opts WriteOptions, loss string, write func(io.Writer, *label.CSV) error) (err error) {
	csv := &label.CSV{NoApostrophe: opts.NoApostrophe}
	contents := func(w io.Writer) error { return write(w, csv) }
	switch {
	case w == nil:
		err = output.ReplaceOnce(ctx, c, name, contents)
	case c.IsRoot():
		err = contents(interrupt.Sink(ctx, w))
	default:
		err = contents(io.Discard)
	}
	if err = c.Agree(err); err != nil {
		return err
	}
	changes, err := comm.Gather(c, "Write", csv.Warning())
	for _, warning := range []string{loss, cmp.Or(changes...)} {
		if err == nil && warning != "" {
			orSilent(opts.Warn)(name + ": " + warning)
		}
	}
	return err
}

// lossIn returns a warning about what the format cannot hold of im. It is empty if nothing is lost, or opts.Warn is nil.
func lossIn(ctx context.Context, format Format, im *snapshot.Image, opts WriteOptions) (string, error) {
	labels := im.Labels
	switch {
	case opts.Warn == nil && im.Band == nil || format == Snapshot || format == GraphML || opts.Vertices != "":
	case format != MatrixMarket:
		degrees, err := im.Degrees(ctx)
		if isolated := im.Rows - degrees.Connected; isolated > 0 {
			return fmt.Sprintf("a table leaves out the %d isolated vertices; --write-vertices lists them all", isolated), err
		}
		return "", err
	case labels != nil && labels.Len > 0 && (labels.First != 1 || labels.Numbers != nil || labels.Names != nil || labels.Split != nil):
		return "Matrix Market numbers the vertices from 1, so their labels are lost; --write-vertices lists them in order", nil
	}
	return "", nil
}
