package launch

import (
	"slices"
	"strconv"
	"strings"
	"unique"

	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/opcode"
	"github.com/warpblas/warpblas/internal/core/operator"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/semiring"
)

// definitions writes the C++ that a template leaves open. The zero value is ready for use.
type definitions struct {
	text strings.Builder
	// declared has the names of the structs and arrays that the text declares.
	declared []string
	// params counts those that the text refers to.
	params int
}

func (d *definitions) write(parts ...string) {
	for _, part := range parts {
		d.text.WriteString(part)
	}
}

// takeParams returns the number of the first of the next n params.
func (d *definitions) takeParams(n int) string {
	d.params += n
	return strconv.Itoa(d.params - n)
}

// operandParameters ends the definitions of a template that has params. A kernel ends its
// parameters with OPERAND_PARAMETERS and begins with BIND_OPERANDS, which declares the variable params.
func (d *definitions) operandParameters() {
	count := max(d.params, 1) // C++ has no empty arrays
	d.write("typedef FixedArray<u64, ", strconv.Itoa(count), "> Params;\n#define OPERAND_PARAMETERS u64 param0")
	for k := 1; k < count; k++ {
		d.write(", u64 param", strconv.Itoa(k))
	}
	d.write("\n#define BIND_OPERANDS const Params params = {{")
	for k := range count {
		d.write("param", strconv.Itoa(k), ",")
	}
	d.write("}}\n")
}

// typeName declares t if it needs that, and returns its name.
func (d *definitions) typeName(t *elem.Type) string {
	if t.IsScalar() {
		return nameOf(t)
	}
	c := compositeOf(t)
	if !slices.Contains(d.declared, c.name) {
		for _, part := range c.parts {
			d.typeName(part)
		}
		d.declared = append(d.declared, c.name)
		d.write(c.declaration)
	}
	return c.name
}

// alias makes name stand for t.
func (d *definitions) alias(name string, t *elem.Type) {
	d.write("typedef ", d.typeName(t), " ", name, ";\n")
}

// constant defines a compile-time int.
func (d *definitions) constant(name string, value int) {
	d.write("constexpr int ", name, " = ", strconv.Itoa(value), ";\n")
}

// flag defines a compile-time bool.
func (d *definitions) flag(name string, value bool) {
	d.write("constexpr bool ", name, " = ", strconv.FormatBool(value), ";\n")
}

// operatorKey is an operator.Op's ID.
type operatorKey = unique.Handle[operator.Signature]

var parameters = [...]string{1: "X x", 2: "X x, Y y", operator.MaxArity: "X x, i64 i, i64 j, S s"}

// op defines a struct with the types X, Y or S, and Z, and the static function
// apply. The expression has a line of its own, in a file named after the operator
// and its text, so that every message about it shows what the user wrote.
func (d *definitions) op(name string, op operator.Signature) {
	x, z, other := d.typeName(op.In[0]), d.typeName(op.Out), ""
	switch op.Arity {
	case 2:
		other = d.typeName(op.In[1]) + " Y"
	case operator.MaxArity:
		other = d.typeName(op.In[operator.MaxArity-1]) + " S"
	}
	d.write("struct ", name, " { typedef ", x, " X; typedef ", z, " Z; ")
	if other != "" {
		d.write("typedef ", other, "; ")
	}
	d.write("static INLINE Z apply(", parameters[op.Arity], ") { return convert<Z>((\n#line 1 \"operator ")
	d.write(strings.Map(quotable, op.Name))
	if !op.Builtin() {
		const longest = 400 // a generated one runs to pages
		d.write(" = ", strings.Map(quotable, op.CUDA[:min(len(op.CUDA), longest)]))
	}
	d.write("\"\n", op.CUDA, "\n)); } };\n", DefinitionsOrigin)
}

// quotable replaces a character that would need an escape in a string literal.
func quotable(c rune) rune {
	if c < ' ' || c > '~' || c == '"' || c == '\\' {
		return ' '
	}
	return c
}

var monoidKinds = map[opcode.Code]string{
	opcode.Plus: "plus", opcode.Min: "min", opcode.Max: "max", opcode.Either: "any",
	opcode.BitOr: "bitOr", opcode.BitAnd: "bitAnd", opcode.BitXor: "bitXor",
}

// monoid defines a struct as monoid.cuh describes.
func (d *definitions) monoid(name string, m monoidKey) {
	op := m.Add.Value()
	d.op(name+"Op", op)
	kind, known := monoidKinds[op.Code]
	if !known {
		kind = "other"
	}
	d.write("struct ", name, " : MonoidOf<", name, "Op, MonoidKind::", kind, ", ", strconv.FormatBool(m.Terminal != ""), "> {\n")
	d.literal("neutral", m.Neutral)
	d.literal("terminal", m.Terminal)
	d.write("};\n")
}

// literal defines a member function that returns v, or zero if v is empty.
func (d *definitions) literal(name string, v elem.Value) {
	d.write("  static INLINE T ", name, "() { const u64 words[wordsIn<T>] = {")
	for _, word := range v.Words() {
		d.write(strconv.FormatUint(word, 10), "ull,")
	}
	d.write("}; return fromWords<T>(words); }\n")
}

// operand defines a struct as operand.cuh describes.
func (d *definitions) operand(name string, o operand) {
	if o.storage == allTrue {
		d.write("typedef TrueOperand ", name, ";\n")
		return
	}
	as, of := d.typeName(o.as), d.typeName(o.of)
	switch o.storage {
	case unread:
		d.write("typedef UnreadOperand<", as)
	case uniform:
		d.write("typedef UniformOperand<", of, ", ", as, ", ", d.takeParams(wordsIn(o.of)))
	case written:
		d.write("typedef WrittenOperand<", of, ", ", as, ", ", d.takeParams(1))
	default:
		d.write("typedef StoredOperand<", of, ", ", as, ", ", d.takeParams(1), ", ", strconv.FormatBool(o.storage == stored))
	}
	d.write("> ", name, ";\n")
}

// reachability is the semiring that computes a pattern and nothing else.
var reachability = operator.SemiringOf(semiring.AnyPair[bool, bool]())

// semiring defines the monoid Add, the operands Left and Right, the function
// partialProduct(left, right, k) and the flag patternOnly, with which the result's values
// are not to be stored.
func (d *definitions) semiring(s semiringKey) {
	if s.PatternOnly {
		s.monoidKey, s.Multiply = keyOfMonoid(reachability.Add), reachability.Multiply.ID
		s.Left, s.Right = unreadOperand(elem.Bool), unreadOperand(elem.Bool)
	}
	d.flag("patternOnly", s.PatternOnly)
	d.monoid("Add", s.monoidKey)
	d.operand("Left", s.Left)
	d.operand("Right", s.Right)
	result := "convert<Add::T>(k)"
	if multiply := s.Multiply.Value(); !multiply.Positional() {
		multiply.In[0], multiply.In[1] = s.Left.as, s.Right.as
		d.op("Multiply", multiply)
		result = "Multiply::apply(left, right)"
	}
	d.write("INLINE Add::T partialProduct(Left::T left, Right::T right, i64 k) { return ", result, "; }\n")
}

// sampleArray returns an array that is good for specialising a template and nothing else.
func sampleArray(format store.Format, t *elem.Type) *store.Array {
	return &store.Array{
		Format: format, Rows: 1, Cols: 1, N: 1, Type: t,
		Offsets: &store.Buffer{}, Indices: &store.Buffer{}, Present: &store.Buffer{}, Values: &store.Buffer{},
	}
}
