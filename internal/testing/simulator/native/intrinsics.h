// CUDA's built-in functions.

// Barriers. Only one thread runs at a time, so fences and atomics need no hardware.
inline void __syncthreads() { sim::machine->barrier(false); }
inline int __syncthreads_count(int vote) { return sim::machine->barrier(vote); }
inline int __syncthreads_or(int vote) { return __syncthreads_count(vote) > 0; }
inline int __syncthreads_and(int vote) { return __syncthreads_count(!vote) == 0; }
inline void __threadfence() { asm volatile("" ::: "memory"); }
inline void __threadfence_block() { __threadfence(); }
inline void __threadfence_system() { __threadfence(); }
inline void __nanosleep(unsigned) { sim::machine->yield(); }

// Warp operations.
namespace sim {

inline int lane() { return threadIdx.x % lanes; }

template <class T> inline T shuffleFrom(unsigned mask, T x, int source) {
  static_assert(sizeof(T) <= sizeof(Word), "a shuffle moves at most 64 bits");
  return bits<T>(machine->exchange(shuffle, mask, bits<Word>(x), source));
}

// Folds step(result, lane, value) over the lanes of mask.
template <class Result, class T, class Step> inline Result foldLanes(unsigned mask, T x, Result result, Step step) {
  Word values[lanes];
  for (unsigned rest = machine->exchange(gather, mask, bits<Word>(x), Word(values)); rest; rest &= rest - 1)
    result = step(result, __builtin_ctz(rest), bits<T>(values[__builtin_ctz(rest)]));
  return result;
}

}  // namespace sim

inline unsigned __activemask() { return 1u << sim::lane(); }
inline unsigned __ballot_sync(unsigned mask, int vote) { return sim::machine->exchange(sim::ballot, mask, vote, 0); }
inline void __syncwarp(unsigned mask = ~0u) { __ballot_sync(mask, 0); }
inline int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0; }
inline int __all_sync(unsigned mask, int vote) { return __ballot_sync(mask, !vote) == 0; }

template <class T> inline auto __shfl_sync(unsigned mask, T x, int source, int width = warpSize) {
  return sim::shuffleFrom(mask, +x, (sim::lane() & -width) | (source & (width - 1)));
}
template <class T> inline auto __shfl_up_sync(unsigned mask, T x, unsigned distance, int width = warpSize) {
  return sim::shuffleFrom(mask, +x, sim::lane() - (unsigned(sim::lane() % width) >= distance ? distance : 0));
}
template <class T> inline auto __shfl_down_sync(unsigned mask, T x, unsigned distance, int width = warpSize) {
  return sim::shuffleFrom(mask, +x, sim::lane() + (sim::lane() % width + distance < unsigned(width) ? distance : 0));
}
template <class T> inline auto __shfl_xor_sync(unsigned mask, T x, int flip, int width = warpSize) {
  const int source = sim::lane() ^ flip;
  return sim::shuffleFrom(mask, +x, source / width <= sim::lane() / width ? source : sim::lane());
}
template <class T> inline unsigned __match_any_sync(unsigned mask, T x) {
  return sim::foldLanes(mask, sim::bits<sim::Word>(x), 0u,
                        [x](unsigned same, int lane, sim::Word y) { return same | unsigned(y == sim::bits<sim::Word>(x)) << lane; });
}

#define WARP_REDUCTION(name, start, step) \
  template <class T> inline T __reduce_##name##_sync(unsigned mask, T x) { \
    return sim::foldLanes(mask, x, T(start), [](T a, int, T b) { return T(step); }); \
  }
WARP_REDUCTION(add, 0, a + b)
WARP_REDUCTION(min, x, b < a ? b : a)
WARP_REDUCTION(max, x, b > a ? b : a)
WARP_REDUCTION(and, x, a & b)
WARP_REDUCTION(or, x, a | b)
WARP_REDUCTION(xor, 0, a ^ b)
#undef WARP_REDUCTION

// Atomics, loads and stores.
#define ATOMIC(name, next) \
  template <class T> inline T atomic##name(T* p, sim::As<T> x) { \
    const T old = *p; \
    *p = next; \
    return old; \
  }
ATOMIC(Add, old + x)
ATOMIC(Sub, old - x)
ATOMIC(Exch, x)
ATOMIC(Min, x < old ? x : old)
ATOMIC(Max, x > old ? x : old)
ATOMIC(And, old & x)
ATOMIC(Or, old | x)
ATOMIC(Xor, old ^ x)
ATOMIC(Inc, old >= x ? 0 : old + 1)
#undef ATOMIC
template <class T> inline T atomicCAS(T* p, sim::As<T> expected, sim::As<T> x) { return atomicExch(p, *p == expected ? x : *p); }

#define LOAD(name) template <class T> inline T name(const T* p) { return *p; }
#define STORE(name) template <class T> inline void name(T* p, sim::As<T> x) { *p = x; }
LOAD(__ldg) LOAD(__ldca) LOAD(__ldcg) LOAD(__ldcs) LOAD(__ldlu) LOAD(__ldcv)
STORE(__stwb) STORE(__stcg) STORE(__stcs) STORE(__stwt)
#undef LOAD
#undef STORE

// Bits.
inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }
inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
inline int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
inline unsigned __brev(unsigned x) {
  unsigned reversed = 0;
  for (int k = 0; k < 32; k++) reversed |= (x >> k & 1) << (31 - k);
  return reversed;
}
inline unsigned __umulhi(unsigned x, unsigned y) { return sim::Word(x) * y >> 32; }
inline sim::Word __umul64hi(sim::Word x, sim::Word y) { return (unsigned __int128)x * y >> 64; }
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned by) { return (sim::Word(high) << 32 | low) >> by % 32; }
inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned by) { return (sim::Word(high) << 32 | low) << by % 32 >> 32; }
inline unsigned __byte_perm(unsigned low, unsigned high, unsigned picks) {
  unsigned z = 0;
  for (int k = 0; k < 4; k++) z |= ((sim::Word(high) << 32 | low) >> 8 * (picks >> 4 * k & 7) & 0xFF) << 8 * k;
  return z;
}
inline int __float_as_int(float x) { return sim::bits<int>(x); }
inline unsigned __float_as_uint(float x) { return sim::bits<unsigned>(x); }
inline float __int_as_float(int x) { return sim::bits<float>(x); }
inline float __uint_as_float(unsigned x) { return sim::bits<float>(x); }
inline long long __double_as_longlong(double x) { return sim::bits<long long>(x); }
inline double __longlong_as_double(long long x) { return sim::bits<double>(x); }

// Mathematics, for float, for double, and under the name with f.
#define MATH(name, parameters, ...) \
  inline float name##f parameters(float) { return __builtin_##name##f(__VA_ARGS__); } \
  inline float name parameters(float) { return __builtin_##name##f(__VA_ARGS__); } \
  inline double name parameters(double) { return __builtin_##name(__VA_ARGS__); }
#define ONE(T) (T x)
#define TWO(T) (T x, T y)
#define THREE(T) (T x, T y, T z)
#define MATH1(name) MATH(name, ONE, x)
#define MATH2(name) MATH(name, TWO, x, y)
MATH1(sqrt) MATH1(cbrt) MATH1(exp) MATH1(exp2) MATH1(expm1) MATH1(log) MATH1(log2) MATH1(log10) MATH1(log1p)
MATH1(sin) MATH1(cos) MATH1(tan) MATH1(tanh) MATH1(atan) MATH1(erf)
MATH1(asin) MATH1(acos) MATH1(sinh) MATH1(cosh) MATH1(erfc)
MATH1(fabs) MATH1(floor) MATH1(ceil) MATH1(trunc) MATH1(round) MATH1(rint)
MATH2(fmin) MATH2(fmax) MATH2(pow) MATH2(hypot) MATH2(copysign) MATH2(fmod) MATH2(atan2)
MATH(fma, THREE, x, y, z)
#undef MATH
#undef MATH1
#undef MATH2
#undef ONE
#undef TWO
#undef THREE

inline double frexp(double x, int* exponent) { return __builtin_frexp(x, exponent); }
inline double ldexp(double x, int exponent) { return __builtin_ldexp(x, exponent); }
template <class T> inline bool isnan(T x) { return x != x; }
template <class T> inline bool isinf(T x) { return __builtin_isinf(x); }
template <class T> inline bool isfinite(T x) { return __builtin_isfinite(x); }
template <class T> inline bool signbit(T x) { return __builtin_signbit(x); }
template <class T> inline T abs(T x) { return x <= 0 ? 0 - x : x; }
template <class X, class Y> inline auto min(X x, Y y) -> decltype(x + y) { return y < x || x != x ? y : x; }
template <class X, class Y> inline auto max(X x, Y y) -> decltype(x + y) { return y > x || x != x ? y : x; }
inline float __fmul_rn(float x, float y) { return x * y; }
inline float __fadd_rn(float x, float y) { return x + y; }
inline double __dmul_rn(double x, double y) { return x * y; }
inline double __dadd_rn(double x, double y) { return x + y; }
