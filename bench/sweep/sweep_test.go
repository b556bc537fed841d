package main

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/warpblas/warpblas/bench/internal/report"
	"github.com/warpblas/warpblas/bench/internal/suitesparse"
)

var small = options{scale: leastScale, threads: 2, runs: 1, device: onCPU, json: "-"}

func needPeer(t *testing.T) {
	t.Helper()
	t.Setenv("CC", "none") // compiling SuiteSparse's kernels would take most of a minute
	if _, err := suitesparse.Load(); err != nil && os.Getenv("WARPBLAS_REQUIRE_SUITESPARSE") == "" {
		t.Skip(err)
	}
}

func TestEveryRowAgreesAndLossesComeFirst(t *testing.T) {
	needPeer(t)
	var out bytes.Buffer
	require.NoError(t, run(small, &out))
	var got report.Report
	require.NoError(t, json.Unmarshal(out.Bytes(), &got))
	require.Len(t, got.Rows, len(allRows(leastScale))+1)
	var ratios []float64
	for _, r := range got.Rows[:len(got.Rows)-1] {
		ratios = append(ratios, r.Ratio)
	}
	require.Positive(t, ratios[0])
	require.True(t, slices.IsSorted(ratios))
}

func TestWrongResultFailsItsRow(t *testing.T) {
	needPeer(t)
	s, err := open(small)
	require.NoError(t, err)
	defer func() { require.NoError(t, s.close()) }()
	r := allRows(leastScale)[0]
	wrong := *r.operation
	wrong.ours = func(o *ours) error { return o.to.Set(o.a) }
	r.operation = &wrong
	require.Contains(t, s.measure(r).Error, "values are not")
}

func TestBadOptionsAreNamed(t *testing.T) {
	for message, o := range map[string]options{
		"no row matches": {runs: 1, threads: 1, scale: leastScale, filter: "nothing"},
		"-runs":          {},
		"-threads":       {runs: 1},
		"-scale":         {runs: 1, threads: 1},
	} {
		require.ErrorContains(t, run(o, io.Discard), message)
	}
}
