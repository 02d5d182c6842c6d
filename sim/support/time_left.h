#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>

#include <fmt/core.h>

namespace cdnasim {

/// Estimates how long a run still takes, from the pace of its progress.
class TimeLeft {
 public:
  /// `done` is the share that is behind it at `now`, in seconds. A share that falls starts another run.
  std::optional<double> after(double done, double now) {
    if (done <= 0 || done < last_done_ || last_done_ <= 0) {
      first_done_ = done;
      first_time_ = now;
    }
    last_done_ = done;
    if (done <= first_done_ || now - first_time_ < kLeastSeconds) return std::nullopt;
    return (now - first_time_) / (done - first_done_) * (1 - done);
  }

 private:
  static constexpr double kLeastSeconds = 0.5;  // A pace that is taken over less jumps about.

  double first_done_ = 0, first_time_ = 0, last_done_ = 0;
};

inline std::string time_left_text(double seconds) {
  if (seconds < 90) return fmt::format("{:.0f} s left", std::max(std::ceil(seconds), 1.0));
  return fmt::format("{:.0f} min left", seconds / 60);
}

}  // namespace cdnasim
