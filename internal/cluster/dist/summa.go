package dist

// Products of matrices, by SUMMA (van de Geijn and Watts, 1997). Each row of the grid holds a part of the inner dimension, and is one stage.
// In a stage a process multiplies two panels: its rows of the left operand and its columns of the right one, both cut to that part.
// A panel arrives as sorted tiles, so it needs no sort.

import (
	"github.com/warpblas/warpblas/internal/engine"
	"github.com/warpblas/warpblas/internal/expr"
)

func (x *run) matrixProduct(t term, mask *expr.Mask) term {
	total := x.empty(t.Type, x.ShareShape(t.Shape))
	x.summa(t, mask, func(part term) {
		x.do(expr.NewSet(total.Term(), expr.Target{HasAccum: true, Accum: t.Monoid.Op}, part))
	})
	return total.Term()
}

// summa calls add with the local products that sum to this process's share.
func (x *run) summa(t term, mask *expr.Mask, add func(part term)) {
	left, right := t.Operands[0], t.Operands[1]
	// A masked product intersects rows if its right operand is written as a transpose, so that is sent as it is stored.
	dots := mask != nil && !mask.Complement && isTransposed(right)
	a, b := x.stored(x.operand(left)), x.stored(x.operand(transposed(right, dots)))
	for stage := range x.height {
		x.only(func() []*engine.Object {
			across := x.one(func() *engine.Object { return x.leftPanel(a, left.Shape, stage) })
			down := x.one(func() *engine.Object {
				if dots {
					return x.transposedPanel(b, right.Shape.Transposed(), stage)
				}
				return x.rightPanel(b, right.Shape, stage)
			})
			part := with(t, across.Term(), transposed(down.Term(), dots))
			if mask != nil {
				part = expr.NewMasked(part, *mask)
			}
			add(part)
			return nil
		})
	}
}

func isTransposed(t term) (flip bool) {
	for ; t.IsView(); t = t.Operands[0] {
		flip = flip != (t.Kind == expr.Transpose)
	}
	return flip
}

// indicesOf returns the local indices of one of a's pieces.
func (a axis) indicesOf(piece int) expr.Indices {
	return expr.Stride(a.start(piece), a.start(piece+1), 1)
}

// leftPanel returns a stage's panel of the left operand, whose global shape is sh.
func (x *run) leftPanel(share term, sh expr.Shape, stage int) *engine.Object {
	tile, inner := expr.NewExtract(share, expr.Indices{}, x.cols(sh.Cols).indicesOf(stage)), x.rowsOf(stage, sh.Cols)
	if x.width == 1 {
		return x.eval(tile, tile.Shape)
	}
	first := x.Rank - x.Rank%x.width
	got := x.sendTile(tile, sh, func(p int) bool { return p/x.width == x.Rank/x.width })
	return x.concatTiles(got[first:first+x.width], x.width, func(_, j int) expr.Shape { return expr.MatrixShape(share.Shape.Rows, inner.lengthOf(j)) })
}

// rightPanel is the same for the right operand. One process in each column of the grid has all of it.
func (x *run) rightPanel(share term, sh expr.Shape, stage int) *engine.Object {
	sender, inner := stage*x.width+x.Rank%x.width, x.rowsOf(stage, sh.Rows)
	if x.Rank == sender {
		x.sendTile(share, sh, func(p int) bool { return p != sender && p%x.width == sender%x.width })
		return x.eval(share, share.Shape)
	}
	got := x.sendTile(x.empty(share.Type, share.Shape).Term(), sh, func(int) bool { return false })
	return x.build(expr.MatrixShape(inner.length(), share.Shape.Cols), got[sender], nil)
}

// transposedPanel returns the transpose of rightPanel, from a share of the operand's transpose. Every process has a tile of it.
func (x *run) transposedPanel(share term, sh expr.Shape, stage int) *engine.Object {
	var own []tuples
	for column := range x.width {
		tile := expr.NewExtract(share, x.rows(sh.Rows).indicesOf(column), x.cols(sh.Cols).indicesOf(stage))
		if got := x.sendTile(tile, sh, func(p int) bool { return p%x.width == column }); column == x.Rank%x.width {
			own = got
		}
	}
	rows, inner := x.cols(sh.Rows), x.rowsOf(stage, sh.Cols)
	return x.concatTiles(own, x.width, func(i, j int) expr.Shape { return expr.MatrixShape(rows.lengthOf(i), inner.lengthOf(j)) })
}

// sendTile sends a local matrix, within an extent that every process gives alike, to some processes. It returns what has come from each.
func (x *run) sendTile(tile term, extent expr.Shape, receives func(peer int) bool) (from []tuples) {
	got := x.only(func() []*engine.Object {
		listed := x.list(x.eval(tile, tile.Shape))
		return x.send(x.columnsOf(listed, extent), wholeTo(listed.n, receives), true)
	})
	for p := range x.Size {
		from = append(from, tuplesOf([]*engine.Object{got[p], got[x.Size+p], got[2*x.Size+p]}))
	}
	return from
}

// concatTiles returns the matrix made of some tiles, which are given row by row, with so many in a row.
func (x *run) concatTiles(tiles []tuples, width int, shapeAt func(i, j int) expr.Shape) *engine.Object {
	grid := make([][]term, len(tiles)/width)
	for k, tile := range tiles {
		grid[k/width] = append(grid[k/width], x.build(shapeAt(k/width, k%width), tile, nil).Term())
	}
	joined := expr.NewConcat(grid[0][0].Type, grid)
	return x.eval(joined, joined.Shape)
}
