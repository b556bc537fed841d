package main

import (
	"bytes"
	"errors"
	"fmt"
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// source is a package, checked as far as it can be without the generated file.
type source struct {
	types.Info
	pkg       *types.Package
	positions *token.FileSet
	texts     map[string][]byte
	functions map[*types.Func]*ast.FuncDecl
	marked    []marked
	// faults are the type checker's. Those outside the functions that are translated do not matter.
	faults []types.Error
}

// marked is a function with the name of its operator.
type marked struct {
	*types.Func
	name string
}

const mark = "//grb:operator"

// refusal ends a translation.
type refusal struct{ error }

func (s *source) refuse(at ast.Node, format string, args ...any) {
	panic(refusal{fmt.Errorf("%v: %s", s.positions.Position(at.Pos()), fmt.Sprintf(format, args...))})
}

func load(folder string) (*source, error) {
	listed, err := build.ImportDir(folder, 0)
	if err != nil {
		return nil, fmt.Errorf("grbgen: %w", err)
	}
	s := &source{positions: token.NewFileSet(), texts: map[string][]byte{}, functions: map[*types.Func]*ast.FuncDecl{}, Info: types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}, Selections: map[*ast.SelectorExpr]*types.Selection{},
	}}
	var files []*ast.File
	for _, name := range append(listed.GoFiles, listed.CgoFiles...) {
		name = filepath.Join(folder, name)
		if s.texts[name], err = os.ReadFile(name); err != nil {
			return nil, err
		} else if bytes.HasPrefix(s.texts[name], []byte(banner)) {
			continue
		}
		file, err := parser.ParseFile(s.positions, name, s.texts[name], parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	config := types.Config{
		Importer: importer.ForCompiler(s.positions, "gc", func(path string) (io.ReadCloser, error) { return exportData(folder, path) }),
		Error: func(err error) {
			if fault, ok := errors.AsType[types.Error](err); ok {
				s.faults = append(s.faults, fault)
			}
		},
	}
	s.pkg, _ = config.Check(listed.Name, s.positions, files, &s.Info) // the faults have been noted
	for _, file := range files {
		s.findMarks(file)
	}
	if len(s.marked) == 0 {
		return nil, fmt.Errorf("grbgen: no function in %s has the line %s above it", folder, mark)
	}
	return s, nil
}

// exportData has the go command compile a package.
func exportData(folder, path string) (io.ReadCloser, error) {
	list := exec.Command("go", "list", "-export", "-f", "{{.Export}}", "--", path)
	list.Dir = folder
	name, err := list.Output()
	if err != nil {
		return nil, err
	}
	return os.Open(strings.TrimSpace(string(name)))
}

func (s *source) findMarks(file *ast.File) {
	documented := map[*ast.CommentGroup]*types.Func{}
	for _, declaration := range file.Decls {
		if d, ok := declaration.(*ast.FuncDecl); ok {
			f, _ := s.Defs[d.Name].(*types.Func)
			s.functions[f], documented[d.Doc] = d, f
		}
	}
	for _, group := range file.Comments {
		for _, comment := range group.List {
			words, f := strings.Fields(comment.Text), documented[group]
			switch {
			case len(words) > 1 && words[0]+words[1] == mark:
				s.refuse(comment, "write %s without a space", mark)
			case !strings.HasPrefix(words[0], "//grb:"):
			case words[0] != mark || len(words) > 2 || len(words) == 2 && !token.IsIdentifier(words[1]):
				s.refuse(comment, "a mark is %s, and perhaps the operator's name", mark)
			case f == nil:
				s.refuse(comment, "the mark must stand right above a function")
			default:
				m := marked{f, append(words, f.Name()+"Op")[1]}
				if s.pkg.Scope().Lookup(m.name) != nil || slices.ContainsFunc(s.marked, func(other marked) bool { return other.name == m.name }) {
					s.refuse(comment, "the name %s is taken; put another after the mark", m.name)
				}
				s.marked = append(s.marked, m)
			}
		}
	}
}

// declarationOf returns a function that is sound, as far as the type checker knows.
func (s *source) declarationOf(f *types.Func, use ast.Node) *ast.FuncDecl {
	d := s.functions[f]
	switch {
	case d == nil || d.Body == nil:
		s.refuse(use, "%s cannot run on a GPU: only this package's functions can, and the usual ones of math and math/bits", f.FullName())
	case f.Signature().TypeParams() != nil || f.Signature().RecvTypeParams() != nil || f.Signature().Variadic():
		s.refuse(d, "%s is generic or variadic, which is not supported", f.Name())
	}
	for _, fault := range s.faults {
		if d.Pos() <= fault.Pos && fault.Pos < d.End() {
			panic(refusal{fault})
		}
	}
	return d
}

// callee returns the function that is called and its arguments, of which a receiver is the first. It returns nil for a conversion or a built-in.
func (s *source) callee(call *ast.CallExpr) (f *types.Func, args []ast.Expr) {
	switch name := ast.Unparen(call.Fun).(type) {
	case *ast.Ident:
		f, _ = s.Uses[name].(*types.Func)
	case *ast.SelectorExpr:
		f, _ = s.Uses[name.Sel].(*types.Func)
		if method := s.Selections[name]; method != nil && method.Kind() == types.MethodVal {
			if len(method.Index()) > 1 {
				s.refuse(name, "name the embedded field whose method this is")
			}
			args = []ast.Expr{name.X}
		}
	}
	return f, append(args, call.Args...)
}

// parametersOf lists a function's, after any receiver.
func parametersOf(f *types.Func) []*types.Var {
	parameters := slices.Collect(f.Signature().Params().Variables())
	if receiver := f.Signature().Recv(); receiver != nil {
		return append([]*types.Var{receiver}, parameters...)
	}
	return parameters
}

func is(t types.Type, kind types.BasicInfo) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&kind != 0
}
