package cpu

// What the products with a Full right operand share in order to use the loops of package simd.

import (
	"math"
	"reflect"
	"strings"

	"github.com/warpblas/warpblas/cpu/internal/job"
	"github.com/warpblas/warpblas/cpu/internal/raw"
	"github.com/warpblas/warpblas/cpu/internal/simd"
	"github.com/warpblas/warpblas/cpu/internal/typed"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/opcode"
	"github.com/warpblas/warpblas/internal/core/operator"
)

const (
	// vectorGrain products take those loops about as long as a Grain of entries takes others.
	vectorGrain = 16 * job.Grain
	// Scattered rows are prefetched aheadBytes before they are read, which covers the wait for memory.
	aheadBytes = 4 << 10
)

// vectorBlock reports whether package simd has loops for the semiring and its right operand. If so, the block
// names it, and either has a constant in X or an XStep of one value.
func (t *semiring) vectorBlock() (b simd.Block, ok bool) {
	out := t.add.Out
	if !simd.CanSum || !out.IsFloat() || !t.right.direct() {
		return b, false
	}
	var unit float64 // leaves the right operand as it is
	switch {
	case t.add.Code == opcode.Plus && (t.form == typed.Times || t.form == typed.Right):
		b.Semiring, unit = simd.PlusTimes32, 1
	case t.add.Code == opcode.Min && simd.Enabled && (t.form == typed.Plus || t.form == typed.Right):
		b.Semiring, unit = simd.MinPlus32, math.Copysign(0, -1)
	default:
		return b, false
	}
	if out.Kind == reflect.Float64 {
		b.Semiring += simd.PlusTimes64 - simd.PlusTimes32
	}
	b.Start = elem.As[uint64](elem.Value(strings.Repeat(string(t.add.Neutral), elem.Uint64.Size/out.Size)))
	switch {
	case t.form == typed.Right:
		b.X = operator.Cast(elem.Float64, out).Eval(elem.ValueOf(unit)).Aligned()
	case t.left.constant != "":
		b.X = t.left.constant.Aligned()
	default:
		b.XStep = out.Size
	}
	return b, true
}

// rowsAhead returns how far ahead to prefetch so many bytes of each of some rows, which lie a stride apart.
// That is zero if they stay in cache.
func rowsAhead(rows []uint32, stride, bytes int) int {
	if !raw.Scattered(rows, stride, raw.CacheBytes) {
		return 0
	}
	return job.Parts(aheadBytes, max(bytes, simd.VectorBytes))
}
