package expr

import (
	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/opcode"
	"github.com/warpblas/warpblas/internal/core/operator"
)

// Loop is the rules of a loop over a frontier, and what it has done so far.
type Loop struct {
	backend.LoopRules
	// Steps and Visits count all. Calm counts the small steps that have come last, one by one.
	Steps, Visits, Calm int
	// Paused says that the last steps were those of a back end that paused.
	Paused bool
}

// PrefersGreater reports whether the best-first order under m descends.
func PrefersGreater(m *operator.Monoid) bool { return m.Code == opcode.Max }

// NewAdvance returns the small steps of a loop. state and levels may be nil.
func NewAdvance(state, levels, frontier *Term, ring operator.Semiring, a *Term, loop Loop) Statement {
	s := newStatement(Advance, "Propagate", frontier, a)
	s.Monoid, s.Op, s.Details = ring.Add, ring.Multiply, &Details{Loop: loop}
	s.inherit(NewProduct(s.Name, ring, frontier.Type, frontier, a, VectorRank, MatrixRank))
	if s.Err == nil && a.Shape.Rows != a.Shape.Cols {
		s.fail(Errorf(ErrShape, "%v is not square", a.Shape))
	}
	s.writes(state, levels, frontier.Shape)
	if frontier == state || frontier == levels {
		s.fail(Errorf(ErrArgument, "the frontier is the same vector as the state or the levels"))
	}
	s.joinsWith(loop.Update)
	if loop.Keep != nil {
		s.uses(loop.Keep)
	}
	if s.Err != nil || !loop.BestFirst {
		return s
	}
	switch code := ring.Add.Code; {
	case code != opcode.Min && code != opcode.Max:
		s.fail(Errorf(ErrArgument, "BestFirst needs the monoid Minimum or Maximum, not %s", ring.Add.Name))
	case state == nil:
		s.fail(Errorf(ErrArgument, "BestFirst needs a state"))
	}
	return s
}
