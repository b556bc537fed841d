package comm

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/warpblas/warpblas/internal/expr"
)

// agreedError is one that every process has.
type agreedError struct {
	text string
	// wrapped holds the texts of the errors that it wraps in the process that it came from. cause is set in such a process.
	wrapped []string
	cause   error
}

func (e *agreedError) Error() string { return e.text }

func (e *agreedError) Unwrap() error { return e.cause }

// Is goes by the text, since an error's identity cannot be sent.
func (e *agreedError) Is(target error) bool { return slices.Contains(e.wrapped, target.Error()) }

// Agreed reports whether the other processes know of err.
func Agreed(err error) bool {
	_, agreed := errors.AsType[*agreedError](err)
	return agreed
}

func outOfStep(format string, args ...any) error {
	err := expr.Errorf(expr.ErrArgument, "all processes must make the same calls, but "+format, args...)
	return &agreedError{text: err.Error(), cause: err}
}

const separator = "\x00\x00"

func encodeFailure(err error) []byte {
	texts := chain(err)
	if errors.Is(err, fs.ErrNotExist) { // which a system's error matches without wrapping it
		texts = append(texts, fs.ErrNotExist.Error())
	}
	return []byte(strings.Join(texts, separator))
}

func chain(err error) []string {
	if err == nil {
		return nil
	}
	texts := append([]string{err.Error()}, chain(errors.Unwrap(err))...)
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, part := range joined.Unwrap() {
			texts = append(texts, chain(part)...)
		}
	}
	return texts
}

// decodeFailure returns the error that a process has reported. own is this one's, if it has any.
func decodeFailure(report []byte, own error, process int, allFailed bool) error {
	texts := strings.Split(string(report), separator)
	e := &agreedError{text: texts[0], wrapped: texts}
	if own != nil && own.Error() == e.text {
		e.cause = own
	}
	if !allFailed {
		e.text = fmt.Sprintf("%s (in process %d)", e.text, process)
	}
	return e
}
