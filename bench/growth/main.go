// Command growth runs products, BFS and PageRank on ever larger graphs, on the CPU or
// a GPU, and prints time and memory for each entry. See ../README.md.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime"
	"slices"

	"github.com/warpblas/warpblas/bench/internal/host"
	"github.com/warpblas/warpblas/bench/internal/report"
	"github.com/warpblas/warpblas/bench/internal/workload"
	"github.com/warpblas/warpblas/cuda"
	gb "github.com/warpblas/warpblas/graphblas"
)

// onCPU is the device number that measures the CPU back end.
const onCPU = -1

type options struct {
	family, json, rows                      string
	from, to, device, threads, runs, shapes int
}

func main() {
	var o options
	flag.StringVar(&o.family, "family", "kron", "the graphs: kron, urand or grid")
	flag.IntVar(&o.from, "from", 19, "the first graph has about 2^from vertices")
	flag.IntVar(&o.to, "to", 22, "and the last 2^to; or the first, if that is larger")
	flag.IntVar(&o.shapes, "shapes", 0, "instead run every algorithm on awkward shapes with so many vertices, and with ten times as many")
	flag.StringVar(&o.rows, "rows", "", "with -shapes, run only the rows whose names match this regular expression")
	flag.IntVar(&o.device, "device", onCPU, "the GPU to use; -1 is the CPU back end")
	flag.IntVar(&o.threads, "threads", runtime.GOMAXPROCS(0), "threads of the CPU back end")
	flag.IntVar(&o.runs, "runs", 3, "timed runs of each row")
	flag.StringVar(&o.json, "json", "", "also write the results to this file, or to standard output alone if it is -")
	flag.Parse()
	if flag.NArg() > 0 {
		fmt.Fprintf(os.Stderr, "growth: unexpected argument %q; choose sizes with -from and -to\n", flag.Arg(0))
		os.Exit(2)
	}
	if err := run(o, os.Stdout, os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "growth:", err)
		os.Exit(1)
	}
}

var columns = []report.Column{
	report.Number("M entries", func(r report.Result) float64 { return float64(r.Entries) / 1e6 }),
	report.Time,
	report.Number("ns an entry", func(r report.Result) float64 { return perEntry(r, r.Time*1e6) }),
	report.FirstCall, report.Peak,
	report.Number("bytes an entry", func(r report.Result) float64 { return perEntry(r, float64(r.Peak)) }),
	report.Verdict,
}

func perEntry(r report.Result, total float64) float64 { return total / float64(max(r.Entries, 1)) }

func run(o options, out, progress io.Writer) error {
	switch {
	case !slices.Contains([]string{"kron", "urand", "grid"}, o.family):
		return fmt.Errorf("-family must be kron, urand or grid, not %q", o.family)
	case o.from < leastScale || max(o.from, o.to) > mostScale:
		return fmt.Errorf("-from and -to must be from %d to %d", leastScale, mostScale)
	case o.shapes < 0:
		return errors.New("-shapes must not be negative")
	case o.runs < 1 || o.threads < 1:
		return errors.New("-runs and -threads must be at least 1")
	}
	rows, err := regexp.Compile(o.rows)
	if err != nil {
		return fmt.Errorf("-rows: %w", err)
	}
	s := &session{options: o, progress: progress}
	found := report.Report{Card: fmt.Sprintf("%s, %d threads", host.Processor(), o.threads)}
	settings := []gb.Option{gb.WithThreads(o.threads)}
	if o.device != onCPU {
		if s.dev, err = cuda.Open(o.device); err != nil {
			return err
		}
		found.Card, settings = s.dev.Name(), append(settings, gb.WithDevice(s.dev), gb.WithoutFallback())
	}
	s.eng = gb.NewEngine(settings...)
	if o.shapes > 0 {
		for _, r := range s.measureShapes(rows) {
			found.Add(r)
		}
		return errors.Join(found.Write(out, o.json, shapeColumns), found.Failure(), s.eng.Close())
	}

	byWork := make([][]report.Result, 1+len(works))
	for scale := o.from; scale <= max(o.from, o.to); scale++ {
		name := fmt.Sprint(o.family, ":", scale)
		if o.family == "grid" {
			name = workload.Grid(scale)
		}
		for k, r := range s.measureAll(name) {
			byWork[k] = append(byWork[k], r)
		}
	}
	for _, r := range slices.Concat(byWork...) {
		found.Add(r)
	}
	return errors.Join(found.Write(out, o.json, columns), found.Failure(), s.eng.Close())
}
