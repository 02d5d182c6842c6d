// A whole Result in one compact file. docs/guide/replay.md describes the format.
#pragma once

#include <filesystem>

#include "sim/result/result.h"

namespace cdnasim {

/// Result::program must be set. Throws InputError.
void save_trace(const std::filesystem::path& path, const Result& result);

/// Everything that was saved but the program's segments. Throws InputError for a damaged file or a newer version.
Result load_trace(const std::filesystem::path& path);

/// True if the file begins as a saved trace does, or is named *.cdnatrace.
bool is_saved_trace(const std::filesystem::path& path);

}  // namespace cdnasim
