package crosscheck

import "slices"

// form says whether an operation's result is a vector or a matrix.
type form int

const (
	eitherForm form = iota
	vectors
	matrices
)

// Operation is one row of the table: how to draw a use of it, and its value.
type Operation struct {
	Name string
	// Immediate operations are functions, not expressions, and take no mask or accumulator.
	Immediate bool
	form      form
	// innerAxes is the number of axes that the operands have and the result has not.
	innerAxes int
	// nests says that draw gives exactly the type and shape asked for.
	nests   bool
	verb    string
	accepts func(*Catalog, *Type) bool
	// draw may leave out the term's Op, Type and Shape if they are the ones asked for.
	draw func(g *generator, t *Type, s Shape) *Term
}

// Operations is every operation of the public API that computes entries, but the searches for nearest neighbours.
var Operations []*Operation

// OperationNamed returns the operation of that name, which must exist.
func OperationNamed(name string) *Operation {
	return Operations[slices.IndexFunc(Operations, func(op *Operation) bool { return op.Name == name })]
}

func scalars(_ *Catalog, t *Type) bool { return t.isScalar() }
func numbers(_ *Catalog, t *Type) bool { return t.isNumber() }

func indexable(c *Catalog, t *Type) bool {
	return len(yielding(c.Indexed, t))+len(yielding(c.Predicates, t)) > 0
}

// The table refers to itself through nested expressions, so it cannot be an initialiser.
func init() {
	Operations = []*Operation{
		{Name: "Copy", draw: (*generator).operand},
		{Name: "Transpose", form: matrices, nests: true, draw: drawTranspose},
		{Name: "Masked", nests: true, draw: drawMasked},
		{Name: "Cast", nests: true, accepts: scalars, draw: drawCast},
		{Name: "Const", draw: drawConst},
		{Name: "ByRow", form: matrices, draw: drawByRow},
		{Name: "ByCol", form: matrices, draw: drawByCol},
		{Name: "Apply", nests: true, draw: drawApply},
		{Name: "ApplyLeft", nests: true, draw: drawApplyLeft},
		{Name: "ApplyRight", nests: true, draw: drawApplyRight},
		{Name: "ApplyIndexed", nests: true, accepts: indexable, draw: drawApplyIndexed},
		{Name: "Select", nests: true, draw: drawSelect},
		{Name: "EWiseAdd", nests: true, draw: drawEWiseAdd},
		{Name: "EWiseMult", nests: true, draw: drawEWiseMult},
		{Name: "EWiseMultBroadcast", nests: true, draw: drawEWiseMultBroadcast},
		{Name: "EWiseUnion", nests: true, draw: drawEWiseUnion},

		{Name: "MxV", form: vectors, innerAxes: 1, nests: true, draw: drawMxV},
		{Name: "VxM", form: vectors, innerAxes: 1, nests: true, draw: drawVxM},
		{Name: "MxM", form: matrices, innerAxes: 1, nests: true, draw: drawMxM},
		{Name: "Kronecker", form: matrices, draw: drawKronecker},

		{Name: "Reduce", Immediate: true, draw: drawReduce},
		{Name: "ReduceMaskedMxM", Immediate: true, form: matrices, innerAxes: 1, draw: drawReduceMaskedMxM},
		{Name: "ReduceRows", form: vectors, innerAxes: 1, nests: true, draw: drawReduceRows},
		{Name: "ReduceCols", form: vectors, innerAxes: 1, nests: true, draw: drawReduceCols},
		{Name: "RowMeans", form: vectors, innerAxes: 1, accepts: numbers, draw: drawMeans(false)},
		{Name: "ColMeans", form: vectors, innerAxes: 1, accepts: numbers, draw: drawMeans(true)},
		{Name: "ArgMinRows", form: vectors, innerAxes: 1, accepts: numbers, draw: drawArgExtreme(false)},
		{Name: "ArgMaxRows", form: vectors, innerAxes: 1, accepts: numbers, draw: drawArgExtreme(true)},
		{Name: "ModeRows", form: vectors, innerAxes: 1, accepts: numbers, draw: drawModeRows},

		{Name: "Extract", nests: true, draw: drawExtract},
		{Name: "ExtractLine", form: vectors, nests: true, draw: drawExtractLine},
		{Name: "Gather", form: vectors, innerAxes: 1, nests: true, draw: drawGather},
		{Name: "Scatter", form: vectors, innerAxes: 1, nests: true, draw: drawScatter},
		{Name: "FromDiagonal", form: vectors, draw: drawDiag},
		{Name: "DiagonalOf", form: matrices, draw: drawDiagonal},
		{Name: "Concat", form: matrices, nests: true, draw: drawConcat},
		{Name: "Split", Immediate: true, form: matrices, draw: drawSplit},
		{Name: "RowsOf", draw: drawListing(func(e Entry) Claim { return Exactly(e.Row) }, true)},
		{Name: "ColsOf", draw: drawListing(func(e Entry) Claim { return Exactly(e.Col) }, true)},
		{Name: "ValuesOf", draw: drawListing(func(e Entry) Claim { return e.Value }, false)},
		{Name: "Assemble", form: matrices, nests: true, draw: drawAssemble},
		{Name: "Build", Immediate: true, draw: drawBuild},

		{Name: "Sort", Immediate: true, accepts: numbers, draw: drawSort(false)},
		{Name: "SortOrder", Immediate: true, accepts: numbers, draw: drawSort(true)},
		{Name: "TopKRows", form: matrices, accepts: numbers, draw: drawTopKRows},
		{Name: "TopK", Immediate: true, form: vectors, accepts: numbers, draw: drawTopK},

		{Name: "Assign", verb: "Assign", draw: (*generator).operand},
		{Name: "AssignConst", verb: "Assign", draw: drawConst},
		{Name: "AssignLine", verb: "Assign", form: vectors, draw: (*generator).operand},
		{Name: "SubAssign", verb: "SubAssign", draw: (*generator).operand},
		{Name: "SubAssignConst", verb: "SubAssign", draw: drawConst},
		{Name: "SubAssignLine", verb: "SubAssign", form: vectors, draw: (*generator).operand},
	}
}
