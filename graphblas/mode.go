package graphblas

import "github.com/warpblas/warpblas/internal/expr"

// ModeOptions adjusts [ModeRows].
type ModeOptions struct {
	_ extensible
	// RowScale and LabelCost, both or neither, lower the score of label l in row i by RowScale(i) * LabelCost(l).
	// A missing entry of either is zero. Labels must then be within LabelCost's length.
	RowScale, LabelCost Expr[float64]
}

// ModeRows is the heaviest label in each row. The entry a(i,k) is a vote of that weight for labels(k), if there is one. A label's
// score is the sum of its votes, as a float64, and NaN counts as -Inf. The highest score wins, and on a tie the lowest label.
// A row without votes gives no entry. Labels must be from 0 to 2^60.
//
// It is [ArgMaxRows] of the product of a with the matrix that has a 1 at each (k, labels(k)), but stores neither. It costs one
// pass over the vectors, and one over the rows that the mask allows. Every device gives the same result.
func ModeRows(a, labels Expr[int], opts ModeOptions) Expr[int] {
	operands := []*expr.Term{termOf(a), termOf(labels)}
	if opts.RowScale != nil || opts.LabelCost != nil {
		operands = append(operands, termOf(opts.RowScale), termOf(opts.LabelCost))
	}
	return expression[int]{expr.NewModeRows(operands...)}
}
