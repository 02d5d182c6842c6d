// From the file that a launch names to something that the runtime can load.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "sim/launch/argument_layout.h"
#include "sim/launch/measurement.h"

namespace cdnasim::runner {

struct ModuleKernel {
  std::string symbol;
  std::filesystem::path file;  ///< The code object or PTX that holds it.
  std::vector<DeclaredArgument> arguments;
  std::uint32_t argument_bytes = 0;
};

struct BuiltCode {
  std::string compiler;  ///< Its version line; empty if none ran.
  std::vector<ModuleKernel> kernels;
};

/// Each compiles or unpacks the launch's code for `device`, into `folder`. They throw InputError.
BuiltCode build_with_rocm(const Launch& launch, const DeviceDescription& device, const std::filesystem::path& folder);
BuiltCode build_with_nvcc(const Launch& launch, const DeviceDescription& device, const std::filesystem::path& folder);

/// From the output of `llvm-readelf --notes`.
std::vector<ModuleKernel> kernels_in_notes(std::string_view notes);
std::vector<ModuleKernel> kernels_in_ptx(std::string_view ptx);

/// The kernel with the launch's name, or else the only one that has the name as a part. Throws InputError.
ModuleKernel choose_kernel(const Launch& launch, const std::vector<ModuleKernel>& kernels);

}  // namespace cdnasim::runner
