package crosscheck

import (
	"math"
	"reflect"

	"github.com/warpblas/warpblas/cpu/reference"
	"github.com/warpblas/warpblas/internal/testing/model"
	sr "github.com/warpblas/warpblas/semiring"
)

// reduceOf returns the scalar as a vector of one entry.
func (g *generator) reduceOf(m *Monoid, a *Term) *Term {
	want := model.New[Claim](1, 1)
	want.Entries[model.Position{}] = claims.Reduce(g.fold(m), Exactly(m.identity), a.Want)
	return &Term{Op: "Reduce", Shape: vectorOf(1), Monoid: m, Args: []*Term{a}, Want: want}
}

func drawReduce(g *generator, t *Type, s Shape) *Term {
	m := g.monoid(t)
	return g.reduceOf(m, g.operand(t, s))
}

func drawReduceMaskedMxM(g *generator, t *Type, s Shape) *Term {
	product := g.term(OperationNamed("MxM"), t, s)
	return g.reduceOf(product.Monoid, g.maskedOf(product, pick(g.random, []MaskKind{{}, g.Mask})))
}

func drawReduceRows(g *generator, t *Type, s Shape) *Term {
	m := g.monoid(t)
	a := g.operand(t, matrixOf(s.Rows, g.dim()))
	return &Term{Monoid: m, Args: []*Term{a}, Want: claims.ReduceRows(g.fold(m), a.Want)}
}

func drawReduceCols(g *generator, t *Type, s Shape) *Term {
	m := g.monoid(t)
	a := g.operand(t, matrixOf(g.dim(), s.Rows))
	return &Term{Monoid: m, Args: []*Term{a}, Want: claims.ReduceRows(g.fold(m), a.Want.T())}
}

func drawMeans(columns bool) func(*generator, *Type, Shape) *Term {
	return func(g *generator, t *Type, s Shape) *Term {
		z := pick(g.random, []*Type{TypeOf[float32](), TypeOf[float64]()})
		term := &Term{Type: z, Want: model.New[Claim](s.Rows, 1)}
		var a Matrix
		if columns {
			term.Args = []*Term{g.operand(t, matrixOf(g.dim(), s.Rows))}
			a = term.Args[0].Want.T()
		} else {
			term.Args = []*Term{g.operand(t, matrixOf(s.Rows, g.dim()))}
			a = term.Args[0].Want
		}
		lengths := map[int]int32{}
		for p := range a.Entries {
			lengths[p.Row]++
		}
		means := g.numbersOf(t, a).means()
		sizes := means // integers are summed exactly, and so cannot cancel
		if t.isFloat() {
			sizes = widest[float64]{model.Apply(func(e Entry) float64 { return math.Abs(widened[float64](e.Value.Value)) }, a)}.means()
		} else {
			clear(lengths)
		}
		for p, mean := range means.Entries {
			term.Want.Entries[p] = meanClaim(z, mean, math.Abs(sizes.Entries[p]), lengths[p.Row])
		}
		return term
	}
}

// meanClaim allows for so many additions in float64 of terms whose mean size is given,
// for a conversion and a division in float64, and for one rounding to z.
func meanClaim(z *Type, mean, size float64, additions int32) Claim {
	c, f := Exactly(reflect.ValueOf(mean).Convert(z.Go).Interface()), formatOf(z.Go)
	c.fractional, c.computed = true, true
	if !c.isFinite() {
		return c
	}
	if steps := additions + 2; f == double {
		c.magnitude, c.roundings = size, steps
	} else {
		c.magnitude, c.roundings = c.magnitude+float64(steps)*double.epsilon/f.epsilon*size, 1
	}
	c.magnitude = max(c.magnitude, f.leastNormal)
	return c
}

func drawArgExtreme(largest bool) func(*generator, *Type, Shape) *Term {
	return func(g *generator, t *Type, s Shape) *Term {
		a := g.operand(t, matrixOf(s.Rows, g.dim()))
		return &Term{Type: TypeOf[int](), Args: []*Term{a}, Want: claimed(g.numbersOf(t, a.Want).argExtreme(largest))}
	}
}

// drawModeRows draws its own types, whatever is asked for.
func drawModeRows(g *generator, _ *Type, s Shape) *Term {
	a, limit := g.operand(TypeOf[int](), matrixOf(s.Rows, g.dim())), pick(g.random, []int{3, g.dim()})
	labels, labelOf := g.indexVector(a.Shape.Cols, limit, g.Operands[1], false)
	term, penalties := &Term{Type: TypeOf[int](), Args: []*Term{a, labels}}, [2]model.Matrix[float64]{}
	if g.chance(2) {
		for k, n := range []int{s.Rows, limit} {
			v := g.stored(TypeOf[float64](), vectorOf(n), pick(g.random, Storages))
			term.Args, penalties[k] = append(term.Args, v), widen[float64](g, v.Want).Matrix
		}
	}
	term.Want = claimed(reference.Numbers[int]().ModeRows(widen[int](g, a.Want).Matrix, labelOf, penalties[0], penalties[1]))
	return term
}

// drawSort sorts a vector or the rows of a matrix. K is 1 if both outputs are asked for.
func drawSort(wantOrder bool) func(*generator, *Type, Shape) *Term {
	return func(g *generator, t *Type, s Shape) *Term {
		g.prefer(pick(g.random, []Flavor{g.flavor, g.flavor, Wide, allEqual}))
		a := g.operand(t, s)
		term := &Term{Args: []*Term{a}, Descending: g.chance(2), K: g.between(0, 1)}
		if t.isUnsigned() && g.chance(2) {
			term.LowBit = g.random.IntN(t.Go.Bits())
			term.HighBit = g.between(term.LowBit+1, t.Go.Bits())
		}
		rows := a.Want
		if s.Vector {
			rows = rows.T()
		}
		order := g.numbersOf(t, rows).order(term)
		if wantOrder {
			term.Type, term.Want = TypeOf[int](), claimed(order)
		} else {
			term.Want = model.Apply(func(e model.Entry[int]) Claim {
				return rows.Entries[model.Position{Row: e.Row, Col: e.Value}]
			}, order)
		}
		if s.Vector {
			term.Want = term.Want.T()
		}
		return term
	}
}

// drawTopK gives a matrix with the r-th largest entry, at index i, in position (r, i).
func drawTopK(g *generator, t *Type, s Shape) *Term {
	u := g.operand(t, s)
	n := len(u.Want.Entries)
	term := &Term{Args: []*Term{u}, Descending: true, K: pick(g.random, []int{0, 1, g.between(1, 40), n, n + 1})}
	term.Shape, term.Want = matrixOf(term.K, s.Rows), model.New[Claim](term.K, s.Rows)
	for p, i := range g.numbersOf(t, u.Want.T()).order(term).Entries {
		if p.Col < term.K {
			term.Want.Entries[model.Position{Row: p.Col, Col: i}] = u.Want.Entries[model.Position{Row: i}]
		}
	}
	return term
}

// drawTopKRows draws BottomKRows too.
func drawTopKRows(g *generator, t *Type, s Shape) *Term {
	a := g.operand(t, s)
	term := &Term{Args: []*Term{a}, Descending: g.chance(2), K: pick(g.random, []int{0, 1, 2, g.between(1, 40), s.Cols})}
	term.Want = model.New[Claim](s.Rows, s.Cols)
	for p, col := range g.numbersOf(t, a.Want).order(term).Entries {
		if kept := (model.Position{Row: p.Row, Col: col}); p.Col < term.K {
			term.Want.Entries[kept] = a.Want.Entries[kept]
		}
	}
	return term
}

func claimed(a model.Matrix[int]) Matrix {
	return model.Apply(func(e model.Entry[int]) Claim { return Exactly(e.Value) }, a)
}

// comparables is a matrix of numbers, in the widest type of their kind.
type comparables interface {
	means() model.Matrix[float64]
	argExtreme(largest bool) model.Matrix[int]
	order(t *Term) model.Matrix[int]
}

type widest[T sr.Number] struct{ model.Matrix[T] }

func (a widest[T]) means() model.Matrix[float64] { return reference.Numbers[T]().RowMeans(a.Matrix) }

func (a widest[T]) argExtreme(largest bool) model.Matrix[int] {
	return reference.Numbers[T]().ArgExtremeRows(a.Matrix, largest)
}

func (a widest[T]) order(t *Term) model.Matrix[int] {
	order, _ := reference.Numbers[T]().SortRows(a.Matrix, t.Descending, t.LowBit, t.HighBit)
	return order
}

func (g *generator) numbersOf(t *Type, a Matrix) comparables {
	switch {
	case t.isFloat():
		return widen[float64](g, a)
	case t.isUnsigned():
		return widen[uint64](g, a)
	}
	return widen[int64](g, a)
}

func widen[T sr.Number](g *generator, a Matrix) widest[T] {
	return widest[T]{model.Apply(func(e Entry) T { return widened[T](g.certain(e.Value)) }, a)}
}

func widened[T sr.Number](x any) T {
	return reflect.ValueOf(x).Convert(reflect.TypeFor[T]()).Interface().(T)
}
