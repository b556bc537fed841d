package engine

import (
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/expr"
	"github.com/warpblas/warpblas/internal/host/hostmem"
)

// leastEntryBytes is an entry's column.
const leastEntryBytes = 4

func (s *scope) lowerKronecker(t *expr.Term, mask *maskValue) *node {
	b := t.Operands[1]
	x, y := s.evaluate(t.Operands[0]), s.evaluate(b)
	n := expr.SaturatingProduct(s.count(x), s.count(y))
	switch {
	case n == 0 || mask.forbidsAll():
		return s.none(t.Type)
	case mask.allowsFewerThan(n / denseRatio):
		// Looking an entry up costs many times what writing it out in order does.
		return s.leaf(s.kroneckerAt(s.selection(mask, t.Shape), t, x, y), t.Type)
	}
	if n > mostSlots || s.place == onHost && n > hostmem.Limit()/leastEntryBytes {
		check(expr.Errorf(errTooLarge, "the Kronecker product has %d x %d entries", x.N, y.N))
	}
	if !s.wantsHypersparse(t.Shape.Rows, n) && !s.wantsHypersparse(t.Shape.Cols, n) {
		return s.kroneckerByRows(t, x, y)
	}
	// Only a list of the entries tells which rows and columns a hypersparse result uses.
	left, right := s.entriesOf(x, expr.MatrixRank), s.entriesOf(y, expr.MatrixRank)
	p, q := s.quotient(colNode, right.n)
	left, right = s.entriesAt(left, p), s.entriesAt(right, q)
	return s.leaf(s.assemble(t.Shape, entries{
		n:     n,
		row:   s.apply(intPlus, s.times(left.row, b.Shape.Rows), right.row),
		col:   s.apply(intPlus, s.times(left.col, b.Shape.Cols), right.col),
		value: s.combine(t.Op, left.value, right.value, [4]*node{left.row, left.col, right.row, right.col}),
	}), t.Type)
}

func (s *scope) kroneckerByRows(t *expr.Term, x, y *store.Array) *node {
	factors := [...]*store.Array{x, y}
	for k, a := range factors {
		if a = s.renumber(s.sparse(a, expr.MatrixRank), t.Operands[k].Shape, axes{}); !t.Op.Reads(k) {
			a = s.keep(a.WithValues(a.Type, nil, a.Type.Zero()))
		}
		factors[k] = a
	}
	left, right, err := s.backend.Kronecker(&s.call, factors[0], factors[1])
	check(err)
	xRow, yRow := s.quotient(rowNode, t.Operands[1].Shape.Rows)
	xCol, yCol := s.quotient(colNode, t.Operands[1].Shape.Cols)
	return s.combine(t.Op, s.leaf(s.keep(left), x.Type), s.leaf(s.keep(right), y.Type), [4]*node{xRow, xCol, yRow, yCol})
}

// allowsFewerThan reports whether there is a sparse mask that allows fewer than n positions.
func (v *maskValue) allowsFewerThan(n int) bool {
	if !v.varies() || v.complement {
		return false
	}
	where := whereTrue(v.selected)
	return !where.everywhere && where.entries() < n
}

// kroneckerAt returns the entries of t, the Kronecker product of x and y, on a sparse pattern. It looks up the two factors of each.
func (s *scope) kroneckerAt(pattern *store.Array, t *expr.Term, x, y *store.Array) *store.Array {
	wanted := s.entriesOf(pattern, expr.MatrixRank)
	if wanted.n == 0 {
		return nil
	}
	outer, inner := t.Operands[0].Shape, t.Operands[1].Shape
	xRow, yRow := s.quotient(rowNode, inner.Rows)
	xCol, yCol := s.quotient(colNode, inner.Cols)
	xRows, yRows := s.quotient(wanted.row, inner.Rows)
	left, right := s.entryOfMatrix(x, outer, xRow, xCol, xRows, wanted.n), s.entryOfMatrix(y, inner, yRow, yCol, yRows, wanted.n)
	product := s.combine(t.Op, left, right, [4]*node{xRow, xCol, yRow, yCol})
	return s.compute(s.filter(product, s.exists(s.leaf(pattern, pattern.Type))), t.Shape)
}

// entryOfMatrix is a(row, col), for n look-ups whose rows the flat formula rows lists.
func (s *scope) entryOfMatrix(a *store.Array, sh expr.Shape, row, col, rows *node, n int) *node {
	if a.Dense() {
		return s.entryOfDense(a, row, col)
	}
	if n < a.N/denseRatio { // so that the keys below cover only the rows that are read
		read := s.distinct(s.bring(s.mapFlat(n, rows), onHost))
		part := s.copyPart(a, expr.Part{Rows: listOf(read), Cols: expr.EveryIndex(sh.Cols), Whole: sh})
		if part == nil {
			return s.none(a.Type)
		}
		a, row = part, s.storedAs(read, row)
	}
	key := func(row, col *node) *node { return s.apply(intPlus, s.times(row, a.Cols), col) }
	keys := s.mapFlat(a.N, key(s.storedRows(a), s.storedColumns(a)))
	return s.entryAt(s.valuesOf(a), s.placeIn(keys, key(s.storedAs(a.RowIDs, row), s.storedAs(a.ColIDs, col))))
}

// entriesAt returns the entry of e that a formula numbers.
func (s *scope) entriesAt(e entries, k *node) entries {
	for _, field := range [...]**node{&e.row, &e.col, &e.value} {
		if flat := s.flatten(e.n, *field); flat.Values != nil {
			*field = s.elementAt(flat, k)
		} else {
			*field = s.constant(flat.Type, flat.Uniform)
		}
	}
	return e
}
