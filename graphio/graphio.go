// Package graphio reads, writes and generates graphs, matrices and vectors.
//
// [Load] does the usual job in one call. It takes Matrix Market, edge lists
// (SNAP, KONECT, Graphalytics), CSV, TSV, DIMACS, METIS, JSON Lines, GraphML and .grb snapshots,
// plain, compressed or in an archive, and the names of generated graphs. Package arrowio adds Parquet and Arrow.
// To learn a file's size or element type before choosing an engine, or to read
// something that is not a graph, call [Open] or [Read] and then [BuildGraph],
// [BuildMatrix] or [BuildVector].
//
// A known format that cannot be read, such as GML or Avro, is refused by name.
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

// Load is [Open] followed by [BuildGraph].
func Load[T sr.Scalar](ctx context.Context, eng *gb.Engine, name string, opts Options) (*Graph[T], error) {
	opts.boolOnly, opts.comm = elem.Of[T]() == elem.Bool, commOf(eng)
	contents, err := Open(ctx, name, opts)
	if err != nil {
		return nil, err
	}
	return BuildGraph[T](ctx, eng, contents)
}
