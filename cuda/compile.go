package cuda

import (
	"fmt"

	"github.com/warpblas/warpblas/cuda/internal/nvrtc"
	"github.com/warpblas/warpblas/internal/core/operator"
	"github.com/warpblas/warpblas/internal/expr"
	"github.com/warpblas/warpblas/internal/gpu/launch"
	"github.com/warpblas/warpblas/kernels"
)

// Operator is what a unary, binary or indexed operator of package semiring returns.
type Operator interface{ operator.Definition }

// CheckCompiles compiles an operator's CUDA form, in a fraction of a second. It needs NVRTC, but no GPU or driver, and so suits a test.
// Without NVRTC the error is [ErrUnavailable]. Text that is refused gives graphblas.ErrCompile, with the compiler's messages.
func CheckCompiles[D Operator](op func() D) error {
	var untyped *operator.Op
	if op != nil {
		untyped = operator.Of(op())
	}
	if untyped == nil || untyped.CUDA == "" {
		return expr.Errorf(expr.ErrArgument, "the operator has no CUDA expression")
	}
	for _, t := range append(untyped.In[:untyped.Arity:untyped.Arity], untyped.Out) {
		if t.Err != nil {
			return expr.Errorf(expr.ErrArgument, "%v", t.Err)
		}
	}
	library, err := nvrtc.Find(nvrtc.Target{})
	if err != nil {
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	program := launch.Applying(untyped)
	_, err = nvrtc.Compiler{Library: library, Capability: oldestCapability}.Compile(program.Template, kernels.Source(*program))
	return err
}
