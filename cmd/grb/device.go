package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/warpblas/warpblas/cmd/grb/internal/forecast"
	"github.com/warpblas/warpblas/cuda"
	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/internal/cluster/comm"
	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/gpu/diskcache"
	"github.com/warpblas/warpblas/internal/gpu/launch"
)

// The fixed costs of using a GPU, as measured in docs/performance.md.
const (
	openingGPU       = 300 * time.Millisecond
	usingGPU         = 250 * time.Millisecond // loading kernels, and closing
	compilingKernels = 3 * time.Second
)

// jobName returns the command's name with those of its flags that change which kernels it needs, such as "bfs --parents".
func jobName(cmd *cobra.Command) string {
	name := cmd.Name()
	for _, flag := range []string{"parents", "strong", "total", "weighted"} {
		if f := cmd.Flags().Lookup(flag); f != nil && f.Value.String() == "true" {
			name += " --" + flag
		}
	}
	return name
}

// pageRankNanoseconds is what PageRank takes for each entry on one CPU thread, the build included.
const pageRankNanoseconds = 130

// savedByGPU estimates how much sooner than the CPU a running GPU would finish.
func savedByGPU(entries, threads int, workPerEntry float64) time.Duration {
	return time.Duration(min(float64(entries)*workPerEntry*pageRankNanoseconds/float64(threads), float64(time.Hour)))
}

// startGPUIfItGains implements --device auto. It starts the GPU if that should save more time than it
// costs. Otherwise it sets r.gpuDelay, in case the estimate proves too low.
func (r *run) startGPUIfItGains(entries int) (whyNot string, err error) {
	if r.workPerEntry == 0 {
		return "", nil
	}
	cost := usingGPU
	if !hasRunOnGPU(r.job) {
		cost += compilingKernels
	}
	lo, hi := r.comm().Share(entries)
	gains, err := comm.Any(r.comm(), savedByGPU(hi-lo, r.pool().Threads, r.workPerEntry) >= openingGPU+cost)
	if gains {
		return r.explainNoGPU(r.startGPU()), nil
	} else if r.comm() == nil {
		r.gpuDelay = cost // without openingGPU, which overlaps the CPU's work
	}
	return "", err
}

// explainNoGPU returns a note for the summary line if there is no GPU, and warns if there is one that failed to start.
func (r *run) explainNoGPU(err error) (whyNot string) {
	if errors.Is(err, cuda.ErrUnavailable) {
		return " (no usable GPU: see grb info)"
	} else if err != nil {
		r.warn(fmt.Sprintf("the GPU failed to start, so the CPU does the work: %v", err))
	}
	return ""
}

// startGPU succeeds in every process of a cluster, or in none.
func (r *run) startGPU(options ...gb.Option) error {
	r.enter("start")
	device, err := r.openGPU(r.gpuOrdinal())
	if err = r.comm().Agree(err); err == nil {
		r.startOn(device, options...)
	} else if device != nil {
		err = errors.Join(err, device.Close())
	}
	return err
}

func (r *run) startOn(device *cuda.Device, options ...gb.Option) {
	backend.DeviceOf(device).(launch.Precompiler).Expect(func() []*launch.Program {
		programs, _ := forecast.Programs(r.job) // a test reads it, and without it a first run is only slower
		return programs
	})
	r.onGPU = true
	r.start("gpu, "+device.Name(), append(options, gb.WithDevice(device), gb.WithDeviceMemory(int(r.deviceMemory)))...)
}

// gpuRunKey names an empty entry in the kernel cache, which records that a job has run on a GPU and so has its kernels
// compiled. Looking for the kernels themselves needs the driver, whose start is the cost that auto tries to avoid.
func gpuRunKey(job string) []string { return []string{"grb", version(), job} }

func noteRunOnGPU(job string) {
	cache, _ := diskcache.Open() // without one, every run is a first
	_, _ = cache.Get(gpuRunKey(job), func() ([]byte, error) { return nil, nil })
}

func hasRunOnGPU(job string) bool {
	cache, _ := diskcache.Open()
	_, err := cache.Get(gpuRunKey(job), func() ([]byte, error) { return nil, errors.New("absent") })
	return err == nil
}
