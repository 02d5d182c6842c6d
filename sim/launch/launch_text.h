// A launch as the text of a launch file.
#pragma once

#include <filesystem>
#include <string>

#include "sim/launch/launch.h"

namespace cdnasim {

/// A scalar or a constant fill, as a launch file writes it.
std::string element_value(ElementType type, std::uint64_t bits);

/// One entry of `args` with its braces, which parse_argument reads back in `folder`. For "/", paths are absolute.
std::string argument_text(const LaunchArgument& argument, const std::filesystem::path& folder);

/// What read_launch reads back as `launch` from a file in `folder`.
std::string launch_text(const Launch& launch, const std::filesystem::path& folder);

}  // namespace cdnasim
