package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/warpblas/warpblas/bench/internal/report"
	"github.com/warpblas/warpblas/bench/internal/workload"
	"github.com/warpblas/warpblas/bench/peers"
	"github.com/warpblas/warpblas/cuda"
	gb "github.com/warpblas/warpblas/graphblas"
)

const (
	// A row stops early once it has had fewestRuns and used rowBudget.
	fewestRuns = 3
	rowBudget  = 300 * time.Millisecond
)

// session is what the rows of one run share.
type session struct {
	options
	card     string
	progress io.Writer
	eng      *gb.Engine
	dev      *cuda.Device   // nil on the CPU
	native   *peers.Library // nil unless a row needs it
	torch    *peers.Torch   // likewise

	graphs map[string]*workload.Graph
	dense  *tensor
	// graphFiles and operands are kept for the later rows that use them.
	graphFiles map[*workload.Graph][]peers.Tensor
	operands   map[operandKey]*operand
	// events is the trace of the latest first call, collected while watching is set.
	events   []gb.Event
	watching bool
	// uploading is the time that the current row has spent on uploads.
	uploading time.Duration
}

func open(o options, rows []row, progress io.Writer) (_ *session, err error) {
	s := &session{options: o, card: "CPU", progress: progress, graphs: map[string]*workload.Graph{}}
	s.graphFiles, s.operands = map[*workload.Graph][]peers.Tensor{}, map[operandKey]*operand{}
	defer func() {
		if err != nil {
			err = errors.Join(err, s.close())
		}
	}()
	needs := func(names ...string) bool {
		return !o.alone && slices.ContainsFunc(rows, func(r row) bool { return slices.Contains(names, r.peer) })
	}
	if needs(pytorch, torchSparse, torchDense, cupy, byHand) {
		if s.torch, err = peers.StartTorch(o.python); err != nil {
			return nil, err
		}
	}
	if needs(cub, cusparse) {
		if s.native, err = peers.Load(o.library); err != nil {
			return nil, err
		}
	}
	settings := []gb.Option{gb.WithTrace(s.record)}
	if o.device != onCPU {
		if s.dev, err = cuda.Open(o.device); err != nil {
			return nil, err
		}
		s.card = s.dev.Name()
		settings = append(settings, gb.WithDevice(s.dev), gb.WithoutFallback())
	}
	s.eng = gb.NewEngine(settings...)
	return s, nil
}

func (s *session) close() (err error) {
	if s.eng != nil {
		err = s.eng.Close()
	}
	if s.torch != nil {
		err = errors.Join(err, s.torch.Close())
	}
	return err
}

func (s *session) record(e gb.Event) {
	if e.Op == "upload" {
		s.uploading += e.Duration
	}
	if s.watching {
		s.events = append(s.events, e)
	}
}

// measure runs one row. A failure becomes part of the result, so that the other rows still run.
func (s *session) measure(r row) report.Result {
	out := report.Result{Name: r.name(), Peer: r.peer, Bar: r.bar, PeerTime: report.Milliseconds(r.recorded), Recorded: r.recorded > 0}
	start := time.Now()
	out.End(r.measure(s, &out))
	out.Upload, s.uploading = report.Milliseconds(s.uploading), 0
	fmt.Fprintf(s.progress, "%s: %.4g ms, peer %.4g ms (%.1f s in all) %s\n",
		out.Name, out.Time, out.PeerTime, time.Since(start).Seconds(), out.Error)
	return out
}

// once times one call of work until the device is idle.
func (s *session) once(work func() error) (time.Duration, error) {
	start := time.Now()
	err := errors.Join(work(), s.eng.Wait())
	return time.Since(start), err
}

// median repeats a measurement.
func (s *session) median(measure func() (time.Duration, error)) (float64, error) {
	return report.Repeats{Fewest: fewestRuns, Most: s.runs, Budget: rowBudget}.Median(measure)
}

// time fills in the one-time costs of work and its steady time.
func (s *session) time(out *report.Result, work func() error) (err error) {
	if err := s.firstCall(out, work); err != nil {
		return err
	}
	out.Time, err = s.median(func() (time.Duration, error) { return s.once(work) })
	return err
}

// firstCall runs work with nothing yet uploaded, compiled or planned for it, unless
// an earlier row did that.
func (s *session) firstCall(out *report.Result, work func() error) error {
	if s.torch != nil {
		if err := s.torch.Ready(); err != nil {
			return err
		}
	}
	var before cuda.Memory
	if s.dev != nil {
		s.dev.ResetPeak()
		before = s.dev.Memory()
	}
	uploaded := s.uploading
	s.events, s.watching = nil, true
	elapsed, err := s.once(work)
	s.watching = false
	out.FirstCall = report.Milliseconds(elapsed - (s.uploading - uploaded))
	s.show(s.events)
	if s.dev != nil {
		after := s.dev.Memory()
		out.Peak, out.Workspace = after.Peak-before.InUse, after.Peak-after.InUse
	}
	return err
}

// shownEvents keeps the trace of a search with thousands of steps readable.
const shownEvents = 60

func (s *session) show(events []gb.Event) {
	if !s.trace {
		return
	}
	for _, e := range events[:min(len(events), shownEvents)] {
		fmt.Fprintf(s.progress, "  %+v\n", e)
	}
}

// timePeer times a job of CUB's or cuSPARSE's by the same clock as ours, and checks it.
func (s *session) timePeer(out *report.Result, start func() (*peers.Job, error), confirm func(*peers.Job) error) (err error) {
	if s.native == nil {
		return nil
	}
	defer func() {
		if err != nil {
			err = fmt.Errorf("%s: %w", out.Peer, err)
		}
	}()
	job, err := start()
	if err != nil {
		return err
	}
	defer job.End()
	if err := job.Run(); err != nil { // may allocate
		return err
	}
	out.PeerTime, err = s.median(func() (time.Duration, error) {
		start := time.Now()
		err := job.Run()
		return time.Since(start), err
	})
	if err != nil {
		return err
	}
	out.PeerWorkspace = job.Workspace()
	return confirm(job)
}

// timeTorch times PyTorch or CuPy on the inputs, after g if that is not nil, and checks it.
func (s *session) timeTorch(out *report.Result, request peers.Request, confirm func([]float32) error, g *workload.Graph, inputs ...*tensor) (err error) {
	if s.torch == nil {
		return nil
	}
	if g != nil {
		if request.Graph, err = s.shareGraph(g); err != nil {
			return err
		}
	}
	for _, input := range inputs {
		if input.file == "" {
			if input.file, err = peers.Share(s.torch, input.values); err != nil {
				return err
			}
		}
		request.Inputs = append(request.Inputs, input.file)
	}
	request.Runs = s.runs
	median, values, err := s.torch.Run(request)
	if err != nil {
		return err
	}
	out.PeerTime = report.Milliseconds(median)
	if err := confirm(values); err != nil {
		return fmt.Errorf("%s: %w", out.Peer, err)
	}
	return nil
}

// checkOutput returns a check of a job that has one output.
func checkOutput[T any](confirm func([]T) error) func(*peers.Job) error {
	return func(job *peers.Job) error {
		values, err := peers.Output[T](job, 0)
		if err != nil {
			return err
		}
		return confirm(values)
	}
}
