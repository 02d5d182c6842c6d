#include "sim/support/rocm.h"

#include <algorithm>
#include <cstdlib>
#include <string>

#include <fmt/core.h>

#include "sim/support/error.h"
#include "sim/support/process.h"

namespace cdnasim {
namespace {

std::vector<std::filesystem::path> entries_starting(const std::filesystem::path& folder, std::string_view start) {
  std::vector<std::filesystem::path> found;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(folder, absent)) {
    if (entry.path().filename().string().starts_with(start) && entry.exists(absent)) found.push_back(entry.path());
  }
  std::ranges::sort(found);
  return found;
}

bool holds_rocm(const std::filesystem::path& folder) {
  std::error_code absent;
  for (const char* part : {"include/hip/hip_runtime.h", "llvm/bin/clang", "lib/llvm/bin/clang"}) {
    if (std::filesystem::exists(folder / part, absent)) return true;
  }
  return hip_library_in(folder).has_value();
}

}  // namespace

std::vector<std::filesystem::path> rocm_folders() {
  if (const char* named = std::getenv("ROCM_PATH")) {
    if (*named == '\0') return {};
    if (holds_rocm(named)) return {named};
    throw InputError(fmt::format(
        "ROCM_PATH is {}, which holds no ROCm: it has no lib/libamdhip64.so, include/hip or llvm/bin/clang. Correct "
        "it or unset it",
        named));
  }
  std::vector<std::filesystem::path> folders;
  if (const auto tool = find_program("rocm-sdk")) {
    for (const auto& python : entries_starting(tool->parent_path().parent_path() / "lib", "python3")) {
      for (const char* package : {"_rocm_sdk_devel", "_rocm_sdk_core"})
        folders.insert(folders.end(), {python / "site-packages" / package, python / "dist-packages" / package});
    }
  }
  if (const auto hipcc = find_program("hipcc")) {
    std::error_code ignored;
    folders.push_back(std::filesystem::canonical(*hipcc, ignored).parent_path().parent_path());
  }
  folders.emplace_back("/opt/rocm");
  std::erase_if(folders, [](const std::filesystem::path& folder) { return !holds_rocm(folder); });
  return folders;
}

std::optional<std::filesystem::path> hip_library_in(const std::filesystem::path& rocm) {
  for (const char* folder : {"lib", "lib64"}) {
    const auto found = entries_starting(rocm / folder, "libamdhip64.so");
    // Beside its own version, a release may keep the one before.
    if (!found.empty()) return found.front().extension() == ".so" ? found.front() : found.back();
  }
  return std::nullopt;
}

}  // namespace cdnasim
