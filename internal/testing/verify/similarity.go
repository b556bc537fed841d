package verify

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	gb "github.com/warpblas/warpblas/graphblas"
)

// similarityTolerance is the relative error allowed in a score. Adamic-Adar's terms are rounded to
// 2^-41 where a degree reaches a million.
const similarityTolerance = 1e-10

// Pair is two vertices in order, and their score.
type Pair = Edge

// Pairs lists the entries of a result row by row.
func Pairs(m *gb.Matrix[float64]) ([]Pair, error) {
	pairs := make([]Pair, 0, m.NVals())
	for at, score := range m.All() {
		pairs = append(pairs, Pair{at.Row, at.Col, score})
	}
	return pairs, m.Err()
}

// overlap is what two vertices have in common: the neighbours, and the sum of 1 / ln(degree) over them.
type overlap struct{ count, rarity float64 }

func (o *overlap) add(degree int) {
	if o.count++; degree > 1 {
		o.rarity += 1 / math.Log(float64(degree))
	}
}

// score takes a metric's name in grb, and the two degrees.
func (o overlap) score(metric string, degreeA, degreeB int) float64 {
	a, b := float64(degreeA), float64(degreeB)
	switch {
	case o.count == 0:
		return 0
	case metric == "jaccard":
		return o.count / (a + b - o.count)
	case metric == "overlap":
		return o.count / min(a, b)
	case metric == "cosine":
		return o.count / math.Sqrt(a*b)
	case metric == "adamic-adar":
		return o.rarity
	case metric == "common":
		return o.count
	}
	return math.NaN()
}

func near(got, want, tolerance float64) bool { return math.Abs(got-want) <= tolerance*want }

// Similarity checks the scores of all edges of the simple graph.
func (g *Graph) Similarity(metric string, edges []Edge) (string, error) {
	var want []gb.Position
	for v := range g.Vertices() {
		for _, u := range g.simple().Neighbours(v) {
			if v < u {
				want = append(want, gb.Position{Row: v, Col: u})
			}
		}
	}
	return g.PairSimilarity(metric, want, edges)
}

// PairSimilarity checks that got scores the pairs asked for, in their order.
func (g *Graph) PairSimilarity(metric string, asked []gb.Position, got []Pair) (string, error) {
	if !slices.EqualFunc(asked, got, func(at gb.Position, p Pair) bool { return at.Row == p.From && at.Col == p.To }) {
		return "", mismatch("the %d pairs that have a score are not the %d that need one", len(got), len(asked))
	}
	s := g.simple()
	var fault atomic.Value
	inParallel(len(got), func() func(int) {
		return func(k int) {
			p, shared := got[k], overlap{}
			few, many := s.Neighbours(p.From), s.Neighbours(p.To)
			if len(few) > len(many) {
				few, many = many, few
			}
			for _, v := range few {
				if _, found := slices.BinarySearch(many, v); found {
					shared.add(len(s.Neighbours(v)))
				}
			}
			if want := shared.score(metric, len(few), len(many)); !near(p.Value, want, similarityTolerance) {
				fault.Store(mismatch("%s and %s score %v, but the reference gives %v", g.Name(p.From), g.Name(p.To), p.Value, want))
			}
		}
	})
	err, _ := fault.Load().(error)
	return fmt.Sprintf("within a relative %g of intersecting each pair's neighbours", similarityTolerance), err
}

// Suggestions checks each source's k best non-neighbours, which got lists row by row. Without
// sources, every vertex is one.
func (g *Graph) Suggestions(metric string, k int, sources []int, got []Pair) (string, error) {
	rows := make([][]Pair, g.Vertices())
	for _, p := range got {
		rows[p.From] = append(rows[p.From], p)
	}
	isSource := slices.Repeat([]bool{len(sources) == 0}, g.Vertices())
	for _, v := range sources {
		isSource[v] = true
	}
	var fault atomic.Value
	inParallel(g.Vertices(), func() func(int) {
		shared := make([]overlap, g.Vertices())
		return func(v int) {
			var candidates []Pair
			if isSource[v] {
				candidates = g.candidates(metric, v, shared)
			}
			if err := g.areBest(metric, v, k, rows[v], candidates); err != nil {
				fault.Store(err)
			}
		}
	})
	err, _ := fault.Load().(error)
	return fmt.Sprintf("the best of all vertices two edges away, to a relative %g", similarityTolerance), err
}

// candidates scores the vertices at distance 2 from v. shared is zero before and after.
func (g *Graph) candidates(metric string, v int, shared []overlap) (found []Pair) {
	s := g.simple()
	var reached []int
	for _, via := range s.Neighbours(v) {
		for _, u := range s.Neighbours(via) {
			if shared[u].count == 0 {
				reached = append(reached, u)
			}
			shared[u].add(len(s.Neighbours(via)))
		}
	}
	for _, u := range reached {
		if _, adjacent := s.Weight(v, u); !adjacent && u != v {
			found = append(found, Pair{v, u, shared[u].score(metric, len(s.Neighbours(v)), len(s.Neighbours(u)))})
		}
		shared[u] = overlap{}
	}
	return found
}

// areBest checks that chosen, which ascends by vertex, is the k best of v's candidates.
func (g *Graph) areBest(metric string, v, k int, chosen, candidates []Pair) error {
	if want := min(k, len(candidates)); len(chosen) != want {
		return mismatch("vertex %s has %d suggestions, not %d", g.Name(v), len(chosen), want)
	}
	if len(chosen) == 0 {
		return nil
	}
	worst := slices.MinFunc(chosen, func(a, b Pair) int { return cmp.Or(cmp.Compare(a.Value, b.Value), b.To-a.To) })
	// Different sums of logarithms can be equal, as 2 / ln 4 and 1 / ln 2 are, and rounding then orders them.
	tiesAreExact, right := metric != "adamic-adar", 0
	for _, c := range candidates {
		at, isChosen := slices.BinarySearchFunc(chosen, c.To, func(p Pair, to int) int { return p.To - to })
		switch {
		case isChosen && near(chosen[at].Value, c.Value, similarityTolerance):
			right++
		case isChosen:
			return mismatch("%s and %s score %v, but the reference gives %v", g.Name(v), g.Name(c.To), chosen[at].Value, c.Value)
		case c.Value > worst.Value*(1+similarityTolerance) || c.Value == worst.Value && c.To < worst.To && tiesAreExact:
			return mismatch("vertex %s is given %s, but %s comes before it with %v", g.Name(v), g.Name(worst.To), g.Name(c.To), c.Value)
		}
	}
	if right < len(chosen) {
		return mismatch("vertex %s is given one that is not two edges away", g.Name(v))
	}
	return nil
}
