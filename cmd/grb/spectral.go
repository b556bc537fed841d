package main

import (
	"errors"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/warpblas/warpblas/algo"
	"github.com/warpblas/warpblas/internal/testing/verify"
)

// iterationCommand returns a command whose scores are iterated to a tolerance. Its bodies read opts.
func (a *app) iterationCommand(name, short string, opts *algo.IterationOptions, weighted func(graphRun[float64]) error, plain func(graphRun[bool]) error) *cobra.Command {
	cmd := a.graphCommand(name, short, func(r *run) error {
		opts.Progress = r.progress
		return withWeightsIf(opts.Weighted, severalPasses, weighted, plain)(r)
	})
	cmd.Flags().Float64Var(&opts.Tolerance, "tol", 1e-10, "stop when the scores change by a smaller `SHARE` of their sum")
	cmd.Flags().IntVar(&opts.MaxIterations, "max-iterations", algo.DefaultMaxIterations, "fail if `N` iterations do not meet --tol")
	cmd.Flags().BoolVar(&opts.Weighted, "weighted", false, "count each edge with its weight")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		return errors.Join(requirePositive("tol", opts.Tolerance), requireAtLeast(cmd, "max-iterations", opts.MaxIterations, 1))
	}
	return cmd
}

func (a *app) katzCommand() *cobra.Command {
	var alpha float64
	var opts algo.IterationOptions
	cmd := a.iterationCommand("katz", "Katz centrality along in-edges, not normalised", &opts, katz[float64](&alpha, &opts), katz[bool](&alpha, &opts))
	cmd.Flags().Float64Var(&alpha, "alpha", 0, "the `FACTOR` by which each further edge counts (required); one over the largest degree is always small enough")
	common := cmd.PreRunE
	cmd.PreRunE = func(_ *cobra.Command, args []string) error {
		if alpha < 0 || math.IsInf(alpha, 1) || math.IsNaN(alpha) {
			return fmt.Errorf("--alpha must be finite and not negative, not %v", alpha)
		}
		return errors.Join(requireFlag(cmd, "alpha"), common(cmd, args))
	}
	return cmd
}

func katz[W algo.Weight](alpha *float64, opts *algo.IterationOptions) func(graphRun[W]) error {
	return func(r graphRun[W]) error {
		scores, err := algo.Katz(r.ctx, r.graph, *alpha, *opts)
		if errors.Is(err, algo.ErrNoConvergence) {
			return fmt.Errorf("%w; give a smaller --alpha", err)
		} else if err != nil {
			return err
		}
		return writeVertices(r, "score", scores, func(host *verify.Graph, scores []float64) (string, error) {
			return host.Katz(*alpha, opts.Weighted, opts.Tolerance, scores)
		})
	}
}

func (a *app) eigenvectorCommand() *cobra.Command {
	var opts algo.IterationOptions
	return a.iterationCommand("eigenvector", "Eigenvector centrality along in-edges, of length 1", &opts, eigenvector[float64](&opts), eigenvector[bool](&opts))
}

func eigenvector[W algo.Weight](opts *algo.IterationOptions) func(graphRun[W]) error {
	return func(r graphRun[W]) error {
		scores, err := algo.Eigenvector(r.ctx, r.graph, *opts)
		if err != nil {
			return err
		}
		return writeVertices(r, "score", scores, func(host *verify.Graph, scores []float64) (string, error) {
			return host.Eigenvector(opts.Weighted, opts.Tolerance, scores)
		})
	}
}

func (a *app) hitsCommand() *cobra.Command {
	var opts algo.IterationOptions
	return a.iterationCommand("hits", "Authority and hub scores, each of which sum to 1", &opts, hits[float64](&opts), hits[bool](&opts))
}

func hits[W algo.Weight](opts *algo.IterationOptions) func(graphRun[W]) error {
	return func(r graphRun[W]) error {
		scores, err := algo.HITS(r.ctx, r.graph, *opts)
		if err != nil {
			return err
		}
		vertices, authorities, errAuthorities := scores.Authorities.Tuples()
		hubs, errHubs := scores.Hubs.FullValues()
		if err := errors.Join(errAuthorities, errHubs); err != nil {
			return err
		}
		if err := r.checkResult(func(host *verify.Graph) (string, error) {
			return host.HITS(opts.Weighted, opts.Tolerance, authorities, hubs)
		}); err != nil {
			return err
		}
		columns := []column{r.vertexColumn("vertex", vertices), valueColumn("authority", authorities), valueColumn("hub", hubs)}
		return r.write(table{rows: len(vertices), columns: columns, rankBy: 1})
	}
}
