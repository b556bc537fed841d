package reference

import "github.com/warpblas/warpblas/internal/testing/model"

// Propagate runs a loop to its end, and returns the number of steps. Vectors are rows. A best-first
// loop must end in the same state.
func (ops operations[T]) Propagate(l *model.Loop[T]) (steps int) {
	rows := map[int][]model.Position{}
	for at := range l.A.Entries {
		rows[at.Row] = append(rows[at.Row], at)
	}
	for ; ; steps++ {
		edges := model.New[T](l.A.Rows, l.A.Cols) // only the frontier's, or a long path would take quadratic time
		for at := range l.Frontier.Entries {
			for _, edge := range rows[at.Col] {
				edges.Entries[edge] = l.A.Entries[edge]
			}
			if l.Levels != nil {
				l.Levels[at.Col] = l.Level + steps
			}
		}
		if len(l.Frontier.Entries) == 0 || steps == l.MaxSteps && steps > 0 {
			return steps
		}
		offers := ops.MxM(l.Add, l.Multiply, l.Frontier, edges)
		l.Frontier = model.New[T](1, l.A.Cols)
		for at, x := range offers.Entries {
			if _, settled := l.Levels[at.Col]; settled {
				continue
			}
			old, had := l.State[at.Col]
			if had {
				x = l.Update(old, x)
			}
			if l.State != nil {
				l.State[at.Col] = x
			}
			if (!had || l.Levels != nil || !l.Same(x, old)) && (l.Keep == nil || l.Keep(x, at.Col)) {
				l.Frontier.Entries[at] = x
			}
		}
	}
}
