#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "sim/tools/schedule/rules.h"

namespace cdnasim::schedule {
namespace {

std::string list_numbers(const std::set<int>& numbers, bool as_ranges) {
  std::vector<std::string> parts;
  for (auto at = numbers.begin(); at != numbers.end(); ++at) {
    const int first = *at;
    while (as_ranges && numbers.contains(*at + 1)) ++at;
    parts.push_back(*at == first ? std::to_string(first) : fmt::format("{}-{}", first, *at));
  }
  std::string last = parts.back();
  parts.pop_back();
  return parts.empty() ? last : fmt::format("{} and {}", fmt::join(parts, ", "), last);
}

}  // namespace

std::string list_positions(const Schedule& schedule, const std::vector<SchedulePosition>& positions) {
  const Step first = positions.front().step;
  const bool mfmas = first.stream == Stream::Mfma;
  std::vector<std::set<int>> indices(schedule.code_paths);
  for (const SchedulePosition& position : positions) indices[position.path].insert(position.step.index);
  const bool everywhere = std::ranges::count(indices, indices.front()) == schedule.code_paths;

  std::vector<std::string> parts;
  for (int path = 0; path < (everywhere ? 1 : schedule.code_paths); ++path) {
    if (indices[path].empty()) continue;
    parts.push_back(fmt::format("{}{}{}", mfmas ? "" : "at ", list_numbers(indices[path], mfmas),
                                everywhere ? "" : fmt::format(" on path {}", path)));
  }
  const bool one_entry =
      std::ranges::all_of(positions, [&](SchedulePosition position) { return position.step.entry == first.entry; });
  std::string name(schedule.name_of(first.stream));
  if (mfmas != one_entry) name += mfmas ? "s" : fmt::format("[{}]", first.entry);
  return fmt::format("{} {}", name, fmt::join(parts, ", and "));
}

void add_position(std::vector<SchedulePosition>& positions, SchedulePosition position) {
  if (std::ranges::count(positions, position) == 0) positions.push_back(position);
}

ScheduleFinding with_lines(const Schedule& schedule, ScheduleFinding finding) {
  for (const auto* positions : {&finding.positions, &finding.others}) {
    for (const SchedulePosition& position : *positions) {
      const StreamPlan* plan = schedule.find(position.step.stream);
      if (plan == nullptr) continue;
      const int line = plan->stream == Stream::Sync ? schedule.sync[position.step.entry].line : plan->line;
      if (line > 0 && std::ranges::count(finding.lines, line) == 0) finding.lines.push_back(line);
    }
  }
  return finding;
}

}  // namespace cdnasim::schedule
