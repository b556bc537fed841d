package launch

import "github.com/warpblas/warpblas/internal/core/elem"

var embedTemplate = newTemplate("embed.cu", func(d *definitions, k elementKey) {
	d.tiling(ExtractTile)
	d.alias("Value", k.Element)
})

// Embed returns the program that copies between an array and a part of a larger one.
func Embed(value *elem.Type) *Program { return embedTemplate.program(elementKey{movedAs(value)}) }

type kroneckerKey struct{ Left, Right *elem.Type }

var kroneckerTemplate = newTemplate("kronecker.cu", func(d *definitions, k kroneckerKey) {
	d.tiling(ExtractTile)
	d.alias("Left", k.Left)
	d.alias("Right", k.Right)
})

// Kronecker returns the program that pairs the entries of two CSRs.
func Kronecker(left, right *elem.Type) *Program {
	return kroneckerTemplate.program(kroneckerKey{movedAs(left), movedAs(right)})
}

func init() {
	samples = append(samples,
		func() *Program { return Embed(elem.Complex128) },
		func() *Program { return Kronecker(elem.Complex128, elem.Bool) })
}
