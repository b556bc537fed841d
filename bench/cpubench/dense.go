package main

// Products with dense operands. Their values are small whole numbers, so that most sums are exact.

import (
	"errors"
	"fmt"
	"slices"

	"github.com/warpblas/warpblas/bench/internal/check"
	"github.com/warpblas/warpblas/bench/internal/host"
	gb "github.com/warpblas/warpblas/graphblas"
	sr "github.com/warpblas/warpblas/semiring"
)

const (
	// features is the width of a dense operand, and fewFeatures that of a narrow one.
	features, fewFeatures = 64, 8
	// checkedRows is about how many rows of a tall result are recomputed. They are evenly spread.
	checkedRows = 1 << 12
	plusTimes   = "GrB_PLUS_TIMES_SEMIRING_FP32"
)

var denseWorks = []work{
	{"sparse-dense-8", 2, 2, beside, sparseTimesDense(fewFeatures)},
	{"sparse-dense-64", 2, 2, beside, sparseTimesDense(features)},
	{"dense-masked", 2, 2, beside, denseUnderMask},
	{"dense-dense", 2, 2, nil, denseTimesDense},
}

// table is a dense matrix, row by row.
type table struct {
	rows, cols int
	values     []float32
}

func newTable(rows, cols, seed int) table {
	return table{rows, cols, host.Tabulate(rows*cols, func(k int) float32 { return float32(host.Random(k+seed) >> 61) })}
}

func (t table) at(i, j int) float64 { return float64(t.values[i*t.cols+j]) }

func (t table) ours(in *input) (*gb.Matrix[float32], error) {
	return gb.FullMatrix(in.eng, t.rows, t.cols, t.values)
}

func (t table) theirs(p *peer) *object {
	a := newMatrixOfSize[float32](p, t.rows, t.cols)
	if n := len(t.values); p.err == nil {
		p.err = a.Build(host.Tabulate(n, func(k int) int { return k / t.cols }), host.Tabulate(n, func(k int) int { return k % t.cols }), t.values, 0)
	}
	_ = p.finish(a) // kept in p
	return a
}

// confirmRows returns a check of a result with a row for each vertex. columns gives those of a row's entries.
func confirmRows(in *input, columns func(i int) []int, want func(i, j int) float64) func(check.Sparse[int]) error {
	return func(c check.Sparse[int]) error {
		for i := range in.Vertices() {
			if !slices.Equal(c.Columns[c.Offsets[i]:c.Offsets[i+1]], columns(i)) {
				return fmt.Errorf("row %d has entries in the wrong columns", i)
			}
		}
		for i := 0; i < in.Vertices(); i += in.Vertices()/checkedRows + 1 {
			for slot := c.Offsets[i]; slot < c.Offsets[i+1]; slot++ {
				if j := c.Columns[slot]; !check.Near(c.Values[slot], want(i, j)) {
					return fmt.Errorf("entry (%d, %d) is %v, not %v", i, j, c.Values[slot], want(i, j))
				}
			}
		}
		return nil
	}
}

// tallMethod is matrixMethod for a result with a row for each vertex and few columns.
func tallMethod(p *peer, name string, cols int, confirm func(check.Sparse[int]) error, run func(c *object)) method {
	c := newMatrixOfSize[float32](p, p.n, cols)
	return method{name: name, check: p.checkMatrix(c, confirm), run: func(int) error {
		run(c)
		return p.finish(c)
	}}
}

// intoZeros is the product that is often SuiteSparse's fastest: it adds into a full matrix.
func intoZeros(p *peer, cols int, confirm func(check.Sparse[int]) error, a, b *object) method {
	zero, all := scalar[float32](p, 0), p.get("GrB_ALL")
	return tallMethod(p, "mxm into zeros", cols, confirm, func(c *object) {
		p.do(write{out: c}, "GrB_Matrix_assign_Scalar", zero, all, uintptr(p.n), all, uintptr(cols))
		p.combine(write{out: c, accum: "GrB_PLUS_FP32"}, "GrB_mxm", plusTimes, a, b)
	})
}

func plainProduct(p *peer, cols int, confirm func(check.Sparse[int]) error, a, b *object) method {
	return tallMethod(p, "mxm", cols, confirm, func(c *object) { p.combine(write{out: c}, "GrB_mxm", plusTimes, a, b) })
}

func sparseTimesDense(width int) func(*input) (contest, error) {
	return func(in *input) (contest, error) {
		t, all := newTable(in.Vertices(), width, 0), everyIndex(width)
		want := func(i, j int) (sum float64) {
			for slot := in.Offsets[i]; slot < in.Offsets[i+1]; slot++ {
				sum += float64(in.Values[slot]) * t.at(int(in.Columns[slot]), j)
			}
			return sum
		}
		confirm := confirmRows(in, func(i int) []int {
			if in.Offsets[i] == in.Offsets[i+1] {
				return nil
			}
			return all
		}, want)
		x, err := t.ours(in)
		c := gb.NewMatrix[float32](in.eng, in.Vertices(), width)
		return contest{
			ours: method{run: func(int) error { return c.Set(gb.MxM(sr.PlusTimes, in.Matrix, x)) }, check: checkOurs(c, confirm)},
			peer: func(p *peer) []method {
				a, x := matrixOf(p, in.Graph, in.Values), t.theirs(p)
				return []method{intoZeros(p, width, confirmRows(in, func(int) []int { return all }, want), a, x), plainProduct(p, width, confirm, a, x)}
			},
		}, err
	}
}

// denseUnderMask is C<A> = X Y'.
func denseUnderMask(in *input) (contest, error) {
	s, t := newTable(in.Vertices(), features, 0), newTable(in.Vertices(), features, 1)
	columns := host.Converted[int](in.Columns)
	confirm := confirmRows(in, func(i int) []int { return columns[in.Offsets[i]:in.Offsets[i+1]] }, func(i, j int) (sum float64) {
		for k := range features {
			sum += s.at(i, k) * t.at(j, k)
		}
		return sum
	})
	x, errX := s.ours(in)
	y, errY := t.ours(in)
	c := in.newMatrix()
	return contest{
		ours: method{
			run:   func(int) error { return c.Where(in.Matrix.Pattern()).Replace().Set(gb.MxM(sr.PlusTimes, x, y.T())) },
			check: checkOurs(c, confirm),
		},
		peer: func(p *peer) []method {
			a, x, y := patternOf(p, in.Graph), s.theirs(p), t.theirs(p)
			return []method{matrixMethod[float32](p, "masked dot products", confirm, func(c *object) {
				p.combine(write{out: c, mask: a, descriptor: "RST1"}, "GrB_mxm", plusTimes, x, y)
			})}
		},
	}, errors.Join(errX, errY)
}

// denseTimesDense is a layer of a neural network: the vertices' features times a square of weights.
func denseTimesDense(in *input) (contest, error) {
	s, t, all := newTable(in.Vertices(), features, 0), newTable(features, features, 1), everyIndex(features)
	confirm := confirmRows(in, func(int) []int { return all }, func(i, j int) (sum float64) {
		for k := range features {
			sum += s.at(i, k) * t.at(k, j)
		}
		return sum
	})
	x, errX := s.ours(in)
	w, errW := t.ours(in)
	c := gb.NewMatrix[float32](in.eng, in.Vertices(), features)
	return contest{
		ours: method{run: func(int) error { return c.Set(gb.MxM(sr.PlusTimes, x, w)) }, check: checkOurs(c, confirm)},
		peer: func(p *peer) []method {
			x, w := s.theirs(p), t.theirs(p)
			return []method{intoZeros(p, features, confirm, x, w), plainProduct(p, features, confirm, x, w)}
		},
	}, errors.Join(errX, errW)
}
