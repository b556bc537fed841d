package cpu

// Update evaluates a formula and writes the outcome in place, into a Bitmap or Full array. With a
// List or CSR domain it touches only that domain's positions, which is how a write under a sparse
// mask costs no more than the mask. writer.go has the loops.

import (
	"fmt"

	"github.com/warpblas/warpblas/cpu/internal/job"
	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/store"
)

func (h *host) Update(c *backend.Call, dst *store.Array, f backend.Formula) error {
	if err := c.Context.Err(); err != nil {
		return err
	}
	if err := h.update(c, dst, f); err != nil {
		if dst.Format == store.Bitmap {
			dst.N = store.Uncounted
		}
		return fmt.Errorf("%w: %w", backend.ErrPartialWrite, err)
	}
	return nil
}

func (h *host) update(c *backend.Call, dst *store.Array, f backend.Formula) (err error) {
	j := job.Start(c, h.threads)
	defer j.Finish(&err)
	switch values, present := valuesOf(dst), presentOf(dst); {
	case values.Size == 0 && present == nil:
	case f.Domain == nil:
		dst.N = writeSlots(j, f, values, present, false)
	default:
		if gained := writePositions(j, f, values, present); dst.N != store.Uncounted {
			dst.N += gained
		}
	}
	return nil
}
