// Code objects by way of ROCm's clang, lld and readelf.
#ifdef __HIP_PLATFORM_AMD__

#include <elf.h>
#include <fmt/core.h>

#include "kernels/runner/module.h"
#include "kernels/runner/tools.h"
#include "sim/bundle/code_choice.h"
#include "sim/launch/launch_checks.h"
#include "sim/support/files.h"
#include "sim/support/hip_source.h"
#include "sim/support/text.h"

namespace cdnasim::runner {
namespace {

namespace fs = std::filesystem;

/// Turns any kind of code file into linked code objects for one target.
class Builder {
 public:
  Builder(const Launch& launch, const DeviceDescription& device, fs::path folder)
      : launch_(launch),
        code_(fs::absolute(launch.code)),
        target_(device.target),
        gpu_(device.target + device.modes),
        folder_(std::move(folder)) {}

  std::vector<fs::path> code_objects() {
    if (is_hip_source(code_)) return {compile()};
    const load::SharedBytes bytes = load::map_file(code_);
    std::vector<fs::path> objects;
    const load::BundleVisitor extract = [&](const auto& entries) { extract_best(entries, objects); };
    Elf64_Ehdr header{};
    bytes.view.copy(reinterpret_cast<char*>(&header), sizeof header);
    if (load::is_bundle(bytes.view)) {
      load::for_each_bundle(bytes, code_, extract);
    } else if (!load::is_elf(bytes.view)) {
      objects.push_back(link(assemble()));
    } else if (header.e_machine == EM_AMDGPU) {
      objects.push_back(header.e_type == ET_REL ? link(code_) : code_);
    } else {
      load::for_each_bundle_in_host_file(bytes, code_, extract);
    }
    return objects;
  }

  const std::string& compiler() const { return compiler_; }

 private:
  std::string new_file() { return folder_ / fmt::format("part{}", files_++); }

  std::string clang() {
    std::string tool = find_tool("clang", "to compile " + code_.filename().string());
    const std::string version = run_tool({tool, "--version"});
    compiler_ = split(version, '\n').front();
    return tool;
  }

  fs::path compile() {
    std::string object = new_file();
    std::vector<std::string> command = hip_flags(target_, launch_.defines);
    if (const fs::path rocm = rocm_folder(); !rocm.empty())
      std::ranges::copy(rocm_flags(rocm), std::inserter(command, command.begin()));
    command.insert(command.begin(), clang());
    command.insert(command.end(), {"-c", code_, "-o", object});
    run_tool(command);
    return object;
  }

  fs::path assemble() {
    std::string object = new_file();
    std::vector<std::string> command{clang(), "-x", "assembler", "--target=amdgcn-amd-amdhsa", "-mcpu=" + target_};
    for (const auto& [name, value] : launch_.defines) command.push_back(fmt::format("-Wa,-defsym,{}={}", name, value));
    command.insert(command.end(), {"-I", code_.parent_path(), "-c", code_, "-o", object});
    run_tool(command);
    return object;
  }

  fs::path link(const fs::path& object) {
    std::string linked = new_file();
    run_tool({find_tool("ld.lld", "to link a code object"), "-shared", object, "-o", linked});
    return linked;
  }

  void extract_best(const std::vector<load::BundleEntry>& entries, std::vector<fs::path>& objects) {
    const load::BundleEntry* entry = load::best_entry(entries, gpu_);
    if (entry == nullptr) return;
    if (!load::suits_modes(entry->id, gpu_)) {
      throw launch_error(launch_, "code",
                         fmt::format("the code is for {}, and this GPU runs as {}; HSA_XNACK sets that mode",
                                     entry->id.substr(entry->id.find("gfx")), gpu_));
    }
    if (!load::is_elf(entry->contents.view))
      throw InputError(code_, 0, "the bundle holds no machine code; build it without -fgpu-rdc, or link it");
    write_file(objects.emplace_back(new_file()), entry->contents.view);
  }

  const Launch& launch_;
  fs::path code_;
  std::string target_;
  std::string gpu_;  ///< With its modes.
  fs::path folder_;
  std::string compiler_;
  int files_ = 0;
};

/// One line of the YAML that readelf prints, in which LLVM indents each level by a fixed amount.
struct NoteLine {
  std::size_t column;
  bool starts_item;
  std::string_view key, value;
};

NoteLine parse_note_line(std::string_view line) {
  const std::size_t column = std::min(line.find_first_not_of(" -"), line.size());
  const std::size_t colon = std::min(line.find(':', column), line.size());
  std::string_view value = trim(line.substr(std::min(colon + 1, line.size())));
  if (value.size() >= 2 && (value[0] == '\'' || value[0] == '"')) value = value.substr(1, value.size() - 2);
  return {column, contains(line.substr(0, column), "-"), line.substr(column, colon - column), value};
}

void read_argument_key(const NoteLine& line, std::vector<DeclaredArgument>& arguments) {
  if (line.starts_item) arguments.emplace_back();
  if (arguments.empty()) return;
  DeclaredArgument& argument = arguments.back();
  if (line.key == ".name") argument.name = line.value;
  if (line.key == ".value_kind") argument.kind = line.value;
  if (line.key == ".offset") argument.offset = parse_integer(line.value).value_or(0);
  if (line.key == ".size") argument.size = parse_integer(line.value).value_or(0);
}

}  // namespace

std::vector<ModuleKernel> kernels_in_notes(std::string_view notes) {
  constexpr std::size_t kKernelColumn = 4, kArgumentColumn = 8;
  std::vector<ModuleKernel> kernels;
  std::string_view section, kernel_key;
  for (const std::string_view text : split(notes, '\n')) {
    const NoteLine line = parse_note_line(text);
    if (line.column == 0) section = line.key;
    if (section != "amdhsa.kernels") continue;
    if (line.column == kKernelColumn && line.starts_item) kernels.emplace_back();
    if (kernels.empty()) continue;
    if (line.column == kKernelColumn) {
      kernel_key = line.key;
      if (line.key == ".name") kernels.back().symbol = line.value;
      if (line.key == ".kernarg_segment_size") kernels.back().argument_bytes = parse_integer(line.value).value_or(0);
    } else if (line.column == kArgumentColumn && kernel_key == ".args") {
      read_argument_key(line, kernels.back().arguments);
    }
  }
  return kernels;
}

BuiltCode build_with_rocm(const Launch& launch, const DeviceDescription& device, const fs::path& folder) {
  Builder builder(launch, device, folder);
  BuiltCode built;
  for (const fs::path& object : builder.code_objects()) {
    const std::string notes =
        run_tool({find_tool("llvm-readelf", "to read metadata"), "--file-header", "--notes", object});
    const std::string_view flags = std::string_view(notes).substr(std::min(notes.find("Flags:"), notes.size()));
    if (!load::runs_on(load::processor_in(flags), device.target)) {
      throw launch_error(launch, "code",
                         fmt::format("the code was not built for {}, which this GPU is", device.target));
    }
    for (ModuleKernel& kernel : kernels_in_notes(notes)) {
      kernel.file = object;
      built.kernels.push_back(std::move(kernel));
    }
  }
  built.compiler = builder.compiler();
  return built;
}

}  // namespace cdnasim::runner

#endif
