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
  std::string variant;   ///< Its folder in a Triton cache, or its number from 2 among those with one symbol.
  std::string selector;  ///< With `target`, the LoadOptions::kernel that loads this one.
  Target target = kDefaultTarget;
  const KernelDescriptor& descriptor;
  const std::vector<KernelArgument>& arguments;
  LaunchHints hints;

  /// Decodes the instructions, which takes far longer than listing. The program has no source lines, data or listing.
  std::function<Program()> decode;
};

/// Visits each kernel that the options' target and part of a name, if any, admit. Throws InputError, also if there is
/// no such kernel.
void for_each_kernel(const std::filesystem::path& path, const LoadOptions& options,
                     const std::function<void(const ListedKernel&)>& visit);

/// What load_kernel returned beside this program.
LaunchHints launch_hints(const Program& program);

}  // namespace cdnasim
