#pragma once

#include <vector>

#include "sim/isa/program.h"
#include "sim/isa/register_use.h"

namespace cdnasim::gui {

/// For each instruction, the registers that it uses or that hold a value which some path from it still reads.
/// A write is taken to replace all lanes, and a call to read and write nothing.
std::vector<RegisterSet> live_registers(const Program& program);

/// The VGPRs and AGPRs of a set.
RegisterSet vector_part(const RegisterSet& registers);

/// Its numbered SGPRs.
RegisterSet scalar_part(const RegisterSet& registers);

}  // namespace cdnasim::gui
