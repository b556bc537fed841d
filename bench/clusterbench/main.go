// Command clusterbench compares jobs of several processes with a process by itself, on one machine. See ../README.md.
package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/warpblas/warpblas/bench/internal/host"
	"github.com/warpblas/warpblas/bench/internal/report"
)

type options struct {
	launcher, graph, triangles, grb, parts, json string
	threads, device                              int
}

func main() {
	var o options
	flag.StringVar(&o.launcher, "launcher", "mpiexec", "the launcher's command line, up to -n")
	flag.StringVar(&o.graph, "graph", "kron:22", "a file or a generator")
	flag.StringVar(&o.triangles, "triangles", "kron:20", "the graph whose triangles are counted")
	flag.StringVar(&o.grb, "grb", "grb", "the program whose memory is measured")
	flag.StringVar(&o.parts, "parts", "one,four,bytes,memory", "what to measure")
	flag.IntVar(&o.threads, "threads", runtime.NumCPU(), "CPU threads of all processes together")
	flag.IntVar(&o.device, "device", -1, "a GPU, which all processes share")
	flag.StringVar(&o.json, "json", "", "also write the results to this file, or to standard output alone if it is -")
	worker := flag.String("worker", "", "internal: measure this work, and print it")
	alone := flag.Bool("alone", false, "internal: open no cluster")
	flag.Parse()
	do := func() error { return run(o, os.Stdout) }
	if *worker != "" {
		do = func() error { return work(o, strings.Split(*worker, ","), *alone, os.Stdout) }
	}
	if err := do(); err != nil {
		fmt.Fprintln(os.Stderr, "clusterbench:", err)
		os.Exit(1)
	}
}

// command runs a program in some processes, or with 0 by itself.
func (o options) command(processes int, program ...string) *exec.Cmd {
	if processes > 0 {
		program = slices.Concat(strings.Fields(o.launcher), []string{"-n", strconv.Itoa(processes)}, program)
	}
	cmd := exec.Command(program[0], program[1:]...)
	cmd.Stderr = os.Stderr
	return cmd
}

func (o options) measure(processes int, kinds string) (found map[string]measurement, err error) {
	out, err := o.command(processes, os.Args[0], "-worker", kinds, "-graph", o.graph, "-triangles", o.triangles, fmt.Sprint("-alone=", processes == 0),
		fmt.Sprint("-threads=", max(o.threads/max(processes, 1), 1)), fmt.Sprint("-device=", o.device)).Output()
	if err != nil {
		return nil, err
	}
	return found, json.Unmarshal(out, &found)
}

func run(o options, out io.Writer) error {
	found := &report.Report{Card: fmt.Sprintf("%s, %d threads", host.Processor(), o.threads)}
	wanted := func(part string) bool { return slices.Contains(strings.Split(o.parts, ","), part) }
	kinds, bars := []string{"pagerank", "bfs", "components", "triangles"}, map[int][]float64{}
	if wanted("one") {
		bars[1] = []float64{0.9, 0.9}
	}
	if wanted("four") {
		bars[4] = []float64{0.7, 0.4, 0.4, 0.5}
	}
	if len(bars) > 0 {
		lone, err := o.measure(0, strings.Join(kinds[:max(len(bars[1]), len(bars[4]))], ","))
		if err != nil {
			return err
		}
		for _, processes := range slices.Sorted(maps.Keys(bars)) {
			split, err := o.measure(processes, strings.Join(kinds[:len(bars[processes])], ","))
			for k, bar := range bars[processes] {
				got, want := split[kinds[k]], lone[kinds[k]]
				row := report.Result{Name: fmt.Sprint(kinds[k], " ms/", processes), Time: got.Milliseconds, PeerTime: want.Milliseconds, Bar: bar}
				if row.End(err); err == nil && math.Abs(got.Digest-want.Digest) > 1e-9*want.Digest {
					row.End(fmt.Errorf("the result's digest is %v, and a lone process's %v", got.Digest, want.Digest))
				}
				found.Add(row)
			}
		}
	}
	if wanted("bytes") {
		four, fourErr := o.measure(4, "traffic")
		sixteen, err := o.measure(16, "traffic")
		row := report.Result{Name: "pagerank received MB/16 beside 4", Time: sixteen["pagerank"].Bytes / 1e6, PeerTime: four["pagerank"].Bytes / 1e6, Bar: 1 / 0.85}
		row.End(cmp.Or(fourErr, err))
		found.Add(row)
		found.Notes = append(found.Notes, fmt.Sprintf("4 processes: %+v", four), fmt.Sprintf("16 processes: %+v", sixteen))
	}
	if wanted("memory") {
		if err := o.addMemory(found); err != nil {
			return err
		}
	}
	columns := []report.Column{
		report.Number("cluster", func(r report.Result) float64 { return r.Time }), report.Number("beside", func(r report.Result) float64 { return r.PeerTime }),
		report.Ratio, report.Bar, report.Verdict,
	}
	return cmp.Or(found.Write(out, o.json, columns), found.Failure())
}

// addMemory runs grb from an edge list to a file of ranks.
func (o options) addMemory(found *report.Report) (err error) {
	folder, err := os.MkdirTemp("", "clusterbench")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	file := filepath.Join(folder, "graph.txt")
	if err := o.command(0, o.grb, "convert", o.graph, file, "-q", "--unweighted").Run(); err != nil {
		return err
	}
	peak := func(processes int) (megabytes float64, err error) {
		cmd := o.command(processes, o.grb, "pagerank", file, "-o", filepath.Join(folder, "ranks.tsv"), "--device", "cpu", fmt.Sprint("--cluster=", processes > 0))
		if err := cmd.Run(); err != nil {
			return 0, err
		}
		return float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) * 1024 / 1e6, nil // the most of any descendant
	}
	lone, err := peak(0)
	for k, processes := range []int{4, 16} {
		most, runErr := peak(processes)
		row := report.Result{Name: fmt.Sprint("peak MB/", processes), Time: most, PeerTime: lone, Bar: 1 / [...]float64{0.45, 0.18}[k]}
		row.End(cmp.Or(err, runErr))
		found.Add(row)
	}
	return nil
}
