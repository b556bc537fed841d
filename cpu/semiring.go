package cpu

// The values of every multiplication. The kernels that walk patterns only list slots: for each
// product, one of each operand and one of the result. This file loads those operands, multiplies
// them and accumulates the products, with a fused loop if package typed has one.

import (
	"unsafe"

	"github.com/warpblas/warpblas/cpu/internal/job"
	"github.com/warpblas/warpblas/cpu/internal/raw"
	"github.com/warpblas/warpblas/cpu/internal/typed"
	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/operator"
	"github.com/warpblas/warpblas/internal/core/store"
)

// batchSize is the number of products formed at once. Their slots and operands fit
// the first-level cache.
const batchSize = 512

var (
	eachSlot   = func() (slots [batchSize]int) { raw.Iota(slots[:], 0); return slots }()
	valueOfOne = func() map[*elem.Type]elem.Value {
		ones := map[*elem.Type]elem.Value{}
		for _, t := range []*elem.Type{elem.Bool, elem.Int32, elem.Int64, elem.Uint32, elem.Uint64, elem.Float32, elem.Float64} {
			ones[t] = operator.Cast(elem.Bool, t).Eval(valueTrue)
		}
		return ones
	}()
)

// operand supplies one factor of each product, by slot, as a value of type to. That is constant
// if set, or else the stored value, or if there are none the slot's own number. cast, if set,
// converts it.
type operand struct {
	to       *elem.Type
	constant elem.Value
	stored   raw.Column
	cast     operator.Func
}

func operandOf(a *store.Array, to *elem.Type) operand {
	switch {
	case a.Values != nil:
		return storedOperand(valuesOf(a), a.Type, to)
	case a.Type != to:
		return operand{to: to, constant: operator.Cast(a.Type, to).Eval(a.Uniform)}
	}
	return operand{to: to, constant: a.Uniform}
}

func storedOperand(values raw.Column, from, to *elem.Type) operand {
	o := operand{to: to, stored: values}
	if from != to {
		o.cast = typed.Loop(operator.Cast(from, to))
	}
	return o
}

// direct reports whether the operand's stored values can be used as they are.
func (o *operand) direct() bool { return o.stored.Size > 0 && o.cast == nil }

// semiring is a semiring bound to its two operands, and simplified to read only what it needs.
// left and right are in the kernel's order, which need not be multiply's.
type semiring struct {
	add         typed.Monoid
	multiply    *operator.Op
	left, right operand
	// swapped says that right is multiply's first argument.
	swapped bool
	form    typed.Form
	// size is the bytes of each result, or zero if only the pattern is computed.
	size int
}

// newSemiring binds p's semiring to left and right. For a positional multiply, the inner index is
// the column of the left entry or, if left is dense, the right slot.
func newSemiring(p *backend.Products, left, right *store.Array, swapped bool) semiring {
	t := semiring{add: typed.MonoidOf(p.Add), multiply: p.Multiply, swapped: swapped, form: typed.Left}
	out := p.Add.Out
	if p.Uniform != "" {
		t.left = operand{to: out, constant: p.Uniform}
		return t
	}
	t.size = out.Size
	switch {
	case !p.Multiply.Positional():
		t.bind(left, right)
	case left.Dense():
		t.form, t.right = typed.Right, storedOperand(raw.Column{}, elem.Int64, out)
	default:
		t.left = storedOperand(column(left.Indices, indexSize), elem.Uint32, out)
	}
	return t
}

// bind sets the operands and the form, and drops a multiplication of constants or by one.
func (t *semiring) bind(left, right *store.Array) {
	op, first := t.multiply, raw.Bit(t.swapped)
	read := func(a *store.Array, arg int) operand {
		if !op.Reads(arg) {
			return operand{to: op.In[arg]}
		}
		return operandOf(a, op.In[arg])
	}
	t.left, t.right, t.form = read(left, first), read(right, 1-first), typed.FormOf(op)
	one := valueOfOne[op.Out]
	switch {
	case t.form == typed.Left || t.form == typed.Right:
		if t.swapped {
			t.form = typed.Left + typed.Right - t.form
		}
	case t.left.stored.Size == 0 && t.right.stored.Size == 0:
		var args [2]elem.Value
		args[first], args[1-first] = t.left.orZero(), t.right.orZero()
		t.form, t.left = typed.Left, operand{to: op.Out, constant: op.Eval(args[:]...)}
	case t.form == typed.Times && one != "" && t.left.constant == one:
		t.form = typed.Right
	case t.form == typed.Times && one != "" && t.right.constant == one:
		t.form = typed.Left
	}
	if t.form == typed.Right && t.right.constant != "" {
		t.form, t.left = typed.Left, t.right
	}
}

func (o *operand) orZero() elem.Value {
	if o.constant == "" {
		return o.to.Zero()
	}
	return o.constant
}

// constant returns the value of every product, if they are all equal.
func (t *semiring) constant() elem.Value {
	if t.form == typed.Left {
		return t.left.constant
	}
	return ""
}

// anyProductSuffices reports whether any one product may stand for a whole sum.
func (t *semiring) anyProductSuffices() bool {
	return t.size == 0 || t.add.IsAny() || t.constant() != "" && t.add.Idempotent()
}

// begin sets n sums, from z[lo] on, to the monoid's identity. If it has none they are cleared
// anyway, since writing in order brings them into cache faster than the scattered writes that
// follow.
func (t *semiring) begin(z raw.Column, lo, n int) {
	if t.add.Neutral != "" {
		z.Fill(lo, n, t.add.Neutral)
	} else {
		z.Clear(lo, n)
	}
}

// multiplier computes the products of listed slots on one goroutine.
type multiplier struct {
	semiring
	job *job.Job
	// These are scratch for a batch, allocated when first needed.
	x, y, results              raw.Column
	unconverted, leftConverted []byte
}

// accumulate adds products to the sums in z, which begin has readied.
func (m *multiplier) accumulate(z raw.Column, p typed.Pairs) {
	for lo := 0; lo < len(p.Out) && m.size > 0; lo += batchSize {
		hi := min(lo+batchSize, len(p.Out))
		batch := typed.Pairs{Left: p.Left[lo:hi], Right: p.Right[lo:hi], Out: p.Out[lo:hi]}
		switch {
		case m.add.Fuses(m.form):
			var x, y unsafe.Pointer
			if m.form != typed.Right {
				x, batch.Left = m.locate(&m.left, &m.x, batch.Left)
			}
			if m.form != typed.Left {
				y, batch.Right = m.locate(&m.right, &m.y, batch.Right)
			}
			m.add.Accumulate(m.form, z.Base, x, y, batch)
		case m.add.Fuses(typed.Left):
			products := m.products(batch.Left, batch.Right)
			batch.Left = eachSlot[:hi-lo]
			m.add.Accumulate(typed.Left, z.Base, products.Base, nil, batch)
		default:
			m.job.Check()
			m.add.Collect(z, m.products(batch.Left, batch.Right), batch.Out)
		}
	}
}

// products returns the products of at most batchSize pairs of slots.
func (m *multiplier) products(left, right []int) raw.Column {
	switch m.form {
	case typed.Left:
		return m.fetch(&m.left, &m.x, left)
	case typed.Right:
		return m.fetch(&m.right, &m.y, right)
	default:
		return m.apply(m.fetch(&m.left, &m.x, left), m.fetch(&m.right, &m.y, right), len(left))
	}
}

// apply multiplies n values of the left operand by as many of the right.
func (m *multiplier) apply(left, right raw.Column, n int) raw.Column {
	if m.results.Base == nil {
		m.results = m.job.Column(batchSize, m.size)
	}
	m.job.Check() // a user's operator may be slow
	var args operator.Args
	first := raw.Bit(m.swapped)
	args[first], args[1-first] = left.Base, right.Base
	typed.Loop(m.multiply).Loop(m.results.Base, args, nil, n)
	return m.results
}

// locate returns an array and the indices in it of an operand's values at some slots. It copies
// them to room only if they cannot be read in place.
func (m *multiplier) locate(o *operand, room *raw.Column, slots []int) (unsafe.Pointer, []int) {
	if o.direct() {
		return o.stored.Base, slots
	}
	return m.fetch(o, room, slots).Base, eachSlot[:len(slots)]
}

// fetch gathers an operand's values at some slots, and converts them.
func (m *multiplier) fetch(o *operand, room *raw.Column, slots []int) raw.Column {
	if room.Base == nil {
		m.makeRoom(o, room)
	}
	if o.constant != "" {
		return *room
	}
	values := raw.ColumnOf(slots)
	if o.stored.Size > 0 {
		values = *room
		if o.cast != nil {
			values = m.roomToConvert(o)
		}
		raw.Gather(values, o.stored, slots)
	}
	if o.cast == nil {
		return values
	}
	o.cast.Loop(room.Base, operator.Args{values.Base}, nil, len(slots))
	return *room
}

// makeRoom allocates a batch of an operand's values, and fills in a constant.
func (m *multiplier) makeRoom(o *operand, room *raw.Column) {
	*room = m.job.Column(batchSize, o.to.Size)
	if o.constant != "" {
		room.Fill(0, batchSize, o.constant)
	}
}

// roomToConvert returns scratch for a batch of an operand's values as they are stored.
func (m *multiplier) roomToConvert(o *operand) raw.Column {
	m.unconverted = job.Grow(m.job, m.unconverted, batchSize*o.stored.Size)
	return raw.Column{Base: raw.Start(m.unconverted), Size: o.stored.Size}
}

// pairList is a list of products that a kernel is filling.
type pairList struct {
	typed.Pairs
	n int
}

func newPairList(j *job.Job, room int) pairList {
	slots := job.Slice[int](j, 3*room)
	return pairList{Pairs: typed.Pairs{Left: slots[:room], Right: slots[room : 2*room], Out: slots[2*room:]}}
}

func (l *pairList) room() int { return len(l.Out) - l.n }

func (l *pairList) add(left, right, out int) {
	l.Left[l.n], l.Right[l.n], l.Out[l.n] = left, right, out
	l.n++
}

// take returns the products listed and empties the list.
func (l *pairList) take() typed.Pairs {
	n := l.n
	l.n = 0
	return typed.Pairs{Left: l.Left[:n], Right: l.Right[:n], Out: l.Out[:n]}
}
