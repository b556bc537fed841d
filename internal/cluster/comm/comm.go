// Package comm keeps the processes of a job in step.
//
// All that they do together is a series of rounds, in which each sends every other a short header. The header names
// the call that its sender is in, and says whether that has failed. So a process that fails, wherever that is,
// needs only to join the next round: the others leave it with the same error. Processes that are in different
// calls see that too. Bulk data moves only between rounds, once all are known to be ready for it.
package comm

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc64"
	"sync/atomic"
	"unsafe"

	"github.com/warpblas/warpblas/internal/expr"
)

// Transport moves host memory among the processes.
type Transport interface {
	// AllToAll sends the p-th of equal parts of send to process p, and puts what that sends in the p-th part of receive.
	AllToAll(send, receive []byte) error
	// Transfer returns when all messages have gone and come. Those between two processes match in order, and none is empty.
	Transfer(sends, receives []Message) error
}

// Message is some bytes to or from another process.
type Message struct {
	Peer int
	Data []byte
}

// Comm is one process's part in a job. A nil Comm is a process by itself, for the methods that say so.
type Comm struct {
	Transport
	Rank, Size int
	// Threads is this process's share of its host's cores.
	Threads int
	// Traffic counts what has come from other processes.
	Traffic Traffic

	busy atomic.Bool
	name [16]byte
	tag  uint64
	// unreported is the failure of a call that could not return it. dead is why no round can follow.
	unreported, dead error
	out, in          []header
}

// Traffic is an amount of communication.
type Traffic struct{ Bytes, Messages int }

// header is two cache lines, which hold most calls' counts and scalars.
type header struct {
	name   [16]byte
	tag    uint64
	size   int
	failed bool
	inline [95]byte
}

// New returns the Comm of one process.
func New(t Transport, rank, size int) *Comm {
	return &Comm{Transport: t, Rank: rank, Size: size, out: make([]header, size), in: make([]header, size)}
}

// IsRoot reports whether this is the first process, or c is nil.
func (c *Comm) IsRoot() bool { return c == nil || c.Rank == 0 }

// Share returns this process's part of [0, n). c may be nil.
func (c *Comm) Share(n int) (lo, hi int) {
	if c == nil {
		return 0, n
	}
	start := func(p int) int { return n/c.Size*p + min(p, n%c.Size) }
	return start(c.Rank), start(c.Rank + 1)
}

var errOverlap = expr.Errorf(expr.ErrArgument, "a cluster takes one call at a time, and another is under way")

// Call runs body, which may take rounds. If that fails or panics in this process only, the others' next round fails too.
func (c *Comm) Call(name string, body func() error) (err error) {
	if !c.busy.CompareAndSwap(false, true) {
		return errOverlap
	}
	defer c.busy.Store(false)
	if err, c.unreported = errors.Join(c.unreported, c.dead), nil; err != nil {
		return err
	}
	c.name, c.tag = [len(c.name)]byte{}, 0
	copy(c.name[:], name)
	err = errors.New("a panic") // unless body returns
	defer func() {
		if err != nil && !Agreed(err) && c.dead == nil {
			_, err = c.round(nil, err)
		}
	}()
	return body()
}

var crcTable = crc64.MakeTable(crc64.ECMA)

// Expect notes something that every process must have in common by the call's next round.
func Expect[T any](c *Comm, values ...T) { c.tag = crc64.Update(c.tag, crcTable, Bytes(values)) }

// Bytes views values that hold no pointers.
func Bytes[T any](values []T) []byte {
	var x T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(x)))
}

// Values copies what Bytes has viewed.
func Values[T any](data []byte) []T {
	var x T
	values := make([]T, len(data)/int(unsafe.Sizeof(x)))
	copy(Bytes(values), data)
	return values
}

// Round, within a Call, sends each process its part, or nothing if part is nil. It returns what each has sent.
func (c *Comm) Round(part func(peer int) []byte) ([][]byte, error) { return c.round(part, nil) }

func (c *Comm) round(part func(peer int) []byte, failure error) ([][]byte, error) {
	if failure != nil {
		report := encodeFailure(failure)
		part = func(int) []byte { return report }
	}
	parts := make([][]byte, c.Size)
	for p := range parts {
		if part != nil {
			parts[p] = part(p)
		}
		c.out[p] = header{name: c.name, tag: c.tag, size: len(parts[p]), failed: failure != nil}
		copy(c.out[p].inline[:], parts[p])
	}
	if err := c.AllToAll(Bytes(c.out), Bytes(c.in)); err != nil {
		return nil, c.Break(err)
	}
	c.Traffic.Bytes += (c.Size - 1) * int(unsafe.Sizeof(header{}))
	c.Traffic.Messages += c.Size - 1
	first, failures := 0, 0
	for p := c.Size - 1; p >= 0; p-- {
		if c.in[p].failed {
			first, failures = p, failures+1
		}
	}
	if failures == 0 {
		if err := c.inStep(); err != nil {
			return nil, err
		}
		return c.deliver(parts, func(int) bool { return true })
	}
	got, err := c.deliver(parts, func(p int) bool { return p == first })
	if err != nil {
		return nil, err
	}
	return nil, decodeFailure(got[first], failure, first, failures == c.Size)
}

func (c *Comm) inStep() error {
	call := func(p int) []byte { return bytes.TrimRight(c.in[p].name[:], "\x00") }
	for p, h := range c.in {
		switch {
		case h.name != c.in[0].name:
			return outOfStep("process 0 is in %s, and process %d in %s", call(0), p, call(p))
		case h.tag != c.in[0].tag:
			return outOfStep("processes 0 and %d call %s with different arguments", p, call(p))
		}
	}
	return nil
}

// deliver returns the parts from the processes that speak. Those too long for a header follow it.
func (c *Comm) deliver(parts [][]byte, speaks func(p int) bool) ([][]byte, error) {
	var sends, receives []Message
	got := make([][]byte, c.Size)
	for p := range c.in {
		h := &c.in[p]
		if speaks(c.Rank) && p != c.Rank && len(parts[p]) > len(h.inline) {
			sends = append(sends, Message{p, parts[p]})
		}
		switch {
		case !speaks(p):
		case p == c.Rank:
			got[p] = parts[p]
		case h.size <= len(h.inline):
			got[p] = bytes.Clone(h.inline[:h.size])
		default:
			got[p] = make([]byte, h.size)
			receives = append(receives, Message{p, got[p]})
		}
	}
	return got, c.Move(sends, receives)
}

// Move, within a Call, transfers the messages that the last round has settled.
func (c *Comm) Move(sends, receives []Message) error {
	for _, m := range receives {
		c.Traffic.Bytes, c.Traffic.Messages = c.Traffic.Bytes+len(m.Data), c.Traffic.Messages+1
	}
	return c.Break(c.Transfer(sends, receives))
}

// Break records a transport's error, if there is one. The other processes may then be anywhere, so only ending the job frees them.
func (c *Comm) Break(err error) error {
	if err != nil {
		c.dead = fmt.Errorf("the cluster is lost: %w", err)
	}
	return c.dead
}

// Defer keeps an error that its call cannot return for the next one.
func (c *Comm) Defer(err error) { c.unreported = err }

// Agree returns an error in every process if any has one. c may be nil.
func (c *Comm) Agree(err error) error {
	if c == nil || Agreed(err) {
		return err
	}
	return c.Call("Agree", func() error {
		if err == nil {
			_, err = c.Round(nil)
		}
		return err
	})
}

// Leave fails the other processes' calls until they leave too, and makes later ones fail with closed. It reports whether the job can end in good order.
func (c *Comm) Leave(closed error) (orderly bool, err error) {
	leave := func() error {
		_, err := c.Round(nil)
		return err
	}
	err = c.Call("Close", leave)
	for last := err; Agreed(last); {
		last = c.Call("Close", leave)
	}
	orderly, c.dead = c.dead == nil && !errors.Is(err, errOverlap), closed
	return orderly, err
}
