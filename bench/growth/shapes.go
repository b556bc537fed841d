package main

// Every algorithm on awkward shapes, at two sizes.

import (
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"

	"github.com/warpblas/warpblas/algo"
	"github.com/warpblas/warpblas/bench/internal/host"
	"github.com/warpblas/warpblas/bench/internal/report"
	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/internal/testing/verify"
	sr "github.com/warpblas/warpblas/semiring"
)

const (
	// A graph that is larger times larger may take mostGrowth times as long.
	larger, mostGrowth = 10, 20
	cliqueSize         = 8
	// Algorithms that have no end of their own take so many iterations, and those that have sources so many.
	iterations, sourceCount = 10, 4
)

// A shape gives the vertices that v points at. Those outside the graph are dropped.
type shape struct {
	name     string
	directed bool
	targets  func(v, n int) []int
	// sign multiplies the weights, which are from 1 to 255.
	sign float64
}

var shapes = []shape{
	{"path", true, func(v, _ int) []int { return []int{v + 1} }, 1},
	{"ring", true, func(v, n int) []int { return []int{(v + 1) % n} }, 1},
	{"star", false, func(v, _ int) []int { return []int{0}[:min(v, 1)] }, 1},
	{"cliques", false, func(v, _ int) []int {
		return host.Tabulate(max(cliqueSize-1-v%cliqueSize, 1), func(k int) int { return v + 1 + k })
	}, 1},
	{"acyclic", true, func(v, _ int) []int {
		return append(host.Tabulate(3, func(k int) int { return v + 2 + int(host.Random(3*v+k)%50) }), v+1)
	}, -1},
	{"triangulated", false, func(v, n int) []int {
		side := int(math.Sqrt(float64(n)))
		if (v+1)%side == 0 {
			return []int{v + side}
		}
		return []int{v + 1, v + side, v + side + 1}
	}, 1},
}

func (s shape) build(eng *gb.Engine, n int) (*gb.Matrix[float64], error) {
	var rows, cols []int
	var weights []float64
	for v := range n {
		for _, u := range s.targets(v, n) {
			if weight := s.sign * float64(1+host.Random(v*n+u)%255); u < n {
				rows, cols, weights = append(rows, v), append(cols, u), append(weights, weight)
				if !s.directed {
					rows, cols, weights = append(rows, u), append(cols, v), append(weights, weight)
				}
			}
		}
	}
	return gb.BuildMatrix(eng, n, n, rows, cols, weights, sr.First)
}

type (
	graph = algo.Graph[float64]
	// outcome checks a result.
	outcome func(*verify.Graph) (string, error)
)

var background = context.Background()

func listed[T sr.Number](v *gb.Vector[T], test func(*verify.Graph, []T) (string, error)) outcome {
	return func(g *verify.Graph) (string, error) {
		values, err := verify.Complete[T](v)
		if err != nil {
			return "", err
		}
		return test(g, values)
	}
}

func perVertex[T sr.Number](run func(context.Context, *graph, algo.Options) (*gb.Vector[T], error), test func(*verify.Graph, []T) (string, error)) func(*graph) (outcome, error) {
	return func(g *graph) (outcome, error) {
		v, err := run(background, g, algo.Options{})
		return listed(v, test), err
	}
}

func listedEdges[T sr.Number](m *gb.Matrix[T], test func(*verify.Graph, []verify.Edge) (string, error)) outcome {
	return func(g *verify.Graph) (string, error) {
		edges, err := verify.Edges(m)
		if err != nil {
			return "", err
		}
		return test(g, edges)
	}
}

var algorithms = []struct {
	name string
	run  func(*graph) (outcome, error)
}{
	{"bfs", func(g *graph) (outcome, error) {
		found, err := algo.BFS(background, g, 0, algo.BFSOptions{Parents: true})
		return func(h *verify.Graph) (string, error) {
			levels, parents, err := verify.Tree(found.Levels, verify.Absent, found.Parents)
			if err != nil {
				return "", err
			}
			return h.Levels(0, levels, parents)
		}, err
	}},
	{"shortest-paths", func(g *graph) (outcome, error) {
		found, err := algo.ShortestPaths[float64](background, g, 0, algo.ShortestPathsOptions{Parents: true})
		return func(h *verify.Graph) (string, error) {
			distances, parents, err := verify.Tree(found.Distances, math.Inf(1), found.Parents)
			if err != nil {
				return "", err
			}
			return verify.Distances(h, 0, distances, parents)
		}, err
	}},
	{"betweenness", func(g *graph) (outcome, error) {
		sources := host.Tabulate(sourceCount, func(k int) int { return k * g.Vertices() / sourceCount })
		scores, err := algo.Betweenness(background, g, algo.BetweennessOptions{Sources: sources})
		return listed(scores, func(h *verify.Graph, x []float64) (string, error) { return h.Betweenness(sources, x) }), err
	}},
	{"pagerank", func(g *graph) (outcome, error) {
		const damping = 0.85
		found, err := algo.PageRank(background, g, algo.PageRankOptions[float64]{Damping: damping, Iterations: iterations})
		return listed(found.Scores, func(h *verify.Graph, x []float64) (string, error) {
			return h.PageRank(verify.PageRank{Damping: damping, Iterations: iterations, Rounding: verify.Rounding64}, x)
		}), err
	}},
	{"labels", func(g *graph) (outcome, error) {
		labels, err := algo.PropagateLabels(background, g, algo.PropagateLabelsOptions{Iterations: iterations})
		return listed(labels, func(h *verify.Graph, x []int) (string, error) { return h.Labels(iterations, x) }), err
	}},
	{"weak-components", perVertex(algo.WeakComponents[float64], (*verify.Graph).WeakComponents)},
	{"strong-components", perVertex(algo.StrongComponents[float64], (*verify.Graph).StrongComponents)},
	{"cores", perVertex(algo.Cores[float64], (*verify.Graph).Cores)},
	{"triangles", perVertex(algo.Triangles[float64], (*verify.Graph).Triangles)},
	{"clustering", perVertex(algo.Clustering[float64], (*verify.Graph).Clustering)},
	{"truss-4", func(g *graph) (outcome, error) {
		truss, err := algo.Truss(background, g, 4, algo.Options{})
		return listedEdges(truss, func(h *verify.Graph, edges []verify.Edge) (string, error) { return h.Truss(4, edges) }), err
	}},
	{"spanning-forest", func(g *graph) (outcome, error) {
		forest, err := algo.SpanningForest(background, g, algo.Options{})
		return listedEdges(forest, (*verify.Graph).SpanningForest), err
	}},
}

// measureShapes returns a row for each algorithm and shape. Its peer's time is what the smaller graph allows the larger.
func (s *session) measureShapes(rows *regexp.Regexp) (results []report.Result) {
	for _, shape := range shapes {
		for _, a := range algorithms {
			out := report.Result{Name: a.name + "/" + shape.name, Bar: 1}
			if !rows.MatchString(out.Name) {
				continue
			}
			var small report.Result
			err := errors.Join(s.measureShape(&small, shape, s.shapes, a.run), s.measureShape(&out, shape, larger*s.shapes, a.run))
			out.PeerTime = mostGrowth * small.Time
			results = append(results, s.ended(out, err))
		}
	}
	return results
}

func (s *session) measureShape(out *report.Result, shape shape, n int, run func(*graph) (outcome, error)) error {
	a, err := shape.build(s.eng, n)
	if err != nil {
		return err
	}
	defer a.Free()
	out.Entries = a.NVals()
	var found outcome
	return s.time(out, func(int) error { // each run derives degrees and the like afresh
		g, err := algo.NewGraph(a, shape.directed)
		if err != nil {
			return err
		}
		defer g.Free()
		found, err = run(g)
		return err
	}, func() error {
		onHost, err := verify.Load(a, !shape.directed)
		if err == nil {
			_, err = found(onHost)
		}
		if err != nil {
			return fmt.Errorf("%d vertices: %w", n, err)
		}
		return nil
	})
}

var shapeColumns = []report.Column{
	report.Number("smaller ms", func(r report.Result) float64 { return r.PeerTime / mostGrowth }), report.Time,
	report.Number("growth", func(r report.Result) float64 {
		return r.Time / max(r.PeerTime, math.SmallestNonzeroFloat32) * mostGrowth
	}), report.Verdict,
}
