package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/warpblas/warpblas/algo"
	"github.com/warpblas/warpblas/internal/testing/verify"
)

type walkFlags struct {
	sources       repeated
	length, walks int
	opts          algo.SamplingOptions
}

func (a *app) walksCommand() *cobra.Command {
	var f walkFlags
	cmd := a.graphCommand("walks", "Random walks along out-edges", func(r *run) error {
		return withWeightsIf(f.opts.Weighted, onePass, walks[float64](f), walks[bool](f))(r)
	})
	cmd.Flags().Var(&f.sources, "source", "a `VERTEX` to start from, which may be repeated (default: every vertex)")
	cmd.Flags().IntVar(&f.length, "length", 0, "take `L` steps, or end at a sink (required)")
	cmd.Flags().IntVar(&f.walks, "walks", 1, "take `N` walks from each source")
	cmd.Flags().Uint64Var(&f.opts.Seed, "seed", 1, "the `NUMBER` that decides the steps")
	cmd.Flags().BoolVar(&f.opts.Weighted, "weighted", false, "choose edges in proportion to their weights")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		return cmp.Or(requireFlag(cmd, "length"), requireAtLeast(cmd, "length", f.length, 0), requireAtLeast(cmd, "walks", f.walks, 1))
	}
	return cmd
}

// starts lists the first vertex of each walk.
func (f walkFlags) starts(r *run) ([]int, error) {
	sources, err := r.vertices(f.sources)
	if err != nil {
		return nil, err
	}
	if len(sources) == 0 {
		for v := range r.labels.Len() {
			sources = append(sources, v)
		}
	}
	if rows := float64(len(sources)) * float64(f.walks) * (float64(f.length) + 1); rows > math.MaxInt32 {
		return nil, fmt.Errorf("the walks could fill %.3g rows, and the limit is 2^31 - 1; lower --walks or --length", rows)
	}
	return slices.Repeat(sources, f.walks), nil
}

func walks[W algo.Weight](f walkFlags) func(graphRun[W]) error {
	return func(r graphRun[W]) error {
		starts, err := f.starts(r.run)
		if err != nil {
			return err
		}
		f.opts.Progress = r.progress
		found, err := algo.RandomWalks(r.ctx, r.graph, starts, f.length, f.opts)
		if err != nil {
			return err
		}
		if err := r.checkResult(func(host *verify.Graph) (string, error) { return host.Walks(starts, f.length, f.opts.Weighted, found) }); err != nil {
			return err
		}
		numbers, steps, vertices, err := found.Tuples()
		if err != nil {
			return err
		}
		columns := []column{valueColumn("walk", numbers), valueColumn("step", steps), r.vertexColumn("vertex", vertices)}
		return r.write(table{rows: len(steps), columns: columns, lowestFirst: true})
	}
}
