#include "sim/sampling/pace_book.h"

#include <cmath>

namespace cdnasim {
namespace {

constexpr std::size_t kMostPaces = 24;

// What is left of the older intervals' weight when one is added. A pace forgets soon, since it drifts with the clock.
constexpr double kPaceMemory = 0.7;
constexpr double kOverallMemory = 0.9;

}  // namespace

PaceBook::PaceBook(const LaunchContext& launch, const Interval& so_far) : launch_(&launch), overall_(launch, so_far) {}

PaceBook::Match PaceBook::nearest(const Interval& work) const {
  Match best{.distance = HUGE_VAL};
  for (auto pace = paces_.rbegin(); pace != paces_.rend() && best.distance > 1; ++pace) {
    if (const double distance = pace->distance(work); distance < best.distance) best = {&*pace, distance};
  }
  return best;
}

double PaceBook::lost_hits(const Interval& work) const {
  double most = 0;
  for (const Pace& pace : paces_) {
    if (const double lost = pace.extra_misses(work)[Interval::L2]; lost > most && pace.has_mix_of(work)) most = lost;
  }
  return most;
}

const Pace& PaceBook::add(const Interval& timed) {
  overall_ = Pace(*launch_, overall_.timed() * kOverallMemory + timed);
  const Match match = nearest(timed);
  const bool known = match.distance <= 1;
  Pace latest(*launch_, known ? match.pace->timed() * kPaceMemory + timed : timed);
  if (known || paces_.size() == kMostPaces) paces_.erase(paces_.begin() + (known ? match.pace - paces_.data() : 0));
  paces_.push_back(std::move(latest));
  for (Pace& pace : paces_) pace.fill_in(overall_);
  return paces_.back();
}

}  // namespace cdnasim
