// Command changes times the queries of a service against fixed bars, and checks every result. See ../README.md.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/warpblas/warpblas/bench/internal/host"
	"github.com/warpblas/warpblas/bench/internal/report"
	"github.com/warpblas/warpblas/bench/internal/workload"
	"github.com/warpblas/warpblas/cuda"
	gb "github.com/warpblas/warpblas/graphblas"
)

type options struct {
	roads, small, large, rows, json string
	threads, device, edits          int
}

func main() {
	var o options
	flag.StringVar(&o.roads, "roads", "grid:360", "the file or generator to find routes in")
	flag.StringVar(&o.small, "small", "kron:16", "the graph that the larger one's times are compared with")
	flag.StringVar(&o.large, "graph", "kron:20", "the graph to edit")
	flag.StringVar(&o.rows, "rows", "", "run only the kinds of row that match this regular expression")
	flag.IntVar(&o.threads, "threads", 2, "CPU threads")
	flag.IntVar(&o.device, "device", -1, "a GPU")
	flag.IntVar(&o.edits, "edits", 10_000_000, "the service's inserts and removals")
	flag.StringVar(&o.json, "json", "", "also write the results to this file, or to standard output alone if it is -")
	flag.Parse()
	if err := run(o, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "changes:", err)
		os.Exit(1)
	}
}

// mostGrowth is how many times as long an edit may take on the larger graph.
const mostGrowth = 3

func run(o options, out io.Writer) error {
	kinds, err := report.Choose([]string{"edit", "clone", "hop", "product", "service", "route"}, func(kind string) string { return kind }, o.rows)
	if err != nil {
		return err
	}
	settings, found := []gb.Option{gb.WithThreads(o.threads)}, &report.Report{Card: fmt.Sprintf("%s, %d threads", host.Processor(), o.threads)}
	if o.device >= 0 {
		device, err := cuda.Open(o.device)
		if err != nil {
			return err
		}
		settings, found.Card = append(settings, gb.WithDevice(device), gb.WithoutFallback()), device.Name()
	}
	eng := gb.NewEngine(settings...)
	small, smallErr := workload.Load(eng, o.small)
	large, largeErr := workload.Load(eng, o.large)
	roads, err := workload.Load(eng, o.roads)
	if err = errors.Join(smallErr, largeErr, err); err != nil {
		return err
	}
	add := func(name string, figure, bar float64, err error) {
		row := report.Result{Name: name, Time: figure, PeerTime: bar, Bar: 1}
		row.End(err)
		found.Add(row)
	}
	onBoth := func(kind string, bar float64, measure func(*workload.Graph) (float64, error)) {
		before, err := measure(small)
		add(kind+" ms/"+filepath.Base(o.small), before, bar, err)
		after, err := measure(large)
		add(kind+" ms/"+filepath.Base(o.large), after, min(bar, mostGrowth*before), err)
	}
	for _, kind := range kinds {
		switch kind {
		case "edit":
			onBoth(kind, 0.05, measureEdit)
		case "clone":
			onBoth(kind, 1, measureClone)
		case "hop":
			onBoth(kind, 0.5, measureHop)
		case "product":
			for k, name := range []string{"product ms/", "product, mirrored, ms/"} {
				clean, first, later, err := measureProduct(large, k == 1)
				add(name+"first", first, 1.3*clean, err)
				add(name+"later", later, 1.3*clean, err)
			}
		case "service":
			written, read, heap, err := measureService(large, o.edits)
			add("service µs an edit", 1e6/written, 5, err)
			add("service MB, later", float64(heap[1])/1e6, 1.1*float64(heap[0])/1e6, err)
			found.Notes = append(found.Notes, fmt.Sprintf("the service took %.0f edits and answered %.0f queries a second", written, read))
		case "route":
			took, err := measureRoutes(roads)
			add("route ms/"+filepath.Base(o.roads), took, 1, err)
			e := newEditor(roads)
			for _, c := range e.draw(300) {
				if c.weight > 0 && roads.Joins(c.Row, c.Col) {
					e.apply(c, change{gb.Position{Row: c.Col, Col: c.Row}, c.weight})
				}
			}
			edited := *roads
			edited.Matrix = e.a
			took, err = measureRoutes(&edited)
			add("route ms/with pending edits", took, 1, errors.Join(e.err, err))
		}
	}
	columns := []report.Column{
		report.Number("figure", func(r report.Result) float64 { return r.Time }), report.Number("bar", func(r report.Result) float64 { return r.PeerTime }), report.Verdict,
	}
	return cmp.Or(found.Write(out, o.json, columns), found.Failure(), eng.Close())
}
