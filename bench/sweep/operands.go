package main

import (
	"strings"
	"sync"

	"github.com/warpblas/warpblas/bench/internal/host"
)

// The storages, beside "sparse". With the suffix ".T" an operand is the transpose of what is stored.
const (
	few    = "few"    // sparse, with about fewEntries entries
	huge   = "huge"   // sparse, and every index of the row is multiplied by stretch
	single = "single" // sparse, and all values are equal
	bitmap = "bitmap" // three positions in four have an entry
	full   = "full"
)

const (
	fewEntries = 100
	stretch    = 1 << 32
	// A sparse operand has entriesPerRow entries for each index of its longer axis, but at most one in sparseShare positions.
	entriesPerRow, sparseShare = 8, 32
	// Values are whole numbers from 1 to largestValue, so that every sum is exact in any order.
	largestValue = 1 << 12
)

// operand describes a matrix or vector of float64. A vector has one column.
type operand struct {
	storage    string
	rows, cols int
	vector     bool
	seed       int
}

func isDense(storage string) bool {
	return strings.HasPrefix(storage, bitmap) || strings.HasPrefix(storage, full)
}

// stored returns the operand as it is kept, and whether it is read transposed.
func (x operand) stored() (_ operand, transposed bool) {
	if x.storage, transposed = strings.CutSuffix(x.storage, ".T"); transposed {
		x.rows, x.cols = x.cols, x.rows
	}
	return x, transposed
}

// tuples is the entries of a matrix or vector.
type tuples struct {
	rows, cols []int
	values     []float64
}

// tuples returns the entries of a stored operand. A repeated position has the same value each time.
func (x operand) tuples() (t tuples) {
	positions, rows, cols := x.positions()
	t.rows = host.Tabulate(len(positions), func(k int) int { return positions[k] / cols * (x.rows / rows) })
	t.cols = host.Tabulate(len(positions), func(k int) int { return positions[k] % cols * (x.cols / cols) })
	t.values = host.Tabulate(len(positions), func(k int) float64 {
		if x.storage == single {
			return 1
		}
		return float64(1 + x.random(positions[k])>>32%largestValue)
	})
	return t
}

func (x operand) random(k int) uint64 { return host.Random(k + (x.seed+1)<<56) }

// positions numbers the entries row by row, in the shape that x has before it is stretched. Sparse
// operands of one shape each take half of one series of positions, so that they overlap.
func (x operand) positions() (positions []int, rows, cols int) {
	if rows, cols = x.rows, x.cols; rows >= stretch {
		rows /= stretch
	}
	if cols >= stretch {
		cols /= stretch
	}
	if isDense(x.storage) {
		for k := range rows * cols {
			if x.storage == full || x.random(k)%4 > 0 {
				positions = append(positions, k)
			}
		}
		return positions, rows, cols
	}
	entries := min(entriesPerRow*max(rows, cols), rows*cols/sparseShare+1)
	if x.storage == few {
		entries = min(entries, fewEntries)
	}
	for k := 0; len(positions) < entries; k++ {
		if x.random(k)%2 == 0 {
			u := host.RandomFraction[float64](2 * k) // squared, it makes the first rows the longest
			positions = append(positions, int(u*u*float64(rows))*cols+int(host.Random(2*k+1)%uint64(cols)))
		}
	}
	return positions, rows, cols
}

// lists is the indices that a row passes to both libraries.
type lists struct {
	// spread ascends evenly over the longest first axis, and has as many indices as the shortest. shuffled has the same ones.
	spread, shuffled []int
	// entries is the first operand's.
	entries func() tuples
}

func (r row) lists() *lists {
	first := r.operands[0]
	count, length := min(r.result.rows, first.rows), max(r.result.rows, first.rows)
	l := &lists{}
	if count < length && count < stretch {
		// A power of two has no factor in common with an odd step, and fewEntries has none with this one.
		const step = 1_000_003
		l.spread = host.Tabulate(count, func(k int) int { return k * (length / count) })
		l.shuffled = host.Tabulate(count, func(k int) int { return l.spread[k*step%count] })
	}
	l.entries = sync.OnceValue(first.tuples)
	return l
}
