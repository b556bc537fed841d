package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSubgraphsKeepLabelsAndWeights(t *testing.T) {
	for flags, want := range map[string]string{
		"--around b":                     "b c 2",
		"--around c --around y":          "c a 4|c d 0.5|y z 3",
		"--around d --reverse --depth 2": "b c 2|c d 0.5",
		"--keep " + file(t, "list.csv", "\ufeffid\r\nc\r\na\r\nc\r\nz\r\n"): "c a 4",
	} {
		snapshot := filepath.Join(t.TempDir(), "part.grb")
		got := onKite(t, "subgraph --check "+flags+" -o "+snapshot)
		require.Zero(t, got.status, got.stderr)
		got = grb(t, "", "convert", snapshot, "-", "--to", "tsv")
		assert.Equal(t, strings.NewReplacer(" ", "\t", "|", "\n").Replace("source target weight|"+want+"|"), got.stdout, flags)
	}
}

func TestSubgraphOfTheNumbersAmongNames(t *testing.T) {
	snapshot := filepath.Join(t.TempDir(), "part.grb")
	require.Zero(t, grb(t, "", "subgraph", file(t, "g.txt", "7 10\n10 x\n-2 7\n"), "--around", "-2", "--depth", "2", "-o", snapshot).status)
	assert.Equal(t, "vertex\tlevel\n7\t0\n10\t1\n", grb(t, "", "bfs", snapshot, "--source", "7").stdout)
}

func TestSubgraphAndWalksNameMistakes(t *testing.T) {
	list, out := file(t, "list.txt", "a\nq\n"), " -o "+filepath.Join(t.TempDir(), "part.csv")
	for line, cause := range map[string]string{
		"subgraph --around a":                     "needs --output",
		"subgraph" + out:                          "either --around",
		"subgraph --depth 2 --keep " + list + out: "either --around",
		"subgraph --keep " + list + out:           `no vertex "q"`,
		"subgraph --keep " + list + " -o " + list: "would replace",
		"walks": "needs --length",
		"walks --length 99999 --walks 999999999999": "the limit is",
	} {
		got := onKite(t, line)
		assert.NotZero(t, got.status, line)
		assert.Contains(t, got.stderr, cause, line)
	}
}
