// Command cpubench times warpblas on the CPU beside SuiteSparse:GraphBLAS and gonum, on
// the same data in the same run, and checks every result. See ../README.md.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime"
	"strconv"
	"time"

	"github.com/warpblas/warpblas/bench/internal/host"
	"github.com/warpblas/warpblas/bench/internal/report"
	"github.com/warpblas/warpblas/bench/internal/suitesparse"
)

type options struct {
	filter, graph, json, profile      string
	networKit                         string
	scale, threads, runs              int
	budget                            time.Duration
	list, alone, gonum, trace, burble bool
}

func main() {
	var o options
	flag.StringVar(&o.filter, "rows", "", "run only the rows whose names match this regular expression")
	flag.BoolVar(&o.list, "list", false, "print the names of the rows and stop")
	flag.IntVar(&o.scale, "scale", 20, "the graphs have about 2^scale vertices, and fewer for the slowest work")
	flag.StringVar(&o.graph, "graph", "", "run every kind of work on this file or generator instead")
	flag.IntVar(&o.threads, "threads", runtime.GOMAXPROCS(0), "threads for us and for SuiteSparse")
	flag.IntVar(&o.runs, "runs", 21, "most timed runs of each row")
	flag.DurationVar(&o.budget, "budget", time.Second, "stop repeating a method after this long, once it has had three runs")
	flag.StringVar(&o.json, "json", "", "also write the results to this file, or to standard output alone if it is -")
	flag.StringVar(&o.networKit, "networkit", "", "a Python that has NetworKit; adds the row for Leiden")
	flag.BoolVar(&o.alone, "alone", false, "run no peers")
	flag.BoolVar(&o.gonum, "gonum", true, "run gonum too; -gonum=false saves its time")
	flag.StringVar(&o.profile, "cpuprofile", "", "write a CPU profile to this file; our timed runs have the label timed=ROW")
	flag.BoolVar(&o.trace, "trace", false, "print the operations of our first call in each row, by time")
	flag.BoolVar(&o.burble, "burble", false, "have SuiteSparse print what its first calls do")
	flag.Parse()
	if flag.NArg() > 0 {
		fmt.Fprintf(os.Stderr, "cpubench: unexpected argument %q; choose rows with -rows and a file with -graph\n", flag.Arg(0))
		os.Exit(2)
	}
	var err error
	if !o.alone && !o.list {
		err = suitesparse.RestartWithTunedMalloc()
	}
	if err == nil {
		err = run(o, os.Stdout, os.Stderr)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "cpubench:", err)
		os.Exit(1)
	}
}

func run(o options, out, progress io.Writer) error {
	rows, err := choose(o)
	if err != nil {
		return err
	}
	if o.list {
		for _, r := range rows {
			fmt.Fprintln(out, r.name())
		}
		return nil
	}
	s, err := open(o, progress)
	if err != nil {
		return err
	}
	if o.graph != "" {
		if _, err := s.input(o.graph); err != nil {
			return errors.Join(err, s.close())
		}
	}
	found := s.tabulate(rows, s.measureAll(rows))
	return errors.Join(found.Write(out, o.json, columns(o)), found.Failure(), s.close())
}

func choose(o options) ([]row, error) {
	switch {
	case o.runs < 1:
		return nil, errors.New("-runs must be at least 1")
	case o.budget < 0:
		return nil, errors.New("-budget must not be negative")
	case o.threads < 1:
		return nil, errors.New("-threads must be at least 1")
	case o.scale < leastScale || o.scale > mostScale:
		return nil, fmt.Errorf("-scale must be from %d to %d", leastScale, mostScale)
	}
	rows := allRows(o.scale, o.graph)
	if o.networKit != "" {
		rows = append(rows, row{leidenWork, cmp.Or(o.graph, fmt.Sprint("planted:", o.scale-2))})
	}
	return report.Choose(rows, row.name, o.filter)
}

func columns(o options) []report.Column {
	if o.alone {
		return []report.Column{report.Time, report.Verdict, report.FirstCall, report.Peak}
	}
	return []report.Column{
		report.Time,
		report.Number("peer ms", func(r report.Result) float64 { return r.PeerTime }),
		report.Ratio, report.Bar, report.Verdict,
		{Heading: "gonum", Cell: func(r report.Result) string { return cmp.Or(r.NoGonum, report.Figure(r.GonumTime)) }},
		report.FirstCall,
		report.Number("its", func(r report.Result) float64 { return r.PeerFirstCall }),
		report.Peak,
		report.Megabytes("its", func(r report.Result) int { return r.PeerPeak }),
		{Heading: "its fastest method", Cell: func(r report.Result) string { return r.PeerMethod }},
	}
}

// tabulate lists the rows that count towards the mean, the mean, and then the others.
func (s *session) tabulate(rows []row, results []report.Result) *report.Report {
	found := &report.Report{Card: fmt.Sprintf("%s, %d threads", host.Processor(), s.threads), Notes: s.notes}
	var ratios []float64
	for k, r := range rows {
		if ratio := found.Add(results[k]); ratio > 0 && r.block != nil {
			ratios = append(ratios, ratio)
		}
		if k+1 < len(rows) && rows[k+1].block == r.block {
			continue
		}
		if len(ratios) > 1 {
			mean := report.Result{Name: "mean of " + strconv.Itoa(len(ratios)), Peer: peerName}
			if len(ratios) == r.block.size() {
				mean.Bar = r.block.meanBar
			}
			found.AddMean(mean, ratios)
		}
		ratios = nil
	}
	return found
}
