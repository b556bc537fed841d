package engine

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"reflect"

	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/operator"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/expr"
)

// checkable returns why op cannot be tried on the samples.
func checkable(eng *Engine, name string, op *operator.Op, samples ...[]elem.Value) error {
	err := cmp.Or(expr.CheckJoin(name, op), eng.usable())
	for k, values := range samples {
		if err == nil && (len(values) == 0 || op.In[k].Err != nil || op.Out.Err != nil) {
			err = expr.Errorf(expr.ErrArgument, "the samples must not be empty, nor the types hold pointers")
		}
	}
	return expr.FailedIn(name, err)
}

// CheckForms compares op's Go and CUDA forms on every combination of samples.
func CheckForms(eng *Engine, name string, op *operator.Op, samples ...[]elem.Value) error {
	if err := checkable(eng, name, op, samples...); err != nil {
		return err
	}
	switch eng = eng.Local(); {
	case op.CUDA == "":
		return expr.FailedIn(name, expr.Errorf(ErrFallback, "operator %q has no CUDA expression to compare", op.Name))
	case eng.device == nil:
		return expr.FailedIn(name, expr.Errorf(ErrFallback, "the engine has no device to run the CUDA form of %q on", op.Name))
	}
	cases := combinations(samples)
	return expr.FailedIn(name, eng.once(context.Background(), onDevice, func(s *scope) {
		args := make([]*node, op.Arity)
		for k := range args {
			var column []byte
			for _, values := range cases {
				column = append(column, values[k]...)
			}
			args[k] = s.leaf(s.bring(flatArray(op.In[k], store.Borrow(column)), onDevice), op.In[k])
		}
		results := store.Slice[byte](s.bring(s.mapFlat(len(cases), s.apply(op, args...)), onHost).Values)
		for k, values := range cases {
			got, want := elem.Value(results[k*op.Out.Size:][:op.Out.Size]), op.Eval(values...)
			if !alike(inspect(op.Out, got), inspect(op.Out, want)) {
				check(expr.Errorf(expr.ErrArgument, "%s%v is %v in Go and %v in CUDA",
					op.Name, showArguments(op, values), inspect(op.Out, want), inspect(op.Out, got)))
			}
		}
	}))
}

func combinations(samples [][]elem.Value) [][]elem.Value {
	if len(samples) == 0 {
		return [][]elem.Value{nil}
	}
	var all [][]elem.Value
	for _, rest := range combinations(samples[1:]) {
		for _, first := range samples[0] {
			all = append(all, append([]elem.Value{first}, rest...))
		}
	}
	return all
}

// CheckMonoid checks m's laws on the samples, and its two forms if it can.
func CheckMonoid(eng *Engine, m *operator.Monoid, samples []elem.Value) error {
	const name = "CheckMonoid"
	if err := checkable(eng, name, m.Op, samples); err != nil {
		return err
	}
	if err := brokenLaw(m, samples); err != nil || !eng.HasDevice() || m.CUDA == "" {
		return expr.FailedIn(name, err)
	}
	return CheckForms(eng, name, m.Op, samples, samples)
}

func brokenLaw(m *operator.Monoid, samples []elem.Value) (err error) {
	if m.IsAny() {
		return nil // any result is right
	}
	require := func(law string, got, want elem.Value, on ...elem.Value) {
		if err == nil && !alike(inspect(m.Out, got), inspect(m.Out, want)) {
			err = expr.Errorf(expr.ErrArgument, "%s %s: on %v it gives %v and not %v",
				m.Name, law, showArguments(m.Op, on), inspect(m.Out, got), inspect(m.Out, want))
		}
	}
	for _, x := range samples {
		require("has the wrong identity", m.Eval(m.Neutral, x), x, m.Neutral, x)
		if m.Terminal != "" {
			require("has the wrong terminal value", m.Eval(m.Terminal, x), m.Terminal, m.Terminal, x)
		}
		for _, y := range samples {
			require("is not commutative", m.Eval(x, y), m.Eval(y, x), x, y)
			for _, z := range samples {
				require("is not associative", m.Eval(m.Eval(x, y), z), m.Eval(x, m.Eval(y, z)), x, y, z)
			}
		}
	}
	return err
}

func inspect(t *elem.Type, v elem.Value) reflect.Value {
	return reflect.NewAt(t.Go, v.Aligned()).Elem()
}

func showArguments(op *operator.Op, values []elem.Value) string {
	text := ""
	for k, v := range values {
		text += fmt.Sprint(", ", inspect(op.In[min(k, op.Arity-1)], v))
	}
	return "(" + text[len(", "):] + ")"
}

// alike compares field by field, and floats to about half their precision, which
// forgives rounding and little else.
func alike(a, b reflect.Value) bool {
	switch {
	case a.CanFloat():
		return near(a.Float(), b.Float(), a.Type().Bits())
	case a.CanComplex():
		x, y, bits := a.Complex(), b.Complex(), a.Type().Bits()/2
		return near(real(x), real(y), bits) && near(imag(x), imag(y), bits)
	case a.Kind() == reflect.Struct:
		return allAlike(a.NumField(), a.Field, b.Field)
	case a.Kind() == reflect.Array:
		return allAlike(a.Len(), a.Index, b.Index)
	}
	return a.Equal(b)
}

func allAlike(n int, a, b func(int) reflect.Value) bool {
	for k := range n {
		if !alike(a(k), b(k)) {
			return false
		}
	}
	return true
}

func near(x, y float64, bits int) bool {
	const halfOfFloat64, halfOfFloat32 = 0x1p-26, 0x1p-12 // of their 53 and 24 bits
	tolerance := halfOfFloat64
	if bits == 32 {
		tolerance = halfOfFloat32
	}
	return x == y || math.IsNaN(x) && math.IsNaN(y) || math.Abs(x-y) <= tolerance*min(math.Abs(x), math.Abs(y))
}
