package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Each line of the record is an operand list or a flag with its default, a tab, and the commands that take it.
func TestCommandsAndFlagsAreThoseRecorded(t *testing.T) {
	const record = "testdata/flags.tsv"
	text, err := os.ReadFile(record)
	require.NoError(t, err)
	var promised, present []string
	for line := range strings.Lines(string(text)) {
		taken, commands, _ := strings.Cut(line, "\t")
		for command := range strings.FieldsSeq(commands) {
			promised = append(promised, taken+"\t"+command)
		}
	}
	for _, cmd := range (&app{}).rootCommand().Commands() {
		present = append(present, fmt.Sprintf("%v\t%s", strings.Fields(cmd.Use)[1:], cmd.Name()))
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			name := "--" + flag.Name
			if flag.Shorthand != "" {
				name += " -" + flag.Shorthand
			}
			present = append(present, fmt.Sprintf("%s %s=%s\t%s", name, flag.Value.Type(), flag.DefValue, cmd.Name()))
		})
	}
	for _, item := range promised {
		assert.True(t, slices.Contains(present, item), "released, and so must stay: %s", item)
	}
	for _, item := range present {
		assert.True(t, slices.Contains(promised, item), "not yet in %s: %s", record, item)
	}
}

// offers returns the shell's choices for the last word, and what it does besides.
func offers(t *testing.T, words ...string) ([]string, string) {
	lines := strings.Fields(grb(t, "", append([]string{cobra.ShellCompNoDescRequestCmd}, words...)...).stdout)
	return lines[:len(lines)-1], lines[len(lines)-1]
}

var (
	files   = fmt.Sprint(":", int(cobra.ShellCompDirectiveDefault))
	noFiles = fmt.Sprint(":", int(cobra.ShellCompDirectiveNoFileComp))
)

func TestReleasedFlagValuesAreOfferedAndAccepted(t *testing.T) {
	for flag, released := range map[string]struct{ command, offered, aliases string }{
		"--device":        {"stats", "auto cpu gpu", ""},
		"--output-format": {"stats", "tsv csv json jsonl parquet arrow graphml", ""},
		"--format":        {"stats", "mtx edges csv tsv dimacs metis grb jsonl graphml parquet arrow", "snap konect edgelist el txt mm gr"},
		"--duplicates":    {"stats", "min max sum mean count first last error", ""},
		"--header":        {"stats", "yes no", ""},
		"--missing":       {"stats", "skip keep", ""},
		"--delimiter":     {"stats", "tab space comma semicolon", `\t , ; |`},
		"--decimal":       {"stats", "point comma", ". ,"},
		"--metric":        {"nearest", "l2 squared-l2 cosine inner-product", "euclidean sqeuclidean cos dot ip"},
		"--to":            {"convert", "mtx edges csv tsv grb jsonl graphml parquet arrow", ""},
	} {
		args := []string{released.command, filepath.Join(t.TempDir(), "absent")}
		if released.command != "stats" {
			args = append(args, "-")
		}
		args = append(args, flag)
		offered, directive := offers(t, append(args, "")...)
		assert.Equal(t, []string{released.offered, noFiles}, []string{strings.Join(offered, " "), directive}, flag)
		for value := range strings.FieldsSeq(released.offered + " " + released.aliases) {
			assert.Equal(t, exitFailure, grb(t, "", append(args, value)...).status, "%s %s gets as far as the missing file", flag, value)
		}
		assert.Equal(t, exitUsage, grb(t, "", append(args, "other")...).status, flag)
	}
}

func TestFilesAreOfferedOnlyWhereOneFits(t *testing.T) {
	t.Chdir(filepath.Dir(file(t, "kron.txt", "")))
	for line, want := range map[string]string{
		"bfs ": files, "bfs kr": files, "bfs g -o ": files, "bfs g --vertices ": files, "convert g gri": files,
		"bfs g ": noFiles, "bfs g --source ": noFiles, "bfs g --top ": noFiles, "info ": noFiles,
	} {
		offered, directive := offers(t, strings.Split(line, " ")...)
		assert.Empty(t, offered, line)
		assert.Equal(t, want, directive, line)
	}
	offered, _ := offers(t, "bfs", "ur")
	assert.Equal(t, []string{"urand:"}, offered)
}
