#pragma once

#include <filesystem>
#include <string>

#include "sim/run/run.h"

namespace cdnasim {

/// A launch file for the request's kernel, with a placeholder and a comment for each thing that only the user knows.
/// It names the code relative to `folder`, or by its full path if that is empty.
std::string launch_template(const Request& request, const std::filesystem::path& folder);

}  // namespace cdnasim
