// Package label maps between the names that a file gives its vertices and
// their indices, and writes those names so that they stay text.
package label

import (
	"cmp"
	"slices"
	"sort"
	"strconv"
	"strings"
)

// Set is a list of distinct labels, in the order of Compare unless it is Unordered or extended. At most one of
// Numbers, Names, Split and extension is set; with none, the labels count up from First.
type Set struct {
	Len     int
	First   int64
	Numbers []int64
	Names   []string
	Split   *Split
	// order lists the vertices by their Names, if those are not in order.
	order     []uint32
	extension *extension
}

// Counting returns the n labels from first on.
func Counting(first int64, n int) *Set { return &Set{Len: n, First: first} }

// OfNumbers returns the set of ascending, distinct numbers.
func OfNumbers(numbers []int64) *Set {
	n := len(numbers)
	if n == 0 {
		return &Set{}
	}
	if numbers[n-1]-numbers[0] == int64(n-1) {
		return Counting(numbers[0], n)
	}
	return &Set{Len: n, Numbers: numbers}
}

// Subset returns the labels at some ascending, distinct positions.
func (s *Set) Subset(positions []int) (*Set, error) {
	if s.Split != nil {
		return s.Split.subset(positions)
	}
	names := make([]string, len(positions))
	for k, v := range positions {
		names[k] = s.Name(v)
	}
	return OfNames(names)
}

// Number returns label v of a set without Names.
func (s *Set) Number(v int) int64 {
	if s.Numbers != nil {
		return s.Numbers[v]
	}
	return s.First + int64(v)
}

// Name returns label v.
func (s *Set) Name(v int) string {
	if s.Names != nil {
		return s.Names[v]
	} else if s.Split != nil {
		return s.askName(v)
	} else if s.extension != nil {
		return s.extension.name(v)
	}
	return strconv.FormatInt(s.Number(v), 10)
}

// Index returns the position of a label.
func (s *Set) Index(name string) (v int, found bool) {
	switch {
	case s.order != nil:
		if k, found := sort.Find(s.Len, func(k int) int { return Compare(name, s.sorted(k)) }); found {
			return int(s.order[k]), true
		}
		return 0, false
	case s.Names != nil:
		return slices.BinarySearchFunc(s.Names, name, Compare)
	case s.Split != nil:
		return s.askIndex(name)
	case s.extension != nil:
		return s.extension.index(name)
	}
	number, ok := canonicalInteger(name)
	switch {
	case !ok:
		return 0, false
	case s.Numbers != nil:
		return slices.BinarySearch(s.Numbers, number)
	}
	offset := uint64(number - s.First)
	return int(offset), number >= s.First && offset < uint64(s.Len)
}

// Compare orders integers of any size by value and before all other labels.
// Those, and spellings of one value such as 7 and 007, go by their bytes.
func Compare(a, b string) int {
	switch aInteger, bInteger := IsInteger(a), IsInteger(b); {
	case aInteger && bInteger:
		return cmp.Or(compareValues(a, b), strings.Compare(a, b))
	case aInteger:
		return -1
	case bInteger:
		return 1
	}
	return strings.Compare(a, b)
}

func compareValues(a, b string) int {
	aSign, aDigits := signAndDigits(a)
	bSign, bDigits := signAndDigits(b)
	bySize := cmp.Or(cmp.Compare(len(aDigits), len(bDigits)), strings.Compare(aDigits, bDigits))
	return cmp.Or(cmp.Compare(aSign, bSign), aSign*bySize)
}

func signAndDigits(integer string) (sign int, digits string) {
	switch digits = strings.TrimLeft(integer, "-0"); {
	case digits == "":
		return 0, digits
	case integer[0] == '-':
		return -1, digits
	}
	return 1, digits
}

// IsInteger reports whether text is digits after an optional minus sign.
func IsInteger[S string | []byte](text S) bool {
	if len(text) > 0 && text[0] == '-' {
		text = text[1:]
	}
	for i := range len(text) {
		if text[i]-'0' > 9 {
			return false
		}
	}
	return len(text) > 0
}

// canonicalInteger parses text if it is how an int64 prints, so that the number can stand for it.
func canonicalInteger[S string | []byte](text S) (int64, bool) {
	if !IsInteger(text) || len(text) > 1 && (text[0] == '0' || text[0] == '-' && text[1] == '0') {
		return 0, false
	}
	number, err := strconv.ParseInt(string(text), 10, 64)
	return number, err == nil
}
