package graphio

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/graphio/internal/parse"
	"github.com/warpblas/warpblas/graphio/internal/source"
	"github.com/warpblas/warpblas/internal/cluster/comm"
)

// Format is a file format. The zero value leaves it to the file's content and name.
type Format string

// The formats. DIMACS and METIS are read but not written, and JSON is only for tables of results.
// Parquet and Arrow need an import of graphio/arrowio.
const (
	MatrixMarket Format = "mtx"
	EdgeList     Format = "edges"
	CSV          Format = "csv"
	TSV          Format = "tsv"
	DIMACS       Format = "dimacs"
	METIS        Format = "metis"
	Snapshot     Format = "grb"
	JSON         Format = "json"
	JSONLines    Format = "jsonl"
	GraphML      Format = "graphml"
	Parquet      Format = "parquet"
	Arrow        Format = "arrow"
)

// Duplicates says which weight a repeated edge gets. The zero value is
// DuplicatesSum for Matrix Market and for KONECT's counts of edges, and elsewhere DuplicatesMin with a warning
// if the weights differ.
type Duplicates string

// The rules for repeated edges. Under DuplicatesSum an edge without a weight counts 1.
const (
	DuplicatesMin   Duplicates = "min"
	DuplicatesMax   Duplicates = "max"
	DuplicatesSum   Duplicates = "sum"
	DuplicatesFirst Duplicates = "first"
	DuplicatesLast  Duplicates = "last"
	DuplicatesError Duplicates = "error"
	// DuplicatesMean needs a float type. DuplicatesCount weighs each edge by its number of rows.
	DuplicatesMean  Duplicates = "mean"
	DuplicatesCount Duplicates = "count"
)

// Header says whether a table names its columns. The zero value leaves it to the file.
type Header string

// The answers for Header.
const (
	HeaderYes Header = "yes"
	HeaderNo  Header = "no"
)

// Missing says what a label such as NULL, NA, nan or \N means in a table. The zero
// value refuses one among numbers, and among names takes it as a name.
type Missing string

// The answers for Missing.
const (
	// MissingSkip leaves out each row that has such a source or target, or an empty one.
	MissingSkip Missing = "skip"
	// MissingKeep makes it a vertex like any other.
	MissingKeep Missing = "keep"
)

// Options says how to read. The zero value suits most files.
type Options struct {
	// Format overrides what the content and the name suggest.
	Format Format
	// Undirected makes each edge count both ways. A format that declares symmetry does not need it.
	Undirected bool
	// Unweighted gives every edge the weight 1, and never looks at a table's weight column.
	Unweighted bool
	// Pattern also gives every edge the weight 1, but still refuses a file whose weights are
	// damaged. It saves their memory where only the edges are wanted.
	Pattern bool
	// Duplicates joins the weights of a repeated edge.
	Duplicates Duplicates
	// Vertices names a file that lists the vertices of a table, one a line, isolated ones too.
	Vertices string
	// Encoding is a WHATWG name such as "shift_jis", for text without a byte-order
	// mark that is not UTF-8, UTF-16 or Windows-1252.
	Encoding string
	// Skip is the number of lines to ignore at the top of a text file.
	Skip int

	// Where keeps the rows of a table that meet all these conditions, before repeats are joined. Each is COLUMN OP VALUE, such as
	// "rating > 0" or "time >= 2024-01-31". A column is a name or a number from 1, and OP one of = != < <= > >=.
	Where []string
	// Bipartite keeps a table's sources and targets apart, by putting "left:" and "right:" before their labels.
	Bipartite bool

	// Dense reads a table as a full matrix of float64, not as a list of edges. A first column of
	// names labels the rows, which are then put in the labels' order; otherwise they count from 1.
	// Columns then lists the matrix's columns, and may hold ranges such as "2-5" and "2-".
	// Vertices and Missing do not apply. Formats that are not tables are read as usual.
	Dense bool

	// The next six settle the layout of a table: an edge list, CSV or TSV.

	// Header says whether the first row names the columns.
	Header Header
	// Columns gives the source, the target and optionally the weight, each by its name or its number from 1. Setting it
	// also turns off the checks that refuse a table which does not look like an edge list.
	Columns []string
	// Delimiter separates fields. A space stands for any run of spaces and tabs.
	Delimiter byte
	// Decimal is the decimal mark, '.' or ','.
	Decimal byte
	// Comments holds the characters that start a comment, or is "none".
	Comments string
	// Missing says what to do with a mark for a missing id.
	Missing Missing

	// Cluster makes Open or Read a call of all its processes, each of which then holds only a share, to be built on
	// an engine of that cluster. Of a stream, only the first process's is read. [Load] takes the engine's cluster.
	Cluster gb.Cluster
	// Threads limits the goroutines that parse, generate or mirror edges. 0 means one for each core.
	Threads int
	// Warn, if set, is told what was assumed about the file.
	Warn func(message string)
	// Progress, if set, is told how many of the file's bytes have been read; total is 0
	// if unknown. Calls may come from any goroutine, but one at a time.
	Progress func(done, total int)

	// boolOnly says that only values of type bool will be wanted.
	boolOnly bool
	// isPart says that other files belong to the same graph.
	isPart bool
	comm   *comm.Comm
}

// Validate reports an option that no file could satisfy. The error wraps graphblas.ErrArgument.
func (o Options) Validate() error {
	_, encodingErr := source.Encoding(o.Encoding)
	for _, err := range []error{
		oneOf("format", o.Format, MatrixMarket, EdgeList, CSV, TSV, DIMACS, METIS, Snapshot, JSONLines, GraphML, Parquet, Arrow),
		oneOf("duplicates", o.Duplicates, DuplicatesMin, DuplicatesMax, DuplicatesSum, DuplicatesFirst, DuplicatesLast, DuplicatesError, DuplicatesMean, DuplicatesCount),
		oneOf("header", o.Header, HeaderYes, HeaderNo),
		oneOf("missing", o.Missing, MissingSkip, MissingKeep),
		encodingErr,
		errorUnless(o.Decimal == 0 || o.Decimal == '.' || o.Decimal == ',', "the decimal mark must be . or ,"),
		errorUnless(o.Delimiter == 0 || parse.CanDelimit(o.Delimiter), "%q cannot be a delimiter", o.Delimiter),
		errorUnless(o.Comments == "none" || !strings.ContainsAny(o.Comments, "0123456789\""), "a comment cannot start with a digit or a quote"),
		errorUnless(o.Skip >= 0 && o.Threads >= 0, "skip and threads cannot be negative"),
		errorUnless(!o.Dense || o.Vertices == "" && o.Missing == "", "vertices and missing do not apply to a dense table"),
		errorUnless(!o.Bipartite || o.Vertices == "", "vertices cannot list the two sides of a bipartite graph"),
		o.validateColumns(),
		o.validateWhere(),
	} {
		if err != nil {
			return fmt.Errorf("%w: %w", gb.ErrArgument, err)
		}
	}
	return nil
}

func (o Options) validateWhere() error {
	for _, text := range o.Where {
		if _, err := parse.ParseCondition(text); err != nil {
			return err
		}
	}
	return nil
}

func (o Options) validateColumns() error {
	if o.Dense && o.Columns != nil && len(o.Columns) == 0 {
		return errors.New("columns must list at least one")
	}
	for i, column := range o.Columns {
		number, err := strconv.Atoi(column)
		switch {
		case !o.Dense && (len(o.Columns) < 2 || len(o.Columns) > 3 || slices.Contains(o.Columns[:i], column)):
			return fmt.Errorf("columns must give a source, a target and perhaps a weight, all different, not %q", o.Columns)
		case err == nil && number < 1:
			return fmt.Errorf("columns count from 1, so there is no column %d", number)
		case err != nil && o.Header == HeaderNo && (!o.Dense || parse.IsDenseColumnName(column)):
			return fmt.Errorf("the column %q cannot be found without a header", column)
		}
	}
	return nil
}

func oneOf[S ~string](option string, value S, allowed ...S) error {
	return errorUnless(value == "" || slices.Contains(allowed, value), "%s must be one of %v, not %q", option, allowed, value)
}

func errorUnless(valid bool, format string, args ...any) error {
	if valid {
		return nil
	}
	return fmt.Errorf(format, args...)
}

func orSilent(warn func(string)) func(string) {
	if warn == nil {
		return func(string) {}
	}
	return warn
}
