package graphio

import (
	"cmp"
	"context"
	"math/bits"
	"slices"

	"github.com/warpblas/warpblas/graphio/internal/parse"
	"github.com/warpblas/warpblas/internal/cluster/comm"
	"github.com/warpblas/warpblas/internal/host/hostmem"
	"github.com/warpblas/warpblas/internal/host/parallel"
)

const (
	// Each round searches an eighth of the tuples, so that their 8-byte items take about 1 byte for each tuple of the file.
	rounds = 8
	// tuplesPerPart keeps a part's hash table in the second-level cache.
	tuplesPerPart = 1 << 14
)

// repeat is two tuples at one position. A line is 0 if it is not known.
type repeat struct {
	Row, Col int
	Lines    [2]int
	Values   [2]string
}

// anyRepeat returns a repeat among the tuples of all processes, with unequal values if that is asked for, or nil.
func anyRepeat(pool parallel.Pool, c *comm.Comm, data *parse.Data, unequal bool) (*repeat, error) {
	_, total, err := comm.Sum(c, "Repeats", len(data.RowOf))
	if err != nil {
		return nil, err
	}
	spread, err := comm.Any(c, len(data.RowOf) > 0 && len(data.RowOf) < total)
	for round := 0; err == nil && round < rounds && (spread || round == 0); round++ {
		var own *repeat
		var all []*repeat
		met := data
		if spread {
			met, err = data.Regroup(c, round, rounds)
		}
		if err == nil {
			own, err = repeatIn(pool, met, unequal)
		}
		if err == nil {
			all, err = comm.Gather(c, "Repeats", own)
		}
		if r := cmp.Or(all...); r != nil {
			return r, err
		}
	}
	return nil, err
}

func repeatIn(pool parallel.Pool, data *parse.Data, unequal bool) (*repeat, error) {
	first, second, err := findRepeat(pool, data.RowOf, data.ColOf, func(i, j int) bool { return !unequal || !data.Values.Equal(i, j) })
	if second < 0 {
		return nil, err
	}
	r := &repeat{Row: data.Index(data.RowOf[second]), Col: data.Index(data.ColOf[second]), Lines: [2]int{data.Line(first), data.Line(second)}}
	if unequal {
		r.Values = [2]string{data.Values.Text(first), data.Values.Text(second)}
	}
	return r, nil
}

// repeatFinder splits tuples by a hash of their position, and searches each part by itself.
type repeatFinder struct {
	rows, cols []uint32
	matches    func(first, second int) bool
	// An item is a uint64 that stands for a tuple: its number, from 1, in the low tupleBits, and its hash in the others.
	tupleBits int
	// items holds a list for each thread and part.
	items [][][]uint64
}

// findRepeat returns tuples first < second at one position for which matches is true, or -1 twice.
// first is the earliest at its position. The answer does not depend on the number of threads.
func findRepeat(pool parallel.Pool, rows, cols []uint32, matches func(first, second int) bool) (first, second int, err error) {
	hostmem.Reclaim(pool.Context, len(rows))
	parts := len(rows)/(rounds*tuplesPerPart) + 1
	threads := min(pool.Threads, parts)
	f := repeatFinder{rows, cols, matches, bits.Len(uint(len(rows))), make([][][]uint64, threads)}
	tables := make([][]uint64, threads)
	for round := range uint64(rounds) {
		found := make([][2]int, parts)
		err = pool.Each(threads, func(t int) { f.split(pool.Context, t, parts, round) })
		if err == nil {
			err = pool.Each(threads, func(t int) {
				for part := t; part < parts && pool.Context.Err() == nil; part += threads {
					found[part] = f.search(part, &tables[t])
				}
			})
		}
		if err != nil {
			return -1, -1, err
		}
		if found = slices.DeleteFunc(found, func(pair [2]int) bool { return pair[1] == 0 }); len(found) > 0 {
			earliest := slices.MinFunc(found, func(a, b [2]int) int { return a[1] - b[1] })
			return earliest[0], earliest[1], nil
		}
	}
	return -1, -1, nil
}

// split lists the items of one round among a thread's share of the tuples.
func (f *repeatFinder) split(ctx context.Context, thread, parts int, round uint64) {
	lo, hi := len(f.rows)*thread/len(f.items), len(f.rows)*(thread+1)/len(f.items)
	if f.items[thread] == nil {
		f.items[thread] = make([][]uint64, parts)
	}
	lists := f.items[thread]
	for part := range lists {
		lists[part] = slices.Grow(lists[part][:0], (hi-lo)/(parts*(rounds-1)))
	}
	var chosen [256]int
	for ; lo < hi && ctx.Err() == nil; lo += len(chosen) {
		// The round's tuples are picked by a cheap hash and without a branch, since this loop sees every tuple in every round.
		count, cols := 0, f.cols[lo:]
		for k, row := range f.rows[lo:min(lo+len(chosen), hi)] {
			chosen[uint8(count)] = lo + k
			if (uint64(row)<<32|uint64(cols[k]))*parallel.Gamma>>32*rounds>>32 == round {
				count++
			}
		}
		for _, k := range chosen[:count] {
			hash := parallel.Mix(uint64(f.rows[k])<<32 | uint64(f.cols[k]))
			part := uint64(uint32(hash)) * uint64(parts) >> 32
			lists[part] = append(lists[part], hash>>f.tupleBits<<f.tupleBits|uint64(k+1))
		}
	}
}

// search returns the first matching pair in a part, or zeros.
func (f *repeatFinder) search(part int, room *[]uint64) [2]int {
	count := 0
	for _, lists := range f.items {
		count += len(lists[part])
	}
	tableBits, tupleMask := bits.Len(uint(count))+1, uint64(1)<<f.tupleBits-1
	*room = append((*room)[:0], make([]uint64, 1<<tableBits)...)
	table := *room
	for _, lists := range f.items {
		for _, item := range lists[part] {
			slot := item >> f.tupleBits * parallel.Gamma >> (64 - tableBits)
			for ; table[slot] != 0; slot = (slot + 1) & (1<<tableBits - 1) {
				i, j := int(table[slot]&tupleMask)-1, int(item&tupleMask)-1
				if table[slot]^item <= tupleMask && f.rows[i] == f.rows[j] && f.cols[i] == f.cols[j] {
					if f.matches(i, j) {
						return [2]int{i, j}
					}
					break
				}
			}
			if table[slot] == 0 {
				table[slot] = item
			}
		}
	}
	return [2]int{}
}
