package main

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// exit is a loop or a switch. break and continue jump to labels, since a switch becomes a chain of ifs.
type exit struct {
	// name is Go's label, if it has one. next is empty for a switch.
	name, end, next string
}

func (t *translator) statements(list []ast.Stmt) (text string) {
	for _, s := range list {
		text += t.statement(s, "")
	}
	return text
}

func (t *translator) block(list []ast.Stmt) string { return "{\n" + t.statements(list) + "}\n" }

// after puts text in the scope of a statement, which may be nil.
func (t *translator) after(init ast.Stmt, text func() string) string {
	if init == nil {
		return text()
	}
	return "{\n" + t.statement(init, "") + text() + "}\n"
}

func (t *translator) statement(s ast.Stmt, label string) string {
	switch s := s.(type) {
	case *ast.EmptyStmt:
		return ""
	case *ast.BlockStmt:
		return t.block(s.List)
	case *ast.LabeledStmt:
		return t.statement(s.Stmt, s.Label.Name)
	case *ast.DeclStmt:
		return t.declaration(s.Decl.(*ast.GenDecl))
	case *ast.AssignStmt:
		if op := assigned(s.Tok); op != token.ILLEGAL {
			return t.update(s.Lhs[0], op, t.expression(s.Rhs[0]))
		}
		return t.assign(s.Lhs, s.Rhs)
	case *ast.IncDecStmt:
		return t.update(s.X, map[token.Token]token.Token{token.INC: token.ADD, token.DEC: token.SUB}[s.Tok], "1")
	case *ast.ReturnStmt:
		return t.result(s)
	case *ast.IfStmt:
		return t.after(s.Init, func() string {
			text := "if (" + t.expression(s.Cond) + ") " + t.block(s.Body.List)
			if s.Else != nil {
				text += "else " + t.statement(s.Else, "")
			}
			return text
		})
	case *ast.SwitchStmt:
		return t.leavable(exit{name: label}, func(exit) string { return t.after(s.Init, func() string { return t.cases(s) }) })
	case *ast.ForStmt:
		t.requireBounded(s)
		return t.leavable(exit{name: label, next: t.fresh("next")}, func(e exit) string {
			return t.statement(s.Init, "") + "while (" + t.expression(s.Cond) + ") {\n" + t.block(s.Body.List) + e.next + ":;\n" + t.statement(s.Post, "") + "}\n"
		})
	case *ast.RangeStmt:
		return t.leavable(exit{name: label, next: t.fresh("next")}, func(e exit) string { return t.rangeLoop(s, e) })
	case *ast.BranchStmt:
		for _, e := range slices.Backward(t.exits) {
			if target := map[token.Token]string{token.BREAK: e.end, token.CONTINUE: e.next}[s.Tok]; target != "" && (s.Label == nil || s.Label.Name == e.name) {
				return "goto " + target + ";\n"
			}
		}
		t.refuse(s, "%v is not supported", s.Tok)
	}
	t.refuse(s, "this statement is not supported: only declarations, assignments, if, switch, bounded loops and return are")
	return ""
}

func (t *translator) leavable(e exit, body func(exit) string) string {
	e.end = t.fresh("end")
	t.exits = append(t.exits, e)
	defer func() { t.exits = t.exits[:len(t.exits)-1] }()
	return "{\n" + body(e) + "}\n" + e.end + ":;\n"
}

func (t *translator) declaration(d *ast.GenDecl) (text string) {
	for _, spec := range d.Specs {
		variables, ok := spec.(*ast.ValueSpec)
		if !ok || d.Tok != token.VAR { // constants are folded, and types declared where they are used
			continue
		}
		var names []ast.Expr
		for _, name := range variables.Names {
			if names = append(names, name); variables.Values == nil {
				text += t.declare(t.Defs[name], name) + "{};\n"
			}
		}
		if variables.Values != nil {
			text += t.assign(names, variables.Values)
		}
	}
	return text
}

// assign computes all places and values before it stores any, as Go does.
func (t *translator) assign(places, values []ast.Expr) (text string) {
	if len(places) == 1 {
		return t.store(places[0], t.expression(values[0]))
	}
	var held []string
	for _, value := range values {
		held = append(held, t.fresh("held"))
		text += fmt.Sprintf("const auto %s = %s;\n", held[len(held)-1], t.expression(value))
	}
	var stores string
	for k, place := range places {
		value := fmt.Sprint(held[0], ".f", k)
		if len(held) > 1 {
			value = held[k]
		}
		if _, isName := place.(*ast.Ident); isName {
			stores += t.store(place, value)
		} else {
			name := t.fresh("place")
			text, stores = text+fmt.Sprintf("auto& %s = %s;\n", name, t.expression(place)), stores+name+" = "+value+";\n"
		}
	}
	return text + stores
}

func (t *translator) store(place ast.Expr, value string) string {
	if name, ok := place.(*ast.Ident); ok && name.Name == "_" {
		return ""
	} else if ok && t.Defs[name] != nil {
		return t.declare(t.Defs[name], name) + " = " + value + ";\n"
	}
	return t.expression(place) + " = " + value + ";\n"
}

func (t *translator) update(place ast.Expr, op token.Token, value string) string {
	return t.store(place, t.operation(place, t.TypeOf(place), t.expression(place), op, value))
}

func (t *translator) result(s *ast.ReturnStmt) string {
	var values []string
	for _, value := range s.Results {
		values = append(values, t.expression(value))
	}
	for v := range t.calling[len(t.calling)-1].Signature().Results().Variables() {
		if s.Results == nil {
			values = append(values, t.names[v])
		}
	}
	if len(values) == 1 {
		return "return " + values[0] + ";\n"
	}
	return "return {" + strings.Join(values, ", ") + "};\n"
}

func (t *translator) cases(s *ast.SwitchStmt) (text string) {
	tag, otherwise := "", "{}\n"
	if s.Tag != nil {
		tag = t.fresh("tag")
		text, tag = fmt.Sprintf("const auto %s = %s;\n", tag, t.expression(s.Tag)), tag+" == "
	}
	for _, clause := range s.Body.List {
		var tests []string
		for _, value := range clause.(*ast.CaseClause).List {
			tests = append(tests, tag+t.expression(value))
		}
		if body := t.block(clause.(*ast.CaseClause).Body); tests == nil {
			otherwise = body
		} else {
			text += "if (" + strings.Join(tests, " || ") + ") " + body + "else "
		}
	}
	return text + otherwise
}

func (t *translator) rangeLoop(s *ast.RangeStmt, e exit) string {
	over, counter := t.fresh("over"), t.fresh("k")
	text, counterType, length := fmt.Sprintf("const auto %s = %s;\n", over, t.expression(s.X)), t.typeName(t.TypeOf(s.X), s.X), over
	if array, ok := t.TypeOf(s.X).Underlying().(*types.Array); ok {
		counterType, length = "long long", fmt.Sprint(array.Len())
	}
	text += fmt.Sprintf("for (%s %s = 0; %[2]s < %[3]s; %[2]s++) {\n", counterType, counter, length)
	for k, place := range []ast.Expr{s.Key, s.Value} {
		if place != nil {
			text += t.store(place, []string{counter, over + ".at[" + counter + "]"}[k])
		}
	}
	return text + t.block(s.Body.List) + e.next + ":;\n}\n"
}

// requireBounded refuses a loop unless an integer counts towards a limit, and the body changes neither.
func (t *translator) requireBounded(s *ast.ForStmt) {
	counter, step := ast.Expr(nil), 0
	if post, ok := s.Post.(*ast.IncDecStmt); ok {
		counter, step = post.X, map[token.Token]int{token.INC: 1, token.DEC: -1}[post.Tok]
	} else if post, ok := s.Post.(*ast.AssignStmt); ok && assigned(post.Tok) != token.ILLEGAL && t.Types[post.Rhs[0]].Value != nil {
		counter, step = post.Lhs[0], map[token.Token]int{token.ADD_ASSIGN: 1, token.SUB_ASSIGN: -1}[post.Tok]*constant.Sign(t.Types[post.Rhs[0]].Value)
	}
	test, ok := s.Cond.(*ast.BinaryExpr)
	for ok && test.Op == token.LAND {
		test, ok = test.X.(*ast.BinaryExpr)
	}
	name, isName := counter.(*ast.Ident)
	if !ok || !isName || s.Init == nil || step == 0 || !is(t.TypeOf(name), types.IsInteger) || types.ExprString(test.X) != name.Name ||
		map[token.Token]int{token.LSS: 1, token.LEQ: 1, token.GTR: -1, token.GEQ: -1}[test.Op] != step || slices.Contains(t.variablesIn(test.Y), t.Uses[name]) {
		t.refuse(s, "a loop must be bounded: range over an integer or an array, or count as in for k := 0; k < n; k++")
	}
	fixed := t.variablesIn(test)
	ast.Inspect(s.Body, func(n ast.Node) bool {
		var places []ast.Expr
		switch n := n.(type) {
		case *ast.AssignStmt:
			places = n.Lhs
		case *ast.IncDecStmt:
			places = []ast.Expr{n.X}
		case *ast.RangeStmt:
			places = []ast.Expr{n.Key, n.Value}
		}
		for _, place := range places {
			if changed := t.variablesIn(place); len(changed) > 0 && slices.Contains(fixed, changed[0]) {
				t.refuse(place, "a loop must be bounded, and this changes its counter or its limit")
			}
		}
		return true
	})
}

// variablesIn lists those that an expression, which may be nil, uses, from left to right.
func (t *translator) variablesIn(e ast.Expr) (used []types.Object) {
	if e == nil {
		return nil
	}
	for n := range ast.Preorder(e) {
		if name, ok := n.(*ast.Ident); ok {
			if v, ok := t.Uses[name].(*types.Var); ok && !v.IsField() {
				used = append(used, v)
			}
		}
	}
	return used
}
