// The width and direction of memory and LDS instructions, from their names.
#pragma once

#include "sim/isa/timing_class.h"

namespace cdnasim {

MemoryShape memory_shape(const Instruction& instruction);

/// What a flat instruction is to the LDS, if its addresses lie there.
LdsOpcode lds_opcode_of_flat(const MemoryShape& shape);

}  // namespace cdnasim
