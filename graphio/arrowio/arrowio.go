// Package arrowio adds Parquet and Arrow IPC (Feather 2) to graphio, and converts between Arrow records in memory and graphs or results.
// Only programs that import it link those libraries. For the formats alone:
//
//	import _ "github.com/warpblas/warpblas/graphio/arrowio"
//
// Ids may be integers or strings, dictionary-encoded too. docs/formats.md has the rules and limits.
package arrowio

import (
	"bytes"
	"context"
	"fmt"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/graphio"
	"github.com/warpblas/warpblas/graphio/internal/parse"
	"github.com/warpblas/warpblas/internal/fileio/table"
	sr "github.com/warpblas/warpblas/semiring"
)

func init() { //nolint:gochecknoinits // formats register themselves, as those of package image do
	parse.Readers["parquet"], parse.Readers["arrow"] = readParquet, readArrow
	table.Columnar["parquet"], table.Columnar["arrow"] = writeParquet, writeArrow
}

// inMemory passes records through graphio.Read.
type inMemory struct{ array.RecordReader }

func (inMemory) Read([]byte) (int, error) { return 0, io.EOF }

// FromRecords builds a graph from rows of edges, as [graphio.Load] does from a file of them. It keeps none of the records' memory.
// [array.NewRecordReader] makes a reader of some records, and [array.NewTableReader] of a table. On a cluster every process gives all rows.
func FromRecords[T sr.Scalar](ctx context.Context, eng *gb.Engine, records array.RecordReader, opts graphio.Options) (*graphio.Graph[T], error) {
	if records == nil {
		return nil, fmt.Errorf("%w: the records are nil", gb.ErrArgument)
	}
	opts.Format, opts.Cluster = graphio.Arrow, nil
	contents, err := graphio.Read(ctx, inMemory{records}, "records", opts)
	if err = eng.Agree(err); err != nil {
		return nil, err
	}
	return graphio.BuildGraph[T](ctx, eng, contents)
}

// Record returns the table that [graphio.SaveTable] would write. The caller releases it. On a cluster only the first process gets one, and the others nil.
func Record(ctx context.Context, labels *graphio.Labels, columns ...graphio.Column) (arrow.RecordBatch, error) {
	var file bytes.Buffer
	if err := graphio.WriteTable(ctx, &file, labels, columns, graphio.WriteOptions{Format: graphio.Arrow}); err != nil || file.Len() == 0 {
		return nil, err
	}
	reader, err := ipc.NewMappedFileReader(file.Bytes())
	if err != nil {
		return nil, err
	}
	chunks := make([][]arrow.Array, reader.Schema().NumFields())
	for k := range reader.NumRecords() {
		record, err := reader.RecordBatchAt(k)
		if err != nil {
			return nil, err
		}
		for c, column := range record.Columns() {
			chunks[c] = append(chunks[c], column)
		}
	}
	joined := make([]arrow.Array, len(chunks))
	for c := range joined {
		if joined[c], err = array.Concatenate(chunks[c], memory.DefaultAllocator); err != nil {
			return nil, err
		}
	}
	return array.NewRecordBatch(reader.Schema(), joined, int64(joined[0].Len())), nil
}

// guard, deferred, makes an error of a panic. The libraries trust some of what a file says.
func guard(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the file is truncated or damaged: %v", cause)
	}
}
