#include <algorithm>
#include <cmath>
#include <optional>

#include <fmt/core.h>

#include "sim/analysis/wording.h"
#include "sim/report/pictures/picture.h"
#include "sim/support/text.h"

namespace cdnasim {
namespace {

using enum Picture::Tone;

constexpr double kNamesWidth = 92, kContentsShare = 0.6;

/// From one sample to the next.
struct Stretch {
  double from = 0, to = 0;  ///< As shares of the time on show.
  const L2State* end = nullptr;
  std::vector<HitCounts> channels;
  HitCounts all;
  Cycle last_cycle = 0;
};

std::vector<Stretch> stretches_of(const Result& result, std::size_t xcd, Cycle shown) {
  std::vector<Stretch> stretches;
  for (std::size_t index = 1; index < result.l2_history.size() && xcd < result.l2_history[index].xcds.size(); ++index) {
    const L2Sample &before = result.l2_history[index - 1], &after = result.l2_history[index];
    Stretch& stretch = stretches.emplace_back(Stretch{share(before.cycle, shown),
                                                      share(after.cycle, shown),
                                                      &after.xcds[xcd],
                                                      after.xcds[xcd].channels,
                                                      {},
                                                      after.cycle});
    for (std::size_t channel = 0; HitCounts& counts : stretch.channels) {
      const HitCounts& earlier = before.xcds[xcd].channels[channel++];
      counts = {counts.hits - earlier.hits, counts.misses - earlier.misses};
      stretch.all += counts;
    }
  }
  return stretches;
}

Picture::Paint paint_of_buffer(int buffer) {
  return buffer == kNoBuffer ? Picture::Paint{Dim, 0, 0.5} : Picture::Paint{Series, buffer, 0.75};
}
std::string name_of_buffer(const Result& result, int buffer) {
  return buffer == kNoBuffer ? "code and the rest" : result.buffers[buffer].name;
}

/// On whole pixels, so that neighbours leave no seam.
Picture::Area column_of(const Picture::Area& band, const Stretch& stretch) {
  const double left = std::round(band.x + stretch.from * band.width);
  return {left, band.y, std::round(band.x + stretch.to * band.width) - left, band.height, {None}};
}

void add_contents(Picture& picture, const Result& result, const Picture::Area& band, const Stretch& stretch) {
  Picture::Area column = column_of(band, stretch);
  column.hint = fmt::format("Up to cycle {}: {} of {} hit", with_commas(stretch.last_cycle),
                            percent(stretch.all.hit_rate()), counted(stretch.all.requests(), "request"));
  double bottom = band.y + band.height;
  for (const auto& [buffer, lines] : stretch.end->lines) {
    const double height = band.height * share(lines, result.l2_lines);
    bottom -= height;
    if (height >= 0.1) picture.areas.push_back({column.x, bottom, column.width, height, paint_of_buffer(buffer)});
    column.hint += fmt::format("\n{}: {}", name_of_buffer(result, buffer), byte_size(lines * kLineBytes));
  }
  picture.areas.push_back(std::move(column));
}

void add_hit_rate(Picture& picture, const Picture::Area& band, const std::vector<Stretch>& stretches,
                  Picture::Paint paint, double width) {
  std::optional<Picture::Point> last;
  for (const Stretch& stretch : stretches) {
    if (stretch.all.requests() == 0) continue;
    const Picture::Point point{band.x + band.width * (stretch.from + stretch.to) / 2,
                               band.y + band.height * (1 - stretch.all.hit_rate())};
    if (last) picture.strokes.push_back({*last, point, paint, width});
    last = point;
  }
}

double load_of(const Stretch& stretch, const HitCounts& channel) {
  return share(channel.requests(), stretch.to - stretch.from);
}

void add_channels(Picture& picture, const Picture::Area& band, const std::vector<Stretch>& stretches, double busiest) {
  constexpr double kShades = 12;
  const std::size_t channels = stretches.empty() ? 0 : stretches.front().channels.size();
  const double height = share(band.height, channels);
  for (std::size_t channel = 0; channel < channels; ++channel) {
    double last = 0;
    for (const Stretch& stretch : stretches) {
      const double shade = std::ceil(kShades * share(load_of(stretch, stretch.channels[channel]), busiest)) / kShades;
      const Picture::Area column = column_of(band, stretch);
      if (shade > 0 && shade == last) picture.areas.back().width += column.width;
      if (shade > 0 && shade != last)
        picture.areas.push_back(
            {column.x, band.y + height * static_cast<double>(channel), column.width, height, {Accent, 0, shade}});
      last = shade;
    }
  }
}

}  // namespace

Picture l2_over_time(const Result& result, const Result* baseline, double width, double height) {
  if (result.l2_history.size() < 2) return {};
  if (baseline != nullptr && baseline->l2_history.size() < 2) baseline = nullptr;
  Picture picture{width, height};
  Picture::Point key{0, 8};
  std::map<int, std::int64_t> held;
  for (const L2Sample& sample : result.l2_history) {
    for (const L2State& state : sample.xcds) held.insert(state.lines.begin(), state.lines.end());
  }
  for (const auto& [buffer, lines] : held)
    picture.add_key(key, name_of_buffer(result, buffer), paint_of_buffer(buffer));
  picture.add_key(key, "line: hit rate", {Text});
  if (baseline != nullptr) picture.add_key(key, "faint line: the baseline's", {Text, 0, 0.4});

  const Cycle shown = std::max(result.cycles, baseline != nullptr ? baseline->cycles : 0);
  const std::size_t xcds = result.l2_history.front().xcds.size();
  std::vector<std::vector<Stretch>> stretches;
  double busiest = 0;
  for (std::size_t xcd = 0; xcd < xcds; ++xcd) {
    for (const Stretch& stretch : stretches.emplace_back(stretches_of(result, xcd, shown))) {
      for (const HitCounts& channel : stretch.channels) busiest = std::max(busiest, load_of(stretch, channel));
    }
  }
  const double top = key.y + 30, step = std::floor(share(height - top - 16, xcds));
  Picture::Area contents{kNamesWidth, top, std::round((width - kNamesWidth) * kContentsShare), step - 5, {Panel}};
  Picture::Area channels{
      contents.x + contents.width + 12, top, width - contents.x - contents.width - 12, step - 5, {Panel}};
  picture.labels.push_back({{contents.x, top - 10},
                            fmt::format("What each L2 holds, of {}", byte_size(result.l2_lines * kLineBytes)),
                            {Text}});
  picture.labels.push_back({{channels.x, top - 10}, "Each slice's traffic", {Text}});
  for (std::size_t xcd = 0; xcd < xcds; ++xcd, contents.y += step, channels.y += step) {
    picture.areas.insert(picture.areas.end(), {contents, channels});
    const double middle = contents.y + contents.height / 2;
    picture.labels.push_back({{0, middle - 7}, fmt::format("XCD {}", xcd), {Text}});
    if (xcd < result.xcd_stats.size())
      picture.labels.push_back({{0, middle + 7}, percent(result.xcd_stats[xcd].l2.hit_rate()) + " hit"});
    for (const Stretch& stretch : stretches[xcd]) add_contents(picture, result, contents, stretch);
    if (baseline != nullptr) add_hit_rate(picture, contents, stretches_of(*baseline, xcd, shown), {Text, 0, 0.4}, 1);
    add_hit_rate(picture, contents, stretches[xcd], {Text}, 1.5);
    add_channels(picture, channels, stretches[xcd], busiest);
  }
  for (const Picture::Area& band : {contents, channels}) {
    picture.labels.push_back({{band.x, band.y + 4}, "0"});
    picture.labels.push_back({{band.x + band.width, band.y + 4}, counted(shown, "cycle"), {Dim}, Picture::Anchor::End});
  }
  return picture;
}

}  // namespace cdnasim
