// Package live keeps a graph with named vertices that changes while it is queried.
//
// A writer applies a batch of edits with [Graph.Update], which publishes all of it or nothing. A reader takes the latest [Version]
// with [Graph.Acquire], and may use it for a lookup or a whole algorithm. Neither waits for the other.
//
// Versions share their memory. An edit takes a few microseconds, whatever the size of the graph; docs/changes.md says which
// queries see pending edits at no cost. On a cluster all processes make the same calls, one at a time.
package live

import (
	"fmt"
	"math"
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/warpblas/warpblas/algo"
	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/graphio"
)

// Graph is a series of versions. Any number of goroutines may use it at once.
type Graph[W algo.Weight] struct {
	writing sync.Mutex
	latest  atomic.Pointer[published[W]]
}

// Version is the graph after some number of updates. Its matrix is shared with other readers, so do not write or free it.
type Version[W algo.Weight] struct {
	_ [0]func() // rules out == and literals without field names, so that any field can be added
	// Graph is for the algorithms, and its Matrix for lookups.
	Graph *algo.Graph[W]
	// Labels names the vertices, which keep their indices in all later versions.
	Labels *graphio.Labels
	// Number counts the updates.
	Number int

	held atomic.Pointer[published[W]]
}

type published[W algo.Weight] struct {
	graph  *algo.Graph[W]
	labels *graphio.Labels
	number int
	// users counts the readers, and one more while it is the latest. At zero it is freed.
	users atomic.Int64
}

func (p *published[W]) release() {
	if p != nil && p.users.Add(-1) == 0 {
		p.graph.Free()
		p.graph.Matrix().Free()
	}
}

var errClosed = fmt.Errorf("live: %w: the graph was closed", gb.ErrClosed)

// New returns a graph whose version 0 is a clone of start. Without labels its vertices are named from 0.
func New[W algo.Weight](start *graphio.Graph[W]) (*Graph[W], error) {
	if start == nil {
		return nil, fmt.Errorf("live: %w: the graph is nil", gb.ErrArgument)
	}
	first, matrix := &published[W]{labels: start.Labels}, start.Matrix.Clone()
	var err error
	if first.graph, err = algo.NewGraph(matrix, start.Directed); err == nil && first.labels == nil {
		numbers := make([]int, first.graph.Vertices())
		for v := range numbers {
			numbers[v] = v
		}
		first.labels, err = graphio.NewLabels(numbers)
	}
	if err == nil && first.labels.Len() != first.graph.Vertices() {
		err = fmt.Errorf("%w: the graph has %d vertices and %d labels", gb.ErrShape, first.graph.Vertices(), first.labels.Len())
	}
	if err != nil {
		matrix.Free()
		return nil, fmt.Errorf("live: %w", err)
	}
	g := &Graph[W]{}
	g.publish(first)
	return g, nil
}

func (g *Graph[W]) publish(next *published[W]) {
	if next != nil {
		next.users.Store(1)
	}
	g.latest.Swap(next).release()
}

// Acquire returns the latest version, in constant time and without a lock. It fails only after Close.
func (g *Graph[W]) Acquire() (*Version[W], error) {
	for p := g.latest.Load(); p != nil; p = g.latest.Load() {
		if n := p.users.Load(); n > 0 && p.users.CompareAndSwap(n, n+1) {
			v := &Version[W]{Graph: p.graph, Labels: p.labels, Number: p.number}
			v.held.Store(p)
			return v, nil
		}
	}
	return nil, errClosed
}

// Release gives v up. An old version is freed once all its readers have, or else by the garbage collector. A second call does nothing.
func (v *Version[W]) Release() { v.held.Swap(nil).release() }

// Close frees the latest version once its readers have released it.
func (g *Graph[W]) Close() {
	g.writing.Lock()
	defer g.writing.Unlock()
	g.publish(nil)
}

// Edit is a change to an edge, which in an undirected graph counts both ways.
type Edit[W algo.Weight] struct {
	_ [0]func()
	// From and To name the edge's ends. Unless Remove is set, a new name adds a vertex. With To empty there is only that vertex.
	From, To string
	// Weight is the edge's from now on. It must be finite.
	Weight W
	// Remove removes the edge, if there is one.
	Remove bool
}

// Update applies some edits in order, and publishes the result as one version, whose number it returns.
// If an edit is bad, the error names it and nothing changes. Writers take turns.
func (g *Graph[W]) Update(edits ...Edit[W]) (version int, err error) {
	g.writing.Lock()
	defer g.writing.Unlock()
	last := g.latest.Load()
	if last == nil {
		return 0, errClosed
	}
	next := &published[W]{number: last.number + 1}
	var ends [][2]int
	if next.labels, ends, err = resolve(last.labels, edits); err != nil {
		return last.number, err
	}
	matrix, directed := last.graph.Matrix().Clone(), last.graph.Directed()
	if n := next.labels.Len(); n > last.labels.Len() {
		err = matrix.Resize(n, n)
	}
	for k := 0; k < len(edits) && err == nil; k++ {
		if err = edits[k].apply(matrix, ends[k][0], ends[k][1]); err == nil && !directed {
			err = edits[k].apply(matrix, ends[k][1], ends[k][0])
		}
	}
	// Either call files the edits, and folds them in if they are many, so that no reader has to.
	if err == nil && directed {
		matrix.NVals()
	} else if err == nil {
		err = matrix.MarkSymmetric()
	}
	if err == nil {
		next.graph, err = last.graph.Follow(matrix)
	}
	if err != nil {
		matrix.Free()
		return last.number, fmt.Errorf("live: %w", err)
	}
	g.publish(next)
	return next.number, nil
}

func (e *Edit[W]) apply(m *gb.Matrix[W], from, to int) error {
	switch {
	case e.To == "":
		return nil
	case e.Remove:
		return m.Remove(from, to)
	}
	return m.SetAt(from, to, e.Weight)
}

// resolve checks the edits, and returns the labels with their new vertices, and the ends of each.
func resolve[W algo.Weight](labels *graphio.Labels, edits []Edit[W]) (_ *graphio.Labels, ends [][2]int, err error) {
	ends = make([][2]int, len(edits))
	for k, e := range edits {
		if weight := reflect.ValueOf(&e.Weight).Elem(); !e.Remove && weight.CanFloat() && !(math.Abs(weight.Float()) <= math.MaxFloat64) {
			return nil, nil, fmt.Errorf("live: edit %d: %w: the weight is %v", k, gb.ErrArgument, e.Weight)
		}
		for end, name := range [...]string{e.From, e.To} {
			var found bool
			if ends[k][end], found = labels.Index(name); found || end == 1 && name == "" && !e.Remove {
				continue
			} else if e.Remove {
				return nil, nil, fmt.Errorf("live: edit %d: %w: there is no vertex %q", k, gb.ErrArgument, name)
			}
			ends[k][end] = labels.Len()
			if labels, err = labels.Extend(name); err != nil {
				return nil, nil, fmt.Errorf("live: edit %d: %w", k, err)
			}
		}
	}
	return labels, ends, nil
}
