// What the kernels of a masked product share. Such a product is a set of intersections of sorted rows. A
// selector is an entry whose column names a row of B. That row is intersected with the sought row, which
// is the row of another matrix that has the selector's row index:
//
//              selector     row of B    sought row   a common column gives a partial product of
//   by rows    A(i,k)       B(k,:)      Mask(i,:)    that entry of the sought row
//   dots       Mask(i,j)    B'(j,:)     A(i,:)       the selector
#include "product.cuh"

#define MASKED_PARAMETERS \
  const i64* maskOffsets, const u32* maskColumns, Value* values, bool* present, u32* locks, PRODUCT_PARAMETERS
#define BIND_MASKED                                    \
  BIND_PRODUCT;                                        \
  const Pattern mask = {maskOffsets, maskColumns};     \
  const Pattern selectors = dots ? mask : p.a;           \
  const Pattern sought = dots ? p.a : mask;            \
  Matches matches = {values, present, locks}

// A row of B longer than this goes to product_search.cu, even if the sought row has a hash table.
INLINE u32 longestWalked(Span sought) { return sought.length * walkedPerSought; }

// Where one thread's partial products go. values and present have an element for each entry of the mask.
// When reducing they have one for each task, which is a warp's or a block's work, so that the order of the
// sum is fixed. With atFactors the three matrices are one, a partial product also goes to the slots of its
// factors, and present is not written.
struct Matches {
  Value* values;
  bool* present;
  u32* locks;
  // Consecutive partial products of one entry, or all when reducing, are joined here first.
  Maybe<Value> held = Partial<Add>::neutral();
  i64 heldSlot = -1;

  INLINE void add(const Product& p, i64 selectorSlot, i64 bSlot, i64 soughtSlot) {
    const i64 slot = dots ? selectorSlot : soughtSlot;
    if (!reducing && slot != heldSlot) {
      flush();
      heldSlot = slot;
    }
    const Value x = p.productAt(dots ? soughtSlot : selectorSlot, bSlot);
    held = Partial<Add>::join(held, Partial<Add>::of(x));
    if constexpr (atFactors) joinInto(values + soughtSlot, x, locks), joinInto(values + bSlot, x, locks);
  }

  INLINE void flush() {
    if (!held.has) return;
    if constexpr (!atFactors) present[heldSlot] = true;
    if constexpr (!patternOnly) joinInto(values + heldSlot, held.value, locks);
    held = Partial<Add>::neutral();
  }
};
