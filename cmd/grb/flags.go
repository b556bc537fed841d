package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/warpblas/warpblas/graphio"
	tables "github.com/warpblas/warpblas/internal/fileio/table"
)

// settings holds the flags that commands share.
type settings struct {
	device              string
	deviceMemory        byteSize
	check, trace, quiet bool
	onCluster           bool
	read                graphio.Options
	delimiter, decimal  string
	// inputs holds the arguments that are read.
	inputs []string
	// parts is set if they are one graph.
	parts []string

	top                      int
	outputFile, outputFormat string
	noApostrophe, sizes      bool
}

var devices = []string{"auto", "cpu", "gpu"}

// maxThreads is far above any machine's cores, and keeps a mistyped --threads from exhausting memory.
const maxThreads = 4096

// graphCommand returns a command that takes a graph and writes a table.
func (a *app) graphCommand(name, short string, body func(*run) error) *cobra.Command {
	cmd, s := a.graphFileCommand(name+" GRAPH", short, body)
	s.addResultFlags(cmd.Flags())
	return cmd
}

// addResultFlags adds the flags of a command that writes a table.
func (s *settings) addResultFlags(flags *pflag.FlagSet) {
	s.addCheckFlag(flags)
	flags.IntVar(&s.top, "top", 0, "write only the `K` best rows, best first")
	flags.StringVarP(&s.outputFile, "output", "o", "", "write to `FILE`, which is replaced only when complete")
	flags.StringVar(&s.outputFormat, "output-format", "", "`FORMAT`: tsv, csv, json, jsonl, parquet, arrow or graphml (default: by the extension of --output, else tsv)")
	s.addApostropheFlag(flags)
}

func (s *settings) addCheckFlag(flags *pflag.FlagSet) {
	flags.BoolVar(&s.check, "check", false, "also compute the result independently, and fail on a difference")
}

func (s *settings) addApostropheFlag(flags *pflag.FlagSet) {
	flags.BoolVar(&s.noApostrophe, "no-apostrophe", false, "in CSV, write labels that start with = + - or @ as they are, though a spreadsheet may run them")
}

func (s *settings) addMemoryFlag(flags *pflag.FlagSet) {
	flags.Var(&s.deviceMemory, "device-memory", "keep at most `SIZE` on the GPU, such as 512M or 4GiB (default: all that is free)")
}

// graphFileCommand returns a command whose first argument is a graph. usage names its arguments.
func (a *app) graphFileCommand(usage, short string, body func(*run) error) (*cobra.Command, *settings) {
	cmd, s := a.fileCommand(usage, short, body)
	flags, read := cmd.Flags(), &s.read
	flags.StringVar(&read.Vertices, "vertices", "", "`FILE` that lists the vertices, one a line, isolated ones too")
	flags.StringSliceVar(&read.Columns, "columns", nil, "a table's `SOURCE,TARGET[,WEIGHT]`, by name or by number from 1")
	flags.Var((*repeated)(&read.Where), "where", "keep a table's rows for which `'COLUMN OP VALUE'` holds; may be repeated")
	flags.BoolVar(&read.Bipartite, "bipartite", false, "keep a table's sources and targets apart, as left:NAME and right:NAME")
	flags.StringVar((*string)(&read.Missing), "missing", "", "`skip|keep`: leave out a table's rows with an id such as NULL or NA, or make that a vertex")
	return cmd, s
}

// fileCommand returns a command that reads each argument in usage, but for a last one called OUT. A lone GRAPH may be several files.
func (a *app) fileCommand(usage, short string, body func(*run) error) (*cobra.Command, *settings) {
	s, operands := &settings{}, strings.Fields(usage)[1:]
	inputs := len(strings.Fields(strings.TrimSuffix(usage, " OUT"))) - 1
	inParts := slices.Equal(operands, []string{"GRAPH"})
	cmd := &cobra.Command{
		Use: usage, Short: short, ValidArgsFunction: completeOperands(len(operands), inputs),
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) != len(operands) && (len(args) == 0 || !inParts) {
				return fmt.Errorf("%s takes %s, but got %q", cmd.Name(), strings.Join(operands, " and "), args)
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := s.resolve(cmd.Flags()); err != nil {
				return err
			}
			if s.inputs = args[:inputs]; inParts && len(args) > 1 {
				if missing := slices.IndexFunc(args, func(name string) bool { _, err := os.Stat(name); return err != nil }); missing >= 0 {
					return fmt.Errorf("%s takes GRAPH, in one file or several, but of %q there is no file %q", cmd.Name(), args, args[missing])
				}
				s.inputs, s.parts = args, args
			}
			if a.argsAccepted = true; s.onCluster {
				if err := a.joinCluster(s); err != nil {
					return err
				}
			}
			return a.perform(cmd.Context(), s, jobName(cmd), args, body)
		},
	}
	s.addFlags(cmd.Flags())
	return cmd, s
}

func (s *settings) addFlags(flags *pflag.FlagSet) {
	read := &s.read
	flags.StringVar(&s.device, "device", "auto", "`DEVICE`: auto, cpu, or gpu, which fails rather than use the CPU")
	s.addMemoryFlag(flags)
	flags.IntVar(&read.Threads, "threads", 0, "use `N` CPU threads (default: all cores)")
	flags.BoolVar(&s.onCluster, "cluster", false, "be one of the processes of an MPI job, as under mpirun or srun")
	flags.BoolVar(&s.trace, "trace", false, "report where and how each operation ran")
	flags.BoolVarP(&s.quiet, "quiet", "q", false, "report neither progress nor timings")
	flags.BoolVar(&read.Undirected, "undirected", false, "count each edge both ways")
	flags.BoolVar(&read.Unweighted, "unweighted", false, "ignore the file's weights")
	flags.StringVar((*string)(&read.Duplicates), "duplicates", "", "`RULE` for repeated edges: min, max, sum, mean, count, first, last or error (default: sum for Matrix Market and KONECT's counts, else min)")
	flags.StringVar((*string)(&read.Format), "format", "", "input `FORMAT`: mtx, edges, csv, tsv, dimacs, metis, grb, jsonl, graphml, parquet or arrow (default: by content and name)")
	flags.StringVar((*string)(&read.Header), "header", "", "`yes|no`: whether a table's first row names its columns")
	flags.StringVar(&s.delimiter, "delimiter", "", "a table's separator: one `CHARACTER`, tab or space")
	flags.StringVar(&s.decimal, "decimal", "", "a table's decimal `MARK`: . or ,")
	flags.StringVar(&read.Comments, "comments", "", "the `CHARACTERS` that start a comment in a table, or none (default #%)")
	flags.IntVar(&read.Skip, "skip", 0, "pass the first `N` lines")
	flags.StringVar(&read.Encoding, "encoding", "", "the text's encoding, by `NAME` (default: UTF-8, UTF-16 or Windows-1252)")
}

var namedCharacters = map[string]string{"tab": "\t", `\t`: "\t", "space": " ", "comma": ",", "semicolon": ";", "point": "."}

func character(flag, value string) (byte, error) {
	if named, ok := namedCharacters[value]; ok {
		value = named
	}
	if len(value) > 1 {
		return 0, fmt.Errorf("--%s takes one character, not %q", flag, value)
	}
	return (value + "\x00")[0], nil
}

// formatAliases holds the other names by which people know the formats.
var formatAliases = map[graphio.Format]graphio.Format{
	"snap": graphio.EdgeList, "konect": graphio.EdgeList, "edgelist": graphio.EdgeList, "el": graphio.EdgeList,
	"txt": graphio.EdgeList, "mm": graphio.MatrixMarket, "gr": graphio.DIMACS, "ndjson": graphio.JSONLines, "feather": graphio.Arrow,
}

// resolve checks the flags and fills in what follows from them.
func (s *settings) resolve(flags *pflag.FlagSet) (err error) {
	if s.read.Delimiter, err = character("delimiter", s.delimiter); err != nil {
		return err
	}
	if s.read.Decimal, err = character("decimal", s.decimal); err != nil {
		return err
	}
	if format, isAlias := formatAliases[s.read.Format]; isAlias {
		s.read.Format = format
	}
	if s.outputFile == "-" {
		s.outputFile = ""
	}
	if flags.Lookup("output-format") != nil {
		if s.outputFormat, err = tableFormatFor(s.outputFile, s.outputFormat); err != nil {
			return err
		}
	}
	switch {
	case !slices.Contains(devices, s.device):
		return fmt.Errorf("--device must be auto, cpu or gpu, not %q", s.device)
	case s.outputFormat != "" && s.outputFormat != graphML && tables.Check(s.outputFormat) != nil:
		return fmt.Errorf("--output-format must be tsv, csv, json, jsonl, parquet, arrow or graphml, not %q", s.outputFormat)
	case flags.Changed("top") && s.top < 1:
		return fmt.Errorf("--top must be at least 1, not %d", s.top)
	case s.read.Threads > maxThreads:
		return fmt.Errorf("--threads must be at most %d, not %d", maxThreads, s.read.Threads)
	}
	return s.read.Validate()
}
