//go:build !linux || !(amd64 || arm64) || nogpu

package dynlib

import "errors"

// Supported says whether this build can load libraries.
const Supported = false

// Open always fails here.
func Open(string) (Library, error) { return 0, errors.ErrUnsupported }

// Func always fails here.
func (Library) Func(string) (Func, error) { return 0, errors.ErrUnsupported }

// Close always fails here.
func (Library) Close() error { return errors.ErrUnsupported }

// Call cannot be reached here, since nothing yields a Func.
func (Func) Call(...uintptr) int32 { panic(errors.ErrUnsupported) }

// Text cannot be reached either.
func (Func) Text(...uintptr) string { panic(errors.ErrUnsupported) }
