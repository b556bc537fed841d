package parse

import (
	"bytes"
	"slices"

	"github.com/warpblas/warpblas/internal/cluster/comm"
	"github.com/warpblas/warpblas/internal/host/parallel"
)

// recordRanges is a set of records, as ascending half-open ranges.
type recordRanges [][2]int

func (r *recordRanges) add(lo, hi int) {
	if n := len(*r); n > 0 && (*r)[n-1][1] == lo {
		(*r)[n-1][1] = hi
	} else {
		*r = append(*r, [2]int{lo, hi})
	}
}

// findTypeColumn finds Gephi's Type, which gives each row its direction.
func (s *sniffer) findTypeColumn() {
	if at := slices.Index(sampleRow{fields: s.header}.names(), "type"); at != s.source && at != s.target && at != s.weight {
		s.typeColumn = at
	}
}

func saysUndirected(text []byte) bool {
	const word = "undirected"
	return len(text) >= len(word) && bytes.EqualFold(trim(text), []byte(word))
}

// applyDirections makes the graph undirected if all its rows are, and else gives each such row its mirror image.
func applyDirections(in *input, data *Data, edges *tuples) error {
	undirected, room := edges.flagged, len(data.RowOf)
	for _, run := range undirected {
		room += run[1] - run[0]
	}
	_, count, err := comm.Sum(in.opts.Comm, "Read", room-len(data.RowOf))
	if err != nil || count == 0 || data.Symmetry == Implied {
		return err
	} else if count == edges.records {
		data.Symmetry = Implied
		return nil
	}
	return data.rewrite(in.pool, room, func(k int) (keep, mirror bool) {
		if len(undirected) > 0 && undirected[0][1] == k {
			undirected = undirected[1:]
		}
		return true, len(undirected) > 0 && undirected[0][0] <= k && data.RowOf[k] != data.ColOf[k]
	})
}

// rewrite rebuilds the tuples. For each in turn, fate says whether to keep it and whether to add
// its mirror image. room is an upper bound on the number that result.
func (d *Data) rewrite(pool parallel.Pool, room int, fate func(k int) (keep, mirror bool)) error {
	rows, cols, words := make([]uint32, 0, room), make([]uint32, 0, room), make([]uint64, 0, room*d.Values.Kind.Width())
	var lines lineIndex
	add := func(k int, row, col uint32) {
		lines.note(len(rows), d.Line(k))
		rows, cols, words = append(rows, row), append(cols, col), append(words, d.Values.At(k)...)
	}
	err := parallel.InOrder(pool.Context, len(d.RowOf), func(lo, hi int) {
		for k := lo; k < hi; k++ {
			keep, mirror := fate(k)
			if keep {
				add(k, d.RowOf[k], d.ColOf[k])
			}
			if mirror {
				add(k, d.ColOf[k], d.RowOf[k])
			}
		}
	})
	d.RowOf, d.ColOf, d.Values.Words, d.lines = rows, cols, words, lines
	return err
}
