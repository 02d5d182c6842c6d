// What the caches hold between two launches. The vector and scalar L1s start every launch empty, as on hardware.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "model/machine/memory_values.h"
#include "model/memory/tag_array.h"

namespace cdnasim {

struct CacheContents {
  std::map<std::pair<int, int>, TagArray> instructions;  ///< By XCD and pair of CUs.
  std::map<int, TagArray> l2;                            ///< By XCD.
  std::optional<TagArray> llc;

  bool empty() const { return l2.empty() && !llc; }

  /// Drops the lines of a range that the host has written.
  void evict(const MemoryValues& values, std::uint64_t address, std::uint64_t bytes);
};

}  // namespace cdnasim
