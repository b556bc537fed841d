package engine

import (
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/operator"
	"github.com/warpblas/warpblas/internal/expr"
	"github.com/warpblas/warpblas/semiring"
)

// reduceTerm joins all of x's entries, or gives the empty Value.
func (s *scope) reduceTerm(x *expr.Term, m *operator.Monoid) elem.Value {
	r := request{shape: x.Shape}
	if x.Kind != expr.Masked || x.Mask.Complement || !x.Operands[0].ReducesItself(m) {
		return s.reduce(s.lower(x, r), x.Shape, m)
	}
	product := x.Operands[0]
	if r.mask = s.lowerMask(x.Mask, r.shape); r.mask.varies() {
		return s.reduceMatrixProduct(factorsOf(product), r.mask, m)
	}
	return s.reduce(s.lowerUnder(product, r), x.Shape, m)
}

// reduce joins the entries of a formula. It returns the empty Value if there are no entries.
func (s *scope) reduce(root *node, sh expr.Shape, m *operator.Monoid) elem.Value {
	orderMatters := !m.Out.IsInteger() && m.Out != elem.Bool
	p, ok := s.prepareFormula(root, sh, orderMatters)
	switch {
	case !ok:
		return ""
	case p.Total && p.Uniform != "":
		s.call.Note("single value")
		return repeated(m, p.Uniform, p.Slots())
	}
	return must(s.backend.Reduce(&s.call, p.Formula, m))
}

// repeated joins n copies of v by doubling.
func repeated(m *operator.Monoid, v elem.Value, n int) elem.Value {
	if n == 1 {
		return v
	}
	half := repeated(m, v, n/2)
	total := m.Eval(half, half)
	if n%2 == 1 {
		total = m.Eval(total, v)
	}
	return total
}

var anyTrue = monoidOf(semiring.Disjunction[bool])

func (s *scope) equal(differ *operator.Op, a, b *expr.Term) bool {
	if a.Shape != b.Shape {
		return false
	}
	r := request{shape: a.Shape}
	x, y := s.lower(a, r), s.lower(b, r)
	return s.reduce(s.fallback(s.apply(differ, x, y), s.eitherPattern(x, y)), r.shape, anyTrue) != trueValue
}
