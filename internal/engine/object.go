package engine

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/expr"
)

// Object is a matrix or vector without its type parameter. Its exported methods are those of the same
// name in package graphblas, which documents them.
type Object struct {
	eng   *Engine
	typ   *elem.Type
	shape expr.Shape
	// self stands for the object in expressions, and transpose for its T.
	self, transpose *expr.Term
	*contents

	// edits logs SetAt and Remove calls until the next read; an empty Value removes. With an overlay the contents have no copies.
	edits    map[expr.Position]elem.Value
	overlay  *overlay
	hasEdits atomic.Bool // in either
	// folding is taken before editLock, and that before contents.lock.
	folding, editLock sync.Mutex
}

// contents is apart from its object so that a cleanup can release it. Readers
// add copies, so they take the lock too.
type contents struct {
	lock sync.Mutex
	// copies holds the entries by place and then by orientation. All are nil for
	// an empty object.
	copies [2][2]*store.Array
	// written is room for the copy that a write leaves, so that no write allocates a header.
	written store.Array
	// writes counts the times that the entries have been dropped or replaced.
	writes int
	// version is what Version has returned since the last write, or 0. Merging edits is no write.
	version uint64
	// history leads up to editedFrom, which is the version before the logged edits, or 0.
	history    *change
	editedFrom uint64
	symmetric  bool
	// preparing is open while a reader makes a copy, which it does without the lock.
	preparing chan struct{}
	// borrowed says that the device copy is the user's memory.
	borrowed bool
	// updated says that the last write was in place, so a bitmap should stay one.
	updated bool
	// merged counts the entries moved so far by updating a list. A bitmap would have moved none.
	merged int
	// dead is why the object can never be used again, and invalid why it cannot
	// be read until it is overwritten.
	dead, invalid error
	// accessErr is the last failure of an accessor.
	accessErr error

	// In a cluster, share holds this process's entries in place of copies, and kept what has been derived from the shares.
	share *Object
	kept  map[string]*Object

	// ledger is nil without a device. made and lastUse are ticks of its clock.
	ledger        *ledger
	made, lastUse int64
	deviceBytes   int
}

// The orientations in which a matrix is kept.
const (
	asIs       = 0
	transposed = 1
)

// NewObject returns an object without entries. If it cannot be used, Err says why.
func NewObject(e *Engine, typ *elem.Type, sh expr.Shape) *Object {
	o := &Object{eng: e, typ: typ, contents: &contents{}}
	switch {
	case e.usable() != nil:
		o.dead = e.usable()
	case typ.Err != nil:
		o.dead = expr.Errorf(expr.ErrArgument, "%v", typ.Err)
	default:
		o.dead = sh.Validate()
	}
	o.reshape(sh)
	if o.dead == nil && e.device != nil {
		e.ledger.add(o)
	}
	if o.dead == nil && e.executor != nil {
		o.share = NewObject(e.local, typ, e.executor.ShareShape(sh))
	}
	return o
}

// Unmade stands in for a nil or zero Matrix or Vector.
func Unmade(typ *elem.Type, sh expr.Shape) *Object {
	o := NewObject(nil, typ, sh)
	o.dead = expr.Errorf(expr.ErrArgument, "nil or zero matrix or vector: make one with NewMatrix or NewVector")
	o.reshape(sh)
	return o
}

// reshape sets o's dimensions, and the term that stands for o in expressions.
func (o *Object) reshape(sh expr.Shape) {
	o.shape = sh
	o.self = expr.NewStored(o, o.typ, o.dead)
	if sh.Rank == expr.MatrixRank {
		o.transpose = expr.NewTranspose(o.self)
	}
}

// Engine returns the engine that o belongs to.
func (o *Object) Engine() *Engine { return o.eng }

// Shape returns o's dimensions.
func (o *Object) Shape() expr.Shape { return o.shape }

// Term returns the term that stands for o.
func (o *Object) Term() *expr.Term { return o.self }

// Transpose returns the term that stands for the transpose of a matrix.
func (o *Object) Transpose() *expr.Term { return o.transpose }

// Suits returns why o cannot stand in a statement on an engine, whose terms were made when o had the shape sh.
func (o *Object) Suits(eng *Engine, sh expr.Shape) error {
	switch {
	case o.eng != eng:
		return expr.Errorf(expr.ErrArgument, "the objects belong to different engines")
	case o.shape != sh:
		return expr.Errorf(expr.ErrShape, "%v was resized after the expression was made", sh)
	}
	return nil
}

func (o *Object) stillHas(sh expr.Shape) { check(o.Suits(o.eng, sh)) }

// stored returns the untransposed entries wherever they are. The lock must be held.
func (c *contents) stored() *store.Array {
	if a := c.copies[onHost][asIs]; a != nil {
		return a
	}
	return c.copies[onDevice][asIs]
}

// unreadable returns why the entries cannot be read. The lock must be held.
func (c *contents) unreadable() error {
	if c.dead != nil {
		return c.dead
	}
	return c.invalid
}

// dropCopies forgets the entries. The lock must be held.
func (c *contents) dropCopies() {
	for _, orientations := range c.copies {
		for _, a := range orientations {
			a.Release()
		}
	}
	c.copies, c.written, c.symmetric, c.updated = [2][2]*store.Array{}, store.Array{}, false, false
	c.writes++
	c.account()
}

// drop also forgets all that was known about them.
func (c *contents) drop() {
	c.dropCopies()
	c.invalid, c.accessErr, c.version, c.editedFrom, c.history = nil, nil, 0, 0, nil
	if c.dropKept(); c.share != nil {
		c.share.Clear()
	}
}

var errFreed = expr.Errorf(ErrClosed, "the object was freed")

func (c *contents) free() {
	c.lock.Lock()
	defer c.lock.Unlock()
	c.drop()
	c.dead = errFreed
	if c.ledger != nil {
		c.ledger.remove(c)
	}
}

func (c *contents) invalidate(cause error) {
	c.lock.Lock()
	defer c.lock.Unlock()
	if !c.borrowed {
		c.drop()
	}
	c.invalid = expr.Errorf(ErrInvalid, "a write to it was cut short by: %v", cause)
}

// footprint returns how many slots are stored, and whether only on the device.
func (c *contents) footprint() (slots int, resident bool) {
	c.lock.Lock()
	defer c.lock.Unlock()
	a := c.stored()
	if a == nil {
		return 0, false
	}
	return a.Slots(), c.copies[onHost][asIs] == nil
}

// storable returns a as an object would keep it. Once that has succeeded, committing it cannot fail.
func (s *scope) storable(a *store.Array, sh expr.Shape) *store.Array {
	return s.inBestFormat(s.owned(a), sh)
}

// commit makes a, which the scope holds, the entries of o.
func (s *scope) commit(o *Object, a *store.Array) {
	if o.borrowed {
		s.commitBorrowed(o, a)
		return
	}
	a = s.storable(a, o.shape)
	o.lock.Lock()
	defer o.lock.Unlock()
	check(o.dead)
	accessErr, version := o.accessErr, o.version
	if o.drop(); s.merging {
		o.accessErr, o.version = accessErr, version
	}
	if a != nil {
		o.copies[s.placeOfArray(a)][asIs] = a.ShareInto(&o.written)
	}
	s.wrote = true
	o.used(s.place)
}

// placeOfArray is the scope's place for an array that has no buffers.
func (s *scope) placeOfArray(a *store.Array) place {
	for _, b := range a.Buffers() {
		if *b != nil {
			return placeOf(*b)
		}
	}
	return s.place
}

// access runs the body of an accessor, which is no operation and is not traced.
func (o *Object) access(where place, body func(*scope)) error {
	if err := o.mergeEdits(); err != nil {
		return err
	}
	return o.eng.once(context.Background(), where, body)
}

// Note keeps an accessor's failure for Err.
func (o *Object) Note(accessor string, err error) {
	if err != nil {
		o.lock.Lock()
		defer o.lock.Unlock()
		o.accessErr = expr.FailedIn(accessor, err)
	}
}

func (o *Object) Err() error {
	o.lock.Lock()
	defer o.lock.Unlock()
	for _, err := range [...]error{o.unreadable(), o.eng.usable()} {
		if err != nil {
			return expr.FailedIn("object", err)
		}
	}
	return o.accessErr
}

// Handle lets a public type carry an Object that only this module can reach.
type Handle struct{ object *Object }

// NewHandle returns a handle that carries o.
func NewHandle(o *Object) Handle { return Handle{o} }

func (h Handle) carried() *Object { return h.object }

// ObjectOf returns the object that a type which embeds a Handle carries. If there is none, it returns one
// whose every use fails.
func ObjectOf[H interface{ carried() *Object }](h *H) *Object {
	if h == nil || (*h).carried() == nil {
		return Unmade(elem.Bool, expr.MatrixShape(0, 0))
	}
	return (*h).carried()
}
