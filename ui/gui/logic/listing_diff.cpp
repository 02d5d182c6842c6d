#include "ui/gui/logic/listing_diff.h"

#include <algorithm>
#include <span>
#include <tuple>

namespace cdnasim::gui {

std::vector<LineMatch> listing_diff(const Program& a, const Program& b) {
  std::vector<std::tuple<std::int64_t, std::size_t>> places;  // In B, and in the matches.
  const std::vector<LineMatch> matches = match_lines(a, b);
  std::int64_t last_in_place = -1;
  for (const LineMatch& match : matches) {
    if (match.change == LineChange::Same || match.change == LineChange::Edited) last_in_place = match.b;
    places.emplace_back(match.b == kNoInstruction ? last_in_place : match.b, places.size());
  }
  std::ranges::sort(places);
  std::vector<LineMatch> rows;
  rows.reserve(places.size());
  for (const auto& [place, index] : places) {
    if (matches[index].change == LineChange::Edited)
      rows.push_back({matches[index].a, kNoInstruction, LineChange::Removed});
    rows.push_back(matches[index]);
  }
  return rows;
}

std::vector<LineMatch> changes_only(const std::vector<LineMatch>& rows, int context) {
  std::vector<LineMatch> kept;
  for (std::int64_t row = 0; row < std::ssize(rows); ++row) {
    const std::span near(rows.begin() + std::max<std::int64_t>(row - context, 0),
                         rows.begin() + std::min<std::int64_t>(row + context + 1, std::ssize(rows)));
    if (std::ranges::count(near, LineChange::Same, &LineMatch::change) < std::ssize(near)) kept.push_back(rows[row]);
  }
  return kept;
}

}  // namespace cdnasim::gui
