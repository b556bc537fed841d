// Package nccl loads NCCL at run time, and moves device memory through it.
package nccl

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"unsafe"

	"github.com/warpblas/warpblas/internal/cluster/dist"
	"github.com/warpblas/warpblas/internal/gpu/dynlib"
)

// Variable names the library or its folder, or is "none".
const Variable = "WARPBLAS_NCCL"

// Library is NCCL 2.23 or later. It implements dist.DeviceLibrary.
type Library struct {
	uniqueID, initRank, destroy, groupStart, groupEnd, send, receive, errorString, lastError dynlib.Func
}

// Find returns nil if there is no library. One that the user has named must load.
func Find() (*Library, error) {
	const soname = "libnccl.so.2"
	named := os.Getenv(Variable)
	if info, err := os.Stat(named); named == "none" {
		return nil, nil
	} else if err == nil && info.IsDir() {
		named = filepath.Join(named, soname)
	}
	lib, err := dynlib.Open(cmp.Or(named, soname))
	l := new(Library)
	if err == nil {
		// Unlike ncclCommInitRank, this form takes the id by its address, which is all that can be passed without cgo.
		err = lib.Bind(map[string]*dynlib.Func{
			"ncclGetUniqueId": &l.uniqueID, "ncclCommInitRankScalable": &l.initRank, "ncclCommDestroy": &l.destroy,
			"ncclGroupStart": &l.groupStart, "ncclGroupEnd": &l.groupEnd, "ncclSend": &l.send, "ncclRecv": &l.receive,
			"ncclGetErrorString": &l.errorString, "ncclGetLastError": &l.lastError,
		})
	}
	switch {
	case err == nil:
		return l, nil
	case named != "":
		return nil, fmt.Errorf("%s must name NCCL 2.23 or later, as from `conda install -c conda-forge nccl`: %w", Variable, err)
	}
	return nil, nil
}

func (l *Library) check(call string, code int32) error {
	if code == 0 {
		return nil
	}
	return fmt.Errorf("%s: %s: %s", call, l.errorString.Text(uintptr(code)), l.lastError.Text(0))
}

// NewID implements dist.DeviceLibrary.
func (l *Library) NewID() ([]byte, error) {
	const idBytes = 128
	id := make([]byte, idBytes)
	return id, l.check("ncclGetUniqueId", l.uniqueID.Call(uintptr(unsafe.Pointer(&id[0]))))
}

// Join implements dist.DeviceLibrary.
func (l *Library) Join(id []byte, rank, size int) (dist.DeviceLink, error) {
	c := &communicator{Library: l}
	code := l.initRank.Call(uintptr(unsafe.Pointer(&c.handle)), uintptr(size), uintptr(rank), 1, uintptr(unsafe.Pointer(&id[0])), 0)
	if err := l.check("ncclCommInitRankScalable", code); err != nil {
		return nil, fmt.Errorf("%w; NCCL needs a GPU for each process, and %s=none goes through the host instead", err, Variable)
	}
	return c, nil
}

type communicator struct {
	*Library
	handle uintptr
}

func (c *communicator) Transfer(stream uintptr, sends, receives []dist.DeviceMessage) error {
	const ncclUint8 = 1
	err := c.check("ncclGroupStart", c.groupStart.Call())
	if err != nil {
		return err
	}
	for _, m := range sends {
		err = cmp.Or(err, c.check("ncclSend", c.send.Call(uintptr(m.Address), uintptr(m.Size), ncclUint8, uintptr(m.Peer), c.handle, stream)))
	}
	for _, m := range receives {
		err = cmp.Or(err, c.check("ncclRecv", c.receive.Call(uintptr(m.Address), uintptr(m.Size), ncclUint8, uintptr(m.Peer), c.handle, stream)))
	}
	return cmp.Or(err, c.check("ncclGroupEnd", c.groupEnd.Call()))
}

func (c *communicator) Close() error { return c.check("ncclCommDestroy", c.destroy.Call(c.handle)) }
