#include "sim/engine/unknown_addresses.h"

namespace cdnasim {

UnknownAddresses::UnknownAddresses(const MemoryValues& memory)
    : store_latency_(memory.l2.store_latency),
      l2_latency_(memory.l2.latency),
      scalar_cache_hits_(memory.scalar_cache.always_hits) {
  const double mhz = memory.clock.mhz > 0 ? memory.clock.mhz : memory.clock.peak_mhz;
  const auto beyond_l2 = [&](double ns) { return memory.l2.always_hits ? 0 : static_cast<Cycle>(ns * mhz / 1000); };
  llc_latency_ = l2_latency_ + beyond_l2(memory.llc.latency_ns);
  hbm_latency_ = llc_latency_ + beyond_l2(memory.hbm.latency_ns);
}

void UnknownAddresses::assume(const MemoryShape& shape, VectorMemory::Access& access) const {
  access.assumed_misses = divide_up(shape.bytes * kLanes, kLineBytes);
  access.assumed_latency = shape.op == MemoryOp::Store ? store_latency_
                           : shape.scratch             ? l2_latency_
                           : shape.policy.nt           ? hbm_latency_
                                                       : llc_latency_;
}

Cycle UnknownAddresses::scalar_arrival(const Instruction& load, Cycle now) {
  if (scalar_cache_hits_ || load.operands.size() < 3) return now;
  const std::int64_t offset = load.operands[2].integer + load.modifier("offset");
  return scalar_lines_.try_emplace({load.operands[1].index, offset / kHalfLineBytes}, now + llc_latency_).first->second;
}

}  // namespace cdnasim
