package engine

import (
	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/expr"
)

// vectorProduct computes MxV or VxM. Both are w = A u here, with A transposed for VxM.
func (s *scope) vectorProduct(f factors, mask *maskValue) *store.Array {
	matrix, vector, vectorFirst := f.left, f.right, f.left.Shape.Rank == expr.VectorRank
	sh := matrix.Shape
	if vectorFirst {
		matrix, vector, sh = f.right, f.left, f.right.Shape.Transposed()
	}
	a, u := s.unconverted(matrix), s.vectorOperand(vector)
	if vectorFirst {
		a = a.transposed()
	}
	stored := a.inAnyFormat(s)
	if stored == nil || u == nil {
		return nil
	}
	// Of a matrix that is nearly full, only the columns that a sparse vector meets are copied and read.
	fewColumns := stored.Dense() && stored.Values != nil && s.count(u) > 0 && u.N < sh.Cols/pushRatio && s.count(stored) > stored.Slots()/2
	// Those are listed on the host, and a device reads a small matrix sooner than it sends the list.
	const smallOnDevice = 1 << 16
	fewColumns = fewColumns && (s.place == onHost || stored.Slots() > smallOnDevice)
	if !fewColumns {
		a = a.byRows(s)
		if stored = a.asStored(s); stored == nil {
			return nil
		}
	}
	x, result := axesOf(stored), expr.VectorShape(sh.Rows)
	if a.flip == transposed {
		x = axes{x.cols, x.rows}
	}
	if f.ring.Multiply.Positional() && (x.cols != nil || fewColumns) {
		return s.vectorProduct(f.withIndexAsValue(), mask)
	}
	// A pull passes every row of the result, so a nearly empty matrix is pushed through, unless the result must repeat.
	mustPush := a.flip == transposed && !stored.Dense() && stored.N < lengthOf(x.rows, sh.Rows)/denseRatio && s.count(u) < sh.Cols
	// The vector takes the matrix's numbering, so that the matrix keeps its plans.
	if u = s.renumber(u, vector.Shape, axes{cols: x.cols}); u == nil {
		return nil
	}
	// For a few rows, a push from a smaller vector may still cost less, and a transpose more.
	mustPull := stored.Dense() || s.count(u) > u.Cols/pushRatio
	rows := s.fewRows(mask, lengthOf(x.rows, sh.Rows))
	if rows < sh.Rows && !mustPush && (mustPull && !fewColumns || a.flip == asIs && (mustPull || rows < u.N)) {
		x.rows = s.allowedIndices(mask, result)
		if a.flip == transposed {
			stored = a.get(s, asIs)
		}
		if stored = s.onlyRows(stored, sh, x.rows); stored == nil {
			return nil
		}
		a, mustPull = operand{array: stored}, true
	}
	if fewColumns {
		u = s.sorted(s.sparse(u, expr.VectorRank))
		picked := [...]expr.IndexSet{expr.EveryIndex(lengthOf(x.rows, sh.Rows)), listOf(s.usedIndices(u))}
		if stored = s.byRows(s.extract(stored, picked[a.flip], picked[1-a.flip])); stored == nil {
			return nil
		}
		a, u = operand{array: stored, flip: a.flip}, s.valuesOf(u)
	}
	p := backend.VectorProduct{Products: productsOf(f.ring, stored, u), U: u, VectorFirst: vectorFirst}
	if vectorFirst {
		p.Products = productsOf(f.ring, u, stored)
	}
	if x.rows != nil {
		mask = nil
	}
	way := f.way
	if mustPush {
		way = expr.Pushing
	} else if mustPull && (way == expr.Cheaper || stored.Dense()) {
		way = expr.Pulling
	}
	return s.vectorOn(x.rows, s.pushOrPull(p, a, way, mask, result), result)
}

// pushOrPull fills in p's matrix and mask for a direction, and runs it.
func (s *scope) pushOrPull(p backend.VectorProduct, a operand, way expr.Direction, mask *maskValue, result expr.Shape) *store.Array {
	if s.count(p.U) == 0 {
		return nil
	}
	pull := way == expr.Pulling || way == expr.Cheaper && p.U.N > p.U.Cols/pushRatio
	if !pull {
		p.A = a.get(s, transposed)
		if p.Fanout, pull = s.pushCost(p, mask); p.Fanout == 0 {
			return nil
		}
		pull = pull && way != expr.Pushing
	}
	var w *store.Array
	p.Mask = s.fusedMask(mask, result, pull)
	if pull {
		s.call.Note("pull")
		p.A, p.U = a.get(s, asIs), s.dense(p.U)
		w = s.result(s.backend.Pull(&s.call, p))
	} else {
		s.call.Note("push")
		p.U = s.sparse(p.U, expr.VectorRank)
		p.Products = productsFor(p.Products, min(p.U.N, p.Fanout))
		w = s.result(s.backend.Push(&s.call, p))
	}
	if p.Mask.Array != nil {
		mask.applied = w
	}
	return w
}

// pushCost returns a bound on the entries that pushing along p.A would touch, and
// whether pulling is cheaper.
func (s *scope) pushCost(p backend.VectorProduct, mask *maskValue) (fanout int, pull bool) {
	breakEven := p.A.N / pushRatio
	if mask.varies() {
		if p.Add.IsAny() || p.Add.Terminal != "" {
			breakEven = p.A.N / earlyExitRatio
		}
		if m := mask.stored(); m.Array != nil && !m.Complement && m.Array.N != store.Uncounted {
			// A pull scans the mask, and reads only the rows that it allows.
			breakEven = min(breakEven, p.A.Cols/pushRatio+m.Array.N*(p.A.N/p.A.Cols+1))
		}
	}
	longest := must(s.backend.LongestRow(&s.call, p.A))
	fanout = p.U.N * longest
	if fanout > breakEven || longest > evenRow && fanout > smallWork {
		fanout = must(s.backend.Fanout(&s.call, p.A, p.U))
	}
	return fanout, fanout > breakEven
}

// fusedMask returns the mask for the kernel, if any. A push takes only one that is
// dense already, since making it so would cost more than a small push does.
func (s *scope) fusedMask(mask *maskValue, sh expr.Shape, pull bool) backend.Mask {
	if !mask.varies() || sh.Cols > store.MaxDim {
		return backend.Mask{}
	}
	m := mask.stored()
	if m.Array == nil && pull {
		m.Array = s.selection(mask, sh)
	}
	if m.Array == nil || m.Array.ColIDs != nil || !pull && !m.Array.Dense() {
		return backend.Mask{}
	}
	if !m.Valued && !m.Array.Dense() {
		m.Array = s.patternOf(m.Array)
	}
	m.Array = s.dense(m.Array)
	return m
}
