package cpu

// Splice replaces a few rows of a CSR. The rows between them are copied as whole stretches.

import (
	"github.com/warpblas/warpblas/cpu/internal/job"
	"github.com/warpblas/warpblas/cpu/internal/raw"
	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/store"
)

func (h *host) Splice(c *backend.Call, a, band *store.Array, rows []int) (_ *store.Array, err error) {
	j := job.Start(c, h.threads)
	defer j.Finish(&err)
	j.Note("splice")
	old, fresh := offsetsOf(a), offsetsOf(band)
	if band.N == 0 {
		fresh = job.Zeros[int](j, len(rows)+1)
	}
	// The result is stretches of a and rows of band in turn. starts has their first slots, and shifts[k] moves a's k-th stretch.
	starts, shifts := job.Slice[int](j, 2*len(rows)+2), job.Slice[int](j, len(rows)+1)
	starts[0], shifts[0] = 0, 0
	for k, row := range rows {
		starts[2*k+1] = old[row] + shifts[k]
		starts[2*k+2] = starts[2*k+1] + fresh[k+1] - fresh[k]
		shifts[k+1] = starts[2*k+2] - old[row+1]
	}
	out := emptyLike(store.CSR, a.Rows, a.Cols, a.Type, a.Uniform)
	allocEntries(j, &out, a.N+shifts[len(rows)])
	starts[len(starts)-1], out.Offsets = out.N, j.Alloc(out.Rows+1, offsetSize)
	offsets := offsetsOf(&out)
	j.Ranges(out.Rows+1, job.Grain, func(row, end int) {
		for k := raw.LowerBound(rows, row); row < end; k++ {
			stop := end
			if k < len(rows) {
				stop = min(rows[k]+1, end)
			}
			for shift := shifts[k]; row < stop; row++ {
				offsets[row] = old[row] + shift
			}
		}
	})
	j.Ranges(out.N, job.Grain, func(lo, hi int) {
		for k := 0; lo < hi; {
			k = raw.RowAt(starts, k, lo)
			from, slot, n := a, lo-shifts[k/2], min(starts[k+1], hi)-lo
			if k%2 == 1 {
				from, slot = band, lo-starts[k]+fresh[k/2]
			}
			copy(indicesOf(&out)[lo:], indicesOf(from)[slot:slot+n])
			valuesOf(&out).Copy(lo, valuesOf(from), slot, n)
			lo += n
		}
	})
	return publish(j, out), nil
}
