package engine

import (
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/expr"
)

// request tells a term where its result goes.
type request struct {
	shape expr.Shape
	// mask, if set, will be applied to the result, so entries it forbids may be left out.
	mask *maskValue
	// whole, if set, is a term whose every entry is wanted.
	whole *expr.Term
}

// evaluate computes a term that has a shape of its own.
func (s *scope) evaluate(t *expr.Term) *store.Array {
	return s.compute(s.lower(t, request{shape: t.Shape, whole: t}), t.Shape)
}

// lowerKind is lower without regard for other uses of t.
func (s *scope) lowerKind(t *expr.Term, r request) *node {
	switch t.Kind {
	case expr.Stored:
		o := objectOf(t)
		o.stillHas(t.Shape)
		return s.leaf(s.read(o, asIs, sparseIfNearlyEmpty), t.Type)
	case expr.Computed:
		return s.leaf(t.Array, t.Type)
	case expr.Const:
		return s.constant(t.Type, t.Value)
	case expr.Build:
		s.checkTuples(t.Tuples, t.Shape)
		return s.leaf(s.buildFromHost(t.Shape, t.Tuples, t.Op), t.Type)
	case expr.Transpose:
		return s.leafAs(s.unconverted(t).oriented(s, asIs, sparseIfNearlyEmpty), t.Type)
	case expr.Broadcast:
		return s.lowerBroadcast(t)
	case expr.Product:
		return s.lowerProduct(t, r.mask)
	case expr.Kronecker:
		return s.lowerKronecker(t, r.mask)
	case expr.Select:
		return s.lowerSelect(t, r)
	case expr.ReduceRows, expr.ArgExtremeRows, expr.RowMeans:
		return s.lowerPerRow(t, r.mask)
	case expr.ModeRows:
		return s.lowerModeRows(t, r.mask)
	case expr.TopKRows:
		return s.lowerTopKRows(t)
	case expr.KNearest:
		return s.lowerKNearest(t)
	case expr.Extract:
		return s.lowerExtract(t, r.whole == t)
	case expr.Gather:
		return s.lowerGather(t)
	case expr.Scatter:
		return s.lowerScatter(t)
	case expr.FromDiagonal:
		return s.lowerFromDiagonal(t)
	case expr.DiagonalOf:
		return s.lowerDiagonalOf(t)
	case expr.Concat:
		return s.leaf(s.concatenate(t), t.Type)
	case expr.RowsOf, expr.ColsOf, expr.ValuesOf:
		return s.lowerListing(t)
	case expr.Assemble:
		return s.lowerAssemble(t)
	}
	return s.lowerElementWise(t, r)
}
