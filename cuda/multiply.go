package cuda

import (
	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/operator"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/gpu/launch"
)

// product is an op that multiplies matrices.
type product struct {
	*op
	backend.MatrixProduct
}

func (g *gpu) Multiply(c *backend.Call, p backend.MatrixProduct) (*store.Array, error) {
	o := product{g.begin(c), p}
	defer o.end()
	switch {
	case p.A.Format == store.Full && p.Mask != nil:
		return o.result(o.denseDots())
	case p.A.Format == store.Full:
		return o.result(o.denseTiles())
	case p.Mask == nil && p.B.Format == store.Full:
		return o.result(o.timesFull())
	case p.Mask == nil:
		return o.result(o.unmasked(o.planRows))
	case p.B.Format == store.Full:
		return o.keepPresent(o.maskedTimesFull())
	}
	return o.keepPresent(o.intersections(launch.ToEntries))
}

func (g *gpu) MultiplyReduce(c *backend.Call, p backend.MatrixProduct) (elem.Value, error) {
	p.Uniform = "" // the reduction needs values: a sum of equal entries is not that entry
	o := product{g.begin(c), p}
	defer o.end()
	var parts store.Array
	if p.B.Format == store.Full {
		parts = o.maskedTimesFull()
	} else {
		parts = o.intersections(launch.ToOneSum)
	}
	if o.err != nil {
		return "", o.err
	}
	return g.Reduce(c, backend.Formula{Root: leafOf(&parts), Rows: parts.Rows, Cols: parts.Cols}, p.Add)
}

// CountTriangles implements backend.TriangleCounter.
func (g *gpu) CountTriangles(c *backend.Call, p backend.MatrixProduct) (*store.Array, error) {
	o := product{g.begin(c), p}
	defer o.end()
	counts := *p.Mask
	counts.Type, counts.Values, counts.Uniform = p.Add.Out, o.intersections(launch.ToEntriesAndFactors).Values, ""
	if o.err != nil {
		return nil, o.err
	}
	found := &backend.Node{Kind: backend.Apply, Type: elem.Bool, Op: operator.Cast(counts.Type, elem.Bool), Args: []*backend.Node{leafOf(&counts)}}
	kept := &backend.Node{Kind: backend.Filter, Type: counts.Type, Args: []*backend.Node{leafOf(&counts), found}}
	return g.Map(c, backend.Formula{Root: kept, Rows: counts.Rows, Cols: counts.Cols, Domain: p.Mask})
}

func leafOf(a *store.Array) *backend.Node {
	return &backend.Node{Kind: backend.Leaf, Type: a.Type, Array: a}
}

// keepPresent turns a Bitmap with a slot for each entry of the mask into a CSR.
func (o product) keepPresent(slots store.Array) (*store.Array, error) {
	if o.err != nil {
		return nil, o.err
	}
	values, present := *o.Mask, *o.Mask
	values.Type, values.Values, values.Uniform = slots.Type, slots.Values, slots.Uniform
	present.Type, present.Values, present.Uniform = elem.Bool, slots.Present, ""
	kept := &backend.Node{Kind: backend.Filter, Type: slots.Type, Args: []*backend.Node{leafOf(&values), leafOf(&present)}}
	return o.g.Map(o.call, backend.Formula{Root: kept, Rows: o.Mask.Rows, Cols: o.Mask.Cols, Domain: o.Mask, Uniform: o.Uniform})
}

// newLocks returns the locks for values that no atomic instruction covers, or else null.
func (o product) newLocks() uint64 {
	if o.Uniform != "" || !launch.NeedsLocks(o.Add.Out.Size) {
		return 0
	}
	return o.zeros(launch.ProductLocks * elem.Uint32.Size).Device
}

// run launches a kernel whose parameters end with PRODUCT_PARAMETERS.
func (o product) run(b launch.Bound, name string, s shape, args ...uint64) {
	o.launchBound(o.kernel(b.Program, name), s, b, args...)
}

// runInPieces is run for a kernel that could outlast a display's watchdog, and so splits the grid into
// several launches. Each has a multiple of unit blocks, and args gives the arguments of the launch that
// starts at a given unit.
func (o product) runInPieces(b launch.Bound, name string, s shape, unit int, args func(first int) []uint64) {
	units, most := s.Blocks/unit, o.mostUnits(b, name, s, unit)
	for first := 0; first < units && o.alive(); first += most {
		if first > 0 {
			o.fail(o.g.driver.Wait()) // Windows' driver, under WSL2, times queued launches together
		}
		s.Blocks = min(most, units-first) * unit
		o.run(b, name, s, args(first)...)
	}
}

func (o product) mostUnits(b launch.Bound, name string, s shape, unit int) int {
	resident := o.residentBlocks(o.kernel(b.Program, name), s.Threads, s.Shared)
	return max(1, o.g.card().ProductBlocks(resident)/unit)
}

// threadEach gives a thread to each of n rows or entries.
func threadEach(n int) shape {
	return gridOf(launch.Tiling{Threads: launch.LightThreads, Items: 1}, n)
}

// rowBins is the rows of A sorted by size, as product_bins.cu describes.
type rowBins struct {
	program launch.Bound
	// ofRow holds each row's bin, and tallies is the address of each bin's size.
	ofRow   *store.Buffer
	tallies uint64
}

func (o product) newBins() rowBins {
	return rowBins{o.binder.ProductBins(o.MatrixProduct), o.alloc(o.A.Rows), o.counters(launch.LastBin + 1)}
}

// lengths selects the rows of a matrix that have from least to most entries.
type lengths struct {
	of          *store.Array
	least, most int
}

// binByLength bins the rows that are within both bounds by their length in the first matrix.
func (o product) binByLength(first, second lengths) rowBins {
	b := o.newBins()
	o.launch(o.kernel(b.program.Program, "binByLength"), threadEach(o.A.Rows), uint64(o.A.Rows), b.ofRow.Device, b.tallies,
		first.of.Offsets.Device, uint64(first.least), uint64(first.most),
		second.of.Offsets.Device, uint64(second.least), uint64(second.most))
	return b
}

// rowGroup is listed rows that share a plan.
type rowGroup[Plan comparable] struct {
	plan Plan
	// rows is the address of count uint32.
	rows  uint64
	count int
}

// from returns the address of the group's rows from the given one on.
func (g rowGroup[Plan]) from(first int) uint64 { return g.rows + uint64(first*indexBytes) }

// listRows reads the bins' sizes back, and returns their rows in groups by plan, the largest rows first.
func listRows[Plan comparable](o product, b rowBins, planOf func(bin int) Plan) []rowGroup[Plan] {
	sizes := o.readWords(b.tallies, launch.LastBin+1)
	var groups []rowGroup[Plan]
	listed := 0
	for bin := launch.LastBin; bin >= launch.FirstListedBin; bin-- {
		if sizes[bin] == 0 {
			continue
		}
		if plan := planOf(bin); len(groups) == 0 || groups[len(groups)-1].plan != plan {
			groups = append(groups, rowGroup[Plan]{plan: plan, rows: uint64(listed * indexBytes)})
		}
		groups[len(groups)-1].count += int(sizes[bin])
		listed += int(sizes[bin])
	}
	if listed == 0 {
		return nil
	}
	list := o.alloc(listed * indexBytes)
	o.launch(o.kernel(b.program.Program, "listRows"), threadEach(o.A.Rows),
		uint64(o.A.Rows), b.ofRow.Device, b.tallies, o.counters(launch.LastBin+1), list.Device)
	for k := range groups {
		groups[k].rows += list.Device
	}
	return groups
}
