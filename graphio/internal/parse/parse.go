// Package parse turns the text formats into tuples, on many goroutines.
//
// A format's reader first parses the header, or for a table infers the layout from a sample of its first rows (layout.go).
// readBody then cuts the rest into chunks of whole records, parses each into a batch, and joins the batches in file order.
// Lines of the commonest form take fastPath; all others, and all errors, go to the format's record method.
package parse

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"regexp"
	"sort"

	"github.com/warpblas/warpblas/graphio/internal/column"
	"github.com/warpblas/warpblas/graphio/internal/source"
	"github.com/warpblas/warpblas/internal/cluster/comm"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/fileio/label"
	"github.com/warpblas/warpblas/internal/fileio/output"
	"github.com/warpblas/warpblas/internal/host/parallel"
)

// Options holds the user's choices. A field that is zero is inferred from the
// file. Package graphio documents and checks them.
type Options struct {
	Format     string
	Undirected bool
	Unweighted bool
	Dense      bool
	// DropValues has values checked but not kept.
	DropValues bool
	// Vertices, if set, lists the vertices of an edge list.
	Vertices           *source.Source
	Header             string
	Skip               int
	Delimiter, Decimal byte
	Columns            []string
	Comments, Missing  string
	Where              []string
	// IsPart says that other files belong to the same graph.
	Bipartite, IsPart bool
	// KnownEncoding says that text which is not UTF-8 is damaged, not Windows-1252.
	KnownEncoding bool
	Warn          func(string)
	// Comm, if set, has each process read its share of File, which is all that the source yields.
	Comm *comm.Comm
	File *io.SectionReader
}

// Symmetry says what a file's tuples imply about their mirror images.
type Symmetry uint8

// The symmetries.
const (
	General  Symmetry = iota
	Implied           // each tuple stands for its mirror image too
	Explicit          // each tuple's mirror image is listed
)

// Data is a parsed file.
type Data struct {
	Name       string
	Rows, Cols int
	// Vector marks a file that declares a vector. It has one column.
	Vector       bool
	RowOf, ColOf []uint32
	// Dense marks a full matrix, whose Values run row by row in the file's order. ColOf is then
	// empty, and RowOf holds each row's place in the order of the labels, unless those count the rows.
	Dense bool
	// Wide is set if a dimension passes 32 bits. RowOf and ColOf then index it.
	Wide   *label.Set
	Values column.Column
	// Type is the element type that the file declares or implies.
	Type     *elem.Type
	Symmetry Symmetry
	Labels   *label.Set
	// SumsRepeats marks a format in which repeated positions add up.
	SumsRepeats bool
	// IsMatrix says that (i, j) and (j, i) are not repeats of each other, even under Options.Undirected.
	IsMatrix bool

	// IsTable marks rows of edges between labels, InRows such rows that are no lines, and Textual labels that came as strings.
	IsTable, InRows, Textual bool

	lines lineIndex
	// files is set if there are several.
	files []string
}

// Fault is an error at a place in a file. Line is 0 if there is none to name.
type Fault struct {
	File string
	Line int
	Err  error
	// InRows says that Line counts rows.
	InRows bool
}

func (f *Fault) place() string {
	return fmt.Sprint(map[bool]string{false: "line ", true: "row "}[f.InRows], f.Line)
}

func (f *Fault) Error() string {
	if f.Line == 0 {
		return fmt.Sprintf("%s: %v", f.File, f.Err)
	}
	return fmt.Sprintf("%s: %s: %v", f.File, f.place(), f.Err)
}

func (f *Fault) Unwrap() error { return f.Err }

// Index returns the row or column that an element of RowOf or ColOf stands for.
func (d *Data) Index(id uint32) int {
	if d.Wide != nil {
		return int(d.Wide.Number(int(id)))
	}
	return int(id)
}

// Line returns the line that tuple k came from, or 0 if that is not known.
func (d *Data) Line(k int) int {
	if d.Dense {
		k /= d.Cols
	}
	return d.lines.line(k)
}

// Faultf returns an error about tuple k.
func (d *Data) Faultf(k int, format string, args ...any) error {
	return d.FaultOn(d.Line(k), fmt.Errorf(format, args...))
}

// FaultOn returns an error on what Line has returned.
func (d *Data) FaultOn(line int, err error) *Fault {
	if d.files != nil && line > 0 {
		return &Fault{d.files[line>>lineBits], line & (1<<lineBits - 1), err, d.InRows}
	}
	return &Fault{d.Name, line, err, d.InRows}
}

// On words what Line has returned, as in " on line 3", or is empty.
func (d *Data) On(line int) string {
	switch f := d.FaultOn(line, nil); {
	case line == 0:
		return ""
	case d.files != nil:
		return " on " + f.place() + " of " + f.File
	default:
		return " on " + f.place()
	}
}

// CheckFit fails at the first value that t cannot hold.
func (d *Data) CheckFit(pool parallel.Pool, t *elem.Type) error {
	k, err := d.Values.Misfit(pool, t)
	if err == nil && k >= 0 {
		if !t.IsComplex() && imag(d.Values.Complex(k)) != 0 {
			return d.Faultf(k, "the value %s is complex, and a real %v is needed here (--unweighted ignores the values)", d.Values.Text(k), t)
		}
		return d.Faultf(k, "the value %s is out of range for %v", d.Values.Text(k), t)
	}
	return err
}

// lineIndex maps records to line numbers. It stores only the records that do
// not follow on the line after their predecessor's.
type lineIndex []struct{ record, line int }

func (m *lineIndex) note(record, line int) {
	if n := len(*m); n > 0 {
		if last := &(*m)[n-1]; last.record == record {
			last.line = line
			return
		} else if line-last.line == record-last.record {
			return
		}
	}
	*m = append(*m, struct{ record, line int }{record, line})
}

func (m lineIndex) line(record int) int {
	i := sort.Search(len(m), func(i int) bool { return m[i].record > record }) - 1
	if i < 0 || m[i].line == 0 {
		return 0
	}
	return m[i].line + record - m[i].record
}

var (
	marketStart = regexp.MustCompile(`(?i)^\s*%%?MatrixMarket`)
	dimacsStart = regexp.MustCompile(`^(\s*c(\s[^\n]*)?\n)*\s*p[ \t]+(sp|edges?|col|max)[ \t]+\d+[ \t]+\d+\s`)
)

var formatByExtension = map[string]string{
	".mtx": "mtx", ".mm": "mtx", ".gr": "dimacs", ".graph": "metis", ".metis": "metis", ".csv": "csv", ".tsv": "tsv",
}

// Text parses s, which must yield UTF-8 or single bytes.
func Text(pool parallel.Pool, s *source.Source, opts Options) (*Data, error) {
	in := newInput(pool, s, opts)
	if in.opts.Format = cmp.Or(opts.Format, s.Columnar); in.opts.Format == "parquet" || in.opts.Format == "arrow" {
		if opts.Dense {
			return nil, in.faultf(0, "a dense matrix cannot be read from %s; export it as CSV", in.opts.Format)
		}
		return readByReader(in)
	} else if err := in.start(); err != nil {
		return nil, err
	}
	extension, _ := output.Extension(s.Name)
	if in.opts.Format == "" {
		head := in.pending[:min(len(in.pending), sampleBytes)]
		switch {
		case marketStart.Match(head):
			in.opts.Format = "mtx"
		case bytes.HasPrefix(bytes.TrimSpace(head), []byte("<")) && bytes.Contains(bytes.ToLower(head), []byte("<html")):
			return nil, in.faultf(1, "this is a web page, not a graph; the download may have failed")
		case dimacsStart.Match(head):
			in.opts.Format = "dimacs"
		case graphMLStart.Match(head) && !opts.Dense:
			in.opts.Format = "graphml"
		case !opts.Dense && (startsJSONLines(head) || (extension == ".jsonl" || extension == ".ndjson") && bytes.HasPrefix(bytes.TrimSpace(head), []byte("{"))):
			in.opts.Format = "jsonl"
		default:
			in.opts.Format = formatByExtension[extension]
			if name := foreignFormat(head, extension); name != "" && opts.Dense {
				return nil, in.faultf(in.line, "this is %s, which cannot be read; export it as CSV with one row of the matrix a line, or give --format csv if it is such a table after all", name)
			} else if name != "" {
				return nil, in.faultf(in.line, "this is %s, which cannot be read; export it as CSV with one edge a row, or give --format edges if it is such a table after all", name)
			} else if in.opts.Format != "metis" && in.opts.Columns == nil && !opts.Dense && in.looksLikeMETIS() {
				return nil, in.faultf(in.line, "this looks like METIS, with a line of neighbours for each vertex; choose --format metis or --format edges")
			}
		}
	}
	read, declaresVertices := map[string]func(*input) (*Data, error){
		"mtx": readMarket, "dimacs": readDIMACS, "metis": readMETIS,
	}[in.opts.Format]
	switch {
	case (declaresVertices || opts.Dense) && (opts.Bipartite || opts.Where != nil):
		return nil, in.faultf(0, "this is no table of edges, so --where and --bipartite do not apply")
	case declaresVertices && opts.Vertices != nil:
		return nil, in.faultf(0, "this format declares its own vertices, so --vertices does not apply")
	case declaresVertices:
	case opts.Dense:
		read = readDense
	case in.opts.Format == "graphml":
		read = readGraphML
	case in.opts.Format == "jsonl":
		read = readJSONLines
	default:
		read = readTable
	}
	if opts.Comm != nil && (in.opts.Format == "metis" || !declaresVertices && opts.Dense) {
		return nil, ErrWhole
	}
	data, err := read(in)
	if name := suggestedFormats[extension]; err != nil && name != "" && in.opts.Format == "" {
		return nil, fmt.Errorf("%w; the file's name suggests %s, which cannot be read", err, name)
	} else if name := promisedFormats[extension]; err != nil && name != "" && in.opts.Format == "" {
		return nil, fmt.Errorf("%w; the file's name suggests %s, but it does not start as that does, and so was read as a table", err, name)
	} else if err != nil {
		return nil, err
	}
	if in.openEnded && in.opts.Format != "graphml" && in.bytesRead > maxTypedBytes {
		in.warnf(in.line-1, "the last line has no line end, so the file may be truncated")
	}
	return data, nil
}

// maxTypedBytes is the size above which a file was surely written by a program. Programs end
// their last line, so a missing line end then suggests truncation.
const maxTypedBytes = 1 << 16

// excerpt quotes text for a message, cut short if it is long.
func excerpt(text []byte) string {
	const longest = 40
	if len(text) > longest {
		return fmt.Sprintf("%q...", text[:longest])
	}
	return fmt.Sprintf("%q", text)
}
