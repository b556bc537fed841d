package main

import (
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// checkedOnKite asserts that each command line passes --check and prints its table, which is written with spaces and bars.
func checkedOnKite(t *testing.T, tables map[string]string) {
	for line, want := range tables {
		got := onKite(t, line+" --check")
		assert.Equal(t, 0, got.status, "%s: %s", line, got.stderr)
		assert.Equal(t, strings.NewReplacer(" ", "\t", "|", "\n").Replace(want)+"\n", got.stdout, line)
		assert.Contains(t, got.stderr, "check passed", line)
	}
}

func TestSizesListTheLargestGroupsFirst(t *testing.T) {
	checkedOnKite(t, map[string]string{
		"components --sizes":                  "component size|a 4|y 2",
		"components --sizes --strong --top 3": "component size|a 3|d 1|y 1",
		"labelprop --sizes --iterations 1":    "label size|a 2|b 1|c 1|y 1|z 1",
	})
	assert.Equal(t, "component\tsize\n3\t3\n1\t2\n", grb(t, "1 2\n3 4\n4 5\n", "components", "-", "--sizes").stdout)
	assert.Equal(t, "component\tsize\n", grb(t, "from,to\n", "components", "-", "--sizes").stdout)
}

func TestDegree(t *testing.T) {
	checkedOnKite(t, map[string]string{
		"degree":                      "vertex out in|a 1 1|b 1 1|c 2 1|d 0 1|y 1 0|z 0 1",
		"degree --undirected --top 1": "vertex out in|c 3 3",
		"degree --weighted":           "vertex out in|a 1 4|b 2 1|c 4.5 2|d 0 0.5|y 3 0|z 0 3",
	})
	const loopAndIsolated = "p sp 2 1\na 1 1 7\n"
	assert.Equal(t, "vertex\tout\tin\n1\t1\t1\n2\t0\t0\n", grb(t, loopAndIsolated, "degree", "-", "--check").stdout)
	assert.Equal(t, "vertex\tout\tin\n", grb(t, "from,to\n", "degree", "-", "--check").stdout)
}

func TestARepeatedVertexFlagKeepsCommasAndOrder(t *testing.T) {
	var names repeated
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.Var(&names, "source", "")
	require.NoError(t, flags.Parse([]string{"--source", "Smith, J", "--source=a"}))
	assert.Equal(t, repeated{"Smith, J", "a"}, names)
}
