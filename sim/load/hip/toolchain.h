// The compiler that turns HIP into code objects on this machine.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace cdnasim::load {

struct HipToolchain {
  std::filesystem::path compiler;
  std::filesystem::path rocm;      ///< Has the headers and device libraries: the user's ROCm, or those that we ship.
  std::string description;         ///< For people.
  std::string identity;            ///< Changes whenever the code that it makes might.
  std::vector<std::string> flags;  ///< What compiling HIP with these headers needs.
};

/// The user's ROCm if there is one, else clang 22 with the headers that come with cdnasim. Throws InputError that names
/// `source` and says what to install.
HipToolchain find_hip_toolchain(const std::string& source);

}  // namespace cdnasim::load
