package main

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/warpblas/warpblas/bench/internal/check"
	"github.com/warpblas/warpblas/bench/internal/host"
	"github.com/warpblas/warpblas/bench/internal/report"
	"github.com/warpblas/warpblas/bench/internal/suitesparse"
	"github.com/warpblas/warpblas/cuda"
	gb "github.com/warpblas/warpblas/graphblas"
)

// contender is a row made ready for one library.
type contender interface {
	// reset comes before each run, and is not timed.
	reset() error
	run() error
	outcome() (entries tuples, total float64, err error)
}

// session is what the rows of one run share.
type session struct {
	options
	found    report.Report
	peerName string
	// timed is the engine that is measured. On the CPU peer checks it, and on a GPU the engine cpu does.
	timed, cpu *warpblas
	peer       *peer
	// latency and perByte are the milliseconds that a GPU takes to move nothing, and each byte.
	latency, perByte float64
}

func open(o options) (*session, error) {
	s := &session{options: o, cpu: &warpblas{gb.NewEngine(gb.WithThreads(o.threads)), map[operand]object{}}}
	if o.device == onCPU {
		library, note, err := suitesparse.LoadTuned(o.threads)
		s.timed, s.peer, s.peerName = s.cpu, &peer{library, map[operand]*suitesparse.Object{}}, "SuiteSparse"
		s.found = report.Report{Card: fmt.Sprintf("%s, %d threads", host.Processor(), o.threads), Notes: []string{note}}
		return s, err
	}
	device, err := cuda.Open(o.device)
	if err != nil {
		return nil, err
	}
	s.timed = &warpblas{gb.NewEngine(gb.WithDevice(device), gb.WithoutFallback()), map[operand]object{}}
	s.found.Card, s.peerName = device.Name(), "moving the bytes"
	return s, s.calibrate()
}

// calibrate times the plainest kernel on one element, and on more than a cache holds.
func (s *session) calibrate() error {
	const elements, bytesMoved = 1 << 25, 16
	var times [2]float64
	for k, n := range [...]int{2, elements} {
		x := operand{storage: full, rows: n, cols: 1, vector: true}
		o, err := s.timed.prepare(row{operation: &operations[0], result: operand{rows: n, cols: 1, vector: true}, operands: []operand{x}}, nil)
		if err == nil {
			_, times[k], err = s.time(o)
		}
		if o.free(); err != nil {
			return err
		}
	}
	s.latency, s.perByte = times[0], (times[1]-times[0])/(elements*bytesMoved)
	s.found.Notes = []string{fmt.Sprintf("Moving bytes takes %.3g ms, and they go at %.0f GB/s.", s.latency, 1e-6/s.perByte)}
	return nil
}

func (s *session) close() (err error) {
	if s.peer == nil {
		return errors.Join(s.timed.Close(), s.cpu.Close())
	}
	for _, o := range s.peer.built {
		err = errors.Join(err, o.Free())
	}
	return errors.Join(err, s.cpu.Close())
}

// measure runs one row. A failure becomes part of the result, so that the other rows still run.
func (s *session) measure(r row) report.Result {
	out := report.Result{Name: r.name, Peer: s.peerName}
	l := r.lists()
	o, err := s.timed.prepare(r, l)
	defer o.free()
	if err == nil {
		out.FirstCall, out.Time, err = s.time(o)
		out.Entries = o.c.NVals()
	}
	switch {
	case err != nil:
	case s.peer == nil:
		out.PeerTime = s.latency + s.perByte*float64(o.leastBytes())
		want, failure := s.cpu.prepare(r, l)
		defer want.free()
		err = errors.Join(failure, want.reset(), want.run(), sameOutcome(o, want))
	default:
		out.Bar = bar
		err = s.peer.OnOwnThread(func() error {
			t, err := s.peer.prepare(r, l)
			defer t.free()
			if err == nil {
				out.PeerFirstCall, out.PeerTime, err = s.time(t)
			}
			if err != nil {
				return fmt.Errorf("SuiteSparse: %w", err)
			}
			if sameOutcome(o, t) == nil {
				return nil
			}
			// Before version 10.3.1, the JIT's kernel that masks a hypersparse result is wrong.
			return s.peer.WithoutJIT(func() error { return errors.Join(t.reset(), t.run(), sameOutcome(o, t)) })
		})
	}
	out.End(err)
	return out
}

// time returns the milliseconds of a first run, and the median of later ones.
func (s *session) time(c contender) (first, median float64, err error) {
	once := func() (time.Duration, error) {
		if err := c.reset(); err != nil {
			return 0, err
		}
		start := time.Now()
		err := c.run()
		return time.Since(start), err
	}
	elapsed, err := once()
	if err == nil {
		median, err = report.Repeats{Fewest: 5, Most: s.runs, Budget: s.budget}.Median(once)
	}
	return report.Milliseconds(elapsed), median, err
}

func sameOutcome(ours, other contender) error {
	got, total, err := ours.outcome()
	want, wantTotal, otherErr := other.outcome()
	if total != wantTotal {
		err = errors.Join(err, fmt.Errorf("the result is %v, not %v", total, wantTotal))
	}
	if !slices.Equal(got.values, want.values) {
		err = errors.Join(err, fmt.Errorf("the %d values are not the %d expected", len(got.values), len(want.values)))
	}
	return errors.Join(err, otherErr, check.Equal("row", got.rows, want.rows), check.Equal("column", got.cols, want.cols))
}
