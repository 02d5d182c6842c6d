// Triton's cache: for each compiled variant, NAME.hsaco, NAME.amdgcn, NAME.json and NAME.ttir in a folder of its own.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sim/load/load.h"

namespace cdnasim::load {

struct TritonVariant {
  std::filesystem::path code;      ///< The code object, or else the assembly.
  std::filesystem::path assembly;  ///< Empty unless there are both.
  std::string label;               ///< Tells it from the folder's other variants.
};

/// In `folder` and the folders below it. Throws InputError if there is none.
std::vector<TritonVariant> find_triton_variants(const std::filesystem::path& folder);

/// What Triton's files beside `code` say, if there are any. Throws InputError if they are damaged.
LaunchHints triton_hints(const std::filesystem::path& code);

}  // namespace cdnasim::load
