package backend

import (
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/operator"
	"github.com/warpblas/warpblas/internal/core/store"
)

// Tuples is the input of Build: N entries in any order, all within the shape.
type Tuples struct {
	Rows, Cols, N int
	// RowOf and ColOf hold N uint32 each. RowOf is nil for a vector.
	RowOf, ColOf *store.Buffer
	Type         *elem.Type
	// Values holds N elements, or is nil if all are Uniform; repeats of a position
	// are then dropped.
	Values  *store.Buffer
	Uniform elem.Value
	// Join combines the values at one position from left to right in input order; it
	// need not be associative. If it is nil, a repeat is a *DuplicateError.
	Join *operator.Op
}

// Products says how a product forms its partial products and adds them up. An operand whose type is
// not the one Multiply takes is converted as it is read, as operator.Cast does.
// An operand that Multiply does not read may be of any type.
type Products struct {
	// Multiply's Go form is nil only if it is positional; then every partial product is the
	// inner index k, converted to Multiply.Out.
	operator.Semiring
	// Uniform, unless empty, promises that every entry of the result has this
	// value, so that only the pattern is computed and the result is Uniform.
	Uniform elem.Value
}

// VectorProduct is the input of Pull and Push.
type VectorProduct struct {
	Products
	A, U *store.Array
	// VectorFirst makes the partial products Multiply(u, A) and not Multiply(A, u).
	VectorFirst bool
	// Mask, if its Array is set, is dense; the result has no entry that it forbids.
	Mask Mask
	// Fanout, for Push, is at least what Backend.Fanout would return.
	Fanout int
	// LongestRow, for Push, is that of A if the caller knows it, and else zero.
	LongestRow int
}

// Mask allows the positions at which Array has an entry, or with Valued one that
// is true, in which case Array holds bool. Complement allows the others instead.
type Mask struct {
	Array              *store.Array
	Valued, Complement bool
}

// MatrixProduct is the input of Multiply and MultiplyReduce.
type MatrixProduct struct {
	Products
	// A and B are CSR or Full, and A is Full only if B is.
	A, B *store.Array
	// Mask, if set, is a CSR whose pattern holds the only entries to compute.
	Mask *store.Array
	// Dots says that B holds the right operand's transpose, so that each entry joins a row of A with a
	// row of B. With a CSR A it needs a Mask and a CSR B. With a Full A and a Mask it is always set.
	Dots bool
	// TransposedA says that a Full A holds the left operand's transpose. It excludes Mask, Dots and Present.
	TransposedA bool
	// Present, if set, has a bool for each row of a Full A, and excludes Mask. No operator may see the values
	// of a row that is marked false, and the result's values in that row are unspecified.
	Present *store.Buffer
}

// Shape returns the rows and columns of the result, and the length of the dimension that is summed over.
func (p MatrixProduct) Shape() (rows, cols, inner int) {
	rows, cols, inner = p.A.Rows, p.B.Cols, p.A.Cols
	if p.TransposedA {
		rows, inner = inner, rows
	}
	if p.Dots {
		cols = p.B.Rows
	}
	return rows, cols, inner
}

// RowReduction is the input of ReduceRows.
type RowReduction struct {
	// A is CSR or Full. Its values are converted to the monoid's type as they are read.
	A      *store.Array
	Monoid *operator.Monoid
	// Columns reduces the columns instead. A is then Full.
	Columns bool
	// Arg, with the built-in minimum or maximum, gives the int64 column of the
	// extreme and not its value: the lowest on a tie, or if all values are NaN.
	Arg bool
}

// NoLabel marks a column whose entries do not vote.
const NoLabel = ^uint32(0)

// Mode is the input of ModeRows. A label's score in a row is the sum of the entries in its columns, less
// the row's scale times the label's cost. Package reference defines the ranking.
type Mode struct {
	// A is a CSR of int64.
	A *store.Array
	// Labels has a uint32 for each column, which is below LabelCount or is NoLabel.
	Labels     *store.Buffer
	LabelCount int
	// Scales and Costs have a float64 for each row and each label, or are both nil.
	Scales, Costs *store.Buffer
	// Wanted, if set, has a bool for each row. The others give no entry.
	Wanted *store.Buffer
}

// Sort is the input of SortRows. The sort is stable, -0 equals +0, and NaN comes
// last in either direction. The results have an element for each slot of A.
type Sort struct {
	// A is a List, CSR or Full array of integers or floats, and is not Uniform.
	A          *store.Array
	Descending bool
	// LowBit and HighBit bound the bits compared, [LowBit, HighBit). They span the
	// whole type unless it is unsigned.
	LowBit, HighBit int
	// Columns asks for the second result, as uint32. It is nil otherwise.
	Columns bool
}

// TopK is the input of TopKRows. Values are ranked as Sort ranks them.
type TopK struct {
	// A is a CSR or Full matrix of integers or floats.
	A *store.Array
	// K is how many entries a row keeps, from 1 to the number of columns.
	K          int
	Descending bool
}

// Metric is how Nearest measures.
type Metric uint8

// The metrics.
const (
	SquaredL2    Metric = iota // never below zero
	L2                         // the root of SquaredL2
	Cosine                     // 1 - cos, within [0, 2]; 1 if either vector is zero
	InnerProduct               // the largest wins, and is the distance reported
)

// NearestMethod is how Nearest rules centres out before it measures the rest.
type NearestMethod uint8

// The methods.
const (
	AutoMethod   NearestMethod = iota
	DenseFilter                // scores every dimension; X is Full
	SparseFilter               // scores the entries of X, which is CSR
	NoFilter                   // measures every pair
)

func (m NearestMethod) String() string {
	return [...]string{"auto", "dense filter", "sparse filter", "direct measurement"}[m]
}

// Nearest is the input of the primitive of that name. Package reference defines the
// distances and their ranking, which no method changes by a bit.
type Nearest struct {
	// X is Full or CSR, where a missing entry is zero. C is Full. Both hold float32
	// or both float64, have the same width, at least 1, and are not Uniform.
	X, C *store.Array
	// K is at least 1, and at most the number of centres that a point may have.
	K int
	// ExcludeSelf keeps centre i from point i.
	ExcludeSelf bool
	Metric      Metric
	Method      NearestMethod
}
