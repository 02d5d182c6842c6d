// Code objects by way of ROCm's clang, lld, bundler and readelf.
#include <cstring>

#include <elf.h>
#include <fmt/core.h>

#include "kernels/runner/module.h"
#include "kernels/runner/tools.h"
#include "sim/launch/launch_checks.h"
#include "sim/support/files.h"
#include "sim/support/hip_source.h"
#include "sim/support/text.h"

namespace cdnasim::runner {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxCodeBytes = 4096 * kMiB;
constexpr std::size_t kBundleAlignment = 4096;

bool is_bundle(std::string_view bytes) {
  return bytes.starts_with("__CLANG_OFFLOAD_BUNDLE__") || bytes.starts_with("CCOB");
}

/// The bundler cannot decompress a bundle with padding after it. From version 2 the header gives the true size.
std::string_view without_padding(std::string_view bundle) {
  constexpr std::size_t kVersion = 4, kSize = 8;
  if (!bundle.starts_with("CCOB") || bundle.size() < kSize + 8 || bundle[kVersion] < 2) return bundle;
  std::uint64_t size = 0;
  std::memcpy(&size, &bundle[kSize], bundle[kVersion] == 2 ? 4 : 8);
  return bundle.substr(0, size);
}

/// Turns any kind of code file into linked code objects for one target.
class Builder {
 public:
  Builder(const Launch& launch, std::string target, fs::path folder)
      : launch_(launch), code_(fs::absolute(launch.code)), target_(std::move(target)), folder_(std::move(folder)) {}

  std::vector<fs::path> code_objects() {
    if (is_hip_source(code_)) return {compile()};
    const std::string bytes = read_file(code_, kMaxCodeBytes);
    if (is_bundle(bytes)) return unbundle(bytes);
    if (!bytes.starts_with(ELFMAG) || bytes.size() < sizeof(Elf64_Ehdr)) return {link(assemble())};
    Elf64_Ehdr header{};
    std::memcpy(&header, bytes.data(), sizeof header);
    if (header.e_machine != EM_AMDGPU) return unbundle(bundles_of_host_file());
    return {header.e_type == ET_REL ? link(code_) : code_};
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
    if (fs::exists(rocm_folder()))
      std::ranges::copy(rocm_flags(rocm_folder()), std::inserter(command, command.begin()));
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

  std::string bundles_of_host_file() {
    const std::string section = new_file();
    run_tool(
        {find_tool("llvm-objcopy", "to open a library"), "--dump-section=.hip_fatbin=" + section, code_, new_file()});
    return read_file(section, kMaxCodeBytes);
  }

  /// A library holds one bundle for each source file, and the bundler reads only a file's first.
  std::vector<fs::path> unbundle(std::string_view bundles) {
    const std::string bundler = find_tool("clang-offload-bundler", "to open a bundle");
    std::vector<fs::path> objects;
    while (!bundles.empty()) {
      std::size_t end = kBundleAlignment;
      while (end < bundles.size() && !is_bundle(bundles.substr(end))) end += kBundleAlignment;
      const std::string bundle = new_file();
      write_file(bundle, without_padding(bundles.substr(0, end)));
      bundles.remove_prefix(std::min(end, bundles.size()));
      const std::string entries = run_tool({bundler, "--list", "--type=o", "--input=" + bundle});
      for (const std::string_view entry : split(entries, '\n')) {
        if (!contains(entry, target_) || entry.ends_with("xnack+")) continue;
        objects.emplace_back(new_file());
        run_tool({bundler, "--unbundle", "--type=o", fmt::format("--targets={}", entry), "--input=" + bundle,
                  "--output=" + objects.back().string()});
        break;
      }
    }
    return objects;
  }

  const Launch& launch_;
  fs::path code_;
  std::string target_;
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

BuiltCode build_with_rocm(const Launch& launch, const std::string& target, const fs::path& folder) {
  Builder builder(launch, target, folder);
  BuiltCode built;
  for (const fs::path& object : builder.code_objects()) {
    const std::string notes =
        run_tool({find_tool("llvm-readelf", "to read metadata"), "--file-header", "--notes", object});
    if (!contains(notes, ", " + target)) {
      throw launch_error(launch, "code", fmt::format("the code was not built for {}, which this GPU is", target));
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
