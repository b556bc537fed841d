package cuda

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/gpu/gpuapi"
)

// gpu implements backend.Device. All goroutines share its one queue, so a buffer
// may be released, and reused, while kernels that read it are still waiting there.
type gpu struct {
	driver   gpuapi.Driver
	compiler gpuapi.Compiler
	props    gpuapi.Properties
	// checked says that a tool such as compute-sanitizer watches the memory.
	checked bool

	pool      pool
	programs  programs
	ahead     ahead
	counters  counters
	mailboxes mailboxes
	staging   staging

	// users counts the calls that Close must wait for.
	users atomic.Int64
	// unusable is set once the device is closed or its context is lost.
	unusable atomic.Pointer[error]
	closing  sync.Once
}

var _ backend.Device = (*gpu)(nil)

var errClosed = fmt.Errorf("%w: the GPU has been closed", backend.ErrDevice)

// newGPU takes over d, and closes it on failure.
func newGPU(d gpuapi.Driver, c gpuapi.Compiler) (*gpu, error) {
	g := &gpu{driver: d, compiler: c, props: d.Properties(), checked: os.Getenv("WARPBLAS_POOL") == "off"}
	g.pool.init(d, !g.props.ChecksMemory && !g.checked)
	g.staging.init()
	if err := g.mailboxes.init(d); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return g, nil
}

func (g *gpu) Name() string { return g.props.Label }

// enter holds off Close until leave, which must follow unless there is an error.
func (g *gpu) enter() error {
	g.users.Add(1)
	if err := g.unusable.Load(); err != nil {
		g.leave()
		return *err
	}
	return nil
}

func (g *gpu) leave() { g.users.Add(-1) }

// do runs f unless the device is unusable.
func (g *gpu) do(f func() error) error {
	if err := g.enter(); err != nil {
		return err
	}
	defer g.leave()
	return g.observe(f())
}

// observe returns err, and remembers it if it has cost the context. CUDA marks such
// errors only by returning them from every later call, so one is made to find out.
func (g *gpu) observe(err error) error {
	if !errors.Is(err, backend.ErrDevice) || g.unusable.Load() != nil || g.driver.Wait() == nil {
		return err
	}
	lost := fmt.Errorf("%s is lost to this process: %w", g.Name(), err)
	g.unusable.CompareAndSwap(nil, &lost)
	return lost
}

func (g *gpu) Room(address uint64) (room int, err error) {
	err = g.do(func() error {
		room, err = g.driver.Room(address)
		return err
	})
	return room, err
}

// streamed is a driver whose queue is a CUDA stream.
type streamed interface {
	InStream(work func(stream uintptr) error) error
}

func (g *gpu) HasStream() bool {
	_, ok := g.driver.(streamed)
	return ok
}

func (g *gpu) InStream(work func(stream uintptr) error) error {
	return g.do(func() error { return g.driver.(streamed).InStream(work) })
}

func (g *gpu) Limit(bytes int) { g.pool.limit(bytes) }

func (g *gpu) Wait() error {
	return g.do(func() error { return errors.Join(g.driver.Wait(), g.pool.failure()) })
}

func (g *gpu) Close() (err error) {
	g.closing.Do(func() {
		lost := g.unusable.Swap(&errClosed)
		for g.users.Load() > 0 {
			time.Sleep(time.Millisecond)
		}
		g.ahead.stop()
		err = errors.Join(g.driver.Wait(), g.pool.close(), g.staging.close(g.driver),
			g.driver.FreePinned(g.mailboxes.memory), g.driver.Close())
		if lost != nil {
			err = *lost // every step above has only repeated it
		}
	})
	return err
}
