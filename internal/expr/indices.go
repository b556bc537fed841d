package expr

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/warpblas/warpblas/internal/host/parallel"
)

// Indices picks rows, columns, or places in a vector. The zero value picks all.
type Indices struct {
	kind              indexKind
	start, stop, step int
	list              []int
}

type indexKind uint8

const (
	allIndices indexKind = iota
	progression
	listed
	single
)

// Stride picks start, start+step, ... up to but not including stop.
func Stride(start, stop, step int) Indices {
	return Indices{kind: progression, start: start, stop: stop, step: step}
}

// List picks the given indices.
func List(indices []int) Indices { return Indices{kind: listed, list: indices} }

// Index picks one row or column of a matrix, and makes the part a vector.
func Index(i int) Indices { return Indices{kind: single, start: i} }

// IndexSet is Indices checked against an axis of some Length: a List, or N steps from Start.
type IndexSet struct {
	List           []int
	Start, Step, N int
	Length         int
	// Dropped says that the part has no such axis.
	Dropped bool
	// Shuffled says that List does not strictly ascend.
	Shuffled bool
}

// EveryIndex returns all the indices of an axis, in order.
func EveryIndex(length int) IndexSet { return IndexSet{Step: 1, N: length, Length: length} }

func (x Indices) on(length int) (IndexSet, error) {
	p := IndexSet{Start: x.start, Step: 1, N: 1, Length: length, Dropped: x.kind == single}
	switch x.kind {
	case allIndices:
		p.N = length
	case listed:
		p.List, p.N = x.list, len(x.list)
	case progression:
		if x.step == 0 {
			return p, Errorf(ErrArgument, "a stride of 0")
		}
		if p.N = min(x.steps(), MaxDimension+1); p.N > 1 {
			p.Step = x.step
		}
	}
	if p.N == 0 {
		return IndexSet{Step: 1, Length: length}, nil
	}
	first, last := p.Start, p.Start+(p.N-1)*p.Step
	if p.List != nil {
		if p.Shuffled = !ascends(p.List); p.Shuffled {
			first, last = slices.Min(p.List), slices.Max(p.List)
		} else {
			first, last = p.List[0], p.List[p.N-1]
		}
	}
	for _, i := range [...]int{first, last} {
		if i < 0 || i >= length {
			return p, Errorf(ErrIndex, "%d is not in [0, %d)", i, length)
		}
	}
	return p, nil
}

// ascends reports whether indices strictly ascend and none is negative. On a GPU one core's pass
// over a long list would take longer than the operation.
func ascends(indices []int) bool {
	if len(indices) <= 2*parallel.Block {
		return rises(indices)
	}
	var falls atomic.Bool
	_ = parallel.New(context.Background(), 0).Blocks(len(indices), func(lo, hi int) { // which only a context can fail
		if !rises(indices[max(lo-1, 0):hi]) {
			falls.Store(true)
		}
	})
	return !falls.Load()
}

func rises(indices []int) bool {
	signs, before := 0, -1
	for _, i := range indices {
		signs, before = signs|i|(i-before-1), i
	}
	return signs >= 0
}

// steps counts a progression, in unsigned arithmetic so that no bounds overflow.
func (x Indices) steps() int {
	span, step := uint(x.stop-x.start), uint(x.step)
	if x.step < 0 {
		span, step = -span, -step
	}
	if x.start == x.stop || (x.start < x.stop) != (x.step > 0) {
		return 0
	}
	return int(min((span-1)/step, MaxDimension)) + 1
}

// Whole reports whether p is every index, in order.
func (p IndexSet) Whole() bool {
	return p.List == nil && p.Start == 0 && p.Step == 1 && p.N == p.Length
}

// Indices returns the picked indices as a list.
func (p IndexSet) Indices() []int {
	if p.List != nil {
		return p.List
	}
	list := make([]int, p.N)
	for k := range list {
		list[k] = p.Start + k*p.Step
	}
	return list
}

// Part is a choice of rows and columns. A vector's one row is dropped.
type Part struct {
	Rows, Cols IndexSet
	Whole      Shape
}

func partOf(whole Shape, indices []Indices) (p Part, err error) {
	p.Whole = whole
	if len(indices) != int(whole.Rank) {
		return p, Errorf(ErrShape, "%v takes %d sets of indices, and has %d", whole, whole.Rank, len(indices))
	}
	if whole.Rank == VectorRank {
		indices = []Indices{Index(0), indices[0]}
	}
	if p.Rows, err = indices[0].on(whole.Rows); err != nil {
		return p, err
	}
	if rows, cols := indices[0].list, indices[1].list; whole.Rows == whole.Cols && len(rows) > 0 && len(rows) == len(cols) && &rows[0] == &cols[0] {
		p.Cols = p.Rows // a subgraph's one list is checked once
		return p, nil
	}
	p.Cols, err = indices[1].on(whole.Cols)
	return p, err
}

// IsColumn reports whether the part is a vector that runs down the whole's rows.
func (p Part) IsColumn() bool { return p.Cols.Dropped && !p.Rows.Dropped }

// Shape returns the part's own shape.
func (p Part) Shape() Shape {
	switch {
	case p.IsColumn():
		return VectorShape(p.Rows.N)
	case p.Rows.Dropped:
		return VectorShape(p.Cols.N)
	}
	return MatrixShape(p.Rows.N, p.Cols.N)
}

// line returns the whole row or column that p lies in, if it was picked with Index.
func (p Part) line() (Part, bool) {
	switch {
	case p.Rows.Dropped:
		p.Cols = EveryIndex(p.Cols.Length)
	case p.Cols.Dropped:
		p.Rows = EveryIndex(p.Rows.Length)
	default:
		return p, false
	}
	return p, true
}
