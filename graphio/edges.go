package graphio

import (
	"context"
	"fmt"
	"reflect"

	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/graphio/internal/parse"
	"github.com/warpblas/warpblas/internal/host/parallel"
	sr "github.com/warpblas/warpblas/semiring"
)

// FromEdges builds the graph with an edge from each sources[k] to targets[k], as [Load] would from a table of those rows.
// weights is nil for a graph without any. On a cluster every process gives all rows. Its time is about that of sorting them.
func FromEdges[T sr.Number, L Label](ctx context.Context, eng *gb.Engine, sources, targets []L, weights []T, opts Options) (*Graph[T], error) {
	if err := opts.Validate(); err != nil {
		return nil, err
	} else if len(targets) != len(sources) || weights != nil && len(weights) != len(sources) {
		return nil, fmt.Errorf("%w: %d sources, %d targets and %d weights", gb.ErrShape, len(sources), len(targets), len(weights))
	}
	opts.Warn = orSilent(opts.Warn)
	c := &Contents{name: "edges", opts: opts}
	c, err := c.described(c.parse(ctx, func(pool parallel.Pool, opts parse.Options) (*parse.Data, error) {
		r, names := parse.NewRecords(pool, c.name, opts), []string{"source", "target", "weight"}
		if weights == nil {
			names = names[:2]
		}
		if err := r.SetColumns(names); err != nil {
			return nil, err
		}
		r.Textual = reflect.TypeFor[L]().Kind() == reflect.String
		columns := [...]func(int) parse.Cell{cellsOf(sources), cellsOf(targets), cellsOf(weights)}
		r.Reserve(0, len(sources))
		err := r.AddBlocks(0, len(sources), func(column, lo int) parse.Column {
			return parse.Column{Cell: func(k int) parse.Cell { return columns[column](lo + k) }}
		})
		if err != nil {
			return nil, err
		}
		return r.Data()
	}))
	if err = commOf(eng).Agree(err); err != nil {
		return nil, err
	}
	return BuildGraph[T](ctx, eng, c)
}

func cellsOf[T any](values []T) func(k int) parse.Cell {
	list := reflect.ValueOf(values)
	return func(k int) parse.Cell {
		switch v := list.Index(k); {
		case v.CanInt():
			return parse.Cell{Kind: parse.Int, Int: v.Int()}
		case v.CanUint():
			return parse.UintCell(v.Uint())
		case v.CanFloat():
			return parse.Cell{Kind: parse.Float, Float: v.Float()}
		default:
			return parse.Cell{Kind: parse.String, Text: []byte(v.String())}
		}
	}
}
