package main

import (
	"fmt"
	"strings"
)

// library holds the parameters and the body of each function of math and math/bits that is supported. @ is its result's type.
var library = func() map[string]string {
	const infinity = "__longlong_as_double(0x7FFull << 52)"
	functions := map[string]string{
		"math.Abs":         "(double x) { return fabs(x); }",
		"math.RoundToEven": "(double x) { return rint(x); }",
		"math.Mod":         "(double x, double y) { return fmod(x, y); }",
		"math.FMA":         "(double x, double y, double z) { return fma(x, y, z); }",
		"math.Inf":         "(long long sign) { return sign < 0 ? -" + infinity + " : " + infinity + "; }",
		"math.NaN":         "() { return __longlong_as_double(0x7FF8000000000001ll); }",
		"math.IsNaN":       "(double x) { return x != x; }",
		"math.IsInf":       "(double x, long long sign) { return sign >= 0 && x == " + infinity + " || sign <= 0 && x == -" + infinity + "; }",
		"math.Signbit":     "(double x) { return __double_as_longlong(x) < 0; }",
		"math.Max":         "(double x, double y) { return x != " + infinity + " && (y > x || y != y || y == x && 1 / y > 0) || y == " + infinity + " ? y : x; }",
		"math.Min":         "(double x, double y) { return x != -" + infinity + " && (y < x || y != y || y == x && 1 / y < 0) || y == -" + infinity + " ? y : x; }",
		"math/bits.Mul64":  "(unsigned long long x, unsigned long long y) { return {__umul64hi(x, y), x * y}; }",
		"math/bits.Add64":  "(unsigned long long x, unsigned long long y, unsigned long long c) { auto z = x + y + c; return {z, (x & y | (x | y) & ~z) >> 63}; }",
		"math/bits.Sub64":  "(unsigned long long x, unsigned long long y, unsigned long long b) { auto z = x - y - b; return {z, (~x & y | ~(x ^ y) & z) >> 63}; }",
	}
	for name, from := range map[string]string{"Float32bits": "float", "Float64bits": "double", "Float32frombits": "unsigned", "Float64frombits": "unsigned long long"} {
		functions["math."+name] = "(" + from + " x) { @ z; memcpy(&z, &x, sizeof(z)); return z; }"
	}
	for name := range strings.FieldsSeq("Sqrt Floor Ceil Trunc Round Cbrt Exp Exp2 Expm1 Log Log2 Log10 Log1p Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Erf Erfc") {
		functions["math."+name] = "(double x) { return " + strings.ToLower(name) + "(x); }"
	}
	for name := range strings.FieldsSeq("Copysign Pow Hypot Atan2") {
		functions["math."+name] = "(double x, double y) { return " + strings.ToLower(name) + "(x, y); }"
	}
	for suffix, bits := range map[string]int{"": 64, "8": 8, "16": 16, "32": 32, "64": 64} {
		for name, body := range map[string]string{
			"OnesCount":     ") { return __popcll(x); }",
			"Len":           ") { return 64 - __clzll(x); }",
			"LeadingZeros":  ") { return __clzll(x) - 64 + BITS; }",
			"TrailingZeros": ") { return x == 0 ? BITS : __popcll(~x & x - 1); }",
			"RotateLeft":    ", long long k) { k &= BITS - 1; return k == 0 ? x : x << k | x >> BITS - k; }",
			"Reverse":       ") { return ((unsigned long long)__brev(x) << 32 | __brev(x >> 32)) >> 64 - BITS; }",
			"ReverseBytes":  ") { @ z = 0; for (int k = 0; k < BITS; k += 8) z = z << 8 | x >> k & 255; return z; }",
		} {
			functions["math/bits."+name+suffix] = "(unsigned long long x" + strings.ReplaceAll(body, "BITS", fmt.Sprint(bits))
		}
	}
	return functions
}()
