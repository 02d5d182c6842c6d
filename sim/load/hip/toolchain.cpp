#include "sim/load/hip/toolchain.h"

#include <optional>

#include <fmt/core.h>

#include "sim/support/error.h"
#include "sim/support/files.h"
#include "sim/support/hip_source.h"
#include "sim/support/installation.h"
#include "sim/support/process.h"
#include "sim/support/rocm.h"
#include "sim/support/text.h"

namespace cdnasim::load {
namespace {

namespace fs = std::filesystem;

bool present(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

std::string stamp(const fs::path& file) {
  std::error_code ignored;
  return fmt::format("{} {} {}\n", fs::canonical(file, ignored).string(), fs::file_size(file, ignored),
                     fs::last_write_time(file, ignored).time_since_epoch().count());
}

bool has_headers(const fs::path& root) { return present(root / "include/hip/hip_runtime.h"); }

/// "6.4", or "of unknown version".
std::string hip_version(const fs::path& root) {
  const fs::path file = root / "share/hip/version";
  const std::string text = present(file) ? read_text(file, kMiB) : "";
  std::vector<std::string> numbers;
  for (const std::string_view line : split(text, '\n')) {
    if (line.starts_with("HIP_VERSION_M")) numbers.emplace_back(line.substr(line.find('=') + 1));
  }
  return numbers.empty() ? "of unknown version" : joined(numbers, ".");
}

HipToolchain toolchain_of(const fs::path& compiler, const fs::path& root, const std::string& description) {
  return {compiler, root, description, stamp(compiler) + stamp(root / "amdgcn/bitcode/ockl.bc") + description,
          rocm_flags(root)};
}

std::optional<HipToolchain> with_clang_22(const fs::path& root, std::string_view origin) {
  const std::optional<fs::path> clang = find_program("clang++-22");
  if (!clang || !present(fs::canonical(*clang).parent_path() / "lld")) return std::nullopt;
  if (!has_headers(root) || !present(root / "amdgcn/bitcode")) return std::nullopt;
  return toolchain_of(*clang, root, fmt::format("clang 22 with HIP {} {}", hip_version(root), origin));
}

std::optional<HipToolchain> rocm_at(const fs::path& root) {
  for (const char* name : {"llvm/bin/clang++", "lib/llvm/bin/clang++"}) {
    if (!present(root / name) || !has_headers(root)) continue;
    const fs::path version_file = root / ".info/version";
    const std::string version = present(version_file) ? fmt::format(" {}", trim(read_text(version_file, kMiB))) : "";
    return toolchain_of(root / name, root, fmt::format("ROCm{} in {}", version, root.string()));
  }
  return with_clang_22(root, "from " + root.string());
}

}  // namespace

HipToolchain find_hip_toolchain(const std::string& source) {
  for (const fs::path& folder : rocm_folders()) {
    if (auto rocm = rocm_at(folder)) return *rocm;
  }
  const fs::path shipped = helpers_folder() / "hip";
  if (auto toolchain = with_clang_22(shipped, "as shipped, since no ROCm was found")) {
    // HIP 7 has __shfl_sync and its kin without being asked.
    toolchain->flags.emplace_back("-DHIP_ENABLE_WARP_SYNC_BUILTINS=");
    return *toolchain;
  }
  const std::string_view other_way =
      has_headers(shipped)
          ? "on Debian 12, with bookworm-security among apt's sources: apt install clang-22 clang-tools-22 lld-22"
          : "build cdnasim again where it can reach a Debian mirror, for it has no HIP headers of its own";
  throw InputError(source, 0,
                   fmt::format("no HIP compiler was found; install ROCm (and set ROCM_PATH if it is not in /opt/rocm), "
                               "or {}. Assembly and code objects need no compiler",
                               other_way));
}

}  // namespace cdnasim::load
