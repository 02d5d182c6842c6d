// What a launch must satisfy, whether it came from a file or from the command line.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sim/launch/launch.h"
#include "sim/support/error.h"

namespace cdnasim {

/// An error at the line of a top-level key, where the launch file has that key.
InputError launch_error(const Launch& launch, const std::string& key, const std::string& cause);

/// Throws InputError if a placeholder is left, no GPU could start this grid and block, or two buffers are saved to one
/// file.
void check_launch(const Launch& launch);

/// The .toml files directly in a folder, by name.
std::vector<std::filesystem::path> launch_files_in(const std::filesystem::path& folder);

}  // namespace cdnasim
