package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpblas/warpblas/algo"
	"github.com/warpblas/warpblas/cuda"
	"github.com/warpblas/warpblas/internal/gpu/diskcache"
	"github.com/warpblas/warpblas/internal/testing/gputest"
)

func TestAutoWeighsTheWorkAgainstTheStart(t *testing.T) {
	t.Setenv(diskcache.Variable, t.TempDir()+"/kernels")
	triesGPU := func(entries int) (tried bool) {
		open := func(int) (*cuda.Device, error) {
			tried = true
			return nil, cuda.ErrUnavailable
		}
		r := &run{app: &app{openGPU: open}, settings: &settings{}, ctx: t.Context(), job: "pagerank", workPerEntry: 1, bar: &progressBar{}}
		r.read.Threads = 16
		_, err := r.startGPUIfItGains(entries)
		assert.NoError(t, err)
		assert.Equal(t, tried, r.gpuDelay == 0, "a GPU stands by unless it has been tried")
		return tried
	}
	assert.Equal(t, []bool{false, false, true}, []bool{triesGPU(1e6), triesGPU(128e6), triesGPU(2e9)}, "before any run on a GPU")
	noteRunOnGPU("bfs")
	assert.False(t, triesGPU(128e6), "after another job's")
	noteRunOnGPU("pagerank")
	assert.Equal(t, []bool{false, true}, []bool{triesGPU(1e6), triesGPU(128e6)})
}

// slowSearch runs a search that is held up the first time, until it is cancelled or a while after the GPU was asked for.
func slowSearch(t *testing.T, open func() (*cuda.Device, error)) result {
	noteRunOnGPU("bfs")
	asked, calls, search := make(chan struct{}), 0, breadthFirst
	defer func() { breadthFirst = search }()
	breadthFirst = func(ctx context.Context, g *algo.Graph[bool], source []int, opts algo.SearchOptions) (algo.Search, error) {
		if calls++; calls == 1 {
			<-asked
			select {
			case <-ctx.Done():
			case <-time.After(300 * time.Millisecond):
			}
		}
		return search(ctx, g, source, opts)
	}
	var stdout, stderr strings.Builder
	a := &app{stdout: &stdout, stderr: &stderr, openGPU: func(int) (*cuda.Device, error) {
		defer close(asked)
		return open()
	}}
	return result{a.execute(t.Context(), []string{"bfs", "grid:9", "--source", "0", "--check"}), stdout.String(), stderr.String()}
}

func TestLongWorkMovesToTheGPU(t *testing.T) {
	device := gputest.Open(t)
	got := slowSearch(t, func() (*cuda.Device, error) { return device, nil })
	require.Zero(t, got.status, got.stderr)
	assert.Equal(t, grb(t, "", "bfs", "grid:9", "--source", "0").stdout, got.stdout)
	assert.Regexp(t, `grb: gpu, .*begun on the cpu .* compute`, got.stderr)
}

func TestLongWorkGoesOnWithoutAGPU(t *testing.T) {
	t.Setenv(diskcache.Variable, t.TempDir()+"/kernels")
	for failure, message := range map[error]string{
		fmt.Errorf("%w: none here", cuda.ErrUnavailable): "threads (no usable GPU",
		errors.New("on fire"):                            "the CPU does the work: on fire",
	} {
		got := slowSearch(t, func() (*cuda.Device, error) { return nil, failure })
		require.Zero(t, got.status, got.stderr)
		assert.Equal(t, 1+9*9, strings.Count(got.stdout, "\n"))
		assert.Contains(t, got.stderr, message)
	}
}

func TestSizes(t *testing.T) {
	for text, want := range map[string]byteSize{
		"4096": 4096, "7B": 7, "2k": 2048, "512M": 512 << 20, "512Mi": 512 << 20, "4GiB": 4 << 30, "1.5 gb": 1.5e9, ".5T": 1 << 39,
	} {
		var size byteSize
		require.NoError(t, size.Set(text))
		assert.Equal(t, want, size, text)
	}
	for _, text := range []string{"", "0", "0.1", "-1G", "G", "1,5G", "50%", "4 gigs", "nan", "9999999999T"} {
		got := grb(t, "", "stats", "grid:2", "--device-memory", text)
		assert.Equal(t, exitUsage, got.status, text)
		assert.Contains(t, got.stderr, "--device-memory")
	}
	assert.Contains(t, grb(t, "", "info", "--device-memory", "1K").stdout, "device memory\tat most 1024 bytes\n")
}

func TestDeviceMemoryBoundsTheGPU(t *testing.T) {
	within := func(size string) result {
		device := gputest.Open(t)
		var stdout, stderr strings.Builder
		a := &app{stdout: &stdout, stderr: &stderr, openGPU: func(int) (*cuda.Device, error) { return device, nil }}
		return result{a.execute(t.Context(), []string{"bfs", "grid:24", "--source", "0", "--device", "gpu", "--device-memory", size}), stdout.String(), stderr.String()}
	}
	enough, little := within("64M"), within("1K")
	assert.Equal(t, grb(t, "", "bfs", "grid:24", "--source", "0").stdout, enough.stdout, enough.stderr)
	assert.Equal(t, exitFailure, little.status)
	assert.Regexp(t, "memory.*--device-memory", little.stderr)
}
