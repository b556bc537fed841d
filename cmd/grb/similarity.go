package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/warpblas/warpblas/algo"
	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/graphio"
	"github.com/warpblas/warpblas/internal/testing/verify"
)

var similarityMetrics = map[string]algo.SimilarityMetric{
	"jaccard": algo.Jaccard, "overlap": algo.Overlap, "cosine": algo.Cosine, "adamic-adar": algo.AdamicAdar, "common": algo.CommonNeighbours,
}

func (a *app) similarityCommand() *cobra.Command {
	var metric, pairsFile string
	var suggest int
	cmd := a.graphCommand("similarity", "How alike two vertices' neighbours are, ignoring direction", func(r *run) error {
		if pairsFile != "" && r.outputFile != "" && sameFile(pairsFile, r.outputFile) {
			return usagef("the output would replace %s", pairsFile)
		}
		return withGraph(intersections, func(r graphRun[bool]) error {
			opts := algo.SimilarityOptions{Metric: similarityMetrics[metric], Progress: r.progress}
			switch {
			case suggest > 0:
				scores, err := algo.SuggestLinks(r.ctx, r.graph, suggest, algo.SuggestLinksOptions{Metric: opts.Metric, Progress: r.progress})
				return writePairs(r, scores, err, func(host *verify.Graph, got []verify.Pair) (string, error) {
					return host.Suggestions(metric, suggest, nil, got)
				})
			case pairsFile != "":
				return scorePairs(r, pairsFile, metric, opts)
			}
			scores, err := algo.Similarity(r.ctx, r.graph, opts)
			return writePairs(r, scores, err, func(host *verify.Graph, got []verify.Pair) (string, error) { return host.Similarity(metric, got) })
		})(r)
	})
	names := strings.Join(slices.Sorted(maps.Keys(similarityMetrics)), ", ")
	cmd.Flags().StringVar(&metric, "metric", "jaccard", "the `METRIC`: "+names)
	cmd.Flags().StringVar(&pairsFile, "pairs", "", "score the pairs of vertices in `FILE`, one a line, and not the edges")
	cmd.Flags().IntVar(&suggest, "suggest", 0, "give each vertex the `K` best that are not its neighbours")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if _, known := similarityMetrics[metric]; !known {
			return fmt.Errorf("--metric must be one of %s, not %q", names, metric)
		}
		if cmd.Flags().Changed("pairs") && (pairsFile == "" || cmd.Flags().Changed("suggest")) {
			return errors.New("--pairs needs a file, and excludes --suggest")
		}
		return requireAtLeast(cmd, "suggest", suggest, 1)
	}
	return cmd
}

func scorePairs(r graphRun[bool], file, metric string, opts algo.SimilarityOptions) error {
	listed, err := graphio.Load[bool](r.ctx, gb.NewEngine(), file, graphio.Options{Encoding: r.read.Encoding})
	if err != nil {
		return err
	}
	from, to, _, err := listed.Matrix.Tuples()
	if err != nil {
		return err
	}
	for _, ends := range [...][]int{from, to} {
		for k, v := range ends {
			if ends[k], err = r.vertex(listed.Labels.Name(v)); err != nil {
				return fmt.Errorf("%s: %w", file, err)
			}
		}
	}
	pairs, err := gb.BuildPattern(r.engine, r.labels.Len(), r.labels.Len(), from, to, true)
	if err != nil {
		return err
	}
	scores, err := algo.PairSimilarity(r.ctx, r.graph, pairs, opts)
	return writePairs(r, scores, err, func(host *verify.Graph, got []verify.Pair) (string, error) {
		var asked []gb.Position
		for at := range pairs.All() {
			asked = append(asked, at)
		}
		return host.PairSimilarity(metric, asked, got)
	})
}

// writePairs checks and writes scores, unless there was an error.
func writePairs(r graphRun[bool], scores *gb.Matrix[float64], err error, test func(*verify.Graph, []verify.Pair) (string, error)) error {
	if err == nil {
		err = r.checkResult(func(host *verify.Graph) (string, error) {
			pairs, err := verify.Pairs(scores)
			if err != nil {
				return "", err
			}
			return test(host, pairs)
		})
	}
	if err != nil {
		return err
	}
	return writeMatrix(r.run, "score", scores, false)
}
