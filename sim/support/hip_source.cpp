#include "sim/support/hip_source.h"

#include <cstdlib>

#include <fmt/core.h>

#include "sim/support/text.h"

namespace cdnasim {

bool is_hip_source(const std::filesystem::path& code) {
  const std::string extension = lower_case(code.extension().string());
  return extension == ".hip" || extension == ".cpp" || extension == ".cu" || extension == ".cc" || extension == ".cxx";
}

std::vector<std::string> hip_flags(std::string_view processor, const std::map<std::string, std::string>& defines) {
  std::vector<std::string> flags{"-x", "hip", "-std=c++20", "-O3", "-gline-tables-only", "-w", "-ferror-limit=3"};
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
