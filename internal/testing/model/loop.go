package model

// Loop is the arguments of Propagate, which changes the frontier, the state and the levels.
type Loop[T any] struct {
	A, Frontier Matrix[T]
	// State, Levels and Keep may be nil.
	State           map[int]T
	Levels          map[int]int
	Add, Update     func(x, y T) T
	Multiply        func(x, y Entry[T]) T
	Same            func(x, y T) bool
	Keep            func(x T, vertex int) bool
	Level, MaxSteps int
}
