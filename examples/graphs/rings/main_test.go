package main

import (
	"testing"

	"github.com/warpblas/warpblas/examples/graphs/internal/demo/demotest"
)

// Money also goes round a, b, x and y, but little of it.
func TestRings(t *testing.T) {
	demotest.Prints(t, report, "a b 90\nb c 90\nc a 90\nx y 50\ny z 50\nz x 50\nb x 1\ny a 1\np q 70\nq r 70\n",
		"ring: a, b, c\nring: x, y, z\na may know x (0.50)\nb may know y (0.50)\nc may know x (0.25)\nx may know a (0.50)\ny may know b (0.50)\nz may know a (0.25)\n")
}
