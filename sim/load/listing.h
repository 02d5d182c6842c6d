#pragma once

#include "sim/isa/program.h"
#include "sim/load/object/code_object.h"

namespace cdnasim::load {

/// Sets the program's listing and each instruction's line in it. The listing assembles to the same kernel at the same
/// addresses, and refers to code and data by label, so that it can be edited.
void write_listing(const CodeObject& object, std::uint64_t start, Program& program);

}  // namespace cdnasim::load
