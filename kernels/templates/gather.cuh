// How a product gathers its vector. A gather that misses the first-level cache moves a
// whole sector, and that traffic bounds the product.

extern __shared__ __align__(16) unsigned char dynamic_shared[];

// Keeps the vector's first hotPlaces elements in shared memory. They are the most wanted,
// since the host has numbered the columns by use. The vector has at least that many.
struct HotVector {
  static INLINE Vector::T* table() { return reinterpret_cast<Vector::T*>(dynamic_shared); }

  // The whole block calls it.
  static INLINE void fill(const Slots& slots) {
#pragma unroll 8
    for (int place = threadIdx.x; place < hotPlaces; place += spanThreads) table()[place] = Vector::at(slots, place);
    __syncthreads();
  }

  // The table is read first and always. Were it read in the gather's stead, that load would wait
  // for the other lanes' gathers into the same register, and hold up the gathers after it.
  static INLINE Vector::T at(const Slots& slots, i64 column) {
    Vector::T x = readFresh(table() + lesser(u32(column), u32(hotPlaces - 1)));
    if (column >= hotPlaces) x = Vector::at(slots, column);
    return x;
  }
};

// For columns so scattered that no gather finds its element in the first-level cache.
template <class Stored> struct ScatteredVector {
  static constexpr Reuse reuse = wholeLines ? Reuse::withNeighbours : Reuse::elsewhere;
  static INLINE Vector::T at(const Slots& slots, i64 column) { return Stored::template at<reuse>(slots, column); }
};

typedef Choose<(hotPlaces > 0), HotVector, Choose<scattered, ScatteredVector<Vector>, Vector>> Gathered;
