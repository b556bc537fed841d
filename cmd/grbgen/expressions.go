package main

// Every expression has exactly its Go type, so C++'s promotions never show.

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"
)

func (t *translator) expression(e ast.Expr) string {
	of := t.TypeOf(e)
	if value := t.Types[e].Value; value != nil {
		return t.constant(value, of, e)
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return t.expression(e.X)
	case *ast.Ident:
		if t.names[t.Uses[e]] != "" && t.Uses[e].Parent() != t.pkg.Scope() {
			return t.names[t.Uses[e]]
		}
		t.refuse(e, "%s is neither a constant, an argument nor a local variable", e.Name)
	case *ast.SelectorExpr:
		if field := t.Selections[e]; field != nil && field.Kind() == types.FieldVal {
			text := t.expression(e.X)
			for _, k := range field.Index() {
				text += fmt.Sprint(".f", k)
			}
			return text
		}
	case *ast.IndexExpr:
		if array, ok := t.TypeOf(e.X).Underlying().(*types.Array); ok { // where Go panics, this stays within the array
			return t.expression(e.X) + ".at[" + t.helper("index", "int", "(unsigned long long k, @ n) { return k < n ? k : n - 1; }", t.expression(e.Index), fmt.Sprint(array.Len())) + "]"
		}
	case *ast.CompositeLit:
		return t.composite(e)
	case *ast.UnaryExpr:
		x := func() string { return t.expression(e.X) }
		switch {
		case e.Op == token.SUB && is(of, types.IsInteger):
			return t.operation(e, of, "0", token.SUB, x())
		case e.Op == token.XOR:
			return t.cast(of, e, "~"+x())
		case e.Op == token.SUB, e.Op == token.ADD, e.Op == token.NOT:
			return t.cast(of, e, e.Op.String()+x())
		}
	case *ast.BinaryExpr:
		return t.operation(e, of, t.expression(e.X), e.Op, t.expression(e.Y))
	case *ast.CallExpr:
		return t.call(e)
	}
	t.refuse(e, "the expression %s is not supported", types.ExprString(e))
	return ""
}

func (t *translator) cast(to types.Type, at ast.Node, text string) string {
	return "((" + t.typeName(to, at) + ")(" + text + "))"
}

func (t *translator) constant(value constant.Value, of types.Type, at ast.Node) string {
	switch t.typeName(of, at); {
	case is(of, types.IsBoolean):
		return value.String()
	case is(of, types.IsFloat):
		x, _ := constant.Float64Val(value) // it has been rounded to its type
		return t.cast(of, at, strconv.FormatFloat(x, 'x', -1, 64))
	}
	return t.cast(of, at, constant.ToInt(value).ExactString()+"ull")
}

func (t *translator) composite(e *ast.CompositeLit) string {
	name, place := t.typeName(t.TypeOf(e), e), 0
	var values []string
	for _, element := range e.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			if element = pair.Value; t.Types[pair.Key].Value != nil {
				index, _ := constant.Int64Val(constant.ToInt(t.Types[pair.Key].Value))
				place = int(index)
			} else {
				place = slices.Index(slices.Collect(t.TypeOf(e).Underlying().(*types.Struct).Fields()), t.Uses[pair.Key.(*ast.Ident)].(*types.Var))
			}
		}
		for len(values) <= place {
			values = append(values, "{}")
		}
		values[place], place = t.expression(element), place+1
	}
	if _, isArray := t.TypeOf(e).Underlying().(*types.Array); isArray {
		return name + "{{" + strings.Join(values, ", ") + "}}"
	}
	return name + "{" + strings.Join(values, ", ") + "}"
}

// limitsOf returns an integer type's, in C++.
func limitsOf(of types.Type) (lowest, highest string) {
	if is(of, types.IsUnsigned) {
		return "(@)0", "(@)~0ull"
	}
	return fmt.Sprintf("(@)(~0ull << %d)", bitsOf(of)-1), fmt.Sprintf("(@)(~0ull >> %d)", 65-bitsOf(of))
}

// operation returns x op y, which is of some type.
func (t *translator) operation(at ast.Node, of types.Type, x string, op token.Token, y string) string {
	switch {
	case op == token.NEQ:
		return "(!(" + x + " == " + y + "))"
	case !is(of, types.IsInteger):
		return "(" + x + " " + op.String() + " " + y + ")"
	}
	name, bits, wide := t.typeName(of, at), bitsOf(of), "(unsigned)"
	if bits == 64 {
		wide = "(unsigned long long)"
	}
	lowest, highest := limitsOf(of)
	switch op { //nolint:exhaustive // the others are the same in C++, once they wrap
	case token.QUO:
		return t.helper("divide", name, fmt.Sprintf("(@ x, @ y) { return y == 0 ? (x == 0 ? (@)0 : x > 0 ? %s : %s) : y < 0 && y == (@)-1 ? (@)(0 - %sx) : (@)(x / y); }", highest, lowest, wide), x, y)
	case token.REM:
		return t.helper("remainder", name, "(@ x, @ y) { return y == 0 ? x : y < 0 && y == (@)-1 ? (@)0 : (@)(x % y); }", x, y)
	case token.SHL:
		return t.helper("left", name, fmt.Sprintf("(@ x, unsigned long long n) { return n < %d ? (@)(%sx << n) : (@)0; }", bits, wide), x, y)
	case token.SHR:
		return t.helper("right", name, fmt.Sprintf("(@ x, unsigned long long n) { return n < %d ? (@)(x >> n) : (@)(x < 0 ? -1 : 0); }", bits), x, y)
	case token.AND_NOT:
		return t.cast(of, at, x+" & ~"+y)
	}
	return t.cast(of, at, wide+x+" "+op.String()+" "+wide+y)
}

func (t *translator) call(e *ast.CallExpr) string {
	f, operands := t.callee(e)
	var args []string
	for _, operand := range operands {
		if _, several := t.TypeOf(operand).(*types.Tuple); several {
			t.refuse(operand, "assign these results to variables first")
		}
		args = append(args, t.expression(operand))
	}
	of := t.TypeOf(e)
	switch name := types.ExprString(ast.Unparen(e.Fun)); {
	case f != nil && library[f.FullName()] != "":
		return t.helper(f.Name(), t.typeName(of, e), library[f.FullName()], args...)
	case f != nil:
		return t.function(f, e) + "(" + strings.Join(args, ", ") + ")"
	case t.Types[e.Fun].IsType() && is(of, types.IsInteger) && is(t.TypeOf(operands[0]), types.IsFloat):
		lowest, highest := limitsOf(of)
		return t.helper("truncate", t.typeName(of, e), fmt.Sprintf("(double x) { return x != x ? (@)0 : x <= %s ? %[1]s : x >= %s ? %[2]s : (@)x; }", lowest, highest), args...)
	case t.Types[e.Fun].IsType():
		return t.cast(of, e, args[0])
	case t.Types[e.Fun].IsBuiltin() && (name == "min" || name == "max"):
		body := map[string]string{"min": "y < x", "max": "y > x"}[name]
		if is(of, types.IsFloat) {
			body += " || y != y || y == x && " + map[string]string{"min": "1 / y < 0", "max": "1 / y > 0"}[name]
		}
		for _, next := range args[1:] {
			args[0] = t.helper(name, t.typeName(of, e), "(@ x, @ y) { return "+body+" ? y : x; }", args[0], next)
		}
		return args[0]
	}
	t.refuse(e, "the call of %s is not supported", types.ExprString(e.Fun))
	return ""
}
