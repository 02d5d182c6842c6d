// The loader's messages and saved traces both hold inline stacks, and a type can be archived in only one way.
#pragma once

#include "sim/isa/program.h"
#include "sim/support/archive.h"

namespace cdnasim {

void keys(auto& record, InlineFrame& it) {
  record(Keyed{"function", it.function}, Keyed{"path", it.path}, Keyed{"line", it.line});
}

}  // namespace cdnasim
