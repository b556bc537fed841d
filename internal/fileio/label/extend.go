package label

// Labels in an order of the program's own, and labels that grow.

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/google/btree"
)

// Check returns why a name could not be written and read again.
func Check(name string) error {
	switch {
	case name == "":
		return errors.New("a label is empty")
	case !utf8.ValidString(name):
		return fmt.Errorf("the label %q is not valid UTF-8", name)
	case strings.ContainsFunc(name, func(r rune) bool { return r < ' ' && r != '\t' && r != '\n' && r != '\r' }):
		return fmt.Errorf("the label %q holds a control character", name)
	}
	return nil
}

// OfNames returns the set that has some labels in the order given, and keeps the slice.
func OfNames(names []string) (*Set, error) {
	s := &Set{Len: len(names), Names: names}
	if len(names) >= Small {
		return nil, errTooMany
	} else if !slices.IsSortedFunc(names, Compare) {
		s.order = make([]uint32, len(names))
		for v := range s.order {
			s.order[v] = uint32(v)
		}
		slices.SortFunc(s.order, func(u, v uint32) int { return Compare(names[u], names[v]) })
	}
	var numbers []int64
	for k := range names {
		name := s.sorted(k)
		if k > 0 && name == s.sorted(k-1) {
			return nil, fmt.Errorf("the label %q is given twice", name)
		} else if number, ok := canonicalInteger(name); ok && s.order == nil && len(numbers) == k {
			numbers = append(numbers, number)
		}
	}
	if len(numbers) == len(names) {
		return OfNumbers(numbers), nil
	}
	return s, nil
}

// sorted returns the k-th name in the order of Compare.
func (s *Set) sorted(k int) string {
	if s.order != nil {
		k = int(s.order[k])
	}
	return s.Names[k]
}

// Unordered reports whether Names are in another order than that of Compare.
func (s *Set) Unordered() bool { return s.order != nil }

// extension is the labels that follow those of a base. Its trees are copy-on-write, so that extending it again copies little.
type extension struct {
	base             *Set
	byName, byVertex *btree.BTreeG[named]
	cloning          sync.Mutex
}

type named struct {
	name   string
	vertex int
}

// Extend returns s followed by those of some names that it lacks.
func (s *Set) Extend(names []string) (*Set, error) {
	const degree = 8
	e := &extension{base: s}
	if from := s.extension; from != nil {
		from.cloning.Lock()
		e.base, e.byName, e.byVertex = from.base, from.byName.Clone(), from.byVertex.Clone()
		from.cloning.Unlock()
	} else {
		e.byName = btree.NewG(degree, func(a, b named) bool { return a.name < b.name })
		e.byVertex = btree.NewG(degree, func(a, b named) bool { return a.vertex < b.vertex })
	}
	extended := &Set{Len: s.Len, extension: e}
	for _, name := range names {
		if _, found := extended.Index(name); found {
			continue
		} else if err := Check(name); err != nil {
			return nil, err
		}
		e.byName.ReplaceOrInsert(named{name, extended.Len})
		e.byVertex.ReplaceOrInsert(named{name, extended.Len})
		extended.Len++
	}
	if extended.Len == s.Len {
		return s, nil
	}
	return extended, nil
}

func (e *extension) name(v int) string {
	if v < e.base.Len {
		return e.base.Name(v)
	}
	found, _ := e.byVertex.Get(named{vertex: v})
	return found.name
}

func (e *extension) index(name string) (int, bool) {
	if found, ok := e.byName.Get(named{name: name}); ok {
		return found.vertex, true
	}
	return e.base.Index(name)
}

// Flat returns s in a form that the writers take: without an extension, and split only if it is in order.
func (s *Set) Flat() (*Set, error) {
	if s.extension == nil && (s.Split == nil || !s.Split.unordered) {
		return s, nil
	}
	whole, err := s.Whole()
	if err != nil || s.extension == nil {
		return whole, err
	}
	return OfNames(whole.spelled().Names)
}

// Numbered reports whether the labels are kept as numbers.
func (s *Set) Numbered() bool { return !s.Named() && s.extension == nil }
