#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "model/machine/basics.h"

namespace cdnasim::load {

struct CompiledHip {
  std::string object;  ///< Linked, with line tables.
  std::string note;    ///< Which compiler made it.
};

/// Compiles the device code of a HIP file, or finds it in the cache. Throws InputError with the compiler's messages.
CompiledHip compile_hip(const std::filesystem::path& source, Target target,
                        const std::map<std::string, std::string>& defines);

}  // namespace cdnasim::load
