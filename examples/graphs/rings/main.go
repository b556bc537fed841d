// Rings looks for fraud in a file of transactions: payer, payee and amount. A ring is a set of accounts that deal mostly with
// each other, and around which money can go in a circle. It then suggests which accounts belong together without having traded.
//
//	go run ./examples/graphs/rings [TRANSACTIONS]
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/warpblas/warpblas/algo"
	"github.com/warpblas/warpblas/examples/graphs/internal/demo"
	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/graphio"
	sr "github.com/warpblas/warpblas/semiring"
)

const smallestRing = 3

func main() { demo.Main("grid:4", report) }

func report(ctx context.Context, payments *graphio.Graph[float64], out io.Writer) error {
	g, err := algo.NewGraph(payments.Matrix, payments.Directed)
	if err != nil {
		return err
	}
	rings, err := findRings(ctx, g)
	if err != nil {
		return err
	}
	var suspects []int
	for _, first := range slices.Sorted(maps.Keys(rings)) {
		var names []string
		for _, account := range rings[first] {
			names, suspects = append(names, payments.Labels.Name(account)), append(suspects, account)
		}
		fmt.Fprintln(out, "ring:", strings.Join(names, ", "))
	}
	if len(suspects) == 0 {
		return nil
	}
	links, err := algo.SuggestLinks(ctx, g, 1, algo.SuggestLinksOptions{Sources: suspects})
	if err != nil {
		return err
	}
	for pair, score := range links.All() {
		fmt.Fprintf(out, "%s may know %s (%.2f)\n", payments.Labels.Name(pair.Row), payments.Labels.Name(pair.Col), score)
	}
	return links.Err()
}

// findRings returns the strong components of the payments within communities, each under its first account.
func findRings(ctx context.Context, g *algo.Graph[float64]) (map[int][]int, error) {
	found, err := algo.Leiden(ctx, g, algo.CommunityOptions{Weighted: true})
	if err != nil {
		return nil, err
	}
	inside := gb.NewMatrix[float64](g.Matrix().Engine(), found.Of.Len(), found.Of.Len())
	err = inside.Set(gb.Masked(g.Matrix(), gb.NonZero(gb.EWiseMult(sr.Equal, gb.ByRow(found.Of), gb.ByCol(found.Of)))))
	within, errGraph := algo.NewGraph(inside, algo.Directed)
	if err := errors.Join(err, errGraph); err != nil {
		return nil, err
	}
	components, err := algo.StrongComponents(ctx, within, algo.Options{})
	if err != nil {
		return nil, err
	}
	rings := map[int][]int{}
	for account, first := range components.All() {
		rings[first] = append(rings[first], account)
	}
	maps.DeleteFunc(rings, func(_ int, accounts []int) bool { return len(accounts) < smallestRing })
	return rings, components.Err()
}
