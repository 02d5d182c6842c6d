#include "ui/gui/panels/counter_table.h"

#include "ui/gui/logic/words.h"
#include "ui/gui/widgets/data_table.h"

namespace cdnasim::gui {
namespace {

constexpr DataColumn kCounterColumns[] = {{"Counter", 0, Align::Left, "Under the name that AMD's profilers use"},
                                          {"Launch", 116, Align::Right, "Summed over the device"},
                                          {"Per wave", 76, Align::Right},
                                          {"Baseline", 116, Align::Right},
                                          {"Change", 68, Align::Right}};

}  // namespace

void draw_counters(const Run& run, const Run* baseline) {
  const std::vector<std::pair<std::string, std::int64_t>> counters(run.result.counters.begin(),
                                                                   run.result.counters.end());
  const auto cells = [&](std::size_t row) {
    const auto& [name, count] = counters[row];
    std::vector<DataCell> made{{.text = name, .font = Font::SmallMono},
                               {with_commas(count), kText, count},
                               number_cell(run.per_wave(count), kDim)};
    if (baseline == nullptr) return made;
    made.resize(std::size(kCounterColumns));
    const auto before = baseline->result.counters.find(name);
    if (before == baseline->result.counters.end()) return made;
    made[3] = {with_commas(before->second), kDim, before->second};
    made[4] = {change_text(before->second, count), before->second == count ? kFaint : kAccent};
    if (before->second != 0) made[4].number = share(count, before->second) - 1;
    return made;
  };
  draw_table(
      {.name = "Counters",
       .columns = std::span(kCounterColumns).first(baseline != nullptr ? 5 : 3),
       .rows = counters.size(),
       .cells = cells,
       .decorate = [](std::size_t, const Box& line) { fill({line.x, line.bottom() - 1, line.width, 1}, kRaised); },
       .version = run.id + (baseline != nullptr ? baseline->id << 32 : 0)});
}

}  // namespace cdnasim::gui
