package main

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/warpblas/warpblas/bench/internal/check"
	"github.com/warpblas/warpblas/bench/internal/host"
	"github.com/warpblas/warpblas/bench/internal/report"
	gb "github.com/warpblas/warpblas/graphblas"
	sr "github.com/warpblas/warpblas/semiring"
)

var smallOnCPU = options{runs: 1, shrink: mostShrink, device: onCPU, alone: true, json: "-"}

func TestEveryRowPassesItsCheckOnTheCPU(t *testing.T) {
	var out bytes.Buffer
	require.NoError(t, run(smallOnCPU, &out, io.Discard))
	var got report.Report
	require.NoError(t, json.Unmarshal(out.Bytes(), &got))
	for _, r := range allRows(mostShrink) {
		k := slices.IndexFunc(got.Rows, func(line report.Result) bool { return line.Name == r.name() })
		require.GreaterOrEqual(t, k, 0, r.name())
		require.Positive(t, got.Rows[k].FirstCall, r.name())
		require.False(t, got.Rows[k].Recorded, "a recorded time does not hold at another size")
	}
}

func TestBadOptionsAreNamed(t *testing.T) {
	for message, o := range map[string]options{
		"no row matches": {runs: 1, filter: "nothing"},
		"-rows":          {runs: 1, filter: "("},
		"-runs":          {},
		"-shrink":        {runs: 1, shrink: mostShrink + 1},
		"-alone":         {runs: 1, device: 1},
		"make -C bench":  {runs: 1, filter: "^sum", library: t.TempDir() + "/libpeers.so"},
	} {
		require.ErrorContains(t, run(o, io.Discard, io.Discard), message)
	}
}

func TestChecksFindOneWrongValue(t *testing.T) {
	s, err := open(smallOnCPU, nil, io.Discard)
	require.NoError(t, err)
	g, err := s.graph("grid:4")
	require.NoError(t, err)
	// spoiling requires that check passes, and fails after spoil.
	spoiling := func(name string, confirm func() error, spoil func()) {
		require.NoError(t, confirm(), name)
		spoil()
		require.Error(t, confirm(), name)
	}

	c := gb.NewMatrix[float32](s.eng, g.Vertices(), g.Vertices())
	require.NoError(t, c.Set(gb.MxM(sr.PlusTimes, g.Matrix, g.Matrix)))
	square, err := check.Exported(c)
	require.NoError(t, err)
	spoiling("square", func() error { return check.Square(g, square) }, func() { square.Values[9]++ })

	keys, sorted, from := []uint64{5, 2, 5}, []uint64{2, 5, 5}, []int{1, 0, 2}
	spoiling("stability", func() error { return checkSortedPairs(keys, sorted, from) }, func() { from[1], from[2] = 2, 0 })
	narrow := []uint32{2, 5, 5}
	spoiling("keys", func() error { return checkSortedKeys([]uint32{5, 2, 5}, narrow) }, func() { narrow[1] = 2 })

	levels := host.Tabulate(g.Vertices(), func(v int) float32 { return float32(v/4 + v%4) })
	spoiling("levels", func() error { return check.Distances(g, 0, func(int) float32 { return 1 }, levels) }, func() { levels[15]++ })
	labels := make([]int, g.Vertices())
	spoiling("components", func() error { return check.Components(g, labels) }, func() { labels[7] = 7 })

	line, chosen := nearestSearch{points: 1, centres: 2, width: 1, k: 1, x: &tensor{values: []float32{0}}, c: &tensor{values: []float32{1, 2}}}, []int{0}
	distances := []float32{1}
	spoiling("nearest", func() error { return line.check(chosen, distances) }, func() { chosen[0], distances[0] = 1, 4 })
	sample := newSample(2, 1, 1, func(i, _ int) (float64, bool) { return float64(i + 1), true })
	x, err := gb.FullMatrix(s.eng, 2, 1, []float32{1, 2})
	require.NoError(t, err)
	spoiling("sample", func() error { return sample.check(x) }, func() { require.NoError(t, x.Remove(1, 0)) })
	theirs := []float32{1, 2}
	spoiling("peer's sample", func() error { return sample.checkFlat(theirs) }, func() { theirs[1] += 0.001 })
	spoiling("download", s.requireNoDownload, func() { s.events = []gb.Event{{Op: "download", Bytes: 64}} })

	require.Error(t, check.Transpose(g, check.Sparse[int]{Offsets: g.Offsets, Columns: host.Converted[int](g.Columns), Values: g.Values}))
	require.Error(t, checkSortedRows(g, g.Values, g.Columns))
}

func TestOwnGraphFile(t *testing.T) {
	o := smallOnCPU
	o.graph = filepath.Join(t.TempDir(), "own.txt")
	require.ErrorContains(t, run(o, io.Discard, io.Discard), "own.txt")
	require.NoError(t, os.WriteFile(o.graph, []byte("a b -0.5\nb c 2\nc a 0\nc c 1\nd e 7\n"), 0o600))
	var out bytes.Buffer
	require.NoError(t, run(o, &out, io.Discard))
	var got report.Report
	require.NoError(t, json.Unmarshal(out.Bytes(), &got))
	require.Len(t, got.Rows, 28)
	for _, line := range got.Rows {
		require.Contains(t, line.Name, "/own.txt")
		require.Positive(t, line.FirstCall, line.Name)
		require.Zero(t, line.Bar, "the bars are for the standard graphs")
	}
}

func TestVerdictsAndMeans(t *testing.T) {
	var p results
	r := row{work: "transpose", meanBar: 1}
	for _, ms := range []float64{0.25, 1, 0.5} {
		p.add(r, report.Result{Time: ms, PeerTime: 1, Bar: 2})
	}
	p.add(row{}, report.Result{Time: 1, PeerTime: 9, Bar: 1, Workspace: 3, PeerWorkspace: 8, WorkspaceShare: 0.25})
	require.NoError(t, p.Failure())
	p.add(row{}, report.Result{Name: "sum", Time: 1, PeerTime: 9, Bar: 1, Error: "wrong"})
	require.EqualError(t, p.Failure(), "sum: wrong")

	verdicts := host.Tabulate(len(p.Rows), func(k int) string { return p.Rows[k].Verdict })
	require.Equal(t, []string{"met", "MISSED", "met", "met", "MISSED (workspace)", "FAILED"}, verdicts)
	require.InDelta(t, 2, p.Rows[3].Ratio, 1e-9)
}
