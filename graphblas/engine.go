package graphblas

import (
	"reflect"
	"time"

	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/engine"
	"github.com/warpblas/warpblas/internal/expr"
)

// Engine runs operations, on the CPU and on its device if it has one. Objects
// belong to the engine that made them and do not mix with another's.
type Engine engine.Engine

func (e *Engine) inner() *engine.Engine { return (*engine.Engine)(e) }

// Device is an accelerator, such as the GPU that cuda.Open returns.
type Device interface{ backend.Provider }

// Option configures an [Engine].
type Option struct{ apply func(*engine.Config) }

// WithDevice hands a device over to the engine, which closes it when it is closed
// itself. Operations run there unless they are small and their operands are on
// the host, an operator has no CUDA expression, or the device has no room even after
// idle objects have moved to the host. A nil device, such as a failed cuda.Open
// returns, leaves the engine without one.
func WithDevice(d Device) Option {
	if v := reflect.ValueOf(d); d == nil || v.Kind() == reflect.Pointer && v.IsNil() {
		return Option{func(c *engine.Config) { c.Device = nil }}
	}
	return Option{func(c *engine.Config) { c.Device = backend.DeviceOf(d) }}
}

// WithDeviceMemory limits what the engine's objects and operations hold on its device to
// so many bytes; the driver and the compiled kernels come on top. At the limit the engine
// drops caches, moves idle objects to the host, and at last runs the operation on the CPU.
// The default, also for bytes < 1, is all that the device has free.
func WithDeviceMemory(bytes int) Option {
	return Option{func(c *engine.Config) { c.DeviceMemory = bytes }}
}

// Cluster is the processes of a job, such as cluster.Open returns.
type Cluster interface{ engine.ClusterProvider }

// WithCluster splits the engine's matrices and vectors among the processes of a job. Every process must then make the same
// calls on them, in the same order and one at a time; a call that does not is an [ErrArgument]. An error in one process becomes
// the same error in all. Closing the engine leaves the cluster open. A nil cluster leaves the engine without one.
func WithCluster(c Cluster) Option {
	if v := reflect.ValueOf(c); c == nil || v.Kind() == reflect.Pointer && v.IsNil() {
		return Option{func(config *engine.Config) { config.Job = nil }}
	}
	return Option{func(config *engine.Config) { config.Job = engine.JobOf(c) }}
}

// WithThreads limits the CPU kernels to n threads. The default, also for n < 1,
// is GOMAXPROCS, or in a cluster this process's share of its host's cores.
func WithThreads(n int) Option { return Option{func(c *engine.Config) { c.Threads = n }} }

// WithoutFallback runs every operation on the device, however small, and makes
// one that cannot run there fail with [ErrFallback] or [ErrOutOfMemory].
func WithoutFallback() Option { return Option{func(c *engine.Config) { c.NoFallback = true }} }

// WithTrace calls report after each operation and each copy to or from the
// device, on the goroutine that caused it. It must not use the engine's objects.
func WithTrace(report func(Event)) Option {
	trace := func(e engine.Event) {
		report(Event{Op: e.Op, Where: e.Where, Method: e.Method, Reason: e.Reason, Bytes: e.Bytes, Messages: e.Messages, Duration: e.Duration})
	}
	if report == nil {
		trace = nil
	}
	return Option{func(c *engine.Config) { c.Trace = trace }}
}

// Event tells where and how one operation ran.
type Event struct {
	_ [0]func() // not comparable, so that it can gain any field
	// Op is the operation, such as "MxV", "upload" or "download" for a copy, or "exchange" for what a call has
	// received from a cluster's other processes.
	Op string
	// Where is "cpu" or the device, such as "gpu 0". For an exchange it is "mpi", "nccl" or "mpi, through the host".
	Where string
	// Method lists the choices made, such as "pull". It is for people, and its
	// wording may change.
	Method string
	// Reason says why an engine with a device used the CPU.
	Reason string
	// Bytes is the size of a copy or an exchange.
	Bytes int
	// Messages counts those of an exchange.
	Messages int
	// Duration is how long the call took. A device may still be working afterwards.
	Duration time.Duration
}

// NewEngine returns an engine that uses every CPU core, unless options say otherwise.
func NewEngine(options ...Option) *Engine {
	var config engine.Config
	for _, option := range options {
		if option.apply != nil {
			option.apply(&config)
		}
	}
	return (*Engine)(engine.New(config))
}

// HasDevice reports whether the engine was given a device.
func (e *Engine) HasDevice() bool { return e.inner().HasDevice() }

// Processes returns the number of processes in the engine's cluster, or 1.
func (e *Engine) Processes() int {
	if c := e.inner().Comm(); c != nil {
		return c.Size
	}
	return 1
}

// Wait returns when the device has finished all work so far. Only timings need
// it: reading a result waits by itself.
func (e *Engine) Wait() error { return expr.FailedIn("Wait", e.inner().Wait()) }

// Agree returns an error in every process of the engine's cluster if any has one, and without a cluster returns err. A process that
// fails between two calls, as in reading a file, passes its error here, and the call that the others are in fails with it.
func (e *Engine) Agree(err error) error { return e.inner().Comm().Agree(err) }

// Close waits for operations under way and closes the device. From then on the
// engine's objects fail with [ErrClosed]. A second call does nothing.
func (e *Engine) Close() error { return expr.FailedIn("Close", e.inner().Close()) }
