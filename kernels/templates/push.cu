// A sparse vector times a matrix (a push). Each entry of the vector is multiplied with its row of the
// matrix, and the partial products are added into their columns atomically. pushByTeams gives each row the
// same number of threads. pushByEdges gives each warp the same number of edges, for rows of uneven length.
//
// Takes a CSR matrix, a List in any order and perhaps a dense mask. Gives a Bitmap or an unsorted List.
//
// For a List, each push has a number, its epoch. The first partial product to reach a column swaps the
// epoch into the column's stamp, and appends the column to the list. So nothing as long as the result is
// ever cleared, and the time follows the edges visited.
#include "vector_product.cuh"
#include "atomic.cuh"
#include "grid.cuh"
#include "mailbox.cuh"

typedef Add::T T;

struct Target {
  // The sums, by column, which start neutral. With the monoid Any and a list, the values by place in
  // the list.
  T* values;
  // The presence flags of a Bitmap result, which start zero. For a List it is null, and the next
  // three are set.
  bool* present;
  u32* list;
  u32* stamps;
  u32 epoch;
  // The list's length, the number of blocks that have finished, and the locks. All start zero.
  u32* counters;
};

constexpr int lengthCounter = 0, arrivalsCounter = 1, firstLock = 2;

#define TARGET_PARAMETERS T *values, bool *present, u32 *list, u32 *stamps, u64 epoch, u32 *counters, u64 *mailbox
#define BIND_TARGET const Target target = {values, present, list, stamps, u32(epoch), counters}

// Sends the vector's entry at place source, which has index row, along one edge. The whole warp calls it.
INLINE void pushEdge(const Params& params, const Target& target, const u32* columns, bool active, i64 edge, i64 source, u32 row) {
  const u32 col = active ? readOnly(columns + edge) : 0;
  active = active && allowed(params, col);
  T x = {};
  if (active) x = product(Matrix::at(params, edge), Vector::at(params, source), row);
  if (!Add::isAny) joinInto<Add, locks>(target.values, target.counters + firstLock, active, col, x);
  if (target.present) {
    if (active) target.present[col] = true;
    if (active && Add::isAny && !patternOnly) target.values[col] = x;
    return;
  }

  const bool claims = active && atomicExch(target.stamps + col, target.epoch) != target.epoch;
  const u32 claiming = __ballot_sync(allLanes, claims);
  if (claiming == 0) return;
  const u32 start = tileBroadcast(laneIndex() == 0 ? atomicAdd(target.counters + lengthCounter, u32(__popc(claiming))) : 0);
  const u32 place = start + __popc(claiming & lanesBelow());
  if (claims) target.list[place] = col;
  if (claims && Add::isAny && !patternOnly) target.values[place] = x;
}

INLINE void postLength(const Target& target, u64* mailbox) {
  if (target.present) return;
  __syncthreads();
  if (arrivesLast(target.counters + arrivalsCounter) && threadIdx.x == 0) post(mailbox, readFresh(target.counters + lengthCounter));
}

// 2^teamBits threads for each of the vector's entries.
KERNEL(threads) pushByTeams(TARGET_PARAMETERS, const i64* offsets, const u32* columns, const u32* sources, i64 size, i64 teamBits,
                            OPERAND_PARAMETERS) {
  BIND_OPERANDS;
  BIND_TARGET;
  const i64 source = threadInGrid() >> teamBits, team = 1ll << teamBits;
  const u32 row = readOnly(sources + lesser(source, size - 1));
  const i64 end = source < size ? readOnly(offsets + row + 1) : 0;
#pragma unroll 1
  for (i64 edge = readOnly(offsets + row) + (threadInGrid() & (team - 1)); __any_sync(allLanes, edge < end); edge += team)
    pushEdge(params, target, columns, edge < end, edge, source, row);
  postLength(target, mailbox);
}

// Any grid, whose warps take equal shares of the edges. starts is the scan of the rows' lengths.
KERNEL(threads) pushByEdges(TARGET_PARAMETERS, const i64* offsets, const u32* columns, const u32* sources, i64 size, const i64* starts,
                            OPERAND_PARAMETERS) {
  BIND_OPERANDS;
  BIND_TARGET;
  const i64 edges = readOnly(starts + size), share = (edges + threadsInGrid() - 1) / threadsInGrid() * warpLanes;
  const i64 begin = threadInGrid() / warpLanes * share, end = lesser(begin + share, edges);
  i64 source = begin < end ? segmentOf(starts, size, begin) : 0;
#pragma unroll 1
  for (i64 base = begin; base < end; base += warpLanes) {
    const i64 k = lesser(base + laneIndex(), end - 1);
    source = segmentFrom(starts, size, source, k);
    const u32 row = readOnly(sources + source);
    pushEdge(params, target, columns, base + laneIndex() < end, readOnly(offsets + row) + k - readOnly(starts + source), source, row);
  }
  postLength(target, mailbox);
}

KERNEL(threads) fillNeutral(T* values, i64 size) {
  if (threadInGrid() < size) values[threadInGrid()] = Add::neutral();
}

// Moves the listed sums out of the accumulators, which it leaves neutral again. Any grid.
KERNEL(threads) collectSums(T* values, T* accumulators, const u32* list, const u32* counters) {
  const i64 length = readOnly(counters + lengthCounter);
  for (i64 place = threadInGrid(); place < length; place += threadsInGrid()) {
    const u32 col = readOnly(list + place);
    values[place] = accumulators[col];
    accumulators[col] = Add::neutral();
  }
}
