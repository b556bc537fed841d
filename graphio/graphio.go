// Package graphio reads, writes and generates graphs, matrices and vectors.
//
// [Load] does the usual job in one call. It takes Matrix Market, edge lists
// (SNAP, KONECT, Graphalytics), CSV, TSV, DIMACS, METIS and .grb snapshots,
// plain, compressed or in a tar archive, and the names of generated graphs.
// To learn a file's size or element type before choosing an engine, or to read
// something that is not a graph, call [Open] or [Read] and then [BuildGraph],
// [BuildMatrix] or [BuildVector].
//
// A known format that cannot be read, such as GraphML or Parquet, is refused by name.
// A damaged or truncated file is an error that names the file and the line.
// So is an ambiguous one, and that error names the option that settles it, as
// the grb command spells it: --header is [Options].Header, and so on.
//
// docs/formats.md has the rules and limits of each format.
package graphio

import (
	"context"

	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/fileio/label"
	sr "github.com/warpblas/warpblas/semiring"
)

// Graph is an adjacency matrix with what its file said about it.
type Graph[T sr.Scalar] struct {
	_ [0]func() // rules out == and literals without field names, so that any field can be added
	// Matrix has an entry (i, j) for each edge from vertex i to vertex j. If the graph is
	// undirected, it holds each edge both ways and a loop once, and is marked symmetric.
	Matrix *gb.Matrix[T]
	// Labels names the vertices. It may be nil in a graph that is to be written.
	Labels *Labels
	// Directed is false if the file or the options make each edge count both ways.
	Directed bool
	// Weighted is false if the file gives no weights. Every entry is then 1, or true.
	Weighted bool
}

// Labels maps between vertex indices and the names that a file uses. Indices
// follow the labels' order: integers of any size by value, then other names by
// their bytes. It never changes, so goroutines may share it. Only [Load], [BuildGraph],
// [Graph.Subgraph] and [Contents.RowLabels] make one.
//
// On a cluster, labels that do not simply count up are split among the processes. All then call Name, AppendName
// and Index together and one at a time, until [Labels.Gather]. A failure in those is the error of the cluster's next call.
type Labels struct{ set *label.Set }

// Len returns the number of vertices.
func (l *Labels) Len() int { return l.set.Len }

// Name returns the label of vertex v. It panics if there is no such vertex.
func (l *Labels) Name(v int) string {
	l.checkVertex(v)
	return l.set.Name(v)
}

// Index returns the vertex that has a label.
func (l *Labels) Index(name string) (v int, found bool) { return l.set.Index(name) }

// AppendName appends the label of vertex v to text, without allocating a string.
func (l *Labels) AppendName(text []byte, v int) []byte {
	l.checkVertex(v)
	return l.set.Append(text, v, func(text []byte, name string) []byte { return append(text, name...) })
}

// Gather gives each process of a cluster all the labels, after which it may use them by itself. Without a cluster it does nothing.
func (l *Labels) Gather() error {
	_, err := l.set.Whole()
	return err
}

func (l *Labels) checkVertex(v int) {
	if v < 0 || v >= l.set.Len {
		panic("graphio: vertex out of range")
	}
}

// Load is [Open] followed by [BuildGraph].
func Load[T sr.Scalar](ctx context.Context, eng *gb.Engine, name string, opts Options) (*Graph[T], error) {
	opts.boolOnly, opts.comm = elem.Of[T]() == elem.Bool, commOf(eng)
	contents, err := Open(ctx, name, opts)
	if err != nil {
		return nil, err
	}
	return BuildGraph[T](ctx, eng, contents)
}
