#pragma once

#include <cstddef>

namespace cdnasim {

inline constexpr std::size_t kHostLineBytes = 64;

/// Asks the host to bring memory into its cache.
inline void prefetch_range(const void* first, std::size_t bytes) {
#pragma GCC unroll 8
  for (std::size_t offset = 0; offset < bytes; offset += kHostLineBytes)
    __builtin_prefetch(static_cast<const char*>(first) + offset);
}

}  // namespace cdnasim
