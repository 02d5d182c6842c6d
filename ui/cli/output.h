// What every command prints through.
#pragma once

#include <string>
#include <string_view>

#include <nlohmann/json_fwd.hpp>

#include "sim/engine/engine.h"
#include "sim/support/time_left.h"

namespace cdnasim::ui {

using Json = nlohmann::ordered_json;

/// Prints `object` to standard output with "schema" first. Bytes that are not UTF-8 are replaced.
void print_json(const Json& object);

/// {kind, severity, lines, message, fix} for each.
Json findings_json(const Program& program, const std::vector<Finding>& findings);

/// Bold on a terminal, and unchanged elsewhere.
std::string heading(std::string_view text);

/// Breaks `text` between words into lines of at most 100 columns. The first starts with `prefix`, and the others with
/// as many spaces. Ends with a newline.
std::string wrapped(std::string_view prefix, std::string_view text);

/// Writes to standard output.
void print(std::string_view text);

/// A line on standard error that appears after a second on a terminal, and is erased with the object.
class ProgressLine {
 public:
  ProgressLine();
  ~ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;

  void show(std::string_view text);

  /// Empty unless there is a terminal to show it on.
  ProgressCallback callback();

 private:
  double next_update_;
  bool shown_ = false;
  TimeLeft time_left_;
};

}  // namespace cdnasim::ui
