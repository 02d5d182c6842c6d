#include "kernels/runner/tools.h"

#include <fmt/core.h>

#include "sim/support/error.h"
#include "sim/support/process.h"
#include "sim/support/rocm.h"
#include "sim/support/text.h"

namespace cdnasim::runner {

std::filesystem::path rocm_folder() {
  const std::vector<std::filesystem::path> folders = rocm_folders();
  for (const std::filesystem::path& folder : folders) {
    if (hip_library_in(folder)) return folder;
  }
  return folders.empty() ? "" : folders.front();
}

std::string find_tool(const std::string& name, const std::string& purpose) {
  const std::filesystem::path rocm = rocm_folder();
  for (const char* folder : {"llvm/bin", "lib/llvm/bin", "bin"}) {
    const std::filesystem::path tool = rocm / folder / name;
    if (std::error_code ignored; !rocm.empty() && std::filesystem::is_regular_file(tool, ignored)) return tool;
  }
  if (const auto tool = find_program(name)) return *tool;
  const std::string elsewhere = rocm.empty() ? ", and no ROCm was found" : " or under " + rocm.string();
  throw InputError(fmt::format("{} is needed {}, but is not in PATH{} (see ROCM_PATH)", name, purpose, elsewhere));
}

std::string run_tool(const std::vector<std::string>& command) {
  const ProcessOutput output = run_process(command);
  if (output.status == 0) return output.out;
  throw InputError(fmt::format("{} failed with status {}:\n{}", command.front(), output.status,
                               trim(output.err.empty() ? output.out : output.err)));
}

}  // namespace cdnasim::runner
