package main

import (
	"errors"

	"github.com/warpblas/warpblas/bench/internal/check"
	"github.com/warpblas/warpblas/bench/internal/host"
	"github.com/warpblas/warpblas/bench/internal/workload"
	gb "github.com/warpblas/warpblas/graphblas"
	sr "github.com/warpblas/warpblas/semiring"
)

// checkOurs returns a check of a matrix of ours.
func checkOurs(m *gb.Matrix[float32], confirm func(check.Sparse[int]) error) func(int) error {
	return func(int) error {
		got, err := check.Exported(m)
		if err != nil {
			return err
		}
		return confirm(got)
	}
}

func (in *input) newMatrix() *gb.Matrix[float32] {
	return gb.NewMatrix[float32](in.eng, in.Vertices(), in.Vertices())
}

func everyIndex(n int) []int { return host.Tabulate(n, func(i int) int { return i }) }

func denseProduct(in *input) (contest, error) {
	x := host.Tabulate(in.Vertices(), host.RandomFraction[float32])
	want := check.DenseProduct(in.Graph, x)
	u, err := gb.FullVector(in.eng, x)
	w := gb.NewVector[float32](in.eng, in.Vertices())
	return contest{
		untimed: 3, // the row is of repeated products, and the fourth makes a plan
		ours: method{
			run:   func(int) error { return w.Set(gb.MxV(sr.PlusTimes, in.Matrix, u)) },
			check: func(int) error { return check.ByRow(in.Graph, w.Tuples, want) },
		},
		peer: func(p *peer) []method {
			a, u := matrixOf(p, in.Graph, in.Values), vectorOf(p, everyIndex(p.n), x)
			return p.rowProducts(in, "GrB_PLUS_TIMES_SEMIRING_FP32", a, u, want)
		},
	}, err
}

// rowProducts returns two ways to compute A u. Adding into zeros is usually the faster,
// though it leaves a zero where an empty row should leave no entry.
func (p *peer) rowProducts(in *input, semiring string, a, u *object, want []float64) []method {
	w, full, zero := newVector[float32](p), newVector[float32](p), scalar[float32](p, 0)
	return []method{{
		name: "mxv into zeros",
		run: func(int) error {
			p.fill(write{out: full}, zero)
			p.combine(write{out: full, accum: "GrB_PLUS_FP32"}, "GrB_mxv", semiring, a, u)
			return p.finish(full)
		},
		check: func(int) error {
			_, got, err := entriesOf[float32](p, full)()
			return errors.Join(err, check.AllNear[float32](want)(got))
		},
	}, {
		name: "mxv",
		run: func(int) error {
			p.combine(write{out: w}, "GrB_mxv", semiring, a, u)
			return p.finish(w)
		},
		check: func(int) error { return check.ByRow(in.Graph, entriesOf[float32](p, w), want) },
	}}
}

// sparseProduct lets both sides leave the result's entries out of order, as the next
// step of a search would take them.
func sparseProduct(in *input) (contest, error) {
	indices, x := in.Frontier()
	product := check.SparseProduct(in.Graph, indices, x)
	confirm := func(got check.Entries[float32]) func(int) error { return func(int) error { return product(got) } }
	u, err := gb.BuildVector(in.eng, in.Vertices(), indices, x, nil)
	w := gb.NewVector[float32](in.eng, in.Vertices())
	return contest{
		ours: method{run: func(int) error { return w.Set(gb.VxM(sr.PlusTimes, u, in.Matrix)) }, check: confirm(w.Tuples)},
		peer: func(p *peer) (methods []method) {
			a := matrixOf(p, in.Graph, in.Values)
			for _, form := range []struct {
				name  string
				forms uintptr
			}{{"vxm, sparse", sparseForm}, {"vxm, bitmap", bitmapForm}} {
				u, w := vectorOf(p, indices, x), newVector[float32](p)
				p.setForm(u, form.forms)
				p.setForm(w, form.forms|bitmapForm)
				methods = append(methods, method{name: form.name, check: confirm(entriesOf[float32](p, w)), run: func(int) error {
					p.combine(write{out: w}, "GrB_vxm", "GrB_PLUS_TIMES_SEMIRING_FP32", u, a)
					return p.err
				}})
			}
			return methods
		},
	}, err
}

// matrixMethod is a method of SuiteSparse's that leaves a matrix of T, with nothing put off.
func matrixMethod[T any](p *peer, name string, confirm func(check.Sparse[int]) error, run func(c *object)) method {
	c := newMatrix[T](p)
	return method{name: name, check: p.checkMatrix(c, confirm), run: func(int) error {
		run(c)
		return p.finish(c)
	}}
}

func square(in *input) (contest, error) {
	c, confirm := in.newMatrix(), func(c check.Sparse[int]) error { return check.Square(in.Graph, c) }
	return contest{
		ours: method{run: func(int) error { return c.Set(gb.MxM(sr.PlusTimes, in.Matrix, in.Matrix)) }, check: checkOurs(c, confirm)},
		peer: func(p *peer) []method {
			a, semiring := matrixOf(p, in.Graph, in.Values), p.get("GrB_PLUS_TIMES_SEMIRING_FP32")
			sorting := p.sortingDescriptor()
			return []method{
				matrixMethod[float32](p, "mxm, sorting as it goes", confirm, func(c *object) {
					p.call("GrB_mxm", c.Handle, 0, 0, semiring, a.Handle, a.Handle, sorting)
				}),
				matrixMethod[float32](p, "mxm, then sort", confirm, func(c *object) { p.do(write{out: c}, "GrB_mxm", semiring, a.Handle, a.Handle) }),
			}
		},
	}, in.SkipLargeSquare()
}

func (p *peer) sortingDescriptor() handle {
	const sortField = 7091
	d, err := p.library.New("GrB_Descriptor_new")
	if p.fail(err); err == nil {
		p.frees = append(p.frees, func() error { return p.library.Free("Descriptor", d) })
	}
	p.call("GrB_Descriptor_set_INT32", d, 1, sortField)
	return d
}

// maskedProduct is C<U> = U U', where U has each edge once, towards the higher degree.
func maskedProduct(in *input) (contest, error) {
	up := workload.FromRows(in.Uphill())
	u, err := gb.BuildPattern(in.eng, in.Vertices(), in.Vertices(), up.Rows(), host.Converted[int](up.Columns), true)
	c, asFloats := gb.NewMatrix[int32](in.eng, in.Vertices(), in.Vertices()), in.newMatrix()
	want := check.SharedNeighbours(up)
	confirm := func(c check.Sparse[int]) error { return check.Same(c, want) }
	return contest{
		ours: method{
			run: func(int) error { return c.Where(u.Pattern()).Replace().Set(gb.MxM(sr.PlusPair[int32], u, u.T())) },
			check: func(k int) error {
				return errors.Join(asFloats.Set(gb.Cast[float32](c)), checkOurs(asFloats, confirm)(k))
			},
		},
		peer: func(p *peer) []method {
			u := patternOf(p, up)
			return []method{matrixMethod[int32](p, "masked dot products", confirm, func(c *object) {
				p.combine(write{out: c, mask: u, descriptor: "RST1"}, "GrB_mxm", "GxB_PLUS_PAIR_INT32", u, u)
			})}
		},
	}, err
}
