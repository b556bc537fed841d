package mpi

import (
	"errors"
	"syscall"
	"unsafe"

	"github.com/warpblas/warpblas/internal/gpu/dynlib"
)

// saveSignals returns a function that puts back the present handlers. MPI's transports install their own, which
// would turn a Go panic into a crash and keep Ctrl-C from the program.
func saveSignals() (restore func() error, err error) {
	libc, err := dynlib.Open("libc.so.6")
	if err != nil {
		return nil, err
	}
	sigaction, err := libc.Func("sigaction")
	if err != nil {
		return nil, err
	}
	signals := []syscall.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGILL, syscall.SIGABRT, syscall.SIGBUS, syscall.SIGFPE, syscall.SIGSEGV, syscall.SIGTERM}
	saved := make([][32]uint64, len(signals)) // each larger than a struct sigaction
	each := func(call func(signal uintptr, action *[32]uint64) int32) error {
		for k, signal := range signals {
			if call(uintptr(signal), &saved[k]) != 0 {
				return errors.New("sigaction failed for " + signal.String())
			}
		}
		return nil
	}
	return func() error {
			return each(func(signal uintptr, action *[32]uint64) int32 {
				return sigaction.Call(signal, uintptr(unsafe.Pointer(action)), 0)
			})
		}, each(func(signal uintptr, action *[32]uint64) int32 {
			return sigaction.Call(signal, 0, uintptr(unsafe.Pointer(action)))
		})
}
