package suitesparse

// What a benchmark does to give the library its best speed.

import (
	"fmt"
	"os"
	"runtime"
	"sync"
	"syscall"
)

// tunedMalloc makes glibc keep freed memory and ask for huge pages, as our own pool does.
// By default it maps every large array afresh, and SuiteSparse would be timed on page faults.
const tunedMalloc = "glibc.malloc.arena_max=1:glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=0x7fffffffffffffff:glibc.malloc.hugetlb=1"

// RestartWithTunedMalloc replaces the process, since glibc reads its settings at the start.
// It leaves a user's own settings alone.
func RestartWithTunedMalloc() error {
	const variable = "GLIBC_TUNABLES"
	if _, set := os.LookupEnv(variable); set || runtime.GOOS != "linux" {
		return nil
	}
	program, err := os.Executable()
	if err != nil {
		return err
	}
	return syscall.Exec(program, os.Args, append(os.Environ(), variable+"="+tunedMalloc))
}

// LoadTuned loads the library, starts its JIT if it can, and returns a note for a report that says which.
func LoadTuned(threads int) (l *Library, note string, err error) {
	if l, err = Load(); err != nil {
		return nil, "", err
	}
	version, err := l.Version()
	if err != nil {
		return nil, "", err
	}
	note = "SuiteSparse:GraphBLAS " + version + " with its JIT."
	if err := l.StartJIT(); err != nil {
		note = fmt.Sprintf("SuiteSparse:GraphBLAS %s WITHOUT its JIT, which slows some of its rows: %v.", version, err)
	}
	return l, note, l.SetThreads(threads)
}

var ownThread = sync.OnceValue(func() chan<- func() {
	calls := make(chan func())
	go func() {
		runtime.LockOSThread()
		for call := range calls {
			call()
		}
	}()
	return calls
})

// OnOwnThread runs work on the same OS thread every time. OpenMP starts a new team for each that calls it.
func (l *Library) OnOwnThread(work func() error) error {
	done := make(chan error)
	ownThread() <- func() {
		err := work()
		// Idle OpenMP threads spin for a while, which would slow whatever is timed next.
		const softPause = 1
		l.Runtime("omp_pause_resource_all", softPause)
		done <- err
	}
	return <-done
}
