// Where the user's ROCm is, for the simulator and the runner alike.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

namespace cdnasim {

/// The folder that $ROCM_PATH names, or none if that is empty. If it is not set, those that exist of: what pip has
/// installed beside `rocm-sdk`, the folder of `hipcc`, and /opt/rocm. Throws InputError if $ROCM_PATH holds no ROCm.
std::vector<std::filesystem::path> rocm_folders();

/// Its libamdhip64. A wheel has no symbolic links, so there the name ends in a version.
std::optional<std::filesystem::path> hip_library_in(const std::filesystem::path& rocm);

}  // namespace cdnasim
