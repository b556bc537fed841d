package engine

import (
	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/operator"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/expr"
	"github.com/warpblas/warpblas/semiring"
)

// A product of few rows whose entries are all equal, such as a step of several searches, is only a
// pattern. Each column of the left factor then fits a word, with a bit for each row, and one push or
// pull of those words serves every row.

const wordRows = 64

var (
	wordUnion = monoidOf(semiring.BitUnion[uint64])
	wordAnd   = binaryOf(semiring.BitAnd[uint64])
	wordTimes = binaryOf(semiring.Times[uint64])
	// rowBits has each row's bit.
	rowBits = func() (bits [wordRows]uint64) {
		for row := range bits {
			bits[row] = 1 << row
		}
		return bits
	}()
)

// suitsWords reports whether p is such a product, with enough partial products to pay for
// a pass over every position of the result.
func (s *scope) suitsWords(p backend.MatrixProduct) bool {
	if p.Uniform == "" || p.Mask != nil || p.B.Format != store.CSR || p.A.Rows > wordRows ||
		axesOf(p.A).hypersparse() || axesOf(p.B).hypersparse() {
		return false
	}
	least := max(p.A.Rows*p.B.Cols/denseRatio, p.A.Cols/denseRatio, 1)
	if p.A.N < least/max(must(s.backend.LongestRow(&s.call, p.B)), 1) {
		return false
	}
	columns := s.keep(&store.Array{
		Format: store.List, Rows: 1, Cols: p.A.Cols, N: p.A.N, Type: elem.Bool, Uniform: trueValue, Indices: p.A.Indices.Retain(), Unsorted: true,
	})
	return must(s.backend.Fanout(&s.call, p.B, columns)) >= least
}

// productByWords returns p as a formula that tests bits, so that a mask costs no pass of its own.
// right is the operand that p.B came from.
func (s *scope) productByWords(p backend.MatrixProduct, right operand) *node {
	if axesOf(right.asStored(s)).hypersparse() { // only p.B is numbered as the words are
		right = operand{array: p.B}
	}
	bits := s.bring(HostFlat(rowBits[:p.A.Rows]), s.place)
	packing := backend.VectorProduct{Products: wordProducts(p.A), A: p.A, U: s.prefixList(bits, p.A.Rows), Fanout: p.A.N}
	return s.stepWords(p, s.result(s.backend.Push(&s.call, packing)), bits, right)
}

// bitmapByWords is productByWords for a left factor that is a bitmap, whose flags it packs directly.
// ok is false for any other product.
func (s *scope) bitmapByWords(f matrixFactors) (_ *node, ok bool) {
	a := f.leftOperand.inAnyFormat(s)
	if f.mask != nil || f.leftOperand.flip != asIs || a == nil || a.Format != store.Bitmap || a.Rows > wordRows ||
		f.right.Shape.Cols > a.Cols || s.count(a)+a.Rows*s.stepCost() < a.Slots()/denseRatio {
		return nil, false
	}
	b := f.rightOperand.inAnyFormat(s)
	if b == nil || b.Format != store.CSR || axesOf(b).hypersparse() {
		return nil, false
	}
	p := backend.MatrixProduct{Products: productsOf(f.ring, a, b), A: a, B: b}
	if p.Uniform == "" {
		return nil, false
	}
	flags, word := s.firstOf(a.Present, elem.Bool, a.Slots()), s.none(elem.Uint64)
	for row, bit := range rowBits[:a.Rows] {
		flag := s.cast(s.elementAt(flags, s.plus(colNode, row*a.Cols)), elem.Uint64)
		word = s.merge(wordUnion.Op, word, s.apply(wordTimes, flag, s.constant(elem.Uint64, elem.ValueOf(bit))))
	}
	if a.N < a.Cols { // so that a push may skip the columns without entries
		word = s.filter(word, s.cast(word, elem.Bool))
	}
	words := s.compute(word, expr.VectorShape(a.Cols))
	return s.stepWords(p, words, s.bring(HostFlat(rowBits[:a.Rows]), s.place), f.rightOperand), true
}

func wordProducts(matrix *store.Array) backend.Products {
	return backend.Products{Semiring: operator.Semiring{Add: wordUnion, Multiply: operator.Second(matrix.Type, elem.Uint64)}}
}

// stepWords multiplies the packed columns of p.A by right, and tests the result's bits.
func (s *scope) stepWords(p backend.MatrixProduct, words, bits *store.Array, right operand) *node {
	s.call.Note("rows as bits")
	words = s.pushOrPull(backend.VectorProduct{Products: wordProducts(p.B), U: words}, right.transposed(), expr.Cheaper, nil, expr.Shape{})
	bit := s.apply(wordAnd, s.lookup(words, elem.Uint64, colNode, mostSlots), s.elementAt(bits, rowNode))
	return s.filter(s.constant(p.Add.Out, p.Uniform), s.cast(bit, elem.Bool))
}
