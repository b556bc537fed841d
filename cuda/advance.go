package cuda

import (
	"fmt"

	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/gpu/launch"
)

// Advance implements backend.Backend.
func (g *gpu) Advance(c *backend.Call, l backend.Loop) (done backend.Advanced, err error) {
	o := g.begin(c)
	defer o.end()
	n, bound, s := l.A.Rows, o.binder.Advance(&l), launch.ShapeLoop(l.A, l.BestFirst, g.props.Multiprocessors)
	longest, err := g.LongestRow(c, l.A)
	o.fail(err)
	r := store.Array{Format: store.List, Rows: 1, Cols: n, Type: l.Add.Out, Uniform: l.Uniform, Unsorted: true}
	r.Indices, r.Values = o.alloc(n*indexBytes), o.valuesFor(&r, n)
	lists, stamps, offers := o.alloc(2*n*indexBytes), o.alloc(n*indexBytes), o.valuesToJoin(&r, 2*n)
	counters := (o.counters(launch.LoopCounterWords) + launch.LoopCounterAlign - 1) &^ (launch.LoopCounterAlign - 1)
	var state, levels store.Array
	if l.State != nil {
		state = *l.State
	}
	if l.Levels != nil {
		levels = *l.Levels
	}
	k := o.kernel(bound.Program, "advance")
	box := o.mailbox()
	if !o.alive() {
		return done, o.err
	}
	o.launchBound(k, shape{Blocks: s.Blocks, Threads: launch.LoopThreads}, bound,
		r.Indices.Device, addr(r.Values), box.address(), counters, lists.Device, addr(offers), stamps.Device,
		addr(state.Values), addr(state.Present), addr(levels.Values), addr(levels.Present), uint64(l.Level),
		l.A.Offsets.Device, l.A.Indices.Device, uint64(n), uint64(longest), uint64(s.TeamBits),
		l.Frontier.Indices.Device, addr(l.Frontier.Values), uint64(l.Frontier.N),
		uint64(min(l.MostSteps, launch.PauseSteps)), uint64(min(l.MostVisits, launch.PauseVisits)), uint64(s.Take))
	if o.err != nil && g.unusable.Load() == nil { // a launch that fails has written nothing
		return done, o.err
	}
	var outcome [4]uint64
	o.receive(box, outcome[:])
	for _, a := range [...]*store.Array{l.State, l.Levels} {
		if a != nil && a.Format == store.Bitmap {
			a.N = store.Uncounted
		}
	}
	done = backend.Advanced{Steps: int(outcome[1]), Visits: int(outcome[2]), Paused: outcome[3] != 0}
	// Copying the list to a smaller block could fail for lack of memory, and by now the state has changed.
	if r.N = int(outcome[0]); r.N == 0 {
		r.Indices, r.Values = nil, nil
	} else if r.Indices.Size = r.N * indexBytes; r.Values != nil {
		r.Values.Size = r.N * r.Type.Size
	}
	if done.Frontier, err = o.result(r); err != nil {
		return done, fmt.Errorf("%w: %w", backend.ErrPartialWrite, err)
	}
	return done, nil
}
