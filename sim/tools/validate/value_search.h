// Finds the value at which a reading, which takes a simulation each time, is the measured one.
#pragma once

#include <functional>
#include <map>

namespace cdnasim::validation {

/// The reading must move one way with the value, but may do so in steps, with a little noise, or only over part of the
/// range. A search can be repeated after other values have changed, and then goes on from where it ended.
class ValueSearch {
 public:
  struct Range {
    double least = 0, most = 0;
    bool whole = false;
  };

  /// Looks within a factor of 8 of `configured`, as far as `allowed` permits.
  ValueSearch(double configured, Range allowed, double measured);

  void run(const std::function<double(double value)>& reading_at);

  double value() const { return value_; }

  /// The reading there, less the measured one, as a share of that.
  double miss() const { return miss_; }

 private:
  using MissAt = std::function<double(double)>;

  double rounded(double value) const;
  double next_to(double value, double direction) const;
  double closest() const;
  void find_slope(const MissAt& miss_at);
  bool step(const MissAt& miss_at);
  void choose_on_step(const MissAt& miss_at);

  double configured_, measured_;
  Range range_;
  double value_;
  double miss_ = 0;
  double slope_ = 0;  ///< Of the miss against the value; 0 until it is known.
  bool has_run_ = false;
  std::map<double, double> misses_;  ///< By value, in the current run.
};

}  // namespace cdnasim::validation
