package parse

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// CellKind says which field of a Cell counts.
type CellKind uint8

// The kinds. A Time is Int nanoseconds after Float whole seconds since 1970.
const (
	Null CellKind = iota
	Int
	Float
	Float32
	Time
	String
)

// Cell is one value of a table.
type Cell struct {
	Kind  CellKind
	Int   int64
	Float float64
	Text  []byte
}

// TimeCell returns the cell of a time.
func TimeCell(t time.Time) Cell {
	return Cell{Kind: Time, Int: int64(t.Nanosecond()), Float: float64(t.Unix())}
}

// BoolCell returns the cell of 0 or 1.
func BoolCell(truth bool) Cell {
	if truth {
		return Cell{Kind: Int, Int: 1}
	}
	return Cell{Kind: Int}
}

// UintCell returns the cell of an unsigned integer, which keeps its digits beyond int64.
func UintCell(n uint64) Cell {
	if n > math.MaxInt64 {
		return Cell{Kind: String, Text: strconv.AppendUint(nil, n, 10)}
	}
	return Cell{Kind: Int, Int: int64(n)}
}

// Condition compares a column with a value.
type Condition struct {
	column, text string
	// admits has a bit each for less, equal and greater.
	admits uint8
	value  Cell
	at     int
}

var (
	conditionForm = regexp.MustCompile(`^\s*(.+?)\s*(==|!=|<>|<=|>=|=|<|>)\s*([^=<>\s].*?)\s*$`)
	comparisons   = map[string]uint8{"<": 1, "=": 2, "==": 2, "<=": 3, ">": 4, "!=": 5, "<>": 5, ">=": 6}
	timeLayouts   = []string{time.DateOnly, time.DateTime, time.RFC3339, "2006-01-02T15:04:05", "2006-01-02 15:04:05Z07:00", "2006-01-02 15:04", "2006-01-02T15:04"}
	startsAsDate  = regexp.MustCompile(`^\d{4}-\d\d?-\d`)
	joinsTwo      = regexp.MustCompile(`(?i)(\s(and|or)\s|&&|\|\|).*[=<>]`)
)

// ParseCondition reads COLUMN OP VALUE.
func ParseCondition(text string) (Condition, error) {
	parts := conditionForm.FindStringSubmatch(text)
	if parts == nil {
		return Condition{}, fmt.Errorf("the condition %q is not COLUMN OP VALUE, with one of = != < <= > >=", text)
	}
	column, _ := unquoted(parts[1])
	value, quoted := unquoted(parts[3])
	c := Condition{column: column, text: text, admits: comparisons[parts[2]], value: Cell{Kind: String, Text: []byte(value)}}
	if number, err := numberCell([]byte(value)); err == nil && !quoted && !math.IsNaN(number.Float) {
		c.value = number
	} else if when, ok := timeCell(value); ok {
		c.value = when
	} else if !quoted && startsAsDate.MatchString(value) {
		return c, fmt.Errorf("in the condition %q, write the time as 2024-01-31 or 2024-01-31T12:00:00Z, or quote it to compare text", text)
	} else if !quoted && joinsTwo.MatchString(value) {
		return c, fmt.Errorf("%q is more than one condition; repeat --where, and all must hold", text)
	}
	return c, nil
}

func unquoted(text string) (string, bool) {
	if n := len(text); n > 1 && text[0] == text[n-1] && strings.IndexByte("'\"`", text[0]) >= 0 {
		return text[1 : n-1], true
	}
	return text, false
}

func numberCell(text []byte) (Cell, error) {
	if n, err := strconv.ParseInt(asString(text), 10, 64); err == nil {
		return Cell{Kind: Int, Int: n}, nil
	}
	x, err := parseFloat(text, 64)
	return Cell{Kind: Float, Float: x}, err
}

// hasDate reports whether text starts like 2024-01-31. Every time does, and no number.
func hasDate(text []byte) bool {
	return len(text) >= len(time.DateOnly) && text[4] == '-' && text[7] == '-'
}

func timeCell(text string) (Cell, bool) {
	afterDate := func(s string) string { return s[min(len(s), len(time.DateOnly)):min(len(s), len(time.DateOnly)+1)] }
	for _, layout := range timeLayouts {
		if afterDate(layout) != afterDate(text) {
			continue // a failed parse is slow
		}
		if t, err := time.Parse(layout, text); err == nil {
			return TimeCell(t), true
		}
	}
	return Cell{}, false
}

func (c Cell) number() float64 {
	switch c.Kind {
	case Int:
		return float64(c.Int)
	case Time:
		return c.Float + float64(c.Int)/float64(time.Second)
	}
	return c.Float
}

// latestSecond is in the year 5138. A larger number is no time in seconds, and likely one in milliseconds.
const latestSecond = 1e11

// holds reports whether a cell meets c. One without a value meets none.
func (c *Condition) holds(cell Cell) (bool, error) {
	want := c.value
	var order int
	if cell.Kind == String && want.Kind != String {
		text := cell.Text
		var ok bool
		if hasDate(text) {
			cell, ok = timeCell(asString(text))
		} else if isBlankOrMissing(text) {
			return false, nil
		} else {
			number, err := numberCell(text)
			cell, ok = number, err == nil
		}
		if !ok {
			return false, fmt.Errorf("%s is neither a number nor a time, which the condition %q needs; quote its value to compare text", excerpt(text), c.text)
		}
	}
	if want.Kind == String && cell.Kind == Int {
		if truth, err := strconv.ParseBool(string(want.Text)); err == nil {
			want = BoolCell(truth)
		}
	}
	switch {
	case cell.Kind == Null || cell.Kind == String && len(cell.Text) == 0 || math.IsNaN(cell.Float):
		return false, nil
	case cell.Kind == String:
		order = bytes.Compare(cell.Text, want.Text)
	case want.Kind == String:
		return false, fmt.Errorf("the condition %q compares text with a column of numbers or times", c.text)
	case cell.Kind == want.Kind:
		order = cmp.Or(cmp.Compare(cell.Float, want.Float), cmp.Compare(cell.Int, want.Int))
	case want.Kind == Time && math.Abs(cell.number()) > latestSecond:
		return false, fmt.Errorf("%.0f is no time in seconds since 1970; give the condition %q a number in the column's own unit", cell.number(), c.text)
	case cell.Kind == Float32:
		order = cmp.Compare(float32(cell.Float), float32(want.number()))
	default:
		order = cmp.Compare(cell.number(), want.number())
	}
	return c.admits>>(order+1)&1 != 0, nil
}

// conditions returns those of the options, with their columns found in a header, which may be empty.
func (in *input) conditions(header []field) (found []Condition, err error) {
	for _, text := range in.opts.Where {
		c, _ := ParseCondition(text) // the options have been checked
		at, ok := chosenRoles([]string{c.column}, sampleRow{fields: header})
		if c.at = at.source; !ok && header == nil {
			return nil, in.faultf(0, "the table has no header, so give the column of the condition %q by its number from 1", text)
		} else if !ok || header != nil && c.at >= len(header) {
			return nil, in.faultf(0, "there is no column %q for the condition %q; the columns are %s", c.column, text, listNames(header))
		}
		found = append(found, c)
	}
	return found, nil
}

func listNames(header []field) string {
	const most = 20
	var names []string
	for _, f := range header[:min(len(header), most)] {
		names = append(names, excerpt(f.text))
	}
	return strings.Join(names, ", ")
}

// meets reports whether a row of text meets the table's conditions.
func (t *table) meets(row sampleRow) (bool, error) {
	for k := range t.where {
		c := &t.where[k]
		if c.at >= len(row.fields) && t.header == nil {
			return false, fmt.Errorf("the row has no column %d for the condition %q", c.at+1, c.text)
		}
		text := row.cell(c.at)
		if c.value.Kind != String && !hasDate(text) && (t.decimal == ',' || bytes.ContainsFunc(text, groupsDigits)) && isNumber(text) {
			var err error
			if text, _, err = t.plain(nil, text); err != nil {
				return false, err
			}
		}
		if holds, err := c.holds(Cell{Kind: String, Text: text}); !holds {
			return false, err
		}
	}
	return true, nil
}
