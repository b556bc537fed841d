package graphblas

import (
	"context"
	"iter"
	"unsafe"

	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/engine"
	"github.com/warpblas/warpblas/internal/expr"
	"github.com/warpblas/warpblas/semiring"
)

// Matrix is a sparse matrix of T. It chooses its own storage, and its entries
// stay where they were last computed. Its zero value is not usable.
type Matrix[T any] struct{ handle }

// Position is the place of an entry in a matrix.
type Position struct{ Row, Col int }

// NewMatrix returns a matrix without entries. If a dimension is not between 0
// and 2^60, or T holds pointers, Err and every operation on the matrix say so.
func NewMatrix[T any](eng *Engine, nrows, ncols int) *Matrix[T] {
	return &Matrix[T]{engine.NewHandle(engine.NewObject(eng.inner(), elem.Of[T](), expr.MatrixShape(nrows, ncols)))}
}

func (m *Matrix[T]) object() *engine.Object {
	if m == nil || m.handle == (handle{}) {
		return engine.Unmade(elem.Of[T](), expr.MatrixShape(0, 0))
	}
	return engine.ObjectOf(m)
}

//nolint:unused // it implements Expr, which the linter misses for generic types
func (m *Matrix[T]) expr() expression[T] { return expression[T]{m.object().Term()} }

// Engine returns the engine that m belongs to.
func (m *Matrix[T]) Engine() *Engine { return (*Engine)(m.object().Engine()) }

// Dims returns the numbers of rows and columns.
func (m *Matrix[T]) Dims() (nrows, ncols int) {
	sh := m.object().Shape()
	return sh.Rows, sh.Cols
}

// NVals returns the number of entries.
func (m *Matrix[T]) NVals() int { return m.object().NVals() }

// Err returns why m cannot be used, or else why an accessor has failed since the
// last write, or nil.
func (m *Matrix[T]) Err() error { return m.object().Err() }

// At returns the entry at (i, j), if there is one. It panics if the position is
// outside m. The first call after an operation on a device copies m to the host.
func (m *Matrix[T]) At(i, j int) (x T, ok bool) {
	ok = m.object().At(expr.Position{Row: i, Col: j}, unsafe.Pointer(&x))
	return x, ok
}

// SetAt sets the entry at (i, j). On a sparse matrix its amortised cost is about a microsecond: At, Row, NVals, Clone, small
// extractions and products with a vector see such edits without a rebuild. Any other operation first merges them all at once.
func (m *Matrix[T]) SetAt(i, j int, x T) error {
	return m.object().Edit("SetAt", expr.Position{Row: i, Col: j}, elem.ValueOf(x))
}

// Remove removes the entry at (i, j), if there is one, at the cost of SetAt.
func (m *Matrix[T]) Remove(i, j int) error {
	return m.object().Edit("Remove", expr.Position{Row: i, Col: j}, "")
}

// All iterates over the entries row by row, as they are when the loop starts.
func (m *Matrix[T]) All() iter.Seq2[Position, T] {
	return func(yield func(Position, T) bool) {
		engine.Iterate(m.object(), engine.EveryRow, func(p expr.Position, x T) bool { return yield(Position(p), x) })
	}
}

// Row iterates over the columns and values in row i, in order. A row outside m
// has none, and sets Err.
func (m *Matrix[T]) Row(i int) iter.Seq2[int, T] {
	return func(yield func(int, T) bool) {
		o := m.object()
		if i < 0 || i >= o.Shape().Rows {
			o.Note("Row", expr.Errorf(ErrIndex, "row %d in %v", i, o.Shape()))
			return
		}
		engine.Iterate(o, i, func(p expr.Position, x T) bool { return yield(p.Col, x) })
	}
}

// Tuples returns a copy of the entries, row by row.
func (m *Matrix[T]) Tuples() (rows, cols []int, values []T, err error) {
	rows, cols, values, err = engine.Export[T](m.object())
	return rows, cols, values, expr.FailedIn("Tuples", err)
}

// FullValues is the inverse of [FullMatrix]: a copy of the values, row by row. If a position has no
// entry it gives [ErrArgument]; m.Accum(semiring.First).Set(Const(x)) fills such positions with x.
func (m *Matrix[T]) FullValues() ([]T, error) {
	values, err := engine.ExportFull[T](m.object())
	return values, expr.FailedIn("FullValues", err)
}

// CSR returns a copy of the entries as compressed sparse rows: row i has the
// ascending columns cols[offsets[i]:offsets[i+1]].
func (m *Matrix[T]) CSR() (offsets, cols []int, values []T, err error) {
	offsets, cols, values, err = engine.ExportCompressed[T](m.object(), false)
	return offsets, cols, values, expr.FailedIn("CSR", err)
}

// CSC returns a copy of the entries as compressed sparse columns.
func (m *Matrix[T]) CSC() (offsets, rows []int, values []T, err error) {
	offsets, rows, values, err = engine.ExportCompressed[T](m.object(), true)
	return offsets, rows, values, expr.FailedIn("CSC", err)
}

// Resize changes the dimensions, and drops the entries outside the new ones. Growing a sparse matrix costs as much as SetAt.
func (m *Matrix[T]) Resize(nrows, ncols int) error {
	return m.object().Resize(expr.MatrixShape(nrows, ncols))
}

// Clone returns an independent copy. The two share memory until one is written.
// If m cannot be read, the copy's Err says why.
func (m *Matrix[T]) Clone() *Matrix[T] { return &Matrix[T]{engine.NewHandle(m.object().Clone())} }

// Clear removes all entries, which also makes an invalid matrix usable again.
func (m *Matrix[T]) Clear() { m.object().Clear() }

// Free releases m's memory now, and not when the garbage collector finds it.
// Any later use fails with [ErrClosed].
func (m *Matrix[T]) Free() { m.object().Free() }

// T returns the transpose, as a view. Transposed storage is built when an
// operation first needs it, and kept until m changes.
func (m *Matrix[T]) T() Expr[T] { return expression[T]{m.object().Transpose()} }

// MarkSymmetric promises that m equals its transpose, so that none is built. It
// holds until the next write to m, but for edits of a sparse matrix that come in mirrored pairs. It is not checked: if it is untrue, results
// are wrong. [Equal] of m and m.T(), beforehand, checks it.
func (m *Matrix[T]) MarkSymmetric() error { return m.object().MarkSymmetric() }

// MarkedSymmetric reports whether the promise of MarkSymmetric is in force.
func (m *Matrix[T]) MarkedSymmetric() bool { return m.object().MarkedSymmetric() }

// Version identifies m's present dimensions and entries, in constant time: what was worked
// out from m holds while Version returns the same. Every write that could change them gives
// it a new value; reading m, moving it and marking it do not. It means nothing to another process.
func (m *Matrix[T]) Version() uint64 { return m.object().Version() }

// EditedSince returns the positions at which m may differ from an earlier [Matrix.Version], its own or that of a matrix
// that it was cloned from. Some may repeat, and m may have grown too. known is false unless m is sparse and has changed only by
// SetAt, Remove and growing, at no more than about a thirtieth as many positions as it has entries. It is false on a cluster.
// Its time follows the positions.
func (m *Matrix[T]) EditedSince(version uint64) (positions []Position, known bool) {
	edited, known := m.object().EditedSince(version)
	for _, p := range edited {
		positions = append(positions, Position(p))
	}
	return positions, known
}

// String shows a small matrix as a grid, and a large one's first entries.
func (m *Matrix[T]) String() string { return engine.Describe[T](m.object()) }

// Pattern returns the mask that allows the positions where m has an entry.
func (m *Matrix[T]) Pattern() Mask { return Pattern[T](m) }

// NonZero returns the mask that allows the positions where m has an entry other
// than zero or false.
func (m *Matrix[T]) NonZero() Mask { return NonZero[T](m) }

func (m *Matrix[T]) target() Target[T] { return Target[T]{dst: m.object()} }

// Set makes m the result of e.
func (m *Matrix[T]) Set(e Expr[T]) error { return m.target().Set(e) }

// Assign writes e to a part of m. See [Target.Assign].
func (m *Matrix[T]) Assign(e Expr[T], part ...Indices) error { return m.target().Assign(e, part...) }

// Where starts an assignment to m. See [Target.Where].
func (m *Matrix[T]) Where(mask Mask) Target[T] { return m.target().Where(mask) }

// Accum starts an assignment to m. See [Target.Accum].
func (m *Matrix[T]) Accum(op semiring.Binary[T, T, T]) Target[T] { return m.target().Accum(op) }

// WithContext starts an assignment to m. See [Target.WithContext].
func (m *Matrix[T]) WithContext(ctx context.Context) Target[T] { return m.target().WithContext(ctx) }

// output returns the term of an output that the caller may leave out.
func (m *Matrix[T]) output() *expr.Term {
	if m == nil {
		return nil
	}
	return m.object().Term()
}
