#include "sim/report/html/code.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "model/machine/machine.h"
#include "model/machine/machine_file.h"
#include "sim/analysis/totals.h"
#include "sim/analysis/wording.h"
#include "sim/support/error.h"
#include "sim/support/ranking.h"
#include "sim/support/text.h"

namespace cdnasim {
namespace {

using LineCycles = std::map<int, CauseCycles>;

/// Only the lines near those that ran, since a file may hold much that is not this kernel's to share.
Html annotated_text(std::string_view text, const LineCycles& cycles, Cycle all) {
  constexpr int kContext = 3;
  Cycle hottest = 0;
  for (const auto& [number, own] : cycles) hottest = std::max(hottest, own.total());
  Html rows;
  bool in_gap = true;
  for (int number = 0; const std::string_view line : split(text, '\n')) {
    const auto near = cycles.lower_bound(++number - kContext);
    const bool shown = near != cycles.end() && near->first <= number + kContext;
    if (!std::exchange(in_gap, !shown) && !shown) rows += element("tr", element("td class=dim", "..."));
    if (!shown) continue;
    const CauseCycles own = cycles.contains(number) ? cycles.at(number) : CauseCycles{};
    const double part = share(own.total(), all);
    rows +=
        element(fmt::format(R"-(tr style="background:rgba(230,159,0,{:.2f})")-", 0.5 * share(own.total(), hottest)),
                element("td class=dim", std::to_string(number)) + element("td", part > 0 ? fine_percent(part) : "") +
                    element("td class=why", part >= 0.005 ? describe(ranked_causes(own).front()) : "") +
                    element("td class=text", line));
  }
  return element("table class=code", rows);
}

}  // namespace

Html annotated_code(const Result& result) {
  const Program& program = *result.program;
  std::map<int, LineCycles> files;
  LineCycles listing;
  for (std::size_t index = 0; index < program.instructions.size(); ++index) {
    if (result.instructions[index].executions == 0) continue;
    const Instruction& instruction = program.instructions[index];
    listing[instruction.line] += result.instructions[index].cycles;
    if (instruction.source.file >= 0)
      files[instruction.source.file][instruction.source.line] += result.instructions[index].cycles;
  }
  Html code;
  for (const auto& [number, cycles] : files) {
    const auto& [path, text] = program.source_files[number];
    if (!text.empty())
      code += titled(path.substr(path.rfind('/') + 1), annotated_text(text, cycles, result.wave_cycles.total()));
  }
  constexpr std::size_t kMostLines = 4000;
  if (listing.size() > kMostLines) {
    std::vector<std::pair<int, CauseCycles>> lines(listing.begin(), listing.end());
    rank_by(lines, [](const auto& line) { return line.second.total(); });
    listing = LineCycles(lines.begin(), lines.begin() + kMostLines);
  }
  const Html assembly = annotated_text(program.listing, listing, result.wave_cycles.total());
  return code.markup.empty() ? titled("Assembly", assembly)
                             : code + element("details", element("summary", "Assembly") + assembly);
}

Html bank_heatmaps(const Result& result, double width) {
  constexpr std::size_t kMostHeatmaps = 4;
  if (result.worst_lds.empty()) return {};
  Machine machine;
  try {
    machine = load_machine(result.gpu_argument, result.settings);
  } catch (const InputError& error) {
    return element("p class=dim", fmt::format("The banks cannot be drawn: {}", error.what()));
  }
  const Program& program = *result.program;
  const auto lost = [&](const WorstLdsAccess& worst) {
    return result.instructions[worst.instruction].lds_conflict_cycles;
  };
  std::vector<WorstLdsAccess> accesses = result.worst_lds;
  rank_by(accesses, [&](const WorstLdsAccess& worst) {
    return std::pair(lost(worst), result.instructions[worst.instruction].busy_cycles);
  });
  Html maps;
  std::set<std::pair<std::string, std::string>> shown;
  for (const WorstLdsAccess& worst : accesses) {
    if (shown.size() == kMostHeatmaps || (!shown.empty() && lost(worst) == 0)) break;
    const Instruction& instruction = program.instructions[worst.instruction];
    if (!shown.emplace(instruction.mnemonic, program.source_of(worst.instruction)).second) continue;
    const LdsExplanation explanation =
        explain_lds(machine, timing_class(instruction, program.target).lds, worst.access);
    maps += element(
        "p", fmt::format("{} at {}: {} in its worst execution.", instruction.text, program.where(worst.instruction),
                         counted(explanation.cost.conflict_cycles, "conflict cycle")));
    maps += svg_of(bank_heatmap(explanation, width));
  }
  return maps;
}

}  // namespace cdnasim
