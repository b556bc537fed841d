package parse

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/warpblas/warpblas/graphio/internal/column"
	"github.com/warpblas/warpblas/internal/fileio/label"
)

// lowerCase is the bit that makes an ASCII letter lower case.
const lowerCase = 0x20

// exactDigits is the most digits that a float64 always holds exactly.
const exactDigits = 15

// leadingFloat parses the decimal number at i. The end is -1 if there is none. text ends in a line feed.
func leadingFloat(text []byte, i, bits int) (x float64, end int) {
	start, sign := i, 1.0
	if text[i] == '-' {
		i, sign = i+1, -1
	}
	whole, end := digits(text, i)
	count, fraction, places := end-i, uint64(0), 0
	if text[end] == '.' {
		i = end + 1
		fraction, end = digits(text, i)
		places = end - i
	}
	if text[end]|lowerCase == 'e' {
		if end++; text[end] == '-' || text[end] == '+' {
			end++
		}
		_, end = digits(text, end)
	} else if count += places; 0 < count && count <= exactDigits {
		// Both operands are exact, so the quotient is correctly rounded.
		scale := math.Pow10(places)
		return sign * (float64(int64(whole))*scale + float64(int64(fraction))) / scale, end
	}
	x, err := strconv.ParseFloat(asString(text[start:end]), bits)
	if err != nil {
		return 0, -1
	}
	return x, end
}

// asString views text as a string, for a call that keeps no reference to it.
func asString(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }

// parseFloat also takes Fortran's 1D3, inf and nan, but not Go's hexadecimal floats.
func parseFloat(text []byte, bits int) (float64, error) {
	spelled := asString(text)
	if at := strings.IndexAny(spelled, "dD"); at > 0 {
		spelled = spelled[:at] + "e" + spelled[at+1:]
	}
	x, err := strconv.ParseFloat(spelled, bits)
	switch {
	case errors.Is(err, strconv.ErrRange):
		return 0, fmt.Errorf("the value %s is out of range for float%d", excerpt(text), bits)
	case err != nil || strings.ContainsAny(spelled, "xX_"):
		return 0, fmt.Errorf("%s is not a number", excerpt(text))
	}
	return x, nil
}

// addValue appends a real number to b in b's kind. If widen is set, Int gives way
// to Float at a number that it cannot hold; otherwise that number is an error.
func (b *batch) addValue(text []byte, floatBits int, widen bool) error {
	if b.values.Kind < column.Float {
		word, err := parseInteger(bytes.TrimPrefix(text, []byte("+")), b.values.Kind)
		if err == nil {
			b.values.Words = append(b.values.Words, word)
			return nil
		} else if !widen {
			return err
		}
		b.values.ToFloat()
	}
	x, err := parseFloat(text, floatBits)
	b.values.Words = append(b.values.Words, math.Float64bits(x))
	return err
}

func parseInteger(text []byte, kind column.Kind) (word uint64, err error) {
	if !label.IsInteger(text) {
		x, err := parseFloat(text, 64)
		if err == nil && (x != math.Trunc(x) || math.Abs(x) >= math.Pow10(exactDigits) || x < 0 && kind == column.Uint) {
			err = fmt.Errorf("%s is not an integer of type %v", excerpt(text), kind.Type())
		}
		return uint64(int64(x)), err
	}
	if kind == column.Uint {
		word, err = strconv.ParseUint(asString(text), 10, 64)
	} else {
		var signed int64
		signed, err = strconv.ParseInt(asString(text), 10, 64)
		word = uint64(signed)
	}
	if err != nil {
		return 0, fmt.Errorf("the value %s is out of range for %v", excerpt(text), kind.Type())
	}
	return word, nil
}

// maxDim is the longest dimension that a matrix can have.
const maxDim = 1 << 60

// parseCounts parses the sizes in a header.
func parseCounts(words [][]byte) ([]int, error) {
	counts := make([]int, len(words))
	for i, word := range words {
		var err error
		if counts[i], err = strconv.Atoi(string(word)); err != nil || counts[i] < 0 || counts[i] > maxDim {
			return nil, fmt.Errorf("%s is not a size from 0 to 2^60", excerpt(word))
		}
	}
	return counts, nil
}

// parsePosition parses an index that counts from 1, and returns it counted from 0.
func parsePosition(word []byte, what string, size int) (int64, error) {
	position, err := strconv.ParseInt(asString(word), 10, 64)
	switch {
	case errors.Is(err, strconv.ErrSyntax):
		return 0, fmt.Errorf("the %s %s is not an integer", what, excerpt(word))
	case position < 1 || position > int64(size):
		return 0, fmt.Errorf("the %s %s is out of range: it must be from 1 to %d", what, excerpt(word), size)
	}
	return position - 1, nil
}

// Numbers as people write them, by their decimal mark. Digits may be grouped in threes, or as in India.
var (
	withDecimalPoint = regexp.MustCompile(`^[-+]?([1-9]\d{0,2}([,' ]\d{2,3})*[,' ]\d{3}|\d*)(\.\d*)?([eEdD][-+]?\d+)?$`)
	withDecimalComma = regexp.MustCompile(`^[-+]?([1-9]\d{0,2}([.' ]\d{3})+|\d*)(,\d*)?([eEdD][-+]?\d+)?$`)

	typographic = strings.NewReplacer("\u2212", "-", "\u00a0", " ", "\u202f", " ", "\u2009", " ", "\u2019", "'", "\xa0", " ")
	dropGroups  = map[byte]*strings.Replacer{
		'.': strings.NewReplacer(",", "", "'", "", " ", ""),
		',': strings.NewReplacer(".", "", "'", "", " ", "", ",", "."),
	}
)

// validDecimalMarks reports whether text is a number with a decimal point, and whether it is one with a decimal comma.
func validDecimalMarks(text []byte) (point, comma bool) {
	if !bytes.ContainsAny(text, "0123456789") {
		_, err := parseFloat(text, 64)
		return err == nil, err == nil
	}
	spelled := typographic.Replace(string(text))
	return withDecimalPoint.MatchString(spelled), withDecimalComma.MatchString(spelled)
}

func isNumber(text []byte) bool {
	// A shortcut for plain decimals. The layout checks call this on every field of
	// the sample, and the regular expressions are slow.
	const digits = "0123456789"
	unsigned := bytes.TrimPrefix(text, []byte("-"))
	if rest := bytes.TrimLeft(unsigned, digits); len(rest) < len(unsigned) {
		if len(rest) == 0 || (rest[0] == '.' || rest[0] == ',') && len(bytes.TrimLeft(rest[1:], digits)) == 0 {
			return true
		}
	}
	point, comma := validDecimalMarks(text)
	return point || comma
}

// numberFormat reads the numbers of a table.
type numberFormat struct {
	// decimal is the decimal mark, or 0 while the file has not shown it.
	decimal byte
}

func (w numberFormat) addNumber(b *batch, text []byte) error {
	var room [32]byte
	text, saw, err := w.plain(room[:0], text)
	if err != nil {
		return err
	} else if saw == '.' {
		b.see(sawPoint)
	} else if saw == ',' {
		b.see(sawComma)
	}
	return b.addValue(text, 64, true)
}

// plain returns a number as strconv reads it, and may use room for that. It also returns the decimal mark, or 0 if text has no point or comma.
func (w numberFormat) plain(room, text []byte) (_ []byte, mark byte, err error) {
	commas, points, odd := 0, 0, false
	for _, c := range text {
		switch {
		case c == ',':
			commas++
		case c == '.':
			points++
		case groupsDigits(rune(c)):
			odd = true
		}
	}
	switch mark = w.decimal; {
	case !odd && commas == 0 && (points == 0 || points == 1 && mark != ','):
		mark = '.'
	case !odd && commas == 1 && points == 0 && mark == ',':
		text = append(room, text...)
		text[bytes.IndexByte(text, ',')] = '.'
	default:
		if mark, err = w.markOf(text); err != nil {
			return nil, 0, err
		}
		text = withoutGroups(text, mark)
	}
	if commas+points == 0 {
		mark = 0
	}
	return text, mark, nil
}

// groupsDigits reports whether r may stand between groups of digits.
func groupsDigits(r rune) bool { return r == ',' || r == ' ' || r == '\'' || r >= utf8.RuneSelf }

// withoutGroups spells a number, which has some decimal mark, as Go would.
func withoutGroups(text []byte, mark byte) []byte {
	return []byte(dropGroups[mark].Replace(typographic.Replace(string(text))))
}

// markOf returns the decimal mark with which to read text.
func (w numberFormat) markOf(text []byte) (byte, error) {
	point, comma := validDecimalMarks(text)
	switch {
	case !point && !comma:
		return 0, fmt.Errorf("%s is not a number", excerpt(text))
	case w.decimal == '.' && !point, w.decimal == ',' && !comma:
		return 0, fmt.Errorf("%s is not a number when the decimal mark is %q (see --decimal)", excerpt(text), w.decimal)
	case w.decimal != 0:
		return w.decimal, nil
	case point && comma && bytes.IndexByte(text, ',') >= 0:
		return 0, fmt.Errorf("%s is ambiguous: its comma may mark thousands or decimals (choose --decimal . or --decimal ,)", excerpt(text))
	case point:
		return '.', nil
	}
	return ',', nil
}
