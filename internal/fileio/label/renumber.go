package label

import (
	"errors"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/warpblas/warpblas/internal/host/parallel"
	"github.com/warpblas/warpblas/internal/host/prefetch"
)

// bitsPerID limits renumberDense to bitmaps of at most this many bits for each id
// read. With the table of ranks, that is 3 bytes an id.
const bitsPerID = 16

var errTooMany = errors.New("more than 2^31-1 distinct labels, which is the limit")

// Renumber returns the labels that occur in columns, and replaces each id there by its label's index.
func (d *Dictionary) Renumber(pool parallel.Pool, columns ...[]uint32) (*Set, error) {
	var mu sync.Mutex
	smallest, largest, total := Small, 0, 0
	err := eachBlock(pool, columns, func(ids []uint32) {
		bottom, top := ids[0], ids[0]
		for _, id := range ids {
			bottom, top = min(bottom, id), max(top, id)
		}
		mu.Lock()
		defer mu.Unlock()
		smallest, largest, total = min(smallest, int(bottom)), max(largest, int(top)), total+len(ids)
	})
	switch {
	case err != nil:
		return nil, err
	case largest < Small && largest <= bitsPerID*total:
		return renumberDense(pool, largest, columns)
	}
	if smallest < Small {
		if err := eachBlock(pool, columns, func(ids []uint32) { d.internSmall(pool, ids) }); err != nil {
			return nil, err
		}
	}
	if d.count.Load() >= Small {
		return nil, errTooMany
	}
	set, indexOf, err := d.sorted(pool)
	if err != nil {
		return nil, err
	}
	return set, eachBlock(pool, columns, func(ids []uint32) {
		for part := range slices.Chunk(ids, lookupGroup) {
			for k := range part {
				part[k] -= Small
			}
			prefetch.Places(unsafe.Pointer(&indexOf[0]), int(unsafe.Sizeof(indexOf[0])), part)
			for k, id := range part {
				part[k] = indexOf[id]
			}
		}
	})
}

// internSmall enters the ids under Small, which so far stood for themselves,
// in the dictionary, and replaces them by its ids.
func (d *Dictionary) internSmall(pool parallel.Pool, ids []uint32) {
	batch := d.NewBatch(pool)
	var places []int
	var small []uint32
	for k, id := range ids {
		if id < Small {
			places, small = append(places, k), append(small, batch.addNumber(int64(id)))
		}
	}
	batch.Resolve(small)
	for i, k := range places {
		ids[k] = small[i]
	}
}

func eachBlock(pool parallel.Pool, columns [][]uint32, body func(ids []uint32)) error {
	for _, column := range columns {
		if err := pool.Blocks(len(column), func(lo, hi int) { body(column[lo:hi]) }); err != nil {
			return err
		}
	}
	return nil
}

// renumberDense ranks ids in a bitmap, which stays in the cache where a table of indices would not.
func renumberDense(pool parallel.Pool, largest int, columns [][]uint32) (*Set, error) {
	occurs := make([]atomic.Uint64, largest/64+1)
	err := eachBlock(pool, columns, func(ids []uint32) {
		for _, id := range ids {
			if word, bit := &occurs[id/64], uint64(1)<<(id%64); word.Load()&bit == 0 {
				word.Or(bit)
			}
		}
	})
	if err != nil {
		return nil, err
	}
	before, count := make([]uint32, len(occurs)), 0
	for w := range occurs {
		before[w] = uint32(count)
		count += bits.OnesCount64(occurs[w].Load())
	}
	if count == largest+1 {
		return Counting(0, count), nil
	}
	numbers := make([]int64, 0, count)
	err = parallel.InOrder(pool.Context, len(occurs), func(lo, hi int) {
		for w := lo; w < hi; w++ {
			for word := occurs[w].Load(); word != 0; word &= word - 1 {
				numbers = append(numbers, int64(64*w+bits.TrailingZeros64(word)))
			}
		}
	})
	if err != nil {
		return nil, err
	}
	return OfNumbers(numbers), eachBlock(pool, columns, func(ids []uint32) {
		for k, id := range ids {
			ids[k] = before[id/64] + uint32(bits.OnesCount64(occurs[id/64].Load()&(1<<(id%64)-1)))
		}
	})
}
