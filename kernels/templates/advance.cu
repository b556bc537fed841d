// Many steps of a loop over a frontier, in one launch. backend.Loop says what a step does.
//
// Takes a CSR and a List in any order, and writes a dense state and levels in place. Gives an unsorted List.
//
// Each round reads a list of the vertices that have offers. A team of lanes updates one of them and, if it joins the frontier,
// at once pushes its value into the next round's offers and list. So a step needs one barrier. Offers and lists alternate between two arrays.
//
// A barrier waits only for blocks that are known to run: those that signed in before the first of them closed the list. A block
// that comes later leaves. So the loop cannot deadlock, however few blocks a shared or small card runs at once.
//
// Definitions: those of vector_product.cuh; the operators Update, Same and Keep; the operand Bound; the flags hasState,
// hasLevels, bestFirst, claims and filters; locks, loopThreads, longRow, mostFanout and mostFrontier.
#include "vector_product.cuh"
#include "atomic.cuh"
#include "grid.cuh"
#include "mailbox.cuh"

typedef Add::T T;
constexpr bool accumulates = !patternOnly && !Add::isAny;

// All start zero. Each has a cache line of its own.
struct Counters {
  struct alignas(128) Line { u64 word; };
  Line signedIn, members, visits, steps;
  // A round adds to one tally while blocks may still read the one before, and the third is cleared.
  Line tallies[3];
  u32 lockWords[locks];
};

// A tally is the length of a list, the blocks that have added all theirs to it, and its edges in units of fanoutUnit.
constexpr int arrivalsShift = 32, fanoutShift = 40, fanoutUnit = 16;
constexpr u64 closed = 1ull << 32;
// The first block waits so many polls for the others, which is some tens of microseconds.
constexpr int signInPolls = 64;
// A block gathers so many of a list's vertices before it needs the tally.
constexpr int stagedRoom = 4096;
// A team follows so many edges for each lane, and the whole warp takes the rest of a row.
constexpr int teamRounds = 2;

struct Outcome { u64 size, steps, visits, paused; };

// Returns this block's number among the members, or one that is not below their number.
INLINE u32 signIn(Counters* counters, u32& members) {
  u32 rank = 0;
  if (threadIdx.x == 0) {
    const u64 before = atomicAdd(&counters->signedIn.word, 1ull);
    rank = before >= closed ? gridDim.x : u32(before);
    if (before == 0) {
      for (int poll = 0; poll < signInPolls && readFresh(&counters->signedIn.word) < gridDim.x; poll++) __nanosleep(100);
      atomicExch(&counters->members.word, atomicAdd(&counters->signedIn.word, closed));
    }
    while ((members = u32(readFresh(&counters->members.word))) == 0) __nanosleep(20);
  }
  members = blockBroadcast(members);
  return blockBroadcast(rank);
}

// The list that a round writes.
struct Staged {
  u32 vertices[stagedRoom];
  u32 count, start;
  u64 fanout, tally;
};

struct Round {
  Staged& staged;
  Counters* counters;
  u32 rank, members;
  // offsets is null if no row is long, and the length of a list then bounds its edges.
  const i64* offsets;
  u32 number;
  u32* list;

  INLINE u64* tally() const { return &counters->tallies[number % 3].word; }

  // The whole warp calls it.
  INLINE void append(bool active, u32 vertex) const {
    const u32 adding = __ballot_sync(allLanes, active);
    if (adding == 0) return;
    const u32 place = tileBroadcast(laneIndex() == 0 ? atomicAdd(&staged.count, u32(__popc(adding))) : 0) + __popc(adding & lanesBelow());
    if (!active) return;
    if (place < stagedRoom) staged.vertices[place] = vertex;
    else list[u32(atomicAdd(tally(), 1ull))] = vertex;
    if (!offsets) return;
    const i64 length = readOnly(offsets + vertex + 1) - readOnly(offsets + vertex);
    atomicAdd(&staged.fanout, u64(length > longRow ? mostFanout + fanoutUnit : length));
  }

  // Waits for all members, and returns the tally.
  INLINE u64 finish() {
    __syncthreads();
    const u32 count = lesser(staged.count, u32(stagedRoom));
    if (count > 0) {
      if (threadIdx.x == 0) staged.start = u32(atomicAdd(tally(), u64(count)));
      __syncthreads();
      for (u32 k = threadIdx.x; k < count; k += loopThreads) list[staged.start + k] = staged.vertices[k];
    }
    __syncthreads();
    if (threadIdx.x == 0) {
      if (rank == 0) counters->tallies[(number + 1) % 3].word = 0;
      const u64 arrival = 1ull << arrivalsShift | lesser(staged.fanout, u64(mostFanout + fanoutUnit)) / fanoutUnit << fanoutShift;
      staged.count = 0, staged.fanout = 0;
      __threadfence();
      u64 seen = atomicAdd(tally(), arrival) + arrival;
      while (u8(seen >> arrivalsShift) != members) seen = readFresh(tally());
      __threadfence();
      staged.tally = seen;
    }
    __syncthreads();
    number++;
    return staged.tally;
  }
};

INLINE bool notWorse(T x, T y) { return Same::apply(Add::join(x, y), x); }

// The worst value that about take of a list's vertices should beat. Other blocks may be updating the samples, which can only make
// them seem worse than they are, so the best vertex is always taken. The whole block calls it.
INLINE T threshold(const u32* list, u32 size, u32 take, const T* offers, const T* state) {
  T x = {};
  if (warpIndex() == 0) {
    const u32 vertex = readFresh(list + (2 * laneIndex() + 1) * u64(size) / (2 * warpLanes));
    x = Add::join(readFresh(offers + vertex), readFresh(state + vertex));
    u32 rank = 0;
#pragma unroll
    for (int lane = 0; lane < warpLanes; lane++) {
      const T other = tileBroadcast(x, lane);
      rank += lane < laneIndex() ? notWorse(other, x) : !notWorse(x, other);
    }
    x = tileBroadcast(x, __ffs(__ballot_sync(allLanes, rank == u64(take) * warpLanes / size)) - 1);
  }
  return blockBroadcast(x);
}

template <class V> INLINE typename V::T asFactor(T x) {
  if constexpr (V::loads) return x;
  else return {};
}

// lists, offers and stamps are scratch for n vertices, the first two twice over. statePresent is null if the state is Full.
// A best-first round takes about take vertices. newValues is null if only the pattern is computed.
KERNEL(loopThreads) advance(u32* newVertices, T* newValues, u64* mailbox, Counters* counters, u32* lists, T* offers, u32* stamps, T* state,
                            bool* statePresent, int* levels, bool* levelPresent, i64 level, const i64* offsets, const u32* columns, i64 n,
                            i64 longest, i64 teamBits, const u32* firstVertices, const T* firstValues, i64 firstSize, i64 mostSteps,
                            i64 mostVisits, i64 take, OPERAND_PARAMETERS) {
  BIND_OPERANDS;
  __shared__ Staged staged;
  if (threadIdx.x == 0) staged.count = 0, staged.fanout = 0;
  u32 members = 0;
  const u32 rank = signIn(counters, members);
  if (rank >= members) return;
  const i64 self = i64(rank) * loopThreads + threadIdx.x, everyone = i64(members) * loopThreads;
  Round round = {staged, counters, rank, members, longest > warpLanes ? offsets : nullptr, 0, lists};

  for (i64 v = self; v < n; v += everyone) {
    stamps[v] = 0;
    if (accumulates) offers[v] = offers[n + v] = Add::neutral();
    if (filters && statePresent && !statePresent[v]) state[v] = Add::neutral();
  }
  round.finish();
  for (i64 k = self; k - laneIndex() < firstSize; k += everyone) {
    const u32 vertex = k < firstSize ? readOnly(firstVertices + k) : 0;
    if (!patternOnly && k < firstSize) offers[vertex] = readOnly(firstValues + k);
    round.append(k < firstSize, vertex);
  }

  const int team = 1 << teamBits, leader = laneIndex() & -team;
  // Warps that lie side by side in a list belong to different blocks, so that a short list still uses them all.
  const i64 firstPlace = ((i64(warpIndex()) * members + rank) * warpLanes + laneIndex()) >> teamBits, teams = everyone >> teamBits;
  u32 visits = 0, steps = 0;
  i64 listed = 0;
  bool paused = false;
  for (u32 step = 0;; step++) {
    const u64 tally = round.finish();
    const u32 size = u32(tally), *list = lists + step % 2 * n;
    T *ownOffers = offers + step % 2 * n, *nextOffers = offers + (step + 1) % 2 * n;
    round.list = lists + (step + 1) % 2 * n;
    const i64 taken = bestFirst ? lesser(i64(size), take) : size;
    const bool large = (size > mostFrontier && (!bestFirst || size > 2 * (listed + firstSize))) ||
                       (round.offsets ? (tally >> fanoutShift) * fanoutUnit : taken * longest) > mostFanout;
    paused = !large && (step == mostSteps || listed >= mostVisits);
    // The last round updates its vertices, and hands them back.
    const bool last = size == 0 || large || paused;
    listed += taken;
    T limit = {};
    if constexpr (bestFirst) {
      if (!last && size > take) limit = threshold(list, size, u32(take), ownOffers, state);
    }

    auto push = [&](bool active, i64 edge, T value, u32 row) {
      const u32 col = active ? readOnly(columns + edge) : 0;
      T x = {};
      if (active) x = product(Matrix::at(params, edge), asFactor<Vector>(value), row);
      bool first;
      if constexpr (claims) {  // a stamp then stands for good, and neither load waits for the other
        const bool settled = active && readFresh(levelPresent + col);
        first = (active && atomicExch(stamps + col, 1u) == 0) & !settled;
      } else {
        if (hasLevels && active) active = !readFresh(levelPresent + col);
        if constexpr (filters) {
          if (active) active = !((!statePresent || readFresh(statePresent + col)) & notWorse(readFresh(state + col), x));
        }
        if constexpr (accumulates) joinInto<Add, locks>(nextOffers, counters->lockWords, active, col, x);
        first = active && atomicExch(stamps + col, step + 1) != step + 1;
      }
      if (!patternOnly && Add::isAny && first) nextOffers[col] = x;
      round.append(first, col);
    };

    for (i64 place = firstPlace; place - (laneIndex() >> teamBits) < size; place += teams) {
      const bool leads = place < size && laneIndex() == leader;
      const u32 vertex = place < size ? readFresh(list + place) : 0;
      i64 edge = readOnly(offsets + vertex) + (laneIndex() - leader), end = readOnly(offsets + vertex + 1);
      T value = {};
      bool goes = leads;
      if (leads) {
        const bool settled = hasLevels && !claims && step > 0 && readFresh(levelPresent + vertex);
        const bool had = hasState && !claims && step > 0 && (!statePresent || readFresh(statePresent + vertex));
        T old = {};
        if (hasState && !claims && (filters || !statePresent || had)) old = readFresh(state + vertex);
        if (!patternOnly) value = readFresh(ownOffers + vertex);
        if (accumulates) ownOffers[vertex] = Add::neutral();
        goes = !settled;
        if (step > 0 && goes) {
          if constexpr (hasState) {
            if (had) value = Update::apply(old, value);
            // A best-first vertex may have waited since it changed.
            if (had && !hasLevels && !bestFirst) goes = !Same::apply(value, old);
            state[vertex] = value;
            if (statePresent) statePresent[vertex] = true;
          }
          goes = goes && Keep::apply(value, vertex, 0, Bound::at(params, 0));
          if (hasLevels && goes) levels[vertex] = int(level + step), levelPresent[vertex] = true;
        }
      }
      if (last) {
        const u32 going = __ballot_sync(allLanes, goes);
        const u32 start = tileBroadcast(laneIndex() == 0 && going ? u32(atomicAdd(round.tally(), u64(__popc(going)))) : 0);
        if (goes) newVertices[start + __popc(going & lanesBelow())] = vertex;
        if (goes && !patternOnly) newValues[start + __popc(going & lanesBelow())] = value;
        continue;
      }
      if constexpr (bestFirst) {
        const bool waits = goes && size > take && !notWorse(value, limit);
        round.append(waits && atomicExch(stamps + vertex, step + 1) != step + 1, vertex);
        goes = goes && !waits;
      }
      if (goes) visits++, steps = step + 1;
      if (!(__ballot_sync(allLanes, goes) >> leader & 1)) end = 0;
      value = tileBroadcast(value, leader);
#pragma unroll 1
      for (int turn = 0; turn < teamRounds && __any_sync(allLanes, edge < end); turn++, edge += team) push(edge < end, edge, value, vertex);
      for (u32 rest = __ballot_sync(allLanes, leads && edge < end); rest; rest &= rest - 1) {
        const int lane = __ffs(rest) - 1;
        const i64 stop = tileBroadcast(end, lane);
        const T sent = tileBroadcast(value, lane);
        const u32 row = tileBroadcast(vertex, lane);
#pragma unroll 1
        for (i64 base = tileBroadcast(edge, lane); base < stop; base += warpLanes) push(base + laneIndex() < stop, base + laneIndex(), sent, row);
      }
    }
    if (last) break;
  }

  visits = tileReduce<Sum<u32>>(visits);
  if (laneIndex() == 0 && visits > 0) atomicAdd(&counters->visits.word, u64(visits));
  if (steps > readFresh(&counters->steps.word)) atomicMax(&counters->steps.word, u64(steps));
  const u32 left = u32(round.finish());
  if (self == 0) post(mailbox, Outcome{left, readFresh(&counters->steps.word), readFresh(&counters->visits.word), paused});
}
