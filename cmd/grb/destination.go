package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/warpblas/warpblas/internal/fileio/output"
)

// tableFormatFor returns the format of a table that goes to the named file, unless the user has chosen one.
func tableFormatFor(name, chosen string) (string, error) {
	if err := output.CheckPacking(name); err != nil || chosen != "" {
		return chosen, err
	}
	extension, _ := output.Extension(name)
	if format := strings.TrimPrefix(extension, "."); tableFormats[format] != nil {
		return format, nil
	}
	if err := output.CheckPlain(name); err != nil {
		return "", fmt.Errorf("%w; end the name in .tsv, .csv or .json, or give --output-format", err)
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
		}
	}
	return nil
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
