// Command sweep times every operation by the storage of its operands, its mask and its size, and lists
// the losses first: on the CPU beside SuiteSparse:GraphBLAS, on a GPU beside moving the bytes. See ../README.md.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/pprof"
	"slices"
	"time"

	"github.com/warpblas/warpblas/bench/internal/report"
	"github.com/warpblas/warpblas/bench/internal/suitesparse"
)

const (
	// bar is the least ratio of SuiteSparse's time to ours that we accept.
	bar = 0.5
	// leastScale leaves every axis longer than the row that is picked from it, and mostScale keeps sums exact.
	leastScale, mostScale = 8, 24
	onCPU                 = -1
)

type options struct {
	filter, json, profile        string
	scale, threads, runs, device int
	budget                       time.Duration
	list                         bool
}

func main() {
	var o options
	flag.StringVar(&o.filter, "rows", "", "run only the rows whose names match this regular expression")
	flag.BoolVar(&o.list, "list", false, "print the names of the rows and stop")
	flag.IntVar(&o.scale, "scale", 16, "a sparse matrix has 2^scale rows of 8 entries, and a dense operand 16 times 2^scale positions")
	flag.IntVar(&o.threads, "threads", runtime.GOMAXPROCS(0), "threads for us and for SuiteSparse")
	flag.IntVar(&o.device, "device", onCPU, "time this GPU, beside moving the bytes, and check it against the CPU")
	flag.IntVar(&o.runs, "runs", 21, "most timed runs of each row")
	flag.DurationVar(&o.budget, "budget", 20*time.Millisecond, "stop repeating a row after this long, once it has had five runs")
	flag.StringVar(&o.json, "json", "", "also write the results to this file, or to standard output alone if it is -")
	flag.StringVar(&o.profile, "cpuprofile", "", "write a CPU profile to this file")
	flag.Parse()
	var err error
	switch {
	case flag.NArg() > 0:
		err = fmt.Errorf("unexpected argument %q; choose rows with -rows", flag.Arg(0))
	case !o.list && o.device == onCPU:
		err = suitesparse.RestartWithTunedMalloc()
	}
	if err == nil {
		err = run(o, os.Stdout)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "sweep:", err)
		os.Exit(1)
	}
}

func choose(o options) ([]row, error) {
	switch {
	case o.runs < 1:
		return nil, errors.New("-runs must be at least 1")
	case o.threads < 1:
		return nil, errors.New("-threads must be at least 1")
	case o.scale < leastScale || o.scale > mostScale:
		return nil, fmt.Errorf("-scale must be from %d to %d", leastScale, mostScale)
	}
	return report.Choose(allRows(o.scale), func(r row) string { return r.name }, o.filter)
}

func run(o options, out io.Writer) error {
	rows, err := choose(o)
	if err != nil {
		return err
	}
	if o.list {
		for _, r := range rows {
			fmt.Fprintln(out, r.name)
		}
		return nil
	}
	if o.profile != "" {
		file, err := os.Create(o.profile)
		if err != nil {
			return err
		}
		defer file.Close()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	s, err := open(o)
	if err != nil {
		return err
	}
	var ratios []float64
	for _, r := range rows {
		if ratio := s.found.Add(s.measure(r)); ratio > 0 {
			ratios = append(ratios, ratio)
		}
	}
	slices.SortStableFunc(s.found.Rows, func(a, b report.Result) int { return cmp.Compare(a.Ratio, b.Ratio) })
	s.found.AddMean(report.Result{Name: fmt.Sprint("mean of ", len(ratios))}, ratios)
	columns := []report.Column{
		report.Time, report.Number(s.peerName, func(r report.Result) float64 { return r.PeerTime }), report.Ratio, report.Verdict, report.FirstCall,
		report.Number("entries", func(r report.Result) float64 { return float64(r.Entries) }),
	}
	return errors.Join(s.found.Write(out, o.json, columns), s.found.Failure(), s.close())
}
