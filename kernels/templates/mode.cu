// The heaviest label in each row. A thread compares the labels of a short row in its registers, and lists any other
// row by its length. A block then adds up a listed row's votes in a hash table, in shared memory if it fits.
//
// Takes a CSR matrix of i64 and a label for each column. Gives a Bitmap.
#include "grid.cuh"

constexpr u32 noLabel = 0xFFFFFFFFu;

struct Candidate {
  double score;
  u64 label;
};

struct Best {
  typedef Candidate T;
  static INLINE T neutral() { return T{-__longlong_as_double(0x7FFll << 52), noLabel}; }
  static INLINE T join(T x, T y) { return y.score > x.score || (y.score == x.score && y.label < x.label) ? y : x; }
};

struct Votes {
  const i64* offsets;
  const u32* columns;
  // If weights is null, every vote has this weight.
  const i64* weights;
  i64 weight;
  const u32* labels;
  // Both may be null.
  const double *scales, *costs;
  i64* modes;
  bool* present;

  INLINE u32 labelAt(i64 slot) const { return readOnly(labels + readOnly(columns + slot)); }
  INLINE u64 weightAt(i64 slot) const { return weights ? readOnly(weights + slot) : weight; }

  INLINE Candidate candidate(i64 row, u32 label, u64 sum) const {
    if (label == noLabel) return Best::neutral();
    const double score = double(i64(sum)) - (costs ? readOnly(scales + row) * readOnly(costs + label) : 0);
    return Candidate{score == score ? score : Best::neutral().score, label};
  }

  INLINE void elect(i64 row, Candidate best) const { modes[row] = best.label, present[row] = best.label != noLabel; }
};

#define VOTES_PARAMETERS                                                                                              \
  const i64 *offsets, const u32 *columns, const i64 *weights, i64 weight, const u32 *labels, const double *scales, \
      const double *costs, i64 *modes, bool *present
#define BIND_VOTES const Votes votes = {offsets, columns, weights, weight, labels, scales, costs, modes, present}

// wanted may be null. The three lists have room for listRoom rows each, and their lengths start at zero.
KERNEL(threads) electInShortRows(i64 rows, const bool* wanted, u32* lists, i64 listRoom, u64* lengths, VOTES_PARAMETERS) {
  BIND_VOTES;
  const i64 row = threadInGrid();
  if (row >= rows) return;
  if (wanted && !readOnly(wanted + row)) return votes.elect(row, Best::neutral());
  const i64 start = readOnly(offsets + row), length = readOnly(offsets + row + 1) - start;
  // With one address in each branch, the compiler joins a warp's atomics into one.
  if (length > blockRow) lists[2 * listRoom + atomicAdd(lengths + 2, u64(1))] = row;
  else if (length > warpRow) lists[listRoom + atomicAdd(lengths + 1, u64(1))] = row;
  else if (length > threadRow) lists[atomicAdd(lengths, u64(1))] = row;
  if (length > threadRow) return;

  u32 label[threadRow];
  u64 weighs[threadRow];
#pragma unroll
  for (int k = 0; k < threadRow; k++) {
    label[k] = k < length ? votes.labelAt(start + k) : noLabel;
    weighs[k] = k < length ? votes.weightAt(start + k) : 0;
  }
  Candidate best = Best::neutral();
#pragma unroll
  for (int k = 0; k < threadRow; k++) {
    u64 sum = 0;
#pragma unroll
    for (int other = 0; other < threadRow; other++) sum += label[other] == label[k] ? weighs[other] : 0;
    best = Best::join(best, votes.candidate(row, label[k], sum));
  }
  votes.elect(row, best);
}

// The table has room for 3 * size words. A sum is kept as two halves, since shared memory has no atomic addition of 64 bits.
INLINE Candidate bestOfThread(const Votes& votes, i64 row, i64 start, i64 end, u32* table, u64 size) {
  u32 *keys = table, *low = table + size, *high = low + size;
  for (u64 at = threadIdx.x; at < size; at += blockDim.x) keys[at] = noLabel, low[at] = 0, high[at] = 0;
  __syncthreads();
  for (i64 slot = start + threadIdx.x; slot < end; slot += blockDim.x) {
    const u32 label = votes.labelAt(slot);
    const u64 weight = votes.weightAt(slot);
    if (label == noLabel) continue;
    u64 at = u64(label * 0x9E3779B9u) * size >> 32;
    for (u32 found; found = atomicCAS(keys + at, noLabel, label), found != noLabel && found != label;) at = at + 1 < size ? at + 1 : 0;
    const u32 before = atomicAdd(low + at, u32(weight)), upper = u32((weight + before) >> 32);
    if (upper != 0) atomicAdd(high + at, upper);
  }
  __syncthreads();
  Candidate best = Best::neutral();
  for (u64 at = threadIdx.x; at < size; at += blockDim.x) best = Best::join(best, votes.candidate(row, keys[at], u64(high[at]) << 32 | low[at]));
  return best;
}

extern __shared__ __align__(16) unsigned char dynamic_shared[];

// Any grid. Each block has a table of tableSize slots: in scratch, or if that is null in shared memory.
KERNEL(mostThreads) electInListedRows(const u32* list, const u64* length, i64 labelCount, u32* scratch, u64 tableSize, VOTES_PARAMETERS) {
  BIND_VOTES;
  __shared__ Candidate ofWarp[warpLanes];
  for (u64 task = blockIdx.x; task < readOnly(length); task += gridDim.x) {
    const i64 row = readOnly(list + task), start = readOnly(offsets + row), end = readOnly(offsets + row + 1);
    const u64 size = slotsPerLabel * lesser(end - start, labelCount);
    Candidate best = scratch ? bestOfThread(votes, row, start, end, scratch + 3 * tableSize * blockIdx.x, size)
                             : bestOfThread(votes, row, start, end, reinterpret_cast<u32*>(dynamic_shared), size);
    best = tileReduce<Best>(best);
    if (laneIndex() == 0) ofWarp[warpIndex()] = best;
    __syncthreads();
    if (blockDim.x > warpLanes && warpIndex() == 0) best = tileReduce<Best>(laneIndex() < blockDim.x / warpLanes ? ofWarp[laneIndex()] : Best::neutral());
    if (threadIdx.x == 0) votes.elect(row, best);
  }
}
