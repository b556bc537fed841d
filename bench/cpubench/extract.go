package main

import (
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/warpblas/warpblas/bench/internal/check"
	"github.com/warpblas/warpblas/bench/internal/host"
	gb "github.com/warpblas/warpblas/graphblas"
	sr "github.com/warpblas/warpblas/semiring"
)

// extractions work on parts of a graph.
var extractions = []work{
	{"subgraph-quarter", 0, 0, beside, func(in *input) (contest, error) { return subgraph(in, in.Vertices()/4) }},
	{"subgraph-100", 0, 0, beside, func(in *input) (contest, error) { return subgraph(in, min(100, in.Vertices())) }},
	{"one-row", 0, 0, beside, func(in *input) (contest, error) { return line(in, false) }},
	{"one-column", 0, 0, beside, func(in *input) (contest, error) { return line(in, true) }},
	{"assign-block", 0, 0, beside, assignBlock},
	{"kronecker-masked", 4, 4, beside, maskedKronecker},
	{"searches-32", 0, 0, beside, searchTogether},
}

// subgraph takes n vertices, evenly spread over the ids.
func subgraph(in *input, n int) (contest, error) {
	vertices := host.Tabulate(n, func(k int) int { return k * in.Vertices() / n })
	var rows, cols []int
	var values []float32
	for i, v := range vertices {
		for slot := in.Offsets[v]; slot < in.Offsets[v+1]; slot++ {
			if j, ok := slices.BinarySearch(vertices, int(in.Columns[slot])); ok {
				rows, cols, values = append(rows, i), append(cols, j), append(values, in.Values[slot])
			}
		}
	}
	confirm := confirmTuples(rows, cols, values)
	c := gb.NewMatrix[float32](in.eng, n, n)
	return contest{
		ours: method{
			run:   func(int) error { return c.Set(gb.Extract(in.Matrix, gb.List(vertices...), gb.List(vertices...))) },
			check: func(int) error { return confirm(c.Tuples()) },
		},
		peer: func(p *peer) []method {
			a, c := matrixOf(p, in.Graph, in.Values), newMatrixOfSize[float32](p, n, n)
			return []method{{name: "extract", run: func(int) error {
				list := unsafe.Pointer(&vertices[0])
				p.call("GrB_Matrix_extract", c.Handle, 0, 0, a.Handle, uintptr(list), uintptr(n), uintptr(list), uintptr(n), 0)
				return p.finish(c)
			}, check: confirm.theirs(c)}}
		},
	}, nil
}

// line takes the row or the column of a vertex near the middle that has edges. The graph is symmetric, so the two are equal.
func line(in *input, column bool) (contest, error) {
	v, _ := slices.BinarySearch(in.Offsets, len(in.Columns)/2+1)
	v--
	lo, hi := in.Offsets[v], in.Offsets[v+1]
	confirm := func(got check.Entries[float32]) func(int) error {
		return func(int) error {
			at, x, err := got()
			return errors.Join(err, check.Equal("index", at, in.Columns[lo:hi]), sameValues(x, in.Values[lo:hi]))
		}
	}
	// SuiteSparse extracts columns, and stores rows. Told of the symmetry, it too would take a row for a column.
	part, w := []gb.Indices{gb.Index(v), gb.All()}, gb.NewVector[float32](in.eng, in.Vertices())
	if column {
		slices.Reverse(part)
	}
	return contest{
		ours: method{run: func(int) error { return w.Set(gb.Extract(in.Matrix, part...)) }, check: confirm(w.Tuples)},
		peer: func(p *peer) []method {
			a, w := matrixOf(p, in.Graph, in.Values), newVector[float32](p)
			return []method{{name: "extract a row", check: confirm(entriesOf[float32](p, w)), run: func(int) error {
				p.do(write{out: w, descriptor: "T0"}, "GrB_Col_extract", a.Handle, p.get("GrB_ALL"), uintptr(p.n), uintptr(v))
				return p.finish(w)
			}}}
		},
	}, nil
}

// assignBlock writes a full block of 100 by 100 over the middle of the graph.
func assignBlock(in *input) (contest, error) {
	n := min(100, in.Vertices())
	first, t := (in.Vertices()-n)/2, newTable(n, n, 0)
	inside := func(k int) bool { return first <= k && k < first+n }
	confirm := func(c check.Sparse[int]) error {
		var cols []int
		var values []float32
		for i := range in.Vertices() {
			cols, values = cols[:0], values[:0]
			for slot := in.Offsets[i]; slot < in.Offsets[i+1]; slot++ {
				if j := int(in.Columns[slot]); !inside(i) || !inside(j) {
					cols, values = append(cols, j), append(values, in.Values[slot])
				}
			}
			if at, _ := slices.BinarySearch(cols, first); inside(i) {
				cols = slices.Insert(cols, at, host.Tabulate(n, func(k int) int { return first + k })...)
				values = slices.Insert(values, at, t.values[(i-first)*n:][:n]...)
			}
			if lo, hi := c.Offsets[i], c.Offsets[i+1]; !slices.Equal(c.Columns[lo:hi], cols) || !slices.Equal(c.Values[lo:hi], values) {
				return fmt.Errorf("row %d is wrong", i)
			}
		}
		return nil
	}
	// Every run starts from the graph, since a block that is there already needs no room.
	x, err := t.ours(in)
	c, span := in.newMatrix(), gb.Range(first, first+n)
	return contest{
		ours: method{run: func(int) error { return errors.Join(c.Set(in.Matrix), c.Assign(x, span, span)) }, check: checkOurs(c, confirm)},
		peer: func(p *peer) []method {
			a, x, list := matrixOf(p, in.Graph, in.Values), t.theirs(p), host.Tabulate(n, func(k int) int { return first + k })
			restore := func(c *object) { p.do(write{out: c}, "GrB_Matrix_apply", p.get("GrB_IDENTITY_FP32"), a.Handle) }
			m := matrixMethod[float32](p, "assign", confirm, func(c *object) {
				restore(c)
				at := unsafe.Pointer(&list[0])
				p.call("GrB_Matrix_assign", c.Handle, 0, 0, x.Handle, uintptr(at), uintptr(n), uintptr(at), uintptr(n), 0)
			})
			m.baseline = matrixMethod[float32](p, "", confirm, restore).run
			return []method{m}
		},
	}, err
}

// maskedKronecker is 100 entries of the graph's Kronecker product with a full 2 by 2 matrix.
func maskedKronecker(in *input) (contest, error) {
	n, count, t, from := 2*in.Vertices(), min(100, len(in.Columns)), newTable(2, 2, 1), in.Rows()
	slot := func(k int) int { return k * len(in.Columns) / count }
	rows := host.Tabulate(count, func(k int) int { return 2*from[slot(k)] + 1 })
	cols := host.Tabulate(count, func(k int) int { return 2 * int(in.Columns[slot(k)]) })
	values := host.Tabulate(count, func(k int) float32 { return in.Values[slot(k)] * float32(t.at(1, 0)) })
	confirm, c := confirmTuples(rows, cols, values), gb.NewMatrix[float32](in.eng, n, n)
	b, errB := t.ours(in)
	mask, err := gb.BuildPattern(in.eng, n, n, rows, cols, true)
	return contest{
		ours: method{
			run:   func(int) error { return c.Where(mask.Pattern()).Replace().Set(gb.Kronecker(sr.Times, in.Matrix, b)) },
			check: func(int) error { return confirm(c.Tuples()) },
		},
		peer: func(p *peer) []method {
			a, b := matrixOf(p, in.Graph, in.Values), t.theirs(p)
			c, mask := newMatrixOfSize[float32](p, n, n), newMatrixOfSize[float32](p, n, n)
			if p.err == nil {
				p.err = mask.Build(rows, cols, values, 0)
			}
			return []method{{name: "kronecker", check: confirm.theirs(c), run: func(int) error {
				p.combine(write{out: c, mask: mask, descriptor: "RS"}, "GrB_Matrix_kronecker_BinaryOp", "GrB_TIMES_FP32", a, b)
				return p.finish(c)
			}}}
		},
	}, errors.Join(errB, err)
}

// tuplesCheck takes what Tuples returns.
type tuplesCheck func(rows, cols []int, values []float32, err error) error

func confirmTuples(rows, cols []int, values []float32) tuplesCheck {
	return func(i, j []int, x []float32, err error) error {
		return errors.Join(err, check.Equal("row", i, rows), check.Equal("column", j, cols), sameValues(x, values))
	}
}

func (confirm tuplesCheck) theirs(c *object) func(int) error {
	return func(int) error {
		i, j, x, err := c.Tuples()
		got, _ := x.([]float32)
		return confirm(i, j, got, err)
	}
}

func sameValues(got, want []float32) error {
	if !slices.Equal(got, want) {
		return fmt.Errorf("the %d values are not the %d expected", len(got), len(want))
	}
	return nil
}
