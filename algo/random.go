package algo

import (
	"math/rand/v2"

	gb "github.com/warpblas/warpblas/graphblas"
	sr "github.com/warpblas/warpblas/semiring"
)

// shuffler draws hash functions from a seed. Their values depend on neither the device nor the order of evaluation.
type shuffler struct{ *rand.Rand }

func newShuffler(seed uint64) *shuffler { return &shuffler{rand.New(rand.NewPCG(seed, 0))} }

// hash is a new function each time.
func (s *shuffler) hash(x gb.Expr[uint32]) gb.Expr[uint32] {
	return scrambled(scrambled(gb.ApplyRight(sr.BitXor, x, s.Uint32()), scramble), s.Uint32()|1)
}

// fraction is that hash as a number between 0 and 1, both excluded.
func (s *shuffler) fraction(x gb.Expr[uint32]) gb.Expr[float64] {
	return gb.ApplyRight(sr.Div, gb.ApplyRight(sr.Plus, gb.Cast[float64](s.hash(x)), 0.5), 1<<32)
}
