package label

// Labels that are split among the processes of a cluster. Each has one range of them, in order.

import (
	"cmp"
	"slices"
	"sort"

	"github.com/warpblas/warpblas/internal/cluster/comm"
)

// Split stands in a Set for its Numbers or Names. All processes must then call the Set's methods together.
type Split struct {
	Comm *comm.Comm
	// own holds the labels from starts[Comm.Rank] on.
	own              *Set
	starts           []int
	named, unordered bool
	// whole is gathered once the program has asked for so many labels that single rounds would cost more.
	whole *Set
	asked int
}

// labelsPerRound is how many labels can be gathered in the time of one round.
const labelsPerRound = 256

// Join returns the set whose ranges the processes have, in their order.
func Join(c *comm.Comm, own *Set) (*Set, error) {
	type outline struct {
		Len         int
		First, Last int64
		Named       bool
	}
	o := outline{Len: own.Len, Named: own.Names != nil}
	if own.Len > 0 && !o.Named {
		o.First, o.Last = own.Number(0), own.Number(own.Len-1)
	}
	all, err := comm.Gather(c, "Labels", o)
	if err != nil {
		return nil, err
	}
	s, total := &Split{Comm: c, own: own, starts: []int{0}}, outline{}
	for _, o := range all {
		if total.Len == 0 {
			total.First = o.First
		}
		if o.Len > 0 {
			total.Len, total.Last, s.named = total.Len+o.Len, o.Last, s.named || o.Named
		}
		s.starts = append(s.starts, total.Len)
	}
	if !s.named && (total.Len == 0 || total.Last-total.First == int64(total.Len-1)) {
		return Counting(total.First, total.Len), nil
	}
	if s.named && own.Names == nil {
		s.own = own.spelled()
	}
	return &Set{Len: total.Len, Split: s}, nil
}

func (s *Set) spelled() *Set {
	names := make([]string, s.Len)
	for v := range names {
		names[v] = s.Name(v)
	}
	return &Set{Len: s.Len, Names: names}
}

// Own returns this process's range, which is all of s unless that is split.
func (s *Set) Own() *Set {
	if s.Split != nil {
		return s.Split.own
	}
	return s
}

// Comm returns nil unless s, which may be nil, is split.
func (s *Set) Comm() *comm.Comm {
	if s == nil || s.Split == nil {
		return nil
	}
	return s.Split.Comm
}

// Named reports whether the labels are kept as text.
func (s *Set) Named() bool { return s.Names != nil || s.Split != nil && s.Split.named }

func (s *Set) slice(lo, hi int) *Set {
	switch {
	case s.Names != nil:
		return &Set{Len: hi - lo, Names: s.Names[lo:hi]}
	case s.Numbers != nil:
		return &Set{Len: hi - lo, Numbers: s.Numbers[lo:hi]}
	}
	return Counting(s.First+int64(lo), hi-lo)
}

// listed returns the labels of some sets end to end, as numbers unless any has names.
func listed(sets []*Set) (numbers []int64, names []string) {
	named := slices.ContainsFunc(sets, (*Set).Named)
	for _, s := range sets {
		for v := range s.Len {
			if named {
				names = append(names, s.Name(v))
			} else {
				numbers = append(numbers, s.Number(v))
			}
		}
	}
	return numbers, names
}

func concatenated(sets []*Set) (*Set, error) {
	numbers, names := listed(sets)
	if names == nil && slices.IsSorted(numbers) {
		return OfNumbers(numbers), nil
	} else if names == nil {
		names = (&Set{Len: len(numbers), Numbers: numbers}).spelled().Names
	}
	return OfNames(names)
}

// Deal splits the labels that the first process has.
func Deal(c *comm.Comm, all *Set) (*Set, error) {
	unordered, err := comm.Any(c, all.Unordered())
	if err != nil {
		return nil, err
	}
	parts := make([]*Set, c.Size)
	for p := range parts {
		parts[p] = all.slice(all.Len*p/c.Size, all.Len*(p+1)/c.Size)
	}
	if parts, err = comm.Swap(c, "Labels", parts); err != nil {
		return nil, err
	}
	own := parts[0]
	if unordered {
		if own, err = OfNames(own.Names); err != nil {
			return nil, err
		} else if !own.Named() {
			own = own.spelled()
		}
	}
	if all, err = Join(c, own); err == nil && all.Split != nil {
		all.Split.unordered = unordered
	}
	return all, err
}

func union(sets []*Set) *Set {
	numbers, names := listed(sets)
	if slices.Sort(numbers); names == nil {
		return OfNumbers(slices.Clone(slices.Compact(numbers)))
	}
	slices.SortFunc(names, Compare)
	names = slices.Clone(slices.Compact(names))
	return &Set{Len: len(names), Names: names}
}

// Merge returns the union of every process's labels, and the index there of each of this one's. It is a sample sort.
// Without a cluster it returns own, and no indices.
func Merge(c *comm.Comm, own *Set) (all *Set, indexOf []uint32, err error) {
	if c == nil {
		return own, nil, nil
	}
	const samplesPerProcess = 64
	var samples []string
	for v, step := 0, own.Len/(samplesPerProcess*c.Size)+1; v < own.Len; v += step {
		samples = append(samples, own.Name(v))
	}
	everyones, err := comm.Gather(c, "Labels", samples)
	if err != nil {
		return nil, nil, err
	}
	samples = slices.SortedFunc(slices.Values(slices.Concat(everyones...)), Compare)
	parts, lo := make([]*Set, c.Size), 0
	for p := range parts {
		hi := own.Len
		if next := (p + 1) * len(samples) / c.Size; next < len(samples) {
			hi = sort.Search(own.Len, func(v int) bool { return Compare(own.Name(v), samples[next]) >= 0 })
		}
		parts[p], lo = own.slice(lo, hi), hi
	}
	if parts, err = comm.Swap(c, "Labels", parts); err != nil {
		return nil, nil, err
	}
	mine := union(parts)
	first, total, err := comm.Sum(c, "Labels", mine.Len)
	if err != nil {
		return nil, nil, err
	} else if total >= Small {
		return nil, nil, errTooMany
	}
	answers := make([][]uint32, c.Size)
	for p, part := range parts {
		for v, at := 0, 0; v < part.Len; at++ {
			if mine.Names == nil && mine.Number(at) == part.Number(v) || mine.Names != nil && mine.Names[at] == part.Name(v) {
				answers[p], v = append(answers[p], uint32(first+at)), v+1
			}
		}
	}
	if answers, err = comm.Swap(c, "Labels", answers); err == nil {
		all, err = Join(c, mine)
	}
	return all, slices.Concat(answers...), err
}

// Whole returns s with all its labels in this process.
func (s *Set) Whole() (*Set, error) {
	if s.extension != nil { // whose base then answers by itself
		_, err := s.extension.base.Whole()
		return s, err
	} else if s.Split == nil {
		return s, nil
	} else if s.Split.whole == nil {
		ranges, err := comm.Gather(s.Comm(), "Labels", s.Own())
		if err != nil {
			return nil, err
		}
		if s.Split.whole, err = concatenated(ranges); err != nil {
			return nil, err
		}
	}
	return s.Split.whole, nil
}

// subset is Subset, for which each process may give positions of its own.
func (s *Split) subset(positions []int) (*Set, error) {
	wanted := make([][]int, s.Comm.Size)
	for p := range wanted {
		for ; len(positions) > 0 && positions[0] < s.starts[p+1]; positions = positions[1:] {
			wanted[p] = append(wanted[p], positions[0]-s.starts[p])
		}
	}
	wanted, err := comm.Swap(s.Comm, "Labels", wanted)
	answers := make([]*Set, len(wanted))
	for p := 0; p < len(wanted) && err == nil; p++ {
		answers[p], err = s.own.Subset(wanted[p])
	}
	if err == nil {
		answers, err = comm.Swap(s.Comm, "Labels", answers)
	}
	if err != nil {
		return nil, err
	}
	return concatenated(answers)
}

// ask returns the answer of the process that has one. find gets some labels, and the index of their first.
// Name and Index cannot return an error, so the cluster's next call does.
func ask[T comparable](s *Set, name string, find func(labels *Set, first int) T) (answer T) {
	var err error
	if split := s.Split; split.whole == nil && split.asked < s.Len/labelsPerRound {
		var answers []T
		split.asked++
		answers, err = comm.Gather(split.Comm, name, find(split.own, split.starts[split.Comm.Rank]))
		answer = cmp.Or(answers...)
	} else if whole, wholeErr := s.Whole(); wholeErr != nil {
		err = wholeErr
	} else {
		return find(whole, 0)
	}
	if err != nil {
		s.Comm().Defer(err)
	}
	return answer
}

func (s *Set) askName(v int) string {
	return ask(s, "Name", func(labels *Set, first int) string {
		if v < first || v >= first+labels.Len {
			return ""
		}
		return labels.Name(v - first)
	})
}

func (s *Set) askIndex(name string) (int, bool) {
	next := ask(s, "Index", func(labels *Set, first int) int {
		if v, found := labels.Index(name); found {
			return first + v + 1
		}
		return 0
	})
	return max(next-1, 0), next > 0
}
