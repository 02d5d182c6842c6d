// The instructions of one kernel and of the functions that it can call.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "sim/isa/instruction.h"
#include "sim/load/object/code_object.h"

namespace cdnasim::load {

/// As parse_instruction, and also for the `.long` of a word that is no instruction.
Instruction parse_decoded(std::string_view text);

/// In order of address, without the padding between functions. Throws InputError.
std::vector<Instruction> decode_kernel(const CodeObject& object, std::uint64_t entry, Target target);

/// Where an instruction with a branch offset goes.
std::optional<std::uint64_t> branch_address(const Instruction& instruction);

/// The address that `code` forms if it starts with s_getpc_b64, s_add_u32 and s_addc_u32, as compilers write them.
std::optional<std::uint64_t> pc_relative_address(std::span<const Instruction> code);

}  // namespace cdnasim::load
