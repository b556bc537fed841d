package main

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/warpblas/warpblas/bench/internal/report"
	"github.com/warpblas/warpblas/bench/internal/workload"
	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/graphio"
	"github.com/warpblas/warpblas/live"
	sr "github.com/warpblas/warpblas/semiring"
)

// editor changes a clone of a graph, and keeps a plain record for the checks. It holds the first error.
type editor struct {
	*workload.Graph
	a      *gb.Matrix[float32]
	random *rand.Rand
	// edits holds zero for a removal.
	edits map[gb.Position]float32
	err   error
}

func newEditor(g *workload.Graph) *editor {
	return &editor{Graph: g, a: g.Matrix.Clone(), random: rand.New(rand.NewPCG(1, 2)), edits: map[gb.Position]float32{}}
}

type change struct {
	gb.Position
	weight float32
}

// draw returns, in turn, an insert, a removal and a new weight, each in a row that is drawn evenly.
func (e *editor) draw(n int) []change {
	changes := make([]change, n)
	for k := range changes {
		c := change{gb.Position{Row: e.random.IntN(e.Vertices()), Col: e.random.IntN(e.Vertices())}, float32(1 + e.random.IntN(255))}
		for k%3 > 0 && e.Degree(c.Row) == 0 {
			c.Row = e.random.IntN(e.Vertices())
		}
		if k%3 > 0 {
			c.Col, c.weight = int(e.Neighbours(c.Row)[e.random.IntN(e.Degree(c.Row))]), c.weight*float32(k%3-1)
		}
		changes[k] = c
	}
	return changes
}

func (e *editor) apply(changes ...change) {
	for _, c := range changes {
		if e.err == nil && c.weight == 0 {
			e.err = e.a.Remove(c.Row, c.Col)
		} else if e.err == nil {
			e.err = e.a.SetAt(c.Row, c.Col, c.weight)
		}
	}
}

// check compares sums by row, which are exact, with those of the graph after some changes.
func (e *editor) check(changes []change, sums *gb.Vector[float32]) error {
	want := make([]float64, e.Vertices())
	for _, c := range changes {
		e.edits[c.Position] = c.weight
	}
	for v := range want {
		for slot := e.Offsets[v]; slot < e.Offsets[v+1]; slot++ {
			want[v] += float64(e.Values[slot])
		}
	}
	for p, weight := range e.edits {
		old, _ := e.Matrix.At(p.Row, p.Col)
		want[p.Row] += float64(weight - old)
	}
	if sums == nil {
		n, _ := e.a.Dims()
		sums = gb.NewVector[float32](e.a.Engine(), n)
		e.err = errors.Join(e.err, sums.Set(gb.ReduceRows(sr.Sum, e.a)))
	}
	for v, total := range want {
		if got, _ := sums.At(v); e.err == nil && math.Abs(float64(got)-total) > total*1e-5*float64(min(int(total)>>22, 1)) {
			return fmt.Errorf("row %d adds up to %v, want %v", v, got, total)
		}
	}
	return e.err
}

// folds is how many times an amortised row passes the point at which edits are folded in.
const folds = 2

// amortised returns the mean time of a step, each of which gets some changes.
func amortised(g *workload.Graph, each int, step func(e *editor, k int, changes []change)) (milliseconds float64, err error) {
	e := newEditor(g)
	defer e.a.Free()
	steps := max(folds*len(g.Columns)/30/each, 100)
	changes, start := e.draw(steps*each), time.Now()
	for k := range steps {
		step(e, k, changes[k*each:][:each])
	}
	return report.Milliseconds(time.Since(start)) / float64(steps), e.check(changes, nil)
}

func measureEdit(g *workload.Graph) (float64, error) {
	return amortised(g, 1, func(e *editor, k int, changes []change) {
		if n, _ := e.a.Dims(); k%4 == 0 && e.err == nil {
			e.err = e.a.Resize(n+1, n+1)
		}
		e.apply(changes...)
		degree := 0
		for range e.a.Row(changes[0].Row) {
			degree++
		}
		if e.a.NVals() < degree {
			e.err = errors.New("a row is longer than the matrix")
		}
	})
}

func measureClone(g *workload.Graph) (float64, error) {
	var last *gb.Matrix[float32]
	return amortised(g, 100, func(e *editor, _ int, changes []change) {
		e.apply(changes...)
		last.Free()
		last = e.a.Clone()
	})
}

// measureHop gives the vertex one of the ten edits, so that its row is always among the edited.
func measureHop(g *workload.Graph) (milliseconds float64, err error) {
	var degrees, typical []int
	for v := range g.Vertices() {
		if g.Degree(v) > 0 {
			degrees = append(degrees, g.Degree(v))
		}
	}
	slices.Sort(degrees)
	for v := range g.Vertices() {
		if g.Degree(v) == degrees[len(degrees)/2] {
			typical = append(typical, v)
		}
	}
	e, eng := newEditor(g), g.Matrix.Engine()
	defer e.a.Free()
	from, next := gb.NewVector[bool](eng, g.Vertices()), gb.NewVector[bool](eng, g.Vertices())
	return report.Repeats{Fewest: 1001, Most: 1001}.Median(func() (time.Duration, error) {
		changes := e.draw(10)
		changes[0].Row = typical[e.random.IntN(len(typical))]
		start := time.Now()
		e.apply(changes...)
		from.Clear()
		err := errors.Join(e.err, from.SetAt(changes[0].Row, true), next.Set(gb.VxM(sr.AnyPair, from, e.a)))
		reached, took := next.NVals(), time.Since(start)
		if _, joined := next.At(changes[0].Col); err == nil && (!joined || reached != len(maps.Collect(e.a.Row(changes[0].Row)))) {
			err = errors.New("the hop does not reach the row's entries")
		}
		return took, err
	})
}

// measureProduct times A x without edits, and the first and later ones with 10,000. Mirrored edits reach the rows of hubs too.
func measureProduct(g *workload.Graph, mirrored bool) (clean, first, later float64, err error) {
	eng := g.Matrix.Engine()
	x, w := gb.NewVector[float32](eng, g.Vertices()), gb.NewVector[float32](eng, g.Vertices())
	ones := slices.Repeat([]float32{1}, g.Vertices()+1)
	ones[g.Vertices()] = 0 // so that the values are stored
	full, err := gb.FullVector(eng, ones)
	if err = errors.Join(err, x.Set(gb.Extract(full, gb.Range(0, g.Vertices())))); err != nil {
		return 0, 0, 0, err
	}
	product := func(a *gb.Matrix[float32]) (time.Duration, error) {
		start := time.Now()
		err := errors.Join(w.Set(gb.MxV(sr.PlusTimes, a, x)), eng.Wait())
		return time.Since(start), err
	}
	repeats := report.Repeats{Fewest: 21, Most: 21}
	clean, err = repeats.Median(func() (time.Duration, error) { return product(g.Matrix) })
	e := newEditor(g)
	changes := e.draw(10_000)
	for k := 0; mirrored && k < len(changes); k += 2 {
		changes[k+1] = change{gb.Position{Row: changes[k].Col, Col: changes[k].Row}, changes[k].weight}
	}
	e.apply(changes...)
	first, firstErr := repeats.Median(func() (time.Duration, error) {
		version := e.a.Clone()
		defer version.Free()
		return product(version)
	})
	later, laterErr := repeats.Median(func() (time.Duration, error) { return product(e.a) })
	return clean, first, later, errors.Join(err, firstErr, laterErr, e.check(changes, w))
}

// batchEdits are published together by the service's writer.
const batchEdits = 1000

// measureService has a writer insert edges between named vertices, and remove them a batch later, while two readers list neighbours.
// It returns the edits and the queries a second, and the live heap after a fifth of the edits and after all.
func measureService(g *workload.Graph, edits int) (written, read float64, heap [2]int, err error) {
	service, err := live.New(&graphio.Graph[float32]{Matrix: g.Matrix})
	if err != nil {
		return 0, 0, heap, err
	}
	defer service.Close()
	var queries atomic.Int64
	var done atomic.Bool
	var readers sync.WaitGroup
	errs := make([]error, 3)
	for reader := range 2 {
		readers.Go(func() {
			for !done.Load() && errs[reader] == nil {
				errs[reader] = listNeighbours(service, rand.IntN(g.Vertices()))
				queries.Add(1)
			}
		})
	}
	batch, random, took := make([]live.Edit[float32], batchEdits), rand.New(rand.NewPCG(3, 4)), time.Duration(0)
	for k := 0; k < edits/batchEdits && errs[2] == nil; k++ {
		for place := range batch {
			if batch[place].Remove = true; k%2 == 0 {
				batch[place] = live.Edit[float32]{From: strconv.Itoa(random.IntN(g.Vertices())), To: strconv.Itoa(random.IntN(g.Vertices())), Weight: 1}
			}
		}
		start := time.Now()
		_, errs[2] = service.Update(batch...)
		if took += time.Since(start); k%100 == 99 { // the most, since it rises and falls between folds
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			part := min(5*k*batchEdits/edits, 1)
			heap[part] = max(heap[part], int(stats.HeapAlloc))
		}
	}
	done.Store(true)
	readers.Wait()
	return float64(edits) / took.Seconds(), float64(queries.Load()) / took.Seconds(), heap, errors.Join(errs...)
}

func listNeighbours(service *live.Graph[float32], v int) error {
	now, err := service.Acquire()
	if err != nil {
		return err
	}
	defer now.Release()
	for u, weight := range now.Graph.Matrix().Row(v) {
		if back, _ := now.Graph.Matrix().At(u, v); back != weight {
			return fmt.Errorf("version %d has half of the edge between %d and %d", now.Number, u, v)
		}
	}
	return now.Graph.Matrix().Err()
}
