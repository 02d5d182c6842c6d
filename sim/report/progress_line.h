#pragma once

#include <string_view>

#include "sim/isa/progress.h"
#include "sim/support/time_left.h"

namespace cdnasim {

bool is_terminal(int descriptor);

/// On a terminal's standard error, a line that appears after a second. It leaves the cursor where it was, so what a
/// profiled program has printed stays.
class ProgressLine {
 public:
  ProgressLine();
  ~ProgressLine() { erase(); }
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;

  void show(std::string_view text);
  void show(const Progress& progress, std::string_view prefix = {});
  void erase();

 private:
  double next_update_;
  bool shown_ = false;
  TimeLeft time_left_;
};

}  // namespace cdnasim
