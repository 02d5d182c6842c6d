// What a file holds, for choosing a kernel before loading it.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "sim/load/load.h"

namespace cdnasim {

/// Valid only during the visit.
struct ListedKernel {
  std::string name;  ///< As Program::name.
  std::string symbol;
  std::string variant;   ///< Among those of a Triton cache folder; otherwise empty.
  std::string selector;  ///< With `target`, the LoadOptions::kernel that loads this one.
  Target target = Target::Gfx942;
  const KernelDescriptor& descriptor;
  const std::vector<KernelArgument>& arguments;
  LaunchHints hints;

  /// Decodes the instructions, which takes far longer than listing. The program has no source lines, data or listing.
  std::function<Program()> decode;
};

/// Visits each kernel that the options' target and part of a name, if any, admit. A library's repeated copies of a
/// kernel count once. Throws InputError, also if there is no such kernel.
void for_each_kernel(const std::filesystem::path& path, const LoadOptions& options,
                     const std::function<void(const ListedKernel&)>& visit);

/// What load_kernel returned beside this program.
LaunchHints launch_hints(const Program& program);

}  // namespace cdnasim
