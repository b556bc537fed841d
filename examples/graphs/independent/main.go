// Independent prints a maximal independent set: vertices of which no two are
// neighbours, and to which none can be added. Edges count in both directions.
// docs/tutorial.md explains it step by step.
//
//	go run ./examples/graphs/independent [GRAPH]
package main

//go:generate go run github.com/warpblas/warpblas/cmd/grbgen

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"

	"github.com/warpblas/warpblas/examples/graphs/internal/demo"
	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/graphio"
	sr "github.com/warpblas/warpblas/semiring"
)

// Ticket orders the vertices: few neighbours first, and then by lot.
type Ticket struct{ Degree, Lot uint32 }

// An odd factor gives each vertex a different lot.
//
//grb:operator
func issue(degree uint32, vertex, _ int, factor uint32) Ticket {
	return Ticket{degree, uint32(vertex) * factor}
}

//grb:operator
func beats(x, y Ticket) bool { return x.Degree < y.Degree || x.Degree == y.Degree && x.Lot < y.Lot }

//grb:operator
func better(x, y Ticket) Ticket {
	if beats(x, y) {
		return x
	}
	return y
}

var (
	best          = sr.NewMonoid(betterOp, Ticket{math.MaxUint32, math.MaxUint32})
	bestNeighbour = sr.New(best, sr.Second[bool, Ticket])
)

// scramble is odd, and near 2^32 over the golden ratio, which maps neighbouring numbers far apart.
const scramble uint32 = 2654435761

// independentSet follows Luby (1986). a must be symmetric. Self-loops make no difference.
func independentSet(a *gb.Matrix[bool]) (*gb.Vector[bool], error) {
	eng := a.Engine()
	n, _ := a.Dims()
	chosen, open, winners := gb.NewVector[bool](eng, n), gb.NewVector[Ticket](eng, n), gb.NewVector[Ticket](eng, n)
	defer open.Free()
	defer winners.Free()

	degrees := gb.EWiseAdd(sr.Plus, gb.ReduceRows(sr.Sum, gb.Cast[uint32](a)), gb.Const[uint32](0))
	err := open.Set(gb.ApplyIndexed(issueOp, degrees, scramble))
	for err == nil && open.NVals() > 0 {
		rival := gb.Masked(gb.MxV(bestNeighbour, a, open), open.Pattern())
		beaten := gb.NonZero(gb.EWiseMult(beatsOp, rival, open))
		nextToWinner := gb.Pattern(gb.MxV(sr.AnyPair, a, winners))
		err = cmp.Or(
			winners.Where(beaten.Not()).Replace().Set(open),
			chosen.Where(winners.Pattern()).Set(gb.Const(true)),
			open.Where(nextToWinner.Not()).Replace().Set(gb.Masked(open, winners.Pattern().Not())),
		)
	}
	return chosen, cmp.Or(err, open.Err())
}

const shown = 10

func main() { demo.Main("kron:16", printSet) }

func printSet(ctx context.Context, g *graphio.Graph[float64], out io.Writer) error {
	n := g.Labels.Len()
	edges, a := gb.Apply(sr.One[uint8, float64], g.Matrix), gb.NewMatrix[bool](g.Matrix.Engine(), n, n)
	if err := a.WithContext(ctx).Set(gb.Cast[bool](gb.EWiseAdd(sr.Max, edges, gb.Transpose(edges)))); err != nil {
		return err
	}
	chosen, err := independentSet(a)
	if err != nil {
		return err
	}
	vertices, _, err := chosen.Tuples()
	fmt.Fprintf(out, "%d of %d vertices, from:", len(vertices), n)
	for _, v := range vertices[:min(shown, len(vertices))] {
		fmt.Fprint(out, " ", g.Labels.Name(v))
	}
	fmt.Fprintln(out)
	return err
}
