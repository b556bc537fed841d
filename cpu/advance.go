package cpu

// Advance runs the small steps of a loop over a frontier, on one goroutine and in one set of buffers. A step lists its
// products as a push does, and passes them through each operator a column at a time. Where the first offer settles
// a vertex, as in breadth-first search, the loop is a plain queue. bestfirst.go orders a best-first search.

import (
	"bytes"
	"context"
	"fmt"

	"github.com/warpblas/warpblas/cpu/internal/job"
	"github.com/warpblas/warpblas/cpu/internal/raw"
	"github.com/warpblas/warpblas/cpu/internal/typed"
	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/operator"
	"github.com/warpblas/warpblas/internal/core/store"
)

const (
	// Beyond mostLoopFanout products a step is worth the threads of a push.
	mostLoopFanout = 1 << 17
	// The loop looks at its context after every checkWork products or so, and pauses after pauseWork.
	// A step's own cost is that of stepWork.
	checkWork, pauseWork, stepWork = 1 << 14, 1 << 22, 32
)

// walker is one run of Advance.
type walker struct {
	*backend.Loop
	backend.Advanced
	job        *job.Job
	pusher     pusher
	multiplier multiplier
	list       productList
	table      slotTable
	// The frontier is pusher.rows and values. Its next vertices gather in reached, with their offers.
	values, offers raw.Column
	reached        []uint32
	// old, joined and the flags are scratch for a batch.
	old, joined, bound raw.Column
	had, same, kept    [batchSize]bool
	places             [batchSize]uint32
	work, checked      int
}

// Advance heeds a cancellation between steps, by pausing, so that nothing is left half written.
func (h *host) Advance(c *backend.Call, loop backend.Loop) (done backend.Advanced, err error) {
	if done, err = h.advance(c.Context, &loop); err != nil {
		return done, fmt.Errorf("%w: %w", backend.ErrPartialWrite, err)
	}
	return done, nil
}

func (h *host) advance(ctx context.Context, loop *backend.Loop) (_ backend.Advanced, err error) {
	j := job.Start(&backend.Call{Context: context.Background()}, h.threads)
	defer j.Finish(&err)
	w := newWalker(j, loop)
	out := emptyLike(store.List, 1, loop.A.Cols, loop.Add.Out, loop.Uniform)
	out.Unsorted = true
	if loop.BestFirst {
		w.bestFirst(ctx, &out)
	} else {
		w.inRounds(ctx, &out)
	}
	for _, a := range [...]*store.Array{loop.State, loop.Levels} {
		if a != nil && a.Format == store.Bitmap {
			a.N = store.Uncounted
		}
	}
	w.Advanced.Frontier = publish(j, out)
	return w.Advanced, nil
}

func newWalker(j *job.Job, loop *backend.Loop) *walker {
	w := &walker{Loop: loop, job: j}
	room, size := min(mostLoopFanout, loop.A.Cols)+1, loop.Add.Out.Size*raw.Bit(loop.Uniform == "")
	frontier := store.Array{Format: store.List, Type: loop.Add.Out, Indices: j.Scratch(room, indexSize), Values: j.Scratch(room, size)}
	w.pusher = pusher{semiring: newSemiring(&loop.Products, &frontier, loop.A, false), a: patternOf(loop.A), rows: indicesOf(&frontier), mask: noMask}
	if loop.Levels != nil {
		w.pusher.mask = denseMaskOf(backend.Mask{Array: loop.Levels, Complement: true})
	}
	w.multiplier = multiplier{semiring: w.pusher.semiring, job: j}
	w.list, w.reached = newProductList(j, min(mostLoopFanout, loop.A.N)+1), job.Slice[uint32](j, room)
	w.values, w.offers = valuesOf(&frontier), j.Column(room, size)
	w.old, w.joined = j.Column(batchSize, size), j.Column(batchSize, size)
	if loop.Keep != nil {
		w.bound = j.Column(batchSize, size)
		w.bound.Fill(0, batchSize, loop.Bound)
	}
	return w
}

func (w *walker) inRounds(ctx context.Context, out *store.Array) {
	first := w.Loop.Frontier
	w.pusher.rows = append(w.pusher.rows[:0], indicesOf(first)[:first.N]...)
	w.values.Copy(0, valuesOf(first), 0, first.N)
	for n := first.N; n > 0 && n <= backend.MostFrontier && w.Steps < w.MostSteps && !w.pauses(ctx, 0) && w.step(); {
		n = len(w.pusher.rows)
	}
	allocEntries(w.job, out, len(w.pusher.rows))
	copy(indicesOf(out), w.pusher.rows)
	valuesOf(out).Copy(0, w.values, 0, out.N)
}

// pauses reports whether it is time to return. Going on afterwards will cost so much work.
func (w *walker) pauses(ctx context.Context, resumeWork int) bool {
	if w.work-w.checked > checkWork {
		w.checked, w.Paused = w.work, w.work > pauseWork+resumeWork || ctx.Err() != nil
	}
	return w.Paused || w.Visits >= w.MostVisits
}

// step replaces the frontier with the next one, unless it has too many products.
func (w *walker) step() bool {
	rows := w.pusher.rows
	fanout := listFanout(w.pusher.a.offsets, rows)
	if fanout > mostLoopFanout {
		return false
	}
	w.Steps, w.Visits, w.work = w.Steps+1, w.Visits+len(rows), w.work+fanout+stepWork
	if w.Claims() {
		w.claim()
	} else {
		w.update(w.offer(fanout))
	}
	if w.Levels != nil {
		levels, present, level := store.Slice[int32](w.Levels.Values), presentOf(w.Levels), int32(w.Level+w.Steps)
		for _, v := range w.pusher.rows {
			levels[v], present[v] = level, true
		}
	}
	return true
}

// claim takes the first product that reaches each vertex.
func (w *walker) claim() {
	l, rows, n := &w.list, w.pusher.rows, 0
	var room [extentsAhead]extent
	for p := 0; p < len(rows); p += len(room) {
		extents := room[:min(len(room), len(rows)-p)]
		w.pusher.a.lookUp(extents, rows[p:][:len(extents)])
		if w.values.Size == 0 {
			n = claimVertices(w.reached, n, presentOf(w.Levels), w.pusher.a.indices, extents)
			continue
		}
		from := n
		n = claimEdges(l, n, presentOf(w.Levels), w.pusher.a.indices, extents, p)
		raw.Gather(raw.ColumnOf(w.reached[from:]), raw.ColumnOf(w.pusher.a.indices), l.Right[from:n])
	}
	for lo := 0; lo < n && w.values.Size > 0; lo += batchSize {
		hi := min(lo+batchSize, n)
		w.offers.Copy(lo, w.multiplier.products(l.Left[lo:hi], l.Right[lo:hi]), 0, hi-lo)
	}
	w.pusher.rows = append(rows[:0], w.reached[:n]...)
	w.values.Copy(0, w.offers, 0, n)
	w.store(w.pusher.rows, w.values)
}

// claimVertices marks the unmarked columns of some extents, and lists them from place n on. It returns the place after the last.
func claimVertices(reached []uint32, n int, marked []bool, indices []uint32, extents []extent) int {
	out, marks := raw.Start(reached), raw.Start(marked)
	for _, e := range extents {
		for _, v := range indices[e.Lo:e.Hi] {
			mark := raw.At[uint8](marks, int(v))
			*raw.At[uint32](out, n) = v
			n, *mark = n+int(*mark^1), 1
		}
	}
	return n
}

// claimEdges is claimVertices that lists each one's product. The extents belong to the frontier's entries from p on.
func claimEdges(l *productList, n int, marked []bool, indices []uint32, extents []extent, p int) int {
	left, right, marks := raw.Start(l.Left), raw.Start(l.Right), raw.Start(marked)
	for k, e := range extents {
		for q := e.Lo; q < e.Hi; q++ {
			mark := raw.At[uint8](marks, int(indices[q]))
			*raw.At[int](left, n), *raw.At[int](right, n) = p+k, q
			n, *mark = n+int(*mark^1), 1
		}
	}
	return n
}

// offer sums the frontier's products for each vertex, and returns the number of those vertices.
func (w *walker) offer(fanout int) int {
	pairs, cols := w.pusher.list(&w.list, 0, fanout)
	if w.Filters() {
		n := w.dropIdle(pairs, cols)
		pairs, cols = typed.Pairs{Left: pairs.Left[:n], Right: pairs.Right[:n], Out: pairs.Out[:n]}, cols[:n]
	}
	w.table.reset(w.job, min(len(cols), w.A.Cols), w.A.Cols)
	w.table.assign(pairs.Out, cols, w.reached)
	w.pusher.begin(w.offers, 0, w.table.count)
	w.multiplier.accumulate(w.offers, pairs)
	return w.table.count
}

// dropIdle moves the products that may change a state to the front, and returns their number.
func (w *walker) dropIdle(pairs typed.Pairs, cols []uint32) (n int) {
	join := typed.Loop(w.Update)
	for lo := 0; lo < len(cols); lo += batchSize {
		hi := min(lo+batchSize, len(cols))
		had, changes := w.load(cols[lo:hi]), w.kept[:hi-lo]
		join.Loop(w.joined.Base, operator.Args{w.old.Base, w.multiplier.products(pairs.Left[lo:hi], pairs.Right[lo:hi]).Base}, nil, hi-lo)
		if raw.Differ(changes, w.old, w.joined); had != nil {
			raw.Decide(changes, raw.WhenA|^raw.WhenB, changes, had, had)
		}
		for _, k := range raw.Select(w.places[:], changes) {
			at := lo + int(k)
			pairs.Left[n], pairs.Right[n], cols[n] = pairs.Left[at], pairs.Right[at], cols[at]
			n++
		}
	}
	return n
}

// load gathers some vertices' states into old. It returns which have one, or nil if all do.
func (w *walker) load(vertices []uint32) (had []bool) {
	raw.Gather(w.old, valuesOf(w.State), vertices)
	if w.State.Format == store.Full {
		return nil
	}
	had = w.had[:len(vertices)]
	if raw.Gather(raw.ColumnOf(had), column(w.State.Present, 1), vertices); bytes.IndexByte(raw.Bytes(had), 0) < 0 {
		return nil
	}
	return had
}

// store sets some vertices' states, if there is a state.
func (w *walker) store(vertices []uint32, values raw.Column) {
	if w.State == nil {
		return
	}
	raw.Scatter(valuesOf(w.State), values, vertices)
	if present := presentOf(w.State); present != nil {
		for _, v := range vertices {
			present[v] = true
		}
	}
}

// update applies the first n offers, and makes the frontier of the vertices that go on.
func (w *walker) update(n int) {
	rows, size := w.pusher.rows[:cap(w.pusher.rows)], 0
	for lo := 0; lo < n; lo += batchSize {
		vertices := w.reached[lo:min(lo+batchSize, n)]
		values, kept := w.offers.From(lo), w.kept[:len(vertices)]
		if raw.SetAll(kept); w.State != nil {
			w.join(vertices, values, kept)
		}
		if w.Keep != nil {
			// The products have been summed, so their room is free.
			at, zeros := w.list.Left[:len(vertices)], w.list.Right[:len(vertices)]
			for k, v := range vertices {
				at[k], zeros[k] = int(v), 0
			}
			typed.Loop(w.Keep).Loop(raw.Start(w.same[:]), operator.Args{values.Base, raw.Start(at), raw.Start(zeros), w.bound.Base}, kept, len(kept))
			raw.And(kept, kept, w.same[:])
		}
		selection := raw.SelectionOf(kept, w.places[:])
		selection.Compress(w.values.From(size), values)
		size += selection.Compress(raw.ColumnOf(rows[size:]), raw.ColumnOf(vertices))
	}
	w.pusher.rows = rows[:size]
}

// join turns some vertices' offers into their new states, and stores those. Without levels it clears
// changed where the state stays the same.
func (w *walker) join(vertices []uint32, offers raw.Column, changed []bool) {
	had, n := w.load(vertices), len(vertices)
	typed.Loop(w.Update).Loop(w.joined.Base, operator.Args{w.old.Base, offers.Base}, had, n)
	if had == nil {
		offers.Copy(0, w.joined, 0, n)
	} else {
		selection := raw.SelectionOf(had, w.places[:])
		selection.Blend(offers, offers, w.joined)
	}
	if w.store(vertices, offers); w.Levels == nil {
		clear(w.same[:n])
		w.Same.Go.Loop(raw.Start(w.same[:]), operator.Args{offers.Base, w.old.Base}, had, n)
		raw.Not(changed, w.same[:])
	}
}
