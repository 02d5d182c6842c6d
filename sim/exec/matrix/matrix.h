#pragma once

#include "sim/exec/alu/alu.h"

namespace cdnasim {

/// v_mfma_* and v_smfmac_*. Empty for anything else.
Computation bind_matrix(const Instruction& instruction, Target target);

}  // namespace cdnasim
