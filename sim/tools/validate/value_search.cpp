#include "sim/tools/validate/value_search.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace cdnasim::validation {
namespace {

constexpr double kSearchRange = 8;
constexpr int kMostSteps = 16;

/// Readings this close are the same, and a value that moves one by less than the second does not show in it.
constexpr double kSameReading = 0.0005, kLeastEffect = 0.004;

/// As a share of the value.
constexpr double kPrecision = 0.002;

}  // namespace

ValueSearch::ValueSearch(double configured, Range allowed, double measured)
    : configured_(configured), measured_(measured), range_(allowed), value_(configured) {
  range_.least =
      std::max(allowed.least, allowed.whole ? std::floor(configured / kSearchRange) : configured / kSearchRange);
  range_.most = std::min(allowed.most, (configured > 0 ? configured : 1) * kSearchRange);
}

/// To three digits, or four where the first is small.
double ValueSearch::rounded(double value) const {
  double unit = value > 0 ? std::pow(10, std::floor(std::log10(value / 300))) : 1;
  if (range_.whole) unit = std::max(unit, 1.0);
  return std::clamp(std::round(value / unit) * unit, range_.least, range_.most);
}

double ValueSearch::next_to(double value, double direction) const {
  return rounded(value + std::copysign(std::max(value * kPrecision, range_.whole ? 1.0 : 0.0), direction));
}

/// Of values that explain the reading equally well, the one that changes least.
double ValueSearch::closest() const {
  const auto rank = [&](const auto& known) {
    return std::pair(std::round(std::fabs(known.second) / kSameReading * 10), std::fabs(known.first - configured_));
  };
  return std::ranges::min_element(misses_, {}, rank)->first;
}

void ValueSearch::find_slope(const MissAt& miss_at) {
  for (const double factor : {1.25, 0.8, 2.0, 0.5, kSearchRange, 1 / kSearchRange}) {
    double other = rounded((value_ > 0 ? value_ : 1) * factor);
    if (other == value_) other = next_to(value_, factor - 1);
    const double effect = miss_at(other) - miss_at(value_);
    if (std::fabs(effect) < kLeastEffect) continue;
    slope_ = effect / (other - value_);
    return;
  }
}

/// Tries one more value, or returns false if none would help.
bool ValueSearch::step(const MissAt& miss_at) {
  const double best = closest(), miss = misses_.at(best), direction = -miss * slope_;
  if (std::fabs(miss) <= kSameReading || std::fabs(miss / slope_) <= kPrecision * best) return false;
  // `near` is the last value on this side of the measured reading, and `far` the first beyond it, if there is one.
  auto near = misses_.find(best), far = misses_.end();
  while (direction > 0 ? std::next(near) != misses_.end() : near != misses_.begin()) {
    const auto following = direction > 0 ? std::next(near) : std::prev(near);
    if (following->second * miss < 0) {
      far = following;
      break;
    }
    near = following;
  }
  const auto [from, from_miss] = *near;
  double to = std::clamp(from - from_miss / slope_, from / 2, 2 * from + 1);
  if (far != misses_.end()) to = std::lerp(from, far->first, from_miss / (from_miss - far->second));
  to = rounded(to);
  if (to == from) to = next_to(from, direction);
  if (far != misses_.end() && to == far->first) to = next_to(to, -direction);
  const bool inside = far == misses_.end() || (to - from) * (far->first - to) > 0;
  if (misses_.contains(to) || !inside) return false;
  const double effect = miss_at(to) - from_miss;
  if (effect * (to - from) * slope_ > 0 && std::fabs(effect) >= kLeastEffect) {
    slope_ = effect / (to - from);
  } else if (far == misses_.end() && std::fabs(miss_at(to)) > kLeastEffect) {
    slope_ /= 3;  // The reading is flat here, so the next step is longer.
  }
  return true;
}

/// Several whole numbers may give one reading. The configured one is then kept, or else the slowest is taken, which is
/// the one that fills its last issue slot.
void ValueSearch::choose_on_step(const MissAt& miss_at) {
  constexpr double kFinest = 1000;
  if (!range_.whole || value_ > kFinest || value_ == configured_) return;
  const double miss = miss_at(value_);
  for (int step = 0; step < 2 * kMostSteps && value_ != configured_; ++step) {
    const double slower = rounded(value_ + std::copysign(1.0, slope_));
    if (slower == value_ || miss_at(slower) != miss) break;
    value_ = slower;
  }
}

void ValueSearch::run(const std::function<double(double)>& reading_at) {
  misses_.clear();
  const MissAt miss_at = [&](double value) {
    if (!misses_.contains(value))
      misses_[value] = (reading_at(value) - measured_) / std::max(std::fabs(measured_), 1e-9);
    return misses_[value];
  };
  // Nothing is gained if the reading is right, or is what the last run ended with.
  const bool settled = std::fabs(miss_at(value_)) <= kSameReading ||
                       (std::exchange(has_run_, true) && std::fabs(miss_at(value_) - miss_) <= kSameReading);
  if (!settled && slope_ == 0) find_slope(miss_at);
  if (!settled && slope_ != 0) {
    for (int steps = 0; steps < kMostSteps && step(miss_at);) ++steps;
    value_ = closest();
    choose_on_step(miss_at);
  }
  miss_ = miss_at(value_);
}

}  // namespace cdnasim::validation
