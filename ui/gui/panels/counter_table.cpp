#include "ui/gui/panels/counter_table.h"

#include "ui/gui/logic/words.h"
#include "ui/gui/state/figures.h"
#include "ui/gui/widgets/data_table.h"

namespace cdnasim::gui {
namespace {

constexpr DataColumn kCounterColumns[] = {{"Counter", 0, Align::Left, "Under the name that AMD's profilers use"},
                                          {"Total", 116, Align::Right, "Of the launch, or of a trace's waves"},
                                          {"Per wave", 76, Align::Right},
                                          {"Baseline", 116, Align::Right},
                                          {"Change", 68, Align::Right}};

DataCell count_cell(std::optional<std::int64_t> count, Color color) {
  return count ? DataCell{with_commas(*count), color, *count} : DataCell{"unknown", kFaint};
}

}  // namespace

void draw_counters(const Run& run, const Run* baseline) {
  const auto cells = [&](std::size_t row) {
    const std::string& name = std::next(run.result.counters.begin(), static_cast<std::ptrdiff_t>(row))->first;
    const auto count = known_counter(run, name);
    std::vector<DataCell> made{{.text = name, .font = Font::SmallMono},
                               count_cell(count, kText),
                               count ? number_cell(run.per_wave(*count), kDim) : DataCell{}};
    if (baseline == nullptr) return made;
    const auto before = known_counter(*baseline, name);
    made.push_back(count_cell(before, kDim));
    DataCell& change = made.emplace_back();
    if (!before || !count) return made;
    change = {change_text(*before, *count), before == count ? kFaint : kAccent};
    if (before != 0) change.number = share(*count, *before) - 1;
    return made;
  };
  draw_table(
      {.name = "Counters",
       .columns = std::span(kCounterColumns).first(baseline != nullptr ? 5 : 3),
       .rows = run.result.counters.size(),
       .cells = cells,
       .decorate = [](std::size_t, const Box& line) { fill({line.x, line.bottom() - 1, line.width, 1}, kRaised); },
       .version = run.id + (baseline != nullptr ? baseline->id << 32 : 0)});
}

}  // namespace cdnasim::gui
