// Where each lane of a memory instruction went, for tools that need more than cache lines.
#pragma once

#include <array>
#include <cstdint>

#include "model/memory/footprint.h"

namespace cdnasim {

struct ReachedLanes {
  LaneMask lanes = 0;  ///< A scalar instruction has one for each dword.
  int dword_stride = 4;
  std::array<std::uint8_t, kLanes> bytes{};
  LaneAddresses addresses{};
};

/// The executor fills the part that an instruction reaches, before it can fault. The reader clears `lanes`.
struct ReachedMemory {
  ReachedLanes global;
  ReachedLanes scratch;  ///< By offsets in each lane's private memory.
};

}  // namespace cdnasim
