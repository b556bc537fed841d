package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheCheckedInOperatorsAreCurrent(t *testing.T) {
	for _, folder := range []string{"internal/sample", "../../examples/graphs/predecessors", "../../examples/graphs/independent"} {
		text, err := generate(folder)
		require.NoError(t, err)
		old, err := os.ReadFile(filepath.Join(folder, "operators_grb.go"))
		require.NoError(t, err)
		assert.True(t, string(old) == string(text), "run go generate in %s", folder)
	}
}

func TestAnythingElseIsRefusedAtItsLine(t *testing.T) {
	for line, want := range map[string]string{
		"return global":                                "global is neither",
		"return f(x)":                                  "calls itself",
		"return int(rand.Int32())":                     "cannot run on a GPU",
		"for x > 0 { x-- }":                            "must be bounded",
		"for k := 0; k < x; k++ { x++ }":               "changes its counter or its limit",
		"for k := 0; k < 9; k-- { x++ }":               "must be bounded",
		"p := &x; x = *p":                              "not supported",
		`s := "a"; x = len(s)`:                         "string is not supported",
		"x = []int{1}[0]":                              "not supported",
		"x = func() int { return 1 }()":                "not supported",
		"panic(1)":                                     "not supported",
		"switch { case x > 0: fallthrough; default: }": "fallthrough is not supported",
		"x = int(real(complex(float64(x), 1)))":        "not supported",
		"x = undefined":                                "undefined",
		"//grb:operator":                               "right above a function",
	} {
		folder := t.TempDir()
		text := "package p\nimport \"math/rand/v2\"\nvar global, _ = fOp, rand.Int()\n//grb:operator\nfunc f(x int) int {\n" + line + "\nreturn x\n}\n"
		require.NoError(t, os.WriteFile(filepath.Join(folder, "p.go"), []byte(text), 0o600))
		err := run(folder, "out.go")
		require.ErrorContains(t, err, want, line)
		assert.ErrorContains(t, err, "p.go:6:", line)
		assert.NoFileExists(t, filepath.Join(folder, "out.go"))
		assert.ErrorContains(t, run(folder, "p.go"), "would be lost")
	}
}
