package launch

import (
	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/operator"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/semiring"
)

type mapKey struct {
	formulaKey
	RunLength                int
	Scatters, StoresPresence bool
}

var mapTemplate = newTemplate("map.cu", func(d *definitions, k mapKey) {
	d.formula(k.formulaKey)
	d.constant("threads", BlockThreads)
	d.constant("runLength", k.RunLength)
	d.flag("scatters", k.Scatters)
	d.flag("storesValues", k.Result != nil)
	d.flag("storesPresence", k.StoresPresence)
	d.operandParameters()
})

// Map returns the kernel "mapFormula" that stores f into the buffers that dst has,
// its grid and its rounds. Either dst is dense, or it has the pattern of f's domain.
func (b *Binder) Map(dst *store.Array, f backend.Formula) (bound Bound, blocks, rounds int) {
	var result *elem.Type
	if dst.Values != nil {
		result = dst.Type
	}
	formula, traits := b.formula(f, result, dst)
	if f.Domain != nil {
		traits.widest = max(traits.widest, elem.Uint32.Size)
	}
	run := traits.runLength()
	if scatters(dst, f) || address(dst.Values)%VectorBytes != 0 {
		run = 1
	}
	if rounds = 1; formula.SparseDomain && formula.FindsRows {
		rounds = roundsOnRows(f.Slots())
	}
	program := mapTemplate.program(mapKey{formula, run, scatters(dst, f), dst.Format == store.Bitmap})
	return b.bind(program), BlocksFor(f.Slots()/run+f.Slots()%run, rounds*BlockThreads), rounds
}

// Applying returns a program that applies an operator and does nothing else.
func Applying(op *operator.Op) *Program {
	root := &backend.Node{Kind: backend.Apply, Type: op.Out, Op: op}
	for _, t := range op.In[:op.Arity] {
		root.Args = append(root.Args, &backend.Node{Kind: backend.Leaf, Type: t, Array: sampleArray(store.Full, t)})
	}
	bound, _, _ := new(Binder).Map(sampleArray(store.Full, op.Out), backend.Formula{Root: root, Rows: 1, Cols: 1, Total: true})
	return bound.Program
}

// scatters reports whether the entries of a sparse domain go to their positions in a dense array.
func scatters(dst *store.Array, f backend.Formula) bool { return f.Domain != nil && dst.Dense() }

var appendTemplate = newTemplate("append.cu", func(d *definitions, k formulaKey) {
	d.formula(k)
	d.flag("storesValues", k.Result != nil)
	d.constant("threads", AppendThreads)
	d.operandParameters()
})

// Append returns the kernel "appendEntries", which packs f's entries on a List.
func (b *Binder) Append(f backend.Formula) Bound { return b.bind(appendTemplate.program(b.packed(f))) }

var filterTemplate = newTemplate("filter.cu", func(d *definitions, k formulaKey) {
	d.formula(k)
	d.flag("storesValues", k.Result != nil)
	d.constant("threads", BlockThreads)
	d.constant("wordsPerWarp", filterWordsPerWarp)
	d.operandParameters()
})

// Filter returns the kernels "markEntries", "moveEntries" and "moveOffsets", which
// pack f's entries on a sparse domain in order.
func (b *Binder) Filter(f backend.Formula) Bound { return b.bind(filterTemplate.program(b.packed(f))) }

func (b *Binder) packed(f backend.Formula) formulaKey {
	var result *elem.Type
	if f.Uniform == "" {
		result = f.Root.Type
	}
	key, _ := b.formula(f, result, nil)
	return key
}

type reduceKey struct {
	formulaKey
	monoidKey
	RunLength, RunsInFlight int
}

var reduceTemplate = newTemplate("reduce.cu", func(d *definitions, k reduceKey) {
	d.formula(k.formulaKey)
	d.monoid("Add", k.monoidKey)
	d.constant("threads", BlockThreads)
	d.constant("runLength", k.RunLength)
	d.constant("runsInFlight", k.RunsInFlight)
	d.operandParameters()
})

// Reduce returns the kernel "reduceFormula" and the most blocks that it can use.
func (b *Binder) Reduce(f backend.Formula, m *operator.Monoid) (bound Bound, blocks int) {
	formula, traits := b.formula(f, m.Out, nil)
	program := reduceTemplate.program(reduceKey{formula, keyOfMonoid(m), traits.runLength(), traits.runsInFlight()})
	// Places past the last whole tile go one to a thread, so even one tile can use several blocks.
	return b.bind(program), BlocksFor(f.Slots(), BlockThreads*traits.runsInFlight())
}

// MaybeSize returns the size in a kernel of an element of type t with its presence.
func MaybeSize(t *elem.Type) int { return t.Size + t.Align }

// sampleFormula has every kind of node.
func sampleFormula(domain *store.Array) backend.Formula {
	plus := operator.Of(semiring.Plus[int64]())
	node := func(kind backend.Kind, a *store.Array, args ...*backend.Node) *backend.Node {
		return &backend.Node{
			Kind: kind, Type: elem.Int64, Array: a, Args: args, Op: plus,
			Value: elem.Int64.Zero(), Rule: backend.WriteRule{Accumulate: true},
		}
	}
	leaf := func(format store.Format) *backend.Node {
		return node(backend.Leaf, sampleArray(format, elem.Int64))
	}
	exists := node(backend.Exists, nil, leaf(store.CSR))
	place := node(backend.Find, sampleArray(store.Full, elem.Int64), node(backend.Apply, nil, node(backend.Row, nil), node(backend.Col, nil)))
	found := node(backend.Fallback, nil, node(backend.At, sampleArray(store.List, elem.Int64), place), node(backend.Constant, nil))
	merged := node(backend.Merge, nil, node(backend.Filter, nil, found, exists), node(backend.None, nil))
	return backend.Formula{Root: node(backend.Write, nil, leaf(store.Bitmap), merged, exists), Rows: 2, Cols: 2, Domain: domain}
}

func init() {
	samples = append(samples,
		func() *Program {
			b, _, _ := new(Binder).Map(sampleArray(store.Bitmap, elem.Int64), sampleFormula(nil))
			return b.Program
		},
		func() *Program {
			b, _ := new(Binder).Reduce(sampleFormula(nil), operator.MonoidOf(semiring.Sum[int64]()))
			return b.Program
		},
		func() *Program { return new(Binder).Append(sampleFormula(sampleArray(store.List, elem.Int64))).Program },
		func() *Program { return new(Binder).Filter(sampleFormula(sampleArray(store.CSR, elem.Int64))).Program },
	)
}
