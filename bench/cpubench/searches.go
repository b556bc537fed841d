package main

import (
	"errors"

	"github.com/warpblas/warpblas/bench/internal/check"
	"github.com/warpblas/warpblas/bench/internal/host"
	"github.com/warpblas/warpblas/bench/internal/workload"
	gb "github.com/warpblas/warpblas/graphblas"
	sr "github.com/warpblas/warpblas/semiring"
)

// searchTogether runs many searches as one matrix product under a complemented mask.
func searchTogether(in *input) (contest, error) {
	const count = workload.SearchCount
	n, sources, members := in.Vertices(), host.Tabulate(count, in.Source), everyIndex(count)
	confirm := func(rows, cols []int, levels []int32, err error) error {
		got := make([]int32, count*n)
		for k, level := range levels {
			got[rows[k]*n+cols[k]] = level
		}
		for _, k := range []int{0, count / 2, count - 1} {
			err = errors.Join(err, check.Equal("level", got[k*n:][:n], in.LevelsOnHost(sources[k])))
		}
		return err
	}
	levels, fronts := gb.NewMatrix[int32](in.eng, count, n), gb.NewMatrix[bool](in.eng, count, n)
	return contest{
		ours: method{check: func(int) error { return confirm(levels.Tuples()) }, run: func(int) error {
			err := fronts.Set(gb.FromPattern(count, n, members, sources, true))
			return errors.Join(err, workload.Search(levels, fronts, gb.MxM(sr.AnyPair, fronts, in.Matrix)))
		}},
		peer: func(p *peer) []method {
			a, depth, all := patternOf(p, in.Graph), scalar[int32](p, 0), p.get("GrB_ALL")
			search := func(name string, forms uintptr) method {
				levels := newMatrixOfSize[int32](p, count, n)
				fronts := newMatrixOfSize[bool](p, count, n)
				p.call("GrB_Matrix_set_INT32", levels.Handle, forms, formField)
				return method{name: name, run: func(int) error {
					p.call("GrB_Matrix_clear", levels.Handle)
					p.call("GrB_Matrix_clear", fronts.Handle)
					for k, source := range sources {
						p.call("GrB_Matrix_setElement_BOOL", fronts.Handle, 1, uintptr(k), uintptr(source))
					}
					for level := 1; p.count(fronts) > 0; level++ {
						p.setScalar(depth, float64(level))
						p.do(write{out: levels, mask: fronts, descriptor: "S"}, "GrB_Matrix_assign_Scalar", depth, all, count, all, uintptr(n))
						if level > workload.SearchLevels {
							break
						}
						p.combine(write{out: fronts, mask: levels, descriptor: "RSC"}, "GrB_mxm", "GxB_ANY_PAIR_BOOL", fronts, a)
					}
					return p.finish(levels)
				}, check: func(int) error {
					rows, cols, values, err := levels.Tuples()
					got, _ := values.([]int32)
					return confirm(rows, cols, got, err)
				}}
			}
			return []method{search("levels as lists or a bitmap", sparseForm|bitmapForm|fullForm), search("levels as a bitmap", bitmapForm)}
		},
	}, nil
}
