package main

// A x with a semiring that a user has written, beside the same one built in.

//go:generate go run github.com/warpblas/warpblas/cmd/grbgen

import (
	"github.com/warpblas/warpblas/bench/internal/check"
	"github.com/warpblas/warpblas/bench/internal/host"
	gb "github.com/warpblas/warpblas/graphblas"
	sr "github.com/warpblas/warpblas/semiring"
)

//grb:operator
func ownPlus(x, y float32) float32 { return x + y }

//grb:operator
func ownTimes(x, y float32) float32 { return x * y }

var ownWork = work{"mxv-own-semiring", 0, 0, &block{rowBar: 0.6}, ownProduct}

func ownProduct(in *input) (contest, error) {
	x := host.Tabulate(in.Vertices(), host.RandomFraction[float32])
	want := check.DenseProduct(in.Graph, x)
	u, err := gb.FullVector(in.eng, x)
	by := func(name string, s sr.Semiring[float32, float32, float32]) method {
		w := gb.NewVector[float32](in.eng, in.Vertices())
		return method{name: name, run: func(int) error { return w.Set(gb.MxV(s, in.Matrix, u)) }, check: func(int) error { return check.ByRow(in.Graph, w.Tuples, want) }}
	}
	return contest{untimed: 3, ours: by("", sr.New(sr.NewMonoid(ownPlusOp, 0), ownTimesOp)), byWhom: "ourselves", byHand: new(by("PlusTimes", sr.PlusTimes[float32]))}, err
}
