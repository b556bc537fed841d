package algo

// What was derived from earlier versions of a matrix, and is brought up to date from the positions edited since.

import (
	"slices"
	"sync"

	gb "github.com/warpblas/warpblas/graphblas"
	sr "github.com/warpblas/warpblas/semiring"
)

// lineage is shared by the graphs that follow each other.
type lineage struct {
	weights               ancestors[weightRange]
	outDegrees, inDegrees ancestors[*gb.Vector[int]]
}

// keptAncestors lets readers of neighbouring versions each find an earlier one.
const keptAncestors = 3

// ancestors holds the latest values, newest first. Vectors are left to the collector, since another run may be reading them.
type ancestors[T any] struct {
	mu   sync.Mutex
	list []ancestor[T]
}

type ancestor[T any] struct {
	version uint64
	value   T
}

func (a *ancestors[T]) add(r *run, value T) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if r.err == nil {
		a.list = slices.Concat([]ancestor[T]{{r.derived.version, value}}, a.list[:min(len(a.list), keptAncestors-1)])
	}
}

func (a *ancestors[T]) free() {
	for _, earlier := range a.list {
		if o, ok := any(earlier.value).(object); ok {
			o.Free()
		}
	}
	a.list = nil
}

// nearest returns a value for an earlier version of m, and the positions edited since.
func nearest[T, W any](a *ancestors[T], m *gb.Matrix[W]) (value T, edited []gb.Position, found bool) {
	a.mu.Lock()
	list := a.list
	a.mu.Unlock()
	for _, earlier := range list {
		if edited, known := m.EditedSince(earlier.version); known {
			return earlier.value, edited, true
		}
	}
	return value, nil, false
}

// Follow returns the graph of a later version of g's matrix: a clone that has been edited. Like g after edits to its own matrix, it
// then updates the degrees and the range of weights in time that follows the edits. g stays as it is.
func (g *Graph[W]) Follow(a *gb.Matrix[W]) (*Graph[W], error) {
	if g == nil || g.lineage == nil {
		return NewGraph(a, g.Directed())
	}
	next := &Graph[W]{a: a, directed: g.directed, lineage: g.lineage}
	g.followed.Store(true)
	next.followed.Store(true)
	return checked(next)
}

// degreesOf returns the entries in each row of the graph's matrix, or with inward in each column.
func (g *Graph[W]) degreesOf(r *run, inward bool) *gb.Vector[int] {
	if r.err != nil {
		return newVector[int](r)
	}
	a, kept := gb.Expr[W](g.Matrix()), &g.lineage.outDegrees
	if inward && !g.Matrix().MarkedSymmetric() {
		a, kept = g.Matrix().T(), &g.lineage.inDegrees
	}
	var counts *gb.Vector[int]
	if earlier, edited, found := nearest(kept, g.Matrix()); found {
		rows := make([]int, len(edited))
		for k, p := range edited {
			if rows[k] = p.Row; kept == &g.lineage.inDegrees {
				rows[k] = p.Col
			}
		}
		slices.Sort(rows)
		rows = slices.Compact(rows)
		if counts = lengthened(r, earlier, gb.Const(0)); len(rows) > 0 && r.err == nil {
			r.err = counts.WithContext(r.ctx).Assign(degrees(gb.Extract(a, gb.List(rows...), gb.All())), gb.List(rows...))
		}
	} else {
		counts = vectorOf(r, degrees(a))
	}
	if r.err == nil {
		kept.add(r, counts.Clone())
	}
	return counts
}

// lengthened returns a copy of a result from when the graph had no more vertices, with fill where it has no entry.
func lengthened[T any](r *run, earlier *gb.Vector[T], fill gb.Expr[T]) *gb.Vector[T] {
	v := own(r, earlier.Clone())
	if r.err == nil {
		r.err = v.Resize(r.n)
	}
	set(r, v.Accum(sr.First), fill)
	return v
}

// editedWeights widens an earlier range by the edited weights. Removed ones may leave it wider than need be, which matters only below zero.
func (g *Graph[W]) editedWeights(r *run) (w weightRange, ok bool) {
	w, edited, found := nearest(&g.lineage.weights, g.Matrix())
	if !found || w.lowest < 0 {
		return w, false
	}
	var values []W
	for _, p := range edited {
		if x, exists := g.Matrix().At(p.Row, p.Col); exists {
			values = append(values, x)
		}
	}
	if r.fail(g.Matrix().Err()); len(values) == 0 {
		return w, true
	}
	list := fullVector(r, values)
	defer r.free(list)
	weights := gb.Cast[float64](list)
	return weightRange{min(w.lowest, reduce(r, sr.Minimum, weights)), max(w.highest, reduce(r, sr.Maximum, weights))}, finite(reduce(r, sr.Sum, weights))
}
