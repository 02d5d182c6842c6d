#include "kernels/runner/tools.h"

#include <cstdlib>

#include <fmt/core.h>

#include "sim/support/error.h"
#include "sim/support/process.h"
#include "sim/support/text.h"

namespace cdnasim::runner {

std::filesystem::path rocm_folder() {
  const char* folder = std::getenv("ROCM_PATH");
  return folder != nullptr && *folder != '\0' ? folder : "/opt/rocm";
}

std::string find_tool(const std::string& name, const std::string& purpose) {
  for (const char* folder : {"llvm/bin", "lib/llvm/bin", "bin"}) {
    const std::filesystem::path tool = rocm_folder() / folder / name;
    if (std::error_code ignored; std::filesystem::is_regular_file(tool, ignored)) return tool;
  }
  if (const auto tool = find_program(name)) return *tool;
  throw InputError(fmt::format("{} is needed {}, but is neither under {} (ROCM_PATH) nor in PATH", name, purpose,
                               rocm_folder().string()));
}

std::string run_tool(const std::vector<std::string>& command) {
  const ProcessOutput output = run_process(command);
  if (output.status == 0) return output.out;
  throw InputError(fmt::format("{} failed with status {}:\n{}", command.front(), output.status,
                               trim(output.err.empty() ? output.out : output.err)));
}

}  // namespace cdnasim::runner
