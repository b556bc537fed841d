package crosscheck

import (
	"errors"
	"fmt"

	gb "github.com/warpblas/warpblas/graphblas"
)

// Session holds the matrices and vectors that stand for objects on one engine.
type Session struct {
	engine *gb.Engine
	live   map[*Object]Live
	made   []Live
}

// NewSession returns a session that has no objects yet.
func NewSession(e *gb.Engine) *Session { return &Session{engine: e, live: map[*Object]Live{}} }

// Close frees all that the session has made.
func (s *Session) Close() {
	for _, live := range s.made {
		live.Free()
	}
}

// Live returns the matrix or vector for o, which it makes on first use.
func (s *Session) Live(o *Object) (Live, error) {
	if s.live[o] == nil {
		live, err := o.Type.create(s, o)
		if err != nil {
			return nil, fmt.Errorf("making %v: %w", o, err)
		}
		s.live[o] = live
	}
	return s.live[o], nil
}

// Adopt makes live stand for o.
func (s *Session) Adopt(o *Object, live Live) { s.live[o] = s.keep(live) }

func (s *Session) keep(live Live) Live {
	s.made = append(s.made, live)
	return live
}

// Run runs a statement, and moves its destination's Want on. It reads no result, and
// so leaves the engine's lazy work undone.
func (s *Session) Run(st *Statement) error {
	dest, err := s.Live(st.Dest)
	if err != nil {
		return err
	}
	mask, maskErr := s.mask(st.Mask)
	e, err := s.express(st.Term)
	if err := errors.Join(maskErr, err); err != nil {
		return err
	}
	if err := dest.write(st, mask, e); err != nil {
		return err
	}
	st.Dest.Want = st.Want
	return nil
}

// Check compares o with what it should hold. If they agree, the values found replace
// the claims, so that later statements start from certainties.
func (s *Session) Check(o *Object) error {
	live, err := s.Live(o)
	if err != nil {
		return err
	}
	got, err := live.Read()
	if err == nil {
		err = Compare(o.Want, got)
	}
	if n := live.NVals(); err == nil && n != len(got.Entries) {
		err = fmt.Errorf("NVals is %d, and there are %d entries", n, len(got.Entries))
	}
	if err != nil {
		return fmt.Errorf("%v: %w", o, err)
	}
	o.Want = got
	return nil
}

func (s *Session) mask(m *Mask) (gb.Mask, error) {
	if m == nil {
		return gb.Mask{}, nil
	}
	e, err := s.express(m.Term)
	if err != nil {
		return gb.Mask{}, err
	}
	mask := m.Term.Type.mask(e, m.Valued)
	if m.Complement {
		mask = mask.Not()
	}
	return mask, nil
}

// express returns the gb.Expr for t. It runs the operations that are functions.
func (s *Session) express(t *Term) (any, error) {
	if t.Object != nil {
		live, err := s.Live(t.Object)
		if err != nil {
			return nil, err
		}
		return live.Expr(), nil
	}
	args := make([]any, len(t.Args))
	for k, arg := range t.Args {
		var err error
		if args[k], err = s.express(arg); err != nil {
			return nil, err
		}
	}
	switch t.Op {
	case "RowMeans", "ColMeans", "ArgMinRows", "ArgMaxRows", "Sort", "SortOrder", "TopK", "TopKRows":
		return t.Args[0].Type.ordered.express(s, t, args[0])
	case "ModeRows":
		var opts gb.ModeOptions
		if len(args) > 2 {
			opts.RowScale, opts.LabelCost = args[2].(gb.Expr[float64]), args[3].(gb.Expr[float64])
		}
		return gb.ModeRows(args[0].(gb.Expr[int]), args[1].(gb.Expr[int]), opts), nil
	case "RowsOf", "ColsOf":
		return t.Args[0].Type.express(s, t, args)
	case "Build", "Assemble":
		return t.Type.express(s, t, args)
	}
	if t.Operator != nil {
		return t.Operator.express(t, args), nil
	}
	return t.Type.express(s, t, args)
}

func indicesOf(all []Indices) (converted []gb.Indices) {
	for _, s := range all {
		var x gb.Indices
		switch s.Kind {
		case "All":
			x = gb.All()
		case "Range":
			x = gb.Range(s.Start, s.Start+s.Count)
		case "Stride":
			x = gb.Stride(s.Start, s.Start+s.Count*s.Step, s.Step)
		case "List":
			x = gb.List(s.List...)
		case "Index":
			x = gb.Index(s.Start)
		}
		converted = append(converted, x)
	}
	return converted
}
