package main

import (
	"github.com/spf13/cobra"

	"github.com/warpblas/warpblas/graphio"
	"github.com/warpblas/warpblas/internal/fileio/output"
)

func (a *app) convertCommand() *cobra.Command {
	var opts graphio.WriteOptions
	cmd, s := a.graphFileCommand("convert IN OUT", "Write a graph or matrix in another format", func(r *run) error {
		return r.convert(r.args[1], opts, func(n *native) (*native, error) { return n, nil })
	})
	cmd.Long = cmd.Short + `.

OUT ends in .mtx, .txt, .el, .e, .csv, .tsv, .grb, .jsonl, .graphml, .parquet or .arrow, and may add .gz, .zst or .bz2.
It is replaced only when complete, and cannot be IN. With --to it may have any name, or be - for standard output.`
	addWriteFlags(cmd, s, &opts)
	return cmd
}

func addWriteFlags(cmd *cobra.Command, s *settings, opts *graphio.WriteOptions) {
	cmd.Flags().StringVar((*string)(&opts.Format), "to", "", "output `FORMAT`: mtx, edges, csv, tsv, grb, jsonl, graphml, parquet or arrow")
	cmd.Flags().StringVar(&opts.Vertices, "write-vertices", "", "also list the labels in `FILE`, one a line, in order")
	s.addApostropheFlag(cmd.Flags())
}

// convert loads the input, and writes what change makes of it.
func (r *run) convert(name string, opts graphio.WriteOptions, change func(*native) (*native, error)) error {
	opts.Threads, opts.Warn, opts.NoApostrophe = r.read.Threads, r.warn, r.noApostrophe
	if err := r.checkConversion(name, opts); err != nil {
		return err
	}
	n, err := r.loadNative()
	if err == nil {
		n, err = change(n)
	}
	if err != nil {
		return err
	}
	if name == "-" && !n.isGraph {
		return usagef("only a square matrix can go to standard output; name a file")
	}
	r.enter("write")
	if name != "-" || opts.Vertices != "" {
		r.replacing.Lock()
		defer r.replacing.Unlock()
	}
	return n.save(name, opts)
}

// checkConversion refuses an output whose extension promises another format, or that would overwrite an input.
func (r *run) checkConversion(name string, opts graphio.WriteOptions) error {
	format, err := opts.FormatFor(name)
	if err != nil && opts.Format == "" && output.CheckPacking(name) == nil {
		return usagef("%w; or name the format with --to", err)
	} else if err != nil {
		return usageError{err}
	}
	if opts.Vertices != "" {
		if samePlace(opts.Vertices, name) {
			return usagef("--write-vertices needs a file of its own")
		} else if err := output.CheckPlain(opts.Vertices); err != nil {
			return usagef("--write-vertices %w", err)
		} else if err := r.checkOutput(opts.Vertices); err != nil {
			return err
		}
	}
	// Converting text in place would lose its comments, other columns and repeats. A
	// snapshot may replace itself, unless flags change the graph.
	extension, _ := output.Extension(r.args[0])
	isCopy := extension == ".grb" && r.read.Format == "" && format == graphio.Snapshot && !r.read.Undirected && !r.read.Unweighted
	if name == "-" || isCopy && sameFile(r.args[0], name) {
		return nil
	}
	return r.checkOutput(name)
}
