package launch

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unique"

	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/opcode"
	"github.com/warpblas/warpblas/internal/core/operator"
)

var (
	kindNames = []string{
		backend.None: "none", backend.Constant: "constant", backend.Row: "row", backend.Col: "col", backend.Leaf: "leaf",
		backend.At: "at", backend.Find: "find", backend.Apply: "apply", backend.Merge: "merge", backend.Fallback: "fallback",
		backend.Filter: "filter", backend.Exists: "exists", backend.Write: "write",
	}
	lookupNames  = []string{sameSlot: "sameSlot", byPosition: "byPosition", byIndex: "byIndex", searchList: "searchList", searchRow: "searchRow"}
	storageNames = []string{allTrue: "allTrue", unread: "unread", uniform: "uniform", stored: "stored", unaligned: "unaligned", written: "written"}

	scalarTypes = []*elem.Type{
		elem.Bool, elem.Int8, elem.Int16, elem.Int32, elem.Int64, elem.Uint8, elem.Uint16, elem.Uint32, elem.Uint64,
		elem.Float32, elem.Float64, elem.Complex64, elem.Complex128,
	}
)

// formatValue writes a field of a key. An element is its bytes in hex. An operand is
// storage:type, or storage:type>type if it is converted.
func formatValue(field reflect.Value) string {
	switch v := field.Interface().(type) {
	case elem.Value:
		return hex.EncodeToString([]byte(v))
	case lookup:
		return lookupNames[v]
	case nodeArgs:
		return strings.ReplaceAll(strings.Trim(fmt.Sprint(v.inUse()), "[]"), " ", ",")
	case operand:
		if v.of == v.as {
			return fmt.Sprintf("%s:%v", storageNames[v.storage], v.of)
		}
		return fmt.Sprintf("%s:%v>%v", storageNames[v.storage], v.of, v.as)
	case operatorKey:
		return strconv.Quote(formatOperator(v.Value()))
	default:
		return fmt.Sprint(v)
	}
}

func parseValue(field reflect.Value, text string) (err error) {
	switch v := field.Addr().Interface().(type) {
	case *bool:
		*v, err = strconv.ParseBool(cmp.Or(text, "true"))
	case *int:
		*v, err = strconv.Atoi(text)
	case *MaskedOutput:
		_, err = fmt.Sscan(text, v)
	case **elem.Type:
		err = parseType(v, text)
	case *elem.Value:
		bytes, err := hex.DecodeString(text)
		*v = elem.Value(bytes)
		return err
	case *lookup:
		err = parseName(v, lookupNames, text)
	case *nodeArgs:
		for k, arg := range strings.SplitN(text, ",", len(v)) {
			place, bad := strconv.ParseInt(arg, 10, 32)
			v[k], err = int32(place), cmp.Or(err, bad)
		}
	case *operand:
		kind, types, _ := strings.Cut(text, ":")
		of, as, _ := strings.Cut(types, ">")
		err = cmp.Or(parseName(&v.storage, storageNames, kind), parseType(&v.of, of), parseType(&v.as, cmp.Or(as, of)))
	case *operatorKey:
		err = parseOperator(v, text)
	default:
		err = fmt.Errorf("a %v has no notation", field.Type())
	}
	return err
}

func parseName[E ~uint8](into *E, names []string, name string) error {
	k := slices.Index(names, name)
	if k < 0 {
		return fmt.Errorf("%q is not one of %v", name, names)
	}
	*into = E(k)
	return nil
}

func parseType(into **elem.Type, name string) error {
	k := slices.IndexFunc(scalarTypes, func(t *elem.Type) bool { return t.String() == name })
	if k < 0 {
		return fmt.Errorf("%q is not a scalar type", name)
	}
	*into = scalarTypes[k]
	return nil
}

// formatOperator writes, for example, "less(int32,int32) bool = x < y". One that is not built in starts with "custom".
func formatOperator(op operator.Signature) string {
	var in []string
	for _, t := range op.In[:op.Arity] {
		in = append(in, cmp.Or(t, elem.Int64).String()) // i and j need not state their type
	}
	text := fmt.Sprintf("%s(%s) %v = %s", op.Name, strings.Join(in, ","), op.Out, op.CUDA)
	if !op.Builtin() {
		return "custom " + text
	}
	return text
}

var operatorPattern = regexp.MustCompile(`(?s)^(custom )?(.*?)\(([\w,]+)\) (\w+) = (.*)$`)

func parseOperator(into *operatorKey, quoted string) error {
	text, err := strconv.Unquote(quoted)
	parts := operatorPattern.FindStringSubmatch(text)
	if parts == nil {
		return cmp.Or(err, errors.New("an operator is name(types) type = expression"))
	}
	custom, in := parts[1] != "", strings.SplitN(parts[3], ",", operator.MaxArity)
	op := operator.Signature{Name: parts[2], Arity: len(in), CUDA: parts[5]}
	for code := range opcode.Count {
		if !custom && code.String() == op.Name {
			op.Code = code
		}
	}
	if !custom && !op.Builtin() {
		return fmt.Errorf("%q is not a built-in operator", op.Name)
	}
	err = parseType(&op.Out, parts[4])
	for k, name := range in {
		err = cmp.Or(err, parseType(&op.In[k], name))
	}
	*into = unique.Make(op)
	return err
}
