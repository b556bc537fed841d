package engine

// A sparse matrix that is edited becomes a base, which never changes, and an overlay of edits. Clones share the base, with its
// transpose, plans and device copy, and the edits are in a copy-on-write tree. So a version costs no more than its own edits.

import (
	"sync"
	"sync/atomic"

	"github.com/google/btree"

	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/expr"
)

type editTree = btree.BTreeG[edit]

func newEditTree() *editTree {
	const degree = 8 // small, since an edit after a Clone copies each node on its path
	return btree.NewG(degree, func(a, b edit) bool { return a.Row < b.Row || a.Row == b.Row && a.Col < b.Col })
}

// base may be smaller than the matrices that lie over it.
type base struct {
	*Object
	users atomic.Int32
	// wantsColumns says that a reader has needed edits by column, so that later versions keep them so too.
	wantsColumns atomic.Bool
}

// overlay belongs to one object. It changes only when that settles its log, before any other reader has it.
type overlay struct {
	base  *base
	users atomic.Int32
	byRow *editTree
	// unpaired counts the positions whose edit differs from their mirror image's, if the base is symmetric.
	unpaired int

	// lock guards what readers fill in.
	lock  sync.Mutex
	byCol *editTree
	// entries is Uncounted while the base is on a device only.
	entries int

	patching sync.Mutex
	patches  [2]patch
}

func (v *overlay) retain() *overlay {
	if v != nil {
		v.users.Add(1)
	}
	return v
}

func (v *overlay) release() {
	if v != nil && v.users.Add(-1) == 0 {
		if v.dropPatches(); v.base.users.Add(-1) == 0 {
			v.base.Free()
		}
	}
}

// raiseOverlay reports whether o has an overlay, after giving it one if it is a sparse matrix. editLock must be held.
func (o *Object) raiseOverlay() bool {
	if o.overlay != nil {
		return true
	}
	entries, sparse := o.sparseEntries()
	if !sparse {
		return false
	}
	b := &base{Object: NewObject(o.eng, o.typ, o.shape)}
	b.shareCopies(o.contents)
	b.users.Add(1)
	o.overlay = (&overlay{base: b, byRow: newEditTree(), entries: entries}).retain()
	o.lock.Lock()
	defer o.lock.Unlock()
	o.dropCopies()
	return true
}

// sparseEntries returns the number of entries, and whether they are in compressed rows.
func (o *Object) sparseEntries() (n int, sparse bool) {
	o.lock.Lock()
	defer o.lock.Unlock()
	if a := o.stored(); a != nil && o.unreadable() == nil && o.shape.Rank == expr.MatrixRank {
		return a.N, a.Format == store.CSR
	}
	return 0, false
}

// fork returns a copy for a clone.
func (v *overlay) fork() *overlay {
	v.lock.Lock()
	defer v.lock.Unlock()
	twin := &overlay{base: v.base, byRow: v.byRow.Clone(), unpaired: v.unpaired, entries: v.entries}
	if v.byCol != nil {
		twin.byCol = v.byCol.Clone()
	}
	v.base.users.Add(1)
	return twin.retain()
}

func (v *overlay) symmetric(sh expr.Shape) bool {
	return v.unpaired == 0 && sh.Rows == sh.Cols && v.base.MarkedSymmetric()
}

// hostCopy returns the untransposed entries if they are on the host. The caller releases them.
func (c *contents) hostCopy() *store.Array {
	c.lock.Lock()
	defer c.lock.Unlock()
	if a := c.copies[onHost][asIs]; a != nil {
		return a.Share()
	}
	return nil
}

// onHost returns the base's entries, which the caller releases.
func (b *base) onHost(orientation int) (a *store.Array, err error) {
	if orientation == asIs && b.eng.usable() == nil {
		if a = b.hostCopy(); a != nil {
			return a, nil
		}
	}
	return a, b.access(onHost, func(s *scope) { a = s.read(b.Object, orientation, asStored).Share() })
}

func (b *base) has(a *store.Array, p expr.Position) bool {
	if p.Row >= b.shape.Rows || p.Col >= b.shape.Cols {
		return false
	}
	_, found := slotOf(a, p)
	return found
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func (v *overlay) add(log map[expr.Position]elem.Value) {
	v.dropPatches()
	a := v.base.hostCopy()
	defer a.Release()
	if a == nil {
		v.entries = store.Uncounted
	}
	if v.base.wantsColumns.Load() {
		v.tree(transposed)
	}
	pairs := v.base.MarkedSymmetric() && (v.unpaired > 0 || !isMirrored(log))
	for p, value := range log {
		e := edit{p, value}
		old, had := v.byRow.ReplaceOrInsert(e)
		if v.byCol != nil {
			v.byCol.ReplaceOrInsert(e.transposed())
		}
		if v.entries != store.Uncounted {
			v.entries += oneIf(value != "") - oneIf(old.value != "" || !had && v.base.has(a, p))
		}
		if pairs && p.Row != p.Col {
			mirror, has := v.byRow.Get(e.transposed())
			v.unpaired += oneIf(!has || mirror.value != value) - oneIf(has != had || mirror.value != old.value)
		}
	}
}

func isMirrored(log map[expr.Position]elem.Value) bool {
	for p, value := range log {
		if mirror, has := log[expr.Position{Row: p.Col, Col: p.Row}]; !has || mirror != value {
			return false
		}
	}
	return true
}

// tree returns the edits of the matrix or of its transpose.
func (v *overlay) tree(orientation int) *editTree {
	if orientation == asIs {
		return v.byRow
	}
	v.lock.Lock()
	defer v.lock.Unlock()
	if v.byCol == nil {
		v.base.wantsColumns.Store(true)
		v.byCol = newEditTree()
		v.byRow.Ascend(func(e edit) bool {
			v.byCol.ReplaceOrInsert(e.transposed())
			return true
		})
	}
	return v.byCol
}

func (v *overlay) count() (int, error) {
	v.lock.Lock()
	defer v.lock.Unlock()
	if v.entries == store.Uncounted {
		a, err := v.base.onHost(asIs)
		if err != nil {
			return 0, err
		}
		defer a.Release()
		v.entries = a.N
		v.byRow.Ascend(func(e edit) bool {
			v.entries += oneIf(e.value != "") - oneIf(v.base.has(a, e.Position))
			return true
		})
	}
	return v.entries, nil
}

// editsInRow appends those of one row, in order.
func editsInRow(edits []edit, tree *editTree, row int) []edit {
	tree.AscendRange(edit{Position: expr.Position{Row: row}}, edit{Position: expr.Position{Row: row + 1}}, func(e edit) bool {
		edits = append(edits, e)
		return true
	})
	return edits
}

// slotsOfRow returns the range of a row that a base's array may lack.
func slotsOfRow(a *store.Array, row int) (start, end int) {
	if stored, found := placeAmong(a.RowIDs, row); found && stored < a.Rows {
		return rowSlots(a, stored)
	}
	return 0, 0
}

// walkEdited yields the columns of a row with its edits applied. Each has a slot of a, or else a value.
func walkEdited(a *store.Array, row int, edits []edit, yield func(col, slot int, value elem.Value) bool) {
	indices := store.Slice[uint32](a.Indices)
	for slot, end := slotsOfRow(a, row); slot < end || len(edits) > 0; {
		col := expr.MaxDimension
		if slot < end {
			col = idAt(a.ColIDs, int(indices[slot]))
		}
		if len(edits) == 0 || col < edits[0].Col {
			if slot++; !yield(col, slot-1, "") {
				return
			}
			continue
		}
		e := edits[0]
		if edits, slot = edits[1:], slot+oneIf(col == e.Col); e.value != "" && !yield(e.Col, 0, e.value) {
			return
		}
	}
}

// grow reports whether it has given a sparse matrix larger dimensions, which takes only an overlay.
func (o *Object) grow(to expr.Shape) bool {
	if to.Rows < o.shape.Rows || to.Cols < o.shape.Cols || to.Validate() != nil || o.eng.usable() != nil {
		return false
	}
	o.editLock.Lock()
	defer o.editLock.Unlock()
	if !o.raiseOverlay() {
		return false
	}
	o.overlay.dropPatches()
	o.lock.Lock()
	defer o.lock.Unlock()
	o.reshape(to)
	o.edited()
	return true
}
