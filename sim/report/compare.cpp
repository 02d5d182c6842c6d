#include <cmath>
#include <utility>

#include "sim/analysis/short_names.h"
#include "sim/analysis/totals.h"
#include "sim/exec/wave/unset_reads.h"
#include "sim/report/json.h"
#include "sim/report/page.h"

namespace cdnasim {
namespace {

constexpr std::size_t kLinesShown = 16;
constexpr double kVisibleChange = 0.05;
constexpr auto kPairRow = "  {:<28}{:>15}{:>15}";
constexpr auto kChangeRow = "  {:<28}{:>15}{:>15}{:>15}{:>10}";

Json side_json(const ComparedRun& run, double wave_cycles) {
  const Result& result = run.result;
  Json loop;
  if (!result.loops.empty()) {
    loop = {{"cycles_per_iteration", result.loops.front().cycles_per_iteration},
            {"mfma_efficiency", result.loops.front().mfma_efficiency}};
  }
  return {{"input", run.input},
          {"kernel", result.program->name},
          {"gpu", result.gpu},
          {"cycles", result.cycles},
          {"clock_mhz", result.clock_mhz},
          {"time_us", result.time_us},
          {"noise", result.noise},
          {"cache_state", name_of(result.cache_state)},
          {"wave_cycles", wave_cycles},
          {"hottest_loop", loop},
          {"counters", result.counters},
          {"assumptions", result.assumptions},
          {"findings", json_list(result.findings, finding_json, *result.program)}};
}

Json cause_difference_json(const CauseDifference& difference) {
  const auto& [cause, cycles] = difference;
  return {{"cause", name_of(cause)}, {"a", cycles.a}, {"b", cycles.b}, {"difference", cycles.change()}};
}

Json line_difference_json(const Result& a, const Result& b, const LineDifference& line) {
  const auto side = [](const Result& result, InstructionIndex index, double cycles) {
    return index == kNoInstruction ? Json() : merged(instruction_json(*result.program, index), {{"cycles", cycles}});
  };
  return {{"a", side(a, line.a, line.cycles.a)},
          {"b", side(b, line.b, line.cycles.b)},
          {"change", name_of(line.change)},
          {"difference", line.cycles.change()},
          {"cause", name_of(line.cause)}};
}

void add_counts(Page& page, std::string_view name, double a, double b) {
  page.line(kChangeRow, name, rounded(a), rounded(b), (std::llround(b - a) > 0 ? "+" : "") + rounded(b - a),
            a > 0 ? fmt::format("{:+.1f}%", 100 * (b - a) / a) : "");
}

/// For a figure that a thread trace may lack, which is then 0.
void add_figures(Page& page, std::string_view name, double a, double b, int places) {
  const auto text = [&](double value) { return value > 0 ? decimals(value, places) : "unknown"; };
  if (a <= 0 || b <= 0) return page.line(kPairRow, name, text(a), text(b));
  page.line(kChangeRow, name, text(a), text(b), fmt::format("{:+.{}f}", b - a, places),
            fmt::format("{:+.1f}%", 100 * (b / a - 1)));
}

void add_caveats(Page& page, const Result& a, const Result& b) {
  const TimeBasis basis = time_basis(a, b);
  if (basis == TimeBasis::WaveTime || basis == TimeBasis::WaveCycles)
    page.line("That is by the mean wave, since a thread trace holds only a part of its launch.");
  if (basis == TimeBasis::Cycles || basis == TimeBasis::WaveCycles)
    page.line("That is in cycles, since a thread trace lacks its clock. In time it may be otherwise.");
  if (is_from_hardware(a) || is_from_hardware(b))
    page.line("A thread trace is one measurement, and its own noise is not known.");
  if (a.cache_state != b.cache_state && a.cache_state != CacheState::Unknown && b.cache_state != CacheState::Unknown)
    page.line("A began with {} caches, and B with {}.", name_of(a.cache_state), name_of(b.cache_state));
  for (const auto& [prefix, result] : {std::pair("In A, ", &a), {"In B, ", &b}}) {
    for (const Finding& finding : result->findings) {
      if (is_about_unset(finding.kind)) page.paragraph(prefix, "{}", finding.message);
    }
  }
}

void add_totals(Page& page, const Result& a, const Result& b, CyclePair wave_cycles) {
  const auto noise = [](const Result& run) { return is_from_hardware(run) ? "unknown" : fine_percent(run.noise); };
  page.text += page.bold(fmt::format("\n{:<30}{:>15}{:>15}{:>15}\n", "", "A", "B", "B - A"));
  add_figures(page, "time, us", a.time_us, b.time_us, 2);
  page.line(kPairRow, "its noise", noise(a), noise(b));
  page.line(kPairRow, "caches at the start", name_of(a.cache_state), name_of(b.cache_state));
  add_figures(page, "clock, MHz", a.clock_mhz, b.clock_mhz, 0);
  add_counts(page, "launch, cycles", a.cycles, b.cycles);
  add_counts(page, "mean wave, cycles", wave_cycles.a, wave_cycles.b);
  if (a.loops.empty() || b.loops.empty()) return;
  const Loop &in_a = a.loops.front(), &in_b = b.loops.front();
  add_counts(page, "hottest loop, per iteration", in_a.cycles_per_iteration, in_b.cycles_per_iteration);
  if (in_a.mfma_efficiency != 0 || in_b.mfma_efficiency != 0)
    page.line(kPairRow, "its MFMA efficiency", percent(in_a.mfma_efficiency), percent(in_b.mfma_efficiency));
}

/// Counts of instructions and of LDS cycles do not depend on timing, so they have no noise.
void add_counters(Page& page, const Result& a, const Result& b, bool only_exact) {
  for (bool first = true; const auto& [name, in_a] : a.counters) {
    const std::int64_t in_b = counter_of(b, name, in_a);
    const bool exact = name.starts_with("SQ_INSTS") || name.starts_with("SQ_LDS_") || name == "SQ_WAVES";
    if (in_b == in_a || (only_exact && !exact)) continue;
    if (std::exchange(first, false))
      page.text += page.bold(only_exact ? "\nExact counts that differ\n" : "\nCounters that differ\n");
    add_counts(page, name, in_a, in_b);
  }
}

void add_lines(Page& page, const Program& a, const Program& b, std::vector<LineDifference> lines) {
  std::erase_if(lines, [](const LineDifference& line) {
    return std::abs(line.cycles.change()) < kVisibleChange && line.change == LineChange::Same;
  });
  const auto line_in = [](const Program& program, InstructionIndex index) {
    return index == kNoInstruction ? "-" : std::to_string(program.instructions[index].line);
  };
  page.text += page.bold("\nThe mean wave's cycles, by line\n");
  if (lines.empty()) return page.line("  No line differs.");
  constexpr auto kRow = "{:>7}{:>7}{:>11}  {:<13}{:<8}{:.52}";
  page.line(kRow, "in A", "in B", "B - A", "mostly", "", "instruction");
  for (const LineDifference& line : page.first(lines, kLinesShown)) {
    page.line(kRow, line_in(a, line.a), line_in(b, line.b), fmt::format("{:+.1f}", line.cycles.change()),
              name_of(line.cause), line.change == LineChange::Same ? "" : name_of(line.change),
              (line.b != kNoInstruction ? b.instructions[line.b] : a.instructions[line.a]).text);
  }
  page.left_out(lines.size(), kLinesShown);
}

}  // namespace

std::string report_of(const ComparedRun& a, const ComparedRun& b, const ReportOptions& options) {
  auto [time, wave_cycles, causes, lines] = compare(a.result, b.result);
  const bool explained = options.all || time.verdict != TimeVerdict::Same;
  if (!explained) {
    causes.clear();
    lines.clear();
  }
  if (options.json) {
    return json_document({{"verdict", name_of(time.verdict)},
                          {"time_change", time.change},
                          {"noise", time.noise},
                          {"basis", name_of(time_basis(a.result, b.result))},
                          {"a", side_json(a, wave_cycles.a)},
                          {"b", side_json(b, wave_cycles.b)},
                          {"causes", json_list(causes, cause_difference_json)},
                          {"lines", json_list(lines, line_difference_json, a.result, b.result)}});
  }
  Page page{options};
  const std::vector<std::string> kernels = short_names({a.result.program->name, b.result.program->name}, 50);
  for (const auto& [name, run] : {std::pair("A", &a), {"B", &b}}) {
    page.line("{}  {}: {} on {}", page.bold(name), run->input, kernels[run == &a ? 0 : 1],
              run->result.gpu.empty() ? "hardware" : run->result.gpu);
  }
  page.section(fmt::format("B is {}.", time.text()));
  add_caveats(page, a.result, b.result);
  add_totals(page, a.result, b.result, wave_cycles);
  if (explained) page.text += page.bold("\nThe mean wave's cycles, by cause\n");
  for (const auto& [cause, cycles] : causes) add_counts(page, describe(cause), cycles.a, cycles.b);
  add_counters(page, a.result, b.result, !explained);
  if (!explained) return page.text + "\nThere is no difference to explain. --all lists the causes and lines even so.\n";
  add_lines(page, *a.result.program, *b.result.program, std::move(lines));
  return page.text;
}

}  // namespace cdnasim
