// Package formula evaluates element-wise formulas a chunk of positions at a time.
// Each node fills a column of values and one of presence flags, so the cost of
// interpreting the tree is paid once a chunk and the columns stay in cache.
package formula

import (
	"sync"

	"github.com/warpblas/warpblas/cpu/internal/raw"
	"github.com/warpblas/warpblas/cpu/internal/typed"
	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/operator"
)

// Chunk is the most positions evaluated at once: a few columns of it fit the
// first-level cache.
const Chunk = 1024

// Result is a node's entries at the positions of the current chunk. It is valid
// until the next chunk, and must not be written.
type Result struct {
	// Values is unspecified where there is no entry, but may be read there.
	Values  raw.Column
	Present Presence
}

// step is a node of the formula, with scratch for its result.
type step struct {
	*backend.Node
	args [operator.MaxArity]int
	// needed is false if only the presence of entries matters.
	needed bool
	loop   operator.Func
	// origin is a leaf's bit in the domain's origins, if it has one.
	origin uint8
	// If the next chunk starts at the domain's slot resumeAt, such a leaf continues at its own
	// slot resumeSlot, without a search.
	resumeAt, resumeSlot int

	Result
	// chunk is the number of the chunk that Result is for.
	chunk int
	own   raw.Column
	flags []bool
}

// Evaluator evaluates one formula on one goroutine.
type Evaluator struct {
	positions
	origins *Origins
	steps   []step
	root    int
	chunk   int

	arena []uint64
	// spare has room for a chunk of the largest element in the formula.
	spare raw.Column
	// uniform, if set, repeats the value that a Uniform formula promises.
	uniform raw.Column

	allowed, fromOld, fromNew, both, missing [Chunk]bool
	places                                   [Chunk]int
	selected                                 [Chunk]uint32
}

var evaluators = sync.Pool{New: func() any { return new(Evaluator) }}

// Open prepares f for evaluation. values says whether the caller will read the results' values,
// or only their presence. origins may be nil.
func Open(f *backend.Formula, origins *Origins, values bool) *Evaluator {
	e := evaluators.Get().(*Evaluator)
	e.reset(f)
	e.chunk, e.origins = 0, origins
	e.root = e.include(f.Root, values && f.Uniform == "")
	e.layOut(min(Chunk, f.Slots()))
	if values && f.Uniform != "" {
		e.uniform.Fill(0, min(Chunk, f.Slots()), f.Uniform)
	} else {
		e.uniform = raw.Column{}
	}
	return e
}

// Close gives e up for reuse.
func (e *Evaluator) Close() {
	clear(e.steps)
	e.steps, e.domain, e.origins = e.steps[:0], nil, nil
	evaluators.Put(e)
}

// Evaluate returns the formula's entries at the domain's slots from lo to hi, at
// most Chunk of them. Calls must move forward through the domain.
func (e *Evaluator) Evaluate(lo, hi int) Result {
	e.moveTo(lo, hi)
	e.chunk++
	r := *e.result(e.root)
	if e.uniform.Base != nil {
		r.Values = e.uniform
	}
	return r
}

// Direct makes the next chunk's values arrive in z, if the root computes them. No leaf may read z.
func (e *Evaluator) Direct(z raw.Column) {
	if root := &e.steps[e.root]; root.needed && (root.Kind == backend.Apply || root.Kind == backend.Merge) {
		root.own = z
	}
}

// Selection returns the elements of a chunk at which p is true. It is valid until the next call.
func (e *Evaluator) Selection(p Presence) raw.Selection { return raw.SelectionOf(p, e.selected[:]) }

// Packed returns the values of r's entries without gaps, and their number.
func (e *Evaluator) Packed(r Result) (raw.Column, int) {
	switch {
	case r.Present.All():
		return r.Values, len(r.Present)
	case r.Present.None():
		return r.Values, 0
	}
	selection, packed := e.Selection(r.Present), raw.Column{Base: e.spare.Base, Size: r.Values.Size}
	return packed, selection.Compress(packed, r.Values)
}

// include adds a node and those below it, each once, and returns its step.
func (e *Evaluator) include(n *backend.Node, needed bool) int {
	at := 0
	for at < len(e.steps) && e.steps[at].Node != n {
		at++
	}
	if at == len(e.steps) {
		e.steps = append(e.steps, step{Node: n})
	} else if e.steps[at].needed || !needed {
		return at
	}
	e.steps[at].needed = needed
	if n.Kind == backend.Leaf {
		e.steps[at].origin = e.origins.bitOf(n.Array)
	}
	if needed && n.Op != nil {
		e.steps[at].loop = typed.Loop(n.Op)
	}
	for k, arg := range n.Args {
		below := e.include(arg, readsArg(n, k, needed))
		e.steps[at].args[k] = below
	}
	return at
}

// readsArg reports whether a node needs the values of its k-th argument.
func readsArg(n *backend.Node, k int, needed bool) bool {
	switch n.Kind {
	case backend.At, backend.Find:
		return true
	case backend.Exists:
		return false
	case backend.Apply:
		return needed && n.Op.Reads(k)
	case backend.Filter:
		return needed || k == 1
	case backend.Write:
		return needed || k == 2
	default:
		return needed
	}
}

// layOut gives each step its columns, and fills those that never change.
func (e *Evaluator) layOut(width int) {
	words := func(size int) int { return (width*size + 7) / 8 }
	total, largest := 0, 1
	for k := range e.steps {
		s := &e.steps[k]
		total += words(s.Type.Size) + words(1)
		largest = max(largest, s.Type.Size)
		if s.Op != nil {
			for _, t := range s.Op.In[:s.Op.Arity] {
				largest = max(largest, t.Size)
			}
		}
	}
	if total += 2 * words(largest); total > len(e.arena) {
		e.arena = make([]uint64, 2*total)
	}
	free := e.arena
	take := func(size int) raw.Column {
		c := raw.Column{Base: raw.Start(free), Size: size}
		free = free[words(size):]
		return c
	}
	e.spare, e.uniform = take(largest), take(e.steps[e.root].Type.Size)
	for k := range e.steps {
		s := &e.steps[k]
		s.own, s.flags = take(s.Type.Size), raw.Run[bool](take(1).Base, width)
		switch {
		case !s.needed:
		case s.Kind == backend.Constant:
			s.own.Fill(0, width, s.Value)
		case s.Kind != backend.Find && s.Array != nil && s.Array.Uniform != "":
			s.own.Fill(0, width, s.Array.Uniform)
		}
	}
}
