// Copies between an array and a part of a larger one.
//
// countRows and moveEntries lay CSRs out in a larger CSR. Each is launched once for each tile, with a scan
// of the lengths between them. copyDense copies a part out of a dense array, or into it.
//
// Definitions: Value, threads, items.
#include "chain.cuh"
#include "grid.cuh"

// Indices on one axis: those of a list, or else a range.
struct Picks {
  const u32* list;
  i64 start, step;
  INLINE i64 operator[](i64 k) const { return list ? i64(readOnly(list + k)) : start + k * step; }
};

#define PLACE_PARAMETERS const u32 *rowList, i64 firstRow, i64 rowStep, i64 rows, const u32 *colList, i64 firstCol, i64 colStep, i64 cols
#define BIND_PLACES const Picks rowAt = {rowList, firstRow, rowStep}, colAt = {colList, firstCol, colStep}

// A thread for each row of the tile. An entry moves by its row's shift, counted from the start of its new row.
KERNEL(threads) countRows(i64* lengths, i64* shifts, const i64* offsets, PLACE_PARAMETERS) {
  const Picks rowAt = {rowList, firstRow, rowStep};
  const i64 row = threadInGrid();
  if (row >= rows) return;
  const i64 first = readOnly(offsets + row), before = lengths[rowAt[row]];
  shifts[row] = before - first;
  lengths[rowAt[row]] = before + readOnly(offsets + row + 1) - first;
}

// shifts is null if every entry keeps its slot. newValues is null if none are to be moved.
KERNEL(threads) moveEntries(u32* newIndices, Value* newValues, const i64* newOffsets, const i64* shifts, const i64* offsets,
                            const u32* indices, const Value* values, i64 count, PLACE_PARAMETERS) {
  BIND_PLACES;
  const i64 first = i64(blockIdx.x) * (threads * items) + firstInTile<items>();
  i64 row = -1;
  for (int item = 0; item < items; item++) {
    const i64 slot = first + item * warpLanes;
    if (slot >= count) return;
    i64 to = slot;
    if (shifts) {
      row = row < 0 ? segmentOf(offsets, rows, slot) : segmentFrom(offsets, rows, row, slot);
      to += readOnly(shifts + row) + readOnly(newOffsets + rowAt[row]);
    }
    newIndices[to] = u32(colAt[readOnly(indices + slot)]);
    if (newValues) newValues[to] = readOnly(values + slot);
  }
}

// A thread for each position of the part. The whole has width columns, and is the destination if pastes is set.
// Null flags are all true.
KERNEL(threads) copyDense(Value* newValues, bool* newPresent, const Value* values, const bool* present, i64 width, i64 pastes,
                          PLACE_PARAMETERS) {
  BIND_PLACES;
  for (i64 inPart = threadInGrid(); inPart < rows * cols; inPart += threadsInGrid()) {
    const i64 row = inPart / cols, inWhole = rowAt[row] * width + colAt[inPart - row * cols];
    const i64 from = pastes ? inPart : inWhole, to = pastes ? inWhole : inPart;
    const bool has = !present || present[from];
    if (newPresent) newPresent[to] = has;
    if (newValues && has) newValues[to] = values[from];
  }
}
