package crosscheck

import (
	"maps"
	"slices"

	"github.com/warpblas/warpblas/internal/testing/model"
)

// Size is a family of shapes.
type Size string

// The sizes. In Long and Longer one axis is long and the others are short, so that
// matrices can be dense; in Skewed and Large all are long, and matrices are sparse.
const (
	Tiny   Size = "tiny"   // 0 to 3
	Small  Size = "small"  // up to 20
	Warp   Size = "warp"   // around 32 and 64
	Long   Size = "long"   // around the powers of two up to 8192
	Skewed Size = "skewed" // empty rows, rows around 32 and 1024, and a full one
	Huge   Size = "huge"   // up to 2^60
	Longer Size = "longer" // Long, with work for many threads and blocks
	Large  Size = "large"  // Skewed, likewise
	Mixed  Size = "mixed"  // just long enough that objects with few entries are hypersparse, and others not
	// Uneven objects have a handful of entries or thousands, so that a small operand bounds the work on a large one.
	Uneven Size = "uneven"
)

const (
	// listable is the longest axis on which entries are spread evenly. On longer ones
	// they gather at a few spots, or operands would never meet.
	listable = 1 << 21
	// mappedLength is the engine's: on a longer axis it may number only the rows in use.
	mappedLength = 1 << 20
	// giantRowShare is how many times all the other entries one row may have.
	giantRowShare = 4
	// maxDim is the longest axis that the engine allows.
	maxDim = 1 << 60
)

// cells returns the most positions of a dense object.
func (s Size) cells() int {
	switch s {
	case Long, Uneven:
		return 1 << 15
	case Longer, Large:
		return 1 << 19
	}
	return 1 << 13
}

// entries returns about the most entries of a sparse object.
func (s Size) entries() int {
	switch s {
	case Huge:
		return 80
	case Longer, Large, Mixed:
		return 80_000
	}
	return 2500
}

// axis draws a length. long says whether it is the long one of a size that has one.
func (g *generator) axis(long bool) int {
	around := func(low, high int) int { return 1<<g.between(low, high) + g.between(-1, 1) }
	switch size := g.Size; {
	case size == Tiny:
		return pick(g.random, []int{0, 1, 1, 2, 2, 3})
	case size == Small:
		return g.between(2, 20)
	case size == Warp:
		return around(5, 6)
	case size == Skewed:
		return g.between(1030, 1500)
	case size == Large:
		return g.between(35_000, 70_000)
	case size == Mixed:
		return mappedLength + g.between(1, 9)
	case size == Uneven:
		return pick(g.random, []int{1, 3, 3000, 3001, 8190, 8192})
	case size == Huge:
		return pick(g.random, []int{maxDim, maxDim, 1<<40 + 3, 1 << 32, 1 << 31, 1<<31 - 1, 1 << 27, 9})
	case !long:
		return g.between(1, 3)
	case size == Long:
		return around(7, 13)
	}
	return around(16, 17)
}

// spot draws an index below n.
func (g *generator) spot(n int) int {
	if n <= listable {
		return g.random.IntN(n)
	}
	return pick(g.random, []int{0, 1, 2, 5, 1<<31 - 1, 1 << 31, 1 << 32, 1<<32 + 1, 1<<53 + 1, n / 2, n - 3, n - 2, n - 1}) % n
}

// object draws an object's contents. value gives each entry's.
func (g *generator) object(t *Type, s Shape, storage Storage, value func() any) *Object {
	dense := storage.isDense()
	if dense && !s.fits(g.Size.cells()) || storage == Symmetric && (s.Vector || s.Rows != s.Cols) {
		storage, dense = Sparse, false
	}
	o := &Object{t, s, storage, model.New[Claim](s.Rows, s.Cols)}
	if storage == Empty || s.fits(0) {
		return o
	}
	var positions []model.Position
	if dense {
		positions = everywhere(s)
	} else {
		positions = g.sparsePattern(s)
	}
	o.Want.Entries = make(map[model.Position]Claim, len(positions))
	x, bitmapOdds := Exactly(value()), pick(g.random, []float64{0.7, 0.7, 0.7, 0.01})
	for _, p := range positions {
		if !storage.isUniform() {
			x = Exactly(value())
		}
		if !storage.isBitmap() || g.random.Float64() < bitmapOdds {
			o.Want.Entries[p] = x
		}
		if storage == Symmetric {
			o.Want.Entries[model.Position{Row: p.Col, Col: p.Row}] = x
		}
	}
	return o
}

func everywhere(s Shape) (all []model.Position) {
	for i := 0; i < s.Rows && s.Cols > 0; i++ {
		for j := range s.Cols {
			all = append(all, model.Position{Row: i, Col: j})
		}
	}
	return all
}

// sparsePattern draws positions, some of them more than once.
func (g *generator) sparsePattern(s Shape) []model.Position {
	var positions []model.Position
	if s.Vector || !g.chance(4) {
		positions = g.skewedRows(s)
	} else {
		for _, p := range g.skewedRows(matrixOf(s.Cols, s.Rows)) {
			positions = append(positions, model.Position{Row: p.Col, Col: p.Row})
		}
	}
	// Independent sparse patterns would hardly overlap, so share some with an earlier term.
	if alike := filter(g.terms, func(t *Term) bool { return t.Shape == s }); len(alike) > 0 && !g.chance(4) {
		entries := pick(g.random, alike).Want.Sorted()
		for range min(len(entries), 2*len(positions)) {
			positions = append(positions, pick(g.random, entries).Position)
		}
	}
	return positions
}

// skewedRows scatters entries, leaves a third of a tall matrix's rows empty, and gives
// some rows the lengths at which kernels change their method.
func (g *generator) skewedRows(s Shape) (positions []model.Position) {
	budget := g.Size.entries()
	lengths := map[int]int{}
	if g.Size == Mixed {
		// The middle one is hypersparse, and two such together are not.
		budget = pick(g.random, []int{budget / 100, budget * 2 / 3, budget * 4 / 3})
	}
	if g.Size == Uneven && g.chance(2) {
		budget = g.between(1, 7)
	}
	budget >>= g.halvings
	if !s.Vector && s.Cols <= mappedLength {
		for _, length := range []int{31, 32, 33, 1023, 1024, 1025, s.Cols} {
			if length <= min(s.Cols, giantRowShare*budget) && len(lengths) < s.Rows/3 && (length == s.Cols || g.chance(2)) {
				lengths[g.spot(s.Rows)] = length
			}
		}
	}
	for _, i := range slices.Sorted(maps.Keys(lengths)) {
		for _, j := range g.random.Perm(s.Cols)[:lengths[i]] {
			positions = append(positions, model.Position{Row: i, Col: j})
		}
	}
	if sparseness := pick(g.random, []int{2, 3, 8, 40}); s.fits(budget * sparseness) {
		budget = s.Rows*s.Cols/sparseness + g.between(1, 2)
	}
	for range budget {
		p := model.Position{Row: g.spot(s.Rows), Col: g.spot(s.Cols)}
		if _, exact := lengths[p.Row]; !exact && (s.Vector || s.Rows < 6 || p.Row%3 != 1) {
			positions = append(positions, p)
		}
	}
	return positions
}

// indices draws count indices, and the length of an axis that they lie on.
func (g *generator) indices(count int) (s Indices, length int) {
	s.Step, s.Count = 1, count
	margin := min(g.between(0, 3), (maxDim-count)/2)
	switch kind := g.random.IntN(5); {
	case kind == 0:
		s.Kind = "All"
		return s, count
	case kind == 1:
		s.Kind, s.Start = "Range", margin
		return s, max(count+margin, g.dim()*g.between(0, 1))
	case kind == 2 || count > mappedLength:
		s.Kind, s.Start = "Stride", margin
		if count < maxDim/4 {
			s.Step = g.between(1, 3)
		}
		length = count*s.Step + margin
		if g.chance(2) && count > 0 {
			s.Start, s.Step = length-1, -s.Step
		}
		return s, length
	}
	length = max(g.dim(), count/2, 1)
	s.Kind, s.List = "List", make([]int, count)
	for k := range s.List {
		s.List[k] = g.spot(length)
	}
	if g.chance(3) && count <= length && length <= listable {
		s.List = g.random.Perm(length)[:count]
	}
	if g.chance(4) {
		slices.Sort(s.List)
	}
	return s, length
}

// index draws one index that drops its axis, and the axis's length.
func (g *generator) index() (s Indices, length int) {
	length = max(1, g.dim())
	return Indices{model.Indices{Start: g.spot(length), Step: 1, Count: 1}, "Index"}, length
}

// partition cuts n into one to three parts, which may be empty.
func (g *generator) partition(n int) (sizes []int) {
	for range g.between(0, 2) {
		part := g.spot(n + 1)
		sizes, n = append(sizes, part), n-part
	}
	return append(sizes, n)
}

// between draws from low to high, both included.
func (g *generator) between(low, high int) int { return low + g.random.IntN(high-low+1) }

// chance is true one time in n.
func (g *generator) chance(n int) bool { return g.random.IntN(n) == 0 }

func filter[T any](all []T, keep func(T) bool) (kept []T) {
	for _, x := range all {
		if keep(x) {
			kept = append(kept, x)
		}
	}
	return kept
}
