// Package emit writes the text formats.
package emit

import (
	"fmt"
	"io"
	"math"
	"reflect"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/warpblas/warpblas/graphio/internal/parse"
	"github.com/warpblas/warpblas/internal/cluster/comm"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/fileio/label"
	"github.com/warpblas/warpblas/internal/fileio/output"
	"github.com/warpblas/warpblas/internal/fileio/snapshot"
	"github.com/warpblas/warpblas/internal/host/parallel"
)

// rows is output.Rows for the processes of a cluster, which may be nil, in turn.
func rows(pool parallel.Pool, c *comm.Comm, w io.Writer, head string, n int, format func(text []byte, lo, hi int) []byte) error {
	if !c.IsRoot() {
		head = ""
	}
	return c.Funnel(w, func(w io.Writer) error { return output.Rows(pool, w, head, n, format) })
}

// entries writes a row for each entry. position appends the row's start, or nothing to leave the entry out.
func entries(pool parallel.Pool, w io.Writer, im *snapshot.Image, head string, delimiter byte, position func(text []byte, row, col int) []byte) error {
	values, step := im.Values()
	value := output.Values(im.Array.Type, values)
	return rows(pool, im.Comm(), w, head, im.Array.N, func(text []byte, lo, hi int) []byte {
		im.Entries(lo, hi, func(k, row, col int) {
			start := len(text)
			if text = position(text, row, col); len(text) == start {
				return
			}
			if im.Weighted {
				text = value(append(text, delimiter), k*step)
			}
			text = append(text, '\n')
		})
		return text
	})
}

// Market writes Matrix Market coordinates; of a symmetric matrix, the lower triangle. A vector is one column.
func Market(pool parallel.Pool, w io.Writer, im *snapshot.Image) error {
	comment, symmetry, size := "", "general", fmt.Sprint(im.Rows, im.Cols, im.Total())
	if im.Vector {
		comment, size = parse.VectorComment+"\n", fmt.Sprint(im.Cols, 1, im.Array.N)
	} else if im.Symmetric {
		var lower atomic.Int64
		err := pool.Blocks(im.Array.N, func(lo, hi int) {
			var count int64
			im.Entries(lo, hi, func(_, row, col int) {
				if col <= row {
					count++
				}
			})
			lower.Add(count)
		})
		if err != nil {
			return err
		}
		_, total, err := comm.Sum(im.Comm(), "Write", int(lower.Load()))
		if err != nil {
			return err
		}
		symmetry, size = "symmetric", fmt.Sprint(im.Rows, im.Cols, total)
	}
	field, typeLine := marketField(im)
	if large, err := passesInt64(pool, im); err != nil {
		return err
	} else if large {
		field = "unsigned-integer" // SciPy's word, which not every reader knows
	}
	head := fmt.Sprintf("%%%%MatrixMarket matrix coordinate %s %s\n%s%s%s\n", field, symmetry, typeLine, comment, size)
	return entries(pool, w, im, head, ' ', func(text []byte, row, col int) []byte {
		if im.Symmetric && col > row {
			return text
		}
		if im.Vector {
			row, col = col, row
		}
		text = append(strconv.AppendInt(text, int64(row)+1, 10), ' ')
		return strconv.AppendInt(text, int64(col)+1, 10)
	})
}

func passesInt64(pool parallel.Pool, im *snapshot.Image) (bool, error) {
	if !im.Weighted || im.Array.Type.Kind != reflect.Uint64 {
		return false, nil
	}
	stored, _ := im.Values()
	values := store.Slice[uint64](stored)
	k, err := pool.First(min(len(values), im.Array.N), func(lo, hi int) int {
		if slices.Max(values[lo:hi]) > math.MaxInt64 {
			return lo
		}
		return -1
	})
	if err != nil {
		return false, err
	}
	return comm.Any(im.Comm(), k >= 0)
}

func marketField(im *snapshot.Image) (field, typeLine string) {
	t := im.Array.Type
	for name, named := range parse.GraphBLASTypes {
		if named == t {
			typeLine = "%%GraphBLAS type " + name + "\n"
		}
	}
	switch {
	case !im.Weighted:
		return "pattern", ""
	case t.IsFloat():
		return "real", typeLine
	case t.IsComplex():
		return "complex", typeLine
	}
	return "integer", typeLine
}

func labelsOf(im *snapshot.Image) *label.Set {
	if im.Labels == nil {
		return label.Counting(0, im.Rows)
	}
	return im.Labels
}

// lineStyle returns how to write labels so that each row is one line with tabs only between
// fields. If that takes escapes, it returns the comment that announces them too.
func lineStyle(labels *label.Set, special string) (style label.Style, comment string, err error) {
	quoted := label.QuotedIf(special)
	breaks := slices.ContainsFunc(labels.Own().Names, func(name string) bool { return strings.ContainsAny(name, "\t\n\r") })
	if breaks, err = comm.Any(labels.Comm(), breaks); !breaks {
		return quoted, "", err
	}
	return func(text []byte, name string) []byte {
		return quoted(text, string(label.Escaped(nil, name)))
	}, parse.EscapesComment + "\n", err
}

// namesIn returns the function that appends the label of either end of an entry.
func namesIn(im *snapshot.Image) (name func(text []byte, v int, style label.Style) []byte, err error) {
	labels, place := labelsOf(im), func(v int) int { return v }
	if labels.Split != nil { // fetch those that the band names
		var named []int
		im.Entries(0, im.Array.N, func(_, row, col int) {
			if len(named)+2 > cap(named) {
				slices.Sort(named)
				named = slices.Compact(named)
				named = slices.Grow(named, len(named)+2)
			}
			named = append(named, row, col)
		})
		slices.Sort(named)
		named, place = slices.Compact(named), func(v int) int { return sort.SearchInts(named, v) }
		labels, err = labels.Subset(named)
	}
	return func(text []byte, v int, style label.Style) []byte { return labels.Append(text, place(v), style) }, err
}

func table(pool parallel.Pool, w io.Writer, im *snapshot.Image, head string, delimiter byte, style label.Style) error {
	name, err := namesIn(im)
	if err != nil {
		return err
	}
	return entries(pool, w, im, head, delimiter, func(text []byte, row, col int) []byte {
		return name(append(name(text, row, style), delimiter), col, style)
	})
}

func header(im *snapshot.Image, delimiter string) string {
	if im.Weighted {
		return strings.Join([]string{"source", "target", "weight\n"}, delimiter)
	}
	return "source" + delimiter + "target\n"
}

// EdgeList writes rows under SNAP's count of edges, by which a reader knows a truncated file.
func EdgeList(pool parallel.Pool, w io.Writer, im *snapshot.Image) error {
	style, head, err := lineStyle(labelsOf(im), " ,;|") // no header settles the delimiter
	if err != nil {
		return err
	}
	head += fmt.Sprintf("# Nodes: %d Edges: %d\n", im.Rows, im.Total())
	if labelsOf(im).Named() {
		// Without a header, a first edge between names such as "from" and "to" would be taken for one.
		head += parse.NoHeaderComment + "\n"
	}
	return table(pool, w, im, head, '\t', style)
}

// CSV writes rows under a header.
func CSV(pool parallel.Pool, w io.Writer, im *snapshot.Image, csv *label.CSV) error {
	return table(pool, w, im, header(im, ","), ',', csv.Field)
}

// TSV writes rows under a header.
func TSV(pool parallel.Pool, w io.Writer, im *snapshot.Image) error {
	style, head, err := lineStyle(labelsOf(im), "")
	if err != nil {
		return err
	}
	return table(pool, w, im, head+header(im, "\t"), '\t', style)
}

// Vertices writes the labels in order, one a line. With csv, which may be nil, they are that file's first column.
func Vertices(pool parallel.Pool, w io.Writer, im *snapshot.Image, csv *label.CSV) error {
	labels := labelsOf(im)
	style, head, err := lineStyle(labels, ",;|")
	if err != nil {
		return err
	}
	if line := style; csv != nil {
		style = func(text []byte, name string) []byte { return line(text, csv.Guard(name)) }
	}
	return rows(pool, labels.Comm(), w, head, labels.Own().Len, func(text []byte, lo, hi int) []byte {
		for v := lo; v < hi; v++ {
			text = append(labels.Own().Append(text, v, style), '\n')
		}
		return text
	})
}
