// Where a launch's arguments go in the kernel's argument segment.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sim/launch/launch.h"

namespace cdnasim {

/// An argument as the kernel's metadata declares it.
struct DeclaredArgument {
  std::string name;
  std::string kind;  ///< global_buffer, by_value, hidden_block_count_x, ...
  std::uint32_t offset = 0;
  std::uint32_t size = 0;
};

/// The byte offset of each of the launch's arguments. Throws InputError, with the launch file's line, if they do not
/// match what is declared. Without metadata, entries with no offset follow one another at their natural alignment.
std::vector<std::uint32_t> lay_out_arguments(const Launch& launch, const std::vector<DeclaredArgument>& declared,
                                             bool has_metadata, std::uint32_t segment_bytes);

}  // namespace cdnasim
