package main

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpblas/warpblas/cuda"
)

type result struct {
	status         int
	stdout, stderr string
}

func grb(t *testing.T, stdin string, args ...string) result {
	var stdout, stderr strings.Builder
	args = append([]string{}, args...) // given nil, cobra would read the test's own arguments
	status := (&app{stdin: strings.NewReader(stdin), stdout: &stdout, stderr: &stderr, openGPU: cuda.Open}).execute(t.Context(), args)
	return result{status, stdout.String(), stderr.String()}
}

func file(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestExitStatusAndMessage(t *testing.T) {
	damaged := file(t, "g.txt", "1 2\n3\n")
	for _, c := range []struct {
		status  int
		message string
		args    []string
	}{
		{exitUsage, "command is needed", nil},
		{exitUsage, "pagerank", []string{"pagernak"}},
		{exitUsage, "GRAPH", []string{"stats"}},
		{exitUsage, "--nope", []string{"stats", "grid:2", "--nope"}},
		{exitUsage, "--device", []string{"stats", "grid:2", "--device", "tpu"}},
		{exitUsage, "--top", []string{"stats", "grid:2", "--top", "0"}},
		{exitUsage, "duplicates", []string{"stats", "grid:2", "--duplicates", "median"}},
		{exitUsage, "--output-format", []string{"stats", "grid:2", "--output-format", "xml"}},
		{exitUsage, "replace the input", []string{"stats", damaged, "-o", damaged}},
		{exitUsage, ".mtx", []string{"convert", "grid:2", "g.xml"}},
		{exitUsage, ".png", []string{"spy", "grid:2"}},
		{exitFailure, "g.txt: line 2", []string{"stats", damaged}},
		{exitFailure, "absent.txt", []string{"stats", "absent.txt"}},
		{exitFailure, "limit", []string{"stats", "kron:60"}},
		{exitFailure, "cannot write", []string{"stats", "grid:2", "-o", filepath.Join(t.TempDir(), "no", "out")}},
		{exitFailure, "line 3: the value (1+2i) is complex", []string{"msf", file(t, "z.mtx", "%%MatrixMarket matrix coordinate complex general\n2 2 1\n1 2 1 2\n")}},
		{exitFailure, "too many", []string{"pagerank", file(t, "g.gr", "p sp 1000000000000000 0\n")}},
	} {
		got := grb(t, "", c.args...)
		assert.Equal(t, result{c.status, "", got.stderr}, got, c.args)
		assert.Contains(t, got.stderr, c.message)
		assert.Equal(t, 1, strings.Count(got.stderr, "grb: "), "one message: %s", got.stderr)
	}
	assert.Regexp(t, `^grb \S+\n$`, grb(t, "", "--version").stdout)
}

func TestStats(t *testing.T) {
	assert.Equal(t, "key value rows 4 cols 4 entries 4 sum 7.5 vertices 4 edges 4 self_loops 1 directed 1 weighted 1 isolated 1 sinks 2 "+
		"min_degree 0 mean_degree 1 max_degree 3 max_in_degree 2",
		strings.Join(strings.Fields(grb(t, "p sp 4 4\na 1 2 1\na 1 3 2\na 1 1 4\na 2 3 0.5\n", "stats", "-", "--check").stdout), " "))
	const banner = "%%MatrixMarket matrix coordinate "
	for text, want := range map[string]string{
		banner + "integer general\n%%GraphBLAS type uint64_t\n1 2 2\n1 1 18446744073709551615\n1 2 3\n": "sum\t18446744073709551618\n",
		banner + "integer general\n1 2 2\n1 1 -9223372036854775808\n1 2 -9223372036854775808\n":         "sum\t-18446744073709551616\n",
		banner + "complex general\n1 2 2\n1 1 1 5\n1 2 2 7\n":                                           "sum\t3\n",
		banner + "real general\n1 3 3\n1 1 1e30\n1 2 1\n1 3 -1e30\n":                                    "sum\t1\n",
		banner + "real general\n0 0 0\n":                                                                "sum\t0\nvertices\t0\n",
		banner + "pattern symmetric\n5000000000 5000000000 2\n7 7\n4999999999 1\n":                      "edges\t2\nself_loops\t1\ndirected\t0\nweighted\t0\nisolated\t4999999997\n",
		"%%MatrixMarket vector array real general\n2\n1\ninf\n":                                         "rows\t2\ncols\t1\nentries\t2\nsum\tinf\n",
	} {
		got := grb(t, text, "stats", "-", "--check")
		assert.Contains(t, got.stdout, want, got.stderr)
	}
}

func TestLabelsStayTextInEveryFormat(t *testing.T) {
	const graph = "from,to\n-5,=SUM(A1)\n-5,\"a\tb\nc\"\n-5,\"@x, \"\"y\"\"\"\n-5,d\\e\n"
	levels := func(format string) string {
		return grb(t, graph, "bfs", "-", "--source=-5", "--output-format", format).stdout
	}
	assert.Equal(t, "vertex\tlevel\n-5\t0\n=SUM(A1)\t1\n@x, \"y\"\t1\na\\tb\\nc\t1\nd\\\\e\t1\n", levels("tsv"))
	rows, err := csv.NewReader(strings.NewReader(levels("csv"))).ReadAll()
	require.NoError(t, err)
	assert.Equal(t, [][]string{{"vertex", "level"}, {"-5", "0"}, {"'=SUM(A1)", "1"}, {"'@x, \"y\"", "1"}, {"a\tb\nc", "1"}, {"d\\e", "1"}}, rows)
	var objects []map[string]any
	require.NoError(t, json.Unmarshal([]byte(levels("json")), &objects))
	assert.Equal(t, []map[string]any{{"vertex": "-5", "level": 0.0}, {"vertex": "a\tb\nc", "level": 1.0}}, []map[string]any{objects[0], objects[3]})
	assert.JSONEq(t, "[]", grb(t, "from,to\n", "components", "-", "--output-format", "json").stdout)
}

func TestASourceMatchesHoweverUnicodeEncodesIt(t *testing.T) {
	assert.Equal(t, "vertex\tlevel\nZoe\u0308\t0\nx\t1\n", grb(t, "Zoe\u0308 x\n", "bfs", "-", "--source", "Zoë").stdout)
}

func TestTopRanksRowsAndKeepsTiesInOrder(t *testing.T) {
	scores := table{rows: 9, columns: []column{valueColumn("score", []float64{1, 5, math.NaN(), 5, 0, 2, 7, 5, -1})}}
	assert.Equal(t, []int{6, 1}, scores.best(2))
	assert.Equal(t, []int{6, 1, 3, 7, 5, 0, 4, 8, 2}, scores.best(math.MaxInt))
	scores.lowestFirst, scores.rows = true, 2
	assert.Equal(t, []int{0}, scores.best(1))
}

func TestOutputFileIsReplacedOnlyOnSuccess(t *testing.T) {
	path := file(t, "out.csv", "old")
	for _, c := range [][2]string{{"1\n", "old"}, {"1 2\n", "vertex,level\n1,0\n2,1\n"}} {
		assert.Empty(t, grb(t, c[0], "bfs", "-", "--source", "1", "-o", path).stdout)
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, c[1], string(data))
	}
}

func TestConvertKeepsTheGraph(t *testing.T) {
	from, want := "kron:6", grb(t, "", "stats", "kron:6").stdout
	for _, name := range []string{"a.mtx.gz", "b.grb", "c.mtx.zst"} {
		to := filepath.Join(t.TempDir(), name)
		require.Zero(t, grb(t, "", "convert", from, to).status)
		assert.Equal(t, want, grb(t, "", "stats", to).stdout)
		from = to
	}
	assert.Equal(t, "source,target\na,b\n", grb(t, "a b\n", "convert", "-", "-", "--to", "csv").stdout)
}

func TestSpyPutsRowsDownAndColumnsAcross(t *testing.T) {
	path := filepath.Join(t.TempDir(), "g.png")
	require.Zero(t, grb(t, "p sp 2 1\na 1 2 1\n", "spy", "-", "-o", path).status)
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	picture, err := png.Decode(strings.NewReader(string(data)))
	require.NoError(t, err)
	var dark []bool
	for _, at := range [][2]int{{1, 1}, {3, 1}, {1, 3}, {3, 3}} {
		red, _, _, _ := picture.At(picture.Bounds().Dx()*at[0]/4, picture.Bounds().Dy()*at[1]/4).RGBA()
		dark = append(dark, red < math.MaxUint16/2)
	}
	assert.Equal(t, []bool{false, true, false, false}, dark)
}

func TestDeviceChoice(t *testing.T) {
	assert.Regexp(t, `trace: Build +cpu`, grb(t, "", "stats", "grid:2", "--trace").stderr)
	assert.Contains(t, grb(t, "", "info").stdout, "kernel cache\t")
	if gpuProblem(cuda.Inspect()) == nil {
		t.Skip("the rest is about a missing GPU, and this machine has one")
	}
	for _, args := range [][]string{{"stats", "grid:2", "--device", "gpu"}, {"info", "--device", "gpu"}} {
		got := grb(t, "", args...)
		assert.Equal(t, result{exitFailure, "", got.stderr}, got)
		assert.Contains(t, got.stderr, "--device gpu: ")
	}
}

func TestAnInterruptedCommandSaysSo(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	assert.Equal(t, exitInterrupted, (&app{stdout: io.Discard, stderr: io.Discard}).execute(ctx, []string{"pagerank", "kron:16"}))
}

func TestProgressBarDrawsAndWipes(t *testing.T) {
	var screen strings.Builder
	bar := &progressBar{terminal: &screen, drawn: time.Now().Add(-redrawInterval)}
	bar.show("read", 1, 10)
	bar.clear()
	assert.Regexp(t, `^\rread \[### {27}\]  10%\r {42}\r$`, screen.String())
	assert.Nil(t, newProgressBar(&screen, true).terminal)
}
