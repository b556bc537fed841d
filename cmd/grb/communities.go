package main

import (
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/warpblas/warpblas/algo"
	"github.com/warpblas/warpblas/internal/testing/verify"
)

func (a *app) communitiesCommand() *cobra.Command {
	var method string
	var opts algo.CommunityOptions
	cmd := a.groupCommand("communities", "Communities of high modularity, ignoring direction", func(r *run) error {
		return withWeightsIf(opts.Weighted, manyPasses, communities[float64](method, opts), communities[bool](method, opts))(r)
	})
	cmd.Flags().StringVar(&method, "method", "leiden", "the `METHOD`: leiden, whose communities are connected, or louvain")
	cmd.Flags().Float64Var(&opts.Resolution, "resolution", 1, "a higher `NUMBER` gives smaller communities")
	cmd.Flags().Uint64Var(&opts.Seed, "seed", 1, "the `NUMBER` that decides the order of the moves")
	cmd.Flags().BoolVar(&opts.Weighted, "weighted", false, "use the edges' weights")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if method != "leiden" && method != "louvain" {
			return fmt.Errorf("--method must be leiden or louvain, not %q", method)
		}
		return requirePositive("resolution", opts.Resolution)
	}
	return cmd
}

func requirePositive(flag string, value float64) error {
	if value <= 0 || math.IsInf(value, 1) || math.IsNaN(value) {
		return fmt.Errorf("--%s must be positive and finite, not %v", flag, value)
	}
	return nil
}

func communities[W algo.Weight](method string, opts algo.CommunityOptions) func(graphRun[W]) error {
	return func(r graphRun[W]) error {
		find := algo.Leiden[W]
		if opts.Progress = r.progress; method == "louvain" {
			find = algo.Louvain[W]
		}
		found, err := find(r.ctx, r.graph, opts)
		if err != nil {
			return err
		}
		r.notef("modularity %.6f", found.Modularity)
		return writeGroups(r, "community", found.Of, func(host *verify.Graph, groups []int) (string, error) {
			return host.Communities(verify.Partition{
				Weighted: opts.Weighted, Connected: method == "leiden", Resolution: opts.Resolution, Modularity: found.Modularity,
			}, groups)
		})
	}
}
