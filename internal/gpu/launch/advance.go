package launch

import (
	"math"
	"math/bits"

	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/operator"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/semiring"
)

const (
	// LoopThreads make a block. A barrier counts at most mostLoopBlocks.
	LoopThreads, mostLoopBlocks = 512, 128
	// A step with more than mostLoopFanout edges, or a row of more than longLoopRow, is quicker as a push.
	mostLoopFanout, longLoopRow = 1 << 19, 512
	// The list of a best-first step also holds the vertices that wait, and should take the teams one round.
	teamsPerTaken = 3
	// A launch pauses after PauseSteps steps or PauseVisits visits, which take some milliseconds.
	PauseSteps, PauseVisits = 2048, 1 << 24
	// LoopCounterWords is the 64-bit words of the struct Counters, with room to align it to LoopCounterAlign bytes.
	LoopCounterWords, LoopCounterAlign = 9*LoopCounterAlign/8 + pushLocks/2, 128
)

// LoopShape is how a loop over a frontier is launched.
type LoopShape struct {
	Blocks, TeamBits int
	// Take is how many vertices a best-first step takes.
	Take int
}

// ShapeLoop gives a team to each vertex of a frontier that crosses a planar graph a few times. More blocks only slow the barrier.
func ShapeLoop(a *store.Array, bestFirst bool, multiprocessors int) LoopShape {
	team := min(ceilPowerOfTwo(max(BlocksFor(a.N, a.Rows), 2)), WarpLanes)
	vertices := 4 * int(math.Sqrt(float64(a.Rows)))
	if bestFirst {
		vertices *= 4
	}
	blocks := min(BlocksFor(vertices*team, LoopThreads), multiprocessors, mostLoopBlocks)
	return LoopShape{blocks, bits.TrailingZeros(uint(team)), blocks * LoopThreads / team / teamsPerTaken}
}

type advanceKey struct {
	vectorProductKey
	Update, Same, Keep                                       operatorKey
	Bound                                                    operand
	HasState, HasLevels, HasKeep, BestFirst, Claims, Filters bool
}

var advanceTemplate = newTemplate("advance.cu", func(d *definitions, k advanceKey) {
	d.vectorProduct(k.vectorProductKey)
	if k.HasState {
		d.op("Update", k.Update.Value())
		d.op("Same", k.Same.Value())
	} else {
		d.write("struct Update { static INLINE Add::T apply(Add::T, Add::T y) { return y; } };\n",
			"struct Same { static INLINE bool apply(Add::T, Add::T) { return false; } };\n")
	}
	if k.HasKeep {
		d.op("Keep", k.Keep.Value())
	} else {
		d.write("struct Keep { static INLINE bool apply(Add::T, i64, i64, bool) { return true; } };\n")
	}
	d.operand("Bound", k.Bound)
	d.flag("hasState", k.HasState)
	d.flag("hasLevels", k.HasLevels)
	d.flag("bestFirst", k.BestFirst)
	d.flag("claims", k.Claims)
	d.flag("filters", k.Filters)
	d.constant("locks", pushLocks)
	d.constant("loopThreads", LoopThreads)
	d.constant("longRow", longLoopRow)
	d.constant("mostFanout", mostLoopFanout)
	d.constant("mostFrontier", backend.MostFrontier)
	d.operandParameters()
})

// Advance returns the kernel "advance".
func (b *Binder) Advance(l *backend.Loop) Bound {
	k := advanceKey{
		vectorProductKey: b.vectorProduct(backend.VectorProduct{Products: l.Products, A: l.A, U: l.Frontier, VectorFirst: true}),
		HasState:         l.State != nil, HasLevels: l.Levels != nil, HasKeep: l.Keep != nil, BestFirst: l.BestFirst, Claims: l.Claims(), Filters: l.Filters(),
	}
	if k.HasState {
		k.Update, k.Same = l.Update.ID, l.Same.ID
	}
	if k.HasKeep {
		k.Keep, k.Bound = l.Keep.ID, b.scalar(l.Bound, l.Add.Out, l.Add.Out)
	}
	return b.bind(advanceTemplate.program(k))
}

func init() {
	sample := func(change func(*backend.Loop)) func() *Program {
		return func() *Program {
			l := backend.Loop{Products: backend.Products{Semiring: operator.SemiringOf(semiring.MinPlus[float32]())}}
			l.A, l.Frontier, l.State = sampleArray(store.CSR, elem.Float32), sampleArray(store.List, elem.Float32), sampleArray(store.Bitmap, elem.Float32)
			l.Update, l.Same = l.Add.Op, operator.Of(semiring.Equal[float32]())
			change(&l)
			return new(Binder).Advance(&l).Program
		}
	}
	samples = append(samples,
		sample(func(l *backend.Loop) {
			l.BestFirst, l.Keep, l.Bound = true, operator.Of(semiring.ValueLess[float32]()), elem.Float32.Zero()
		}),
		sample(func(l *backend.Loop) { l.Uniform, l.State, l.Levels = elem.Float32.Zero(), nil, l.State }))
}
