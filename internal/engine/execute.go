package engine

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/expr"
)

// Result is what a statement gives back, beside what it writes.
type Result struct {
	// Value is that of a Reduce, the bool of an Equal, or the pivot of an Advance.
	Value elem.Value
	// Empty says that a Reduce has met no entry, and so gives the identity.
	Empty bool
	// Indices and Values are those of a TopK, on the host, and are the caller's to keep.
	Indices, Values *store.Buffer
	// Objects are the tiles of a Split, row by row.
	Objects []*Object
	// Advanced is what an Advance has done, without the frontier.
	backend.Advanced
}

// Execute runs a statement on the engine of its objects. ctx may be nil.
func Execute(ctx context.Context, st expr.Statement) (result Result, err error) {
	if err = st.Err; err == nil {
		var e *Engine
		if st.Object != nil {
			e = st.Object.(*Object).eng
		}
		err = e.execute(ctx, &st, &result)
	}
	return result, expr.FailedIn(st.Name, err)
}

// execute plans st, chooses where it runs, and runs it there.
func (e *Engine) execute(ctx context.Context, st *expr.Statement, result *Result) error {
	if err := e.usable(); err != nil {
		return err
	}
	if ctx == nil {
		ctx = context.Background()
	}
	if e.executor != nil {
		var err error
		*result, err = e.executeSplit(ctx, *st)
		return err
	}
	return e.executePlanned(ctx, st, result, true)
}

// executeSplit takes a copy, so that the statements of other engines stay off the heap.
func (e *Engine) executeSplit(ctx context.Context, st expr.Statement) (result Result, err error) {
	if err := e.enter(); err != nil {
		return result, err
	}
	defer e.leave()
	err = e.executor.Execute(ctx, &st, &result)
	return result, err
}

func (e *Engine) executePlanned(ctx context.Context, st *expr.Statement, result *Result, mayDetour bool) error {
	p := plans.Get().(*plan)
	defer p.recycle()
	if err := p.make(ctx, st); err != nil {
		return err
	} else if mayDetour && p.takesDetour(st) {
		return e.executeByDetour(ctx, *st, result)
	}
	need, resident, err := e.survey(st, p)
	if err != nil {
		return err
	}
	where, reason, err := e.choosePlace(st, need.work, resident)
	if err != nil {
		return err
	}
	event, start := Event{Op: st.Name}, time.Time{}
	if e.trace != nil {
		start = time.Now()
	}
	moved, err := e.perform(ctx, where, need, func(s *scope) {
		s.follow(p)
		if *result = s.run(st); e.trace != nil {
			event.Where, event.Method = s.backend.Name(), strings.Join(s.call.Methods, ", ")
		}
	})
	if err == nil && e.trace != nil {
		event.Reason, event.Duration = cmp.Or(reason, moved), time.Since(start)
		e.trace(event)
	}
	return err
}

func (s *scope) run(st *expr.Statement) (result Result) {
	switch st.Verb {
	case expr.Set:
		s.set(st)
	case expr.Assign:
		s.assign(st)
	case expr.Reduce:
		total := s.reduceTerm(st.Source, st.Monoid)
		result.Value, result.Empty = cmp.Or(total, st.Monoid.Identity), total == ""
	case expr.Equal:
		result.Value = elem.ValueOf(s.equal(st.Op, st.Source, st.Other))
	case expr.Sort:
		s.sort(st)
	case expr.TopK:
		result.Indices, result.Values = s.topK(st.Source, st.K)
	case expr.Nearest:
		s.nearest(st)
	case expr.Split:
		result.Objects = s.split(st.Source, st.Heights, st.Widths)
	case expr.Advance:
		result = s.advance(st)
	case expr.Resize:
		s.resize(st.Source, st.Shape)
	}
	return result
}

// objectOf returns the object that a Stored term stands for, or nil if t is.
func objectOf(t *expr.Term) *Object {
	if t == nil {
		return nil
	}
	return t.Object.(*Object)
}
