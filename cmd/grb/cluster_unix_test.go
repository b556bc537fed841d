//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpblas/warpblas/internal/testing/mpitest"
)

func job(t *testing.T, script string) *exec.Cmd {
	alone := shell(t, script)
	cmd := mpitest.Command(t, 3, alone.Args...)
	cmd.Dir, cmd.Env = alone.Dir, alone.Env
	return cmd
}

func TestClusterWritesOnceWhatOneProcessDoes(t *testing.T) {
	for _, command := range []string{"bfs", "components", "stats", "triangles"} {
		args := command + " kron:9 --device cpu -q"
		if command == "bfs" {
			args += " --source 0"
		}
		want, err := shell(t, `"$0" `+args).Output()
		require.NoError(t, err)
		got, err := job(t, `exec "$0" `+args+" --cluster").Output()
		require.NoError(t, err)
		assert.Equal(t, string(want), string(got), command)
	}
}

func TestClusterKeepsTheOldOutputIfAProcessIsKilled(t *testing.T) {
	// The first process to make the folder is killed once the temporary file exists.
	cmd := job(t, `if mkdir victim; then (until ls .grb-*; do sleep 0.01; done; kill -9 $$) & fi 2>/dev/null
		exec "$0" convert kron:18 out.txt.bz2 --cluster`)
	name := filepath.Join(cmd.Dir, "out.txt.bz2")
	require.NoError(t, os.WriteFile(name, []byte("old"), 0o600))
	out, err := cmd.CombinedOutput()
	require.Error(t, err, "%s", out)
	require.Contains(t, string(out), ".grb-")
	kept, err := os.ReadFile(name)
	require.NoError(t, err)
	assert.Equal(t, "old", string(kept))
}
