package main

import (
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// flagValues holds what the shell offers after a flag.
var flagValues = map[string][]string{
	"device":        devices,
	"output-format": {"tsv", "csv", "json", "jsonl", "parquet", "arrow", "graphml"},
	"format":        {"mtx", "edges", "csv", "tsv", "dimacs", "metis", "grb", "jsonl", "graphml", "parquet", "arrow"},
	"to":            {"mtx", "edges", "csv", "tsv", "grb", "jsonl", "graphml", "parquet", "arrow"},
	"duplicates":    {"min", "max", "sum", "mean", "count", "first", "last", "error"},
	"header":        {"yes", "no"},
	"missing":       {"skip", "keep"},
	"delimiter":     {"tab", "space", "comma", "semicolon"},
	"metric":        {"l2", "squared-l2", "cosine", "inner-product"},
	"decimal":       {"point", "comma"},
}

// completeFlags makes the shell offer file names only after the flags that take a FILE.
func completeFlags(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if placeholder, _ := pflag.UnquoteUsage(flag); placeholder != "FILE" {
			// It fails only for a flag that is unknown or has been registered.
			_ = cmd.RegisterFlagCompletionFunc(flag.Name, cobra.FixedCompletions(flagValues[flag.Name], cobra.ShellCompDirectiveNoFileComp))
		}
	})
}

// completeOperands offers every file, since an edge list may have any name. If no file
// matches an input's prefix, it offers a generator that does.
func completeOperands(count, inputs int) cobra.CompletionFunc {
	return func(_ *cobra.Command, given []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(given) >= count {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		if files, _ := filepath.Glob(prefix + "*"); len(given) < inputs && prefix != "" && len(files) == 0 {
			for _, generator := range []string{"kron:", "urand:", "planted:", "grid:"} {
				if strings.HasPrefix(generator, prefix) {
					return []cobra.Completion{generator}, cobra.ShellCompDirectiveNoSpace | cobra.ShellCompDirectiveNoFileComp
				}
			}
		}
		return nil, cobra.ShellCompDirectiveDefault
	}
}
