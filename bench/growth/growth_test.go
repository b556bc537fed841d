package main

import (
	"bytes"
	"encoding/json"
	"io"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/warpblas/warpblas/bench/internal/report"
)

func TestEveryRowPassesItsCheckAtEachScale(t *testing.T) {
	for _, family := range []string{"kron", "urand", "grid"} {
		var out bytes.Buffer
		require.NoError(t, run(options{family: family, from: 10, to: 11, device: onCPU, threads: 2, runs: 1, json: "-"}, &out, io.Discard))
		var got report.Report
		require.NoError(t, json.Unmarshal(out.Bytes(), &got))
		require.Len(t, got.Rows, 2*(1+len(works)))
		for k := 0; k < len(got.Rows); k += 2 {
			require.InDelta(t, 2, float64(got.Rows[k+1].Entries)/float64(got.Rows[k].Entries), 0.25, got.Rows[k].Name)
			require.Positive(t, got.Rows[k].FirstCall)
		}
	}
}

func TestEveryAlgorithmPassesItsCheckOnEveryShape(t *testing.T) {
	var out bytes.Buffer
	require.NoError(t, run(options{family: "kron", from: 10, shapes: 100, device: onCPU, threads: 2, runs: 1, json: "-"}, &out, io.Discard))
	var got report.Report
	require.NoError(t, json.Unmarshal(out.Bytes(), &got))
	require.Len(t, got.Rows, len(shapes)*len(algorithms))
}

func TestBadOptionsAreNamed(t *testing.T) {
	for message, o := range map[string]options{
		"-family": {family: "ring"},
		"-to":     {family: "kron", from: 19, to: mostScale + 1},
		"-runs":   {family: "kron", from: 19},
	} {
		require.ErrorContains(t, run(o, io.Discard, io.Discard), message)
	}
}
