package typed

import (
	"unsafe"

	"github.com/warpblas/warpblas/cpu/internal/raw"
	"github.com/warpblas/warpblas/cpu/internal/simd"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/host/prefetch"
)

// Rows is a run of a matrix's rows, and the place for a result from each.
type Rows struct {
	// Offsets has one element more than there are rows. Cols and Values start at
	// slot Offsets[0].
	Offsets []int
	Cols    []uint32
	Values  raw.Column
	Sums    raw.Column
	// Present says which rows to compute, and is cleared for those without a product.
	// If it is nil, every row has one.
	Present []bool
	// Longest is at least the length of any row.
	Longest int
	// Masked says that Present may also rule out rows that have entries.
	Masked bool
}

// Len returns the number of rows.
func (r *Rows) Len() int { return len(r.Offsets) - 1 }

// Bounds returns the limits of row i in Cols and Values.
func (r *Rows) Bounds(i int) (lo, hi int) {
	return r.Offsets[i] - r.Offsets[0], r.Offsets[i+1] - r.Offsets[0]
}

// Vector is a dense vector. Present is nil if it is full.
type Vector struct {
	Values  unsafe.Pointer
	Present []bool
}

// Pairs lists products: the k-th multiplies slot Left[k] of the left operand by slot Right[k] of
// the right, and is added to slot Out[k] of the result. The slices have one length.
type Pairs struct{ Left, Right, Out []int }

// Pull multiplies the rows r, as the left operand, by u. If u is full it leaves
// r.Present to the caller.
func (m *Monoid) Pull(f Form, r *Rows, u *Vector) {
	if k := &m.kernels.products[f]; u.Present == nil {
		k.pull(r, u, m)
	} else {
		k.pullPresent(r, u, m)
	}
}

// Accumulate adds the products p of x and y to z.
func (m *Monoid) Accumulate(f Form, z, x, y unsafe.Pointer, p Pairs) {
	m.kernels.products[f].accumulate(z, x, y, p)
}

// AddRows adds scaled rows of a dense matrix y to z: z[i] += x[k] * y[rows[k]*stride + i], for
// each k and each i < n.
func (m *Monoid) AddRows(f Form, z, x unsafe.Pointer, rows []uint32, y unsafe.Pointer, stride, n int) {
	m.kernels.products[f].addRows(z, x, rows, y, stride, n)
}

const (
	// A sum takes its products in groups, which is faster.
	group = 4
	// A pull prefetches for at most burst entries at a time, lookAhead entries before
	// it needs them: enough to cover the wait for memory, and few enough to stay in cache.
	burst, lookAhead = 64, 128
	// A vector of up to pulledBytes is not prefetched, since the plain loads overlap well enough.
	pulledBytes = 4 * raw.CacheBytes
)

// Prefetcher fetches the elements of a vector that some rows are about to read.
type Prefetcher struct {
	// cols is nil if the rows read only what stays in cache.
	cols   []uint32
	arrays [2]raw.Column
	next   int
}

// Prefetcher returns one for a vector's values and flags, either of which may be absent.
func (r *Rows) Prefetcher(values raw.Column, present []bool) Prefetcher {
	if values.Base == nil && present == nil || !raw.Scattered(r.Cols, max(values.Size, 1), pulledBytes) {
		return Prefetcher{}
	}
	return Prefetcher{cols: r.Cols, arrays: [2]raw.Column{values, raw.ColumnOf(present)}}
}

// Reading says that the entries from lo to hi are next.
func (f *Prefetcher) Reading(lo, hi int) {
	if f.next < min(hi+lookAhead-burst/4, len(f.cols)) {
		f.fetch(lo, hi)
	}
}

func (f *Prefetcher) fetch(lo, hi int) {
	lo, f.next = max(lo, f.next), min(hi+lookAhead, len(f.cols))
	for _, x := range f.arrays {
		if x.Base != nil {
			prefetch.Places(x.Base, x.Size, f.cols[lo:f.next])
		}
	}
}

// A pull of floats with a full vector adds a row of up to ShortRow products from left to right.
// The k-th product of a longer row goes to sum k%RowLanes, which is faster and rounds less, and
// those sums are added as Reduce would. Tiles can keep this order, since it needs no two products
// at once.
const ShortRow, RowLanes = simd.ShortRow, group

// pull adds in the same order as simd.Pull, so both give the same bits.
func pull[T number, A addTag, M multiplyTag](r *Rows, u *Vector, m *Monoid) {
	var op A
	var form M
	start, terminal := elem.As[T](m.Neutral), elem.As[T](m.Terminal)
	cols, x, y, z := raw.Start(r.Cols), r.Values.Base, u.Values, r.Sums.Base
	size := int(unsafe.Sizeof(start))
	ahead := r.Prefetcher(raw.Column{Base: y, Size: size}, nil)
	if addsFloats[T, A]() && simd.CanSum && (len(form) == len(times{}) || len(form) == len(second{})) && r.mostWanted() {
		simd.Pull(z, x, y, size, r.Offsets, (*uint32)(cols), len(ahead.cols))
		return
	}
	wanted, base, p := raw.Start(r.Present), r.Offsets[0], 0
	if len(op) != len(plus{}) && !r.Masked && ahead.cols == nil && len(r.Cols) < lanes*r.Len() {
		// On rows this short, the general loop's tests would take much of the time.
		for i, end := range r.Offsets[1:] {
			sum := start
			for end -= base; p < end; p++ {
				sum = add[A](sum, multiply[M](leftAt[T, M](x, p), rightAt[T, M](y, int(*raw.At[uint32](cols, p)))))
			}
			*raw.At[T](z, i) = sum
		}
		return
	}
	for i, end := range r.Offsets[1:] {
		if end -= base; wanted != nil && !*raw.At[bool](wanted, i) {
			p = end
		}
		sum, s1, s2, s3, long := start, start, start, start, addsFloats[T, A]() && end-p > ShortRow
		for p < end && !settled[A](sum, terminal) {
			stop := min(end, p+burst)
			ahead.Reading(p, stop)
			for ; len(op) == len(plus{}) && p+group <= stop; p += group {
				k := (*[group]uint32)(unsafe.Pointer(raw.At[uint32](cols, p)))
				t0, t1 := multiply[M](leftAt[T, M](x, p), rightAt[T, M](y, int(k[0]))), multiply[M](leftAt[T, M](x, p+1), rightAt[T, M](y, int(k[1])))
				t2, t3 := multiply[M](leftAt[T, M](x, p+2), rightAt[T, M](y, int(k[2]))), multiply[M](leftAt[T, M](x, p+3), rightAt[T, M](y, int(k[3])))
				if long {
					sum, s1, s2, s3 = sum+t0, s1+t1, s2+t2, s3+t3
				} else {
					sum = sum + t0 + t1 + t2 + t3
				}
			}
			for ; p < stop; p++ {
				sum = add[A](sum, multiply[M](leftAt[T, M](x, p), rightAt[T, M](y, int(*raw.At[uint32](cols, p)))))
				if long {
					sum, s1, s2, s3 = s1, s2, s3, sum // their total is the same in any rotation
				}
			}
		}
		if long {
			sum = (sum + s2) + (s1 + s3)
		}
		*raw.At[T](z, i), p = sum, end
	}
}

// mostWanted reports whether computing every row costs little more than skipping
// those that are not wanted.
func (r *Rows) mostWanted() bool {
	return !r.Masked || 4*raw.Count(r.Present) > 3*r.Len()
}

// pullPresent lists a row's products without a branch on u's pattern, which no
// processor predicts, and then sums them.
func pullPresent[T number, A addTag, M multiplyTag](r *Rows, u *Vector, m *Monoid) {
	start, terminal := elem.As[T](m.Neutral), elem.As[T](m.Terminal)
	cols, x, y := raw.Start(r.Cols), r.Values.Base, u.Values
	ahead := r.Prefetcher(raw.Column{Base: y, Size: int(unsafe.Sizeof(start))}, u.Present)
	var room [presentStep]int
	for i := raw.NextSet(r.Present, 0); i < len(r.Present); i = raw.NextSet(r.Present, i+1) {
		sum, products, step := start, 0, presentStep
		if unsafe.Sizeof(sum) == 1 {
			step = boolStep
		}
		for lo, end := r.Bounds(i); lo < end && !settled[A](sum, terminal); lo, step = lo+step, min(2*step, presentStep) {
			hi := min(lo+step, end)
			ahead.Reading(lo, hi)
			n := listPresent(&room, r.Cols[lo:hi], lo, raw.Start(u.Present))
			for _, p := range room[:n] {
				sum = add[A](sum, multiply[M](leftAt[T, M](x, p), rightAt[T, M](y, int(*raw.At[uint32](cols, p)))))
			}
			products += n
		}
		*raw.At[T](r.Sums.Base, i), r.Present[i] = sum, products > 0
	}
}

// A row's entries are tested presentStep at a time, but boolStep at first for a
// bool, whose sum is likely to be settled by its first product.
const presentStep, boolStep = 256, 4

func listPresent(slots *[presentStep]int, cols []uint32, first int, present unsafe.Pointer) (n int) {
	for k, col := range cols {
		slots[uint(n)%presentStep] = first + k
		n += int(*raw.At[uint8](present, int(col)))
	}
	return n
}

func accumulate[T number, A addTag, M multiplyTag](z, x, y unsafe.Pointer, p Pairs) {
	left, right := p.Left[:len(p.Out)], p.Right[:len(p.Out)]
	for k, slot := range p.Out {
		addTo[A](raw.At[T](z, slot), multiply[M](leftAt[T, M](x, left[k]), rightAt[T, M](y, right[k])))
	}
}

func addRows[T number, A addTag, M multiplyTag](z, x unsafe.Pointer, rows []uint32, y unsafe.Pointer, stride, n int) {
	sums := raw.Run[T](z, n)
	k := 0
	for ; k+group <= len(rows); k += group { // in the same order, with fewer loads and stores of the sums
		x0, x1, x2, x3 := leftAt[T, M](x, k), leftAt[T, M](x, k+1), leftAt[T, M](x, k+2), leftAt[T, M](x, k+3)
		y0, y1, y2, y3 := int(rows[k])*stride, int(rows[k+1])*stride, int(rows[k+2])*stride, int(rows[k+3])*stride
		for i, sum := range sums {
			sum = add[A](add[A](sum, multiply[M](x0, rightAt[T, M](y, y0+i))), multiply[M](x1, rightAt[T, M](y, y1+i)))
			sums[i] = add[A](add[A](sum, multiply[M](x2, rightAt[T, M](y, y2+i))), multiply[M](x3, rightAt[T, M](y, y3+i)))
		}
	}
	for ; k < len(rows); k++ {
		scale, first := leftAt[T, M](x, k), int(rows[k])*stride
		for i, sum := range sums {
			sums[i] = add[A](sum, multiply[M](scale, rightAt[T, M](y, first+i)))
		}
	}
}
