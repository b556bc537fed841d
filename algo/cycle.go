package algo

// The error for a negative cycle. Once Bellman-Ford has shown that there is one, its rounds are
// repeated on the host with a parent recorded for each vertex. The cycle is then found among the
// parents.

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	gb "github.com/warpblas/warpblas/graphblas"
	sr "github.com/warpblas/warpblas/semiring"
)

// NegativeCycleError names a cycle that shortens the paths that go round it. It wraps
// [ErrNegativeCycle].
type NegativeCycleError struct {
	_ extensible
	// Cycle holds each vertex once, in the order of the edges, from the lowest.
	Cycle []int
	// Weight is the sum of the edges in that order, in the type of the distances. Where
	// only rounding shortens the paths it is near zero, on either side.
	Weight float64

	byRounding bool
}

// mostNamed vertices of a cycle fit in a line.
const mostNamed = 10

// Error names the vertices by their indices.
func (e *NegativeCycleError) Error() string { return e.Describe(strconv.Itoa) }

// Describe is Error with other names for the vertices, such as a file's labels.
func (e *NegativeCycleError) Describe(name func(vertex int) string) string {
	var route []string
	for _, v := range e.Cycle[:min(len(e.Cycle), mostNamed)] {
		route = append(route, name(v))
	}
	if rest := len(e.Cycle) - mostNamed; rest > 0 {
		route = append(route, fmt.Sprintf("(%d more)", rest))
	}
	if len(route) > 0 {
		route = append(route, route[0])
	}
	text := fmt.Sprintf("%v: %s has weight %.6g", ErrNegativeCycle, strings.Join(route, " > "), e.Weight)
	if e.byRounding {
		text += ", and rounding may be all that makes it negative; whole numbers up to 2^53 add exactly in float64"
	}
	return text
}

// Unwrap returns [ErrNegativeCycle].
func (e *NegativeCycleError) Unwrap() error { return ErrNegativeCycle }

// refuseCycle fails the run with the negative cycle that Bellman-Ford detected after the given
// rounds. Distances alone cannot tell it from a cycle of length zero, so parents are needed.
// Finding them only now keeps that cost off searches that succeed.
func refuseCycle[F sr.Float, W Weight](r *run, a gb.Expr[W], source, rounds int, reversed bool) {
	lengths := matrixOf(r, gb.Cast[F](a))
	cycle := cycleAmong(lastParents(r, lengths, source, rounds))
	var weight F
	magnitude := 0.0
	for k, v := range cycle {
		length, _ := lengths.At(v, cycle[(k+1)%len(cycle)])
		weight, magnitude = weight+length, magnitude+math.Abs(float64(length))
	}
	epsilon := 0x1p-52
	if reflect.TypeFor[F]().Kind() == reflect.Float32 || reflect.TypeFor[W]().Kind() == reflect.Float32 {
		epsilon = 0x1p-23
	}
	if reversed && len(cycle) > 0 {
		slices.Reverse(cycle[1:])
	}
	r.fail(lengths.Err())
	r.fail(&NegativeCycleError{Cycle: cycle, Weight: float64(weight), byRounding: float64(weight) > -epsilon*magnitude})
}

const noParent = -1

// lastParents returns, for each vertex, the one that last lowered its distance.
func lastParents[F sr.Float](r *run, lengths *gb.Matrix[F], source, rounds int) []int32 {
	if !r.alive() {
		return nil
	}
	parents, distances := slices.Repeat([]int32{noParent}, r.n), slices.Repeat([]F{F(math.Inf(1))}, r.n)
	distances[source] = 0
	frontier, queued := []int{source}, make([]bool, r.n)
	for range rounds {
		offered := make([]F, len(frontier)) // as they were when the round began
		for k, u := range frontier {
			offered[k], queued[u] = distances[u], false
		}
		var next []int
		for k, u := range frontier {
			if !r.alive() {
				return nil
			}
			for v, length := range lengths.Row(u) {
				if through := offered[k] + length; through < distances[v] {
					distances[v], parents[v] = through, int32(u)
					if !queued[v] {
						next, queued[v] = append(next, v), true
					}
				}
			}
		}
		frontier = next
	}
	return parents
}

// cycleAmong returns a cycle of the edges from parent to child, from its lowest vertex.
func cycleAmong(parents []int32) []int {
	walkOf := make([]int32, len(parents))
	for first := range parents {
		v, walk := int32(first), int32(first+1)
		for ; v != noParent && walkOf[v] == 0; v = parents[v] {
			walkOf[v] = walk
		}
		if v == noParent || walkOf[v] != walk {
			continue
		}
		cycle := []int{int(v)}
		for u := parents[v]; u != v; u = parents[u] {
			cycle = append(cycle, int(u))
		}
		slices.Reverse(cycle)
		lowest := slices.Index(cycle, slices.Min(cycle))
		return slices.Concat(cycle[lowest:], cycle[:lowest])
	}
	return nil
}
