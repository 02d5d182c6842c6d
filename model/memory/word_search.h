// Compares sixteen words at once. Every x86-64 host has the instructions for it.
#pragma once

#include <cstdint>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "sim/support/vectorized.h"

namespace cdnasim {

inline constexpr int kSearchedWords = 16;

/// One bit for each of the words whose `kept` bits equal `wanted`. They must be aligned to 16 bytes.
CDNASIM_INLINE unsigned equal_words(const std::uint32_t* words, std::uint32_t wanted, std::uint32_t kept = ~0U) {
#ifdef __SSE2__
  using Four = std::uint32_t __attribute__((vector_size(16), may_alias));
  const auto equal = [&](int i) { return __m128i((reinterpret_cast<const Four*>(words)[i] & kept) == wanted); };
  return _mm_movemask_epi8(_mm_packs_epi16(_mm_packs_epi32(equal(0), equal(1)), _mm_packs_epi32(equal(2), equal(3))));
#else
  unsigned equal = 0;
  for (int i = 0; i < kSearchedWords; ++i) equal |= unsigned{(words[i] & kept) == wanted} << i;
  return equal;
#endif
}

}  // namespace cdnasim
