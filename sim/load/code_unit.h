// Every kind of input comes down to one or more code objects, each with what is known about it.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "sim/bundle/shared_bytes.h"
#include "sim/load/isolation/tasks.h"
#include "sim/load/load.h"
#include "sim/load/object/code_object.h"

namespace cdnasim::load {

struct AssemblyInput {
  std::string text;
  Assembled assembled;
};

struct CodeUnit {
  SharedBytes bytes;  ///< What `object` points into.
  std::shared_ptr<const CodeObject> object;
  std::shared_ptr<const AssemblyInput> assembly;  ///< Null unless the input was assembly.
  Target target = kDefaultTarget;
  std::vector<std::string> assumptions;

  // From a Triton cache folder.
  LaunchHints hints;
  std::string variant;
  std::filesystem::path assembly_beside;  ///< Slower to list than the code object, but it has the user's line numbers.
};

using UnitVisitor = std::function<void(const CodeUnit&)>;

/// Visits the code in a file or a folder that suits the options' target. Throws InputError, also if none suits.
void for_each_unit(const std::filesystem::path& path, const LoadOptions& options, const UnitVisitor& visit);

/// The same for a code object or a bundle in memory. `name` stands for the file in messages.
void for_each_unit(const SharedBytes& bytes, const std::string& name, const LoadOptions& options,
                   const UnitVisitor& visit);

CodeUnit assembly_unit(std::string_view text, const std::string& file, const LoadOptions& options);

enum class Detail : std::uint8_t {
  CodeOnly,  ///< Without source lines, data or a listing.
  Everything,
};

Program build_program(const CodeUnit& unit, const ObjectKernel& kernel, Detail detail);

}  // namespace cdnasim::load
