// Package parallel shares loops outside the back ends, such as those that read and write files, among goroutines.
package parallel

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// Block is the number of items handed out at a time: enough to hide the cost
// of handing them out, few enough to notice a cancellation within milliseconds.
const Block = 1 << 16

// Pool says how many goroutines a loop may use, and when it must stop.
type Pool struct {
	Context context.Context
	Threads int
}

// New returns a pool of the given size, or of every core if threads is not positive.
func New(ctx context.Context, threads int) Pool {
	if threads <= 0 {
		threads = runtime.GOMAXPROCS(0)
	}
	return Pool{ctx, threads}
}

// Blocks calls body on each Block of [0, n), in no particular order. The blocks
// do not depend on the pool's size. It fails only if the context ends.
func (p Pool) Blocks(n int, body func(lo, hi int)) error {
	return p.Each((n+Block-1)/Block, func(b int) { body(b*Block, min((b+1)*Block, n)) })
}

// InOrder calls body on each Block of [0, n) in turn. It fails only if ctx ends.
func InOrder(ctx context.Context, n int, body func(lo, hi int)) error {
	return Pool{ctx, 1}.Blocks(n, body)
}

// Each calls body for each i in [0, n). It fails only if the context ends.
func (p Pool) Each(n int, body func(i int)) error {
	var next atomic.Int64
	work := func() {
		for i := int(next.Add(1)) - 1; i < n && p.Context.Err() == nil; i = int(next.Add(1)) - 1 {
			body(i)
		}
	}
	var helpers sync.WaitGroup
	for range min(p.Threads, n) - 1 {
		helpers.Go(work)
	}
	work()
	helpers.Wait()
	return p.Context.Err()
}

// First returns the lowest index that find reports from any block of [0, n), or
// -1. find returns -1 for a block in which it finds nothing.
func (p Pool) First(n int, find func(lo, hi int) int) (int, error) {
	var mu sync.Mutex
	first := -1
	err := p.Blocks(n, func(lo, hi int) {
		if i := find(lo, hi); i >= 0 {
			mu.Lock()
			defer mu.Unlock()
			if first < 0 || i < first {
				first = i
			}
		}
	})
	return first, err
}

// Mix scrambles x one to one. It is SplitMix64's finaliser, so Mix(x+k*Gamma)
// for k = 1, 2, ... is that generator's stream.
func Mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Gamma is 2^64 over the golden ratio, SplitMix64's increment.
const Gamma = 0x9e3779b97f4a7c15
