package main

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/warpblas/warpblas/bench/internal/workload"
)

// leastScale leaves the smallest graph 16 vertices, and mostScale the largest fewer than 2^31.
const leastScale, mostScale = 10, 30

// block is rows with common bars, which are the least ratios of the peer's time to ours that we accept.
type block struct {
	rowBar, meanBar float64
	gridOnly        bool
}

// The most common operations, and the ones beside them: dense operands, parts and batches.
var common, beside = &block{rowBar: 0.6, meanBar: 1.0}, &block{rowBar: 0.8, meanBar: 1.5}

// tiledBars are for the repeated products that are large enough for a plan of tiles.
var tiledBars = map[string]float64{"mxv/kron:22": 1.8, "mxv/urand:22": 1.8, "pagerank/kron:22": 1.8, "pagerank/urand:22": 1.8}

// work is one thing that is timed.
type work struct {
	work string
	// kronLess and urandLess lower those graphs' scales, for work that would take minutes.
	kronLess, urandLess int
	block               *block
	prepare             func(*input) (contest, error)
}

var works = []work{
	{"mxv", 0, 0, common, denseProduct},
	{"vxm-sparse", 0, 0, common, sparseProduct},
	{"mxm", 6, 4, common, square},
	{"mxm-masked", 4, 2, common, maskedProduct},
	{"build", 2, 2, common, build},
	{"transpose", 0, 0, common, transpose},
	{"add", 0, 0, common, add},
	{"sum", 0, 0, common, sum},
	{"row-sums", 0, 0, common, rowSums},
	{"bfs", 0, 0, common, bfs},
	{"pagerank", 0, 0, common, pageRank},
	{"shortest-paths", 0, 0, nil, shortestPaths},
	{"components", 0, 0, nil, components},
	{"triangles", 4, 2, nil, triangles},
}

// row is one line of the table.
type row struct {
	work
	graph string
}

func (r row) name() string { return r.work.work + "/" + filepath.Base(r.graph) }

func allRows(scale int, own string) (rows []row) {
	for _, w := range slices.Concat(works, extractions, denseWorks, handWorks, []work{ownWork}) {
		if own != "" {
			rows = append(rows, row{w, own})
			continue
		}
		if w.block == nil || !w.block.gridOnly {
			rows = append(rows, row{w, fmt.Sprint("kron:", scale-w.kronLess)}, row{w, fmt.Sprint("urand:", scale-w.urandLess)})
		}
		rows = append(rows, row{w, workload.Grid(scale)})
	}
	return rows
}

// size is the number of rows that b's mean must cover to be held to its bar.
func (b *block) size() int {
	return len(slices.DeleteFunc(allRows(leastScale, ""), func(r row) bool { return r.block != b }))
}
