// A kernel's arguments as a user has to fill them in.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sim/isa/program.h"
#include "sim/launch/launch.h"
#include "sim/load/load.h"

namespace cdnasim {

struct ArgumentGuide {
  std::uint32_t offset = 0;
  std::string name;  ///< May be empty.
  bool pointer = false;
  ElementType type = ElementType::U8;  ///< Of the value, or of what it points to.
  bool declared = false;               ///< The type is the source's, and no guess.
  bool used = true;
  bool random_data = false;  ///< A buffer that is read, and whose data reaches no address or branch.
  std::string use;           ///< What the code does with it: "read, written".

  /// Hand-written metadata often declares the gaps between arguments.
  bool padding() const;

  /// "f16*" or "i32".
  std::string type_name() const;

  /// A start for the user to correct, as --arg takes it and as it stands between a launch file's braces.
  std::string placeholder() const;

  /// The same with a mark in place of the count or value, so that a launch file is refused until it is filled in.
  std::string unfilled() const;
};

/// Without hidden arguments or Triton's unused scratch pointers. A struct, or a segment with no metadata, is split into
/// the fields that the code uses.
std::vector<ArgumentGuide> describe_arguments(const Program& program, const LaunchHints& hints);

/// A register that a snippet reads before writing, and that reaches an address or a branch.
struct RegisterGuide {
  std::string name;
  bool vector = false;
  std::string use;
};

std::vector<RegisterGuide> describe_registers(const Program& snippet);

}  // namespace cdnasim
