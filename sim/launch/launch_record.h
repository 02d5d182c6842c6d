// What must be equal for two runs to be the same launch.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "sim/launch/launch.h"

namespace cdnasim {

struct LaunchRecord {
  Dimensions grid{};
  Dimensions block{};
  std::uint32_t dynamic_lds = 0;
  Defines defines;

  /// Much as --arg takes them, with a hash in place of a file's name. The other buffers and the variables follow.
  std::vector<std::string> arguments;
};

/// Reads the launch's arrays to hash them.
LaunchRecord record_of(const Launch& launch);

/// The first difference as a phrase, or nothing if there is none.
std::string difference(const LaunchRecord& measured, const LaunchRecord& wanted);

/// FNV-1a, in 16 hexadecimal digits. Line endings of source files do not count.
std::string hash_of_code(const std::filesystem::path& file);

}  // namespace cdnasim
