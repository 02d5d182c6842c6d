// One XCD's way to device memory, which is read-only between sync points.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "sim/exec/memory/device_memory.h"
#include "sim/exec/wave/access.h"
#include "sim/exec/wave/wave.h"
#include "sim/support/vectorized.h"

namespace cdnasim {

/// The lowest and highest address at which a lane starts.
struct Extent {
  std::uint64_t low;
  std::uint64_t high;
};

/// Of all 64 lanes, active or not.
CDNASIM_DECLARED_VECTORIZED Extent extent_of(const LaneAddresses& addresses);

class MemoryPort {
 public:
  explicit MemoryPort(const DeviceMemory& memory) : memory_(&memory) {}

  /// The region that holds `bytes` from every address of the extent, or null. A watched region is never given.
  const Region* holder(Extent extent, int bytes) const {
    const Region* region = memory_->region_near(extent.low);
    const bool holds =
        region != nullptr && extent.high < region->end() && region->holds(extent.low, extent.high + bytes - 1);
    return holds && !region->about().watched ? region : nullptr;
  }

  /// Faults if a lane is outside every region, and keeps track of poison. `extent` covers at least the lanes that
  /// reach memory. Throws StoresNeeded.
  void check(Access& access, Extent extent, DataUse use, Wave& wave);

  /// Loads now if it can, and otherwise at the next sync point, as it always does for a store or an atomic.
  void submit(Access& access, const Footprint& footprint, DataUse use, Wave& wave);

  /// Drops the results that a workgroup will not be there to receive.
  void forget(const Workgroup& workgroup);

  bool has_news() const { return !log_.empty() || !poison_.empty(); }

  /// Gets each atomic that returns a value, and says whether it has carried it out.
  using Listener = std::function<bool(Access&, Wave&)>;

  /// Applies the ports' logs in (cycle, XCD, sequence) order, and shares their poison. Throws StoresNeeded.
  static void synchronize(std::span<MemoryPort* const> ports, const Listener& listener);

 private:
  struct Logged {
    Access access;
    Cycle cycle;
    std::size_t path;
    bool timing_relevant;
    Wave* receiver;                ///< Null if nothing comes back.
    std::shared_ptr<Access> held;  ///< Takes the result instead, while a wave holds it back.
  };

  void check_lanes(Access& access, DataUse use, Wave& wave);
  void add_poison(const Poison& poison);
  void account(const Access& access, Extent extent, const Region& region, DataUse use, Wave& wave);
  bool follows_own_write(const Footprint& footprint, std::size_t path) const;
  void apply(Logged& logged, const Listener& listener);

  const DeviceMemory* memory_;
  std::vector<Logged> log_;
  std::vector<std::vector<Line>> written_lines_;  ///< By CU and path (vector, scalar), since the last sync point.
  std::vector<Poison> poison_;                    ///< Since the last sync point.
};

}  // namespace cdnasim
