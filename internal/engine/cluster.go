package engine

import (
	"context"

	"github.com/warpblas/warpblas/internal/cluster/comm"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/expr"
	"github.com/warpblas/warpblas/internal/fileio/snapshot"
)

// A cluster's engine runs nothing itself. Each of its objects has a share, which is an object of a local engine, and an
// Executor turns each statement into local ones and exchanges.

// Executor runs statements on objects that are split among processes. All of them call a method together, unless it says otherwise.
type Executor interface {
	Execute(ctx context.Context, st *expr.Statement, result *Result) error
	// ShareShape returns the shape of this process's share of an object. It needs no other process.
	ShareShape(sh expr.Shape) expr.Shape
	// Locate returns a position within its share, and whether that is this process's. It needs no other process.
	Locate(sh expr.Shape, p expr.Position) (local expr.Position, own bool)
	// At returns the entry at a position, or the empty Value.
	At(o *Object, p expr.Position) (elem.Value, error)
	Count(o *Object) (int, error)
	// Gather returns a local object with all entries of a term.
	Gather(t *expr.Term) (*Object, error)
	// Band returns this process's rows of a matrix.
	Band(ctx context.Context, o *Object) (*snapshot.Image, error)
	// Fill gives o a shape and the entries of each process's band, a local object whose rows start at firstRow.
	Fill(ctx context.Context, o *Object, sh expr.Shape, band *Object, firstRow int) error
	// Close needs no other process.
	Close() error
}

// Job is what an engine needs of a cluster. One of a single process has only Threads.
type Job struct {
	Comm        *comm.Comm
	NewExecutor func(local *Engine) Executor
	// Threads is this process's share of its host's cores.
	Threads int
}

// ClusterProvider is a public type that carries a Job without exposing it.
type ClusterProvider interface{ job() *Job }

// ClusterHandle makes the type that embeds it a ClusterProvider.
type ClusterHandle struct{ inner *Job }

// NewClusterHandle returns a handle for j.
func NewClusterHandle(j *Job) ClusterHandle { return ClusterHandle{j} }

func (h ClusterHandle) job() *Job { return h.inner }

// JobOf returns the Job that p carries.
func JobOf(p ClusterProvider) *Job { return p.job() }

// Comm returns nil unless e, which may be nil, splits its objects among processes.
func (e *Engine) Comm() *comm.Comm {
	if e == nil {
		return nil
	}
	return e.comm
}

// Local returns the engine that runs e's kernels, which is e itself unless it is a cluster's.
func (e *Engine) Local() *Engine {
	if e.Comm() != nil {
		return e.local
	}
	return e
}

// Trace reports an event, if anyone listens.
func (e *Engine) Trace(event Event) {
	if e.trace != nil {
		e.trace(event)
	}
}

// Share returns the local object that holds this process's entries, or why o cannot be read. It may be written in place, if Written follows.
func (o *Object) Share() (*Object, error) {
	o.lock.Lock()
	defer o.lock.Unlock()
	return o.share, o.unreadable()
}

// Overwritable returns why o cannot be given new entries.
func (o *Object) Overwritable() error {
	o.lock.Lock()
	defer o.lock.Unlock()
	return o.dead
}

// Written makes a local object the share of o, which from then on has the shape sh.
func (o *Object) Written(sh expr.Shape, share *Object) {
	o.lock.Lock()
	defer o.lock.Unlock()
	if share == o.share {
		o.share = nil // which keeps it from being cleared
	}
	if o.drop(); sh != o.shape {
		o.reshape(sh)
	}
	o.share = share
}

// Invalidate marks o as half written.
func (o *Object) Invalidate(cause error) { o.invalidate(cause) }

// Keep returns a local object that has been derived from o, and calls derive unless it has since o's last write.
func (o *Object) Keep(key string, derive func() *Object) *Object {
	o.lock.Lock()
	kept := o.kept[key]
	o.lock.Unlock()
	if kept == nil {
		kept = derive()
		o.lock.Lock()
		defer o.lock.Unlock()
		if o.kept == nil {
			o.kept = map[string]*Object{}
		}
		o.kept[key] = kept
	}
	return kept
}

// dropKept forgets what was derived from the shares. The lock must be held.
func (c *contents) dropKept() {
	for _, o := range c.kept {
		o.Free()
	}
	c.kept = nil
}

// editShare is Edit in a cluster. The locks must be held.
func (o *Object) editShare(name string, p expr.Position, value elem.Value) error {
	o.dropKept()
	o.symmetric, o.accessErr, o.version = false, nil, 0
	if local, own := o.eng.executor.Locate(o.shape, p); own {
		return o.share.Edit(name, local, value)
	}
	return nil
}

// withWhole calls read on a local object with all entries of t, which stands for o or a part of it.
func withWhole[R any](o *Object, t *expr.Term, read func(*Object) (R, error)) (result R, err error) {
	if err := o.usable(); err != nil {
		return result, err
	}
	whole, err := o.eng.executor.Gather(t)
	if err != nil {
		return result, err
	}
	defer whole.Free()
	result, err = read(whole)
	return result, o.eng.comm.Agree(err)
}

// accessWhole is access on the host, where body reads all entries from the object that it is given.
func (o *Object) accessWhole(body func(*scope, *Object)) error {
	read := func(o *Object) (struct{}, error) { return struct{}{}, o.access(onHost, func(s *scope) { body(s, o) }) }
	var err error
	if o.eng.Comm() != nil {
		_, err = withWhole(o, o.self, read)
	} else {
		_, err = read(o)
	}
	return err
}

// usable returns why o cannot be read, which is the same in every process.
func (o *Object) usable() error {
	if _, err := o.Share(); err != nil {
		return err
	}
	return o.eng.usable()
}

// Band returns the entries for writing to a file. In a cluster that is this process's rows, unless o is no larger than a vector.
func (o *Object) Band(ctx context.Context) (*snapshot.Image, error) {
	if o.eng.Comm() == nil {
		return o.Image()
	}
	n, err := o.Count()
	switch {
	case err != nil:
		return nil, err
	case o.shape.Rank == expr.VectorRank || max(o.shape.Rows, o.shape.Cols) > min(n*emptyRatio, store.MaxDim):
		return o.Image()
	}
	return o.eng.executor.Band(ctx, o)
}

// restoreBands is Restore in a cluster whose processes each have some rows, from firstRow on, of a matrix of shape sh.
func (o *Object) restoreBands(sh expr.Shape, band *snapshot.Image, firstRow int) error {
	local := NewObject(o.eng.local, o.typ, expr.Shape{Rank: o.shape.Rank, Rows: 1})
	defer local.Free()
	if err := local.Restore(band); err != nil {
		return o.eng.comm.Agree(err)
	}
	if err := o.eng.executor.Fill(context.Background(), o, sh, local, firstRow); err != nil || !band.Symmetric {
		return err
	}
	return o.MarkSymmetric()
}

// fillFromFull gives o the values of a full array on the host, which every process has.
func (o *Object) fillFromFull(a *store.Array) error {
	if a.Values == nil {
		st := expr.NewSet(o.self, expr.Target{}, expr.NewConst(o.typ, a.Uniform))
		return o.eng.executor.Execute(context.Background(), &st, new(Result))
	}
	lo, hi := o.eng.comm.Share(a.Rows)
	rows, sh := *a, o.shape
	rows.Values = store.Own(store.Slice[byte](a.Values)[lo*a.Cols*a.Type.Size : hi*a.Cols*a.Type.Size])
	rows.Rows, rows.N, sh.Rows = hi-lo, (hi-lo)*a.Cols, hi-lo
	band := Adopt(o.eng.local, o.typ, sh, &rows)
	defer band.Free()
	return o.eng.executor.Fill(context.Background(), o, o.shape, band, lo)
}
