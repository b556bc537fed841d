package main

import (
	"testing"

	"github.com/warpblas/warpblas/examples/graphs/internal/demo/demotest"
)

func TestWidest(t *testing.T) {
	demotest.Prints(t, widest, "a b 2\na c 9\nc d 7\nd b 8\ne a 5\n", "a: +Inf\nb: 7\nc: 9\nd: 7\n")
}
