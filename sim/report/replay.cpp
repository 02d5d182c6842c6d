#include "sim/analysis/short_names.h"
#include "sim/report/json.h"
#include "sim/report/page.h"
#include "sim/support/ranking.h"
#include "sim/support/text.h"

namespace cdnasim {
namespace {

constexpr std::size_t kRowsShown = 16;

Json replayed_wave_json(const ReplayedWave& wave) {
  return {{"file", wave.file}, {"measured_cycles", wave.measured_cycles}, {"predicted_cycles", wave.predicted_cycles}};
}

Json replayed_line_json(const Program& program, const ReplayedInstruction& line) {
  return merged(instruction_json(program, line.instruction), {{"executions", line.executions},
                                                              {"measured_cycles", line.measured_cycles},
                                                              {"predicted_cycles", line.predicted_cycles}});
}

void add_omitted_rows(Page& page, std::size_t rows) {
  if (rows > kRowsShown && !page.options.all) page.line("  and {} more (--all)", with_commas(rows - kRowsShown));
}

void add_waves(Page& page, const Replay& replay) {
  page.text += page.bold(fmt::format("\n{:<28}{:>12}{:>12}{:>9}\n", "Wave", "measured", "predicted", "error"));
  for (const auto& [file, measured, predicted] : page.first(replay.waves, kRowsShown)) {
    page.line("  {:<26}{:>12}{:>12}{:>+8.1f}%", file, with_commas(measured), with_commas(predicted),
              100 * share(predicted - measured, std::max<Cycle>(measured, 1)));
  }
  add_omitted_rows(page, replay.waves.size());
}

void add_instructions(Page& page, const Replay& replay) {
  std::vector<ReplayedInstruction> lines = replay.instructions;
  if (!page.options.all)
    rank_by(lines, [](const auto& line) { return std::abs(line.predicted_cycles - line.measured_cycles); });
  page.line("{}, in cycles for each execution",
            page.bold(page.options.all ? "\nInstructions" : "\nLargest differences"));
  page.line("{:>7}{:>11}{:>11}{:>11}{:>9}  instruction", "line", "runs", "measured", "predicted", "of wave");
  const double total = std::max(replay.mean_measured_cycles * static_cast<double>(replay.waves.size()), 1.0);
  for (const auto& [index, executions, measured, predicted] : page.first(lines, kRowsShown)) {
    const Instruction& instruction = replay.predicted.program->instructions[index];
    page.line("{:>7}{:>11}{:>11.1f}{:>11.1f}{:>+8.1f}%  {:.49}", instruction.line, with_commas(executions),
              share(measured, executions), share(predicted, executions), share(100 * (predicted - measured), total),
              instruction.text);
  }
  add_omitted_rows(page, lines.size());
}

}  // namespace

std::string report_of(const Replay& replay, const ReportOptions& options) {
  const Result& predicted = replay.predicted;
  if (options.json) {
    return json_document({{"kernel", predicted.program->name},
                          {"gpu", predicted.gpu},
                          {"memory", name_of(replay.memory)},
                          {"cache_state", name_of(predicted.cache_state)},
                          {"noise", predicted.noise},
                          {"measured_cycles", replay.mean_measured_cycles},
                          {"predicted_cycles", replay.mean_predicted_cycles},
                          {"error", replay.error},
                          {"overlap", replay.overlap},
                          {"waves", json_list(replay.waves, replayed_wave_json)},
                          {"instructions", json_list(replay.instructions, replayed_line_json, *predicted.program)},
                          {"assumptions", predicted.assumptions}});
  }
  Page page{options};
  page.line("{}, {} waves, --memory {}",
            page.bold(fmt::format("{} on {}", short_name(predicted.program->name, 60), predicted.gpu)),
            replay.waves.size(), name_of(replay.memory));
  page.line("  mean wave  {} cycles measured, {} predicted ({:+.1f}%)", rounded(replay.mean_measured_cycles),
            rounded(replay.mean_predicted_cycles), 100 * replay.error);
  page.line("  overlap    {:.2f} (1 if every instruction took the measured time)", replay.overlap);
  page.line("  caches     {} at the start", name_of(predicted.cache_state));
  if (!replay.idle_settings.empty()) page.line("  no effect  {} (see the assumptions)", joined(replay.idle_settings));
  add_waves(page, replay);
  add_instructions(page, replay);
  page.text += page.bold("\nAssumptions\n");
  page.paragraphs("  - ", predicted.assumptions);
  return page.text;
}

}  // namespace cdnasim
