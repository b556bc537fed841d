package engine

import (
	"errors"
	"fmt"

	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/expr"
)

// The kinds of error that only running a statement can meet. Package graphblas exports them.
var (
	ErrInvalid  = errors.New("object is invalid")
	ErrClosed   = errors.New("already closed")
	ErrFallback = errors.New("cannot run on the device")
)

var errTooLarge = backend.ErrTooLarge

// DuplicateError is a repeated position that nothing joins.
type DuplicateError struct {
	Rank expr.Rank
	expr.Position
}

func (e *DuplicateError) Error() string {
	if e.Rank == expr.VectorRank {
		return fmt.Sprintf("%v: %d, and no operator to join it", backend.ErrDuplicate, e.Col)
	}
	return fmt.Sprintf("%v: (%d, %d), and no operator to join it", backend.ErrDuplicate, e.Row, e.Col)
}

func (e *DuplicateError) Unwrap() error { return backend.ErrDuplicate }

// abort carries an error out of a statement, so that operations read as straight
// lines. It never leaves this package: Engine.attempt turns it back.
type abort struct{ err error }

func check(err error) {
	if err != nil {
		panic(abort{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
