#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "sim/analysis/totals.h"
#include "sim/analysis/wording.h"
#include "sim/report/pictures/picture.h"

namespace cdnasim {
namespace {

using enum Picture::Tone;

constexpr double kBoxHeight = 26;

std::string hits_text(const Result& result, const std::string& level) {
  const XcdStats all = summed_over_xcds(result);
  const std::map<std::string, HitCounts> reads{{"l1", all.l1_reads}, {"l2", all.l2_reads}, {"llc", result.llc_reads}};
  return reads.contains(level) && reads.at(level).requests() > 0 ? percent(reads.at(level).hit_rate()) : "";
}

std::string moved_text(const LevelBytes& level) {
  return fmt::format("{} read, {} written", byte_size(static_cast<std::int64_t>(level.read)),
                     byte_size(static_cast<std::int64_t>(level.written)));
}

void add_box(Picture& picture, double x, double y, double width, std::string text) {
  picture.areas.push_back({x, y, width, kBoxHeight, {Panel}});
  picture.labels.push_back({{x + width / 2, y + kBoxHeight / 2}, std::move(text), {Text}, Picture::Anchor::Middle});
}

/// Level `number`, in a box below the link to it, which is the thicker the fuller it is.
void add_level(Picture& picture, const Result& result, const Result* baseline, int number, Picture::Area place) {
  const LevelBytes& level = result.levels[number];
  const double rate = share(level.read + level.written, result.time_us) * 1e6,
               load = std::min(share(rate, level.peak), 1.0);
  const double link = place.x + 16, bottom = place.y + place.height - kBoxHeight;
  picture.strokes.push_back({{link, place.y}, {link, bottom}, {Grid}, 18});
  picture.strokes.push_back({{link, place.y}, {link, bottom}, {Series, number}, 1 + 17 * load});
  std::vector<Picture::Label> lines{{{}, moved_text(level), {Text}},
                                    {{}, fmt::format("{}, {} of peak", with_prefix(rate, "B/s"), percent(load))}};
  std::string name(level_name(level.level));
  if (const std::string hits = hits_text(result, level.level); !hits.empty())
    name += fmt::format(": {} of reads hit", hits);
  if (baseline != nullptr) {
    const std::string moved = moved_text(baseline->levels[number]), hits = hits_text(*baseline, level.level);
    lines.push_back({{}, moved == lines[0].text ? "the same bytes as before" : "was " + moved, {Accent}});
    if (!hits.empty() && hits != hits_text(result, level.level)) name += ", was " + hits;
  }
  double y = (place.y + bottom - Picture::kLineHeight * static_cast<double>(lines.size() - 1)) / 2;
  for (Picture::Label& line : lines) {
    line.at = {link + 16, std::exchange(y, y + Picture::kLineHeight)};
    picture.labels.push_back(std::move(line));
  }
  add_box(picture, place.x, bottom, place.width, std::move(name));
}

}  // namespace

Picture memory_chart(const Result& result, const Result* baseline, double width, double height) {
  if (result.levels.size() < 2) return {};
  if (baseline != nullptr && baseline->levels.size() != result.levels.size()) baseline = nullptr;
  Picture picture{width, height};
  add_box(picture, 0, 0, width, "Waves");
  // LDS stands beside the caches, which follow one another.
  const double step = (height - kBoxHeight) / static_cast<double>(result.levels.size() - 1), half = width / 2 - 4;
  add_level(picture, result, baseline, 0, {width - half, kBoxHeight, half, step});
  for (int number = 1; number < std::ssize(result.levels); ++number)
    add_level(picture, result, baseline, number,
              {0, kBoxHeight + step * (number - 1), number == 1 ? half : width, step});
  return picture;
}

}  // namespace cdnasim
