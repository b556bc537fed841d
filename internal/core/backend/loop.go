package backend

import (
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/operator"
	"github.com/warpblas/warpblas/internal/core/store"
)

// Loop is the input of Advance. A step pushes the frontier along A, and so makes offers to the vertices that have
// no level. It updates their states. Those that change, or with Levels all, are the next frontier if Keep holds.
type Loop struct {
	Products
	// A is a square CSR. Frontier is a List in any order, which stores values unless the Products are Uniform.
	A, Frontier *store.Array
	// State and Levels may be nil. They are dense, store their values and are written in place. Levels is a
	// Bitmap of int32, in which the frontier has its level already. With Uniform products there is no State and no Keep.
	State, Levels *store.Array
	LoopRules
}

// LoopRules is the part of a Loop that refers to no array.
type LoopRules struct {
	// Update gives a state from the old one and an offer. Same tells whether that is no change.
	Update, Same *operator.Op
	// Keep, if set, is an indexed operator that takes Bound.
	Keep  *operator.Op
	Bound elem.Value
	// Level is that of the frontier.
	Level int
	// BestFirst lets vertices wait in the frontier while better ones go ahead. The monoid is then the built-in minimum or maximum
	// and also the Update, there are no Levels, and the frontier's values are those of the State.
	BestFirst bool
	// MostSteps and MostVisits are positive. The last step may pass MostVisits.
	MostSteps, MostVisits int
}

// Claims reports whether the first offer to reach a vertex settles it, and becomes its state.
func (l *Loop) Claims() bool {
	return l.Levels != nil && l.Keep == nil && (l.Uniform != "" || l.Add.IsAny() && l.Update == l.Add.Op)
}

// Filters reports whether a partial product that would not change a state may be dropped at once.
func (l *Loop) Filters() bool {
	return l.State != nil && l.Levels == nil && l.Update == l.Add.Op && l.Add.Idempotent() && !l.Add.IsAny()
}

// MostFrontier vertices are few enough for a step of Advance. No sum then has too many terms for single precision.
const MostFrontier = 1 << 16

// IsLarge reports whether so many vertices are better left to Push and Pull, after so many more visits. A best-first
// search takes only a few of them at a time, unless they multiply as they do in a graph of small diameter.
func (l *LoopRules) IsLarge(vertices, visits int) bool {
	return vertices > MostFrontier && (!l.BestFirst || vertices > 2*visits)
}

// Advanced is the outcome of Advance.
type Advanced struct {
	// Frontier is what is left, as a List in any order. The caller releases it.
	Frontier *store.Array
	// Visits counts the vertices that have been pushed from.
	Steps, Visits int
	// Paused says that the frontier is still small, and the loop ended only to let the caller check on it.
	Paused bool
}
