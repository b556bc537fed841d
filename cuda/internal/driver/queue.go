package driver

import (
	"cmp"
	"errors"
	"os"
	"runtime"
	"sync"
	"unsafe"

	"github.com/warpblas/warpblas/internal/gpu/gpuapi"
)

// queue is one stream in a device's primary context, which is the context that the
// CUDA runtime and its libraries use too. The stream keeps in order with the default
// one, so their work on shared buffers needs no further waiting.
type queue struct {
	*System
	props           gpuapi.Properties
	ordinal         int
	device          int32
	context, stream uintptr

	mu      sync.Mutex
	modules []gpuapi.Module
	events  []gpuapi.Event
}

// Open returns a new queue on a device.
func (s *System) Open(ordinal int) (gpuapi.Driver, error) {
	device, props, err := s.find(ordinal)
	if err != nil {
		return nil, err
	}
	q := &queue{System: s, props: props, ordinal: ordinal, device: device}
	if err := s.check("opening "+props.Label, s.api.retainContext(&q.context, device)); err != nil {
		return nil, err
	}
	if err := q.in("creating a stream", func() status { return q.api.newStream(&q.stream) }); err != nil {
		return nil, errors.Join(err, q.releaseContext())
	}
	return q, nil
}

// serial makes the whole process call the driver one at a time. CUDA does not need that, but
// compute-sanitizer loses track of launches and allocations that threads make at once.
var (
	serial = os.Getenv("WARPBLAS_SERIAL_CALLS") != ""
	turn   sync.Mutex
)

// in runs f with the context current. That is a property of an OS thread, so the
// goroutine is held to its thread meanwhile, and the thread is left as it was found.
func (q *queue) in(action string, f func() status) error {
	if serial {
		turn.Lock()
		defer turn.Unlock()
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	found, st := q.api.currentContext()
	if st == success && found != q.context {
		st = q.api.setContext(q.context)
	}
	if st == success {
		st = f()
	}
	if found != q.context {
		st = cmp.Or(st, q.api.setContext(found))
	}
	return q.check(action, st)
}

// InStream lets another library queue work.
func (q *queue) InStream(work func(stream uintptr) error) (err error) {
	inContext := q.in("entering the context", func() status {
		err = work(q.stream)
		return success
	})
	return cmp.Or(inContext, err)
}

func (q *queue) Properties() gpuapi.Properties { return q.props }

func (q *queue) Alloc(size int) (address uint64, err error) {
	err = q.in("cuMemAlloc", func() status { return q.api.alloc(&address, size) })
	return address, err
}

func (q *queue) Free(address uint64) error {
	return q.in("cuMemFree", func() status { return q.api.free(address) })
}

func (q *queue) Room(address uint64) (room int, err error) {
	err = q.in("cuPointerGetAttribute", func() status {
		var start, size, ordinal uint64
		st := cmp.Or(q.api.pointerAttribute(&start, pointerRangeStart, address), q.api.pointerAttribute(&size, pointerRangeSize, address),
			q.api.pointerAttribute(&ordinal, pointerDeviceOrdinal, address))
		if st == invalidValue { // no allocation holds the address
			return success
		}
		if st == success && int(ordinal) == q.ordinal {
			room = int(start + size - address)
		}
		return st
	})
	return room, err
}

func (q *queue) AllocPinned(size int) (p unsafe.Pointer, err error) {
	err = q.in("cuMemAllocHost", func() status { return q.api.allocPinned(&p, size) })
	return p, err
}

func (q *queue) FreePinned(p unsafe.Pointer) error {
	return q.in("cuMemFreeHost", func() status { return q.api.freePinned(p) })
}

func (q *queue) Fill(dst uint64, value byte, size int) error {
	return q.in("cuMemsetD8Async", func() status { return q.api.fill(dst, value, size, q.stream) })
}

func (q *queue) Copy(dst, src uint64, size int) error {
	return q.in("cuMemcpyDtoDAsync", func() status { return q.api.copy(dst, src, size, q.stream) })
}

func (q *queue) ToDevice(dst uint64, src unsafe.Pointer, size int) error {
	return q.in("cuMemcpyHtoDAsync", func() status { return q.api.toDevice(dst, src, size, q.stream) })
}

func (q *queue) ToHost(dst unsafe.Pointer, src uint64, size int) error {
	return q.in("cuMemcpyDtoHAsync", func() status { return q.api.toHost(dst, src, size, q.stream) })
}

// own makes a handle that Close must destroy.
func own[H gpuapi.Module | gpuapi.Event](q *queue, list *[]H, action string, create func(*H) status) (h H, err error) {
	if err = q.in(action, func() status { return create(&h) }); err == nil {
		q.mu.Lock()
		defer q.mu.Unlock()
		*list = append(*list, h)
	}
	return h, err
}

func (q *queue) Load(image []byte) (gpuapi.Module, error) {
	return own(q, &q.modules, "cuModuleLoadData", func(m *gpuapi.Module) status { return q.api.load(m, image) })
}

func (q *queue) Function(m gpuapi.Module, name string) (f gpuapi.Function, err error) {
	err = q.in("cuModuleGetFunction", func() status { return q.api.function(&f, m, name) })
	return f, err
}

func (q *queue) AllowShared(f gpuapi.Function) error {
	return q.in("cuFuncSetAttribute", func() status {
		var static int32
		if st := q.api.functionAttribute(&static, functionStaticShared, f); st != success {
			return st
		}
		return q.api.setFunctionAttribute(f, functionMaxDynamicShared, q.props.SharedPerBlock-int(static))
	})
}

func (q *queue) Occupancy(f gpuapi.Function, threads, shared int) (int, error) {
	var blocks int32
	err := q.in("cuOccupancyMaxActiveBlocksPerMultiprocessor", func() status {
		return q.api.occupancy(&blocks, f, threads, shared)
	})
	return int(blocks), err
}

// parameters is a launch's arguments as CUDA takes them: by an array of pointers.
type parameters struct {
	values   [gpuapi.MaxArgs]uint64
	pointers [gpuapi.MaxArgs]unsafe.Pointer
}

var spareParameters = sync.Pool{New: func() any {
	p := new(parameters)
	for i := range p.values {
		p.pointers[i] = unsafe.Pointer(&p.values[i])
	}
	return p
}}

func (q *queue) Launch(f gpuapi.Function, s gpuapi.Shape, args []uint64) error {
	p := spareParameters.Get().(*parameters)
	defer spareParameters.Put(p)
	n := copy(p.values[:], args)
	return q.in("cuLaunchKernel", func() status { return q.api.launch(f, s, q.stream, p.pointers[:n]) })
}

func (q *queue) NewEvent() (gpuapi.Event, error) {
	return own(q, &q.events, "cuEventCreate", q.api.newEvent)
}

func (q *queue) Record(e gpuapi.Event) error {
	return q.in("cuEventRecord", func() status { return q.api.record(e, q.stream) })
}

func (q *queue) Await(e gpuapi.Event) error {
	return q.in("cuEventSynchronize", func() status { return q.api.await(e) })
}

func (q *queue) Wait() error {
	return q.in("cuStreamSynchronize", func() status { return q.api.wait(q.stream) })
}

func (q *queue) Close() error {
	return errors.Join(q.in("closing "+q.props.Label, func() (st status) {
		for _, m := range q.modules {
			st = cmp.Or(st, q.api.unload(m))
		}
		for _, e := range q.events {
			st = cmp.Or(st, q.api.destroyEvent(e))
		}
		return cmp.Or(st, q.api.destroyStream(q.stream))
	}), q.releaseContext())
}

func (q *queue) releaseContext() error {
	return q.check("releasing "+q.props.Label, q.api.releaseContext(q.device))
}
