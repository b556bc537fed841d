package main

// The CUDA form is one expression, which declares its own types and functions. So it depends on nothing in our kernels.

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

// translator writes the CUDA form of one operator.
type translator struct {
	*source
	structs              []types.Type
	declarations, bodies strings.Builder
	// names holds those given to functions and variables, and helpers those of the helpers by their text.
	names   map[types.Object]string
	helpers map[string]string
	count   int
	// calling lists the functions being translated, the innermost last. exits does so for the loops and switches of that.
	calling []*types.Func
	exits   []exit
}

func translate(s *source, f *types.Func) string {
	t, d := &translator{source: s, names: map[types.Object]string{}, helpers: map[string]string{}}, s.functions[f]
	name, parameters := t.function(f, d), parametersOf(f)
	var copying, args []string
	for k, arg := range map[int][]string{1: {"x"}, 2: {"x", "y"}, 4: {"x", "i", "j", "s"}}[len(parameters)] {
		copying = append(copying, fmt.Sprintf("%s %s_; static_assert(sizeof(%[2]s_) == sizeof(%[2]s)); memcpy(&%[2]s_, &%[2]s, sizeof(%[2]s));\n", t.typeName(parameters[k].Type(), d), arg))
		args = append(args, arg+"_")
	}
	return indented(fmt.Sprintf("[&] {\n%sstruct F {\n%s};\n%sconst auto z_ = F::%s(%s);\nZ z; memcpy(&z, &z_, sizeof(z));\nreturn z;\n}()",
		&t.declarations, &t.bodies, strings.Join(copying, ""), name, strings.Join(args, ", ")))
}

func indented(text string) string {
	lines, depth := strings.Split(text, "\n"), 0
	for k, line := range lines {
		if strings.HasPrefix(line, "}") {
			depth--
		}
		if lines[k] = strings.Repeat("  ", depth) + line; strings.HasSuffix(line, "{") {
			depth++
		}
	}
	return strings.Join(lines, "\n")
}

// fresh returns a name that no other has, since Go and C++ differ in where a name's scope begins.
func (t *translator) fresh(stem string) string {
	t.count++
	return fmt.Sprint(strings.Map(func(r rune) rune {
		if r > 'z' || r == '_' {
			return 'u'
		}
		return r
	}, stem), "_", t.count)
}

// scalars holds the C++ name and the bits of each basic type.
var scalars = map[types.BasicKind]struct {
	name string
	bits int
}{
	types.Bool: {"bool", 8}, types.Float32: {"float", 32}, types.Float64: {"double", 64},
	types.Int8: {"signed char", 8}, types.Int16: {"short", 16}, types.Int32: {"int", 32}, types.Int64: {"long long", 64}, types.Int: {"long long", 64},
	types.Uint8: {"unsigned char", 8}, types.Uint16: {"unsigned short", 16}, types.Uint32: {"unsigned", 32},
	types.Uint64: {"unsigned long long", 64}, types.Uint: {"unsigned long long", 64},
}

func bitsOf(t types.Type) int {
	return scalars[types.Default(t).Underlying().(*types.Basic).Kind()].bits
}

// typeName declares a type if it needs that. Arrays and several results become structs, so that they are values.
func (t *translator) typeName(of types.Type, at ast.Node) string {
	under := types.Default(of).Underlying()
	if basic, ok := under.(*types.Basic); ok && scalars[basic.Kind()].name != "" {
		return scalars[basic.Kind()].name
	} else if tuple, ok := under.(*types.Tuple); ok && tuple.Len() == 1 {
		return t.typeName(tuple.At(0).Type(), at)
	}
	if k := slices.IndexFunc(t.structs, func(known types.Type) bool { return types.IdenticalIgnoreTags(known, under) }); k >= 0 {
		return fmt.Sprint("T", k)
	}
	var fields, equal string
	var members []*types.Var
	switch under := under.(type) {
	case *types.Array:
		if under.Len() > 0 {
			fields, equal = fmt.Sprintf("%s at[%d]; ", t.typeName(under.Elem(), at), under.Len()), fmt.Sprintf("for (int k = 0; k < %d; k++) if (!(at[k] == y.at[k])) return false; ", under.Len())
		}
	case *types.Struct:
		members = slices.Collect(under.Fields())
	case *types.Tuple:
		members = slices.Collect(under.Variables())
	}
	for k, member := range members {
		if fields += fmt.Sprintf("%s f%d; ", t.typeName(member.Type(), at), k); member.Name() != "_" {
			equal += fmt.Sprintf("if (!(f%d == y.f%[1]d)) return false; ", k)
		}
	}
	if fields == "" {
		t.refuse(at, "the type %v is not supported: only bool, integers and floats are, and structs and arrays of them that are not empty", of)
	}
	name := fmt.Sprint("T", len(t.structs))
	t.structs = append(t.structs, under)
	fmt.Fprintf(&t.declarations, "struct %s { %sbool operator==(const %[1]s& y) const { %[3]sreturn true; } };\n", name, fields, equal)
	return name
}

// helper calls a function that is given by its parameters and body, in which @ stands for its result's type.
func (t *translator) helper(stem, result, definition string, args ...string) string {
	definition = strings.ReplaceAll(definition, "@", result)
	key := result + definition
	if t.helpers[key] == "" {
		t.helpers[key] = t.fresh(stem)
		fmt.Fprintf(&t.bodies, "static %s %s%s\n", result, t.helpers[key], definition)
	}
	return t.helpers[key] + "(" + strings.Join(args, ", ") + ")"
}

// declare returns the type and the new name of a variable.
func (t *translator) declare(v types.Object, at ast.Node) string {
	t.names[v] = t.fresh(cmp.Or(v.Name(), "v"))
	return t.typeName(v.Type(), at) + " " + t.names[v]
}

// function translates f unless it has been, and returns its name.
func (t *translator) function(f *types.Func, use ast.Node) string {
	if slices.Contains(t.calling, f) {
		t.refuse(use, "%s calls itself, which is not supported", f.Name())
	} else if t.names[f] != "" {
		return t.names[f]
	}
	d, exits := t.declarationOf(f, use), t.exits
	if f.Signature().Results().Len() == 0 {
		t.refuse(use, "%s has no result", f.Name())
	}
	t.names[f], t.calling, t.exits = t.fresh(f.Name()), append(t.calling, f), nil
	var parameters []string
	for _, v := range parametersOf(f) {
		parameters = append(parameters, t.declare(v, d))
	}
	text := fmt.Sprintf("static %s %s(%s) {\n", t.typeName(f.Signature().Results(), d), t.names[f], strings.Join(parameters, ", "))
	for v := range f.Signature().Results().Variables() {
		if v.Name() != "" {
			text += t.declare(v, d) + "{};\n"
		}
	}
	text += t.statements(d.Body.List) + "}\n"
	t.bodies.WriteString(text)
	t.calling, t.exits = t.calling[:len(t.calling)-1], exits
	return t.names[f]
}
