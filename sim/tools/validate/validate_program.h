// The profile of a whole program against a profiler's recording of it.
#pragma once

#include <filesystem>

#include "sim/tools/validate/validation.h"

namespace cdnasim::validation {

/// Whether it is a folder that `profile --output` wrote, or its profile.json.
bool is_program(const std::filesystem::path& input);

/// The predictions are the profile's, in which each launch found the caches as the one before left them.
ValidationReport validate_program(const Request& request, const ValidationOptions& options);

}  // namespace cdnasim::validation
