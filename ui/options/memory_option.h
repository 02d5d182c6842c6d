// --memory, which `replay` and the GUI share.
#pragma once

#include <string>
#include <string_view>

#include "sim/support/error.h"
#include "sim/support/text.h"
#include "sim/tools/replay/replay.h"

namespace cdnasim::ui {

inline MemoryTiming memory_named(const std::string& name) {
  for (const MemoryTiming memory : {MemoryTiming::Model, MemoryTiming::Recorded}) {
    if (lower_case(name) == name_of(memory)) return memory;
  }
  throw InputError("--memory: expected model or recorded, not '" + name + "'");
}

}  // namespace cdnasim::ui
