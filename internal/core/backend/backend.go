// Package backend is the contract between the engine and whatever runs kernels.
// The engine composes every public operation from these few primitives, once,
// for all back ends.
//
// Rules that hold for every primitive:
//   - Operands are in the back end's own memory, have been checked, and are left
//     unchanged. None is known to be empty, though an uncounted bitmap may be.
//   - Any operand may be Uniform. A List is sorted unless the primitive says otherwise.
//   - A result is a new array that the caller releases. It may share buffers with
//     operands, but never a Borrowed one. It may be empty.
//   - On an error nothing is leaked, and only Update and Advance have written anything.
//   - Primitives may be called from many goroutines at once.
package backend

import (
	"context"
	"errors"
	"fmt"

	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/operator"
	"github.com/warpblas/warpblas/internal/core/store"
)

// Backend runs primitives on arrays in its own memory.
type Backend interface {
	// Name says where work runs, as a trace shows it: "cpu", "gpu 0".
	Name() string
	// Alloc returns size bytes, which are zero if zeroed is set.
	Alloc(size int, zeroed bool) (*store.Buffer, error)

	// Map evaluates a formula at each position of its domain. A sparse domain gives
	// a result in the same format, on the domain's own index buffers if the formula
	// is Total, and Unsorted only if the domain is. A dense one gives Full if the
	// formula is Total, else Bitmap.
	Map(c *Call, f Formula) (*store.Array, error)
	// Update evaluates a formula at each position of its domain and writes the
	// outcome, entry or none, to that position of the dense array dst. Leaves, but
	// no At node, may read dst's buffers. If dst is Full the formula is Total, and
	// if it is Uniform so is the formula. It leaves dst.N right or Uncounted. An
	// error that comes after the first write wraps ErrPartialWrite.
	Update(c *Call, dst *store.Array, f Formula) error
	// Reduce joins a formula's entries, in an order that repeats from run to run.
	// It returns the empty Value if there are none.
	Reduce(c *Call, f Formula, m *operator.Monoid) (elem.Value, error)
	// Count returns the number of entries in a Bitmap.
	Count(c *Call, a *store.Array) (int, error)

	// Union returns the positions in either of two Lists or two CSRs, as Uniform true.
	Union(c *Call, a, b *store.Array) (*store.Array, error)
	// Compact returns the entries of a dense array as a sorted List or a CSR.
	Compact(c *Call, a *store.Array, to store.Format) (*store.Array, error)
	// Build sorts tuples into a List or a CSR.
	Build(c *Call, t Tuples) (*store.Array, error)
	// Transpose returns the transpose of a CSR, Bitmap or Full matrix in the same format.
	Transpose(c *Call, a *store.Array) (*store.Array, error)
	// Extract copies some rows and columns into an array of A's kind, sparse or dense, with buffers of its own.
	// Its time follows the picked indices and the entries of the picked rows, and not the size of A.
	Extract(c *Call, e Extraction) (*store.Array, error)
	// Embed lays CSRs of one type out in a larger CSR. It shares no indices or offsets with them.
	Embed(c *Call, e Embedding) (*store.Array, error)
	// Paste overwrites a part of the dense array dst with a dense tile, which shares no buffer with it. If dst is Full
	// so is the tile. Both store values, or have the same Uniform one. It leaves dst.N right or Uncounted.
	Paste(c *Call, dst *store.Array, t Tile) error
	// Kronecker returns the pattern of the Kronecker product of two CSRs twice, on the same index buffers:
	// with each entry's factor from a, and with that from b.
	Kronecker(c *Call, a, b *store.Array) (left, right *store.Array, err error)

	// LongestRow returns the most entries in any row of a CSR. It is cheap after the first call.
	LongestRow(c *Call, a *store.Array) (int, error)
	// Fanout returns the number of entries in the rows of the CSR a at which u, a
	// List in any order or a Bitmap, has an entry. A row that the List repeats counts each time.
	Fanout(c *Call, a, u *store.Array) (int, error)
	// Pull computes w(i) = sum over k of A(i,k) * u(k). A is CSR or Full, u is dense.
	// The result is Full or Bitmap, and repeats bit for bit.
	Pull(c *Call, p VectorProduct) (*store.Array, error)
	// Push computes w(j) = sum over k of A(k,j) * u(k). A is CSR, u is a List in any
	// order. The result is a List in any order or a Bitmap. Once warm, its time
	// follows the fanout and not the length of w.
	Push(c *Call, p VectorProduct) (*store.Array, error)
	// Advance takes steps of a loop until its frontier is empty or large, or some milliseconds have passed. It may
	// take none. It leaves the counts of the state and the levels right or Uncounted, and fails as Update does.
	Advance(c *Call, l Loop) (Advanced, error)
	// ReduceRows joins each row into an entry of a Full or Bitmap vector, and repeats
	// bit for bit. A row without entries gives none.
	ReduceRows(c *Call, r RowReduction) (*store.Array, error)
	// ModeRows returns a Bitmap vector of int64, with the label that scores highest in each row.
	ModeRows(c *Call, m Mode) (*store.Array, error)

	// Multiply computes a matrix product, as CSR, or dense if B is Full and there is no mask.
	// With a Full A the result is Full, or on the mask's index buffers.
	Multiply(c *Call, p MatrixProduct) (*store.Array, error)
	// MultiplyReduce joins a masked product's entries with the semiring's own monoid, without
	// storing it. A is CSR. It returns the empty Value if the product has no entries.
	MultiplyReduce(c *Call, p MatrixProduct) (elem.Value, error)

	// SortRows returns each row's values in order and the columns they came from.
	SortRows(c *Call, s Sort) (values, columns *store.Buffer, err error)
	// TopKRows returns a CSR of the entries that a sort would put first in their rows.
	TopKRows(c *Call, t TopK) (*store.Array, error)
	// Nearest returns a CSR with K entries in each row: the distances from that row of X to
	// the nearest rows of C. Where fewer than K distances are numbers, the other entries are
	// NaN in column 0, wherever in the row they stand.
	Nearest(c *Call, n Nearest) (*store.Array, error)
}

// Device is a Backend whose memory the host cannot address. Its work may still
// be under way when a primitive returns.
type Device interface {
	Backend
	// Upload returns a device copy of a host buffer.
	Upload(host *store.Buffer) (*store.Buffer, error)
	// Download fills a host buffer from the start of a device buffer.
	Download(host, device *store.Buffer) error
	// Room returns how many bytes lie from address to the end of its allocation, which
	// is none if that is not memory of this device.
	Room(address uint64) (int, error)
	// Limit makes an allocation fail with ErrOutOfMemory if the device would then hold
	// more than so many bytes.
	Limit(bytes int)
	// Wait returns when all work so far is done.
	Wait() error
	// Close frees all the device's memory. Releasing a buffer afterwards is harmless.
	Close() error
}

// Mirrorer is what the CPU back end offers beside the primitives, for loading undirected graphs.
type Mirrorer interface {
	Mirror(c *Call, half *store.Array, values bool) (*store.Array, error)
}

// Splicer is what the CPU back end offers for a small write to a large matrix. A device merges as fast as it copies.
type Splicer interface {
	// Splice returns the CSR a with some ascending rows replaced by those of the CSR band, which may be
	// empty. Both store values, or have the same Uniform one.
	Splice(c *Call, a, band *store.Array, rows []int) (*store.Array, error)
}

// Partitioner is what the CPU back end offers for dealing tuples out to processes. A device sorts them with Build.
type Partitioner interface {
	// Partition returns a flat array in the stable order of its stored uint32 keys, which are below parts, and where each part starts and the last ends.
	Partition(c *Call, keys, a *store.Array, parts int) (sorted *store.Array, starts []int, err error)
}

// TriangleCounter is what a device offers, since its threads can share counters at little cost.
type TriangleCounter interface {
	// CountTriangles is Multiply for one CSR as A, B and Mask, with Dots, over plus-pair. Each partial product
	// counts at its entry of the result, and also at the positions of its two factors.
	CountTriangles(c *Call, p MatrixProduct) (*store.Array, error)
}

// Streamer is a Device on whose queue other libraries can put work.
type Streamer interface {
	// HasStream reports whether there is a CUDA stream behind the queue.
	HasStream() bool
	// InStream calls work with the device's context current.
	InStream(work func(stream uintptr) error) error
}

// Call carries what one public operation shares with the primitives it runs.
type Call struct {
	// Context is never nil. Long primitives return its error once it is done.
	Context context.Context
	// Tracing says whether anyone reads Methods.
	Tracing bool
	Methods []string
	// Frugal says that memory is short, so no plan is worth keeping that only saves time.
	Frugal bool
}

// Note records a method that a primitive chose, such as "pull by tiles".
func (c *Call) Note(method string) {
	if c.Tracing {
		c.Methods = append(c.Methods, method)
	}
}

// Errors that back ends wrap.
var (
	ErrOutOfMemory  = errors.New("out of memory")
	ErrCompile      = errors.New("kernel does not compile")
	ErrDevice       = errors.New("device failure")
	ErrDuplicate    = errors.New("duplicate entry")
	ErrPartialWrite = errors.New("write left unfinished")
)

// ErrTooLarge is an ErrOutOfMemory that room on a device would not mend.
var ErrTooLarge = fmt.Errorf("%w", ErrOutOfMemory)

// DuplicateError is Build's error for a repeated position that nothing joins.
type DuplicateError struct{ Row, Col int }

func (e *DuplicateError) Error() string {
	return fmt.Sprintf("%v at (%d, %d)", ErrDuplicate, e.Row, e.Col)
}

func (e *DuplicateError) Unwrap() error { return ErrDuplicate }
