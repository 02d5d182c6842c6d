#include "sim/load/hip/toolchain.h"

#include <cstdlib>
#include <optional>

#include <fmt/core.h>

#include "sim/support/error.h"
#include "sim/support/files.h"
#include "sim/support/process.h"
#include "sim/support/text.h"

namespace cdnasim::load {
namespace {

namespace fs = std::filesystem;

// Debian 12's HIP 5.2 is older than both targets and than clang 22. These two supply what it lacks.
constexpr std::string_view kCompatibilityHeader = R"(#define __AMDGCN_WAVEFRONT_SIZE 64
#include <hip/amd_detail/host_defines.h>
#undef __noinline__  // It hides the keyword.
__attribute__((device, nodebug)) inline _Float16 __llvm_amdgcn_rcp_f16(_Float16 x) { return __builtin_amdgcn_rcph(x); }
__attribute__((device, nodebug)) inline auto __llvm_amdgcn_rcp_2f16(_Float16 __attribute__((ext_vector_type(2))) x) {
  return decltype(x){__llvm_amdgcn_rcp_f16(x.x), __llvm_amdgcn_rcp_f16(x.y)};
}
)";

constexpr std::string_view kCompatibilityLibrary = R"(
__constant const int __oclc_ISA_version = ISA_VERSION;
__constant const int __oclc_ABI_version = 600;
#define FENCE(scope)                                                                   \
  if (order == __ATOMIC_ACQUIRE) __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, scope);      \
  else if (order == __ATOMIC_RELEASE) __builtin_amdgcn_fence(__ATOMIC_RELEASE, scope); \
  else if (order != __ATOMIC_RELAXED) __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, scope);
__attribute__((always_inline)) void __atomic_work_item_fence(unsigned flags, int order, int scope) {
  if (scope == __OPENCL_MEMORY_SCOPE_WORK_GROUP) { FENCE("workgroup") }
  else if (scope == __OPENCL_MEMORY_SCOPE_DEVICE) { FENCE("agent") }
  else { FENCE("") }
}
)";

/// What clang's driver would choose by default.
constexpr std::string_view kDeviceLibraries[] = {"ocml.bc",
                                                 "ockl.bc",
                                                 "oclc_daz_opt_off.bc",
                                                 "oclc_unsafe_math_off.bc",
                                                 "oclc_finite_only_off.bc",
                                                 "oclc_correctly_rounded_sqrt_on.bc",
                                                 "oclc_wavefrontsize64_on.bc"};

bool present(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

std::string stamp(const fs::path& file) {
  std::error_code ignored;
  return fmt::format("{} {} {}\n", fs::canonical(file, ignored).string(), fs::file_size(file, ignored),
                     fs::last_write_time(file, ignored).time_since_epoch().count());
}

std::optional<HipToolchain> rocm_at(const fs::path& root) {
  for (const char* name : {"llvm/bin/clang++", "lib/llvm/bin/clang++"}) {
    if (!present(root / name) || !present(root / "include/hip/hip_runtime.h")) continue;
    const fs::path version_file = root / ".info/version";
    const std::string version = present(version_file) ? fmt::format(" {}", trim(read_text(version_file, kMiB))) : "";
    return HipToolchain{.compiler = root / name,
                        .description = fmt::format("ROCm{} in {}", version, root.string()),
                        .identity = stamp(root / name) + version,
                        .rocm = root};
  }
  return std::nullopt;
}

std::optional<HipToolchain> users_rocm() {
  if (const char* root = std::getenv("ROCM_PATH")) return rocm_at(root);
  if (const auto hipcc = find_program("hipcc")) {
    std::error_code ignored;
    if (auto found = rocm_at(fs::canonical(*hipcc, ignored).parent_path().parent_path())) return found;
  }
  return rocm_at("/opt/rocm");
}

std::optional<HipToolchain> debian_packages() {
  const std::optional<fs::path> clang = find_program("clang++-22");
  if (!clang || !present(fs::canonical(*clang).parent_path() / "lld")) return std::nullopt;
  if (!present("/usr/include/hip/hip_runtime.h")) return std::nullopt;
  for (const char* machine : {"x86_64-linux-gnu", "aarch64-linux-gnu"}) {
    const fs::path bitcode = fs::path("/usr/lib") / machine / "amdgcn/bitcode";
    if (!present(bitcode / "ocml.bc")) continue;
    return HipToolchain{.compiler = *clang,
                        .description = "clang 22 and Debian's HIP headers and device libraries, as no ROCm was found",
                        .identity = fmt::format("{}{}{}{}", stamp(*clang), stamp(bitcode / "ocml.bc"),
                                                kCompatibilityHeader, kCompatibilityLibrary),
                        .debian_bitcode = bitcode};
  }
  return std::nullopt;
}

fs::path build_compatibility_library(const fs::path& compiler, Target target, const fs::path& scratch) {
  const fs::path source = scratch / "compatibility.cl";
  fs::path library = scratch / "compatibility.bc";
  write_file(source, kCompatibilityLibrary);
  const ProcessOutput output = run_process(
      {compiler, "-cl-no-stdinc", "--target=amdgcn-amd-amdhsa", fmt::format("-mcpu={}", name_of(target)), "-nogpulib",
       "-O3", "-fvisibility=hidden", fmt::format("-DISA_VERSION={}", traits_of(target).isa_version), "-emit-llvm", "-c",
       source, "-o", library});
  if (output.status != 0) throw InputError(compiler, 0, "cannot compile for AMD GPUs:\n" + output.err);
  return library;
}

}  // namespace

std::vector<std::string> HipToolchain::library_flags(Target target, const fs::path& scratch) const {
  if (!rocm.empty()) return {"--rocm-path=" + rocm.string()};
  const fs::path header = scratch / "compatibility.h";
  write_file(header, kCompatibilityHeader);
  std::vector<std::string> flags{"--rocm-path=/usr", "-nogpulib", "-include", header};
  const auto link = [&](const fs::path& library) {
    flags.insert(flags.end(), {"-Xclang", "-mlink-builtin-bitcode", "-Xclang", library});
  };
  for (const std::string_view name : kDeviceLibraries) link(debian_bitcode / name);
  link(build_compatibility_library(compiler, target, scratch));
  return flags;
}

HipToolchain find_hip_toolchain(const std::string& source) {
  if (auto rocm = users_rocm()) return *rocm;
  if (auto debian = debian_packages()) return *debian;
  throw InputError(
      source, 0,
      "no HIP compiler was found; install ROCm (and set ROCM_PATH if it is not in /opt/rocm), or on Debian 12, with "
      "bookworm-security among apt's sources: apt install clang-22 lld-22 libamdhip64-dev rocm-device-libs. Assembly "
      "and code objects need no compiler");
}

}  // namespace cdnasim::load
