package dist

// Who holds what. Indices are dealt to the P processes in groups of P, and each group is rotated by a hash, so that neither
// neighbouring hubs nor regular strides meet in one process. A process's piece of a vector has one index of each group, in order.
//
// The processes form a grid. A matrix's block in one has the rows of all pieces in its row of the grid, and the columns of all in its
// column, piece after piece. So objects of one shape align, and a product's input is some whole pieces end to end.

import (
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/operator"
	"github.com/warpblas/warpblas/internal/expr"
	"github.com/warpblas/warpblas/internal/host/parallel"
)

// grid is as square as the number of processes allows, and is never wider than high.
type grid struct{ rank, height, width int }

func newGrid(rank, size int) grid {
	width := int(math.Sqrt(float64(size)))
	for size%width != 0 {
		width--
	}
	return grid{rank, size / width, width}
}

// axis is the indices of one dimension that a process holds: the pieces of the processes First, First+Step and so on.
type axis struct {
	// The dimension is Groups times Processes, and Rest more. That last group is not rotated.
	Processes, Groups, Rest int
	First, Step, Pieces     int
}

func (g grid) axis(n, first, step, pieces int) axis {
	size := g.height * g.width
	return axis{size, n / size, n % size, first, step, pieces}
}

func (g grid) pieceOf(process, n int) axis { return g.axis(n, process, 1, 1) }
func (g grid) piece(n int) axis            { return g.pieceOf(g.rank, n) }
func (g grid) rowsOf(gridRow, n int) axis  { return g.axis(n, gridRow*g.width, 1, g.width) }
func (g grid) rows(n int) axis             { return g.rowsOf(g.rank/g.width, n) }
func (g grid) cols(n int) axis             { return g.axis(n, g.rank%g.width, g.width, g.height) }

// whole is a dimension that is not split.
func whole(n int) axis { return axis{1, n, 0, 0, 1, 1} }

func (a *axis) dimension() int { return a.Groups*a.Processes + a.Rest }

// long returns how many of a holder's pieces have an index of the last group. They come first.
func (a *axis) long(first int) int { return (max(a.Rest-first, 0) + a.Step - 1) / a.Step }

// start returns the local index at which a piece begins.
func (a *axis) start(piece int) int { return piece*a.Groups + min(piece, a.long(a.First)) }

func (a *axis) length() int { return a.start(a.Pieces) }

func (a *axis) lengthOf(piece int) int { return a.start(piece+1) - a.start(piece) }

// pieceOf returns the number of a process's piece, and whether it is one of a's.
func (a *axis) pieceOf(process int) (int, bool) {
	piece := process / a.Step % a.Pieces
	return piece, process-piece*a.Step == a.First
}

func rotation(group, groups, processes int) int {
	if group == groups {
		return 0
	}
	return int(uint64(group) * parallel.Gamma >> 32 * uint64(processes) >> 32)
}

// holding returns the First of the axis that holds a process's piece, and where that starts in it.
func (a *axis) holding(process int) (first, start int) {
	piece := process / a.Step % a.Pieces
	first = process - piece*a.Step
	return first, piece*a.Groups + min(piece, a.long(first))
}

// split returns the process whose piece has index i, and i's place in that.
func (a *axis) split(i int) (process, group int) {
	if a.Processes&(a.Processes-1) == 0 {
		group = i >> bits.TrailingZeros(uint(a.Processes))
	} else {
		group = i / a.Processes
	}
	process = i - group*a.Processes + rotation(group, a.Groups, a.Processes) - a.Processes
	return process + process>>63&a.Processes, group
}

// locate returns the First of the axis that holds index i, and i's local index there.
func (a *axis) locate(i int) (first, local int) {
	process, group := a.split(i)
	first, start := a.holding(process)
	return first, start + group
}

// index is the inverse of locate.
func (a *axis) index(local int) int {
	z := []int{0}
	a.indexAll(z, []int{local}, nil)
	return z[0]
}

// locateAll is locate for each index that is present. It writes the local index if wantsLocal is set, and else the holder.
func (a *axis) locateAll(z, indices []int, present []bool, wantsLocal bool) {
	var cache [256]struct {
		process, first, start int
		known                 bool
	} // of holding, which takes three divisions
	for k, i := range indices {
		if present != nil && !present[k] {
			continue
		}
		process, group := a.split(i)
		c := &cache[uint8(process)]
		if !c.known || c.process != process {
			c.first, c.start = a.holding(process)
			c.process, c.known = process, true
		}
		if wantsLocal {
			z[k] = c.start + group
		} else {
			z[k] = c.first
		}
	}
}

// indexAll is index for each place that is present.
func (a *axis) indexAll(z, places []int, present []bool) {
	if a.Pieces == 1 {
		a.indexPiece(z, places)
		return
	}
	long, piece, start, end := a.long(a.First), 0, 0, 0
	for k, local := range places {
		if present != nil && !present[k] {
			continue
		}
		if local < start || local >= end {
			if piece = local / (a.Groups + 1); piece >= long {
				piece = (local - long) / a.Groups
			}
			start, end = a.start(piece), a.start(piece+1)
		}
		place := a.First + piece*a.Step - rotation(local-start, a.Groups, a.Processes)
		z[k] = (local-start)*a.Processes + place + place>>63&a.Processes
	}
}

// indexPiece is indexAll for a vector's piece. It divides nothing, so absent places do no harm.
func (a *axis) indexPiece(z, groups []int) {
	z, first, last, processes := z[:len(groups)], a.First, a.Groups, a.Processes
	for k, group := range groups {
		place := first - rotation(group, last, processes)
		z[k] = group*processes + place + place>>63&processes
	}
}

// The same functions as operators, whose second argument is the axis.
const (
	axisInCUDA = `[&] {
  const auto rotation = [&](i64 group) { return group == y.Groups ? 0 : i64((u64(group) * 0x9e3779b97f4a7c15ull >> 32) * y.Processes >> 32); };
  const auto longOf = [&](i64 first) { return (greater(y.Rest - first, i64(0)) + y.Step - 1) / y.Step; };`
	locateInCUDA = axisInCUDA + `
  const i64 group = x / y.Processes, process = (x - group * y.Processes + rotation(group)) % y.Processes;
  const i64 piece = process / y.Step % y.Pieces, first = process - piece * y.Step;`
	indexInCUDA = axisInCUDA + `
  const i64 longs = longOf(y.First), piece = x / (y.Groups + 1) < longs ? x / (y.Groups + 1) : (x - longs) / y.Groups;
  const i64 group = x - piece * y.Groups - lesser(piece, longs);
  return group * y.Processes + (y.First + piece * y.Step - rotation(group) + y.Processes) % y.Processes; }()`
)

var (
	axisType = elem.Of[axis]()
	holderOp = axisOp("holder", locateInCUDA+" return first; }()", func(a *axis, z, x []int, present []bool) { a.locateAll(z, x, present, false) })
	localOp  = axisOp("local index", locateInCUDA+" return piece * y.Groups + lesser(piece, longOf(first)) + group; }()",
		func(a *axis, z, x []int, present []bool) { a.locateAll(z, x, present, true) })
	indexOp = axisOp("global index", indexInCUDA, (*axis).indexAll)
)

func axisOp(name, cuda string, f axisFunc) *operator.Op {
	return operator.New(operator.Signature{Name: name, CUDA: cuda, Arity: 2, In: [operator.MaxArity]*elem.Type{elem.Int64, axisType}, Out: elem.Int64}, f)
}

// axisFunc takes many indices at once, since the axis is a constant.
type axisFunc func(a *axis, z, x []int, present []bool)

func (f axisFunc) Loop(z unsafe.Pointer, args operator.Args, present []bool, n int) {
	if k := max(slices.Index(present[:min(len(present), n)], true), 0); n > 0 {
		a := unsafe.Slice((*axis)(args[1]), n)[k]
		f(&a, unsafe.Slice((*int)(z), n), unsafe.Slice((*int)(args[0]), n), present)
	}
}

func (a axis) apply(op *operator.Op, indices term) term {
	return both(op, cast(indices, elem.Int64), constant(a))
}

// holderOf is the First of the axis that holds each index.
func (a axis) holderOf(indices term) term {
	if a.Processes == 1 {
		return masked(integer(0), indices)
	}
	return a.apply(holderOp, indices)
}

// localOf is each index's place in the axis that holds it.
func (a axis) localOf(indices term) term {
	if a.Processes == 1 {
		return cast(indices, elem.Int64)
	}
	return a.apply(localOp, indices)
}

// indexOf is the index at each of a's own places.
func (a axis) indexOf(places term) term {
	if a.Processes == 1 {
		return cast(places, elem.Int64)
	}
	return a.apply(indexOp, places)
}

// layout is how an object is split. The process that holds a position is the sum of the holders of its row and its column.
type layout struct {
	rank       expr.Rank
	rows, cols axis
}

// layoutOf is that of every object.
func (g grid) layoutOf(sh expr.Shape) layout {
	if sh.Rank == expr.VectorRank {
		return layout{sh.Rank, whole(1), g.piece(sh.Cols)}
	}
	return layout{sh.Rank, g.rows(sh.Rows), g.cols(sh.Cols)}
}

// byRows gives a process the whole rows that belong to its piece of a vector.
func (g grid) byRows(sh expr.Shape) layout { return layout{sh.Rank, g.piece(sh.Rows), whole(sh.Cols)} }

func (l layout) shape() expr.Shape {
	return expr.Shape{Rank: l.rank, Rows: l.rows.length(), Cols: l.cols.length()}
}

// ShareShape implements engine.Executor.
func (g grid) ShareShape(sh expr.Shape) expr.Shape { return g.layoutOf(sh).shape() }

// Locate implements engine.Executor.
func (g grid) Locate(sh expr.Shape, p expr.Position) (local expr.Position, own bool) {
	l := g.layoutOf(sh)
	rowHolder, row := l.rows.locate(p.Row)
	colHolder, col := l.cols.locate(p.Col)
	return expr.Position{Row: row, Col: col}, rowHolder+colHolder == g.rank
}
