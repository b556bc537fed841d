package main

import (
	"context"
	"fmt"
	"time"

	"github.com/warpblas/warpblas/algo"
	"github.com/warpblas/warpblas/bench/internal/report"
	"github.com/warpblas/warpblas/bench/internal/workload"
)

const routeHops, routes = 20, 101

// measureRoutes times the shortest path, by weight, from random vertices to one that is routeHops away.
func measureRoutes(g *workload.Graph) (milliseconds float64, err error) {
	ctx := context.Background()
	a, err := algo.NewGraph(g.Matrix, algo.Undirected)
	if err != nil {
		return 0, err
	}
	var asked [][2]int
	for k := range routes {
		near, err := algo.BFSFrom(ctx, a, []int{g.Source(k)}, algo.SearchOptions{Limit: new(float64(routeHops))})
		if err != nil {
			return 0, err
		}
		target, farthest := g.Source(k), int32(0)
		for v, level := range near.Levels.All() {
			if level > farthest {
				target, farthest = v, level
			}
		}
		asked = append(asked, [2]int{g.Source(k), target})
	}
	var found [][]int
	milliseconds, err = report.Repeats{Fewest: routes, Most: routes}.Median(func() (time.Duration, error) {
		ends, start := asked[len(found)], time.Now()
		paths, err := algo.ShortestPathsFrom[float64](ctx, a, ends[:1], algo.SearchOptions{Parents: true, Targets: ends[1:]})
		if err != nil {
			return 0, err
		}
		route, err := algo.Path(paths.Parents, ends[1])
		paths.Distances.Free()
		paths.Parents.Free()
		found = append(found, route)
		return time.Since(start), err
	})
	for k := 0; k < len(found) && err == nil; k++ {
		err = checkRoute(a, asked[k], found[k])
	}
	return milliseconds, err
}

// checkRoute compares a route's length with that from a search of the whole graph.
func checkRoute(a *algo.Graph[float32], ends [2]int, route []int) error {
	all, err := algo.ShortestPaths[float64](context.Background(), a, ends[0], algo.ShortestPathsOptions{})
	if err != nil {
		return err
	}
	defer all.Distances.Free()
	length := 0.0
	for k, v := range route[1:] {
		weight, joined := a.Matrix().At(route[k], v)
		if length += float64(weight); !joined {
			return fmt.Errorf("the route takes no edge from %d to %d", route[k], v)
		}
	}
	if want, _ := all.Distances.At(ends[1]); length != want || route[0] != ends[0] {
		return fmt.Errorf("the route from %d to %d has the length %v, want %v", ends[0], ends[1], length, want)
	}
	return nil
}
