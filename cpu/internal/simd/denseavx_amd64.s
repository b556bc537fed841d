//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// The plus-times loops of dense_amd64.s for processors without AVX-512. They use the same general registers.
// A strip is a whole number of vectors, or a part of one.

// MASK gives the vector, at a place in bytes, of a row in which only so many first bytes are set, at most 64.
DATA masks<>+0(SB)/8, $-1
DATA masks<>+8(SB)/8, $-1
DATA masks<>+16(SB)/8, $-1
DATA masks<>+24(SB)/8, $-1
DATA masks<>+32(SB)/8, $-1
DATA masks<>+40(SB)/8, $-1
DATA masks<>+48(SB)/8, $-1
DATA masks<>+56(SB)/8, $-1
GLOBL masks<>(SB), RODATA|NOPTR, $128
#define MASK(bytes, at, mask) LEAQ masks<>+(64+at)(SB), AX; SUBQ bytes, AX; VMOVUPS (AX), mask

// Each of these runs a step on every vector of a strip, with its place in bytes and its sum.
#define ONE(step, mul, add) step(0, Y0, mul, add)
#define TWO(step, mul, add) ONE(step, mul, add); step(32, Y1, mul, add)
#define FOUR(step, mul, add) TWO(step, mul, add); step(64, Y2, mul, add); step(96, Y3, mul, add)
#define EIGHT(step, mul, add) \
	FOUR(step, mul, add); step(128, Y4, mul, add); step(160, Y5, mul, add); step(192, Y6, mul, add); step(224, Y7, mul, add)

// Steps on the row at AX. Y14 is the scale, and Y13 the mask of a part.
#define START(at, sum, mul, add) VBROADCASTSD Block_Start(R15), sum
#define SCALE(at, sum, mul, add) mul at(AX), Y14, Y15; add Y15, sum, sum
#define STORE(at, sum, mul, add) VMOVUPS sum, at(AX)
#define SCALE_PART(at, sum, mul, add) VMASKMOVPS (AX), Y13, Y15; mul Y15, Y14, Y15; add Y15, sum, sum
#define STORE_PART(at, sum, mul, add) VMASKMOVPS sum, Y13, (AX)

#define FETCH_ONE PREFETCHT1 (AX)
#define FETCH_FOUR FETCH_ONE; PREFETCHT1 64(AX)
#define FETCH_EIGHT FETCH_FOUR; PREFETCHT1 128(AX); PREFETCHT1 192(AX)

#define ROW_AT(indices) MOVL (indices)(BX*4), AX; IMULQ R12, AX; ADDQ DX, AX
#define AHEAD LEAQ (R11)(AX*4), R13; SUBQ AX, R10; TESTQ AX, AX; CMOVQEQ AX, R10

#define SPARSE(name, each, fetch, scale, store, broadcast, mul, add) \
	TEXT name<>(SB), NOSPLIT, $0;   \
row:                                    \
	MOVQ 8(R8), CX;                 \
	CMPQ BX, CX;                    \
	JGE  next;                      \
	each(START, mul, add);          \
entry:                                  \
	CMPQ BX, R10;                   \
	JGE  fetched;                   \
	ROW_AT(R13);                    \
	fetch;                          \
	ADDQ Block_Bytes(R15), AX;      \
	PREFETCHT1 -1(AX);              \
fetched:                                \
	ROW_AT(R11);                    \
	broadcast (SI), Y14;            \
	each(scale, mul, add);          \
	ADDQ Block_XStep(R15), SI;      \
	INCQ BX;                        \
	CMPQ BX, CX;                    \
	JLT  entry;                     \
	MOVQ DI, AX;                    \
	each(store, mul, add);          \
next:                                   \
	ADDQ Block_ZStride(R15), DI;    \
	ADDQ $8, R8;                    \
	CMPQ R8, R9;                    \
	JLT  row;                       \
	VZEROUPPER;                     \
	RET

#define SPARSE_WIDTHS(name, part, one, two, four, eight, broadcast, mul, add) \
	SPARSE(part, ONE, FETCH_ONE, SCALE_PART, STORE_PART, broadcast, mul, add); \
	SPARSE(one, ONE, FETCH_ONE, SCALE, STORE, broadcast, mul, add);            \
	SPARSE(two, TWO, FETCH_ONE, SCALE, STORE, broadcast, mul, add);            \
	SPARSE(four, FOUR, FETCH_FOUR, SCALE, STORE, broadcast, mul, add);         \
	SPARSE(eight, EIGHT, FETCH_EIGHT, SCALE, STORE, broadcast, mul, add);      \
	TEXT name<>(SB), NOSPLIT, $0;                   \
	MOVQ Block_Bytes(R15), R14;                     \
	CMPQ R14, $32; JNE 2(PC); JMP one<>(SB);        \
	CMPQ R14, $64; JNE 2(PC); JMP two<>(SB);        \
	CMPQ R14, $128; JNE 2(PC); JMP four<>(SB);      \
	CMPQ R14, $256; JNE 2(PC); JMP eight<>(SB);     \
	MASK(R14, 0, Y13);                              \
	JMP  part<>(SB)

SPARSE_WIDTHS(sparse4, sparse4Part, sparse4One, sparse4Two, sparse4Four, sparse4Eight, VBROADCASTSS, VMULPS, VADDPS)
SPARSE_WIDTHS(sparse8, sparse8Part, sparse8One, sparse8Two, sparse8Four, sparse8Eight, VBROADCASTSD, VMULPD, VADDPD)

#define BY_SIZE(four, eight) CMPQ Block_Semiring(R15), $const_PlusTimes32; JNE 2(PC); JMP four<>(SB); JMP eight<>(SB)

TEXT ·sparseRowsAVX(SB), NOSPLIT, $0-64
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
	BY_SIZE(sparse4, sparse8)

// A tile is two vectors wide, in Y12 and Y13, or else at most one, in Y12 under the mask Y13. These take the sums of a row.
#define BEGIN_TWO(a, b) VBROADCASTSD Block_Start(R15), a; VMOVAPS a, b
#define RESUME_TWO(a, b) VMOVUPS (AX), a; VMOVUPS 32(AX), b
#define RESUME_PART(a, b) VMASKMOVPS (AX), Y13, a
#define KEEP_TWO(a, b) VMOVUPS a, (AX); VMOVUPS b, 32(AX)
#define KEEP_PART(a, b) VMASKMOVPS a, Y13, (AX)
#define ADD_PART(x, a, b, broadcast, mul, add) broadcast (x)(BX*1), Y14; mul Y12, Y14, Y15; add Y15, a, a
#define ADD_TWO(x, a, b, broadcast, mul, add) ADD_PART(x, a, b, broadcast, mul, add); mul Y13, Y14, Y15; add Y15, b, b

#define SUMS_OF(k, step, a, b) MOVQ (8*k)(DI), AX; IMULQ Block_ZStride(R15), AX; ADDQ Block_Z(R15), AX; step(a, b)
#define SUMS(step) \
	SUMS_OF(0, step, Y0, Y1); SUMS_OF(1, step, Y2, Y3); SUMS_OF(2, step, Y4, Y5); \
	SUMS_OF(3, step, Y6, Y7); SUMS_OF(4, step, Y8, Y9); SUMS_OF(5, step, Y10, Y11)

#define TILE(name, load, addRow, keep, broadcast, mul, add) \
	TEXT name<>(SB), NOSPLIT, $0;               \
	TESTQ SI, SI;                               \
	JNE   resume;                               \
	SUMS(BEGIN_TWO);                            \
	JMP   begun;                                \
resume:                                             \
	SUMS(load);                                 \
begun:                                              \
	MOVQ  Block_Y(R15), AX;                     \
	MOVQ  Block_YStride(R15), DX;               \
	MOVQ  Block_XStep(R15), SI;                 \
	XORQ  BX, BX;                               \
step:                                               \
	load(Y12, Y13);                             \
	addRow(R8, Y0, Y1, broadcast, mul, add);    \
	addRow(R9, Y2, Y3, broadcast, mul, add);    \
	addRow(R10, Y4, Y5, broadcast, mul, add);   \
	addRow(R11, Y6, Y7, broadcast, mul, add);   \
	addRow(R12, Y8, Y9, broadcast, mul, add);   \
	addRow(R13, Y10, Y11, broadcast, mul, add); \
	ADDQ  DX, AX;                               \
	ADDQ  SI, BX;                               \
	DECQ  CX;                                   \
	JNE   step;                                 \
	SUMS(keep);                                 \
	VZEROUPPER;                                 \
	RET

TILE(tile4Two, RESUME_TWO, ADD_TWO, KEEP_TWO, VBROADCASTSS, VMULPS, VADDPS)
TILE(tile8Two, RESUME_TWO, ADD_TWO, KEEP_TWO, VBROADCASTSD, VMULPD, VADDPD)
TILE(tile4Part, RESUME_PART, ADD_PART, KEEP_PART, VBROADCASTSS, VMULPS, VADDPS)
TILE(tile8Part, RESUME_PART, ADD_PART, KEEP_PART, VBROADCASTSD, VMULPD, VADDPD)

#define LEFT_ROW(k, start) MOVQ (8*k)(DI), start; IMULQ Block_XStride(R15), start; ADDQ Block_X(R15), start

TEXT ·denseRowsAVX(SB), NOSPLIT, $0-25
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
	MOVQ    Block_Bytes(R15), R14
	CMPQ    R14, $64
	JNE     part
	BY_SIZE(tile4Two, tile8Two)

part:
	MASK(R14, 0, Y13)
	BY_SIZE(tile4Part, tile8Part)

// Eight products go to Y0, or to Y0 and Y1. After the last whole eight, Y12 and Y13 mask the rest, and other lanes add Y11, the start.
#define PRODUCTS(at, sum, mul, add) VMOVUPS at(SI), Y2; mul at(AX), Y2, Y2; add Y2, sum, sum
#define REST(at, sum, mask, mul, add) \
	VMASKMOVPS at(SI), mask, Y2; VMASKMOVPS at(AX), mask, Y3; mul Y3, Y2, Y2; VBLENDVPS mask, Y2, Y11, Y2; add Y2, sum, sum
#define WHOLE4 PRODUCTS(0, Y0, VMULPS, VADDPS)
#define WHOLE8 PRODUCTS(0, Y0, VMULPD, VADDPD); PRODUCTS(32, Y1, VMULPD, VADDPD)
#define REST4 REST(0, Y0, Y12, VMULPS, VADDPS)
#define REST8 REST(0, Y0, Y12, VMULPD, VADDPD); REST(32, Y1, Y13, VMULPD, VADDPD)
#define HALVE(add) VEXTRACTF128 $1, Y0, X1; add X1, X0, X0; VMOVHLPS X0, X0, X1; add X1, X0, X0
#define FOLD4 HALVE(VADDPS); VMOVSHDUP X0, X1; VADDPS X1, X0, X0; VMOVSS X0, (DI)(BX*4)
#define FOLD8 VADDPD Y1, Y0, Y0; HALVE(VADDPD); VMOVSD X0, (DI)(BX*8)

#define DOTS(name, size, whole, rest, fold) \
	TEXT name<>(SB), NOSPLIT, $0;        \
	VBROADCASTSD Block_Start(R15), Y11;  \
	MOVQ  R12, R14;                      \
	ANDQ  $(8*size-1), R14;              \
	MASK(R14, 0, Y12);                   \
	MASK(R14, 32, Y13);                  \
entry:                                       \
	CMPQ  BX, R10;                       \
	JGE   fetched;                       \
	ROW_AT(R13);                         \
	LEAQ  (AX)(R12*1), CX;               \
	ANDQ  $-64, AX;                      \
line:                                        \
	PREFETCHT1 (AX);                     \
	ADDQ  $64, AX;                       \
	CMPQ  AX, CX;                        \
	JCS   line;                          \
fetched:                                     \
	MOVL  (R8)(BX*4), SI;                \
	IMULQ R12, SI;                       \
	ADDQ  Block_X(R15), SI;              \
	ROW_AT(R11);                         \
	VMOVAPS Y11, Y0;                     \
	VMOVAPS Y11, Y1;                     \
	MOVQ  R12, CX;                       \
	JMP   more;                          \
eight:                                       \
	whole;                               \
	ADDQ  $(8*size), SI;                 \
	ADDQ  $(8*size), AX;                 \
more:                                        \
	SUBQ  $(8*size), CX;                 \
	JGE   eight;                         \
	TESTQ R14, R14;                      \
	JEQ   added;                         \
	rest;                                \
added:                                       \
	fold;                                \
	INCQ  BX;                            \
	CMPQ  BX, R9;                        \
	JLT   entry;                         \
	VZEROUPPER;                          \
	RET

DOTS(dots4, 4, WHOLE4, REST4, FOLD4)
DOTS(dots8, 8, WHOLE8, REST8, FOLD8)

TEXT ·dotsAVX(SB), NOSPLIT, $0-64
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
	BY_SIZE(dots4, dots8)
