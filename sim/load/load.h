// From the files that users have to a Program.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/isa/program.h"

namespace cdnasim {

struct LoadOptions {
  /// What to compile or assemble for, and what a code object must be. If absent: what the file says, else the default.
  std::optional<Target> target;
  std::string kernel;  ///< Any unique part of a plain or mangled name. May be empty if there is one kernel.
  std::map<std::string, std::string> defines;
  std::vector<std::string> include_folders;  ///< For HIP.
};

/// A kernel's parameter as its source declares it.
struct SourceParameter {
  std::string name;  ///< May be empty.
  std::string type;  ///< "float const*" from HIP, "f16*" from Triton.
};

/// What a file says about how it is launched, as a Triton cache folder does. Zero where it says nothing.
struct LaunchHints {
  int block_threads = 0;
  int dynamic_lds = 0;
  std::vector<SourceParameter> parameters;  ///< Triton's scratch pointers follow these.
};

struct LoadedKernel {
  Program program;
  LaunchHints hints;
};

/// Loads HIP, LLVM IR, assembly, a code object, a bundle, a library or a Triton cache folder. Throws InputError.
LoadedKernel load_kernel(const std::filesystem::path& path, const LoadOptions& options = {});

/// As load_kernel, for assembly in memory, with or without a descriptor. `name` stands for the file in messages.
Program load_assembly(std::string_view text, const std::string& name, const LoadOptions& options = {});

}  // namespace cdnasim
