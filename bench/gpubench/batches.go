package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/warpblas/warpblas/bench/internal/check"
	"github.com/warpblas/warpblas/bench/internal/host"
	"github.com/warpblas/warpblas/bench/internal/report"
	"github.com/warpblas/warpblas/bench/internal/workload"
	gb "github.com/warpblas/warpblas/graphblas"
	sr "github.com/warpblas/warpblas/semiring"
)

const (
	searchCount                = workload.SearchCount
	rankingCount, rankingSteps = 128, 10
	damping                    = 0.85
)

// timeBatch times work on a whole batch, and as its peer the same on each member in turn.
func (s *session) timeBatch(out *report.Result, count int, together func() error, alone func(k int) error) error {
	if err := s.time(out, together); err != nil {
		return err
	}
	var singles report.Result
	err := s.time(&singles, func() error {
		for k := range count {
			if err := alone(k); err != nil {
				return err
			}
		}
		return nil
	})
	out.PeerTime = singles.Time
	return err
}

// checkEnds checks the first and the last of a batch, each as computed alone and as part of the whole.
func checkEnds[T any](alone []*gb.Vector[T], part func(k int) gb.Expr[T], checker func(k int) func(*gb.Vector[T]) error) error {
	member := gb.NewVector[T](alone[0].Engine(), alone[0].Len())
	defer member.Free()
	for _, k := range []int{0, len(alone) - 1} {
		confirm := checker(k)
		if err := errors.Join(member.Set(part(k)), confirm(member), confirm(alone[k])); err != nil {
			return fmt.Errorf("source %d: %w", k, err)
		}
	}
	return nil
}

// newVectors returns empty vectors, and a function that frees them.
func newVectors[T any](eng *gb.Engine, count, n int) (vectors []*gb.Vector[T], free func()) {
	for range count {
		vectors = append(vectors, gb.NewVector[T](eng, n))
	}
	return vectors, func() {
		for _, v := range vectors {
			v.Free()
		}
	}
}

func measureSearches(s *session, out *report.Result, g *workload.Graph) error {
	n, sources := g.Vertices(), host.Tabulate(searchCount, g.Source)
	members := host.Tabulate(searchCount, func(k int) int { return k })
	levels, fronts, front := gb.NewMatrix[int32](s.eng, searchCount, n), gb.NewMatrix[bool](s.eng, searchCount, n), gb.NewVector[bool](s.eng, n)
	defer levels.Free()
	defer fronts.Free()
	defer front.Free()
	singles, free := newVectors[int32](s.eng, searchCount, n)
	defer free()
	if err := s.timeBatch(out, searchCount, func() error {
		return errors.Join(fronts.Set(gb.FromPattern(searchCount, n, members, sources, true)), workload.Search(levels, fronts, gb.MxM(sr.AnyPair, fronts, g.Matrix)))
	}, func(k int) error {
		front.Clear()
		return errors.Join(front.SetAt(sources[k], true), workload.Search(singles[k], front, gb.VxM(sr.AnyPair, front, g.Matrix)))
	}); err != nil {
		return err
	}
	reached := 0
	for _, single := range singles {
		reached += single.NVals()
	}
	if levels.NVals() != reached {
		return fmt.Errorf("the searches reach %d vertices together, and %d one by one", levels.NVals(), reached)
	}
	part := func(k int) gb.Expr[int32] { return gb.Extract(levels, gb.Index(k), gb.All()) }
	return checkEnds(singles, part, func(k int) func(*gb.Vector[int32]) error {
		want := g.LevelsOnHost(sources[k])
		return func(v *gb.Vector[int32]) error { return errors.Join(check.Equal("level", withZeros(v), want), v.Err()) }
	})
}

func withZeros[T any](v *gb.Vector[T]) []T {
	values := make([]T, v.Len())
	for i, x := range v.All() {
		values[i] = x
	}
	return values
}

// rankFrom starts from equal scores, and takes every step.
func rankFrom(scores workload.Batch[float32], n int, walked, restart gb.Expr[float32]) error {
	err := scores.Set(gb.Const(1 / float32(n)))
	for step := 0; step < rankingSteps && err == nil; step++ {
		err = scores.Set(gb.EWiseAdd(sr.Plus, walked, restart))
	}
	return err
}

func measureRankings(s *session, out *report.Result, g *workload.Graph) error {
	n, sources := g.Vertices(), host.Tabulate(rankingCount, g.Source)
	members := host.Tabulate(rankingCount, func(k int) int { return k })
	walk, scores, restarts := gb.NewMatrix[float32](s.eng, n, n), gb.NewMatrix[float32](s.eng, n, rankingCount), gb.NewMatrix[float32](s.eng, n, rankingCount)
	defer walk.Free()
	defer scores.Free()
	defer restarts.Free()
	singles, freeSingles := newVectors[float32](s.eng, rankingCount, n)
	defer freeSingles()
	restart, freeRestart := newVectors[float32](s.eng, rankingCount, n)
	defer freeRestart()
	err := errors.Join(
		walk.Set(gb.ApplyRight(sr.Times, gb.EWiseMult(sr.Div, g.Matrix, gb.ByCol(gb.ReduceRows(sr.Sum, g.Matrix))), float32(damping))),
		restarts.Set(gb.FromPattern(n, rankingCount, sources, members, float32(1-damping))))
	for k, source := range sources {
		err = errors.Join(err, restart[k].SetAt(source, 1-damping))
	}
	if err != nil {
		return err
	}
	if err := s.timeBatch(out, rankingCount,
		func() error { return rankFrom(scores, n, gb.MxM(sr.PlusTimes, walk, scores), restarts) },
		func(k int) error { return rankFrom(singles[k], n, gb.MxV(sr.PlusTimes, walk, singles[k]), restart[k]) },
	); err != nil {
		return err
	}
	part := func(k int) gb.Expr[float32] { return gb.Extract(scores, gb.All(), gb.Index(k)) }
	return checkEnds(singles, part, func(k int) func(*gb.Vector[float32]) error {
		ranking := rankingOnHost(g, sources[k])
		want := sampleBy(1, n, 1, n, func(i, _ int) (float64, bool) { return ranking[i], true })
		return func(v *gb.Vector[float32]) error { return errors.Join(want.checkFlat(withZeros(v)), v.Err()) }
	})
}

func rankingOnHost(g *workload.Graph, source int) []float64 {
	totals := check.FoldRows(g, func(slot int) float64 { return float64(g.Values[slot]) }, check.Plus)
	scores := slices.Repeat([]float64{1 / float64(g.Vertices())}, g.Vertices())
	for range rankingSteps {
		shares := host.Tabulate(len(scores), func(v int) float64 { return damping * scores[v] / totals[v] })
		scores = check.FoldRows(g, func(slot int) float64 { return float64(g.Values[slot]) * shares[g.Columns[slot]] }, check.Plus)
		scores[source] += 1 - damping
	}
	return scores
}
