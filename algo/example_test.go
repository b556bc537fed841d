package algo_test

import (
	"context"
	"fmt"
	"log"

	"github.com/warpblas/warpblas/algo"
	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/graphio"
)

func must[T any](x T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return x
}

// kite is the cycle 0>1>2>0, with an edge 2>3 and a costly one 0>3. Vertex 4 is isolated.
func kite() *algo.Graph[float64] {
	a := must(gb.BuildMatrix(gb.NewEngine(), 5, 5, []int{0, 1, 2, 2, 0}, []int{1, 2, 0, 3, 3}, []float64{1, 2, 3, 4, 9}, nil))
	return must(algo.NewGraph(a, algo.Directed))
}

func ExampleNewGraph() {
	loaded := must(graphio.Load[bool](context.Background(), gb.NewEngine(), "grid:3", graphio.Options{}))
	g := must(algo.NewGraph(loaded.Matrix, loaded.Directed))
	fmt.Println(g.Vertices(), g.Directed())
	// Output: 9 false
}

func ExampleBFS() {
	search := must(algo.BFS(context.Background(), kite(), 0, algo.BFSOptions{}))
	fmt.Println(search.Levels.Tuples())
	// Output: [0 1 2 3] [0 1 2 1] <nil>
}

func ExampleShortestPaths() {
	paths := must(algo.ShortestPaths[float64](context.Background(), kite(), 0, algo.ShortestPathsOptions{Parents: true}))
	fmt.Println(paths.Distances.At(3))
	fmt.Println(algo.Path(paths.Parents, 3))
	// Output:
	// 7 true
	// [0 1 2 3] <nil>
}

func ExamplePageRank() {
	ctx := context.Background()
	ranking := must(algo.PageRank(ctx, kite(), algo.PageRankOptions[float64]{Damping: 0.9}))
	leaders, _, err := gb.TopK(ctx, ranking.Scores, 2)
	fmt.Println(leaders, err)
	// Output: [3 2] <nil>
}

func ExampleWeakComponents() {
	fmt.Println(must(algo.WeakComponents(context.Background(), kite(), algo.Options{})).Tuples())
	// Output: [0 1 2 3 4] [0 0 0 0 4] <nil>
}

func ExampleStrongComponents() {
	fmt.Println(must(algo.StrongComponents(context.Background(), kite(), algo.Options{})).Tuples())
	// Output: [0 1 2 3 4] [0 0 0 3 4] <nil>
}

func ExampleTriangles() {
	fmt.Println(must(algo.Triangles(context.Background(), kite(), algo.Options{})).Tuples())
	// Output: [0 1 2 3 4] [2 1 2 1 0] <nil>
}

func ExampleBetweenness() {
	fmt.Println(must(algo.Betweenness(context.Background(), kite(), algo.BetweennessOptions{})).Tuples())
	// Output: [0 1 2 3 4] [1 1 2 0 0] <nil>
}

func ExampleSpanningForest() {
	fmt.Println(must(algo.SpanningForest(context.Background(), kite(), algo.Options{})).Tuples())
	// Output: [0 1 2] [1 2 3] [1 2 4] <nil>
}

// barbell is the triangles 0 1 2 and 3 4 5, joined by an edge between 2 and 3.
func barbell() *algo.Graph[int] {
	from, to := []int{0, 1, 2, 3, 4, 5, 2}, []int{1, 2, 0, 4, 5, 3, 3}
	g := must(graphio.FromEdges[int](context.Background(), gb.NewEngine(), from, to, nil, graphio.Options{Undirected: true}))
	return must(algo.NewGraph(g.Matrix, g.Directed))
}

func ExampleLeiden() {
	found := must(algo.Leiden(context.Background(), barbell(), algo.CommunityOptions{}))
	fmt.Printf("%v, modularity %.3f\n", must(found.Of.FullValues()), found.Modularity)
	// Output: [0 0 0 3 3 3], modularity 0.357
}

func ExampleSuggestLinks() {
	links := must(algo.SuggestLinks(context.Background(), barbell(), 1, algo.SuggestLinksOptions{Sources: []int{0}}))
	fmt.Println(links.Tuples())
	// Output: [0] [3] [0.25] <nil>
}

func ExampleShortestPathsFrom() {
	near := must(algo.ShortestPathsFrom[float64](context.Background(), kite(), []int{0}, algo.SearchOptions{Limit: new(3.0)}))
	fmt.Println(near.Distances.Tuples())
	// Output: [0 1 2] [0 1 3] <nil>
}

func ExampleCloseness() {
	scores := must(algo.Closeness(context.Background(), barbell(), algo.ClosenessOptions{}))
	fmt.Printf("%.3f\n", must(scores.FullValues()))
	// Output: [0.500 0.500 0.714 0.714 0.500 0.500]
}

func ExampleResumeComponents() {
	ctx, g := context.Background(), kite()
	before, version := must(algo.WeakComponents(ctx, g, algo.Options{})), g.Matrix().Version()
	if err := g.Matrix().SetAt(4, 3, 1); err != nil {
		log.Fatal(err)
	}
	after := must(algo.ResumeComponents(ctx, g, before, version, algo.Options{}))
	fmt.Println(must(before.FullValues()), must(after.FullValues()))
	// Output: [0 0 0 0 4] [0 0 0 0 0]
}
