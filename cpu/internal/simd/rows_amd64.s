//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// ROWS runs a step for each row, and stores its sum from X0. The step takes the
// entries from BX to CX. R8 walks the offsets up to R9, R10 is the first of them,
// and DI walks the sums.
#define ROWS(step, store, size) \
	LEAQ -8(R8)(R9*8), R9; \
	MOVQ (R8), R10;        \
	XORQ CX, CX;           \
	JMP  more;             \
row:                           \
	ADDQ $8, R8;           \
	MOVQ CX, BX;           \
	MOVQ (R8), CX;         \
	SUBQ R10, CX;          \
	step;                  \
	store X0, (DI);        \
	ADDQ $size, DI;        \
more:                          \
	CMPQ R8, R9;           \
	JLT  row;              \
	VZEROUPPER;            \
	RET

// BY_SIZE jumps to one of two loops by the size in AX.
#define BY_SIZE(four, eight) CMPQ AX, $4; JNE 2(PC); JMP four<>(SB); JMP eight<>(SB)

// MINUS_ZERO fills X7 with the value that sums start from.
#define MINUS_ZERO(shift, bits) VPCMPEQD X7, X7, X7; shift $(bits-1), X7, X7

// EIGHTS runs a step for each eight values but the last one to eight, whose number it leaves in DX.
#define EIGHTS(step) \
	LEAQ -8(CX), DX; \
	JMP  test;       \
eight:                   \
	step;            \
	ADDQ $8, BX;     \
test:                    \
	CMPQ BX, DX;     \
	JLT  eight;      \
	LEFT

#define LEFT MOVQ CX, DX; SUBQ BX, DX
#define ADD(add, size, at, sums) add at(SI)(BX*size), sums, sums

// These reduce four lanes into one.
#define FOLD4 VMOVHLPS X0, X0, X1; VADDPS X1, X0, X0; VMOVSHDUP X0, X1; VADDSS X1, X0, X0
#define FOLD8 VEXTRACTF128 $1, Y0, X1; VADDPD X1, X0, X0; VMOVHLPS X0, X0, X1; VADDSD X1, X0, X0

#define LOOP4(name, setup, step) TEXT name<>(SB), NOSPLIT, $0; MINUS_ZERO(VPSLLD, 32); setup; ROWS(step, VMOVSS, 4)
#define LOOP8(name, setup, step) TEXT name<>(SB), NOSPLIT, $0; MINUS_ZERO(VPSLLQ, 64); setup; ROWS(step, VMOVSD, 8)

// The mask for n bytes starts n before R11, the middle of this.
DATA edge<>+0(SB)/8, $-1
DATA edge<>+8(SB)/8, $-1
DATA edge<>+16(SB)/8, $-1
DATA edge<>+24(SB)/8, $-1
DATA edge<>+32(SB)/8, $-1
DATA edge<>+40(SB)/8, $-1
DATA edge<>+48(SB)/8, $-1
DATA edge<>+56(SB)/8, $-1
GLOBL edge<>(SB), RODATA, $128

// WIDE broadcasts X7 to Y7, and sets R11.
#define WIDE VINSERTF128 $1, X7, Y7, Y7; LEAQ edge<>+64(SB), R11

// LAST loads what is left of a row, -DX values, from the byte at on. Idle lanes get start.
#define LAST(size, at, start, mask, values) \
	VMOVUPS    at(R11)(DX*size), mask;        \
	VMASKMOVPS at(SI)(BX*size), mask, values; \
	VANDNPS    start, mask, mask;             \
	VORPS      mask, values, values

// These add the values at SI in eight lanes.
#define SUM4 \
	VMOVAPS      Y7, Y0;           \
	EIGHTS(ADD(VADDPS, 4, 0, Y0)); \
	NEGQ         DX;               \
	LAST(4, 0, Y7, Y2, Y3);        \
	VADDPS       Y3, Y0, Y0;       \
	VEXTRACTF128 $1, Y0, X1;       \
	VADDPS       X1, X0, X0;       \
	FOLD4

#define ADD_HALVES ADD(VADDPD, 8, 0, Y0); ADD(VADDPD, 8, 32, Y1)
#define SUM8 \
	VMOVAPS Y7, Y0;          \
	VMOVAPS Y7, Y1;          \
	EIGHTS(ADD_HALVES);      \
	NEGQ    DX;              \
	LAST(8, 0, Y7, Y2, Y3);  \
	VADDPD  Y3, Y0, Y0;      \
	LAST(8, 32, Y7, Y2, Y3); \
	VADDPD  Y3, Y1, Y1;      \
	VADDPD  Y1, Y0, Y0;      \
	FOLD8

// These serve rows that fill at most half the lanes.
#define FEW4 LEFT; NEGQ DX; LAST(4, 0, X7, X2, X0); FOLD4
#define FEW8 LEFT; NEGQ DX; LAST(8, 0, Y7, Y2, Y0); FOLD8

LOOP4(sumRows4, WIDE, SUM4)
LOOP8(sumRows8, WIDE, SUM8)
LOOP4(sumFew4, WIDE, FEW4)
LOOP8(sumFew8, WIDE, FEW8)

TEXT ·SumRows(SB), NOSPLIT, $0-56
	MOVQ z+0(FP), DI
	MOVQ x+8(FP), SI
	MOVQ size+16(FP), AX
	MOVQ offsets_base+24(FP), R8
	MOVQ offsets_len+32(FP), R9
	MOVQ longest+48(FP), DX
	CMPQ DX, $4
	JLE  few
	BY_SIZE(sumRows4, sumRows8)

few:
	BY_SIZE(sumFew4, sumFew8)

// These are SUM8 and FEW8 for float32 values, whose idle lanes come from Y8.
#define WIDER WIDE; VCVTPD2PSY Y7, X8; VINSERTF128 $1, X8, Y8, Y8
#define ADD_WIDENED(from, sums) VCVTPS2PD from, Y4; VADDPD Y4, sums, sums
#define ADD_EIGHT ADD_WIDENED((SI)(BX*4), Y0); ADD_WIDENED(16(SI)(BX*4), Y1)
#define SUM_WIDENED \
	VMOVAPS      Y7, Y0;     \
	VMOVAPS      Y7, Y1;     \
	EIGHTS(ADD_EIGHT);       \
	NEGQ         DX;         \
	LAST(4, 0, Y8, Y2, Y3);  \
	ADD_WIDENED(X3, Y0);     \
	VEXTRACTF128 $1, Y3, X3; \
	ADD_WIDENED(X3, Y1);     \
	VADDPD       Y1, Y0, Y0; \
	FOLD8

#define FEW_WIDENED LEFT; NEGQ DX; LAST(4, 0, X8, X2, X0); VCVTPS2PD X0, Y0; FOLD8

LOOP8(sumWidened, WIDER, SUM_WIDENED)
LOOP8(sumFewWidened, WIDER, FEW_WIDENED)

TEXT ·SumWidened(SB), NOSPLIT, $0-48
	MOVQ z+0(FP), DI
	MOVQ x+8(FP), SI
	MOVQ offsets_base+16(FP), R8
	MOVQ offsets_len+24(FP), R9
	MOVQ longest+40(FP), DX
	CMPQ DX, $4
	JLE  2(PC)
	JMP  sumWidened<>(SB)
	JMP  sumFewWidened<>(SB)

// A pull has the matrix's values in SI, its columns in R11 and the vector in DX.
// These put the product of entry BX+k in a register. Gathering instructions would be no faster.
#define ELEMENT(load, mul, size, k, prod) MOVL (4*k)(R11)(BX*4), AX; load (DX)(AX*size), prod
#define PRODUCT(load, mul, size, k, prod) ELEMENT(load, mul, size, k, prod); mul (size*k)(SI)(BX*size), prod, prod

// Columns are read ahead up to the entry R12.
#define LOOK_AHEAD 128
#define FETCH(size, k) MOVL (4*(LOOK_AHEAD+k))(R11)(BX*4), AX; PREFETCHT1 (DX)(AX*size)

// FOURS adds the next four products to the sums s0 to s3 while so many are left. At least four must be.
#define FOURS(loop, fetched, prod, load, add, mul, size, s0, s1, s2, s3) \
loop:                                 \
	CMPQ BX, R12;                 \
	JGE  fetched;                 \
	FETCH(size, 0);               \
	FETCH(size, 1);               \
	FETCH(size, 2);               \
	FETCH(size, 3);               \
fetched:                              \
	prod(load, mul, size, 0, X1); \
	prod(load, mul, size, 1, X2); \
	prod(load, mul, size, 2, X3); \
	prod(load, mul, size, 3, X4); \
	add  X1, s0, s0;              \
	add  X2, s1, s1;              \
	add  X3, s2, s2;              \
	add  X4, s3, s3;              \
	ADDQ $4, BX;                  \
	CMPQ BX, R13;                 \
	JLE  loop

// ONES adds each product that is left to X0, and then runs a step.
#define ONES(loop, fetched, done, prod, load, add, mul, size, step) \
	CMPQ BX, CX;                  \
	JGE  done;                    \
loop:                                 \
	CMPQ BX, R12;                 \
	JGE  fetched;                 \
	FETCH(size, 0);               \
fetched:                              \
	prod(load, mul, size, 0, X1); \
	add  X1, X0, X0;              \
	step;                         \
	INCQ BX;                      \
	CMPQ BX, CX;                  \
	JLT  loop;                    \
done:                                 \
	NOP

// ROTATE brings the next of a long row's four sums to X0. Their total is the same in any rotation.
#define ROTATE VMOVAPS X0, X1; VMOVAPS X8, X0; VMOVAPS X9, X8; VMOVAPS X10, X9; VMOVAPS X1, X10

#define PULL(prod, load, add, mul, size) \
	VMOVAPS X7, X0;                                                          \
	LEAQ    -4(CX), R13;                                                     \
	CMPQ    BX, R13;                                                         \
	JGT     rest;                                                            \
	LEAQ    const_ShortRow(BX), AX;                                          \
	CMPQ    CX, AX;                                                          \
	JLE     four;                                                            \
	VMOVAPS X7, X8;                                                          \
	VMOVAPS X7, X9;                                                          \
	VMOVAPS X7, X10;                                                         \
	FOURS(longFour, longProds, prod, load, add, mul, size, X0, X8, X9, X10); \
	ONES(longOne, longLast, fold, prod, load, add, mul, size, ROTATE);       \
	add     X9, X0, X0;                                                      \
	add     X10, X8, X8;                                                     \
	add     X8, X0, X0;                                                      \
	JMP     done;                                                            \
	FOURS(four, prods, prod, load, add, mul, size, X0, X0, X0, X0);          \
rest:                                                                            \
	ONES(one, last, done, prod, load, add, mul, size, NOP)

LOOP4(sumElements4, NOP, PULL(ELEMENT, VMOVSS, VADDSS, VMULSS, 4))
LOOP8(sumElements8, NOP, PULL(ELEMENT, VMOVSD, VADDSD, VMULSD, 8))
LOOP4(sumProducts4, NOP, PULL(PRODUCT, VMOVSS, VADDSS, VMULSS, 4))
LOOP8(sumProducts8, NOP, PULL(PRODUCT, VMOVSD, VADDSD, VMULSD, 8))

TEXT ·Pull(SB), NOSPLIT, $0-72
	MOVQ  z+0(FP), DI
	MOVQ  x+8(FP), SI
	MOVQ  y+16(FP), DX
	MOVQ  size+24(FP), AX
	MOVQ  offsets_base+32(FP), R8
	MOVQ  offsets_len+40(FP), R9
	MOVQ  cols+56(FP), R11
	MOVQ  prefetched+64(FP), R12
	SUBQ  $(LOOK_AHEAD+3), R12
	TESTQ SI, SI
	JEQ   elements
	BY_SIZE(sumProducts4, sumProducts8)

elements:
	BY_SIZE(sumElements4, sumElements8)
