#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "model/machine/basics.h"
#include "sim/launch/launch.h"

namespace cdnasim::testing {

using Values = std::vector<std::uint64_t>;

Values values_in(const std::string& bytes);

/// Simulates a HIP kernel with one wave in each workgroup, whose only argument is a buffer of `count` 64-bit values.
Values kernel_output(const std::filesystem::path& source, const std::string& gpu, Dimensions grid, std::size_t count);

}  // namespace cdnasim::testing
