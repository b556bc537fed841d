package label

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
)

// Style appends a name to a row of output in a way that keeps it one field.
type Style func(row []byte, name string) []byte

// Append appends label v to row. Integers are safe as they are.
func (s *Set) Append(row []byte, v int, style Style) []byte {
	if s.Names != nil {
		return style(row, s.Names[v])
	} else if s.Split != nil || s.extension != nil {
		return style(row, s.Name(v))
	}
	return strconv.AppendInt(row, s.Number(v), 10)
}

var (
	escaper   = strings.NewReplacer(`\`, `\\`, "\t", `\t`, "\n", `\n`, "\r", `\r`)
	unescaper = strings.NewReplacer(`\\`, `\`, `\t`, "\t", `\n`, "\n", `\r`, "\r")
)

// Escaped writes a tab, line feed, carriage return or backslash as \t, \n, \r or \\.
func Escaped(row []byte, name string) []byte { return append(row, escaper.Replace(name)...) }

// Unescape undoes Escaped.
func Unescape(text []byte) []byte {
	if bytes.IndexByte(text, '\\') < 0 {
		return text
	}
	return []byte(unescaper.Replace(string(text)))
}

// QuotedIf returns the style that puts a name in double quotes if it holds one of the special
// characters, or could be taken for a comment, a decoration or the header that tables are written with.
func QuotedIf(special string) Style {
	special += `"`
	return func(row []byte, name string) []byte {
		plain := strings.IndexFunc(name, func(r rune) bool { return !strconv.IsPrint(r) }) < 0 && !strings.ContainsAny(name, special)
		if plain && name == strings.Trim(strings.TrimLeft(name, "#%"), " ") && name != "source" && !isDecoration(name) {
			return append(row, name...)
		}
		return append(append(append(row, '"'), strings.ReplaceAll(name, `"`, `""`)...), '"')
	}
}

// JSON writes a name as the inside of a JSON string.
func JSON(row []byte, name string) []byte {
	for i := range len(name) {
		switch c := name[i]; {
		case c == '"' || c == '\\':
			row = append(row, '\\', c)
		case c < ' ':
			row = fmt.Appendf(row, `\u%04x`, c)
		default:
			row = append(row, c)
		}
	}
	return row
}

// Plain is the Style that changes nothing.
func Plain(row []byte, name string) []byte { return append(row, name...) }
