package crosscheck_test

import (
	"cmp"
	"fmt"
	"math"
	"sync"
	"sync/atomic"

	"github.com/warpblas/warpblas/cpu"
	be "github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/operator"
	"github.com/warpblas/warpblas/internal/core/store"
)

// standIn is a device whose kernels are the CPU's. The engine cannot address its memory and
// is never told how many entries a bitmap has, so it takes the paths that it takes on a GPU,
// at a speed that allows thousands of cases on any machine.
type standIn struct {
	kernels be.Backend
	// twins holds the host buffer behind each one that has not been released.
	twins sync.Map
	// bytes is their total size, which may not pass capacity.
	bytes, capacity atomic.Int64
	// fault, if set, is asked before each call whether to fail it.
	fault func(call string) error
}

func newStandIn() *standIn {
	d := &standIn{kernels: cpu.New(cpuThreads)}
	d.capacity.Store(math.MaxInt64)
	return d
}

func (d *standIn) Name() string { return "stand-in" }
func (d *standIn) Wait() error  { return nil }
func (d *standIn) Close() error { return nil }

func (d *standIn) Limit(bytes int) { d.capacity.Store(int64(bytes)) }

// Room is none, as its buffers have no addresses.
func (d *standIn) Room(uint64) (int, error) { return 0, nil }

func (d *standIn) buffers() (n int) {
	for range d.twins.Range {
		n++
	}
	return n
}

// try runs a call unless it is to fail.
func try[T any](d *standIn, call string, run func(x crossing) (T, error)) (result T, err error) {
	if d.fault != nil {
		if err = d.fault(call); err != nil {
			return result, err
		}
	}
	return run(crossing{d, map[*store.Array]*store.Array{}, map[*store.Buffer]*store.Buffer{}})
}

// hide returns a device buffer that takes over the reference to a host buffer.
func (d *standIn) hide(host *store.Buffer) *store.Buffer {
	d.bytes.Add(int64(host.Size))
	b := &store.Buffer{Size: host.Size, Device: 1, Free: func(b *store.Buffer) {
		d.twins.Delete(b)
		d.bytes.Add(-int64(host.Size))
		host.Release()
	}}
	d.twins.Store(b, host)
	return b
}

// admit releases a call's results if they have overfilled the device.
func (d *standIn) admit(results ...store.Derived) error {
	if d.bytes.Load() <= d.capacity.Load() {
		return nil
	}
	for _, r := range results {
		r.Release()
	}
	return fmt.Errorf("%w: the stand-in holds %d bytes", be.ErrOutOfMemory, d.capacity.Load())
}

func (d *standIn) twinOf(b *store.Buffer) *store.Buffer {
	host, ok := d.twins.Load(b)
	if !ok {
		panic("the device was given a buffer that is released or on the host")
	}
	return host.(*store.Buffer)
}

func (d *standIn) Alloc(size int, zeroed bool) (*store.Buffer, error) {
	return try(d, "Alloc", func(crossing) (*store.Buffer, error) {
		host, err := d.kernels.Alloc(size, zeroed)
		if err != nil {
			return nil, err
		}
		b := d.hide(host)
		if err := d.admit(b); err != nil {
			return nil, err
		}
		return b, nil
	})
}

func (d *standIn) Upload(host *store.Buffer) (*store.Buffer, error) {
	b, err := d.Alloc(host.Size, false)
	if err == nil {
		copy(store.Slice[byte](d.twinOf(b)), store.Slice[byte](host))
	}
	return b, err
}

func (d *standIn) Download(host, device *store.Buffer) error {
	_, err := try(d, "Download", func(crossing) (int, error) {
		return copy(store.Slice[byte](host), store.Slice[byte](d.twinOf(device))[:host.Size]), nil
	})
	return err
}

// crossing carries the operands of one primitive to the host, and its results back.
type crossing struct {
	*standIn
	arrays  map[*store.Array]*store.Array
	buffers map[*store.Buffer]*store.Buffer // by their twins
}

func (x crossing) buffer(b *store.Buffer) *store.Buffer {
	if b == nil {
		return nil
	}
	x.buffers[x.twinOf(b)] = b
	return x.twinOf(b)
}

func (x crossing) array(a *store.Array) *store.Array {
	if a != nil && x.arrays[a] == nil {
		twin := *a
		for _, b := range twin.Buffers() {
			*b = x.buffer(*b)
		}
		x.arrays[a] = &twin
	}
	return x.arrays[a]
}

func (x crossing) node(n *be.Node) *be.Node {
	twin := *n
	twin.Array, twin.Args = x.array(n.Array), nil
	for _, arg := range n.Args {
		twin.Args = append(twin.Args, x.node(arg))
	}
	return &twin
}

func (x crossing) formula(f be.Formula) be.Formula {
	f.Root, f.Domain = x.node(f.Root), x.array(f.Domain)
	return f
}

func (x crossing) vectorProduct(p be.VectorProduct) be.VectorProduct {
	p.A, p.U, p.Mask.Array = x.array(p.A), x.array(p.U), x.array(p.Mask.Array)
	return p
}

func (x crossing) matrixProduct(p be.MatrixProduct) be.MatrixProduct {
	p.Present = x.buffer(p.Present)
	p.A, p.B, p.Mask = x.array(p.A), x.array(p.B), x.array(p.Mask)
	return p
}

func (x crossing) resultBuffer(host *store.Buffer) *store.Buffer {
	switch shared := x.buffers[host]; {
	case host == nil:
		return nil
	case shared != nil:
		host.Release()
		return shared.Retain()
	}
	return x.hide(host)
}

func (x crossing) result(a *store.Array, err error) (*store.Array, error) {
	if err != nil {
		return nil, err
	}
	for _, b := range a.Buffers() {
		*b = x.resultBuffer(*b)
	}
	if err := x.admit(a); err != nil {
		return nil, err
	}
	forgetCount(a)
	return a, nil
}

func forgetCount(a *store.Array) {
	if a.Format == store.Bitmap && a.Present != nil {
		a.N = store.Uncounted
	}
}

func (d *standIn) Map(c *be.Call, f be.Formula) (*store.Array, error) {
	return try(d, "Map", func(x crossing) (*store.Array, error) {
		return x.result(d.kernels.Map(c, x.formula(f)))
	})
}

func (d *standIn) Update(c *be.Call, dst *store.Array, f be.Formula) error {
	_, err := try(d, "Update", func(x crossing) (bool, error) {
		defer forgetCount(dst)
		return true, d.kernels.Update(c, x.array(dst), x.formula(f))
	})
	if err != nil {
		return err
	}
	if _, err = try(d, "the end of Update", func(crossing) (bool, error) { return true, nil }); err != nil {
		return fmt.Errorf("%w: %w", be.ErrPartialWrite, err)
	}
	return nil
}

func (d *standIn) Reduce(c *be.Call, f be.Formula, m *operator.Monoid) (elem.Value, error) {
	return try(d, "Reduce", func(x crossing) (elem.Value, error) { return d.kernels.Reduce(c, x.formula(f), m) })
}

func (d *standIn) Count(c *be.Call, a *store.Array) (int, error) {
	return try(d, "Count", func(x crossing) (int, error) { return d.kernels.Count(c, x.array(a)) })
}

func (d *standIn) Union(c *be.Call, a, b *store.Array) (*store.Array, error) {
	return try(d, "Union", func(x crossing) (*store.Array, error) {
		return x.result(d.kernels.Union(c, x.array(a), x.array(b)))
	})
}

func (d *standIn) Compact(c *be.Call, a *store.Array, to store.Format) (*store.Array, error) {
	return try(d, "Compact", func(x crossing) (*store.Array, error) {
		return x.result(d.kernels.Compact(c, x.array(a), to))
	})
}

func (d *standIn) Build(c *be.Call, t be.Tuples) (*store.Array, error) {
	return try(d, "Build", func(x crossing) (*store.Array, error) {
		t.RowOf, t.ColOf, t.Values = x.buffer(t.RowOf), x.buffer(t.ColOf), x.buffer(t.Values)
		return x.result(d.kernels.Build(c, t))
	})
}

func (d *standIn) Transpose(c *be.Call, a *store.Array) (*store.Array, error) {
	return try(d, "Transpose", func(x crossing) (*store.Array, error) {
		return x.result(d.kernels.Transpose(c, x.array(a)))
	})
}

func (d *standIn) Extract(c *be.Call, e be.Extraction) (*store.Array, error) {
	return try(d, "Extract", func(x crossing) (*store.Array, error) {
		e.A, e.Rows.List, e.Cols.List = x.array(e.A), x.buffer(e.Rows.List), x.buffer(e.Cols.List)
		return x.result(d.kernels.Extract(c, e))
	})
}

func (x crossing) tile(t be.Tile) be.Tile {
	t.A, t.Rows.List, t.Cols.List = x.array(t.A), x.buffer(t.Rows.List), x.buffer(t.Cols.List)
	return t
}

func (d *standIn) Embed(c *be.Call, e be.Embedding) (*store.Array, error) {
	return try(d, "Embed", func(x crossing) (*store.Array, error) {
		twin := be.Embedding{Rows: e.Rows, Cols: e.Cols}
		for _, t := range e.Tiles {
			twin.Tiles = append(twin.Tiles, x.tile(t))
		}
		return x.result(d.kernels.Embed(c, twin))
	})
}

func (d *standIn) Paste(c *be.Call, dst *store.Array, t be.Tile) error {
	_, err := try(d, "Paste", func(x crossing) (bool, error) {
		defer forgetCount(dst)
		return true, d.kernels.Paste(c, x.array(dst), x.tile(t))
	})
	return err
}

func (d *standIn) Kronecker(c *be.Call, a, b *store.Array) (left, right *store.Array, err error) {
	right, err = try(d, "Kronecker", func(x crossing) (*store.Array, error) {
		first, second, err := d.kernels.Kronecker(c, x.array(a), x.array(b))
		if left, err = x.result(first, err); err != nil {
			second.Release()
			return nil, err
		}
		x.array(left) // so that the two share their pattern here too
		return x.result(second, nil)
	})
	if err != nil {
		left.Release()
		return nil, nil, err
	}
	return left, right, nil
}

func (d *standIn) Advance(c *be.Call, l be.Loop) (done be.Advanced, err error) {
	done, err = try(d, "Advance", func(x crossing) (be.Advanced, error) {
		twin := l
		twin.A, twin.Frontier, twin.State, twin.Levels = x.array(l.A), x.array(l.Frontier), x.array(l.State), x.array(l.Levels)
		done, err := d.kernels.Advance(c, twin)
		for _, a := range []*store.Array{l.State, l.Levels} {
			if a != nil {
				forgetCount(a)
			}
		}
		if done.Frontier, err = x.result(done.Frontier, err); err != nil {
			err = fmt.Errorf("%w: %w", be.ErrPartialWrite, err)
		}
		return done, err
	})
	return done, err
}

func (d *standIn) LongestRow(c *be.Call, a *store.Array) (int, error) {
	return try(d, "LongestRow", func(x crossing) (int, error) { return d.kernels.LongestRow(c, x.array(a)) })
}

func (d *standIn) Fanout(c *be.Call, a, u *store.Array) (int, error) {
	return try(d, "Fanout", func(x crossing) (int, error) { return d.kernels.Fanout(c, x.array(a), x.array(u)) })
}

func (d *standIn) Pull(c *be.Call, p be.VectorProduct) (*store.Array, error) {
	return try(d, "Pull", func(x crossing) (*store.Array, error) {
		return x.result(d.kernels.Pull(c, x.vectorProduct(p)))
	})
}

func (d *standIn) Push(c *be.Call, p be.VectorProduct) (*store.Array, error) {
	return try(d, "Push", func(x crossing) (*store.Array, error) {
		return x.result(d.kernels.Push(c, x.vectorProduct(p)))
	})
}

func (d *standIn) ReduceRows(c *be.Call, r be.RowReduction) (*store.Array, error) {
	return try(d, "ReduceRows", func(x crossing) (*store.Array, error) {
		r.A = x.array(r.A)
		return x.result(d.kernels.ReduceRows(c, r))
	})
}

func (d *standIn) Multiply(c *be.Call, p be.MatrixProduct) (*store.Array, error) {
	return try(d, "Multiply", func(x crossing) (*store.Array, error) {
		return x.result(d.kernels.Multiply(c, x.matrixProduct(p)))
	})
}

func (d *standIn) MultiplyReduce(c *be.Call, p be.MatrixProduct) (elem.Value, error) {
	return try(d, "MultiplyReduce", func(x crossing) (elem.Value, error) { return d.kernels.MultiplyReduce(c, x.matrixProduct(p)) })
}

func (d *standIn) SortRows(c *be.Call, s be.Sort) (values, columns *store.Buffer, err error) {
	values, err = try(d, "SortRows", func(x crossing) (*store.Buffer, error) {
		s.A = x.array(s.A)
		values, columns, err = d.kernels.SortRows(c, s)
		values, columns = x.resultBuffer(values), x.resultBuffer(columns)
		return values, cmp.Or(err, d.admit(values, columns))
	})
	if err != nil {
		return nil, nil, err
	}
	return values, columns, nil
}

func (d *standIn) TopKRows(c *be.Call, t be.TopK) (*store.Array, error) {
	return try(d, "TopKRows", func(x crossing) (*store.Array, error) {
		t.A = x.array(t.A)
		return x.result(d.kernels.TopKRows(c, t))
	})
}

func (d *standIn) ModeRows(c *be.Call, m be.Mode) (*store.Array, error) {
	return try(d, "ModeRows", func(x crossing) (*store.Array, error) {
		m.A, m.Labels, m.Scales, m.Costs, m.Wanted = x.array(m.A), x.buffer(m.Labels), x.buffer(m.Scales), x.buffer(m.Costs), x.buffer(m.Wanted)
		return x.result(d.kernels.ModeRows(c, m))
	})
}

func (d *standIn) Nearest(c *be.Call, n be.Nearest) (*store.Array, error) {
	return try(d, "Nearest", func(x crossing) (*store.Array, error) {
		n.X, n.C = x.array(n.X), x.array(n.C)
		return x.result(d.kernels.Nearest(c, n))
	})
}
