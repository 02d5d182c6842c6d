// The compiler that turns HIP into code objects on this machine.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "model/machine/basics.h"

namespace cdnasim::load {

struct HipToolchain {
  std::filesystem::path compiler;
  std::string description;               ///< For people.
  std::string identity;                  ///< Changes whenever the code that it makes might.
  std::filesystem::path rocm;            ///< Empty for Debian's packages.
  std::filesystem::path debian_bitcode;  ///< Empty for ROCm.

  /// The flags that find its headers and device libraries. May put files into `scratch`. Throws InputError.
  std::vector<std::string> library_flags(Target target, const std::filesystem::path& scratch) const;
};

/// The user's ROCm if there is one, else Debian's clang 22. Throws InputError that names `source` and says what to
/// install.
HipToolchain find_hip_toolchain(const std::string& source);

}  // namespace cdnasim::load
