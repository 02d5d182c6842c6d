// --memory, which `replay` and the GUI share.
#pragma once

#include <string>
#include <string_view>

#include "sim/analysis/replay/replay.h"
#include "sim/support/error.h"
#include "sim/support/text.h"

namespace cdnasim::cli {

constexpr std::string_view name_of(MemoryTiming memory) { return memory == MemoryTiming::Model ? "model" : "recorded"; }

inline MemoryTiming memory_named(const std::string& name) {
  for (const MemoryTiming memory : {MemoryTiming::Model, MemoryTiming::Recorded}) {
    if (lower_case(name) == name_of(memory)) return memory;
  }
  throw InputError("--memory: expected model or recorded, not '" + name + "'");
}

}  // namespace cdnasim::cli
