package cuda

import (
	"slices"

	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/gpu/launch"
)

// intersections computes a masked product of CSRs, as product_masked.cuh describes. The result is a Bitmap
// with a slot for each entry of the mask. When reducing, it has one for each warp's or block's partial sum
// instead.
func (o product) intersections(output launch.MaskedOutput) store.Array {
	reducing := output == launch.ToOneSum
	selectors, sought, method := o.A, o.Mask, "masked rows"
	if o.Dots {
		selectors, sought, method = o.Mask, o.A, "masked dots"
	}
	places := launch.NeedsPlaces(o.MatrixProduct, output)
	bins := o.binByLength(
		lengths{sought, launch.LeastSought, launch.MostSought(places, o.g.props.SharedPerBlock)},
		lengths{selectors, launch.LeastSelectors, launch.MostSelectors})
	groups := listRows(o, bins, func(bin int) launch.ProbePlan { return launch.PlanProbes(bin, places) })

	search := o.binder.ProductSearch(o.MatrixProduct, output)
	searchTasks := launch.SearchTasks(selectors.N)
	slots, locks := o.Mask.N, uint64(0)
	switch {
	case !reducing:
		locks = o.newLocks()
	case len(groups) > 0:
		slots = searchTasks + o.A.Rows
	default:
		slots = searchTasks
	}
	c := store.Array{
		Format: store.Bitmap, Rows: 1, Cols: slots, N: store.Uncounted, Type: o.Add.Out,
		Present: o.zeros(slots), Uniform: o.Uniform,
	}
	c.Values = o.valuesFor(&c, slots)
	if !reducing && c.Values != nil {
		o.launch(o.kernel(search.Program, "startValues"), threadEach(slots), c.Values.Device, uint64(slots))
	}
	common := []uint64{o.Mask.Offsets.Device, o.Mask.Indices.Device, addr(c.Values), c.Present.Device, locks}

	o.call.Note(method + " by search")
	o.runInPieces(search, "searchRows", threadEach(selectors.N), 1, func(first int) []uint64 {
		return slices.Concat([]uint64{uint64(o.A.Rows), uint64(first * launch.LightThreads), uint64(selectors.N), bins.ofRow.Device}, common)
	})
	if len(groups) == 0 {
		return c
	}
	o.call.Note(method + " by hash")
	probe := o.binder.ProductProbe(o.MatrixProduct, output)
	for _, group := range groups {
		s := shape{Blocks: group.count, Threads: group.plan.Threads, Shared: group.plan.Shared}
		o.runInPieces(probe, "probeRows", s, 1, func(first int) []uint64 {
			return slices.Concat([]uint64{group.from(first), uint64(group.plan.TableSize), uint64(searchTasks)}, common)
		})
	}
	return c
}

// maskedTimesFull multiplies a CSR by a Full B. The result is a Bitmap with a slot for each of the mask's entries.
func (o product) maskedTimesFull() store.Array {
	c := store.Array{Format: store.Bitmap, Rows: 1, Cols: o.Mask.N, N: store.Uncounted, Type: o.Add.Out, Uniform: o.Uniform}
	c.Present, c.Values = o.alloc(c.Slots()), o.valuesFor(&c, c.Slots())
	common := []uint64{uint64(o.B.Cols), o.Mask.Offsets.Device, o.Mask.Indices.Device, addr(c.Values), c.Present.Device}
	program := o.binder.ProductFull(o.MatrixProduct)

	long := lengths{o.A, launch.LongestForThread + 1, store.MaxDim}
	if o.Uniform != "" || o.Add.IsAny() { // the first partial product settles an entry, so no row is long
		long.least = store.MaxDim + 1
	}
	groups := listRows(o, o.binByLength(long, long), func(bin int) launch.FullPlan { return launch.PlanFull(bin, o.B.Cols) })
	if len(groups) > 0 {
		o.call.Note("masked long rows times full")
	}
	for _, group := range groups {
		s := shape{Blocks: group.count * group.plan.Parts, Threads: group.plan.Threads}
		o.runInPieces(program, "longRows", s, group.plan.Parts, func(first int) []uint64 {
			return slices.Concat([]uint64{group.from(first), uint64(group.plan.Parts), uint64(group.plan.Tile)}, common)
		})
	}
	o.call.Note("masked rows times full")
	o.runInPieces(program, "shortRows", threadEach(c.Slots()), 1, func(first int) []uint64 {
		return slices.Concat([]uint64{uint64(o.A.Rows), uint64(first * launch.LightThreads), uint64(c.Slots()), uint64(long.least - 1)}, common)
	})
	return c
}
