// What the L2s and the Infinity Cache hold between two launches. The L1s start every launch empty.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "model/machine/memory_values.h"
#include "model/memory/tag_array.h"

namespace cdnasim {

struct CacheContents {
  std::map<int, TagArray> l2;  ///< By XCD.
  std::optional<TagArray> llc;

  bool empty() const { return l2.empty() && !llc; }

  /// Drops the lines of a range that the host has written.
  void evict(const MemoryValues& values, std::uint64_t address, std::uint64_t bytes);
};

}  // namespace cdnasim
