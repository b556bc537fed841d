// Predecessors finds shortest paths from a graph's first vertex with a semiring of
// its own, whose values carry the vertex they came through. grbgen writes
// the operators from Go functions, so the program runs on either processor.
//
//	go run ./examples/graphs/predecessors [GRAPH]
package main

//go:generate go run github.com/warpblas/warpblas/cmd/grbgen

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/warpblas/warpblas/examples/graphs/internal/demo"
	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/graphio"
	sr "github.com/warpblas/warpblas/semiring"
)

// Route is a path's length, and the last vertex on it before its end.
type Route struct {
	Length float64
	Via    int64
}

// better is a monoid's operator, and so must be commutative: ties need a rule.
//
//grb:operator
func better(x, y Route) Route {
	if x.Length < y.Length || x.Length == y.Length && x.Via < y.Via {
		return x
	}
	return y
}

//grb:operator
func extend(x Route, y float64) Route { return Route{x.Length + y, x.Via} }

// leave turns a route to vertex i into the start of routes through it.
//
//grb:operator
func leave(x Route, i, _ int, _ bool) Route { return Route{x.Length, int64(i)} }

//grb:operator
func noLonger(x, y Route) bool { return x.Length <= y.Length }

var bestRoute = sr.New(sr.NewMonoid(betterOp, Route{math.Inf(1), math.MaxInt64}), extendOp)

func main() { demo.Main("grid:4", routes) }

func routes(_ context.Context, g *graphio.Graph[float64], out io.Writer) error {
	eng, n := g.Matrix.Engine(), g.Labels.Len()
	best, front := gb.NewVector[Route](eng, n), gb.NewVector[Route](eng, n)
	if err := front.SetAt(0, Route{}); err != nil {
		return err
	}
	for round := 0; front.NVals() > 0; round++ {
		if round == n {
			return errors.New("the graph has a negative cycle")
		}
		if err := best.Where(front.Pattern()).Set(front); err != nil {
			return err
		}
		if err := front.Set(gb.VxM(bestRoute, gb.ApplyIndexed(leaveOp, front, false), g.Matrix)); err != nil {
			return err
		}
		known := gb.NonZero(gb.EWiseMult(noLongerOp, best, front))
		if err := front.Set(gb.Masked(front, known.Not())); err != nil {
			return err
		}
	}
	for v, route := range best.All() {
		fmt.Fprintf(out, "%s: %v via %s\n", g.Labels.Name(v), route.Length, g.Labels.Name(int(route.Via)))
	}
	return errors.Join(front.Err(), best.Err())
}
