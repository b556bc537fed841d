package expr

// The terms that move entries and compute no values.

import (
	"math"
	"slices"

	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/operator"
	"github.com/warpblas/warpblas/internal/core/store"
)

// NewTranspose returns the transpose of a matrix.
func NewTranspose(a *Term) *Term {
	t := newTerm(Transpose, "Transpose", a.Type, a)
	t.needs(a, MatrixRank)
	t.Shape = a.Shape.Transposed()
	return t
}

// NewExtract returns a part of x.
func NewExtract(x *Term, indices ...Indices) *Term {
	t := newTerm(Extract, "Extract", x.Type, x)
	if t.needs(x, AnyRank); t.Err != nil {
		return t
	}
	p, err := partOf(x.Shape, indices)
	t.fail(err)
	t.Shape, t.Details = p.Shape(), &Details{Part: p}
	return t
}

// NewGather returns u at the values of indices.
func NewGather(u, indices *Term) *Term {
	t := newTerm(Gather, "Gather", u.Type, u, indices)
	t.needs(u, VectorRank)
	t.needs(indices, AnyRank)
	t.Shape = indices.Shape
	return t
}

// NewScatter returns the vector of length n that joins values by their indices.
func NewScatter(m *operator.Monoid, n int, indices, values *Term) *Term {
	t := newTerm(Scatter, "Scatter", values.Type, indices, values)
	t.Monoid = m
	t.joinsWith(m.Op)
	t.needs(indices, VectorRank)
	t.fits("vector of values", values, indices.Shape)
	t.resize(VectorShape(n))
	return t
}

// DiagonalStart returns the first position of diagonal k.
func DiagonalStart(k int) (row, col int) {
	k = max(k, -math.MaxInt)
	return max(-k, 0), max(k, 0)
}

// NewFromDiagonal returns the square matrix with v on diagonal k.
func NewFromDiagonal(v *Term, k int) *Term {
	t := newTerm(FromDiagonal, "FromDiagonal", v.Type, v)
	t.needs(v, VectorRank)
	row, col := DiagonalStart(k)
	n := v.Shape.Cols + min(row+col, MaxDimension+1)
	t.K = k
	t.resize(MatrixShape(n, n))
	return t
}

// NewDiagonalOf returns diagonal k of a.
func NewDiagonalOf(a *Term, k int) *Term {
	t := newTerm(DiagonalOf, "DiagonalOf", a.Type, a)
	t.needs(a, MatrixRank)
	row, col := DiagonalStart(k)
	t.Shape, t.K = VectorShape(max(0, min(a.Shape.Rows-row, a.Shape.Cols-col))), k
	return t
}

// NewConcat returns the matrix made of a grid of tiles.
func NewConcat(typ *elem.Type, grid [][]*Term) *Term {
	t := newTerm(Concat, "Concat", typ, slices.Concat(grid...)...)
	if len(t.Operands) == 0 {
		t.fail(Errorf(ErrShape, "Concat has no tiles"))
	}
	t.Details = new(Details)
	var end Position
	for i, row := range grid {
		if len(row) != len(grid[0]) {
			t.fail(Errorf(ErrShape, "row %d of the grid has %d tiles, and the first has %d", i, len(row), len(grid[0])))
		}
		if t.Err != nil {
			return t
		}
		end.Col = 0
		for j, tile := range row {
			t.needs(tile, MatrixRank)
			t.fits("tile", tile, MatrixShape(row[0].Shape.Rows, grid[0][j].Shape.Cols))
			t.Corners = append(t.Corners, end)
			end.Col = min(end.Col+tile.Shape.Cols, MaxDimension+1)
		}
		end.Row = min(end.Row+row[0].Shape.Rows, MaxDimension+1)
	}
	t.resize(MatrixShape(end.Row, end.Col))
	return t
}

// NewListing returns a RowsOf, ColsOf or ValuesOf of a, which must be an object.
func NewListing(kind Kind, name string, typ *elem.Type, a *Term) *Term {
	t := newTerm(kind, name, typ, a)
	if a.Kind != Stored {
		t.fail(Errorf(ErrArgument, "%s needs a Matrix or Vector, since its length is their number of entries", name))
		return t
	}
	n, err := a.Object.Count()
	t.Shape = VectorShape(n)
	t.fail(err)
	return t
}

// NewAssemble returns the matrix whose tuples are in three vectors. join may be nil.
func NewAssemble(sh Shape, rows, cols, values *Term, join *operator.Op) *Term {
	t := newTerm(Assemble, "Assemble", values.Type, rows, cols, values).conform()
	t.needs(t, VectorRank)
	t.K = t.Shape.Cols
	t.resize(sh)
	if t.Op = join; join != nil {
		t.joinsWith(join)
	}
	return t
}

// NewBuild returns the matrix or vector of tuples on the host. join may be nil.
func NewBuild(sh Shape, input Tuples, join *operator.Op) *Term {
	t := newTerm(Build, "Build", input.Values.Type)
	t.Details = &Details{Tuples: input}
	t.resize(sh)
	if t.Op = join; join != nil {
		t.joinsWith(join)
	}
	for _, indices := range [...]*store.Array{input.Rows, input.Cols} {
		if indices != nil && indices.N != input.Values.N {
			t.fail(Errorf(ErrShape, "%d indices for %d entries", indices.N, input.Values.N))
		}
	}
	return t
}

// NewShares returns a Build whose tuples differ from process to process.
func NewShares(build *Term) *Term {
	if build.Err != nil {
		return build
	} else if build.Kind != Build {
		return NewFailed("FromShares", build.Type, Errorf(ErrArgument, "FromShares takes FromTuples or FromPattern, not %s", build.Name))
	}
	input := build.Tuples
	input.Shares = true
	return NewBuild(build.Shape, input, build.Op)
}
