package backend

import "github.com/warpblas/warpblas/internal/core/store"

// Extraction is the input of Extract.
type Extraction struct {
	// A is a CSR, or dense.
	A *store.Array
	// Rows may come in any order, and repeat. So may Cols if A is dense, and else they strictly ascend.
	Rows, Cols Picks
}

// Picks is N indices on one axis, at least one: the uint32 of List, or if that is nil N steps from Start.
type Picks struct {
	List           *store.Buffer
	Start, Step, N int
}

// Contiguous reports whether p is a range without gaps.
func (p Picks) Contiguous() bool { return p.List == nil && p.Step == 1 }

// Bounds returns a range [lo, hi) that holds p, whose indices ascend on an axis of that length.
func (p Picks) Bounds(length int) (lo, hi int) {
	if p.List != nil {
		return 0, length
	}
	return p.Start, p.Start + (p.N-1)*p.Step + 1
}

// Result returns the array that Extract fills, without entries.
func (e Extraction) Result() store.Array {
	return store.Array{Format: e.A.Format, Rows: e.Rows.N, Cols: e.Cols.N, Type: e.A.Type, Uniform: e.A.Uniform}
}

// Tile is an array, and the distinct places of its rows and columns in a larger one.
type Tile struct {
	A          *store.Array
	Rows, Cols Picks
}

// Embedding is the input of Embed.
type Embedding struct {
	Rows, Cols int
	// Tiles have ascending places, and those that share a row come from left to right. Either
	// all store values, or all have the same Uniform one.
	Tiles []Tile
}

// Result returns the array that Embed fills, without buffers.
func (e Embedding) Result() store.Array {
	first := e.Tiles[0].A
	out := store.Array{Format: store.CSR, Rows: e.Rows, Cols: e.Cols, Type: first.Type, Uniform: first.Uniform}
	for _, t := range e.Tiles {
		out.N += t.A.N
	}
	return out
}

// KroneckerResults returns the arrays that Kronecker fills, without buffers.
func KroneckerResults(a, b *store.Array) (left, right store.Array) {
	left = store.Array{Format: store.CSR, Rows: a.Rows * b.Rows, Cols: a.Cols * b.Cols, N: a.N * b.N, Type: a.Type, Uniform: a.Uniform}
	right = left
	right.Type, right.Uniform = b.Type, b.Uniform
	return left, right
}
