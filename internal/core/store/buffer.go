// Package store defines how matrices and vectors lie in memory, on the host
// and on a device alike.
package store

import (
	"sync"
	"sync/atomic"
	"unsafe"
)

// Buffer is a counted reference to a block of one back end's memory. It may be
// written only while it has one holder, which is what lets arrays share buffers.
type Buffer struct {
	// Size is the length in bytes. The block behind it may be longer.
	Size int
	// Host is the block's address if it is on the host, and Device if not.
	Host   unsafe.Pointer
	Device uint64
	// Borrowed marks memory that belongs to the user, who may change it between
	// operations. It is aligned only to its elements and has no slack at its end.
	Borrowed bool
	// Free, if set, is called when the last reference goes.
	Free func(*Buffer)

	extraRefs atomic.Int32
	mu        sync.Mutex
	derived   map[string]Derived
}

// Derived is something that a back end computed from a buffer and keeps with it.
type Derived interface{ Release() }

// Own returns a host buffer over s, which the caller gives up.
func Own[T any](s []T) *Buffer {
	var x T
	return &Buffer{Size: len(s) * int(unsafe.Sizeof(x)), Host: unsafe.Pointer(unsafe.SliceData(s))}
}

// Borrow returns a host buffer over s that must not outlive the current call.
func Borrow[T any](s []T) *Buffer {
	b := Own(s)
	b.Borrowed = true
	return b
}

// Slice returns a host buffer's contents. A nil buffer gives a nil slice.
func Slice[T any](b *Buffer) []T {
	if b == nil {
		return nil
	}
	var x T
	return unsafe.Slice((*T)(b.Host), b.Size/int(unsafe.Sizeof(x)))
}

// Retain adds a reference and returns b, which may be nil.
func (b *Buffer) Retain() *Buffer {
	if b != nil {
		b.extraRefs.Add(1)
	}
	return b
}

// Release drops a reference to b, which may be nil.
func (b *Buffer) Release() {
	if b == nil {
		return
	}
	switch left := b.extraRefs.Add(-1); {
	case left < -1:
		panic("store: buffer released twice")
	case left == -1:
		if b.derived != nil {
			b.releaseDerived()
		}
		if b.Free != nil {
			b.Free(b)
		}
	}
}

// DropDerived releases what was derived from b, and reports whether there was
// anything. No primitive may be using it.
func (b *Buffer) DropDerived() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.releaseDerived()
}

func (b *Buffer) releaseDerived() (found bool) {
	for _, d := range b.derived {
		d.Release()
		found = true
	}
	b.derived = nil
	return found
}

// Refs returns the number of references to b.
func (b *Buffer) Refs() int { return int(b.extraRefs.Load()) + 1 }

// Derive returns what build made of b under key, calling it the first time only.
// The result is released with b. It suits Offsets and Indices, which never change. Nor
// do the Values of a CSR, for as long as they belong to its pattern.
func Derive[D Derived](b *Buffer, key string, build func() (D, error)) (D, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if known, ok := b.derived[key]; ok {
		return known.(D), nil
	}
	d, err := build()
	if err != nil {
		return d, err
	}
	if b.derived == nil {
		b.derived = map[string]Derived{}
	}
	b.derived[key] = d
	return d, nil
}
