package emit

import (
	"io"

	"github.com/warpblas/warpblas/internal/cluster/comm"
	"github.com/warpblas/warpblas/internal/fileio/label"
	"github.com/warpblas/warpblas/internal/fileio/snapshot"
	tables "github.com/warpblas/warpblas/internal/fileio/table"
	"github.com/warpblas/warpblas/internal/host/parallel"
)

// Records writes a row for each entry as JSON Lines, Parquet or Arrow. integers says that the labels are.
func Records(pool parallel.Pool, w io.Writer, im *snapshot.Image, format string, integers bool) error {
	name, err := namesIn(im)
	if err != nil {
		return err
	}
	// part returns the entries from lo on that make one chunk.
	part := func(lo int) tables.Table {
		t, ends := tables.Table{Rows: max(min(im.Array.N-lo, tables.ChunkRows), 0)}, [2][]int{}
		im.Entries(lo, lo+t.Rows, func(_, row, col int) { ends[0], ends[1] = append(ends[0], row), append(ends[1], col) })
		for end, heading := range [...]string{"source", "target"} {
			t.Columns = append(t.Columns, tables.Column{
				Name: heading, IsLabel: true, Integers: integers, Cell: func(text []byte, k int) []byte { return name(text, ends[end][k], label.Plain) },
			})
		}
		if values, step := im.Values(); im.Weighted {
			t.Columns = append(t.Columns, tables.Of("weight", im.Array.Type, values))
			t.Columns[2].Element = func(row int) int { return (lo + row) * step }
		}
		return t
	}
	if !tables.IsColumnar(format) {
		return im.Comm().Funnel(w, func(w io.Writer) (err error) {
			for lo := 0; lo < im.Array.N && err == nil; lo += tables.ChunkRows {
				err = part(lo).Write(pool, w, format, nil)
			}
			return err
		})
	}
	counts, err := comm.Gather(im.Comm(), "Write", im.Array.N)
	if err != nil {
		return err
	}
	// Each chunk goes to the first process. The others write empty ones, which nobody keeps.
	return tables.Columnar[format](w, func(yield func([]tables.Array, error) bool) {
		for turn, n := range counts {
			for lo := 0; lo < n || lo+turn == 0; lo += tables.ChunkRows {
				chunk, err := part(im.Array.N).Chunk(pool, 0)
				sent := make([][]tables.Array, len(counts))
				if c := im.Comm(); err == nil && (c == nil || c.Rank == turn) {
					sent[0], err = part(lo).Chunk(pool, 0)
				}
				if err == nil {
					sent, err = comm.Swap(im.Comm(), "Write", sent)
				}
				if err == nil && im.Comm().IsRoot() {
					chunk = sent[turn]
				}
				if !yield(chunk, err) {
					return
				}
			}
		}
	})
}
