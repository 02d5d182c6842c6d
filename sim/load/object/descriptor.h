// The 64-byte kernel descriptor: from its bytes, and back to the directives that give them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "sim/isa/program.h"
#include "sim/load/object/metadata.h"

namespace cdnasim::load {

inline constexpr std::size_t kDescriptorBytes = 64;

/// From the descriptor to the kernel's first instruction, once the file is linked.
std::int64_t entry_offset(std::string_view descriptor);

/// The hardware obeys the descriptor, so `metadata`, which may be null, only refines its rounded counts.
KernelDescriptor read_descriptor(std::string_view descriptor, const KernelMetadata* metadata);

/// The .amdhsa_kernel block, and the metadata if the program has any.
std::string descriptor_directives(const Program& program, const std::string& label);

}  // namespace cdnasim::load
