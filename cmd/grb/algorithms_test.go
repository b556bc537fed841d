package main

import (
	"context"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpblas/warpblas/algo"
)

// kiteEdges is the cycle a>b>c>a with the tail c>d, and the pair y>z apart from them.
const kiteEdges = "a b 1\nb c 2\nc a 4\nc d 0.5\ny z 3\n"

func onKite(t *testing.T, line string) result {
	return grb(t, kiteEdges, append(strings.Fields(line), "-", "--format", "edges", "--header", "no")...)
}

func TestAlgorithmCommands(t *testing.T) {
	for line, want := range map[string]string{
		"bfs --source b":                                    "vertex level|a 2|b 0|c 1|d 2",
		"bfs --source b --parents --top 2":                  "vertex level parent|b 0 b|c 1 b",
		"bfs --source c --target b":                         "vertex level|c 0|a 1|b 2",
		"sssp --source a":                                   "vertex distance|a 0|b 1|c 3|d 3.5",
		"sssp --source d --target a --undirected --parents": "vertex distance parent|d 0 d|c 0.5 d|b 2.5 c|a 3.5 b",
		"components":                                        "vertex component|a a|b a|c a|d a|y y|z y",
		"components --strong":                               "vertex component|a a|b a|c a|d d|y y|z z",
		"components --top 1":                                "vertex component|a a",
		"triangles":                                         "vertex triangles|a 1|b 1|c 1|d 0|y 0|z 0",
		"triangles --total":                                 "1",
		"kcore":                                             "vertex core|a 2|b 2|c 2|d 1|y 1|z 1",
		"lcc":                                               "vertex lcc|a 0.5|b 0.5|c 0.16666666666666666|d 0|y 0|z 0",
		"labelprop --iterations 1":                          "vertex label|a b|b a|c a|d c|y z|z y",
		"betweenness":                                       "vertex score|a 1|b 2|c 3|d 0|y 0|z 0",
		"betweenness --undirected --top 1":                  "vertex score|c 2",
		"betweenness --samples 99 --top 1":                  "vertex score|c 3",
		"ktruss --k 3":                                      "source target support|a b 1|a c 1|b c 1",
		"msf":                                               "source target weight|a b 1|b c 2|c d 0.5|y z 3",
		"bfs --source a --source y --depth 1":               "vertex level|a 0|b 1|y 0|z 1",
		"sssp --source d --reverse --within 2.5":            "vertex distance|b 2.5|c 0.5|d 0",
		"communities --resolution 0.1":                      "vertex community|a a|b a|c a|d a|y y|z y",
		"similarity":                                        "source target score|a b 0.3333333333333333|a c 0.25|b c 0.25|c d 0|y z 0",
		"similarity --metric common --suggest 1":            "source target score|a d 1|b d 1|d a 1",
		"closeness":                                         "vertex score|a 0.5|b 0.6|c 0.75|d 0|y 1|z 0",
		"closeness --harmonic --weighted --top 1":           "vertex score|c 2.45",
		"katz --alpha 0 --top 1":                            "vertex score|a 1",
		"betweenness --weighted --undirected --top 2":       "vertex score|b 2|c 2",
		"walks --length 2 --source a --source y --weighted": "walk step vertex|0 0 a|0 1 b|0 2 c|1 0 y|1 1 z",
		"msf --top 1": "source target weight|c d 0.5",
		"pagerank --seeds z --top 1 --damping 0.5 --weighted --iterations 200": "vertex score|z 1",
	} {
		got := onKite(t, line+" --check")
		assert.Equal(t, 0, got.status, "%s: %s", line, got.stderr)
		assert.Equal(t, strings.NewReplacer(" ", "\t", "|", "\n").Replace(want)+"\n", got.stdout, line)
		assert.Contains(t, got.stderr, "check passed", line)
	}
}

func TestAlgorithmChecksOnGeneratedAndEmptyGraphs(t *testing.T) {
	empty := file(t, "empty.mtx", "%%MatrixMarket matrix coordinate pattern general\n0 0 0\n")
	for _, line := range []string{
		"pagerank", "pagerank --weighted --tol 1e-12", "pagerank --iterations 3", "components --strong", "triangles", "kcore",
		"lcc", "labelprop", "betweenness --samples 5 --seed 3", "ktruss --k 5", "msf",
		"communities --weighted", "communities --method louvain", "similarity --metric adamic-adar", "similarity --suggest 3",
		"closeness --samples 5", "betweenness --weighted --samples 5", "katz --alpha 0.001", "eigenvector", "hits --weighted",
		"walks --length 4 --walks 2", "walks --length 4 --weighted",
	} {
		for _, graph := range []string{"kron:8", "grid:9", empty} {
			got := grb(t, "", append(strings.Fields(line), graph, "--check")...)
			assert.Equal(t, 0, got.status, "%s %s: %s", line, graph, got.stderr)
		}
	}
}

func TestAlgorithmRefusals(t *testing.T) {
	for line, want := range map[string]struct {
		status int
		text   string
	}{
		"bfs":                         {exitUsage, "needs --source"},
		"ktruss":                      {exitUsage, "needs --k"},
		"ktruss --k 1":                {exitUsage, "at least 2"},
		"pagerank --damping 0":        {exitUsage, "--damping"},
		"pagerank --damping NaN":      {exitUsage, "--damping"},
		"pagerank --tol 0":            {exitUsage, "--tol"},
		"pagerank --iterations 0":     {exitUsage, "--iterations"},
		"pagerank --seeds=":           {exitUsage, "--seeds"},
		"labelprop --iterations 0":    {exitUsage, "--iterations"},
		"betweenness --samples 0":     {exitUsage, "--samples"},
		"bfs --source q":              {exitFailure, `no vertex "q"`},
		"pagerank --seeds a,q":        {exitFailure, `no vertex "q"`},
		"sssp --source a --target z":  {exitFailure, `no path from "a" to "z"`},
		"pagerank --max-iterations 2": {exitFailure, "no convergence"},
	} {
		got := onKite(t, line)
		assert.Equal(t, want.status, got.status, line)
		assert.Contains(t, got.stderr, want.text, line)
		assert.Empty(t, got.stdout, line)
	}
	negative := file(t, "negative.txt", "10 20 1\n20 10 -2\n")
	assert.Contains(t, grb(t, "", "pagerank", "--weighted", negative).stderr, `negative.txt: the edge from "20" to "10" has weight -2`)
	assert.Contains(t, grb(t, "", "sssp", "--source", "10", negative).stderr, "negative.txt: a negative cycle")
	rounded := file(t, "rounded.txt", "s a 0.2\na b 0.7\nb s -0.9\n")
	assert.Regexp(t, `"s" > "a" .*has weight -\S+e-1\d, and rounding`, grb(t, "", "sssp", "--source", "s", rounded).stderr)
}

func replace[F any](t *testing.T, variable *F, with F) {
	old := *variable
	*variable = with
	t.Cleanup(func() { *variable = old })
}

func requireCheckFails(t *testing.T, args ...string) {
	require.Equal(t, 0, grb(t, "", args...).status)
	got := grb(t, "", append(args, "--check")...)
	assert.Equal(t, exitFailure, got.status)
	assert.Empty(t, got.stdout)
	assert.Contains(t, got.stderr, "check failed")
}

func TestCheckCatchesOneWrongLevel(t *testing.T) {
	replace(t, &breadthFirst, func(ctx context.Context, g *algo.Graph[bool], source []int, opts algo.SearchOptions) (algo.Search, error) {
		search, err := algo.BFSFrom(ctx, g, source, opts)
		require.NoError(t, err)
		level, _ := search.Levels.At(50)
		return search, search.Levels.SetAt(50, level+1)
	})
	requireCheckFails(t, "bfs", "grid:9", "--source", "1")
}

func TestCheckCatchesOneWrongScore(t *testing.T) {
	replace(t, &plainPageRank, func(ctx context.Context, g *algo.Graph[bool], opts rankOptions) (algo.Ranking[float64], error) {
		ranking, err := algo.PageRank(ctx, g, opts)
		require.NoError(t, err)
		score, _ := ranking.Scores.At(50)
		return ranking, ranking.Scores.SetAt(50, score+1e-7)
	})
	requireCheckFails(t, "pagerank", "kron:8")
	requireCheckFails(t, "pagerank", "kron:8", "--iterations", "5")
}

func TestPageRankAgreesWithGonumOnARealGraph(t *testing.T) {
	const graph = "../../../shared/data/graphs/wiki-Vote.txt.gz"
	if _, err := os.Stat(graph); err != nil {
		t.Skip("the public data is not beside the checkout:", err)
	}
	got := grb(t, "", "pagerank", graph, "--check")
	assert.Equal(t, 0, got.status)
	assert.Contains(t, got.stderr, "from gonum's PageRank")
}

func TestInterruptStopsAnAlgorithm(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	var stdout strings.Builder
	start := time.Now()
	status := (&app{stdout: &stdout, stderr: io.Discard}).execute(ctx, []string{"betweenness", "grid:300", "--device", "cpu"})
	assert.Equal(t, exitInterrupted, status)
	assert.Empty(t, stdout.String())
	assert.Less(t, time.Since(start), 10*time.Second, "the whole run takes many minutes")
}

func TestLabelpropWarnsIfItsLastRoundChangesALabel(t *testing.T) {
	const triangle, pair = "1 2\n2 3\n3 1\n", "1 2\n" // the first changes for two rounds, and the second forever
	for _, c := range []struct {
		graph, rounds string
		warns         bool
	}{{triangle, "1", true}, {triangle, "2", true}, {triangle, "3", false}, {triangle, "10", false}, {pair, "10", true}} {
		got := grb(t, c.graph, "labelprop", "-", "--iterations", c.rounds, "--check")
		assert.Zero(t, got.status)
		assert.Equal(t, c.warns, strings.Contains(got.stderr, "warning: labels still changed in round "+c.rounds), "%v: %s", c, got.stderr)
	}
}
