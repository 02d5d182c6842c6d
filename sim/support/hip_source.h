// What the simulator and the runner must agree on, so that both make the same code of a HIP file.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace cdnasim {

bool is_hip_source(const std::filesystem::path& code);

/// By its name. Bitcode is also known by its first bytes.
bool is_llvm_ir(const std::filesystem::path& code);

/// What has clang use the headers and device libraries of the ROCm in `root`, and not the system's.
std::vector<std::string> rocm_flags(const std::filesystem::path& root);

/// What has clang compile HIP into a code object for `processor`, ending with $HIPCC_COMPILE_FLAGS_APPEND.
std::vector<std::string> hip_flags(std::string_view processor, const std::map<std::string, std::string>& defines);

}  // namespace cdnasim
