// The GPU machine's own compilers and profiler.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace cdnasim::runner {

/// The first of rocm_folders that has the HIP runtime, or else the first; empty if there is none.
std::filesystem::path rocm_folder();

/// Looks in ROCm's folders and then in $PATH. Throws InputError, saying what the tool is needed for.
std::string find_tool(const std::string& name, const std::string& purpose);

/// Returns the standard output. Throws InputError with the tool's own message if it fails.
std::string run_tool(const std::vector<std::string>& command);

}  // namespace cdnasim::runner
