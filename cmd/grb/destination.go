package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/warpblas/warpblas/internal/fileio/output"
	tables "github.com/warpblas/warpblas/internal/fileio/table"
)

// tableFormatFor returns the format of a table that goes to the named file, unless the user has chosen one.
func tableFormatFor(name, chosen string) (string, error) {
	if err := output.CheckPacking(name); err != nil || chosen != "" {
		return chosen, err
	}
	extension, _ := output.Extension(name)
	if format := tables.ByExtension[extension]; format != "" {
		return format, nil
	} else if extension == ".graphml" {
		return graphML, nil
	}
	if err := output.CheckPlain(name); err != nil {
		return "", fmt.Errorf("%w; end the name in .tsv, .csv, .json, .jsonl, .parquet, .arrow or .graphml, or give --output-format", err)
	}
	return "tsv", nil
}

// checkOutput refuses, before any work is done, an output whose folder is missing or that would overwrite an input.
func (r *run) checkOutput(name string) error {
	if name == "" || !r.comm().IsRoot() {
		return nil
	}
	if _, err := os.Stat(filepath.Dir(name)); err != nil {
		return fmt.Errorf("cannot write %s: %w", name, err)
	}
	if stdin, isFile := r.stdin.(fs.File); isFile && slices.Contains(r.inputs, "-") {
		if info, err := stdin.Stat(); err == nil && isNamed(info, name) {
			return usagef("the output would replace the input %s", name)
		}
	}
	for _, input := range append(slices.Clone(r.inputs), r.read.Vertices) {
		if sameFile(input, name) {
			return usagef("the output would replace the input %s", input)
		} else if isWithin(name, input) {
			return usagef("the output would lie among the parts of the input %s", input)
		}
	}
	return nil
}

// isWithin reports whether a file lies in or below a folder.
func isWithin(name, folder string) bool {
	wanted, err := os.Stat(folder)
	if name, _ = filepath.Abs(name); err != nil { // without a working directory, nothing matches
		return false
	}
	for parent := filepath.Dir(name); parent != name; name, parent = parent, filepath.Dir(parent) {
		if info, err := os.Stat(parent); err == nil && os.SameFile(info, wanted) {
			return true
		}
	}
	return false
}

func isNamed(file fs.FileInfo, name string) bool {
	other, err := os.Stat(name)
	return err == nil && file.Mode().IsRegular() && os.SameFile(file, other)
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	return err == nil && isNamed(first, b)
}

// samePlace is sameFile for files that may not exist yet.
func samePlace(a, b string) bool {
	first, firstErr := os.Stat(filepath.Dir(a))
	second, secondErr := os.Stat(filepath.Dir(b))
	return sameFile(a, b) || firstErr == nil && secondErr == nil && os.SameFile(first, second) && filepath.Base(a) == filepath.Base(b)
}
