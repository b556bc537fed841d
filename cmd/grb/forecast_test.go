package main

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpblas/warpblas/cmd/grb/internal/forecast"
	"github.com/warpblas/warpblas/cuda"
	"github.com/warpblas/warpblas/internal/gpu/gpuapi"
	"github.com/warpblas/warpblas/internal/gpu/launch"
	"github.com/warpblas/warpblas/internal/testing/gputest/choose"
	"github.com/warpblas/warpblas/internal/testing/simulator"
	"github.com/warpblas/warpblas/kernels"
)

var rewriteForecast = flag.Bool("forecast", false, "write the record of each job's GPU programs anew")

// jobs has the further flags that each job needs in order to run.
var jobs = map[string]string{
	"bfs": "--source 1", "bfs --parents": "--source 1", "sssp": "--source 1", "sssp --parents": "--source 1",
	"pagerank": "--tol 0.01", "pagerank --weighted": "--tol 0.01", "components": "", "components --strong": "",
	"triangles": "", "triangles --total": "", "lcc": "", "kcore": "", "ktruss": "--k 4", "labelprop": "--iterations 2",
	"betweenness": "--samples 2", "msf": "",
	"degree": "", "betweenness --weighted": "--samples 2", "closeness": "--samples 4", "communities": "", "eigenvector": "--tol 0.01",
	"hits": "--tol 0.01", "katz": "--alpha 0.001 --tol 0.01", "similarity": "", "walks": "--length 2",
}

// programLog notes the programs that pass through a compiler.
type programLog struct {
	gpuapi.Compiler
	programs []launch.Program
}

func (l *programLog) Compile(name, source string) ([]byte, error) {
	_, rest, _ := strings.Cut(source, launch.DefinitionsOrigin)
	definitions, _, _ := strings.Cut(rest, fmt.Sprintf("#line 1 %q\n", name))
	p := launch.Program{Template: name, Definitions: definitions}
	if kernels.Source(p) != source {
		return nil, fmt.Errorf("the definitions of %s were not found in its source", name)
	}
	if !slices.Contains(l.programs, p) {
		l.programs = append(l.programs, p)
	}
	return l.Compiler.Compile(name, source)
}

func (l *programLog) open(int) (*cuda.Device, error) {
	driver, compiler, err := simulator.Open()
	if err != nil {
		return nil, err
	}
	l.Compiler = compiler
	device, err := gpuapi.NewDevice(driver, l)
	if err != nil {
		return nil, err
	}
	return device.(*cuda.Device), nil
}

// skewedArcs returns a directed edge list with weights, sinks and a few busy vertices.
func skewedArcs() string {
	const vertices, arcs = 1500, 9000
	random := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	for range arcs {
		fmt.Fprintln(&text, random.IntN(1+random.IntN(1+random.IntN(vertices))), random.IntN(1+random.IntN(vertices)), 1+random.IntN(9))
	}
	return text.String()
}

func programsOf(t *testing.T, job string) []launch.Program {
	var log programLog
	for _, graph := range []string{"kron:10", "-", "grid:24"} {
		var stderr strings.Builder
		a := &app{stdin: strings.NewReader(skewedArcs()), stdout: &bytes.Buffer{}, stderr: &stderr, openGPU: log.open}
		require.Zero(t, a.execute(t.Context(), strings.Fields(job+" "+graph+" --device gpu "+jobs[job])), &stderr)
	}
	// A sort takes as long to compile as ten other programs, so it must not start last.
	isSort := func(p launch.Program) bool { return p.Template == "sort_sweep.cu" }
	others := slices.DeleteFunc(slices.Clone(log.programs), isSort)
	return append(slices.DeleteFunc(log.programs, func(p launch.Program) bool { return !isSort(p) }), others...)
}

func TestForecastHoldsWhatEachJobCompiles(t *testing.T) {
	if !choose.Simulated() {
		t.Skipf("needs %s=simulator", choose.Variable)
	}
	var mu sync.Mutex
	found := map[string][]launch.Program{}
	t.Run("jobs", func(t *testing.T) {
		for job := range jobs {
			t.Run(job, func(t *testing.T) {
				t.Parallel()
				programs := programsOf(t, job)
				if !*rewriteForecast {
					recorded, err := forecast.Programs(job)
					assert.NoError(t, err)
					same := func(a *launch.Program, b launch.Program) bool { return *a == b }
					assert.True(t, slices.EqualFunc(recorded, programs, same), "its programs have changed: run make forecast")
				}
				mu.Lock()
				defer mu.Unlock()
				found[job] = programs
			})
		}
	})
	if *rewriteForecast && !t.Failed() {
		require.NoError(t, os.WriteFile("internal/forecast/programs.txt", []byte(forecast.Format(found)), 0o600))
	}
}

func TestEveryAlgorithmHasAForecast(t *testing.T) {
	for _, cmd := range algorithmCommands(&app{}) {
		assert.Contains(t, jobs, jobName(cmd))
	}
	for job := range jobs {
		cmd, flags, err := (&app{}).rootCommand().Find(strings.Fields(job))
		require.NoError(t, err)
		require.NoError(t, cmd.ParseFlags(flags))
		assert.Equal(t, job, jobName(cmd))
		recorded, err := forecast.Programs(job)
		require.NoError(t, err, "run make forecast")
		assert.NotEmpty(t, recorded, job)
	}
}
