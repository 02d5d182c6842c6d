// PTX by way of nvcc, for portable HIP source.
#include <algorithm>

#include <fmt/core.h>

#include "kernels/runner/module.h"
#include "kernels/runner/tools.h"
#include "sim/launch/launch_checks.h"
#include "sim/support/files.h"
#include "sim/support/hip_source.h"
#include "sim/support/installation.h"
#include "sim/support/text.h"

namespace cdnasim::runner {
namespace {

constexpr std::size_t kMaxPtxBytes = 1024 * kMiB;

std::uint32_t number_after(std::string_view text, std::string_view marker, std::uint32_t absent) {
  const std::size_t found = text.find(marker);
  if (found == std::string_view::npos) return absent;
  text.remove_prefix(found + marker.size());
  return parse_integer(text.substr(0, text.find_first_not_of("0123456789"))).value_or(absent);
}

/// ".param .u64 k_param_0", or for a struct ".param .align 8 .b8 k_param_1[24]".
void add_parameter(std::string_view text, ModuleKernel& kernel) {
  std::uint32_t element = 1;
  for (const std::string_view type : {" .u", " .s", " .f", " .b"}) {
    element = std::max(element, number_after(text, type, 0) / 8);
  }
  const std::uint32_t alignment = contains(text, "[") ? number_after(text, ".align ", element) : element;
  const std::uint32_t offset = (kernel.argument_bytes + alignment - 1) / alignment * alignment;
  kernel.arguments.push_back({.kind = "by_value", .offset = offset, .size = element * number_after(text, "[", 1)});
  kernel.argument_bytes = offset + kernel.arguments.back().size;
}

}  // namespace

std::vector<ModuleKernel> kernels_in_ptx(std::string_view ptx) {
  constexpr std::string_view kEntry = ".entry ";
  std::vector<ModuleKernel> kernels;
  for (std::size_t at = ptx.find(kEntry); at != std::string_view::npos; at = ptx.find(kEntry, at + 1)) {
    const std::string_view head = ptx.substr(at + kEntry.size(), ptx.find(')', at) - at - kEntry.size());
    const std::size_t open = head.find('(');
    ModuleKernel kernel{.symbol = std::string(trim(head.substr(0, open)))};
    for (const std::string_view parameter : split(head.substr(open + 1), ',')) {
      if (contains(parameter, ".param")) add_parameter(parameter, kernel);
    }
    kernels.push_back(std::move(kernel));
  }
  return kernels;
}

BuiltCode build_with_nvcc(const Launch& launch, const DeviceDescription& device, const std::filesystem::path& folder) {
  if (!is_hip_source(launch.code)) throw launch_error(launch, "code", "an NVIDIA GPU can run HIP source only");
  // nvcc hands its arguments to a shell, so the user's text goes into a file.
  std::string source;
  for (const auto& [name, value] : launch.defines) source += fmt::format("#define {} {}\n", name, value);
  source += fmt::format("#include \"{}\"\n", std::filesystem::absolute(launch.code).string());
  write_file(folder / "code.cu", source);

  const std::string nvcc = find_tool("nvcc", "to compile for an NVIDIA GPU");
  const std::filesystem::path ptx = folder / "code.ptx";
  run_tool({nvcc, "--ptx", "-std=c++20", "-O3", "-arch=" + device.target, "-I", data_folder() / "kernels/runner/nvidia",
            folder / "code.cu", "-o", ptx});
  BuiltCode built{.kernels = kernels_in_ptx(read_text(ptx, kMaxPtxBytes))};
  for (ModuleKernel& kernel : built.kernels) kernel.file = ptx;
  const std::string version = run_tool({nvcc, "--version"});
  for (const std::string_view line : split(version, '\n')) {
    if (contains(line, "release")) built.compiler = line;
  }
  return built;
}

}  // namespace cdnasim::runner
