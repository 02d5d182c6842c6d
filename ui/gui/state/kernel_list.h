// The kernels of a code file, and a first guess at how one is launched.
#pragma once

#include <string>
#include <vector>

#include "sim/run/run.h"

namespace cdnasim::gui {

struct KernelChoice {
  std::string name;  ///< With its target, and its variant if it has one.
  std::string selector;
  Target target = kDefaultTarget;
};

struct LaunchGuess {
  bool snippet = false;
  Dimensions block{};
  int dynamic_lds = 0;

  /// As --arg and --register take them, each with a # comment on what the code does with it.
  std::vector<std::string> arguments, registers;
};

/// Both read the request's input, and throw InputError.
std::vector<KernelChoice> list_kernels(const Request& request);
LaunchGuess guess_launch(const Request& request, const KernelChoice& kernel);

}  // namespace cdnasim::gui
