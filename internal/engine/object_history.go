package engine

import (
	"maps"
	"slices"

	"github.com/warpblas/warpblas/internal/expr"
)

// change is a step in the history of a sparse matrix. Clones share their earlier steps.
type change struct {
	// before is the version that it started from, or 0 if nobody had asked for that.
	before    uint64
	positions []expr.Position
	earlier   *change
	// size counts the positions and the steps up to this one.
	size int
}

func (c *change) then(before uint64, positions []expr.Position) *change {
	next := &change{before, positions, c, len(positions) + 1}
	if c != nil {
		next.size += c.size
	}
	return next
}

// latest returns the steps that fit a size.
func (c *change) latest(size int) (kept *change) {
	var steps []*change
	for ; c != nil && len(c.positions) < size; c = c.earlier {
		steps, size = append(steps, c), size-len(c.positions)-1
	}
	for _, step := range slices.Backward(steps) {
		kept = kept.then(step.before, step.positions)
	}
	return kept
}

// record adds the log to a history of at most some size. editLock must be held.
func (o *Object) record(limit int) {
	o.lock.Lock()
	defer o.lock.Unlock()
	if len(o.edits) > limit {
		o.history = nil
	} else if o.editedFrom != 0 || o.history != nil {
		if o.history = o.history.then(o.editedFrom, slices.AppendSeq(make([]expr.Position, 0, len(o.edits)), maps.Keys(o.edits))); o.history.size > 2*limit {
			o.history = o.history.latest(limit)
		}
	}
	o.editedFrom = 0
}

// inherit gives a clone the history of its original. A version of that is one of the clone's past.
func (c *contents) inherit(from *contents) {
	version := from.Version()
	from.lock.Lock()
	defer from.lock.Unlock()
	c.history = from.history
	if from.editedFrom != 0 { // it has only grown
		c.history = c.history.then(from.editedFrom, nil)
	}
	c.history = c.history.then(version, nil)
}

// EditedSince returns the positions at which o may differ from a version, and whether it knows them.
func (o *Object) EditedSince(version uint64) (positions []expr.Position, known bool) {
	v, err := o.settle()
	v.release()
	o.lock.Lock()
	step, unchanged := o.history, version == o.version || version == o.editedFrom
	o.lock.Unlock()
	if version == 0 || err != nil || o.share != nil {
		return nil, false
	}
	for known = unchanged; !known && step != nil; step = step.earlier {
		positions, known = append(positions, step.positions...), step.before == version
	}
	if !known {
		return nil, false
	}
	return positions, true
}
