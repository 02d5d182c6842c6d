#include "sim/load/hip/compile.h"

#include <algorithm>
#include <cstdlib>

#include <fmt/format.h>

#include "sim/load/hip/compile_cache.h"
#include "sim/load/hip/toolchain.h"
#include "sim/load/object/processor.h"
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
[[noreturn]] void report_failure(const fs::path& given, const std::string& absolute, const ProcessOutput& output) {
  std::vector<std::string> lines;
  for (const std::string_view line : split(trim(output.err), '\n')) {
    if (lines.size() == kMessageLines) break;
    std::string& kept = lines.emplace_back(line);
    if (const std::size_t place = kept.find(absolute); place != std::string::npos)
      kept.replace(place, absolute.size(), given);
  }
  std::string message = fmt::format("{}", fmt::join(lines, "\n"));
  if (contains(message, "file not found")) {
    message += contains(message, "'hip/") ? "\nThis version of HIP lacks that header; install a newer ROCm."
                                          : "\nGive the header's folder with -I.";
  }
  if (trim(message).empty()) message = "It left no message; is the disk for temporary files (TMPDIR) full?";
  if (message.starts_with(given.string() + ":")) throw InputError(message);
  throw InputError(given, 0, fmt::format("the compiler failed with status {}:\n{}", output.status, message));
}

std::set<fs::path> inputs_of(const fs::path& source, const fs::path& header_list) {
  std::set<fs::path> inputs{source};
  const std::string list = fs::exists(header_list) ? read_text(header_list, kOutputLimit) : "";
  for (const std::string_view header : split(list, '\n')) {
    if (!header.empty()) inputs.insert(fs::absolute(header));
  }
  return inputs;
}

/// Runs the compiler with `flags`, the source and `linked`, unless the cache has what that makes.
std::string compiled(const HipToolchain& toolchain, std::vector<std::string> flags, const fs::path& source,
                     const fs::path& linked = {}) {
  const fs::path absolute = fs::absolute(source);
  std::vector<std::string> command = std::move(flags);
  command.insert(command.begin(), toolchain.compiler);
  command.push_back(absolute);
  if (!linked.empty()) command.insert(command.end(), {"-x", "none", linked});
  const CompileCache cache(fmt::format("{}\n{}\n{}", toolchain.identity, fmt::join(command, "\n"), header_search()));
  if (std::optional<std::string> cached = cache.find()) return std::move(*cached);

  const TemporaryFolder scratch;
  const fs::path output_file = scratch.path() / "output";
  const fs::path header_list = scratch.path() / "headers";
  // The driver ignores -MD for device code.
  command.insert(command.end(), {"-Xclang", "-header-include-file", "-Xclang", header_list, "-Xclang",
                                 "-sys-header-deps", "-o", output_file});
  const ProcessOutput output = run_process(command);
  if (output.status != 0) report_failure(source, absolute, output);

  std::string bytes = read_file(output_file, kOutputLimit);
  std::set<fs::path> inputs = inputs_of(absolute, header_list);
  if (!linked.empty()) inputs.insert(linked);
  cache.store(inputs, bytes);
  return bytes;
}

std::vector<std::string> device_flags(const HipToolchain& toolchain, const CompileOptions& options) {
  std::vector<std::string> flags = toolchain.flags;
  for (const std::string& folder : options.include_folders) {
    if (std::error_code ignored; !fs::is_directory(folder, ignored)) throw InputError(folder, 0, "-I: no such folder");
    flags.insert(flags.end(), {"-I", fs::absolute(folder)});
  }
  std::ranges::copy(hip_flags(name_of(options.target.value_or(kDefaultTarget)), options.defines),
                    std::back_inserter(flags));
  return flags;
}

/// The line tables in `code` name the headers that it came from.
std::string note_on(const HipToolchain& toolchain, const CompileOptions& options, std::string_view code) {
  std::string note = fmt::format("Compiled at -O3 by {}.", toolchain.description);
  const std::string_view target = name_of(options.target.value_or(kDefaultTarget));
  const fs::path fp8 = toolchain.rocm / "include/hip/amd_detail/amd_hip_fp8.h";
  if (contains(code, fp8.filename().string()) && fs::exists(fp8) && !contains(read_text(fp8, kOutputLimit), target))
    note +=
        fmt::format(" Its hip_fp8.h does not know {}, and converts in software where a newer one would not.", target);
  return note;
}

/// What stands in quotes after `key`, where that first occurs.
std::string_view quoted_after(std::string_view text, std::string_view key) {
  const std::size_t start = text.find(key);
  if (start == std::string_view::npos) return {};
  const std::vector<std::string_view> parts = split(text.substr(start + key.size(), 256), '"');
  return parts.size() > 2 ? parts[1] : std::string_view();
}

/// The IR as text, for any triple, and not optimized.
std::string ir_text(const HipToolchain& toolchain, const fs::path& source) {
  std::string bytes = read_file(source, kOutputLimit);
  if (!bytes.starts_with(kBitcodeMagic)) return bytes;
  return compiled(toolchain,
                  {"-x", "ir", "--target=amdgcn-amd-amdhsa", "-nogpulib", "-w", "-S", "-emit-llvm", "-Xclang",
                   "-disable-llvm-passes"},
                  source);
}

Target target_of_ir(std::string_view text, const fs::path& source, std::optional<Target> wanted) {
  const std::string_view triple = quoted_after(text, "target triple");
  if (!triple.empty() && !triple.starts_with("amdgcn"))
    throw InputError(source, 0, fmt::format("the IR is for {}; give the device's, which is for amdgcn", triple));
  const std::string_view processor = quoted_after(text, "\"target-cpu\"");
  if (processor.empty()) return wanted.value_or(kDefaultTarget);
  const std::optional<Target> target = target_running(processor, wanted);
  if (!target) throw InputError(source, 0, wrong_gpu(processor, wanted));
  return *target;
}

bool calls_device_library(std::string_view text) {
  return std::ranges::any_of(split(text, '\n'), [](std::string_view line) {
    return line.starts_with("declare") && (contains(line, "@__ocml_") || contains(line, "@__ockl_"));
  });
}

/// What clang's driver links into HIP by default.
std::vector<std::string> device_libraries(const HipToolchain& toolchain, Target target) {
  const std::string isa = fmt::format("oclc_isa_version_{}", name_of(target).substr(3));
  std::vector<std::string> files;
  for (const char* name :
       {"ocml", "ockl", "oclc_daz_opt_off", "oclc_unsafe_math_off", "oclc_finite_only_off",
        "oclc_correctly_rounded_sqrt_on", "oclc_wavefrontsize64_on", "oclc_abi_version_600", isa.c_str()}) {
    const fs::path file = toolchain.rocm / "amdgcn/bitcode" / fmt::format("{}.bc", name);
    if (fs::exists(file)) files.push_back(file);
  }
  return files;
}

}  // namespace

CompiledHip compile_hip(const fs::path& source, const CompileOptions& options) {
  const HipToolchain toolchain = find_hip_toolchain(source);
  std::vector<std::string> flags = device_flags(toolchain, options);
  flags.emplace_back("-c");
  std::string object = compiled(toolchain, flags, source);
  std::string note = note_on(toolchain, options, object);
  return {std::move(object), std::move(note)};
}

CompiledHip compile_llvm_ir(const fs::path& source, const CompileOptions& options) {
  const HipToolchain toolchain = find_hip_toolchain(source);
  const std::string text = ir_text(toolchain, source);
  const Target target = target_of_ir(text, source, options.target);
  std::vector<std::string> flags{
      "-x", "ir", "--target=amdgcn-amd-amdhsa", fmt::format("-mcpu={}", name_of(target)), "-O3", "-w", "-nogpulib"};
  // The libraries hold code for other targets too, which only optimization removes.
  const bool links = calls_device_library(text);
  if (links) {
    for (const std::string& library : device_libraries(toolchain, target))
      flags.insert(flags.end(), {"-Xclang", "-mlink-builtin-bitcode", "-Xclang", library});
  } else {
    flags.insert(flags.end(), {"-Xclang", "-disable-llvm-passes"});
  }
  return {compiled(toolchain, flags, source),
          fmt::format("The IR was {} by {}.",
                      links ? "linked with the device libraries and optimized at -O3" : "compiled as llc -O3 does it",
                      toolchain.description)};
}

std::string build_hip_program(const fs::path& source, const CompileOptions& options, const fs::path& runtime,
                              const fs::path& executable) {
  const HipToolchain toolchain = find_hip_toolchain(source);
  const fs::path library = fs::absolute(runtime);
  std::vector<std::string> flags = device_flags(toolchain, options);
  std::erase(flags, "--cuda-device-only");
  std::erase(flags, "--no-gpu-bundle-output");
  flags.insert(flags.end(), {"-no-hip-rt", "-pthread", "-Xlinker", "-rpath", "-Xlinker", library.parent_path()});
  const std::string program = compiled(toolchain, flags, source, library);
  write_file(executable, program);
  fs::permissions(executable, fs::perms::owner_exec, fs::perm_options::add);
  return note_on(toolchain, options, program);
}

}  // namespace cdnasim::load
