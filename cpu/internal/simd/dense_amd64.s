//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// Each loop is written once, over a semiring's broadcast, multiplication and addition. It multiplies and adds
// in two steps, since a fused one would round otherwise than Go does.
#define PLUS4(x, sum) VADDPS x, sum, sum
#define PLUS8(x, sum) VADDPD x, sum, sum

// In this minimum a number wins against NaN, and -0 against +0.
#define MIN4(x, sum) VRANGEPS $4, sum, x, sum
#define MIN8(x, sum) VRANGEPD $4, sum, x, sum

// BY_SEMIRING jumps by the Semiring in the Block at R15.
#define BY_SEMIRING(plus4, plus8, min4, min8) \
	MOVQ Block_Semiring(R15), AX;                             \
	CMPQ AX, $const_PlusTimes32; JNE 2(PC); JMP plus4<>(SB);  \
	CMPQ AX, $const_PlusTimes64; JNE 2(PC); JMP plus8<>(SB);  \
	CMPQ AX, $const_MinPlus32; JNE 2(PC); JMP min4<>(SB);     \
	JMP  min8<>(SB)

// A strip is held in half a vector, or in one, two or four. Each of these runs a step on every vector, with its
// place in bytes, its mask, a register for the right operand, and its sum.
#define HALF(step, a, b, c, d) step(0, K1, Y24, a)
#define ONE(step, a, b, c, d) step(0, K1, Z24, a)
#define TWO(step, a, b, c, d) ONE(step, a, b, c, d); step(64, K2, Z25, b)
#define FOUR(step, a, b, c, d) TWO(step, a, b, c, d); step(128, K3, Z26, c); step(192, K4, Z27, d)

// These add the right operand's vectors, scaled by register 28, to the sums. The products pass through 29.
#define SCALE(mul, add, y, scale, product, sum) mul y, scale, product; add(product, sum)
#define ADD_HALF(broadcast, mul, add, x, a, b, c, d) broadcast x, Y28; SCALE(mul, add, Y24, Y28, Y29, a)
#define ADD_ONE(broadcast, mul, add, x, a, b, c, d) broadcast x, Z28; SCALE(mul, add, Z24, Z28, Z29, a)
#define ADD_TWO(broadcast, mul, add, x, a, b, c, d) ADD_ONE(broadcast, mul, add, x, a, b, c, d); SCALE(mul, add, Z25, Z28, Z29, b)
#define ADD_FOUR(broadcast, mul, add, x, a, b, c, d) \
	ADD_TWO(broadcast, mul, add, x, a, b, c, d); \
	SCALE(mul, add, Z26, Z28, Z29, c);           \
	SCALE(mul, add, Z27, Z28, Z29, d)

// Steps on the row at AX.
#define LOAD(at, mask, y, sum) VMOVUPS.Z at(AX), mask, y
#define FETCH(at, mask, y, sum) PREFETCHT1 at(AX)
#define RESUME(at, mask, y, sum) VMOVUPS.Z at(AX), mask, sum
#define STORE(at, mask, y, sum) VMOVUPS sum, mask, at(AX)
#define START(at, mask, y, sum) VBROADCASTSD Block_Start(R15), sum

// WIDTHS defines a loop for each width of strip, and one that sets the masks and picks among them.
#define WIDTHS(name, half, one, two, four, loop, broadcast, mul, add) \
	TEXT half<>(SB), NOSPLIT, $0; loop(HALF, ADD_HALF, broadcast, mul, add, Y0, Y4, Y8, Y12, Y16, Y20); \
	TEXT one<>(SB), NOSPLIT, $0; loop(ONE, ADD_ONE, broadcast, mul, add, Z0, Z4, Z8, Z12, Z16, Z20);    \
	TEXT two<>(SB), NOSPLIT, $0; loop(TWO, ADD_TWO, broadcast, mul, add, Z0, Z4, Z8, Z12, Z16, Z20);    \
	TEXT four<>(SB), NOSPLIT, $0; loop(FOUR, ADD_FOUR, broadcast, mul, add, Z0, Z4, Z8, Z12, Z16, Z20); \
	TEXT name<>(SB), NOSPLIT, $0;                 \
	MOVQ     Block_Bytes(R15), R14;               \
	SHRQ     $2, R14;                             \
	MOVQ     $-1, AX;                             \
	BZHIQ    R14, AX, AX;                         \
	KMOVQ    AX, K1;                              \
	KSHIFTRQ $16, K1, K2;                         \
	KSHIFTRQ $32, K1, K3;                         \
	KSHIFTRQ $48, K1, K4;                         \
	CMPQ     R14, $8; JGT 2(PC); JMP half<>(SB);  \
	CMPQ     R14, $16; JGT 2(PC); JMP one<>(SB);  \
	CMPQ     R14, $32; JGT 2(PC); JMP two<>(SB);  \
	JMP      four<>(SB)

// ROW_AT points AX at the row of the matrix at DX, with stride R12, that the BX-th of some indices names.
#define ROW_AT(indices) MOVL (indices)(BX*4), AX; IMULQ R12, AX; ADDQ DX, AX

// SPARSE walks the offsets at R8 up to R9, and the sums at DI. The entries from BX to CX are a row's, with columns
// at R11 and the next value at SI. Before entry R10 it prefetches for the columns at R13.
#define SPARSE(each, addScaled, broadcast, mul, add, a, r1, r2, r3, r4, r5) \
row:                                                   \
	MOVQ 8(R8), CX;                                \
	CMPQ BX, CX;                                   \
	JGE  next;                                     \
	each(START, a, Z1, Z2, Z3);                    \
entry:                                                 \
	CMPQ BX, R10;                                  \
	JGE  fetched;                                  \
	ROW_AT(R13);                                   \
	each(FETCH, a, Z1, Z2, Z3);                    \
	ADDQ Block_Bytes(R15), AX;                     \
	PREFETCHT1 -1(AX);                             \
fetched:                                               \
	ROW_AT(R11);                                   \
	each(LOAD, a, Z1, Z2, Z3);                     \
	addScaled(broadcast, mul, add, (SI), a, Z1, Z2, Z3); \
	ADDQ Block_XStep(R15), SI;                     \
	INCQ BX;                                       \
	CMPQ BX, CX;                                   \
	JLT  entry;                                    \
	MOVQ DI, AX;                                   \
	each(STORE, a, Z1, Z2, Z3);                    \
next:                                                  \
	ADDQ Block_ZStride(R15), DI;                   \
	ADDQ $8, R8;                                   \
	CMPQ R8, R9;                                   \
	JLT  row;                                      \
	VZEROUPPER;                                    \
	RET

WIDTHS(sparsePlus4, sparsePlus4Half, sparsePlus4One, sparsePlus4Two, sparsePlus4Four, SPARSE, VBROADCASTSS, VMULPS, PLUS4)
WIDTHS(sparsePlus8, sparsePlus8Half, sparsePlus8One, sparsePlus8Two, sparsePlus8Four, SPARSE, VBROADCASTSD, VMULPD, PLUS8)
WIDTHS(sparseMin4, sparseMin4Half, sparseMin4One, sparseMin4Two, sparseMin4Four, SPARSE, VBROADCASTSS, VADDPS, MIN4)
WIDTHS(sparseMin8, sparseMin8Half, sparseMin8One, sparseMin8Two, sparseMin8Four, SPARSE, VBROADCASTSD, VADDPD, MIN8)

// AHEAD sets R13 and R10 from the R10 indices at R11, and the distance in AX.
#define AHEAD LEAQ (R11)(AX*4), R13; SUBQ AX, R10; TESTQ AX, AX; CMOVQEQ AX, R10

TEXT ·sparseRowsAVX512(SB), NOSPLIT, $0-64
	MOVQ b+0(FP), R15
	MOVQ offsets_base+8(FP), R8
	MOVQ offsets_len+16(FP), R9
	MOVQ cols_base+32(FP), R11
	MOVQ cols_len+40(FP), R10
	MOVQ ahead+56(FP), AX
	AHEAD
	LEAQ -8(R8)(R9*8), R9
	MOVQ (R8), BX
	MOVQ Block_Z(R15), DI
	MOVQ Block_X(R15), SI
	MOVQ Block_Y(R15), DX
	MOVQ Block_YStride(R15), R12
	BY_SEMIRING(sparsePlus4, sparsePlus8, sparseMin4, sparseMin8)

// SUMS runs a step on the sums of each of a tile's rows, whose numbers are at DI.
#define SUMS_OF(k, each, step, a, b, c, d) \
	MOVQ  (8*k)(DI), AX;          \
	IMULQ Block_ZStride(R15), AX; \
	ADDQ  Block_Z(R15), AX;       \
	each(step, a, b, c, d)

#define SUMS(each, step, r0, r1, r2, r3, r4, r5) \
	SUMS_OF(0, each, step, r0, Z1, Z2, Z3);    \
	SUMS_OF(1, each, step, r1, Z5, Z6, Z7);    \
	SUMS_OF(2, each, step, r2, Z9, Z10, Z11);  \
	SUMS_OF(3, each, step, r3, Z13, Z14, Z15); \
	SUMS_OF(4, each, step, r4, Z17, Z18, Z19); \
	SUMS_OF(5, each, step, r5, Z21, Z22, Z23)

// TILE takes CX steps. The left operand's rows start at R8 to R13, and are read at BX. SI says to resume the sums.
#define TILE(each, addScaled, broadcast, mul, add, r0, r1, r2, r3, r4, r5) \
	TESTQ SI, SI;                               \
	JNE   resume;                               \
	SUMS(each, START, r0, r1, r2, r3, r4, r5);  \
	JMP   begun;                                \
resume:                                             \
	SUMS(each, RESUME, r0, r1, r2, r3, r4, r5); \
begun:                                              \
	MOVQ  Block_Y(R15), AX;                     \
	MOVQ  Block_YStride(R15), DX;               \
	MOVQ  Block_XStep(R15), SI;                 \
	XORQ  BX, BX;                               \
step:                                               \
	each(LOAD, r0, Z1, Z2, Z3);                 \
	addScaled(broadcast, mul, add, (R8)(BX*1), r0, Z1, Z2, Z3);     \
	addScaled(broadcast, mul, add, (R9)(BX*1), r1, Z5, Z6, Z7);     \
	addScaled(broadcast, mul, add, (R10)(BX*1), r2, Z9, Z10, Z11);  \
	addScaled(broadcast, mul, add, (R11)(BX*1), r3, Z13, Z14, Z15); \
	addScaled(broadcast, mul, add, (R12)(BX*1), r4, Z17, Z18, Z19); \
	addScaled(broadcast, mul, add, (R13)(BX*1), r5, Z21, Z22, Z23); \
	ADDQ  DX, AX;                               \
	ADDQ  SI, BX;                               \
	DECQ  CX;                                   \
	JNE   step;                                 \
	SUMS(each, STORE, r0, r1, r2, r3, r4, r5);  \
	VZEROUPPER;                                 \
	RET

WIDTHS(tilePlus4, tilePlus4Half, tilePlus4One, tilePlus4Two, tilePlus4Four, TILE, VBROADCASTSS, VMULPS, PLUS4)
WIDTHS(tilePlus8, tilePlus8Half, tilePlus8One, tilePlus8Two, tilePlus8Four, TILE, VBROADCASTSD, VMULPD, PLUS8)
WIDTHS(tileMin4, tileMin4Half, tileMin4One, tileMin4Two, tileMin4Four, TILE, VBROADCASTSS, VADDPS, MIN4)
WIDTHS(tileMin8, tileMin8Half, tileMin8One, tileMin8Two, tileMin8Four, TILE, VBROADCASTSD, VADDPD, MIN8)

#define LEFT_ROW(k, start) MOVQ (8*k)(DI), start; IMULQ Block_XStride(R15), start; ADDQ Block_X(R15), start

TEXT ·denseRowsAVX512(SB), NOSPLIT, $0-25
	MOVQ    b+0(FP), R15
	MOVQ    rows+8(FP), DI
	MOVQ    depth+16(FP), CX
	MOVBQZX resume+24(FP), SI
	LEFT_ROW(0, R8)
	LEFT_ROW(1, R9)
	LEFT_ROW(2, R10)
	LEFT_ROW(3, R11)
	LEFT_ROW(4, R12)
	LEFT_ROW(5, R13)
	BY_SEMIRING(tilePlus4, tilePlus8, tileMin4, tileMin8)

// These reduce eight lanes into one, and store it.
#define FOLD4(add) \
	VEXTRACTF128 $1, Y0, X1; add(X1, X0); \
	VMOVHLPS     X0, X0, X1; add(X1, X0); \
	VMOVSHDUP    X0, X1; add(X1, X0);     \
	VMOVSS       X0, (DI)(BX*4)

#define FOLD8(add) \
	VEXTRACTF64X4 $1, Z0, Y1; add(Y1, Y0); \
	VEXTRACTF128  $1, Y0, X1; add(X1, X0); \
	VMOVHLPS      X0, X0, X1; add(X1, X0); \
	VMOVSD        X0, (DI)(BX*8)

#define EIGHT(at, load, mul, add, sums, x) load at(SI), x; mul at(AX), x, x; add(x, sums)

// DOTS takes the R9 entries whose left rows are named at R8 and right rows at R11. It prefetches as SPARSE does.
// The rows have R12 bytes, of which CX are left to add, and K1 has the lanes of those after the last whole eight.
#define DOTS(name, size, load, mul, add, fold, sums, x, product, start) \
	TEXT name<>(SB), NOSPLIT, $0;              \
	VBROADCASTSD Block_Start(R15), start;      \
	MOVQ  R12, CX;                             \
	SHRQ  $(size/4+1), CX;                     \
	ANDQ  $7, CX;                              \
	MOVQ  $-1, AX;                             \
	BZHIQ CX, AX, AX;                          \
	KMOVW AX, K1;                              \
entry:                                             \
	CMPQ  BX, R10;                             \
	JGE   fetched;                             \
	ROW_AT(R13);                               \
	LEAQ  (AX)(R12*1), CX;                     \
	ANDQ  $-64, AX;                            \
line:                                              \
	PREFETCHT1 (AX);                           \
	ADDQ  $64, AX;                             \
	CMPQ  AX, CX;                              \
	JCS   line;                                \
fetched:                                           \
	MOVL  (R8)(BX*4), SI;                      \
	IMULQ R12, SI;                             \
	ADDQ  Block_X(R15), SI;                    \
	ROW_AT(R11);                               \
	VMOVAPS start, sums;                       \
	MOVQ  R12, CX;                             \
	JMP   many;                                \
four:                                              \
	EIGHT(0, load, mul, add, sums, x);         \
	EIGHT((8*size), load, mul, add, sums, x);  \
	EIGHT((16*size), load, mul, add, sums, x); \
	EIGHT((24*size), load, mul, add, sums, x); \
	ADDQ  $(32*size), SI;                      \
	ADDQ  $(32*size), AX;                      \
many:                                              \
	SUBQ  $(32*size), CX;                      \
	JGE   four;                                \
	ADDQ  $(32*size), CX;                      \
	JEQ   added;                               \
	JMP   few;                                 \
one:                                               \
	EIGHT(0, load, mul, add, sums, x);         \
	ADDQ  $(8*size), SI;                       \
	ADDQ  $(8*size), AX;                       \
few:                                               \
	SUBQ  $(8*size), CX;                       \
	JGT   one;                                 \
	JLT   rest;                                \
	EIGHT(0, load, mul, add, sums, x);         \
	JMP   added;                               \
rest:                                              \
	VMOVAPS start, x;                          \
	VMOVAPS start, product;                    \
	load  (SI), K1, x;                         \
	mul   (AX), x, K1, product;                \
	add(product, sums);                        \
added:                                             \
	fold(add);                                 \
	INCQ  BX;                                  \
	CMPQ  BX, R9;                              \
	JLT   entry;                               \
	VZEROUPPER;                                \
	RET

DOTS(dotsPlus4, 4, VMOVUPS, VMULPS, PLUS4, FOLD4, Y0, Y1, Y2, Y3)
DOTS(dotsPlus8, 8, VMOVUPD, VMULPD, PLUS8, FOLD8, Z0, Z1, Z2, Z3)
DOTS(dotsMin4, 4, VMOVUPS, VADDPS, MIN4, FOLD4, Y0, Y1, Y2, Y3)
DOTS(dotsMin8, 8, VMOVUPD, VADDPD, MIN8, FOLD8, Z0, Z1, Z2, Z3)

TEXT ·dotsAVX512(SB), NOSPLIT, $0-64
	MOVQ b+0(FP), R15
	MOVQ left_base+8(FP), R8
	MOVQ left_len+16(FP), R9
	MOVQ right_base+32(FP), R11
	MOVQ right_len+40(FP), R10
	MOVQ ahead+56(FP), AX
	AHEAD
	XORQ BX, BX
	MOVQ Block_Z(R15), DI
	MOVQ Block_Y(R15), DX
	MOVQ Block_Bytes(R15), R12
	BY_SEMIRING(dotsPlus4, dotsPlus8, dotsMin4, dotsMin8)
