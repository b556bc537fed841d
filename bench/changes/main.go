// Command changes times the queries of a service against fixed bars, and checks every result. See ../README.md.
package main

import (
	"cmp"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/warpblas/warpblas/bench/internal/host"
	"github.com/warpblas/warpblas/bench/internal/report"
	"github.com/warpblas/warpblas/bench/internal/workload"
	gb "github.com/warpblas/warpblas/graphblas"
)

type options struct {
	roads, json string
	threads     int
}

func main() {
	var o options
	flag.StringVar(&o.roads, "roads", "grid:360", "the file or generator to find routes in")
	flag.IntVar(&o.threads, "threads", 2, "CPU threads")
	flag.StringVar(&o.json, "json", "", "also write the results to this file, or to standard output alone if it is -")
	flag.Parse()
	if err := run(o, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "changes:", err)
		os.Exit(1)
	}
}

func run(o options, out io.Writer) error {
	g, err := workload.Load(gb.NewEngine(gb.WithThreads(o.threads)), o.roads)
	if err != nil {
		return err
	}
	found := &report.Report{Card: fmt.Sprintf("%s, %d threads", host.Processor(), o.threads)}
	row := report.Result{Name: "route/" + filepath.Base(o.roads), PeerTime: 1, Bar: 1}
	row.Time, err = measureRoutes(g)
	row.End(err)
	found.Add(row)
	limit := report.Number("bar ms", func(r report.Result) float64 { return r.PeerTime })
	return cmp.Or(found.Write(out, o.json, []report.Column{report.Time, limit, report.Verdict}), found.Failure())
}
