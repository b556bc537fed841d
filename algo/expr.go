package algo

import (
	gb "github.com/warpblas/warpblas/graphblas"
	sr "github.com/warpblas/warpblas/semiring"
)

// Shorthands for expressions. None of them computes anything.

// where is x at the positions where condition has an entry that is true.
func where[T any](x gb.Expr[T], condition gb.Expr[bool]) gb.Expr[T] {
	return gb.Masked(x, gb.NonZero(condition))
}

// orZero is x, with a zero wherever it has no entry.
func orZero[T sr.Number](x gb.Expr[T]) gb.Expr[T] {
	return gb.EWiseAdd(sr.First, x, gb.Const[T](0))
}

// ones is 1 wherever x has an entry.
func ones[Z sr.Number, T any](x gb.Expr[T]) gb.Expr[Z] { return gb.Apply(sr.One[Z, T], x) }

// ownIndex is i at each entry i of the vector x.
func ownIndex[Z sr.Integer, T any](x gb.Expr[T]) gb.Expr[Z] {
	return gb.ApplyIndexed(sr.RowIndex[Z, T], x, 0)
}

// eachVertex is i at every i.
func eachVertex[Z sr.Integer]() gb.Expr[Z] { return ownIndex[Z](gb.Const(true)) }

// edgesWhere is those edges (i, j) of a for which relation(v(i), v(j)) holds.
func edgesWhere[T, V any](a gb.Expr[T], relation sr.Binary[V, V, bool], v gb.Expr[V]) gb.Expr[T] {
	return where(a, gb.EWiseMult(relation, gb.ByRow(v), gb.ByCol(v)))
}

const halfWord = 1 << 32

// pack returns high<<32 | low, so that comparing the results compares the pairs. Both are below
// 2^32.
func pack[H, L sr.Integer](high gb.Expr[H], low gb.Expr[L]) gb.Expr[uint64] {
	return gb.EWiseMult(sr.BitOr, gb.ApplyRight(sr.Times, gb.Cast[uint64](high), halfWord), gb.Cast[uint64](low))
}

func unpack(pair gb.Expr[uint64]) (high, low gb.Expr[uint64]) {
	return gb.ApplyRight(sr.Div, pair, halfWord), gb.ApplyRight(sr.BitAnd, pair, halfWord-1)
}

// A hash of 32 bits is a multiplication, a fold of the high half onto the low one, and the same multiplication again.
// With one multiplication alone, the hashes of consecutive numbers would fall in long runs.
const scramble, unscramble = 0x9E3779B1, 0x0E8B2F51

// scrambled is that hash if factor is scramble, and its inverse if it is unscramble.
func scrambled(x gb.Expr[uint32], factor uint32) gb.Expr[uint32] {
	x = gb.ApplyRight(sr.Times, x, factor)
	return gb.ApplyRight(sr.Times, gb.EWiseMult(sr.BitXor, x, gb.ApplyRight(sr.Div, x, 1<<16)), factor)
}
