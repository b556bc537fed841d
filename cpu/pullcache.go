package cpu

// When a matrix gets a plan of tiles, and how long it keeps it. The pattern's part is cached with
// the indices and the values' part with the values, so each goes when what it copies does.

import (
	"sync"
	"sync/atomic"
	"weak"

	"github.com/warpblas/warpblas/cpu/internal/job"
	"github.com/warpblas/warpblas/cpu/internal/pool"
	"github.com/warpblas/warpblas/cpu/internal/raw"
	"github.com/warpblas/warpblas/internal/core/store"
)

const (
	// Rows gather from a vector of up to tiledBytes about as fast as tiles would read it.
	tiledBytes = 8 * raw.CacheBytes
	// Tiles gain by using each cache line of the vector many times. A band needs an entry for every
	// bytesPerEntry of it.
	bytesPerEntry = 64
	// The plan is built by product number productsToPlan. By then it would have saved about what it
	// costs, so no sequence of products takes much over twice its best time.
	productsToPlan = 4
)

// sampledPieces are enough to tell whether most of a matrix gathers from afar.
const sampledPieces = 16

// gathersFromAfar reports whether most pieces of a CSR read places that span more than tiledBytes
// of a vector whose elements have the given size.
func gathersFromAfar(j *job.Job, a *store.Array, size int) bool {
	if a.Dense() || a.Cols*size <= tiledBytes {
		return false
	}
	far, pieces := 0, planRows(j, a).pieces
	for k := range sampledPieces {
		p := pieces[k*len(pieces)/sampledPieces]
		far += raw.Bit(raw.Scattered(indicesOf(a)[p.lo:p.hi], size, tiledBytes))
	}
	return 2*far > sampledPieces
}

// reusesLines reports whether so many bands have enough entries for a vector whose elements have
// the given size.
func reusesLines(a *store.Array, bands, size int) bool {
	return a.N/bands >= a.Cols*size/bytesPerEntry
}

// tileCache holds one part of a plan.
type tileCache[T any] struct {
	pool.Cache[T]
	// misses counts the products that wanted the part and went without.
	misses   atomic.Int64
	building sync.Mutex
}

func tileCacheOf[T any](b *store.Buffer, key string) *tileCache[T] {
	c, _ := store.Derive(b, key, func() (*tileCache[T], error) { return new(tileCache[T]), nil })
	return c
}

// tileValues are a matrix's values in the order of one plan. Matrices of other patterns may share
// the buffer that they come from.
type tileValues struct {
	plan   weak.Pointer[tilePlan]
	values *store.Buffer
}

// tileRequest is what a product needs of a plan.
type tileRequest struct {
	a      *store.Array
	values bool
	// The bytes of a sum, and those read for each column from the vector.
	sumSize, vectorSize int
}

// tiles returns the matrix's plan and, if asked, its values in that order. The plan is nil if the
// product should go by rows. No product waits for another to build it.
func (q tileRequest) tiles(j *job.Job) (*tilePlan, *store.Buffer) {
	a := q.a
	if j.Frugal || a.Indices.Borrowed || q.values && a.Values.Borrowed {
		return nil, nil
	}
	patterns := tileCacheOf[tilePlan](a.Indices, "cpu tiles")
	plan, misses := patterns.Load(), &patterns.misses
	if plan != nil && plan.rows != planRows(j, a) {
		plan = nil // it is that of another matrix with the same indices
	}
	if plan != nil && !reusesLines(a, len(plan.bands), q.vectorSize) {
		return nil, nil
	}
	var copies *tileCache[tileValues]
	if q.values {
		copies = tileCacheOf[tileValues](a.Values, "cpu tile values")
		if kept := copies.Load(); plan != nil && kept != nil && kept.plan.Value() == plan {
			return plan, kept.values
		}
		misses = &copies.misses
	} else if plan != nil {
		return plan, nil
	}
	if misses.Add(1)%productsToPlan != 0 || !patterns.building.TryLock() {
		return nil, nil
	}
	defer patterns.building.Unlock()

	isNew := plan == nil
	if !pool.HasSpare(a.N * (tileEntrySize*raw.Bit(isNew) + a.Type.Size*raw.Bit(q.values))) {
		return nil, nil
	}
	if isNew {
		if plan = divideIntoBands(j, a, q.sumSize); !reusesLines(a, len(plan.bands), q.vectorSize) {
			return nil, nil
		}
	}
	j.Note("plan tiles")
	// These references are never released: the collector frees what no product is still reading.
	values := plan.sortIntoTiles(j, a, q.values).Retain()
	if isNew {
		plan.entries.Retain()
		patterns.Keep(plan)
	}
	if q.values {
		copies.Keep(&tileValues{weak.Make(plan), values})
	}
	return plan, values
}
