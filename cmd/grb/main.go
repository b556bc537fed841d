// Grb runs graph algorithms on files and on generated graphs, on an NVIDIA GPU or
// on every CPU core. See docs/cli.md, or run grb --help.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/warpblas/warpblas/cluster"
	"github.com/warpblas/warpblas/cuda"
)

const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130 // as a shell reports SIGINT
	// gracePeriod is how long an interrupted command may take to stop before the process is made to exit.
	// That is needed because --check and long kernels do not look at the context.
	gracePeriod = 300 * time.Millisecond
)

// app is one invocation.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	openGPU        func(ordinal int) (*cuda.Device, error)
	cluster        *cluster.Cluster
	// argsAccepted is set once the command line has been validated. Any earlier error is a usage error.
	argsAccepted bool
	// replacing is held while a temporary output file exists. The forced exit waits for it, so that no such file is left behind.
	replacing sync.Mutex
}

func main() {
	a := &app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, openGPU: cuda.Open}
	ctx, stop := signal.NotifyContext(context.Background(), stopSignals()...)
	context.AfterFunc(ctx, func() {
		stop() // a second Ctrl-C or SIGTERM ends the process at once
		time.Sleep(gracePeriod)
		a.replacing.Lock()
		os.Exit(a.interrupted())
	})
	os.Exit(a.execute(ctx, os.Args[1:]))
}

// stopSignals returns the signals that end a command in good order. Under nohup, SIGHUP is not one.
func stopSignals() []os.Signal {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if signal.Ignored(syscall.SIGHUP) {
		return signals
	}
	// A closing terminal and its shell each send a SIGHUP. Keep catching it, so that the second does not interrupt the clean-up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	return append(signals, syscall.SIGHUP)
}

// execute returns the exit status.
func (a *app) execute(ctx context.Context, args []string) (status int) {
	defer func() { // after the last message, since a launcher ends the job when any process has failed
		if a.cluster == nil {
			return
		}
		if err := a.cluster.Close(); err != nil && status == 0 {
			a.sayf("%v", err)
			status = exitFailure
		}
	}()
	root := a.rootCommand()
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	_, misused := errors.AsType[usageError](err)
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		return a.interrupted()
	case misused || !a.argsAccepted:
		a.sayf("%v\nRun '%s --help' for usage.", err, cmd.CommandPath())
		return exitUsage
	}
	a.sayf("%v", err)
	return exitFailure
}

func (a *app) interrupted() int {
	a.sayf("interrupted")
	return exitInterrupted
}

// sayf writes a message to standard error. It ignores a failed write, since there is nowhere to report that.
func (a *app) sayf(format string, args ...any) {
	_, _ = fmt.Fprintf(a.stderr, "grb: "+format+"\n", args...)
}

// usageError is a mistake on the command line that shows only once the command runs.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "grb",
		Short: "Graph algorithms on an NVIDIA GPU or on every CPU core",
		Long: `Graph algorithms on an NVIDIA GPU or on every CPU core.

GRAPH is a file, several files or a folder, - for standard input, or a generated graph: kron:SCALE, urand:SCALE, planted:SCALE or grid:SIDE.
Files may be Matrix Market, edge lists, CSV, TSV, JSON Lines, GraphML, Parquet, Arrow, DIMACS, METIS or .grb, and may be compressed.`,
		Example: "  grb pagerank kron:16 --top 10\n  grb bfs roads.gr.gz --source 1 -o levels.csv",
		Version: version(), SilenceErrors: true, SilenceUsage: true,
		RunE: func(*cobra.Command, []string) error {
			return errors.New("a command is needed, such as pagerank, bfs or stats")
		},
	}
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetVersionTemplate("grb {{.Version}}\n")
	root.AddCommand(algorithmCommands(a)...)
	root.AddCommand(a.nearestCommand(), a.statsCommand(), a.convertCommand(), a.subgraphCommand(), a.spyCommand(), a.infoCommand())
	for _, cmd := range root.Commands() {
		completeFlags(cmd)
	}
	return root
}
