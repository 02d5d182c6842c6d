#include "sim/formats/thread_trace/duration_distribution.h"

#include <algorithm>
#include <utility>

namespace cdnasim::thread_trace {

DurationDistribution::DurationDistribution(std::vector<Sample> samples) {
  std::ranges::sort(samples, {}, [](const Sample& sample) { return std::pair(sample.cycles, !sample.known); });
  const auto first_known = std::ranges::find_if(samples, &Sample::known) - samples.begin();
  // From the longest down, each bounded sample hands its weight to all the shorter ones, in equal parts.
  double weight = 1.0 / static_cast<double>(samples.size());
  for (auto shorter = std::ssize(samples) - 1; shorter >= 0; --shorter) {
    const Sample& sample = samples[shorter];
    if (sample.known || shorter < first_known) {
      steps_.push_back({sample.known ? sample.cycles : sample.guess, weight});
    } else {
      weight += weight / static_cast<double>(shorter);
    }
  }
  std::ranges::sort(steps_, {}, [](const Step& step) { return std::pair(step.cycles, step.share); });
  for (double sum = 0; Step& step : steps_) step.share = sum += step.share;
}

std::uint32_t DurationDistribution::quantile(double share) const {
  return std::ranges::lower_bound(steps_.begin(), steps_.end() - 1, share, {}, &Step::share)->cycles;
}

double DurationDistribution::share_within(std::uint32_t cycles) const {
  const auto beyond = std::ranges::upper_bound(steps_, cycles, {}, &Step::cycles);
  return beyond == steps_.begin() ? 0 : std::prev(beyond)->share;
}

}  // namespace cdnasim::thread_trace
