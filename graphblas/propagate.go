package graphblas

import (
	"cmp"
	"context"
	"math"

	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/operator"
	"github.com/warpblas/warpblas/internal/engine"
	"github.com/warpblas/warpblas/internal/expr"
	"github.com/warpblas/warpblas/semiring"
)

// PropagateOptions adjusts [Propagate].
type PropagateOptions[T any] struct {
	_ extensible
	// Update gives a vertex's new state from its old one and its offer. If it is nil, the semiring's monoid does.
	Update semiring.Binary[T, T, T]
	// Keep, if set, admits to the frontier only the entries that [Select] would keep with Bound.
	Keep  semiring.Indexed[T, T, bool]
	Bound T
	// Levels, if set, gets Level at the first frontier's vertices, and one more at each later one's. A vertex
	// that has a level takes no offer. Any other joins the frontier on an offer, even if its state stays the same.
	Levels *Vector[int32]
	Level  int32
	// BestFirst lets vertices wait in the frontier while those with better values go ahead, which spares most
	// repeated visits when a longer path may be better. It needs a state, into which the frontier is first joined, and the monoid
	// [semiring.Minimum] or [semiring.Maximum]. It excludes Update, Levels and MaxSteps. If a better value never makes
	// a worse offer, and Keep admits every value that is better than one it admits, the result is the same as without it.
	BestFirst bool
	// MaxSteps, if positive, ends the loop after so many steps.
	MaxSteps int
	// MaxVisits, if positive, ends the loop at the end of a step once vertices have sent their values about that many times.
	MaxVisits int
	// Progress, if set, is called between steps, some milliseconds apart at most while they are small. It is
	// told how many times a vertex has sent its value so far.
	Progress func(visits int)
}

// Propagate sends values along the edges of the square matrix a until the frontier is empty, and returns the
// number of steps. Each is
//
//	offers   = VxM(s, frontier, a)
//	state    = Update(state, offers), or the offer where the state has no entry
//	frontier = the entries of the state that have changed
//
// If state is nil, the offers are the next frontier. After MaxSteps or MaxVisits, another call goes on from the frontier that is left.
// a is read once, and must not change meanwhile.
//
// It gives what that loop of statements gives, but small steps cost far less: a GPU runs thousands in one launch, and
// the CPU runs them on one thread. Large steps are ordinary products. After an error the vectors hold the work of some steps.
func Propagate[T comparable, E any](ctx context.Context, state, frontier *Vector[T], s semiring.Semiring[T, E, T], a Expr[E], opts PropagateOptions[T]) (steps int, err error) {
	p := &propagation[T, E]{ctx: ctx, PropagateOptions: opts, state: state, frontier: frontier, semiring: s, a: a}
	if err := p.check(); err != nil {
		return 0, expr.FailedIn("Propagate", err)
	}
	p.offers, p.nearest = NewVector[T](frontier.Engine(), frontier.Len()), NewVector[T](frontier.Engine(), frontier.Len())
	defer p.offers.Free()
	defer p.nearest.Free()
	if !engine.ReadsInPlace(termOf(a)) {
		once := NewMatrix[E](frontier.Engine(), frontier.Len(), frontier.Len())
		defer once.Free()
		p.a, p.err = once, once.WithContext(ctx).Set(a)
	}
	p.run()
	return p.loop.Steps, p.err
}

// propagation is one call of Propagate. It keeps the first error, and skips every statement after it.
type propagation[T comparable, E any] struct {
	ctx context.Context
	PropagateOptions[T]
	state, frontier *Vector[T]
	semiring        semiring.Semiring[T, E, T]
	a               Expr[E]
	// nearest is the part of the frontier that a best-first step takes.
	offers, nearest *Vector[T]
	// claims says that any one offer settles a vertex.
	claims bool
	loop   expr.Loop
	err    error
}

// same takes two NaNs as equal, or they would go round a cycle for ever.
func same[T comparable]() semiring.BinaryDef[T, T, bool] {
	return semiring.NewBinary("same", func(x, y T) bool { return x == y || x != x && y != y }, "x == y || (x != x && y != y)")()
}

func (p *propagation[T, E]) check() error {
	switch {
	case p.frontier == nil:
		return expr.Errorf(ErrArgument, "the frontier is nil")
	case p.MaxSteps < 0:
		return expr.Errorf(ErrArgument, "MaxSteps is %d", p.MaxSteps)
	case p.MaxVisits < 0:
		return expr.Errorf(ErrArgument, "MaxVisits is %d", p.MaxVisits)
	case p.BestFirst && (p.Update != nil || p.Levels != nil || p.MaxSteps > 0):
		return expr.Errorf(ErrArgument, "BestFirst excludes Update, Levels and MaxSteps")
	case p.Update != nil && p.state == nil:
		return expr.Errorf(ErrArgument, "Update needs a state")
	}
	ring := semiringOf(p.semiring)
	p.loop.LoopRules = backend.LoopRules{Same: binaryOf(same[T]), Keep: indexedOf(p.Keep), Bound: elem.ValueOf(p.Bound), BestFirst: p.BestFirst}
	if p.loop.Update = ring.Add.Op; p.Update != nil {
		p.loop.Update = binaryOf(p.Update)
	}
	if err := p.smallSteps().Err; err != nil {
		return err
	}
	if p.claims = p.Levels != nil && p.Keep == nil && p.Update == nil && ring.Add.IsAny(); p.Update == nil {
		p.Update = p.semiring().Add().Op
	}
	return nil
}

func (p *propagation[T, E]) smallSteps() expr.Statement {
	return expr.NewAdvance(p.state.output(), p.Levels.output(), termOf(p.frontier), semiringOf(p.semiring), termOf(p.a), p.loop)
}

func (p *propagation[T, E]) run() {
	if p.BestFirst {
		p.set(p.state.Accum(p.Update), p.frontier)
		p.set(p.frontier.Where(Mask{}), Masked(p.state, p.frontier.Pattern()))
	}
	p.setLevels(0)
	// Counting the vertices that have a level spares the last product, in which none is left to reach.
	settled, mostSteps := 0, cmp.Or(p.MaxSteps, math.MaxInt)
	if p.Levels != nil {
		mostSteps = min(mostSteps, math.MaxInt32-int(p.Level))
		settled = p.count(p.Levels.object()) - p.count(p.frontier.object())
	}
	for size := p.count(p.frontier.object()); size > 0 && p.loop.Steps < mostSteps; size = p.count(p.frontier.object()) {
		if p.Levels != nil && settled+p.loop.Visits+size == p.frontier.Len() {
			p.frontier.Clear()
			p.record(backend.Advanced{Steps: 1, Visits: size})
			return
		}
		if p.loop.MostVisits = cmp.Or(p.MaxVisits, math.MaxInt) - p.loop.Visits; p.loop.MostVisits <= 0 {
			return
		}
		p.loop.MostSteps, p.loop.Level = mostSteps-p.loop.Steps, int(p.Level)+p.loop.Steps
		var done engine.Result
		if done, p.err = engine.Execute(p.ctx, p.smallSteps()); done.Steps > 0 {
			p.loop.Calm = 0
			p.record(done.Advanced)
			continue
		}
		if p.loop.Calm++; size > backend.MostFrontier {
			p.loop.Calm = 0
		}
		if p.BestFirst {
			size = p.bestStep(done.Value)
		} else {
			p.largeStep()
		}
		p.record(backend.Advanced{Steps: 1, Visits: size})
	}
	if p.err == nil && p.loop.Steps < cmp.Or(p.MaxSteps, math.MaxInt) && p.frontier.NVals() > 0 {
		p.err = expr.FailedIn("Propagate", expr.Errorf(ErrArgument, "the levels from %d on do not fit an int32", p.Level))
	}
}

// largeStep is one step as statements.
func (p *propagation[T, E]) largeStep() {
	product, unsettled := VxM(p.semiring, p.frontier, p.a), Mask{}
	if p.Levels != nil {
		unsettled = p.Levels.Pattern().Not()
	}
	if p.state == nil || p.claims {
		p.set(p.frontier.Where(unsettled).Replace(), p.kept(product))
		if p.state != nil {
			p.set(p.state.Where(p.frontier.Pattern()), p.frontier)
		}
	} else {
		p.set(p.offers.Where(unsettled).Replace(), product)
		next := Masked(EWiseAdd(p.Update, p.state, p.offers), p.offers.Pattern())
		if p.Levels == nil {
			next = Masked(next, NonZero(EWiseMult(same[T], next, p.state)).Not())
		}
		p.set(p.frontier.Where(Mask{}), p.kept(next))
		p.set(p.state.Accum(p.Update), p.offers)
	}
	p.setLevels(p.loop.Steps + 1)
}

// bestStep is largeStep for the vertices that are no worse than pivot, or all if there is none. It returns their number.
func (p *propagation[T, E]) bestStep(pivot elem.Value) (taken int) {
	comparisons := engine.ComparisonsOf(elem.Of[T]())
	compare := func(op *operator.Op, x, y Expr[T]) Expr[bool] {
		if expr.PrefersGreater(semiringOf(p.semiring).Add) {
			x, y = y, x
		}
		return expression[bool]{expr.NewElementWise(expr.EWiseMult, "Propagate", op, elem.Bool, termOf(x), termOf(y))}
	}
	from := p.frontier
	if limit := elem.As[T](pivot); pivot != "" && limit == limit { // not NaN, which is the worst of all
		from = p.nearest
		p.set(from.Where(Mask{}), Masked(p.frontier, NonZero(compare(comparisons.LessEqual, p.frontier, Const(limit)))))
	}
	taken = p.count(from.object())
	p.set(p.offers.Where(Mask{}), VxM(p.semiring, from, p.a))
	idle := EWiseMult(semiring.Or, compare(comparisons.LessEqual, p.state, p.offers), compare(comparisons.NotEqual, p.offers, p.offers))
	next := p.kept(Masked(p.offers, NonZero(idle).Not()))
	if from != p.frontier {
		next = EWiseAdd(semiring.Second, Masked(p.frontier, from.Pattern().Not()), next)
	}
	p.set(p.frontier.Where(Mask{}), next)
	p.set(p.state.Accum(p.Update), p.offers)
	return taken
}

func (p *propagation[T, E]) kept(e Expr[T]) Expr[T] {
	if p.Keep == nil {
		return e
	}
	return Select(p.Keep, e, p.Bound)
}

func (p *propagation[T, E]) setLevels(step int) {
	if p.Levels != nil && p.err == nil {
		p.err = p.Levels.Where(p.frontier.Pattern()).WithContext(p.ctx).Set(Const(p.Level + int32(step)))
	}
}

func (p *propagation[T, E]) record(done backend.Advanced) {
	if p.err != nil {
		return
	}
	p.loop.Steps, p.loop.Visits, p.loop.Paused = p.loop.Steps+done.Steps, p.loop.Visits+done.Visits, done.Paused
	if p.Progress != nil {
		p.Progress(p.loop.Visits)
	}
}

func (p *propagation[T, E]) set(dst Target[T], e Expr[T]) {
	if p.err == nil {
		p.err = dst.WithContext(p.ctx).Set(e)
	}
}

// count returns 0 after an error, which ends the loop.
func (p *propagation[T, E]) count(o *engine.Object) (n int) {
	if p.err == nil {
		n, p.err = o.Count()
		p.err = expr.FailedIn("Propagate", p.err)
	}
	return n
}
