package cpu

// The order of a best-first search. Waiting vertices lie in piles between pivots, as in a quickheap (Navarro and
// Paredes, 2010), and each step takes the best pile. Only ranks matter, so the spread of the values does not.

import (
	"context"
	"math"
	"slices"

	"github.com/warpblas/warpblas/cpu/internal/raw"
	"github.com/warpblas/warpblas/cpu/internal/typed"
	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/opcode"
	"github.com/warpblas/warpblas/internal/core/store"
)

// A step takes from fewestTaken to mostTaken vertices. More would repeat visits, and fewer would not repay a step's own cost.
const fewestTaken, mostTaken = 24, 192

// waiting is a vertex, and the key of its value when it came. It is stale once the vertex has a better one.
type waiting struct {
	key    uint64
	vertex uint32
}

// piles has the worst first. A pile's keys are at most its pivot, and above the pivot of the next.
type piles struct {
	members [][]waiting
	pivots  []uint64
	size    int
}

func (p *piles) add(x waiting) {
	k := len(p.pivots) - 1
	for x.key > p.pivots[k] {
		k--
	}
	p.members[k], p.size = append(p.members[k], x), p.size+1
}

// take appends some of the best to batch, and removes them.
func (p *piles) take(batch []waiting) []waiting {
	for len(batch) < fewestTaken && p.size > 0 {
		top := len(p.pivots) - 1
		switch best := p.members[top]; {
		case len(best) == 0:
			p.pivots = p.pivots[:top]
		case len(best) <= mostTaken || !p.split(top):
			rest := max(len(best)-mostTaken, 0)
			batch, p.members[top], p.size = append(batch, best[rest:]...), best[:rest], p.size-len(best)+rest
		}
	}
	return batch
}

// split moves the better part of the top pile to a new one. It returns false if all keys are equal.
func (p *piles) split(top int) bool {
	all := p.members[top]
	if top > 0 && p.pivots[top] == p.pivots[top-1] {
		return false
	}
	three := []uint64{all[len(all)/6].key, all[len(all)/2].key, all[len(all)*5/6].key}
	slices.Sort(three)
	if len(p.members) == top+1 {
		p.members = append(p.members, nil)
	}
	better := slices.Grow(p.members[top+1][:0], len(all))[:len(all)]
	pivot := three[1]
	n := partitionPile(all, better, pivot)
	if n == len(all) && pivot > 0 { // the pivot was the worst
		pivot--
		if n = partitionPile(append(all[:0], better...), better, pivot); n == 0 {
			pivot, n = pivot+1, copy(better, all)
		}
	}
	p.members[top], p.members[top+1], p.pivots = all[:len(all)-n], better[:n], append(p.pivots, pivot)
	return true
}

// partitionPile moves the members of all up to pivot to better, and the others to the front. It returns the number moved.
func partitionPile(all, better []waiting, pivot uint64) (n int) {
	for k, x := range all {
		all[k-n], better[n] = x, x
		n += raw.Bit(x.key <= pivot)
	}
	return n
}

// ranker gives values keys that ascend from the best.
type ranker struct {
	*typed.Order
	sort backend.Sort
	wide [batchSize]uint64
}

func (r *ranker) keysOf(values raw.Column, n int) []uint64 {
	r.Keys(raw.Start(r.wide[:]), values.Base, n, &r.sort)
	if narrow := raw.Run[uint32](raw.Start(r.wide[:]), n); r.KeySize == 4 {
		for k := n - 1; k >= 0; k-- {
			r.wide[k] = uint64(narrow[k])
		}
	}
	return r.wide[:n]
}

func (w *walker) bestFirst(ctx context.Context, out *store.Array) {
	first, state := w.Loop.Frontier, valuesOf(w.State)
	r := &ranker{Order: typed.OrderOf(first.Type), sort: backend.Sort{A: first, HighBit: 8 * first.Type.Size, Descending: w.Add.Code == opcode.Max}}
	p := piles{members: [][]waiting{nil}, pivots: []uint64{math.MaxUint64}}
	add := func(vertices []uint32, values raw.Column) {
		for lo := 0; lo < len(vertices); lo += batchSize {
			for k, key := range r.keysOf(values.From(lo), min(batchSize, len(vertices)-lo)) {
				p.add(waiting{key, vertices[lo+k]})
			}
		}
	}
	// current lists the vertices of at most batchSize members that are not stale, with their values.
	current := func(members []waiting, vertices []uint32, values raw.Column) (n int) {
		listed := w.places[:len(members)]
		for k, x := range members {
			listed[k] = x.vertex
		}
		raw.Gather(w.old, state, listed)
		for k, key := range r.keysOf(w.old, len(members)) {
			vertices[n] = listed[k]
			n += raw.Bit(key == members[k].key)
		}
		raw.Gather(values, state, vertices[:n])
		return n
	}
	add(indicesOf(first)[:first.N], valuesOf(first))
	for batch := []waiting(nil); p.size > 0 && !w.IsLarge(p.size, w.Visits+first.N) && !w.pauses(ctx, stepWork*p.size); {
		batch = p.take(batch[:0])
		rows := w.pusher.rows[:cap(w.pusher.rows)]
		w.pusher.rows = rows[:current(batch, rows, w.values)]
		stepped := w.step()
		if add(w.pusher.rows, w.values); !stepped {
			break
		}
	}
	allocEntries(w.job, out, p.size+1)
	n := 0
	for _, members := range p.members[:len(p.pivots)] {
		for part := range slices.Chunk(members, batchSize) {
			n += current(part, indicesOf(out)[n:], valuesOf(out).From(n))
		}
	}
	trimEntries(out, n)
}
