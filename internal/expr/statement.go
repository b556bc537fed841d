package expr

import (
	"github.com/warpblas/warpblas/internal/core/backend"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/operator"
)

// Verb is what a Statement does. The comments say what of the statement each uses beside its Source.
type Verb uint8

// The verbs.
const (
	Set     Verb = iota // the first output, Mask, Replace, and Op as the accumulator
	Assign              // the same, on Part; the mask and Replace cover only MaskPart, if that is set
	Reduce              // Monoid
	Equal               // Other, and Op to tell values that differ
	Sort                // the outputs, for the values and their order; Sort
	TopK                // K
	Nearest             // the outputs, for the indices and the distances; Other for the centres; Search
	Split               // Heights and Widths
	Resize              // Source is the object, and Shape its new shape
	Advance             // the outputs, for the state and the levels; Source is the frontier, Other the matrix; Monoid, Op and Loop
)

// Statement is one call of the public API.
type Statement struct {
	header
	Verb    Verb
	Replace bool
	// Outputs are Stored terms, or nil.
	Outputs       [2]*Term
	Source, Other *Term
	Mask          Mask
	Op            *operator.Op
	Monoid        *operator.Monoid
	Shape         Shape
	K             int
	// Details is nil for the verbs that need none of it.
	*Details
	MaskPart *Part
}

// Terms returns the terms that s refers to, of which some are nil.
func (s *Statement) Terms() [5]*Term {
	return [...]*Term{s.Outputs[0], s.Outputs[1], s.Source, s.Other, s.Mask.Source}
}

func newStatement(verb Verb, name string, source, other *Term) Statement {
	s := Statement{header: header{Name: name}, Verb: verb, Source: source, Other: other}
	s.inherit(source)
	s.inherit(other)
	s.holds(source.Type)
	return s
}

// writes adds two optional outputs of shape sh to s.
func (s *Statement) writes(first, second *Term, sh Shape) {
	if first == second && first != nil {
		s.fail(Errorf(ErrArgument, "both outputs are the same object"))
	}
	s.Outputs = [...]*Term{first, second}
	for _, output := range s.Outputs {
		s.inherit(output)
		s.fits("output", output, sh)
	}
}

// Target is the way in which a result is written to a destination.
type Target struct {
	Mask    Mask
	Replace bool
	// Accum is nil without HasAccum, and with it only by mistake.
	HasAccum bool
	Accum    *operator.Op
}

func (t *Target) assignment(verb Verb, name string, dst, source *Term) Statement {
	s := newStatement(verb, name, dst, source)
	s.Outputs[0], s.Source, s.Other = dst, source, nil
	s.Mask, s.Replace, s.Op = t.Mask, t.Replace, t.Accum
	if s.inherit(t.Mask.Source); t.HasAccum {
		s.joinsWith(t.Accum)
	}
	return s
}

// NewSet returns the assignment of source to all of dst.
func NewSet(dst *Term, t Target, source *Term) Statement {
	s := t.assignment(Set, source.Name, dst, source)
	s.fits("result", source, dst.Shape)
	s.fits("mask", t.Mask.Source, dst.Shape)
	return s
}

// NewAssign returns the assignment of source to a part of dst. With maskOnPart the mask has the
// part's shape. Otherwise it has dst's, or that of the one row or column which the part lies in.
func NewAssign(name string, dst *Term, t Target, source *Term, maskOnPart bool, indices ...Indices) Statement {
	s := t.assignment(Assign, name, dst, source)
	p, err := partOf(dst.Shape, indices)
	s.fail(err)
	s.fits("source", source, p.Shape())
	s.Details = &Details{Part: p}
	masked := p
	if m := t.Mask.Source; !maskOnPart && m != nil && m.Shape.Rank == VectorRank && p.Whole.Rank == MatrixRank {
		masked, maskOnPart = p.line()
	}
	if maskOnPart {
		s.MaskPart = &masked
		s.fits("mask", t.Mask.Source, masked.Shape())
	} else {
		s.fits("mask", t.Mask.Source, p.Whole)
	}
	return s
}

// NewReduce returns the reduction of all of x's entries.
func NewReduce(m *operator.Monoid, x *Term) Statement {
	s := newStatement(Reduce, "Reduce", x, nil)
	s.Monoid = m
	s.joinsWith(m.Op)
	s.needs(x, AnyRank)
	return s
}

// NewEqual returns the comparison of a and b.
func NewEqual(differ *operator.Op, a, b *Term) Statement {
	s := newStatement(Equal, "Equal", a, b)
	s.Op = differ
	s.needs(a, AnyRank)
	s.needs(b, AnyRank)
	return s
}

// NewSort returns the sort of a vector, or of a matrix's rows. A HighBit of 0 is the type's width.
func NewSort(name string, order, values, x *Term, r Rank, task backend.Sort) Statement {
	s := newStatement(Sort, name, x, nil)
	s.needs(x, r)
	s.writes(values, order, x.Shape)
	s.fail(checkBits(&task, x.Type))
	task.Columns = order != nil
	s.Details = &Details{Sort: task}
	return s
}

func checkBits(task *backend.Sort, typ *elem.Type) error {
	width := 8 * typ.Size
	if task.HighBit == 0 {
		task.HighBit = width
	}
	switch {
	case task.LowBit < 0 || task.LowBit >= task.HighBit || task.HighBit > width:
		return Errorf(ErrArgument, "bits [%d, %d) are not a range within %v", task.LowBit, task.HighBit, typ)
	case task.HighBit-task.LowBit != width && (typ.IsSigned() || typ.IsFloat()):
		return Errorf(ErrArgument, "a range of bits needs unsigned values, and these are %v", typ)
	}
	return nil
}

// NewTopK returns the search for the k greatest entries of a vector.
func NewTopK(x *Term, k int) Statement {
	s := newStatement(TopK, "TopK", x, nil)
	s.K = k
	s.needs(x, VectorRank)
	s.needsCount(k)
	return s
}

// NewNearest returns the search for the row of c that is nearest to each row of x.
func NewNearest(index, distance, x, c *Term, search Search) Statement {
	s := newStatement(Nearest, "Nearest", x, c)
	s.Details = s.searches(x, c, search)
	s.writes(index, distance, VectorShape(x.Shape.Rows))
	return s
}

// NewSplit returns the cutting of a into tiles.
func NewSplit(a *Term, heights, widths []int) Statement {
	s := newStatement(Split, "Split", a, nil)
	s.needs(a, MatrixRank)
	s.Details = &Details{Heights: s.cuts("heights", heights, a.Shape.Rows), Widths: s.cuts("widths", widths, a.Shape.Cols)}
	return s
}

// cuts returns the consecutive ranges of the given sizes, which must fill length.
func (h *header) cuts(what string, sizes []int, length int) (ranges []Indices) {
	start := 0
	for _, size := range sizes {
		if size < 0 || size > length-start {
			break
		}
		ranges, start = append(ranges, Stride(start, start+size, 1)), start+size
	}
	if len(ranges) != len(sizes) || start != length {
		h.fail(Errorf(ErrShape, "the %s %v do not add up to %d", what, sizes, length))
	}
	return ranges
}

// NewResize returns the change of an object's dimensions.
func NewResize(object *Term, to Shape) Statement {
	s := newStatement(Resize, "Resize", object, nil)
	s.Shape = to
	s.fail(to.Validate())
	return s
}
