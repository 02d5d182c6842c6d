// What the window reads from HIP source without compiling it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/isa/program.h"

namespace cdnasim::gui {

bool defines_main(std::string_view source);

/// Names the kernel's arguments as its source does, since a code object seldom keeps the names. Where the source
/// has no kernel of that name with as many parameters, nothing changes.
void name_arguments(Program& program);

}  // namespace cdnasim::gui
