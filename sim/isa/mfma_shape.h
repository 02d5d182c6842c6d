#pragma once

#include "sim/isa/timing_class.h"

namespace cdnasim {

/// Of a v_mfma_* or v_smfmac_* instruction, from its name and, for f8f6f4, its operand formats.
MfmaShape mfma_shape(const Instruction& instruction, Target target);

/// What the target's fastest shape does in a pass with inputs of the same type.
double peak_products_per_pass(const Instruction& instruction, Target target);

}  // namespace cdnasim
