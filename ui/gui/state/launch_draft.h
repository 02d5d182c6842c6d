// A launch as the editor holds it: what a launch file, the options and the code say, as text to change.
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

struct KernelList {
  std::vector<KernelChoice> kernels;
  std::size_t named = 0;  ///< The one that the request names, or else the first.
};

struct ArgumentDraft {
  std::string name, use;  ///< As the code has them.
  LaunchArgument given;   ///< With its type and its kind of fill as they are chosen.
  std::string amount;     ///< A scalar's value, or a buffer's count.
  std::string data;       ///< The constant or the file that fills a buffer.
};

struct LaunchDraft {
  Launch stated;  ///< By the launch file alone, if there is one.
  KernelChoice kernel;
  bool other_kernel = false;  ///< Than the request names.
  bool snippet = false;
  bool guessed = false;  ///< The arguments are guesses.
  std::string grid, block, dynamic_lds, trips;
  std::string registers;  ///< One on each line.
  std::vector<ArgumentDraft> arguments;

  /// Both throw InputError, which names the field. The request overrides only what differs from its launch file.
  Launch launch() const;
  Request applied_to(Request request) const;
};

/// Both read the request's input, and throw InputError.
KernelList list_kernels(const Request& request);
LaunchDraft draft_launch(const Request& request, const KernelList& list, std::size_t kernel);

/// A whole number in a field of a form. Throws InputError.
std::int64_t number_in(std::string_view field, std::string_view text, std::int64_t most);

}  // namespace cdnasim::gui
