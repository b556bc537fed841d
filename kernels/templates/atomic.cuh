// Atomic updates by a monoid, in shared or global memory. The order is not fixed, so float sums do not
// repeat bit for bit.
#include "warp.cuh"

template <class T> constexpr bool fitsAtomic = sizeof(T) == 1 || sizeof(T) == 2 || sizeof(T) == 4 || sizeof(T) == 8;
// The two parts of a complex sum are sums of their own.
template <class M> constexpr bool addsByParts = isComplex<typename M::T> && M::kind == MonoidKind::plus;
// Whether atomicJoin serves M. Other monoids need lockedJoin.
template <class M> constexpr bool joinsAtomically = fitsAtomic<typename M::T> || addsByParts<M>;

// One or two bytes are swapped within the aligned word around them.
template <class M> INLINE void joinBySwapping(typename M::T* p, typename M::T x) {
  typedef typename M::T T;
  typedef Unsigned<sizeof(T)> Bits;
  typedef Choose<sizeof(T) == 8, u64, u32> Word;
  const int offset = sizeof(T) < sizeof(Word) ? reinterpret_cast<u64>(p) % sizeof(Word) : 0;
  Word* word = reinterpret_cast<Word*>(reinterpret_cast<char*>(p) - offset);
  for (Word seen = readFresh(word);;) {
    const Bits old = Bits(seen >> 8 * offset);
    const Bits change = old ^ bitCast<Bits>(M::join(bitCast<T>(old), x));
    if (change == 0) return;
    const Word found = atomicCAS(word, seen, seen ^ Word(change) << 8 * offset);
    if (found == seen) return;
    seen = found;
  }
}

// atomicAdd flushes subnormal floats to zero, so a tiny x is added by compare-and-swap. An x of 2^-100 or
// more is safe: it would absorb a subnormal anyway, and no sum with it is subnormal.
INLINE void addReal(float* p, float x) {
  if (fabsf(x) >= 0x1p-100f) atomicAdd(p, x);
  else joinBySwapping<Sum<float>>(p, x);
}
INLINE void addReal(double* p, double x) { atomicAdd(p, x); }

// *p = join(*p, x). p is aligned to sizeof(T), in a buffer of whole 4-byte words.
template <class M> INLINE void atomicJoin(typename M::T* p, typename M::T x) {
  typedef typename M::T T;
  typedef Choose<sizeof(T) == 8, u64, u32> Bits;
  static_assert(joinsAtomically<M>, "no atomic instruction has this size");
  constexpr bool native = isInteger<T> && sizeof(T) >= 4;
  if constexpr (addsByParts<M>) addReal(&p->re, x.re), addReal(&p->im, x.im);
  else if constexpr (M::kind == MonoidKind::plus && (isSame<T, float> || isSame<T, double>)) addReal(p, x);
  else if constexpr (M::kind == MonoidKind::plus && native) atomicAdd(reinterpret_cast<Bits*>(p), Bits(x));
  else if constexpr (M::kind == MonoidKind::min && native) atomicMin(p, x);
  else if constexpr (M::kind == MonoidKind::max && native) atomicMax(p, x);
  else if constexpr (M::kind == MonoidKind::bitOr && native) atomicOr(reinterpret_cast<Bits*>(p), Bits(x));
  else if constexpr (M::kind == MonoidKind::bitAnd && native) atomicAnd(reinterpret_cast<Bits*>(p), Bits(x));
  else if constexpr (M::kind == MonoidKind::bitXor && native) atomicXor(reinterpret_cast<Bits*>(p), Bits(x));
  else joinBySwapping<M>(p, x);
}

// *p = join(*p, x) for any size, under a spin lock that is zero when free. It cannot deadlock: the holder
// never waits, and since compute capability 7.0 the lanes of a warp are scheduled independently.
template <class M> INLINE void lockedJoin(u32* lock, typename M::T* p, typename M::T x) {
  for (bool done = false; !done;) {
    if (atomicCAS(lock, 0u, 1u) != 0) continue;
    __threadfence();
    if constexpr (M::isAny) *p = x;  // *p may be uninitialised, so it is not read
    else *p = M::join(readFresh(p), x);
    __threadfence();
    atomicExch(lock, 0u);
    done = true;
  }
}

// values[col] = join(values[col], x) for any monoid. The locks start zero. The whole warp calls it.
template <class M, int Locks> INLINE void joinInto(typename M::T* values, u32* locks, bool active, u32 col, typename M::T x) {
  if constexpr (joinsAtomically<M>) {
    if (active) atomicJoin<M>(values + col, x);
  } else {
    // Waiting threads slow down a lock's holder, so the first of the lanes that share a column joins for them all.
    const u32 sharing = __match_any_sync(allLanes, col) & __ballot_sync(allLanes, active);
    const bool leads = active && (sharing & lanesBelow()) == 0;
    for (u32 rest = leads ? sharing & (sharing - 1) : 0; __any_sync(allLanes, rest); rest &= rest - 1) {
      const auto other = tileBroadcast(x, rest ? __ffs(rest) - 1 : 0);
      if (rest) x = M::join(x, other);
    }
    if (leads) lockedJoin<M>(locks + col % Locks, values + col, x);
  }
}
