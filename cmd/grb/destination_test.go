package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func contentsOf(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func TestANameThatPromisesAnotherFormatIsRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	for line, promise := range map[string]string{
		"pagerank -o x.orc": ".orc", "pagerank -o x.gexf": ".gexf", "pagerank -o x.csv.xz": ".xz", "pagerank -o x.xlsx": ".xlsx",
		"stats -o X.Avro.gz": ".avro", "msf -o x.mtx": ".mtx", "triangles --total -o x.npy": ".npy", "kcore -o x.tar.gz": ".tar",
		"pagerank -o x.zip --output-format csv": ".zip", "convert x.csv.xz": ".xz", "convert x.lz4 --to csv": ".lz4",
		"convert x.csv --write-vertices v.json": ".json", "convert x.csv --write-vertices v.txt.xz": ".xz",
	} {
		words := strings.Fields(line)
		got := grb(t, "", append([]string{words[0], "grid:2"}, words[1:]...)...)
		assert.Equal(t, exitUsage, got.status, line)
		assert.Contains(t, got.stderr, " "+promise, line)
	}
	written, err := os.ReadDir(".")
	require.NoError(t, err)
	assert.Empty(t, written)

	for _, flags := range []string{"x", "x.txt", "x.out", "run.2024", "x.db --output-format tsv"} {
		words := strings.Fields(flags)
		require.Zero(t, grb(t, "1 2\n", append([]string{"kcore", "-", "-o"}, words...)...).status, flags)
		assert.Equal(t, "vertex\tcore\n1\t1\n2\t1\n", contentsOf(t, words[0]))
	}
}

func TestConvertLeavesItsInputs(t *testing.T) {
	const edges, vertices = "source,target,note\na,b,keep me\n", "id,age\na,1\nb,2\n"
	t.Chdir(filepath.Dir(file(t, "g.csv", edges)))
	require.NoError(t, os.WriteFile("v.csv", []byte(vertices), 0o600))
	require.NoError(t, os.Link("g.csv", "linked.csv"))
	require.Zero(t, grb(t, "", "convert", "g.csv", "g.grb").status)
	for _, line := range []string{
		"g.csv g.csv", "g.csv ./g.csv --to grb", "g.csv linked.csv", "- g.csv", "g.csv v.csv --vertices v.csv",
		"g.csv x.csv --write-vertices g.csv", "g.csv x.csv --vertices v.csv --write-vertices v.csv", "g.csv x.csv --write-vertices ./x.csv",
		"g.grb g.grb --undirected", "g.grb g.grb --unweighted", "g.grb g.grb --to mtx",
	} {
		stdin, err := os.Open("g.csv")
		require.NoError(t, err)
		status := (&app{stdin: stdin, stdout: io.Discard, stderr: io.Discard}).execute(t.Context(), strings.Fields("convert "+line))
		require.NoError(t, stdin.Close())
		assert.Equal(t, []any{exitUsage, edges, vertices}, []any{status, contentsOf(t, "g.csv"), contentsOf(t, "v.csv")}, line)
	}
	before := contentsOf(t, "g.grb")
	assert.Zero(t, grb(t, "", "convert", "g.grb", "g.grb").status, "a copy loses nothing")
	assert.Equal(t, before, contentsOf(t, "g.grb"))
}

func TestTheApostropheIsAnnouncedAndCanBeLeftOff(t *testing.T) {
	const calls = "from,to\n-5,+15551234\n-5,=x\n"
	for line, want := range map[string]struct {
		text  string
		warns bool
	}{
		"bfs - --source=-5 --output-format csv":                 {"vertex,level\n-5,0\n'+15551234,1\n'=x,1\n", true},
		"bfs - --source=-5 --output-format csv --no-apostrophe": {"vertex,level\n-5,0\n+15551234,1\n=x,1\n", false},
		"bfs - --source=-5 --output-format csv --top 1":         {"vertex,level\n-5,0\n", false},
		"bfs - --source=-5":                                     {"vertex\tlevel\n-5\t0\n+15551234\t1\n=x\t1\n", false},
		"convert - - --to csv":                                  {"source,target\n-5,'+15551234\n-5,'=x\n", true},
		"convert - - --to csv --no-apostrophe":                  {"source,target\n-5,+15551234\n-5,=x\n", false},
	} {
		got := grb(t, calls, strings.Fields(line+" --quiet")...)
		assert.Equal(t, want.text, got.stdout, line)
		if want.warns {
			assert.Regexp(t, `^grb: warning: .*"\+15551234".*--no-apostrophe.*\n$`, got.stderr, line)
		} else {
			assert.Empty(t, got.stderr, line)
		}
	}
	list := filepath.Join(t.TempDir(), "v.csv")
	assert.Contains(t, grb(t, calls, "convert", "-", "-", "--to", "mtx", "--write-vertices", list).stderr, "--no-apostrophe")
	assert.Equal(t, "-5\n'+15551234\n'=x\n", contentsOf(t, list))
}
