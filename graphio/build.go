package graphio

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"sync/atomic"

	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/graphio/internal/column"
	"github.com/warpblas/warpblas/graphio/internal/generate"
	"github.com/warpblas/warpblas/graphio/internal/parse"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/engine"
	"github.com/warpblas/warpblas/internal/fileio/snapshot"
	"github.com/warpblas/warpblas/internal/host/parallel"
	sr "github.com/warpblas/warpblas/semiring"
)

// BuildGraph is [BuildMatrix] for a square matrix, with its labels. If T is bool
// and the file's weights are not, it drops them, so that every edge is true.
func BuildGraph[T sr.Scalar](ctx context.Context, eng *gb.Engine, c *Contents) (*Graph[T], error) {
	if c.Rows != c.Cols {
		return nil, fmt.Errorf("%s: %w: a graph needs a square matrix, not %d x %d", c.name, gb.ErrShape, c.Rows, c.Cols)
	}
	if elem.Of[T]() == elem.Bool && c.Kind != reflect.Bool {
		c.Weighted = false
	}
	m, err := BuildMatrix[T](ctx, eng, c)
	if err != nil {
		return nil, err
	}
	return &Graph[T]{Matrix: m, Labels: c.RowLabels(), Directed: !m.MarkedSymmetric(), Weighted: c.Weighted}, nil
}

// BuildMatrix builds c on the engine, which sorts and mirrors it on its device. A value
// that T cannot hold is an error: a float type rounds, but nothing overflows or loses a
// fraction. Sums of repeats wrap as T does. An entry without a value is 1, or true.
func BuildMatrix[T sr.Scalar](ctx context.Context, eng *gb.Engine, c *Contents) (*gb.Matrix[T], error) {
	if c.comm != nil && c.comm != commOf(eng) {
		return nil, fmt.Errorf("%w: contents that a cluster has read need an engine of that cluster", gb.ErrArgument)
	}
	m, err := builder[T]{Contents: c, pool: parallel.New(ctx, c.opts.Threads), eng: eng}.build()
	if err = commOf(eng).Agree(err); err != nil {
		return nil, err
	}
	return m, nil
}

func (b builder[T]) build() (*gb.Matrix[T], error) {
	text, image, generator := b.text, b.image, b.generator
	b.text, b.image, b.generator = nil, nil, nil
	switch {
	case text != nil:
		return b.fromText(text)
	case image != nil:
		return b.fromImage(image)
	case generator != nil:
		return b.fromGenerator(*generator)
	}
	return nil, fmt.Errorf("%w: the contents were not read, or have been built already", gb.ErrArgument)
}

// BuildVector is [BuildMatrix] for a vector, or for a matrix of one column or one row.
func BuildVector[T sr.Scalar](ctx context.Context, eng *gb.Engine, c *Contents) (*gb.Vector[T], error) {
	length, part := c.Rows, []gb.Indices{gb.All(), gb.Index(0)}
	if c.Cols != 1 {
		if length, part = c.Cols, []gb.Indices{gb.Index(0), gb.All()}; c.Rows != 1 {
			return nil, fmt.Errorf("%s: %w: a %d x %d matrix is no vector", c.name, gb.ErrShape, c.Rows, c.Cols)
		}
	}
	m, err := BuildMatrix[T](ctx, eng, c)
	if err != nil {
		return nil, err
	}
	defer m.Free()
	v := gb.NewVector[T](eng, length)
	if err := v.WithContext(ctx).Set(gb.Extract(m, part...)); err != nil {
		return nil, err
	}
	return v, nil
}

type builder[T sr.Scalar] struct {
	*Contents
	pool parallel.Pool
	eng  *gb.Engine
	// unequal, unless nil, is set when a repeat joins two values that differ.
	unequal *atomic.Bool
}

func (b builder[T]) matrixOf(e gb.Expr[T]) (*gb.Matrix[T], error) {
	m := gb.NewMatrix[T](b.eng, b.Rows, b.Cols)
	if err := m.WithContext(b.pool.Context).Set(e); err != nil {
		return nil, err
	}
	return m, nil
}

// derive returns the matrix of an expression, and frees the operand that it is made from.
func (b builder[T]) derive(e gb.Expr[T], operand interface{ Free() }, symmetric bool) (*gb.Matrix[T], error) {
	defer operand.Free()
	m, err := b.matrixOf(e)
	if err == nil && symmetric {
		err = m.MarkSymmetric()
	}
	if err != nil {
		return nil, err
	}
	return m, nil
}

// mirrored returns the union of half and its transpose. Where both have an entry, the values must be equal.
func (b builder[T]) mirrored(half *gb.Matrix[T]) (*gb.Matrix[T], error) {
	return b.derive(gb.EWiseAdd(sr.Either[T], half, half.T()), half, true)
}

func (b builder[T]) fromGenerator(spec generate.Spec) (*gb.Matrix[T], error) {
	if b.Weighted && (elem.Of[T]() == elem.Int8 || elem.Of[T]() == elem.Bool) {
		return nil, fmt.Errorf("%s: weights reach %d, which is out of range for %v", b.name, generate.MaxWeight, elem.Of[T]())
	}
	rows, cols, err := spec.Edges(b.pool, commOf(b.eng))
	if err != nil {
		return nil, err
	}
	if !b.Weighted {
		half, err := b.matrixOf(gb.FromShares(gb.FromPattern(b.Rows, b.Cols, rows, cols, one[T]())))
		if err != nil {
			return nil, err
		}
		return b.mirrored(half)
	}
	// Build with uint8 weights, which are the cheapest to upload and sort, and convert to T last.
	weights, err := spec.Weights(b.pool, rows, cols)
	if err != nil {
		return nil, err
	}
	narrow, err := builder[uint8](b).matrixOf(gb.FromShares(gb.FromTuples(b.Rows, b.Cols, rows, cols, weights, sr.First)))
	if err == nil {
		narrow, err = builder[uint8](b).mirrored(narrow)
	}
	if err != nil {
		return nil, err
	}
	return b.derive(gb.Cast[T](narrow), narrow, true)
}

func (b builder[T]) fromImage(im *snapshot.Image) (*gb.Matrix[T], error) {
	if !b.Weighted {
		snapshot.MakeUniform(im, one[T]())
	} else if err := b.retype(im); err != nil {
		return nil, err
	}
	wasVector := im.Vector
	im.Vector = false
	m := gb.NewMatrix[T](b.eng, 0, 0)
	switch err := engine.ObjectOf(m).Restore(im); {
	case err != nil:
		return nil, err
	case wasVector:
		return b.derive(m.T(), m, false)
	case b.opts.Undirected && !im.Symmetric:
		return b.undirected(m)
	}
	return m, nil
}

func (b builder[T]) retype(im *snapshot.Image) error {
	a, to := im.Array, elem.Of[T]()
	if a.Type == to {
		return nil
	}
	if a.N == 0 {
		a.Type, a.Values, a.Uniform = to, nil, ""
		return nil
	}
	stored, step := im.Values()
	wide, err := column.Of(b.pool, a.Type, stored)
	if err != nil {
		return err
	}
	data := parse.Data{Name: b.name, Values: wide}
	if err := data.CheckFit(b.pool, to); err != nil {
		return err
	}
	values, err := data.Values.Convert(b.pool, to)
	if a.Type, a.Values = to, values; step == 0 {
		a.Values, a.Uniform = nil, elem.Value(store.Slice[byte](values))
	}
	return err
}

// undirected joins each entry of a finished matrix with its mirror image.
func (b builder[T]) undirected(m *gb.Matrix[T]) (*gb.Matrix[T], error) {
	rule := b.opts.Duplicates
	if rule != "" && rule != DuplicatesMin && rule != DuplicatesMax {
		return nil, fmt.Errorf("%s: %w: a snapshot's edges can be joined with their reverses only by min or max", b.name, gb.ErrArgument)
	}
	differ, err := gb.ReduceContext(b.pool.Context, sr.Disjunction, gb.EWiseMult(sr.NotEqual, m, m.T()))
	if err != nil {
		return nil, err
	} else if !differ {
		return b.mirrored(m)
	}
	join, err := joinOf[T](b.name, cmp.Or(rule, DuplicatesMin))
	if err != nil {
		return nil, err
	}
	if rule == "" {
		b.opts.Warn(b.name + ": edges that are listed both ways differ in weight, and the smaller is kept; see --duplicates")
	}
	return b.derive(gb.EWiseAdd(join, m, m.T()), m, true)
}
