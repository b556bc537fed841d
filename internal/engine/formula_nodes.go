package engine

import (
	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/opcode"
	"github.com/warpblas/warpblas/internal/core/operator"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/expr"
)

// The constructors here build formulas, and simplify them as they go, so that
// kernels neither load nor compute what cannot matter.

// node is a node of a formula, with what the engine has worked out about it. It lasts as long as its scope.
type node struct {
	backend.Node
	args        [operator.MaxArity]*node
	backendArgs [operator.MaxArity]*backend.Node
	// arrays holds a leaf's array, for an extent to refer to.
	arrays [1]*store.Array
	// rows, if set, is a sparse vector with an entry for each row in which the node has one.
	rows *store.Array
	facts
	// visit numbers the last traversal that met the node, and rewritten is what that made of it.
	visit     int
	rewritten *node
}

// These nodes belong to no scope. They have no arguments, and so nothing is ever written to them.
var (
	trueValue = elem.ValueOf(true)
	trueNode  = &node{Node: backend.Node{Kind: backend.Constant, Type: elem.Bool, Value: trueValue}}
	falseNode = &node{Node: backend.Node{Kind: backend.Constant, Type: elem.Bool, Value: elem.ValueOf(false)}}
	rowNode   = &node{Node: backend.Node{Kind: backend.Row, Type: elem.Int64}}
	colNode   = &node{Node: backend.Node{Kind: backend.Col, Type: elem.Int64}}
)

// newNode returns n with arguments.
func (s *scope) newNode(n backend.Node, args ...*node) *node {
	if len(s.spareNodes) == 0 {
		s.spareNodes = make([]node, typicalNodes)
	}
	made := &s.spareNodes[0]
	s.spareNodes, s.madeNodes = s.spareNodes[1:], s.madeNodes+1
	for k, arg := range args {
		made.args[k], made.backendArgs[k] = arg, &arg.Node
	}
	made.Node, made.arrays[0] = n, n.Array
	made.Args = made.backendArgs[:len(args)]
	return made
}

func (n *node) operands() []*node { return n.args[:len(n.Args)] }

func (s *scope) none(t *elem.Type) *node { return s.newNode(backend.Node{Kind: backend.None, Type: t}) }

func isNone(n *node) bool { return n.Kind == backend.None }

func (s *scope) constant(t *elem.Type, v elem.Value) *node {
	return s.newNode(backend.Node{Kind: backend.Constant, Type: t, Value: v})
}

func (s *scope) integer(k int) *node { return s.constant(elem.Int64, elem.ValueOf(k)) }

func (s *scope) leaf(a *store.Array, t *elem.Type) *node {
	switch {
	case a == nil || a.N == 0:
		return s.none(t)
	case a.Format == store.Full && a.Values == nil:
		return s.constant(t, a.Uniform)
	}
	return s.newNode(backend.Node{Kind: backend.Leaf, Type: t, Array: a})
}

// leafAs is the entries of a, which may be nil, converted to t.
func (s *scope) leafAs(a *store.Array, t *elem.Type) *node {
	if a == nil {
		return s.none(t)
	}
	return s.cast(s.leaf(a, a.Type), t)
}

// entryAt is the entry of a dense or sorted vector at a computed slot.
func (s *scope) entryAt(vector *store.Array, index *node) *node {
	if isNone(index) {
		return s.none(vector.Type)
	}
	return s.newNode(backend.Node{Kind: backend.At, Type: vector.Type, Array: vector}, index)
}

// elementAt is entryAt for a full vector and an index that is always within it.
func (s *scope) elementAt(table *store.Array, index *node) *node {
	return s.orZero(s.entryAt(table, index))
}

// orZero gives n an entry everywhere.
func (s *scope) orZero(n *node) *node { return s.fallback(n, s.constant(n.Type, n.Type.Zero())) }

func (s *scope) placeIn(ascending *store.Array, value *node) *node {
	if isNone(value) {
		return value
	}
	return s.newNode(backend.Node{Kind: backend.Find, Type: elem.Int64, Array: ascending}, value)
}

func (s *scope) apply(op *operator.Op, args ...*node) *node {
	for _, arg := range args {
		if isNone(arg) {
			return s.none(op.Out)
		}
	}
	switch op.Code {
	case opcode.Identity:
		return args[0]
	case opcode.First, opcode.Either:
		return s.filter(args[0], s.exists(args[1]))
	case opcode.Second:
		return s.filter(args[1], s.exists(args[0]))
	}
	n := s.newNode(backend.Node{Kind: backend.Apply, Type: op.Out, Op: op}, args...)
	for _, arg := range args {
		if arg.Kind != backend.Constant {
			return n
		}
	}
	return s.constant(op.Out, uniformValue(n))
}

func (s *scope) cast(n *node, to *elem.Type) *node {
	if n.Type == to {
		return n
	}
	return s.apply(operator.Cast(n.Type, to), n)
}

func (s *scope) merge(op *operator.Op, a, b *node) *node {
	switch {
	case isNone(a):
		return b
	case isNone(b):
		return a
	}
	return s.newNode(backend.Node{Kind: backend.Merge, Type: op.Out, Op: op}, a, b)
}

func (s *scope) fallback(a, b *node) *node {
	switch {
	case isNone(a):
		return b
	case isNone(b) || total(a, nil):
		return a
	}
	return s.newNode(backend.Node{Kind: backend.Fallback, Type: a.Type}, a, b)
}

func (s *scope) filter(a, condition *node) *node {
	switch condition = s.truth(condition); {
	case isNone(a) || condition == falseNode:
		return s.none(a.Type)
	case condition == trueNode:
		return a
	}
	return s.newNode(backend.Node{Kind: backend.Filter, Type: a.Type}, a, condition)
}

// truth simplifies a condition, of which only the entries that are true matter.
func (s *scope) truth(condition *node) *node {
	switch uniform := uniformValue(condition); {
	case uniform == trueValue:
		return s.exists(condition)
	case uniform != "" || isNone(condition):
		return falseNode
	}
	return condition
}

func (s *scope) exists(n *node) *node {
	switch {
	case isNone(n):
		return falseNode
	case total(n, nil):
		return trueNode
	case n.Kind == backend.Apply && len(n.Args) == 1:
		return s.exists(n.args[0])
	}
	return s.newNode(backend.Node{Kind: backend.Exists, Type: elem.Bool}, n)
}

// eitherPattern has the entry true where a or b has one, and none elsewhere.
func (s *scope) eitherPattern(a, b *node) *node {
	return s.fallback(s.filter(trueNode, s.exists(a)), s.filter(trueNode, s.exists(b)))
}

// and is true where both conditions have an entry that is.
func (s *scope) and(a, b *node) *node {
	switch a, b = s.truth(a), s.truth(b); {
	case a == falseNode || b == trueNode:
		return a
	case b == falseNode || a == trueNode:
		return b
	}
	return s.apply(boolAnd, a, b)
}

// not is true wherever condition is false or has no entry.
func (s *scope) not(condition *node) *node {
	return s.truth(s.apply(boolNot, s.fallback(s.truth(condition), falseNode)))
}

// within is start <= index < stop.
func (s *scope) within(index *node, start, stop int) *node {
	return s.and(s.apply(intLessEqual, s.integer(start), index), s.apply(intLessEqual, index, s.integer(stop-1)))
}

func (s *scope) plus(index *node, offset int) *node {
	if offset == 0 {
		return index
	}
	return s.apply(intPlus, index, s.integer(offset))
}

func (s *scope) times(index *node, factor int) *node {
	if factor == 1 {
		return index
	}
	return s.apply(intTimes, index, s.integer(factor))
}

// quotient returns index / divisor and its remainder.
func (s *scope) quotient(index *node, divisor int) (whole, rest *node) {
	whole = s.apply(intDiv, index, s.integer(divisor))
	return whole, s.apply(intMinus, index, s.times(whole, divisor))
}

// rewrite returns n with each node that has no arguments passed through change.
func (s *scope) rewrite(n *node, change func(*node) *node) *node {
	s.visits++
	return s.rewriteOnce(n, s.visits, change)
}

func (s *scope) rewriteOnce(n *node, visit int, change func(*node) *node) *node {
	switch {
	case len(n.Args) == 0:
		return change(n)
	case n.visit == visit:
		return n.rewritten
	}
	args := n.args
	for k, arg := range n.operands() {
		args[k] = s.rewriteOnce(arg, visit, change)
	}
	if n.visit, n.rewritten = visit, n; args != n.args {
		n.rewritten = s.newNode(n.Node, args[:len(n.Args)]...)
	}
	return n.rewritten
}

// anyNode reports whether test holds for n or a node below it.
func (s *scope) anyNode(n *node, test func(*node) bool) bool {
	s.visits++
	left := largestFormula
	return anyNodeOnce(n, s.visits, &left, test)
}

func anyNodeOnce(n *node, visit int, left *int, test func(*node) bool) bool {
	if len(n.Args) > 0 {
		if n.visit == visit {
			return false
		}
		if n.visit, *left = visit, *left-1; *left < 0 {
			check(expr.Errorf(expr.ErrArgument, "more than %d operations on constants or broadcasts would run as one kernel", largestFormula))
		}
	}
	for _, arg := range n.operands() {
		if anyNodeOnce(arg, visit, left, test) {
			return true
		}
	}
	return test(n)
}
