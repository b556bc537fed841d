package model

import "github.com/warpblas/warpblas/semiring"

// Operations are those that take elements of any type. Like the other interfaces here,
// package reference implements it and says what each method computes.
type Operations[T any] interface {
	Build(rows, cols int, entries []Entry[T], join func(x, y T) T) Matrix[T]
	Select(keep func(Entry[T]) bool, a Matrix[T]) Matrix[T]
	EWiseAdd(op func(x, y Entry[T]) T, a, b Matrix[T]) Matrix[T]
	EWiseMult(op func(x, y Entry[T]) T, a, b Matrix[T]) Matrix[T]
	EWiseUnion(op func(x, y Entry[T]) T, a Matrix[T], aDefault T, b Matrix[T], bDefault T) Matrix[T]
	MxM(add func(x, y T) T, multiply func(x, y Entry[T]) T, a, b Matrix[T]) Matrix[T]
	Propagate(l *Loop[T]) (steps int)
	Kronecker(op func(x, y Entry[T]) T, a, b Matrix[T]) Matrix[T]
	Reduce(join func(x, y T) T, identity T, a Matrix[T]) T
	ReduceRows(join func(x, y T) T, a Matrix[T]) Matrix[T]
	Extract(a Matrix[T], rows, cols Indices) Matrix[T]
	Gather(u Matrix[T], index Matrix[int]) Matrix[T]
	FromDiagonal(u Matrix[T], k int) Matrix[T]
	DiagonalOf(a Matrix[T], k int) Matrix[T]
	Concat(tiles [][]Matrix[T]) Matrix[T]
	Cast(x any) T
	Set(t Target[T], result Matrix[T]) Matrix[T]
	Assign(t Target[T], result Matrix[T], rows, cols Indices) Matrix[T]
	SubAssign(t Target[T], result Matrix[T], rows, cols Indices) Matrix[T]
}

// Numbers are the operations that add or order their elements.
type Numbers[T semiring.Number] interface {
	RowMeans(a Matrix[T]) Matrix[float64]
	ArgExtremeRows(a Matrix[T], largest bool) Matrix[int]
	ModeRows(a Matrix[T], labels Matrix[int], scale, cost Matrix[float64]) Matrix[int]
	SortRows(a Matrix[T], descending bool, lowBit, highBit int) (order Matrix[int], values Matrix[T])
	TopKRows(a Matrix[T], k int, descending bool) Matrix[T]
}

// Reals are the operations of ordinary real arithmetic.
type Reals interface {
	PlusTimes(a, b Matrix[float64]) Matrix[float64]
	Nearest(x, c Matrix[float64], metric Metric) (index Matrix[int], distance Matrix[float64])
	KNearest(x, c Matrix[float64], metric Metric, k int, excludeSelf bool) Matrix[float64]
}

// Algorithms are those of one graph. Each returns a value for every vertex.
type Algorithms interface {
	Levels(source int) []int
	Distances(source int) []float64
	PageRank(damping, tolerance float64, weighted bool) []float64
	WeakComponents() []int
	StrongComponents() []int
	Betweenness() []float64
}

// Target is a destination and the way in which results are written to it.
type Target[T any] struct {
	Old Matrix[T]
	// Allows is the mask, after any complement. Nil allows every position.
	Allows  func(Position) bool
	Replace bool
	// Accum, unless nil, joins an old entry with a new one.
	Accum func(old, update T) T
}

// Metric is how Nearest measures.
type Metric int

// The metrics.
const (
	SquaredL2    Metric = iota
	L2                  // the root of SquaredL2
	Cosine              // 1 - cos, within [0, 2]; 1 if either vector is zero
	InnerProduct        // the largest wins, and is the distance reported
)
