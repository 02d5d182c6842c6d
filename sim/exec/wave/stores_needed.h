#pragma once

#include <exception>
#include <vector>

#include "sim/isa/instruction.h"

namespace cdnasim {

/// A load that timing depends on has read bytes whose store was skipped. Start again with these stores needed too.
struct StoresNeeded : std::exception {
  explicit StoresNeeded(std::vector<InstructionIndex> skipped) : stores(std::move(skipped)) {}
  std::vector<InstructionIndex> stores;
};

}  // namespace cdnasim
