package pool

import (
	"slices"
	"sync/atomic"
	"weak"

	"github.com/warpblas/warpblas/internal/host/hostmem"
)

// Cache holds something large that only saves time, until Admit needs its memory. That memory is
// the collector's to free, so whoever has loaded the value may go on using it.
type Cache[T any] struct{ value atomic.Pointer[T] }

// Load returns the value, or nil.
func (c *Cache[T]) Load() *T { return c.value.Load() }

// Release drops the value.
func (c *Cache[T]) Release() { c.value.Store(nil) }

// Keep sets the value.
func (c *Cache[T]) Keep(value *T) {
	caches.Lock()
	defer caches.Unlock()
	c.Release()
	caches.filled = append(slices.DeleteFunc(caches.filled, listedCache.empty), weakCache[T]{weak.Make(c)})
	c.value.Store(value)
}

// HasSpare reports whether so many bytes may be spent on a Cache. The heap must stay within half
// of the memory, since the collector lets it double.
func HasSpare(bytes int) bool { return heapBytes()+bytes <= hostmem.Limit()/2 }

// caches lists every Cache that has a value, without keeping it alive.
var caches struct {
	Mutex
	filled []listedCache
}

type listedCache interface {
	empty() bool
	drop()
}

type weakCache[T any] struct{ weak.Pointer[Cache[T]] }

func (w weakCache[T]) empty() bool {
	c := w.Value()
	return c == nil || c.Load() == nil
}

func (w weakCache[T]) drop() {
	if c := w.Value(); c != nil {
		c.Release()
	}
}

// dropCaches empties every Cache, and reports whether any had a value.
func dropCaches() (found bool) {
	caches.Lock()
	defer caches.Unlock()
	for _, c := range caches.filled {
		found = found || !c.empty()
		c.drop()
	}
	caches.filled = nil
	return found
}
