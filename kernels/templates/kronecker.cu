// The Kronecker product's pattern, with each entry's two factors. Row i * bRows + k holds row k of B once
// for each entry in row i of A, so every offset follows from the operands' own.
//
// Takes two CSRs. Gives a CSR with two arrays of values.
//
// Definitions: Left, Right, threads, items.
#include "chain.cuh"
#include "grid.cuh"

// A thread for each of the product's rows, and one for their end.
KERNEL(threads) placeRows(i64* offsets, const i64* aOffsets, const i64* bOffsets, i64 rows, i64 bRows) {
  const i64 row = threadInGrid(), i = row / bRows;
  if (row > rows) return;
  const i64 first = readOnly(aOffsets + i), copies = row < rows ? readOnly(aOffsets + i + 1) - first : 0;
  offsets[row] = first * readOnly(bOffsets + bRows) + copies * readOnly(bOffsets + row % bRows);
}

// left or right is null if its operand stores no values.
KERNEL(threads) pairEntries(u32* indices, Left* left, Right* right, const i64* offsets, i64 rows, i64 count, const i64* aOffsets,
                            const u32* aIndices, const Left* aValues, const i64* bOffsets, const u32* bIndices, const Right* bValues,
                            i64 bRows, i64 bCols) {
  const i64 first = i64(blockIdx.x) * (threads * items) + firstInTile<items>();
  i64 row = -1;
  for (int item = 0; item < items; item++) {
    const i64 slot = first + item * warpLanes;
    if (slot >= count) return;
    row = row < 0 ? segmentOf(offsets, rows, slot) : segmentFrom(offsets, rows, row, slot);
    // A row and a place in it are below 2^31, and narrow division is much faster.
    const u32 i = u32(row) / u32(bRows), k = u32(row) % u32(bRows), place = u32(slot - readOnly(offsets + row));
    const i64 start = readOnly(bOffsets + k);
    const u32 length = u32(readOnly(bOffsets + k + 1) - start);
    const i64 p = readOnly(aOffsets + i) + place / length, q = start + place % length;
    indices[slot] = readOnly(aIndices + p) * u32(bCols) + readOnly(bIndices + q);
    if (left) left[slot] = readOnly(aValues + p);
    if (right) right[slot] = readOnly(bValues + q);
  }
}
