// Grbgen writes operators from Go functions, so that each is written once and runs on a GPU too. In a package, put
//
//	//go:generate go run github.com/warpblas/warpblas/cmd/grbgen
//
// and mark functions of one, two or four arguments:
//
//	//grb:operator
//	func extend(x Route, y float64) Route { return Route{x.Length + y, x.Via} }
//
// go generate then writes operators_grb.go, which here declares extendOp. A name after the mark replaces that one.
// docs/operators.md says which Go it takes.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
)

func main() {
	name := flag.String("o", "operators_grb.go", "the `file` to write, in the package's folder")
	flag.Parse()
	if flag.NArg() > 1 {
		fmt.Fprintln(os.Stderr, "usage: grbgen [-o file] [folder]")
		os.Exit(2)
	}
	if err := run(append(flag.Args(), ".")[0], *name); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(folder, name string) error {
	path := filepath.Join(folder, name)
	if old, err := os.ReadFile(path); err == nil && !bytes.HasPrefix(old, []byte(banner)) {
		return errors.New("grbgen: " + path + " is not one of its files, and would be lost; choose another with -o")
	}
	text, err := generate(folder)
	if err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o666)
}
