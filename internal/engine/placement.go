package engine

import (
	"fmt"

	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/expr"
)

// survey merges the pending edits of a statement's objects, and estimates the entries that it
// touches. resident says that some object is on the device only.
func (e *Engine) survey(st *expr.Statement, p *plan) (need workload, resident bool, err error) {
	need.name = st.Name
	for k := range p.steps {
		t := p.steps[k].term
		if length := max(t.Shape.Rows, t.Shape.Cols); length <= store.MaxDim {
			need.work = max(need.work, length)
		}
		switch t.Kind {
		case expr.Build:
			need.work += t.Tuples.Values.N
		case expr.Stored:
			o := objectOf(t)
			if err := o.Suits(e, o.shape); err != nil {
				return need, false, err
			}
			if err := o.mergeEdits(); err != nil {
				return need, false, err
			}
			slots, onDeviceOnly := o.footprint()
			need.work, resident = need.work+slots*min(p.steps[k].uses, mostUsesCounted), resident || onDeviceOnly
			p.objects = append(p.objects, o)
		}
	}
	need.objects = p.objects
	return need, resident, nil
}

// choosePlace decides where a statement runs. The reason is set if a device is passed over.
func (e *Engine) choosePlace(st *expr.Statement, work int, resident bool) (where place, reason string, err error) {
	switch {
	case e.device == nil && !e.noFallback:
		return onHost, "", nil
	case e.device == nil:
		reason = "the engine has no device"
	case st.HostOnly != nil:
		reason = fmt.Sprintf("operator %q has no CUDA expression", st.HostOnly.Name)
	case e.noFallback || resident || work >= smallWork:
		return onDevice, "", nil
	default:
		reason = "small, and its operands are on the host"
	}
	if e.noFallback {
		return onHost, "", expr.Errorf(ErrFallback, "%s", reason)
	}
	return onHost, reason, nil
}
