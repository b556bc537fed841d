package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/warpblas/warpblas/bench/internal/report"
	"github.com/warpblas/warpblas/bench/internal/suitesparse"
)

var small = options{runs: 1, scale: leastScale, threads: 2, gonum: true, json: "-"}

func results(t *testing.T, o options) []report.Result {
	t.Helper()
	if _, err := suitesparse.Load(); err != nil && !o.alone && os.Getenv("WARPBLAS_REQUIRE_SUITESPARSE") == "" {
		t.Skip(err)
	}
	var out bytes.Buffer
	require.NoError(t, run(o, &out, io.Discard))
	var got report.Report
	require.NoError(t, json.Unmarshal(out.Bytes(), &got))
	return got.Rows
}

func TestEveryLibraryPassesEveryCheck(t *testing.T) {
	t.Setenv("CC", "none") // compiling SuiteSparse's kernels would take most of a minute
	rows := results(t, small)
	require.Len(t, rows, len(allRows(leastScale, ""))+3)
	for _, r := range rows {
		if strings.HasPrefix(r.Name, "mean") {
			continue
		}
		require.Positive(t, r.FirstCall, r.Name)
		require.Positive(t, r.PeerFirstCall, r.Name)
		require.NotEqual(t, r.GonumTime > 0, r.NoGonum != "", r.Name)
	}
}

func TestMeanIsJudgedOnlyWhenWhole(t *testing.T) {
	rows := allRows(leastScale, "")
	timed := slices.Repeat([]report.Result{{Time: 1, PeerTime: 1}}, len(rows))
	timed[0].Time, timed[len(rows)-1].PeerTime = 8, 100
	mean := (&session{}).tabulate(rows, timed).Rows[common.size()]
	require.InDelta(t, math.Pow(8, -1.0/33), mean.Ratio, 1e-9)
	require.Equal(t, "MISSED", mean.Verdict)

	part := (&session{}).tabulate(rows[:3], timed[:3]).Rows[3]
	require.InDelta(t, 0.5, part.Ratio, 1e-9)
	require.Empty(t, part.Verdict)
}

func TestOwnGraphAlone(t *testing.T) {
	o := small
	o.alone, o.graph = true, filepath.Join(t.TempDir(), "own.txt")
	require.NoError(t, os.WriteFile(o.graph, []byte("1 1\n"), 0o600))
	require.ErrorContains(t, run(o, io.Discard, io.Discard), "no edge between two vertices")

	// The square of this star has more terms than the limit.
	var star strings.Builder
	for leaf := range 50_000 {
		fmt.Fprintln(&star, "hub", leaf)
	}
	require.NoError(t, os.WriteFile(o.graph, []byte(star.String()), 0o600))
	o.filter = "^(mxm|bfs)/"
	rows := results(t, o)
	require.Len(t, rows, 2)
	require.Contains(t, rows[0].Skipped, "terms")
	require.Positive(t, rows[1].Time)
}

func TestWrongResultFailsItsRow(t *testing.T) {
	o := small
	o.alone = true
	s, err := open(o, io.Discard)
	require.NoError(t, err)
	idle := func(in *input) (contest, error) {
		c, err := rowSums(in)
		c.ours.run = func(int) error { return nil }
		return c, err
	}
	rows := []row{{work{work: "idle", prepare: idle}, "grid:4"}}
	require.ErrorContains(t, s.tabulate(rows, s.measureAll(rows)).Failure(), "idle/grid:4: the presence")
}

func TestBadOptionsAreNamed(t *testing.T) {
	for message, o := range map[string]options{
		"no row matches": {runs: 1, threads: 1, scale: leastScale, filter: "nothing"},
		"-runs":          {},
		"-threads":       {runs: 1},
		"-scale":         {runs: 1, threads: 1},
		"absent.mtx":     {runs: 1, threads: 1, scale: leastScale, alone: true, graph: "absent.mtx"},
	} {
		require.ErrorContains(t, run(o, io.Discard, io.Discard), message)
	}
}
