package engine

import (
	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/expr"
)

func (s *scope) concatenate(t *expr.Term) *store.Array {
	tiles := make([]tile, len(t.Operands))
	for k, x := range t.Operands {
		tiles[k] = tileAt(s.evaluate(x), x.Shape, t.Corners[k].Row, t.Corners[k].Col)
	}
	return s.embed(t.Shape, tiles...)
}

func (s *scope) split(a *expr.Term, heights, widths []expr.Indices) (tiles []*Object) {
	whole := expr.NewComputed(s.evaluate(a), a.Type, a.Shape)
	var parts []*expr.Term
	var results []*store.Array
	for _, rows := range heights {
		band := expr.NewExtract(whole, rows, expr.Indices{})
		band = expr.NewComputed(s.evaluate(band), a.Type, band.Shape)
		for _, cols := range widths {
			tile := expr.NewExtract(band, expr.Indices{}, cols)
			parts, results = append(parts, tile), append(results, s.storable(s.evaluate(tile), tile.Shape))
		}
	}
	for k, tile := range parts {
		tiles = append(tiles, NewObject(s.eng, a.Type, tile.Shape))
		s.commit(tiles[k], results[k])
	}
	return tiles
}

func (s *scope) resize(t *expr.Term, to expr.Shape) {
	o, from := objectOf(t), t.Shape
	if o.borrowed {
		check(errBorrowed)
	}
	both := expr.Shape{Rank: to.Rank, Rows: min(from.Rows, to.Rows), Cols: min(from.Cols, to.Cols)}
	kept := s.copyPart(s.evaluate(t), tileAt(nil, both, 0, 0).partOf(from))
	resized := s.inBestFormat(s.embed(to, tileAt(kept, both, 0, 0)), to)
	o.reshape(to)
	s.commit(o, resized)
}

func (s *scope) lowerFromDiagonal(t *expr.Term) *node {
	v := t.Operands[0]
	row, col := expr.DiagonalStart(t.K)
	square := expr.MatrixShape(v.Shape.Cols, v.Shape.Cols)
	a := s.oneInEachRow(s.evaluate(v), colNode)
	if a != nil {
		a.Cols, a.ColIDs = a.Rows, a.RowIDs
	}
	return s.leaf(s.embedSparse(t.Shape, tileAt(a, square, row, col)), t.Type)
}

func (s *scope) lowerDiagonalOf(t *expr.Term) *node {
	a := t.Operands[0]
	row, col := expr.DiagonalStart(t.K)
	all := s.lower(a, request{shape: a.Shape})
	if all.Kind == backend.Leaf && all.Array.Dense() {
		return s.entryOfDense(all.Array, s.plus(colNode, row), s.plus(colNode, col))
	}
	onDiagonal := s.apply(intEqual, s.apply(intMinus, colNode, rowNode), s.integer(t.K))
	kept := s.sparse(s.compute(s.filter(all, onDiagonal), a.Shape), expr.MatrixRank)
	if kept == nil {
		return s.none(t.Type)
	}
	// The columns of a diagonal ascend, and so are a sorted list.
	columns := s.asList(kept, false)
	return s.leaf(s.copyPart(columns, tileAt(nil, t.Shape, 0, col).partOf(expr.VectorShape(a.Shape.Cols))), t.Type)
}

// lowerListing gives the rows, the columns or the values of an object's entries.
func (s *scope) lowerListing(t *expr.Term) *node {
	a := t.Operands[0]
	requireDense(t.Shape)
	e := s.entriesOf(s.evaluate(a), a.Shape.Rank)
	switch {
	case e.n != t.Shape.Cols:
		check(expr.Errorf(expr.ErrShape, "the operand of %s went from %d entries to %d", t.Name, t.Shape.Cols, e.n))
	case e.n == 0:
		return s.none(t.Type)
	case a.Shape.Rank == expr.VectorRank:
		e.row, e.col = e.col, e.row
	}
	return [...]*node{e.row, e.col, e.value}[t.Kind-expr.RowsOf]
}

func (s *scope) lowerAssemble(t *expr.Term) *node {
	r := request{shape: expr.VectorShape(t.K)}
	var fields [3]*node
	complete := trueNode
	for k, x := range t.Operands {
		fields[k] = s.leaf(s.compute(s.lower(x, r), r.shape), x.Type)
		complete = s.and(complete, s.exists(fields[k]))
	}
	var flat [3]*store.Array
	for k, field := range fields {
		e := s.entriesOf(s.compute(s.filter(field, complete), r.shape), expr.VectorRank)
		if e.n == 0 {
			return s.none(t.Type)
		}
		flat[k] = s.flatten(e.n, e.value)
	}
	input := expr.Tuples{Rows: flat[0], Cols: flat[1], Values: flat[2]}
	s.checkTuples(input, t.Shape)
	return s.leaf(s.buildJoined(t.Shape, input, t.Op), t.Type)
}
