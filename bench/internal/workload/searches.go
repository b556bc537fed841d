package workload

import gb "github.com/warpblas/warpblas/graphblas"

// A batch has SearchCount searches, which stop after SearchLevels steps.
const SearchCount, SearchLevels = 32, 12

// Batch is a matrix, which holds a whole batch, or a vector, which holds one member.
type Batch[T any] interface {
	gb.Expr[T]
	Set(gb.Expr[T]) error
	Where(gb.Mask) gb.Target[T]
	Pattern() gb.Mask
	NVals() int
	Clear()
}

// Search numbers the levels from 1, which is the frontier given.
func Search(levels Batch[int32], front Batch[bool], step gb.Expr[bool]) error {
	levels.Clear()
	for depth := int32(1); front.NVals() > 0; depth++ {
		if err := levels.Where(front.Pattern()).Set(gb.Const(depth)); err != nil || depth > SearchLevels {
			return err
		}
		if err := front.Where(levels.Pattern().Not()).Replace().Set(step); err != nil {
			return err
		}
	}
	return nil
}

// LevelsOnHost is what Search gives for one source, with zero for a vertex that is not reached.
func (g *Graph) LevelsOnHost(source int) []int32 {
	levels := make([]int32, g.Vertices())
	levels[source] = 1
	for queue := []int{source}; len(queue) > 0 && levels[queue[0]] <= SearchLevels; queue = queue[1:] {
		for _, u := range g.Neighbours(queue[0]) {
			if levels[u] == 0 {
				levels[u], queue = levels[queue[0]]+1, append(queue, int(u))
			}
		}
	}
	return levels
}
