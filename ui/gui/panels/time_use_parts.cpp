#include "ui/gui/panels/time_use_parts.h"

#include <fmt/core.h>

#include "sim/analysis/totals.h"
#include "ui/gui/panels/parts.h"
#include "ui/gui/widgets/data_table.h"

namespace cdnasim::gui {
namespace {

constexpr std::size_t kListedCauses = 3;

constexpr DataColumn kRangeColumns[] = {{"Line", 40, Align::Right},
                                        {"Instruction"},
                                        {"Runs", 46, Align::Right, "How often it issued in the range"},
                                        {"Cycles", 54, Align::Right, "Of all waves, in the range"}};

/// The largest causes, and the instruction at which most of the time went.
void draw_use(const Run& run, const TimeUse& use) {
  const std::vector<Cause> causes = ranked_causes(use.causes);
  for (const Cause cause : std::span(causes).first(std::min(causes.size(), kListedCauses)))
    fact(cause == Cause::Issue ? "issuing other instructions" : describe(cause),
         counted(use.causes.of(cause), "cycle"));
  if (use.lines.empty() || use.lines.front().cycles.total() == 0) return;
  paragraph("Most of that was at", kDim, Font::Small);
  instruction_label(reserve(0, px(16)), run, use.lines.front().instruction);
}

}  // namespace

std::string_view pipe_name(Unit unit) {
  if (unit == Unit::Lds) return "LDS banks";
  return unit == Unit::Vmem ? "memory" : name_of(activity_of(unit));
}

void explain_gap(const Run& run, Unit unit, const PipeGap& gap) {
  paragraph(fmt::format("{} idle for {}{}", pipe_name(unit), gap.longer ? "over " : "",
                        counted(gap.end - gap.begin, "cycle")),
            kWarning, Font::Strong);
  if (gap.next == nullptr)
    return paragraph(gap.longer ? "No wave has work for it anywhere near." : "No recorded wave has more work for it.",
                     kDim);
  paragraph(
      fmt::format("Its next work is {} of {}. Until then, that wave was:",
                  run.instruction(gap.next->instruction).mnemonic, wave_name(run.result.recording.waves[gap.wave])),
      kDim);
  draw_use(run, gap.use);
}

std::optional<Selection> explain_barrier(const Run& run, const Timeline& timeline, int wave, const Event& event) {
  const std::optional<LastArrival> last = last_arrival(timeline, wave, event);
  if (!last) return std::nullopt;
  if (last->after_first == 0) {
    paragraph("The recorded waves reached this barrier together.", kDim);
    return std::nullopt;
  }
  Box box;
  const bool clicked = row_button(-1, false, box);
  landmark("last wave", box);
  const int number = run.result.recording.waves[last->wave].wave;
  label(box, fmt::format("Wave {} came last, by {}", number, counted(last->after_first, "cycle")),
        {kAccent, Font::Strong});
  paragraph("Since the first one arrived, it was:", kDim, Font::Small);
  draw_use(run, last->use);
  return clicked ? std::optional<Selection>({last->event->instruction, last->wave, last->event->attempt})
                 : std::nullopt;
}

InstructionIndex draw_range_use(const Run& run, const Timeline& timeline, const RangeUse& use, std::uint64_t version) {
  std::vector<std::string> pipes;
  for (const Track::Kind kind : {Track::Kind::Mfma, Track::Kind::Valu, Track::Kind::Lds, Track::Kind::Memory}) {
    const Unit unit = Track{kind}.unit();
    if (std::ranges::count(timeline.tracks(), kind, &Track::kind) > 0)
      pipes.push_back(fmt::format("{} {}", pipe_name(unit), percent(use.busy[static_cast<int>(unit)])));
  }
  if (!pipes.empty()) paragraph("Busy: " + joined(pipes), kDim);
  heading("By cause", "of all waves");
  cause_list(use.waves.causes, Unit::Salu);
  heading("By instruction");
  const std::vector<TimeUse::Line>& lines = use.waves.lines;
  const auto cells = [&](std::size_t row) -> std::vector<DataCell> {
    const Instruction& instruction = run.instruction(lines[row].instruction);
    return {{std::to_string(instruction.line), kFaint, instruction.line, Font::SmallMono},
            {.text = instruction.text, .font = Font::SmallMono},
            number_cell(lines[row].issued, kDim),
            number_cell(lines[row].cycles.total())};
  };
  std::optional<std::size_t> clicked;
  if (ImGui::BeginChild("lines", {0, std::max(ImGui::GetContentRegionAvail().y, px(150))})) {
    clicked = draw_table({.name = "Range by instruction",
                          .columns = kRangeColumns,
                          .rows = lines.size(),
                          .cells = cells,
                          .version = version});
  }
  ImGui::EndChild();
  return clicked ? lines[*clicked].instruction : kNoInstruction;
}

}  // namespace cdnasim::gui
