// Pointers from a launch's arguments and buffers to its named buffers and variables.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "sim/launch/launch.h"

namespace cdnasim {

inline constexpr std::size_t kMaxNamedBuffers = 4096;

/// Where each named buffer and variable has been put.
using NamedAddresses = std::map<std::string, std::uint64_t>;

inline std::uint64_t address_of(const Pointer& pointer, const NamedAddresses& addresses) {
  return addresses.at(pointer.target) + pointer.plus;
}

/// Those of the arguments, the other buffers, and the variables.
std::vector<const BufferSpec*> all_buffers(const Launch& launch);

/// Throws InputError if a name is given twice, or a pointer's target not at all.
void check_pointers(const Launch& launch);

}  // namespace cdnasim
