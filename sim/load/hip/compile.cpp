#include "sim/load/hip/compile.h"

#include <cstdlib>

#include <fmt/format.h>

#include "sim/load/hip/compile_cache.h"
#include "sim/load/hip/toolchain.h"
#include "sim/support/error.h"
#include "sim/support/files.h"
#include "sim/support/hip_source.h"
#include "sim/support/process.h"
#include "sim/support/text.h"

namespace cdnasim::load {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kOutputLimit = 1024 * kMiB;
constexpr std::size_t kMessageLines = 24;

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// Relative folders of headers mean something else in another working folder.
std::string header_search() {
  const std::string search = fmt::format("{}\n{}\n{}", environment("CPATH"), environment("CPLUS_INCLUDE_PATH"),
                                         environment("HIPCC_COMPILE_FLAGS_APPEND"));
  std::error_code ignored;
  return trim(search).empty() ? "" : search + fs::current_path(ignored).string();
}

/// The start of the compiler's messages, with the source named as the user named it.
[[noreturn]] void report_failure(const fs::path& given, const std::string& absolute, const ProcessOutput& output,
                                 const HipToolchain& toolchain) {
  std::vector<std::string> lines;
  for (const std::string_view line : split(trim(output.err), '\n')) {
    if (lines.size() == kMessageLines) break;
    std::string& kept = lines.emplace_back(line);
    if (const std::size_t place = kept.find(absolute); place != std::string::npos)
      kept.replace(place, absolute.size(), given);
  }
  std::string message = fmt::format("{}", fmt::join(lines, "\n"));
  if (toolchain.rocm.empty() && contains(message, "'hip/") && contains(message, "file not found")) {
    message += "\nDebian's HIP headers are older than this code; install ROCm, or give the code object or assembly.";
  }
  if (trim(message).empty()) message = "It left no message; is the disk for temporary files (TMPDIR) full?";
  if (message.starts_with(given.string() + ":")) throw InputError(message);
  throw InputError(given, 0, fmt::format("the compiler failed with status {}:\n{}", output.status, message));
}

std::set<fs::path> inputs_of(const fs::path& source, const fs::path& header_list, const fs::path& scratch) {
  std::set<fs::path> inputs{source};
  const std::string list = fs::exists(header_list) ? read_text(header_list, kOutputLimit) : "";
  for (const std::string_view header : split(list, '\n')) {
    if (!header.empty() && !header.starts_with(scratch.string())) inputs.insert(fs::absolute(header));
  }
  return inputs;
}

}  // namespace

CompiledHip compile_hip(const fs::path& source, Target target, const std::map<std::string, std::string>& defines) {
  const HipToolchain toolchain = find_hip_toolchain(source);
  const std::string note = fmt::format("Compiled at -O3 by {}.", toolchain.description);
  const fs::path absolute = fs::absolute(source);
  std::vector<std::string> command = hip_flags(name_of(target), defines);
  command.insert(command.begin(), toolchain.compiler);
  command.insert(command.end(), {"-c", absolute});

  const CompileCache cache(fmt::format("{}\n{}\n{}", toolchain.identity, fmt::join(command, "\n"), header_search()));
  if (std::optional<std::string> object = cache.find()) return {std::move(*object), note};

  const TemporaryFolder scratch;
  const fs::path object_file = scratch.path() / "kernel.hsaco";
  const fs::path header_list = scratch.path() / "headers";
  std::ranges::copy(toolchain.library_flags(target, scratch.path()), std::back_inserter(command));
  // The driver ignores -MD for device code.
  command.insert(command.end(), {"-Xclang", "-header-include-file", "-Xclang", header_list, "-Xclang",
                                 "-sys-header-deps", "-o", object_file});
  const ProcessOutput output = run_process(command);
  if (output.status != 0) report_failure(source, absolute, output, toolchain);

  std::string object = read_file(object_file, kOutputLimit);
  cache.store(inputs_of(absolute, header_list, scratch.path()), object);
  return {std::move(object), note};
}

}  // namespace cdnasim::load
