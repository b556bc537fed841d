package main

import (
	"github.com/warpblas/warpblas/algo"
	"github.com/warpblas/warpblas/bench/internal/check"
	"github.com/warpblas/warpblas/bench/internal/report"
	"github.com/warpblas/warpblas/bench/peers"
)

// leidenWork runs on a planted partition, and only if -networkit names its peer.
var leidenWork = work{"leiden", 0, 0, &block{rowBar: 1}, leiden}

func leiden(in *input) (contest, error) {
	var found algo.Communities
	run := in.Leiden(&found)
	return contest{
		ours: method{run: func(int) error { return run() }, check: func(int) error { return check.Communities(in.Graph, found, 0) }},
		inPython: func(o options, out *report.Result) error {
			var ends []int32
			for slot, row := range in.Rows() {
				if col := in.Columns[slot]; row < int(col) {
					ends = append(ends, int32(row), col)
				}
			}
			theirs, err := peers.NetworKitLeiden(o.networKit, in.Vertices(), ends, o.threads, min(o.runs, fewestRuns))
			if err != nil {
				return err
			}
			out.Peer, out.PeerMethod, out.PeerTime = "NetworKit", "NetworKit's ParallelLeiden", theirs.Milliseconds
			return check.Communities(in.Graph, found, check.Modularity(in.Graph, theirs.Communities))
		},
	}, nil
}
