// A launch as the text of a launch file.
#pragma once

#include <filesystem>
#include <string>

#include "sim/launch/launch.h"

namespace cdnasim {

/// What read_launch reads back as `launch` from a file in `folder`.
std::string launch_text(const Launch& launch, const std::filesystem::path& folder);

}  // namespace cdnasim
