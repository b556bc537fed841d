package main

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/warpblas/warpblas/algo"
	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/internal/testing/verify"
)

// plainPageRank is a variable so that a test can swap in a wrong result, which --check must catch.
var plainPageRank = algo.PageRank[float64, bool]

type rankOptions = algo.PageRankOptions[float64]

func (a *app) pageRankCommand() *cobra.Command {
	var opts rankOptions
	var seeds []string
	cmd := a.graphCommand("pagerank", "PageRank scores, which sum to 1", func(r *run) error {
		return withWeightsIf(opts.Weighted, severalPasses, ranker(algo.PageRank[float64, float64], opts, seeds), ranker(plainPageRank, opts, seeds))(r)
	})
	flags := cmd.Flags()
	flags.Float64Var(&opts.Damping, "damping", algo.DefaultDamping, "the `CHANCE` of following an edge and not jumping")
	flags.Float64Var(&opts.Tolerance, "tol", algo.DefaultTolerance, "stop when the scores `CHANGE` by less, in the L1 norm")
	flags.IntVar(&opts.MaxIterations, "max-iterations", algo.DefaultMaxIterations, "fail if `N` iterations do not meet --tol")
	flags.IntVar(&opts.Iterations, "iterations", 0, "run exactly `N` iterations, whatever --tol says")
	flags.BoolVar(&opts.Weighted, "weighted", false, "follow edges in proportion to their weights")
	flags.StringSliceVar(&seeds, "seeds", nil, "jump only to these `VERTICES`, separated by commas")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		switch {
		case opts.Damping <= 0 || opts.Damping >= 1 || math.IsNaN(opts.Damping):
			return fmt.Errorf("--damping must be above 0 and below 1, not %v", opts.Damping)
		case opts.Tolerance <= 0 || math.IsInf(opts.Tolerance, 1) || math.IsNaN(opts.Tolerance):
			return fmt.Errorf("--tol must be positive and finite, not %v", opts.Tolerance)
		case flags.Changed("seeds") && len(seeds) == 0:
			return errors.New("--seeds needs at least one vertex")
		}
		return errors.Join(requireAtLeast(cmd, "iterations", opts.Iterations, 1), requireAtLeast(cmd, "max-iterations", opts.MaxIterations, 1))
	}
	return cmd
}

func ranker[W algo.Weight](
	pageRank func(context.Context, *algo.Graph[W], rankOptions) (algo.Ranking[float64], error), opts rankOptions, seeds []string,
) func(graphRun[W]) error {
	return func(r graphRun[W]) (err error) {
		if opts.Teleport, err = r.teleport(seeds); err != nil {
			return err
		}
		opts.Progress = r.progress
		ranking, err := pageRank(r.ctx, r.graph, opts)
		if err != nil {
			return err
		}
		return writeVertices(r, "score", ranking.Scores, func(host *verify.Graph, scores []float64) (string, error) {
			teleport, err := verify.Dense(opts.Teleport, 0.0)
			if err != nil {
				return "", err
			}
			return host.PageRank(verify.PageRank{
				Damping: opts.Damping, Tolerance: opts.Tolerance, Iterations: opts.Iterations,
				Weighted: opts.Weighted, Teleport: teleport, Rounding: verify.Rounding64,
			}, scores)
		})
	}
}

// teleport has a 1 at each seed, or is nil if there are none.
func (r *run) teleport(seeds []string) (*gb.Vector[float64], error) {
	if len(seeds) == 0 {
		return nil, nil
	}
	teleport := gb.NewVector[float64](r.engine, r.labels.Len())
	for _, seed := range seeds {
		v, err := r.vertex(seed)
		if err == nil {
			err = teleport.SetAt(v, 1)
		}
		if err != nil {
			return nil, err
		}
	}
	return teleport, nil
}

// sampling is the flags of a measure that takes a search from each vertex, or from a sample.
type sampling struct {
	samples  int
	seed     uint64
	weighted bool
}

func (a *app) samplingCommand(name, short string, s *sampling, weighted func(graphRun[float64]) error, plain func(graphRun[bool]) error) *cobra.Command {
	cmd := a.graphCommand(name, short, func(r *run) error {
		work := float64(searchesOfEach)
		if s.samples > 0 {
			work = min(onePass*float64(s.samples), work)
		}
		return withWeightsIf(s.weighted, work, weighted, plain)(r)
	})
	cmd.Flags().IntVar(&s.samples, "samples", 0, "estimate from `K` random vertices (default: exact, from every vertex)")
	cmd.Flags().Uint64Var(&s.seed, "seed", 1, "the `NUMBER` that picks the sample")
	cmd.Flags().BoolVar(&s.weighted, "weighted", false, "take the weights as lengths, which must be positive")
	cmd.PreRunE = func(*cobra.Command, []string) error { return requireAtLeast(cmd, "samples", s.samples, 1) }
	return cmd
}

func (a *app) betweennessCommand() *cobra.Command {
	var s sampling
	return a.samplingCommand("betweenness", "Betweenness centrality, not normalised", &s, betweenness[float64](&s), betweenness[bool](&s))
}

func betweenness[W algo.Weight](s *sampling) func(graphRun[W]) error {
	return func(r graphRun[W]) error {
		sources, compute, test := r.graph.Sample(s.samples, s.seed), algo.Betweenness[W], (*verify.Graph).Betweenness
		if s.weighted {
			compute, test = algo.WeightedBetweenness[W], (*verify.Graph).WeightedBetweenness
		}
		scores, err := compute(r.ctx, r.graph, algo.BetweennessOptions{Sources: sources, Progress: r.progress})
		if err != nil {
			return err
		}
		return writeVertices(r, "score", scores, func(host *verify.Graph, scores []float64) (string, error) { return test(host, sources, scores) })
	}
}

func (a *app) closenessCommand() *cobra.Command {
	var s sampling
	var harmonic bool
	cmd := a.samplingCommand("closeness", "The vertices that each reaches, over the sum of their distances", &s,
		closeness[float64](&s, &harmonic), closeness[bool](&s, &harmonic))
	cmd.Flags().BoolVar(&harmonic, "harmonic", false, "write the sum of 1 / distance instead")
	return cmd
}

func closeness[W algo.Weight](s *sampling, harmonic *bool) func(graphRun[W]) error {
	return func(r graphRun[W]) error {
		opts := algo.ClosenessOptions{Harmonic: *harmonic, Weighted: s.weighted, Targets: r.graph.Sample(s.samples, s.seed), Progress: r.progress}
		scores, err := algo.Closeness(r.ctx, r.graph, opts)
		if err != nil {
			return err
		}
		return writeVertices(r, "score", scores, func(host *verify.Graph, scores []float64) (string, error) {
			return host.Closeness(opts.Harmonic, opts.Weighted, opts.Targets, scores)
		})
	}
}
