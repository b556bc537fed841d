package pool

import (
	"fmt"
	"runtime"
	"runtime/metrics"

	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/host/hostmem"
)

const (
	// Requests under worthChecking are not worth the cost of measuring the heap.
	worthChecking = 16 << 20
	gib           = 1 << 30
)

// Admit returns an error unless n elements of a size fit beside the live heap.
// Go cannot recover from a failed allocation, so the question must come first.
func Admit(n, size int) error {
	if size > 0 && n > hostmem.Limit()/size {
		return tooLarge(float64(n) * float64(size))
	}
	bytes := n * size
	if bytes < worthChecking || heapBytes()+bytes <= hostmem.Limit() {
		return nil
	}
	if runtime.GC(); heapBytes()+bytes > hostmem.Limit() && dropCaches() {
		runtime.GC()
	}
	if live := heapBytes(); live+bytes > hostmem.Limit() {
		return fmt.Errorf("%w, of which %.3g GiB are in use", tooLarge(float64(bytes)), float64(live)/gib)
	}
	return nil
}

func tooLarge(bytes float64) error {
	return fmt.Errorf("%w: %.3g GiB are needed and the host has %.3g GiB",
		backend.ErrTooLarge, bytes/gib, float64(hostmem.Limit())/gib)
}

func heapBytes() int {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return int(sample[0].Value.Uint64())
}
