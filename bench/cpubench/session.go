package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"runtime"
	"runtime/pprof"
	"slices"
	"time"

	"github.com/warpblas/warpblas/bench/internal/host"
	"github.com/warpblas/warpblas/bench/internal/report"
	"github.com/warpblas/warpblas/bench/internal/suitesparse"
	"github.com/warpblas/warpblas/bench/internal/workload"
	gb "github.com/warpblas/warpblas/graphblas"
)

const (
	// A method stops early once it has had fewestRuns and used its budget.
	fewestRuns = 3
	// 1/warmUpShare of the budget is first spent on untimed runs of a short method, whose
	// time keeps falling for some tens of milliseconds after a pause.
	warmUpShare = 5
	// sources is the number of searches: both sides must start from the same vertices.
	sources = 5
	// hopeless: a method that takes this many times as long as another is not repeated.
	hopeless = 1.5
)

// method is one way to do a row's work.
type method struct {
	name string
	// run is timed. It is told the number of the run, which picks a search's source.
	run func(k int) error
	// check confirms the result of the latest run.
	check func(k int) error
	// baseline, if there is one, is timed too, and its time is subtracted.
	baseline func(k int) error
}

// contest is a row's work for each library.
type contest struct {
	ours method
	// peer prepares SuiteSparse's methods, of which the fastest counts.
	peer func(*peer) []method
	// byHand, if set, is the peer instead.
	byHand *method
	byWhom string
	// inPython, if set, runs and checks the peer instead.
	inPython func(options, *report.Result) error
	// gonum is nil if gonum has no such operation.
	gonum func(*input) method
	// search says that each run does other work, and is checked.
	search bool
	// untimed is the number of runs that follow the first before any is timed.
	untimed int
	// steps, unless zero, divides the time.
	steps int
}

// input is a graph and the engine that holds it.
type input struct {
	*workload.Graph
	name string
	eng  *gb.Engine
}

// session is what the rows of one run share.
type session struct {
	options
	progress io.Writer
	eng      *gb.Engine
	library  *suitesparse.Library // nil if we run alone
	latest   *input
	notes    []string
	// traced is the operations of our first call, while it runs under -trace.
	traced      map[string]*tally
	profileFile *os.File
}

type tally struct {
	calls int
	time  time.Duration
}

func open(o options, progress io.Writer) (s *session, err error) {
	s = &session{options: o, progress: progress}
	if !o.alone {
		var note string
		if s.library, note, err = suitesparse.LoadTuned(o.threads); err != nil {
			return nil, fmt.Errorf("%w\nTo time warpblas without peers, add -alone", err)
		}
		s.notes = append(s.notes, note)
		if o.gonum {
			s.notes = append(s.notes, gonumNote)
		}
	}
	if o.profile != "" {
		if s.profileFile, err = os.Create(o.profile); err != nil {
			return nil, err
		}
		if err := pprof.StartCPUProfile(s.profileFile); err != nil {
			return nil, err
		}
	}
	settings := []gb.Option{gb.WithThreads(o.threads)}
	if o.trace {
		settings = append(settings, gb.WithTrace(s.record))
	}
	s.eng = gb.NewEngine(settings...)
	return s, nil
}

func (s *session) close() error {
	err := s.eng.Close()
	if s.profileFile != nil {
		pprof.StopCPUProfile()
		err = errors.Join(err, s.profileFile.Close())
	}
	return err
}

func (s *session) record(e gb.Event) {
	if s.traced == nil {
		return
	}
	key := e.Op + " " + e.Method
	t := cmp.Or(s.traced[key], &tally{})
	t.calls++
	t.time += e.Duration
	s.traced[key] = t
}

func (s *session) showTrace() {
	for _, key := range slices.SortedFunc(maps.Keys(s.traced), func(a, b string) int { return cmp.Compare(s.traced[b].time, s.traced[a].time) }) {
		fmt.Fprintf(s.progress, "%10.3f ms %7d x %s\n", report.Milliseconds(s.traced[key].time), s.traced[key].calls, key)
	}
	s.traced = nil
}

// input loads a graph, and drops the one before.
func (s *session) input(name string) (*input, error) {
	if s.latest != nil && s.latest.name == name {
		return s.latest, nil
	}
	s.latest = nil
	g, err := workload.Load(s.eng, name)
	if err != nil {
		return nil, err
	}
	fmt.Fprintf(s.progress, "%s: %d vertices, %d entries\n", name, g.Vertices(), len(g.Columns))
	s.latest = &input{Graph: g, name: name, eng: s.eng}
	return s.latest, nil
}

// measureAll runs the rows graph by graph, so that one is held at a time. A failure becomes
// part of its result, and the other rows still run.
func (s *session) measureAll(rows []row) []report.Result {
	results := make([]report.Result, len(rows))
	for _, first := range rows {
		for k, r := range rows {
			out := &results[k]
			if r.graph != first.graph || out.Name != "" {
				continue
			}
			out.Name = r.name()
			if r.block != nil && !s.alone && s.graph == "" {
				out.Bar = max(r.block.rowBar, tiledBars[out.Name])
			}
			start := time.Now()
			out.End(s.measure(r, out))
			fmt.Fprintf(s.progress, "%s: %.4g ms, peer %.4g ms (%.1f s in all) %s\n",
				out.Name, out.Time, out.PeerTime, time.Since(start).Seconds(), out.Error)
		}
	}
	return results
}

func (s *session) measure(r row, out *report.Result) error {
	in, err := s.input(r.graph)
	if err != nil {
		return err
	}
	c, err := r.prepare(in)
	if err != nil {
		return err
	}
	if err := s.measureOurs(c, out); err != nil || s.alone {
		return err
	}
	if c.inPython != nil {
		return c.inPython(s.options, out)
	}
	if out.Peer = peerName; c.byHand != nil {
		out.Peer, c.peer = cmp.Or(c.byWhom, byHandName), func(*peer) []method { return []method{*c.byHand} }
	}
	if err := withPeer(s.library, in, func(p *peer) error { return s.measurePeer(p, c, out) }); err != nil {
		return fmt.Errorf("%s: %w", out.Peer, err)
	}
	if s.gonum {
		if err := measureGonum(in, c, out); err != nil {
			return fmt.Errorf("gonum: %w", err)
		}
	}
	return nil
}

func (s *session) measureOurs(c contest, out *report.Result) (err error) {
	if s.trace {
		s.traced = map[string]*tally{}
	}
	out.FirstCall, out.Peak, err = firstCall(c.ours)
	s.showTrace()
	if err != nil {
		return err
	}
	labelled := c.ours
	labelled.run = func(k int) (err error) {
		pprof.Do(context.Background(), pprof.Labels("timed", out.Name), func(context.Context) { err = c.ours.run(k) })
		return err
	}
	out.Time, err = s.steady(c, labelled, out.FirstCall, s.runs)
	return err
}

func (s *session) measurePeer(p *peer, c contest, out *report.Result) error {
	methods := c.peer(p)
	for _, m := range methods {
		p.trim()
		p.burble(s.burble)
		first, peak, err := firstCall(m)
		p.burble(false)
		if err = cmp.Or(p.err, err); err != nil {
			return fmt.Errorf("%s: %w", m.name, err)
		}
		elapsed := 0.0
		if out.PeerTime > 0 {
			elapsed, err = s.steady(c, m, first, 1)
		}
		if err == nil && elapsed <= hopeless*out.PeerTime {
			elapsed, err = s.steady(c, m, first, s.runs)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", m.name, err)
		}
		if s.trace {
			fmt.Fprintf(s.progress, "%10.3f ms %s: %s\n", elapsed, peerName, m.name)
		}
		if out.PeerTime == 0 || elapsed < out.PeerTime {
			out.PeerTime, out.PeerMethod, out.PeerFirstCall, out.PeerPeak = elapsed, m.name, first, peak
		}
	}
	return p.err
}

func timed(run func(int) error, k int) (time.Duration, error) {
	start := time.Now()
	err := run(k)
	return time.Since(start), err
}

// firstCall runs a method with no idle memory at hand, and checks it.
func firstCall(m method) (milliseconds float64, peak int, err error) {
	var elapsed time.Duration
	if peak = host.PeakOf(func() { elapsed, err = timed(m.run, 0) }); err == nil {
		err = m.check(0)
	}
	return report.Milliseconds(elapsed), peak, err
}

// steady returns the median time of a method whose first call took so many milliseconds.
func (s *session) steady(c contest, m method, first float64, most int) (milliseconds float64, err error) {
	repeats := report.Repeats{Fewest: fewestRuns, Most: most, Budget: s.budget}
	if c.search {
		repeats = report.Repeats{Fewest: sources, Most: most}
	}
	for range min(c.untimed, s.runs-1) {
		if err := m.run(0); err != nil {
			return 0, err
		}
	}
	runtime.GC()
	warmUp := s.budget / warmUpShare
	for start := time.Now(); s.runs > 1 && !c.search && first < report.Milliseconds(warmUp) && time.Since(start) < warmUp; {
		if err := m.run(0); err != nil {
			return 0, err
		}
	}
	var baseline float64
	if m.baseline != nil {
		if baseline, err = repeats.Median(func() (time.Duration, error) { return timed(m.baseline, 0) }); err != nil {
			return 0, err
		}
	}
	k := 0
	milliseconds, err = repeats.Median(func() (time.Duration, error) {
		if k++; c.search {
			// The check before left garbage, whose collection would be timed and would empty our pool.
			runtime.GC()
			if err := m.run(k); err != nil {
				return 0, err
			}
		}
		elapsed, err := timed(m.run, k)
		if err == nil && c.search {
			err = m.check(k)
		}
		return elapsed, err
	})
	if err == nil && !c.search {
		err = m.check(k)
	}
	// On a tiny graph noise may exceed the difference, which is then unknown.
	return max(milliseconds-baseline, 0) / float64(max(c.steps, 1)), err
}
