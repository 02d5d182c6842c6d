// What llvm-objdump -d prints:
//
//   0000000000002a00 <name>:
//       s_cbranch_scc1 65090      // 000000002B70: BF85FE42 <name+0x1c>
#pragma once

#include <span>
#include <string_view>

#include "sim/load/text/assembly_text.h"

namespace cdnasim::load {

bool is_objdump_text(std::span<const std::string_view> lines);

/// Keeps the addresses. Assembles the text rather than the encodings, and branches by label, so that edits count.
AssemblyText from_objdump_text(std::span<const std::string_view> lines);

}  // namespace cdnasim::load
