package reference

import (
	"math"
	"math/big"
	"reflect"

	"github.com/warpblas/warpblas/internal/testing/model"
	"github.com/warpblas/warpblas/semiring"
)

// Reduce joins all entries in the order of Sorted. Only a matrix without
// entries gives the identity.
func (operations[T]) Reduce(join func(x, y T) T, identity T, a matrix[T]) T {
	if len(a.Entries) == 0 {
		return identity
	}
	return reduce(join, a.Sorted())
}

// ReduceRows joins the entries of each row. A row without entries gives none.
func (operations[T]) ReduceRows(join func(x, y T) T, a matrix[T]) matrix[T] {
	return eachRow(a, func(row []entry[T]) T { return reduce(join, row) })
}

// RowMeans returns the mean of the stored entries of each row that has any. They
// are added and divided exactly, then rounded once.
func (numbers[T]) RowMeans(a matrix[T]) matrix[float64] {
	return eachRow(a, func(row []entry[T]) float64 {
		sum, notFinite := new(big.Float).SetPrec(big.MaxPrec), 0.0
		for _, e := range row {
			switch x := reflect.ValueOf(e.Value); {
			case x.CanInt():
				sum.Add(sum, new(big.Float).SetInt64(x.Int()))
			case x.CanUint():
				sum.Add(sum, new(big.Float).SetUint64(x.Uint()))
			case math.IsNaN(x.Float()) || math.IsInf(x.Float(), 0):
				notFinite += x.Float()
			default:
				sum.Add(sum, big.NewFloat(x.Float()))
			}
		}
		if notFinite != 0 {
			return notFinite
		}
		exact, _ := sum.Rat(nil)
		mean, _ := exact.Quo(exact, big.NewRat(int64(len(row)), 1)).Float64()
		return mean
	})
}

// ArgExtremeRows returns the column of each row's least entry, or with largest of
// its greatest. Ties go to the lowest column, and NaN wins only if all are NaN.
func (numbers[T]) ArgExtremeRows(a matrix[T], largest bool) matrix[int] {
	return eachRow(a, func(row []entry[T]) int {
		best := row[0]
		for _, e := range row {
			if before(e.Value, best.Value, largest) {
				best = e
			}
		}
		return best.Col
	})
}

// ModeRows adds up each row's entries by the labels of their columns, takes scale times cost from each sum,
// and returns the label of the greatest. Ties go to the lowest label, and NaN counts as -Inf.
func (numbers[T]) ModeRows(a matrix[T], labels matrix[int], scale, cost matrix[float64]) matrix[int] {
	sums := model.New[T](a.Rows, math.MaxInt)
	for p, x := range a.Entries {
		if label, ok := labels.Entries[position{Row: p.Col}]; ok {
			sums.Entries[position{Row: p.Row, Col: label}] += x
		}
	}
	return numbers[float64]{}.ArgExtremeRows(model.Apply(func(e entry[T]) float64 {
		score := float64(e.Value) - float64(scale.Entries[position{Row: e.Row}]*cost.Entries[position{Row: e.Col}])
		if math.IsNaN(score) {
			return math.Inf(-1)
		}
		return score
	}, sums), true)
}

// before reports whether x comes strictly before y. NaN is last in either direction.
func before[T semiring.Number](x, y T, descending bool) bool {
	switch {
	case math.IsNaN(float64(y)):
		return !math.IsNaN(float64(x))
	case descending:
		return x > y
	}
	return x < y
}

func eachRow[T, Z any](a matrix[T], f func([]entry[T]) Z) matrix[Z] {
	w := model.New[Z](a.Rows, 1)
	for i, row := range byRow(a) {
		w.Entries[position{Row: i}] = f(row)
	}
	return w
}

func reduce[T any](join func(x, y T) T, entries []entry[T]) T {
	total := entries[0].Value
	for _, e := range entries[1:] {
		total = join(total, e.Value)
	}
	return total
}
