#pragma once

#include <cmath>
#include <utility>
#include <vector>

#include "model/machine/memory_values.h"
#include "model/memory/physical_line.h"

namespace cdnasim {

/// The TLB in front of an L1. A miss goes to the XCD's own TLB, which reaches further than any kernel does.
class TranslationCache {
 public:
  explicit TranslationCache(const MemoryValues& values)
      : pages_(values.tlb.entries), miss_cycles_(std::lround(values.tlb.miss_ns * values.clock.peak_mhz / 1000)) {}

  /// The cycles that translation adds to an access.
  int delay(PhysicalLine line) {
    const std::uint32_t page = static_cast<std::uint32_t>(line) / kPageLines + 1;
    std::uint32_t displaced = page;
    for (std::uint32_t& entry : pages_) {
      std::swap(entry, displaced);
      if (displaced == page) return 0;
    }
    return miss_cycles_;
  }

  void prefetch() const { __builtin_prefetch(pages_.data()); }

 private:
  std::vector<std::uint32_t> pages_;  ///< The last used first. Page numbers start at 1.
  int miss_cycles_;
};

}  // namespace cdnasim
