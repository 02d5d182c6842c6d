#pragma once

#include <string_view>

#include "sim/isa/program.h"

namespace cdnasim {

/// The one what-if that changes the code instead of the machine.
inline constexpr std::string_view kSerializeMfmaChains = "serialize-mfma-chains";

/// `program` with the disjoint MFMA chains of its loops one after another, as far as dependences allow, and with waits
/// and wait states to suit. Registers keep their names and instructions their lines. What was done joins its
/// assumptions. Throws InputError that says why, if no MFMA can move.
Program serialize_mfma_chains(Program program);

}  // namespace cdnasim
