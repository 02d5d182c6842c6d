#include "ui/options/validation_options.h"

#include <cmath>

#include <fmt/core.h>

#include "sim/support/text.h"

namespace cdnasim::ui {
namespace {

void add_tolerance(const std::string& text, ValidationOptions& options) {
  const auto parts = split(text, '=');
  const auto fraction = parts.size() == 2 ? parse_real(trim(parts[1])) : std::nullopt;
  if (!fraction || !std::isfinite(*fraction) || *fraction < 0) {
    throw InputError(fmt::format("--tolerance: expected NAME=FRACTION, such as TCC_HIT=0.03, not '{}'", text));
  }
  options.tolerances[std::string(trim(parts[0]))] = *fraction;
}

}  // namespace

void add_validation_options(Command& command, ValidationOptions& options) {
  command.parsed(
      "--against", "PATH", [&](const std::string& text) { options.against = text; },
      "A file or folder of cdnasim-measure, rocprofv3 or rocprof-compute, or a thread-trace folder");
  command.parsed(
      "--dispatch", "ID",
      [&](const std::string& text) {
        options.dispatch = parse_integer(text);
        if (!options.dispatch) throw InputError(fmt::format("--dispatch: expected a number, not '{}'", text));
      },
      "The profiler's dispatch to compare with; by default all with the kernel's name and grid");
  command.parsed(
      "--tolerance", "NAME=FRACTION", [&](const std::string& text) { add_tolerance(text, options); },
      "The error allowed in one row, or in `outputs`; NAME may end in *");
  command.option("--ignore", "NAME", options.ignored, "Show a row without judging it; NAME may end in *");
}

}  // namespace cdnasim::ui
