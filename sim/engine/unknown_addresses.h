// What is assumed of an access whose addresses are not known, as in a thread trace: that it is dense,
// and finds its data midway down the hierarchy, in the Infinity Cache.
#pragma once

#include <map>

#include "model/memory/vector_memory.h"
#include "sim/isa/timing_class.h"

namespace cdnasim {

/// One for each CU.
class UnknownAddresses {
 public:
  explicit UnknownAddresses(const MemoryValues& memory);

  /// Streaming loads come from HBM, and scratch, which the wave itself wrote, from L2.
  void assume(const MemoryShape& shape, VectorMemory::Access& access) const;

  /// Scalar loads with one base register and offsets in the same 64 bytes share a line, which the first one fetches.
  Cycle scalar_arrival(const Instruction& load, Cycle now);

 private:
  Cycle store_latency_, l2_latency_, llc_latency_, hbm_latency_;
  bool scalar_cache_hits_;
  std::map<std::pair<int, std::int64_t>, Cycle> scalar_lines_;
};

}  // namespace cdnasim
