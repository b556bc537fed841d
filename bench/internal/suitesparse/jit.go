package suitesparse

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"unsafe"
)

// Values of GrB_Field and GxB_JIT_Control.
const (
	jitCompiler, jitFlags, jitLinkFlags, jitLibraries = 7024, 7025, 7026, 7027
	jitCache                                          = 7030
	jitPaused, jitOn                                  = 1, 4
)

// StartJIT lets the library compile the kernels that it was not built with, using $CC or cc.
// They are kept in the user's cache folder. If it fails, the JIT stays off.
func (l *Library) StartJIT() error {
	compiler, err := exec.LookPath(cmp.Or(os.Getenv("CC"), "cc"))
	if err != nil {
		return fmt.Errorf("no C compiler: %w", err)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	global := l.Builtin("GrB_GLOBAL")
	err = l.Call("GrB_Global_set_INT32", global, jitOn, jitControl)
	// A packaged library remembers the compiler and paths of the machine that built it.
	for field, value := range map[uintptr]string{
		jitCompiler: compiler, jitCache: filepath.Join(cache, "warpblas", "suitesparse"),
		jitFlags: "-O3 -DNDEBUG -std=gnu11 -fPIC -fopenmp -fwrapv -w", jitLinkFlags: "-shared", jitLibraries: "-lm",
	} {
		text := append([]byte(value), 0)
		err = errors.Join(err, l.Call("GrB_Global_set_String", global, uintptr(unsafe.Pointer(&text[0])), field))
	}
	if err = cmp.Or(err, l.compileOneKernel()); err != nil {
		return errors.Join(err, l.Call("GrB_Global_set_INT32", global, jitOff, jitControl))
	}
	return nil
}

// compileOneKernel sums bytes as floats. No built-in kernel converts types.
func (l *Library) compileOneKernel() error {
	v, err := l.NewVector(reflect.TypeFor[int8](), 2)
	if err != nil {
		return err
	}
	var total float32
	return errors.Join(v.Build([]int{0, 1}, nil, []int8{1, 2}, 0),
		l.Call("GrB_Vector_reduce_FP32", uintptr(unsafe.Pointer(&total)), 0, l.Builtin("GrB_PLUS_MONOID_FP32"), v.Handle, 0), v.Free())
}

// WithoutJIT runs work on the kernels that the library was built with.
func (l *Library) WithoutJIT(work func() error) error {
	global, before := l.Builtin("GrB_GLOBAL"), int32(0)
	err := errors.Join(l.Call("GrB_Global_get_INT32", global, uintptr(unsafe.Pointer(&before)), jitControl),
		l.Call("GrB_Global_set_INT32", global, jitPaused, jitControl))
	return errors.Join(err, work(), l.Call("GrB_Global_set_INT32", global, uintptr(before), jitControl))
}
