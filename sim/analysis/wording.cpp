#include "sim/analysis/wording.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <vector>

#include <fmt/format.h>

#include "sim/support/text.h"

namespace cdnasim {

std::vector<int> lanes_of(LaneMask lanes) {
  std::vector<int> members;
  for (int lane = 0; lane < kLanes; ++lane) {
    if ((lanes >> lane & 1) != 0) members.push_back(lane);
  }
  return members;
}

std::string lane_list(LaneMask lanes) {
  const std::vector<int> members = lanes_of(lanes);
  if (members.size() > 4) {
    const int step = members[1] - members[0];
    const bool even = std::ranges::adjacent_find(members, [&](int a, int b) { return b - a != step; }) == members.end();
    if (even && step > 1) return fmt::format("{}, {}, ... {}", members[0], members[1], members.back());
  }
  std::vector<std::string> runs;
  for (auto first = members.begin(); first != members.end();) {
    auto last = std::adjacent_find(first, members.end(), [](int a, int b) { return b != a + 1; });
    if (last == members.end()) --last;
    runs.push_back(first == last ? fmt::format("{}", *first) : fmt::format("{}-{}", *first, *last));
    first = last + 1;
  }
  return fmt::format("{}", fmt::join(runs, ", "));
}

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

std::string percent(double fraction) {
  const double rounded = std::round(100 * fraction);
  if (rounded == 0 && fraction > 0) return "<1%";
  if (rounded == 100 && fraction < 1) return ">99%";
  return fmt::format("{:.0f}%", rounded);
}

std::string fine_percent(double fraction) {
  const double value = 100 * fraction;
  if (value > 0 && value < 0.005) return "<0.01%";
  return fmt::format("{:.{}f}%", value, value >= 9.95 || value == 0 ? 0 : value >= 0.095 ? 1 : 2);
}

std::string microseconds(double time_us) {
  if (time_us >= 99.95) return with_commas(std::llround(time_us)) + " us";
  return fmt::format("{:.{}f} us", time_us, time_us >= 9.995 ? 1 : time_us >= 0.0995 ? 2 : 3);
}

std::string byte_size(std::int64_t bytes) {
  constexpr std::array kByteUnits{"B", "KiB", "MiB", "GiB", "TiB"};
  auto size = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; size >= 1024 && unit + 1 < kByteUnits.size(); ++unit) size /= 1024;
  return fmt::format(
      "{} {}",
      std::round(size * 10) / 10 == std::round(size) ? fmt::format("{:.0f}", size) : fmt::format("{:.1f}", size),
      kByteUnits[unit]);
}

std::string with_prefix(double value, std::string_view unit) {
  constexpr std::array kPrefixes{"", "k", "M", "G", "T", "P"};
  std::size_t power = 0;
  for (; value >= 999.5 && power + 1 < kPrefixes.size(); ++power) value /= 1000;
  return fmt::format("{:.3g} {}{}", value, kPrefixes[power], unit);
}

std::string_view level_name(std::string_view level) {
  static const std::map<std::string_view, std::string_view> kNames{
      {"lds", "LDS"}, {"l1", "L1"},       {"l2", "L2"},       {"llc", "Infinity Cache"},
      {"hbm", "HBM"}, {"vgprs", "VGPRs"}, {"sgprs", "SGPRs"}, {"wave_slots", "wave slots"}};
  return kNames.contains(level) ? kNames.at(level) : level;
}

std::string limits_text(const std::vector<std::string>& limits) {
  std::vector<std::string> names(limits.size());
  std::ranges::transform(limits, names.begin(), level_name);
  return joined(names, " and ");
}

}  // namespace cdnasim
