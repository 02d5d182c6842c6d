#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "sim/analysis/totals.h"
#include "sim/analysis/wording.h"
#include "sim/report/pictures/picture.h"

namespace cdnasim {
namespace {

using enum Picture::Tone;

double flop_rate(const Result& result) { return share(flop_count(result), result.time_us) * 1e6; }

double intensity(const Result& result, const LevelBytes& level) {
  return share(flop_count(result), level.read + level.written);
}

/// For this mix of types. The matrix units and the vector ALUs work side by side.
double peak_flop_rate(const Result& result) {
  std::array<double, 2> seconds{};
  for (const FlopCount& count : result.flops) seconds[count.matrix ? 1 : 0] += share(count.operations, count.peak);
  return share(flop_count(result), std::ranges::max(seconds));
}

/// Logarithmic, from `first` to `last` in pixels.
struct LogAxis {
  double first = 0, last = 0;
  double low = HUGE_VAL, high = 0;

  void include(double value, double margin) {
    if (value <= 0) return;
    low = std::min(low, value / margin);
    high = std::max(high, value * margin);
  }
  double at(double value) const { return std::lerp(first, last, std::log(value / low) / std::log(high / low)); }

  std::vector<double> decades() const {
    std::vector<double> values;
    for (auto power = static_cast<int>(std::ceil(std::log10(low))); power <= std::log10(high); ++power)
      values.push_back(std::pow(10.0, power));
    return values;
  }
};

void add_axes(Picture& picture, const LogAxis& x, const LogAxis& y) {
  for (const double value : x.decades()) {
    picture.strokes.push_back({{x.at(value), y.first}, {x.at(value), y.last}, {Grid}});
    picture.labels.push_back({{x.at(value), y.first + 10}, fmt::format("{:g}", value), {Dim}, Picture::Anchor::Middle});
  }
  for (const double value : y.decades()) {
    picture.strokes.push_back({{x.first, y.at(value)}, {x.last, y.at(value)}, {Grid}});
    picture.labels.push_back({{x.first - 5, y.at(value)}, with_prefix(value, "FLOP/s"), {Dim}, Picture::Anchor::End});
  }
  picture.labels.push_back({{(x.first + x.last) / 2, y.first + 26},
                            "FLOP for each byte moved at that level",
                            {Dim},
                            Picture::Anchor::Middle});
}

}  // namespace

Picture roofline(const Result& result, const Result* baseline, double width, double height) {
  const double rate = flop_rate(result), peak = peak_flop_rate(result);
  if (rate <= 0 || peak <= 0 || result.levels.empty()) return {};
  if (baseline != nullptr && (flop_rate(*baseline) <= 0 || baseline->levels.size() != result.levels.size()))
    baseline = nullptr;
  Picture picture{width, height};
  Picture::Point key{0, 8};
  for (int series = 0; const LevelBytes& level : result.levels)
    picture.add_key(key, std::string(level_name(level.level)), {Series, series++});
  if (baseline != nullptr) picture.add_key(key, "hollow: the baseline", {None});

  LogAxis x{84, width - 8}, y{height - 36, key.y + 14};
  y.include(peak, 2);
  for (const Result* shown : {&result, baseline}) {
    if (shown == nullptr) continue;
    y.include(flop_rate(*shown), 2);
    y.low = std::min(y.low, flop_rate(*shown) / 6);
    for (const LevelBytes& level : shown->levels) {
      x.include(intensity(*shown, level), 3);
      x.include(share(peak, level.peak), 3);
    }
  }
  if (x.high == 0) return {};
  add_axes(picture, x, y);
  picture.labels.push_back(
      {{x.last - 4, y.at(peak) - 9}, "peak " + with_prefix(peak, "FLOP/s"), {Text}, Picture::Anchor::End});
  for (int series = 0; series < std::ssize(result.levels); ++series) {
    const LevelBytes& level = result.levels[series];
    if (level.peak <= 0) continue;
    const double start = std::max(x.low, y.low / level.peak);
    const Picture::Point ridge{x.at(peak / level.peak), y.at(peak)};
    picture.strokes.push_back({{x.at(start), y.at(start * level.peak)}, ridge, {Series, series}, 1.5});
    picture.strokes.push_back({ridge, {x.last, ridge.y}, {Text}, 1.5});
    if (intensity(result, level) <= 0) continue;
    const Picture::Point point{x.at(intensity(result, level)), y.at(rate)};
    picture.dots.push_back({point, {Series, series}});
    picture.areas.push_back(
        {point.x - 7,
         point.y - 7,
         14,
         14,
         {None},
         fmt::format("{}: {:.3g} FLOP a byte, which allows {}", level_name(level.level), intensity(result, level),
                     with_prefix(intensity(result, level) * level.peak, "FLOP/s"))});
    if (baseline == nullptr || intensity(*baseline, baseline->levels[series]) <= 0) continue;
    const Picture::Point before{x.at(intensity(*baseline, baseline->levels[series])), y.at(flop_rate(*baseline))};
    picture.strokes.push_back({before, point, {Series, series, 0.4}});
    picture.dots.push_back({before, {Series, series}, true});
  }
  picture.labels.push_back(
      {{x.last - 4, y.at(rate) + 14}, "achieved " + with_prefix(rate, "FLOP/s"), {Text}, Picture::Anchor::End});
  return picture;
}

}  // namespace cdnasim
