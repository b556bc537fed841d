//go:build linux && (amd64 || arm64) && !nogpu

package dynlib

import (
	"unsafe"

	"github.com/ebitengine/purego"
)

// Supported says whether this build can load libraries.
const Supported = true

// Open loads a library by path, or by name from the loader's folders.
func Open(name string) (Library, error) {
	handle, err := purego.Dlopen(name, purego.RTLD_LAZY|purego.RTLD_LOCAL)
	return Library(handle), err
}

// Func looks up a function.
func (l Library) Func(name string) (Func, error) {
	address, err := purego.Dlsym(uintptr(l), name)
	return Func(address), err
}

// Close unloads l.
func (l Library) Close() error { return purego.Dlclose(uintptr(l)) }

// Call calls f. Pointers converted in the argument list stay alive and in place.
//
//go:uintptrescapes
func (f Func) Call(args ...uintptr) int32 {
	status, _, _ := purego.SyscallN(uintptr(f), args...)
	return int32(status)
}

// Text calls a function that returns a C string.
func (f Func) Text(args ...uintptr) string {
	address, _, _ := purego.SyscallN(uintptr(f), args...)
	return GoString(*(**byte)(unsafe.Pointer(&address)))
}
