package algo

import "sync"

// cached is a value that the first run to need it computes. A failure is not kept.
type cached[T any] struct {
	setUp sync.Once
	// semaphore guards the fields below. Unlike with a mutex, a cancelled run can stop waiting
	// for it.
	semaphore chan struct{}
	value     T
	known     bool
}

// lock takes the semaphore, or returns false if cancelled, which may be nil, is closed first.
func (c *cached[T]) lock(cancelled <-chan struct{}) bool {
	c.setUp.Do(func() { c.semaphore = make(chan struct{}, 1) })
	select {
	case c.semaphore <- struct{}{}: // even if cancelled, so that the processes of a cluster choose alike
		return true
	default:
	}
	select {
	case c.semaphore <- struct{}{}:
		return true
	case <-cancelled:
		return false
	}
}

func (c *cached[T]) unlock() { <-c.semaphore }

func (c *cached[T]) get(r *run, compute func() T) T {
	if !c.lock(r.ctx.Done()) {
		r.fail(r.ctx.Err())
		return compute() // which for a failed run does no work, and gives an empty object
	}
	defer c.unlock()
	if c.known {
		return c.value
	}
	value := compute()
	if r.err == nil {
		c.value, c.known = value, true
		if o, ok := any(value).(object); ok {
			delete(r.owned, o)
		}
	}
	return value
}

func (c *cached[T]) drop() {
	c.lock(nil)
	defer c.unlock()
	if o, ok := any(c.value).(object); ok && c.known {
		o.Free()
	}
	c.known = false
}
