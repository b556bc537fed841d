package parse

import (
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/warpblas/warpblas/graphio/internal/column"
	"github.com/warpblas/warpblas/internal/fileio/label"
	"github.com/warpblas/warpblas/internal/host/parallel"
)

// The two sides of a bipartite KONECT graph both count from 1, so their labels get these prefixes.
const leftSide, rightSide = "left:", "right:"

// isDynamic reports whether the rows are events: +1 adds an edge and -1 removes it, at the time in the fourth column.
func (p *preamble) isDynamic() bool { return p.konectWeights == "dynamic" }

// addEvent keeps an event's time as its value, and marks a removal.
func (b *batch) addEvent(row sampleRow) error {
	change, err := parseFloat(row.cell(2), 64)
	if err != nil || math.Abs(change) != 1 {
		return fmt.Errorf("in a dynamic network the third column is +1 or -1, not %s", excerpt(row.cell(2)))
	}
	time := 0.0
	if text := row.cell(3); len(text) > 0 {
		if time, err = parseFloat(text, 64); err != nil || math.IsNaN(time) {
			return errors.New("the time " + excerpt(text) + " is not a number")
		}
	}
	if b.values.Words = append(b.values.Words, math.Float64bits(time)); change < 0 {
		b.flagged.add(b.records, b.records+1)
	}
	return nil
}

// replayEvents leaves the edges that were added after they were last removed. At equal times the later row is later.
func replayEvents(pool parallel.Pool, data *Data, removals recordRanges) error {
	times := data.Values.Words
	data.Values = column.Column{}
	edge := func(k int) [2]uint32 {
		if row, col := data.RowOf[k], data.ColOf[k]; data.Symmetry == General || row < col {
			return [2]uint32{row, col}
		}
		return [2]uint32{data.ColOf[k], data.RowOf[k]}
	}
	follows := func(j, k int) bool {
		first, second := math.Float64frombits(times[k]), math.Float64frombits(times[j])
		return second > first || second == first && j > k
	}
	lastRemoval := map[[2]uint32]int{}
	err := parallel.InOrder(pool.Context, len(removals), func(lo, hi int) {
		for _, run := range removals[lo:hi] {
			for k := run[0]; k < run[1] && pool.Context.Err() == nil; k++ {
				if last, found := lastRemoval[edge(k)]; !found || follows(k, last) {
					lastRemoval[edge(k)] = k
				}
			}
		}
	})
	if err != nil || len(removals) == 0 {
		return err
	}
	stays := make([]bool, len(times))
	err = pool.Blocks(len(stays), func(lo, hi int) {
		for k := lo; k < hi; k++ {
			last, found := lastRemoval[edge(k)]
			stays[k] = !found || follows(k, last)
		}
	})
	if err != nil {
		return err
	}
	return data.rewrite(pool, len(stays), func(k int) (keep, mirror bool) { return stays[k], false })
}

// Each vertex of a bipartite graph needs a stored name. A header may ask for at most namesPerEdge for
// each edge, plus fewNames, so that a small file cannot claim much memory.
const namesPerEdge, fewNames = 2, 1 << 16

// addIsolated gives data its final labels: those that occur, among which its own are at some places, and the vertices that a
// KONECT file counts but no edge has. Where it cannot add those, as in SNAP's files, whose ids have gaps, it warns.
func (t *table) addIsolated(in *input, data *Data, occurring *label.Set, places []uint32) error {
	declared, found := t.vertices[0], data.Labels
	if data.Labels = occurring; t.konect == "bip" {
		declared += t.vertices[1]
	}
	if t.claimLine == 0 || t.where != nil || in.opts.IsPart || in.opts.Vertices != nil || occurring.Len == declared || t.konect == "" && occurring.Len > declared {
		return data.Renumber(in.pool, places)
	}
	all, index := (*label.Set)(nil), make([]uint32, found.Len)
	var err error
	switch {
	case t.konect == "" || declared > math.MaxInt32:
	case t.konect != "bip":
		all = label.Counting(1, declared)
	case declared <= namesPerEdge*len(data.RowOf)+fewNames:
		if all, err = bothSides(in.pool, t.vertices); err != nil {
			return err
		}
	}
	undeclared := 0
	if all != nil {
		undeclared, err = in.pool.First(found.Len, func(lo, hi int) int {
			for v := lo; v < hi; v++ {
				at, isCounted := all.Index(found.Name(v))
				if index[v] = uint32(at); !isCounted {
					return v
				}
			}
			return -1
		})
	}
	if err != nil {
		return err
	}
	if misfit, err := in.anywhere(undeclared >= 0); err != nil {
		return err
	} else if misfit {
		in.warnf(t.claimLine, "this line declares %d vertices, but the graph has the %d that the edges name; --vertices lists isolated ones too", declared, occurring.Len)
		return data.Renumber(in.pool, places)
	}
	data.Labels = all
	return data.Renumber(in.pool, index)
}

// bothSides returns the labels of a bipartite graph with so many vertices on the left and on the right.
func bothSides(pool parallel.Pool, sizes [2]int) (*label.Set, error) {
	var ids label.Dictionary
	var listed []uint32
	for side, prefix := range []string{leftSide, rightSide} {
		err := parallel.InOrder(pool.Context, sizes[side], func(lo, hi int) {
			batch, part := ids.NewBatch(pool), make([]uint32, hi-lo)
			for k := range part {
				part[k] = batch.Text(strconv.AppendInt([]byte(prefix), int64(lo+k+1), 10))
			}
			batch.Resolve(part)
			listed = append(listed, part...)
		})
		if err != nil {
			return nil, err
		}
	}
	return ids.Renumber(pool, listed)
}
