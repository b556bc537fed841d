package main

import (
	"fmt"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/warpblas/warpblas/internal/fileio/label"
)

// repeated is a flag that may be repeated. Commas do not split it, since labels may have them.
type repeated []string

func (v *repeated) Set(name string) error {
	*v = append(*v, name)
	return nil
}

func (v *repeated) String() string { return strings.Join(*v, ", ") }

func (*repeated) Type() string { return "string" }

// vertices returns the indices of the vertices that have these labels, in the same order and with any repeats.
func (r *run) vertices(names []string) ([]int, error) {
	vertices := make([]int, len(names))
	for k, name := range names {
		var err error
		if vertices[k], err = r.vertex(name); err != nil {
			return nil, err
		}
	}
	return vertices, nil
}

// vertex returns the index of the vertex that has a label.
func (r *run) vertex(name string) (int, error) {
	v, found := r.labels.Index(name)
	if !found { // users cannot see how a file encodes é, or which kind of space it has
		v, found = r.normalNames()[norm.NFKC.String(name)]
	}
	switch n := r.labels.Len(); {
	case found:
		return v, nil
	case n == 0:
		return 0, fmt.Errorf("%s has no vertex %q, nor any other", r.args[0], name)
	default:
		return 0, fmt.Errorf("%s has no vertex %q; its labels run from %q to %q", r.args[0], name, r.labels.Name(0), r.labels.Name(n-1))
	}
}

func (r *run) normalNames() map[string]int {
	if r.byNormalName == nil {
		r.byNormalName = map[string]int{}
		first := r.labels.Len() // names sort after all integers
		for first > 0 && !label.IsInteger(r.labels.Name(first-1)) {
			first--
		}
		for v := first; v < r.labels.Len(); v++ {
			r.byNormalName[norm.NFKC.String(r.labels.Name(v))] = v
		}
	}
	return r.byNormalName
}
