package cpu

// Pull computes w = A*u as one dot product for each row (SpMV). A is CSR or Full, and u, the mask
// and w are Bitmap or Full. The mask says which rows have a result. rowpass.go runs one of three
// kernels over the rows:
//   - early exit (pullfirst.go), if any one product of a row may stand for its sum;
//   - a fused loop from package typed, for the common semirings;
//   - the loops of a generated operator (pullinlined.go);
//   - otherwise, listing the products and running the operators on them in batches.
//
// A large matrix that is used again and again runs the last three by tiles instead (pulltiles.go).

import (
	"github.com/warpblas/warpblas/cpu/internal/job"
	"github.com/warpblas/warpblas/cpu/internal/raw"
	"github.com/warpblas/warpblas/cpu/internal/typed"
	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/opcode"
	"github.com/warpblas/warpblas/internal/core/operator"
	"github.com/warpblas/warpblas/internal/core/store"
)

func (h *host) Pull(c *backend.Call, p backend.VectorProduct) (_ *store.Array, err error) {
	j := job.Start(c, h.threads)
	defer j.Finish(&err)
	out := emptyLike(store.Full, 1, p.A.Rows, p.Add.Out, p.Uniform)
	if p.A.N == 0 {
		return publish(j, noEntries(j, out)), nil
	}
	t := newSemiring(&p.Products, p.A, p.U, p.VectorFirst)
	s := rowPass{a: p.A, mask: denseMaskOf(p.Mask), readsCols: true, mayMiss: true, merge: mergeBy(&t.add)}
	present := presentOf(p.U)
	if p.U.N == p.U.Cols {
		present = nil
	}
	// A minimum over column indices is the first one found, since they ascend, unless its type is
	// too narrow to hold them.
	lowestIndex := p.Multiply.Positional() && p.Add.Code == opcode.Min && t.size >= indexSize
	if t.anyProductSuffices() || lowestIndex {
		c.Note("pull with early exit")
		members := packFlags(j, present)
		s.newKernel = func() func(*typed.Rows, int) { return newFirstPuller(j, &t, p.A.N, members).firstProducts }
		s.run(j, &out)
		return publish(j, out), nil
	}
	form, values, fused := fusedVector(j, &t, p.U)
	inlined := !fused && present == nil && s.mask.allowsAll() && t.inlines()
	s.mayMiss = present != nil || !fused && !inlined
	switch byTiles := (tilePull{t, inlined, fused, form, values, present}); {
	case byTiles.run(j, &s, &out):
		c.Note("pull by tiles")
	case fused:
		c.Note("pull")
		u := typed.Vector{Values: values.Base, Present: present}
		if form != typed.Right {
			s.values = t.left
		}
		kernel := func(r *typed.Rows, _ int) { t.add.Pull(form, r, &u) }
		s.newKernel = func() func(*typed.Rows, int) { return kernel }
		s.run(j, &out)
	case inlined:
		c.Note("pull by generated loops")
		s.newKernel = func() func(*typed.Rows, int) { return newInlinedPuller(j, &t, p.U.Cols).sumRows }
		s.run(j, &out)
	default:
		c.Note("pull in batches")
		s.newKernel = func() func(*typed.Rows, int) { return newPuller(j, &t, present).allProducts }
		s.run(j, &out)
	}
	return publish(j, out), nil
}

// fusedVector returns the form of a fused kernel for t and the vector that it should read, or
// false if there is no such kernel. Casts, and multiplications by a constant, are applied to u
// beforehand: once for each element, not once for each product.
func fusedVector(j *job.Job, t *semiring, u *store.Array) (typed.Form, raw.Column, bool) {
	if !t.add.Fuses(typed.Right) || t.multiply.Positional() {
		return 0, raw.Column{}, false
	}
	form, node := t.form, leafNode(u)
	if t.right.constant != "" {
		node = constantNode(t.right.to, t.right.constant)
	} else if t.right.cast != nil {
		node = applyNode(operator.Cast(u.Type, t.right.to), node)
	}
	switch {
	case form == typed.Right:
	case form == typed.Left && t.left.constant != "":
		form, node = typed.Right, constantNode(t.left.to, t.left.constant)
	case form == typed.Left:
		return form, raw.Column{}, true
	case t.left.constant != "" && t.multiply.Builtin():
		args := [2]*backend.Node{node, node}
		args[raw.Bit(t.swapped)] = constantNode(t.left.to, t.left.constant)
		form, node = typed.Right, applyNode(t.multiply, args[:]...)
	case form == typed.Other:
		return 0, raw.Column{}, false
	}
	if node.Kind == backend.Leaf {
		return form, valuesOf(u), true
	}
	values := j.Column(u.Cols, node.Type.Size)
	writeSlots(j, backend.Formula{Root: node, Rows: 1, Cols: u.Cols}, values, nil, true)
	return form, values, true
}

func leafNode(a *store.Array) *backend.Node {
	return &backend.Node{Kind: backend.Leaf, Type: a.Type, Array: a}
}

func constantNode(t *elem.Type, v elem.Value) *backend.Node {
	return &backend.Node{Kind: backend.Constant, Type: t, Value: v}
}

func applyNode(op *operator.Op, args ...*backend.Node) *backend.Node {
	return &backend.Node{Kind: backend.Apply, Type: op.Out, Op: op, Args: args}
}

// puller lists the products of a Pull that has no fused kernel.
type puller struct {
	multiplier
	pairs pairList
	// present is u's, or nil if u is full.
	present []bool
}

func newPuller(j *job.Job, t *semiring, present []bool) *puller {
	return &puller{multiplier{semiring: *t, job: j}, newPairList(j, batchSize), present}
}

// allProducts sums the products of each row in batches.
func (w *puller) allProducts(r *typed.Rows, first int) {
	w.begin(r.Sums, 0, r.Len())
	l, ahead := &w.pairs, r.Prefetcher(w.right.stored, w.present)
	for i := raw.NextSet(r.Present, 0); i < r.Len(); i = raw.NextSet(r.Present, i+1) {
		found := false
		for p, end := r.Bounds(i); p < end; {
			n, stop := l.n, min(end, p+l.room())
			for ahead.Reading(p, stop); p < stop; p++ {
				col := r.Cols[p]
				l.Left[n], l.Right[n], l.Out[n] = first+p, int(col), i
				if w.present == nil {
					n++
				} else {
					n += raw.Bit(w.present[col])
				}
			}
			found, l.n = found || n > l.n, n
			if l.room() == 0 {
				if w.accumulate(r.Sums, l.take()); w.add.Settled(r.Sums, i) {
					break
				}
			}
		}
		r.Present[i] = found
	}
	w.accumulate(r.Sums, l.take())
}
