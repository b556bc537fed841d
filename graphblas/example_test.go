package graphblas_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	gb "github.com/warpblas/warpblas/graphblas"
	sr "github.com/warpblas/warpblas/semiring"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// roads is the graph 0>1:2, 0>2:5, 1>3:7, 2>3:1.
func roads(eng *gb.Engine) *gb.Matrix[float64] {
	a, err := gb.BuildMatrix(eng, 4, 4, []int{0, 0, 1, 2}, []int{1, 2, 3, 3}, []float64{2, 5, 7, 1}, sr.Plus)
	check(err)
	return a
}

// A breadth-first search is a masked product in a loop.
func Example() {
	eng := gb.NewEngine()
	a := roads(eng)
	level := gb.NewVector[int32](eng, 4)
	front := gb.NewVector[bool](eng, 4)
	check(front.SetAt(0, true))
	for depth := int32(0); front.NVals() > 0; depth++ {
		check(level.Where(front.Pattern()).Set(gb.Const(depth)))
		check(front.Where(level.Pattern().Not()).Replace().Set(gb.MxV(sr.AnyPair, a.T(), front)))
	}
	for vertex, depth := range level.All() {
		fmt.Println(vertex, depth)
	}
	// Output:
	// 0 0
	// 1 1
	// 2 1
	// 3 2
}

func ExampleMxM() {
	eng := gb.NewEngine()
	a, twoHops := roads(eng), gb.NewMatrix[float64](eng, 4, 4)
	check(twoHops.Set(gb.MxM(sr.MinPlus, a, a)))
	fmt.Println(twoHops)
	// Output:
	// matrix of 4 x 4 float64, 1 entry
	//   .  .  .  6
	//   .  .  .  .
	//   .  .  .  .
	//   .  .  .  .
}

func ExampleReduce() {
	a := roads(gb.NewEngine())
	fmt.Println(gb.Reduce(sr.Sum, gb.EWiseMult(sr.Times, a, a)))
	// Output: 79 <nil>
}

func ExampleRowMeans() {
	eng := gb.NewEngine()
	means := gb.NewVector[float64](eng, 4)
	check(means.Set(gb.RowMeans[float64](roads(eng))))
	fmt.Println(means)
	// Output:
	// vector of 4 float64, 3 entries
	//   3.5  7  1  .
}

func ExampleTarget_Assign() {
	eng := gb.NewEngine()
	a := roads(eng)
	check(a.Accum(sr.Plus).Assign(gb.Const(10.0), gb.Index(0), gb.Range(2, 4)))
	for j, x := range a.Row(0) {
		fmt.Println(j, x)
	}
	// Output:
	// 1 2
	// 2 15
	// 3 10
}

func ExampleTopK() {
	v, err := gb.FullVector(gb.NewEngine(), []int{3, 9, 4, 9})
	check(err)
	fmt.Println(gb.TopK(context.Background(), v, 3))
	// Output: [1 3 2] [9 9 4] <nil>
}

func ExampleNearest() {
	eng := gb.NewEngine()
	points, err := gb.FullMatrix(eng, 3, 2, []float32{0, 1, 9, 9, 5, 5})
	check(err)
	centres, err := gb.FullMatrix(eng, 2, 2, []float32{0, 0, 10, 10})
	check(err)
	index, distance := gb.NewVector[int](eng, 3), gb.NewVector[float32](eng, 3)
	check(gb.Nearest(context.Background(), index, distance, points, centres, gb.NearestOptions{}))
	fmt.Println(index.Tuples())
	fmt.Println(distance.Tuples())
	// Output:
	// [0 1 2] [0 1 0] <nil>
	// [0 1 2] [1 2 50] <nil>
}

func ExampleKNearest() {
	eng := gb.NewEngine()
	places, err := gb.FullMatrix(eng, 4, 1, []float64{0, 1, 3, 7})
	check(err)
	graph := gb.NewMatrix[float64](eng, 4, 4)
	check(graph.Set(gb.KNearest(places, places, 2, gb.NearestOptions{Metric: gb.L2, ExcludeSelf: true})))
	fmt.Println(graph)
	// Output:
	// matrix of 4 x 4 float64, 8 entries
	//   .  1  3  .
	//   1  .  2  .
	//   3  2  .  .
	//   .  6  4  .
}

func ExampleTopKRows() {
	scores, err := gb.FullMatrix(gb.NewEngine(), 2, 4, []int{5, 9, 1, 7, 2, 2, 8, 2})
	check(err)
	check(scores.Set(gb.TopKRows(scores, 2)))
	fmt.Println(scores)
	// Output:
	// matrix of 2 x 4 int64, 4 entries
	//   .  9  .  7
	//   2  .  8  .
}

func ExampleMatrix_String() {
	huge := gb.NewMatrix[int](gb.NewEngine(), 1<<60, 1<<60)
	for k := range 10 {
		check(huge.SetAt(k<<50, k, k*k))
	}
	fmt.Println(huge)
	// Output:
	// matrix of 1152921504606846976 x 1152921504606846976 int64, 10 entries
	//   (0, 0): 0
	//   (1125899906842624, 1): 1
	//   (2251799813685248, 2): 4
	//   (3377699720527872, 3): 9
	//   (4503599627370496, 4): 16
	//   (5629499534213120, 5): 25
	//   (6755399441055744, 6): 36
	//   (7881299347898368, 7): 49
	//   and 2 more
}

func ExampleCheckMonoid() {
	mean := sr.NewBinary("mean", func(x, y int) int { return (x + y) / 2 }, "(x + y) / 2")
	fmt.Println(gb.CheckMonoid(gb.NewEngine(), sr.NewMonoid(mean, 0), []int{8}))
	// Output: graphblas: CheckMonoid: bad argument: mean has the wrong identity: on (0, 8) it gives 4 and not 8
}

func ExampleWithTrace() {
	eng := gb.NewEngine(gb.WithTrace(func(e gb.Event) { fmt.Println(e.Op, "on", e.Where) }))
	defer eng.Close()
	check(gb.NewVector[float64](eng, 4).Set(gb.ReduceRows(sr.Sum, roads(eng))))
	// Output:
	// Build on cpu
	// ReduceRows on cpu
}

func ExampleBuildMatrix() {
	eng := gb.NewEngine()
	rows, cols, values := []int{1, 0, 1}, []int{2, 0, 2}, []int{5, 1, 7}
	a, err := gb.BuildMatrix(eng, 2, 3, rows, cols, values, sr.Plus)
	check(err)
	fmt.Println(a.Tuples())

	_, err = gb.BuildMatrix(eng, 2, 3, rows, cols, values, nil)
	fmt.Println(errors.Is(err, gb.ErrDuplicate))
	// Output:
	// [0 1] [0 2] [1 12] <nil>
	// true
}

// MxV takes values against the edges, and VxM along them.
func ExampleMxV() {
	eng := gb.NewEngine()
	a, w := roads(eng), gb.NewVector[float64](eng, 4)
	u, err := gb.BuildVector(eng, 4, []int{1}, []float64{100}, nil)
	check(err)
	check(w.Set(gb.MxV(sr.MinPlus, a, u)))
	fmt.Println(w.Tuples())
	check(w.Set(gb.VxM(sr.MinPlus, u, a)))
	fmt.Println(w.Tuples())
	// Output:
	// [0] [102] <nil>
	// [3] [107] <nil>
}

func ExampleTarget_Where() {
	eng := gb.NewEngine()
	v, err := gb.FullVector(eng, []int{1, 2, 3})
	check(err)
	m, err := gb.BuildVector(eng, 3, []int{0, 1}, []bool{true, false}, nil)
	check(err)
	check(v.Where(m.NonZero()).Set(gb.Const(7)))
	fmt.Println(v.Tuples())
	check(v.Where(m.Pattern()).Replace().Accum(sr.Plus).Set(gb.Const(10)))
	fmt.Println(v.Tuples())
	// Output:
	// [0 1 2] [7 2 3] <nil>
	// [0 1] [17 12] <nil>
}

// The three ways to combine two operands differ where only one has an entry.
func ExampleEWiseUnion() {
	eng := gb.NewEngine()
	u, err := gb.BuildVector(eng, 3, []int{0, 1}, []int{10, 20}, nil)
	check(err)
	v, err := gb.BuildVector(eng, 3, []int{1, 2}, []int{2, 3}, nil)
	check(err)
	w := gb.NewVector[int](eng, 3)
	for _, e := range []gb.Expr[int]{gb.EWiseMult(sr.Minus, u, v), gb.EWiseAdd(sr.Minus, u, v), gb.EWiseUnion(sr.Minus, u, 0, v, 0)} {
		check(w.Set(e))
		fmt.Println(w.Tuples())
	}
	// Output:
	// [1] [18] <nil>
	// [0 1 2] [10 18 3] <nil>
	// [0 1 2] [10 18 -3] <nil>
}

func ExampleSelect() {
	eng := gb.NewEngine()
	minutes := gb.NewMatrix[int](eng, 4, 4)
	slow := gb.Select(sr.ValueGreater, roads(eng), 4)
	check(minutes.Set(gb.Cast[int](gb.ApplyRight(sr.Times, slow, 60))))
	fmt.Println(minutes.Tuples())
	// Output: [0 1] [2 3] [300 420] <nil>
}

// This divides each row by its sum.
func ExampleByRow() {
	a := roads(gb.NewEngine())
	check(a.Set(gb.EWiseMult(sr.Div, a, gb.ByRow(gb.ReduceRows(sr.Sum, a)))))
	for at, share := range a.All() {
		fmt.Printf("%v %.2f\n", at, share)
	}
	// Output:
	// {0 1} 0.29
	// {0 2} 0.71
	// {1 3} 1.00
	// {2 3} 1.00
}

func ExampleExtract() {
	eng := gb.NewEngine()
	part := gb.NewMatrix[float64](eng, 2, 2)
	check(part.Set(gb.Extract(roads(eng), gb.List(2, 0), gb.Range(2, 4))))
	fmt.Println(part)
	// Output:
	// matrix of 2 x 2 float64, 2 entries
	//   .  1
	//   5  .
}

// This counts the members of each group.
func ExampleScatter() {
	eng := gb.NewEngine()
	group, err := gb.FullVector(eng, []int{2, 0, 2, 2})
	check(err)
	size := gb.NewVector[int](eng, 3)
	check(size.Set(gb.Scatter(sr.Sum, 3, group, gb.Const(1))))
	fmt.Println(size.Tuples())
	// Output: [0 2] [1 3] <nil>
}

func ExampleSort() {
	eng := gb.NewEngine()
	v, err := gb.FullVector(eng, []float64{0.5, -1, 0.25})
	check(err)
	order := gb.NewVector[int](eng, 3)
	check(gb.Sort(context.Background(), order, v, v, gb.SortOptions{}))
	fmt.Println(order.Tuples())
	fmt.Println(v.Tuples())
	// Output:
	// [0 1 2] [1 2 0] <nil>
	// [0 1 2] [-1 0.25 0.5] <nil>
}

func ExamplePropagate() {
	eng := gb.NewEngine()
	hours, front := gb.NewVector[float64](eng, 4), gb.NewVector[float64](eng, 4)
	check(front.SetAt(0, 0))
	_, err := gb.Propagate(context.Background(), hours, front, sr.MinPlus, roads(eng), gb.PropagateOptions[float64]{BestFirst: true})
	check(err)
	fmt.Println(hours.Tuples())
	// Output: [0 1 2 3] [0 2 5 6] <nil>
}

func ExampleModeRows() {
	eng := gb.NewEngine()
	colours, err := gb.FullVector(eng, []int{10, 10, 20, 30})
	check(err)
	heaviest := gb.NewVector[int](eng, 4)
	check(heaviest.Set(gb.ModeRows(gb.Cast[int](roads(eng)), colours, gb.ModeOptions{})))
	fmt.Println(heaviest.Tuples())
	// Output: [0 1 2] [20 30 30] <nil>
}
