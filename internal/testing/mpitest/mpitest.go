// Package mpitest runs a test in every process of an MPI job, by starting the test binary again under a launcher.
package mpitest

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/warpblas/warpblas/cluster"
)

// Variable holds the launcher's command line up to -n. Its flags must keep the job on loopback.
const Variable = "WARPBLAS_TEST_MPIEXEC"

// inJob is set in the processes that Run starts.
const inJob = "WARPBLAS_TEST_IN_JOB"

// Command returns the command that runs a program in n processes, or skips t and says why.
func Command(t *testing.T, n int, program ...string) *exec.Cmd {
	t.Helper()
	launcher := strings.Fields(os.Getenv(Variable))
	if len(launcher) == 0 {
		t.Skipf("it needs MPI: set %s to a launcher, such as \"mpiexec -hosts 127.0.0.1 -iface lo\"", Variable)
	}
	return exec.CommandContext(t.Context(), launcher[0], slices.Concat(launcher[1:], []string{"-n", strconv.Itoa(n)}, program)...)
}

// Run makes a subtest for each size of job. All processes must make the same calls, so body may neither run in parallel nor range over a map.
func Run(t *testing.T, sizes []int, body func(*testing.T, *cluster.Cluster)) {
	t.Helper()
	for _, n := range sizes {
		t.Run(fmt.Sprint(n), func(t *testing.T) {
			if os.Getenv(inJob) != "" {
				body(t, join(t))
				return
			}
			pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
			job := Command(t, n, append(slices.Clone(os.Args), "-test.run", pattern, "-test.testlogfile=", "-test.count=1", "-test.v=false")...)
			job.Env = append(os.Environ(), inJob+"=1")
			out, err := job.CombinedOutput()
			require.NoError(t, err, "%s", out)
			if reason := regexp.MustCompile(`(?m)^` + skipped + `.*`).Find(out); reason != nil {
				t.Skipf("%s", reason)
			}
			require.Equal(t, n, strings.Count(string(out), finished), "%s", out)
		})
	}
}

// What a process prints last.
const (
	finished = "this process has run the test"
	skipped  = "the job has skipped the test"
)

func join(t *testing.T) *cluster.Cluster {
	c, err := cluster.Open()
	require.NoError(t, err)
	// NCCL lets processes share a card only if it takes them for different hosts.
	t.Setenv("NCCL_HOSTID", fmt.Sprint("process", c.Rank()))
	t.Setenv("NCCL_SOCKET_IFNAME", "lo")
	t.Setenv("NCCL_IB_DISABLE", "1")
	t.Cleanup(func() {
		require.NoError(t, c.Close())
		if t.Skipped() {
			fmt.Println(skipped + ", for want of a GPU")
		} else {
			fmt.Println(finished)
		}
	})
	return c
}
