// The memory behind a kernel's malloc. The device library carves small blocks out of what it is given here.
#pragma once

#include <cstdint>

#include "sim/exec/memory/device_memory.h"

namespace cdnasim {

/// All its state lies in device memory, so that it lasts across launches and a launch that fails leaves it as it was.
class Heap {
 public:
  static constexpr std::uint64_t kAddress = slot_address(11);  ///< It starts with the device library's own tables.

  /// Adds the heap, unless `memory` has it.
  static void map(DeviceMemory& memory);

  explicit Heap(const DeviceMemory& memory) : memory_(&memory) {}

  /// Aligned to its size, up to 2 MiB. Zero if there is no room.
  std::uint64_t allocate(std::uint64_t bytes) const;

  /// False if no allocation starts there.
  bool free(std::uint64_t address) const;

 private:
  const DeviceMemory* memory_;
};

}  // namespace cdnasim
