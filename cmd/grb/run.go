package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/graphio"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/host/hostmem"
	"github.com/warpblas/warpblas/internal/host/parallel"
	sr "github.com/warpblas/warpblas/semiring"
)

// run is the state of one command while it executes.
type run struct {
	*app
	*settings
	ctx  context.Context
	job  string
	args []string
	// workPerEntry is how much work the command does for each entry, with PageRank as 1.
	// Set before loading, it guides --device auto; 0 keeps the command on the CPU.
	workPerEntry float64
	// gpuDelay is how long the CPU may compute before a GPU is opened to take over, or 0 if none will.
	gpuDelay time.Duration
	standby  *standby

	engine *gb.Engine
	onGPU  bool
	where  string
	bar    *progressBar

	labels     *graphio.Labels
	writeGraph func(io.Writer, graphio.WriteOptions) error
	// byNormalName finds the labels that are not integers by their normal form in Unicode. It is made when first needed.
	byNormalName map[string]int

	phase      string
	phaseStart time.Time
	timings    []string
}

func (a *app) perform(ctx context.Context, s *settings, job string, args []string, body func(*run) error) error {
	r := &run{app: a, settings: s, ctx: ctx, job: job, args: args, workPerEntry: 1, bar: newProgressBar(a.stderr, !s.quiet && !s.trace)}
	err := r.checkOutput(s.outputFile)
	if err == nil {
		err = body(r)
	}
	if errors.Is(err, gb.ErrOutOfMemory) && r.onGPU && s.deviceMemory > 0 {
		err = fmt.Errorf("%w; --device-memory allows %d bytes", err, s.deviceMemory)
	}
	err = a.comm().Agree(err)
	r.enter("")
	if r.engine != nil {
		if closeErr := r.engine.Close(); err == nil {
			err = closeErr
		}
	}
	if err == nil && r.onGPU {
		noteRunOnGPU(job)
	}
	if err == nil && !s.quiet {
		r.notef("%s; %s", r.where, strings.Join(r.timings, ", "))
	}
	return err
}

func (r *run) pool() parallel.Pool { return parallel.New(r.ctx, r.read.Threads) }

// enter ends the current phase, and starts the named one.
func (r *run) enter(phase string) {
	r.standby.cancel() // a GPU may take over only during the compute phase
	if r.phase != "" {
		r.timings = append(r.timings, fmt.Sprintf("%s %.3f s", r.phase, time.Since(r.phaseStart).Seconds()))
	}
	r.bar.clear()
	r.phase, r.phaseStart = phase, time.Now()
}

// progress shows how far the current phase is. total is 0 if unknown.
func (r *run) progress(done, total int) { r.bar.show(r.phase, done, total) }

func (r *run) notef(format string, args ...any) {
	r.bar.clear()
	r.sayf(format, args...)
}

func (r *run) warn(message string) { r.notef("warning: %s", message) }

// open reads the graph and starts the engine that suits it.
func (r *run) open() (*graphio.Contents, error) {
	if err := r.beginReading(); err != nil {
		return nil, err
	}
	contents, err := r.readInput(r.args[0])
	if err == nil {
		err = r.beginBuilding(contents.Entries)
	}
	return contents, err
}

// beginReading first starts a GPU that was asked for, so that its absence does not show only after a long read.
func (r *run) beginReading() error {
	if r.device == "gpu" {
		if err := r.startGPU(gb.WithoutFallback()); err != nil {
			return fmt.Errorf("--device gpu: %w", err)
		}
	}
	r.enter("read")
	return nil
}

func (r *run) readInput(arg string) (*graphio.Contents, error) {
	opts := r.read
	opts.Warn, opts.Progress = r.warn, r.progress
	if arg == "-" {
		return graphio.Read(r.ctx, r.stdin, inputName(arg), opts)
	}
	if r.parts != nil {
		return graphio.OpenAll(r.ctx, r.parts, opts)
	}
	return graphio.Open(r.ctx, arg, opts)
}

// inputName is what messages call an argument.
func inputName(arg string) string {
	if arg == "-" {
		return "standard input"
	}
	return arg
}

// beginBuilding starts the engine that suits r.workPerEntry on that many entries, unless one is running.
func (r *run) beginBuilding(entries int) (err error) {
	whyNoGPU := ""
	if r.device == "auto" {
		if whyNoGPU, err = r.startGPUIfItGains(entries); err != nil {
			return err
		}
	}
	if r.engine == nil {
		r.start(fmt.Sprintf("cpu, %d threads%s", r.pool().Threads, whyNoGPU))
	}
	r.enter("build")
	return nil
}

func (r *run) start(where string, options ...gb.Option) {
	if r.trace {
		options = append(options, gb.WithTrace(r.logEvent))
	}
	if r.cluster != nil {
		where = fmt.Sprintf("%d processes, each with %s", r.cluster.Size(), where)
	}
	r.where, r.engine = where, gb.NewEngine(append(options, gb.WithThreads(r.read.Threads), gb.WithCluster(r.cluster))...)
}

func (r *run) logEvent(e gb.Event) {
	detail := e.Method
	if e.Messages > 0 {
		detail = fmt.Sprintf("%s: %d bytes in %d messages", e.Method, e.Bytes, e.Messages)
	} else if e.Bytes > 0 {
		detail = fmt.Sprintf("%d bytes", e.Bytes)
	}
	if e.Reason != "" {
		detail += " (on the CPU: " + e.Reason + ")"
	}
	r.notef("trace: %-14s %-6s %10.3f ms  %s", e.Op, e.Where, float64(e.Duration)/float64(time.Millisecond), detail)
}

// bytesPerVertex is about what an algorithm's vectors and its table take.
const bytesPerVertex = 64

// checkRowCount refuses a file that declares more rows than there is memory for. noun says what they are.
func checkRowCount(file string, rows int, noun string) error {
	if have := hostmem.Limit(); rows > have/bytesPerVertex {
		return fmt.Errorf("%s: its %d %s are too many: the limit in the %.1f GiB of memory here is %d",
			file, rows, noun, float64(have)/gibibyte, have/bytesPerVertex)
	}
	return nil
}

// loadGraph reads the command's graph onto r.engine: its pattern if T is bool, else its weights.
func loadGraph[T sr.Scalar](r *run) (*graphio.Graph[T], error) {
	r.read.Pattern = elem.Of[T]() == elem.Bool
	contents, err := r.open()
	if err != nil {
		return nil, err
	}
	if err := checkRowCount(r.args[0], contents.Rows, "vertices"); err != nil && contents.Rows == contents.Cols {
		return nil, err
	}
	g, err := graphio.BuildGraph[T](r.ctx, r.engine, contents)
	if err == nil {
		r.labels, err = g.Labels, r.engine.Wait()
		r.writeGraph = func(w io.Writer, opts graphio.WriteOptions) error { return graphio.Write(r.ctx, w, g, opts) }
	}
	r.enter("compute")
	return g, err
}
