// Package engine runs the statements of package expr on the CPU or on a device. docs/architecture.md
// follows one from start to end.
//
// Its files go by prefix:
//
//	(none)    running a statement: execute, plan, placement, scope, mask, write and the other verbs
//	lower_    turning each kind of term into calls of a back end and a formula
//	formula_  element-wise work: building, analysing and running formulas
//	array_    converting, renumbering and building the arrays that back ends take
//	object_   matrices and vectors: their copies, edits and accessors
//	detour    statements on matrices with pending edits
//	cluster   objects that are split among processes
//	memory_   accounting for device memory, and eviction when it runs out
package engine

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/warpblas/warpblas/cpu"
	"github.com/warpblas/warpblas/internal/cluster/comm"
	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/expr"
)

// Engine holds the back ends that its objects' statements run on.
type Engine struct {
	host       backend.Backend
	threads    int
	device     backend.Device
	noFallback bool
	trace      func(Event)

	running sync.RWMutex // Close waits on it for operations under way
	closed  atomic.Bool

	// These serve a device. turns is taken after running.
	turns    *semaphore.Weighted
	ledger   *ledger
	refusals refusals

	// These serve a cluster, whose engine has no device: the local one has.
	comm     *comm.Comm
	executor Executor
	local    *Engine
}

// Config holds the options of package graphblas, which documents them.
type Config struct {
	Threads      int
	Device       backend.Device
	DeviceMemory int
	NoFallback   bool
	Trace        func(Event)
	Job          *Job
}

// Event is that of package graphblas.
type Event struct {
	Op, Where, Method, Reason string
	Bytes, Messages           int
	Duration                  time.Duration
}

// New returns an engine.
func New(c Config) *Engine {
	if job := c.Job; job != nil {
		if c.Job = nil; c.Threads < 1 {
			c.Threads = job.Threads
		}
		local := New(c)
		if job.Comm == nil {
			return local
		}
		return &Engine{host: local.host, comm: job.Comm, executor: job.NewExecutor(local), local: local}
	}
	e := &Engine{host: cpu.New(c.Threads), threads: c.Threads, device: c.Device, noFallback: c.NoFallback, trace: c.Trace}
	if e.device != nil {
		e.turns, e.ledger = semaphore.NewWeighted(allTurns), newLedger()
		if c.DeviceMemory > 0 {
			e.device.Limit(c.DeviceMemory)
		}
	}
	return e
}

// HasDevice reports whether e, which may be nil, has a device.
func (e *Engine) HasDevice() bool { return e != nil && e.Local().device != nil }

// Wait returns when the device has finished all work so far.
func (e *Engine) Wait() error {
	return e.Comm().Agree(e.once(context.Background(), onHost, func(*scope) {
		if e.HasDevice() {
			check(e.Local().device.Wait())
		}
	}))
}

// Close waits for operations under way and closes the device.
func (e *Engine) Close() error {
	e.running.Lock()
	defer e.running.Unlock()
	switch {
	case e.closed.Swap(true):
	case e.executor != nil:
		return errors.Join(e.executor.Close(), e.local.Close())
	case e.device != nil:
		return e.device.Close()
	}
	return nil
}

func (e *Engine) usable() error {
	switch {
	case e == nil || e.host == nil:
		return expr.Errorf(expr.ErrArgument, "no engine: make objects with an engine from NewEngine")
	case e.closed.Load():
		return expr.Errorf(ErrClosed, "the engine was closed")
	}
	return nil
}
