#include "sim/support/hip_source.h"

#include <cstdlib>

#include <fmt/core.h>

#include "sim/support/text.h"

namespace cdnasim {

bool is_hip_source(const std::filesystem::path& code) {
  const std::string extension = lower_case(code.extension().string());
  return extension == ".hip" || extension == ".cpp" || extension == ".cu" || extension == ".cc" || extension == ".cxx";
}

bool is_llvm_ir(const std::filesystem::path& code) {
  const std::string extension = lower_case(code.extension().string());
  return extension == ".ll" || extension == ".llir" || extension == ".bc";
}

std::vector<std::string> rocm_flags(const std::filesystem::path& root) {
  // --rocm-path alone puts the headers after /usr/include. HIP 6 needs a macro that clang 22 no longer defines.
  std::vector<std::string> flags{"--rocm-path=" + root.string(), "-isystem", root / "include",
                                 "-D__AMDGCN_WAVEFRONT_SIZE=64"};
  // A wheel lacks the link amdgcn/, by which clang finds these.
  const std::filesystem::path libraries = root / "lib/llvm/amdgcn/bitcode";
  if (std::error_code ignored; !exists(root / "amdgcn", ignored) && exists(libraries, ignored))
    flags.push_back("--rocm-device-lib-path=" + libraries.string());
  return flags;
}

std::vector<std::string> hip_flags(std::string_view processor, const std::map<std::string, std::string>& defines) {
  std::vector<std::string> flags{"-x", "hip", "-std=c++20", "-O3", "-gline-tables-only", "-w", "-ferror-limit=3"};
  // The metadata then has the parameters' names.
  flags.emplace_back("-fno-discard-value-names");
  flags.insert(flags.end(),
               {"--cuda-device-only", "--no-gpu-bundle-output", fmt::format("--offload-arch={}", processor)});
  for (const auto& [name, value] : defines) flags.push_back(fmt::format("-D{}={}", name, value));
  const char* more = std::getenv("HIPCC_COMPILE_FLAGS_APPEND");
  for (const std::string_view flag : split(more != nullptr ? more : "", ' ')) {
    if (!flag.empty()) flags.emplace_back(flag);
  }
  return flags;
}

}  // namespace cdnasim
