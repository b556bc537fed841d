// Package mpi loads an MPI library at run time, and moves host memory through it.
//
// It waits by polling, and yields the core meanwhile. A blocking call would spin, and so starve the other processes
// wherever there are more of them than cores.
package mpi

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"time"
	"unsafe"

	"github.com/warpblas/warpblas/internal/cluster/comm"
	"github.com/warpblas/warpblas/internal/gpu/dynlib"
	"github.com/warpblas/warpblas/internal/host/parallel"
)

// abi holds the constants that differ among implementations.
type abi struct {
	world, byteType, errorsReturn, threadSerialized uintptr
	isOpenMPI                                       bool
}

func abiOf(lib dynlib.Library) (abi, error) {
	if _, err := lib.Func("ompi_mpi_comm_world"); err == nil {
		var world, byteType, errorsReturn dynlib.Func // addresses of data, which are looked up as those of functions are
		err := lib.Bind(map[string]*dynlib.Func{"ompi_mpi_comm_world": &world, "ompi_mpi_byte": &byteType, "ompi_mpi_errors_return": &errorsReturn})
		return abi{uintptr(world), uintptr(byteType), uintptr(errorsReturn), 2, true}, err
	}
	var major, minor int32
	if version, err := lib.Func("MPI_Abi_get_version"); err == nil && version.Call(uintptr(unsafe.Pointer(&major)), uintptr(unsafe.Pointer(&minor))) == 0 && major > 0 {
		return abi{0x101, 0x247, 0x143, 2048, false}, nil
	}
	return abi{0x44000000, 0x4c00010d, 0x54000001, 2, false}, nil
}

// World is all processes of the job. It takes one call at a time, from any goroutine.
type World struct {
	Rank, Size int
	abi
	isend, irecv, ialltoall, test, errorString, abort dynlib.Func
	// finish ends the thread that started MPI, which must also finalise it.
	finish chan struct{}
	status chan error
	// completed is where MPI_Test writes: its flag, and a status of any implementation.
	completed struct {
		flag   int32
		status [8]uint64
	}
}

// Open starts MPI, which a process can do only once.
func Open() (_ *World, err error) {
	if !dynlib.Supported {
		return nil, fmt.Errorf("%w: a cluster needs Linux, and a build without the tag nogpu", ErrMissing)
	}
	restoreSignals, err := saveSignals()
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, restoreSignals()) }()
	lib, path, err := find()
	if err != nil {
		return nil, err
	}
	w := &World{finish: make(chan struct{}), status: make(chan error)}
	var initThread, finalize, rank, size, setErrhandler dynlib.Func
	w.abi, err = abiOf(lib)
	if err = errors.Join(err, lib.Bind(map[string]*dynlib.Func{
		"MPI_Init_thread": &initThread, "MPI_Finalize": &finalize, "MPI_Abort": &w.abort, "MPI_Error_string": &w.errorString,
		"MPI_Comm_rank": &rank, "MPI_Comm_size": &size, "MPI_Comm_set_errhandler": &setErrhandler,
		"MPI_Isend": &w.isend, "MPI_Irecv": &w.irecv, "MPI_Ialltoall": &w.ialltoall, "MPI_Test": &w.test,
	})); err != nil {
		return nil, fmt.Errorf("%s is no library of MPI 3 or later: %w", path, err)
	}
	var provided, ownRank, ownSize int32
	go func() {
		runtime.LockOSThread()
		err := w.check("MPI_Init_thread", initThread.Call(0, 0, w.threadSerialized, uintptr(unsafe.Pointer(&provided))))
		if w.status <- err; err == nil {
			<-w.finish
			// MPICH takes leave of its launcher in a handler of C's exit, which Go never calls. Unloading it runs that too.
			if err = w.check("MPI_Finalize", finalize.Call()); err == nil && !w.isOpenMPI {
				err = lib.Close()
			}
			w.status <- err
		}
	}()
	if err := <-w.status; err != nil {
		return nil, err
	}
	err = errors.Join(w.check("MPI_Comm_set_errhandler", setErrhandler.Call(w.world, w.errorsReturn)),
		w.check("MPI_Comm_rank", rank.Call(w.world, uintptr(unsafe.Pointer(&ownRank)))),
		w.check("MPI_Comm_size", size.Call(w.world, uintptr(unsafe.Pointer(&ownSize)))))
	switch w.Rank, w.Size = int(ownRank), int(ownSize); {
	case err != nil:
	case uintptr(provided) < w.threadSerialized:
		err = fmt.Errorf("%s cannot be called from several threads in turn (MPI_THREAD_SERIALIZED)", path)
	case w.Size == 1 && launched() > 1:
		err = fmt.Errorf("%d processes were started, but %s sees only one; set %s to the launcher's own library, or give srun the right --mpi", launched(), path, Variable)
	default:
		return w, nil
	}
	return nil, errors.Join(err, w.Close())
}

// launched returns the number of processes that a launcher says it has started.
func launched() (most int) {
	for _, name := range []string{"PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"} {
		n, _ := strconv.Atoi(os.Getenv(name)) // most are not set
		most = max(most, n)
	}
	return most
}

// Close finalises MPI.
func (w *World) Close() error {
	close(w.finish)
	return <-w.status
}

// Abort ends all processes of the job, with a failure.
func (w *World) Abort() error { return w.check("MPI_Abort", w.abort.Call(w.world, 1)) }

func (w *World) check(call string, code int32) error {
	if code == 0 {
		return nil
	}
	var text [1024]byte
	var length int32
	w.errorString.Call(uintptr(code), uintptr(unsafe.Pointer(&text)), uintptr(unsafe.Pointer(&length)))
	return fmt.Errorf("%s: %s (%d)", call, text[:length], code)
}

// AllToAll implements comm.Transport.
func (w *World) AllToAll(send, receive []byte) error {
	request, each := make([]uintptr, 1), uintptr(len(send)/w.Size)
	code := w.ialltoall.Call(uintptr(unsafe.Pointer(&send[0])), each, w.byteType, uintptr(unsafe.Pointer(&receive[0])), each, w.byteType, w.world, uintptr(unsafe.Pointer(&request[0])))
	if err := w.check("MPI_Ialltoall", code); err != nil {
		return err
	}
	defer runtime.KeepAlive([][]byte{send, receive})
	return w.wait(request, true)
}

// mostBytes in a message keep its count within the 32 bits that MPI had before version 4.
const mostBytes = 1 << 30

// Transfer implements comm.Transport.
func (w *World) Transfer(sends, receives []comm.Message) error {
	var requests []uintptr
	for k, messages := range [...][]comm.Message{receives, sends} {
		for _, m := range messages {
			for data := range slices.Chunk(m.Data, mostBytes) {
				var request uintptr
				code := [...]dynlib.Func{w.irecv, w.isend}[k].Call(uintptr(unsafe.Pointer(&data[0])), uintptr(len(data)), w.byteType, uintptr(m.Peer), 0, w.world, uintptr(unsafe.Pointer(&request)))
				if err := w.check([...]string{"MPI_Irecv", "MPI_Isend"}[k], code); err != nil {
					return err
				}
				requests = append(requests, request)
			}
		}
	}
	defer runtime.KeepAlive([][]comm.Message{sends, receives})
	return w.wait(requests, false)
}

// A process that has waited idleAfter for the others to arrive sleeps between polls. That delays it by a few hundredths of the wait.
const idleAfter, idleSleep = 5 * time.Millisecond, 100 * time.Microsecond

// wait polls the requests, which is also what moves their data.
func (w *World) wait(requests []uintptr, mayIdle bool) error {
	for start := time.Now(); len(requests) > 0; {
		code := w.test.Call(uintptr(unsafe.Pointer(&requests[0])), uintptr(unsafe.Pointer(&w.completed.flag)), uintptr(unsafe.Pointer(&w.completed.status)))
		switch {
		case code != 0:
			return w.check("MPI_Test", code)
		case w.completed.flag != 0:
			requests = requests[1:]
		case mayIdle && time.Since(start) > idleAfter:
			parallel.SleepThread(idleSleep)
		default:
			parallel.YieldCore()
		}
	}
	return nil
}
