package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/warpblas/warpblas/bench/internal/report"
	"github.com/warpblas/warpblas/bench/internal/workload"
)

// The peers that run beside us.
const (
	cub          = "CUB"
	cusparse     = "cuSPARSE"
	pytorch      = "PyTorch"
	ourselves    = "our plus-times"
	torchSparse  = "cuSPARSE by PyTorch"
	torchDense   = "cuBLAS by PyTorch"
	cupy         = "CuPy"
	byHand       = "one launch, by hand"
	ourFirst     = "our first product"
	ourSingles   = "ours, one by one"
	ourTriangles = "our triangles"
)

// The peers whose times were recorded.
const (
	gunrock     = "Gunrock, H200"
	gap         = "GAP, 16 cores"
	gveLeiden   = "GVE-Leiden, 16 cores"
	suiteSparse = "SuiteSparse, 16 cores"
)

// mostShrink leaves the smallest graph a few dozen vertices.
const mostShrink = 10

// row is one line of the table. Bars are ratios of the peer's time to ours.
type row struct {
	work, input, peer string
	// bar is for this row, and meanBar for the geometric mean of meanOf rows of the
	// same work. Zero is none.
	bar, meanBar float64
	// recorded is the time of a peer that cannot run here, at full size.
	recorded time.Duration
	measure  func(*session, *report.Result) error
	// onGraph is the measurement for any graph, if the input is one.
	onGraph func(*session, *report.Result, *workload.Graph) error
}

// meanOf is the number of graphs that a mean is taken over.
const meanOf = 3

func (r row) name() string { return r.work + "/" + r.input }

func (r row) measureOn(graph string) func(*session, *report.Result) error {
	return func(s *session, out *report.Result) error {
		g, err := s.graph(graph)
		if err != nil {
			return err
		}
		return r.onGraph(s, out, g)
	}
}

// onOwnGraph returns one row for each kind of work on a graph. Bars and recorded times
// belong to the standard graphs, and are dropped.
func onOwnGraph(standard []row, graph string) (rows []row) {
	for _, r := range slices.CompactFunc(standard, func(a, b row) bool { return a.work == b.work }) {
		if r.onGraph == nil {
			continue
		}
		own := row{work: r.work, input: filepath.Base(graph), measure: r.measureOn(graph)}
		if r.peer != gunrock && r.peer != gap && r.peer != gveLeiden {
			own.peer = r.peer
		}
		rows = append(rows, own)
	}
	return rows
}

func allRows(shrink int) []row {
	kron, urand := fmt.Sprint("kron:", 22-shrink), fmt.Sprint("urand:", 22-shrink)
	grid := fmt.Sprint("grid:", 2048>>(shrink/2))
	var rows []row
	add := func(r row, input string, measure func(*session, *report.Result) error) {
		r.input, r.measure = input, measure
		if shrink > 0 {
			r.recorded = 0
		}
		rows = append(rows, r)
	}
	onGraphs := func(r row, measure func(*session, *report.Result, *workload.Graph) error, names ...string) {
		r.onGraph = measure
		for _, name := range names {
			add(r, name, r.measureOn(name))
		}
	}

	dense, keys := 28-shrink, 27-shrink
	add(row{work: "sum", peer: cub, bar: 0.95}, fmt.Sprint("2^", dense), measureSum(1<<dense))
	for _, shape := range []struct {
		width int
		bar   float64
	}{{10, 0.9}, {dense - 6, 0.9}, {dense, 0.9}, {5, 4}} {
		add(row{work: "row-means", peer: pytorch, bar: shape.bar}, fmt.Sprintf("2^%dx2^%d", dense-shape.width, shape.width),
			measureRowMeans(1<<(dense-shape.width), 1<<shape.width))
	}
	onGraphs(row{work: "row-sums", peer: cub, bar: 10}, measureRowSums, kron, urand, grid)
	add(row{work: "sort-keys", peer: cub, bar: 0.85}, fmt.Sprint("2^", keys), measureSortKeys(1<<keys))
	add(row{work: "sort-pairs", peer: cub, bar: 0.85}, fmt.Sprint("2^", keys), measureSortPairs(1<<keys))
	onGraphs(row{work: "sort-rows", peer: cub, meanBar: 0.8}, measureSortRows, kron, urand, grid)
	onGraphs(row{work: "transpose", peer: cusparse, meanBar: 1}, measureTranspose, kron, urand, grid)
	for _, shape := range []struct {
		points, centres, width int
		bar                    float64
	}{{20, 10, 128, 1}, {16, 16, 64, 2}} {
		points, centres := shape.points-shrink, shape.centres-shrink/2
		input := fmt.Sprintf("2^%dx2^%dx%d", points, centres, shape.width)
		search := func(k int, spacing float32) func(*session, *report.Result) error {
			return nearestSearch{points: 1 << points, centres: 1 << centres, width: shape.width, k: k, spacing: spacing}.measure
		}
		add(row{work: "nearest", peer: pytorch, bar: shape.bar}, input, search(1, 0))
		add(row{work: "nearest-16", peer: pytorch, bar: 4}, input, search(16, 0))
		add(row{work: "nearest-clusters-near"}, input, search(1, 10))
		add(row{work: "nearest-clusters-far"}, input, search(1, 1000))
	}
	onGraphs(row{work: "mxv-float32", peer: cusparse, bar: 0.9, meanBar: 1}, measureVectorProduct[float32], kron, urand, grid)
	onGraphs(row{work: "mxv-float64", peer: cusparse, bar: 0.9, meanBar: 1}, measureVectorProduct[float64], kron, urand, grid)
	onGraphs(row{work: "mxv-min-plus", peer: ourselves, bar: 0.9}, measureMinPlus, kron, urand, grid)
	onGraphs(row{work: "mxv-own-semiring", peer: ourselves, bar: 0.9}, measureOwnSemiring, kron, urand, grid)
	onGraphs(row{work: "mxm", peer: cusparse, bar: 1.5}, measureSquare, grid, fmt.Sprint("urand:", 18-shrink))
	onGraphs(row{work: "mxm", peer: suiteSparse, bar: 30, recorded: 2121 * time.Millisecond},
		measureSquare, fmt.Sprint("kron:", 16-shrink))
	onGraphs(row{work: "pagerank-float32", peer: cusparse, bar: 0.9}, measurePageRank[float32], kron, urand)
	onGraphs(row{work: "pagerank-float64", peer: cusparse, bar: 0.9}, measurePageRank[float64], kron, urand)
	for _, a := range []struct {
		row
		measure func(*session, *report.Result, *workload.Graph) error
		// peerMilliseconds is for kron, urand and grid in turn.
		peerMilliseconds []float64
	}{
		{row{work: "bfs", peer: gunrock, bar: 4}, measureBFS, []float64{6.6, 5.8, 586}},
		{row{work: "shortest-paths", peer: gunrock, bar: 1.5}, measureShortestPaths, []float64{26, 42, 829}},
		{row{work: "components", peer: gap, bar: 5}, measureComponents, []float64{28, 40}},
		{row{work: "triangles", peer: gap, bar: 40}, measureTriangles, []float64{10450, 1650}},
	} {
		for k, ms := range a.peerMilliseconds {
			a.recorded = time.Duration(ms * float64(time.Millisecond))
			onGraphs(a.row, a.measure, []string{kron, urand, grid}[k])
		}
	}
	onGraphs(row{work: "bfs-by-hand", peer: byHand, bar: 0.6}, measureDeepBFS, grid)

	// Dense operands make the work many times larger, so these graphs are smaller.
	kron, urand = fmt.Sprint("kron:", 20-shrink), fmt.Sprint("urand:", 20-shrink)
	for _, width := range []int{8, 32, usualWidth, 128} {
		onGraphs(row{work: fmt.Sprint("spmm-", width), peer: torchSparse, bar: 0.9, meanBar: 1.2}, measureSparseDense(width), kron, urand, grid)
	}
	onGraphs(row{work: "spmm-again", peer: ourFirst, bar: 0.9}, measureSecondProduct, kron)
	onGraphs(row{work: "spmm-min-plus", peer: ourselves}, measureSparseDenseMinPlus, kron)
	onGraphs(row{work: "sddmm", peer: torchSparse, bar: 0.9, meanBar: 1.2}, measureMaskedDense, kron, urand, grid)
	tall, side := 1<<(20-shrink), 1024>>(shrink/2)
	for _, p := range []denseProduct{{tall, usualWidth}, {side, side}} {
		input := fmt.Sprintf("%dx%dx%[2]d", p.height, p.width)
		add(row{work: "gemm", peer: torchDense, bar: 0.5}, input, p.measure)
		add(row{work: "gemm-min-plus", peer: ourselves, bar: 0.5}, input, p.measureMinPlus)
	}
	add(row{work: "gemm-gram", peer: torchDense, bar: 0.5}, fmt.Sprintf("%dx%d", tall, usualWidth), denseProduct{tall, usualWidth}.measureGram)
	onGraphs(row{work: "subgraph-quarter", peer: cupy, bar: 1.5}, measureSubgraph(func(n int) int { return (n + 3) / 4 }), kron, urand, grid)
	onGraphs(row{work: "subgraph-100", peer: cupy, bar: 3}, measureSubgraph(func(n int) int { return min(n, 100) }), kron, urand, grid)
	onGraphs(row{work: fmt.Sprint("searches-", searchCount), peer: ourSingles, bar: 2.5}, measureSearches, kron, urand)
	onGraphs(row{work: fmt.Sprint("pageranks-", rankingCount), peer: ourSingles, bar: 2}, measureRankings, kron)
	for _, peer := range []struct {
		graph                    string
		milliseconds, modularity float64
	}{{kron, 552, 0.062}, {fmt.Sprint("planted:", 20-shrink), 868, 0.741}, {grid, 268, 0.986}} {
		recorded := time.Duration(peer.milliseconds * float64(time.Millisecond))
		onGraphs(row{work: "leiden", peer: gveLeiden, bar: 3, recorded: recorded}, measureLeiden(peer.modularity), peer.graph)
	}
	onGraphs(row{work: "jaccard", peer: ourTriangles, bar: 0.8}, measureJaccard, kron)
	return rows
}
