#pragma once

#include <algorithm>
#include <cmath>

#include "model/machine/basics.h"

namespace cdnasim::gui {

/// The cycles that a time axis shows.
struct TimeRange {
  static constexpr double kNarrowest = 16;

  double begin = 0;
  double end = 0;

  double length() const { return end - begin; }
  double at(double fraction) const { return begin + fraction * length(); }
  double fraction_of(double cycle) const { return (cycle - begin) / length(); }
  bool contains(double cycle) const { return cycle >= begin && cycle <= end; }

  /// The cycle `anchor` stays in its place. A factor below 1 zooms in.
  TimeRange zoomed(double anchor, double factor) const {
    factor = std::max(factor, kNarrowest / length());
    return {anchor - (anchor - begin) * factor, anchor + (end - anchor) * factor};
  }

  TimeRange moved(double cycles) const { return {begin + cycles, end + cycles}; }
  TimeRange joined(const TimeRange& other) const { return {std::min(begin, other.begin), std::max(end, other.end)}; }
  TimeRange showing(double cycle) const { return contains(cycle) ? *this : moved(cycle - at(0.5)); }

  /// Moved, and if need be narrowed, to lie inside `whole`. An empty range becomes `whole`.
  TimeRange within(const TimeRange& whole) const {
    if (length() <= 0 || length() >= whole.length()) return whole;
    return moved(std::max(whole.begin - begin, 0.0) + std::min(whole.end - end, 0.0));
  }

  friend bool operator==(const TimeRange&, const TimeRange&) = default;
};

/// 1, 2 or 5 times a power of ten: the smallest that is at least `least`.
inline double round_step(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (power * factor >= least) return power * factor;
  }
  return power * 10;
}

}  // namespace cdnasim::gui
