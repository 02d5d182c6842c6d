// A result on one screen that leads with what matters.
#include <algorithm>
#include <optional>

#include "sim/analysis/short_names.h"
#include "sim/analysis/totals.h"
#include "sim/report/json.h"
#include "sim/report/page.h"
#include "sim/report/tables.h"
#include "sim/support/ranking.h"

namespace cdnasim {
namespace {

constexpr std::ptrdiff_t kScreenLines = 40;
constexpr std::size_t kAdviceShown = 3;
constexpr std::size_t kTableRowsShown = 3;
constexpr std::size_t kNameColumns = 48;
constexpr std::size_t kRowColumns = 100;
constexpr std::size_t kStallsShown = 3;
constexpr std::size_t kAssumptionsShown = 4;
constexpr std::size_t kInstructionColumns = 46;
constexpr std::size_t kInstructionAndCauseColumns = 69;  // What the rest of the row leaves of a line.
constexpr double kNegligible = 0.005;

std::ptrdiff_t lines_of(std::string_view text) { return std::ranges::count(text, '\n'); }

/// The cause, other than issuing, with the most cycles.
std::optional<Cause> main_stall(const CauseCycles& cycles) {
  std::vector<Cause> causes = ranked_causes(cycles);
  std::erase_if(causes, [&](Cause cause) {
    return cause == Cause::Issue || share(cycles.of(cause), cycles.total()) < kNegligible;
  });
  return causes.empty() ? std::nullopt : std::optional(causes.front());
}

/// The largest `count` causes with their shares: "issuing 40%, waiting for LDS 31%".
std::string causes_text(const CauseCycles& cycles, std::size_t count) {
  std::vector<std::string> parts;
  for (const Cause cause : ranked_causes(cycles)) {
    const double fraction = share(cycles.of(cause), cycles.total());
    if (parts.size() < count && fraction >= kNegligible)
      parts.push_back(fmt::format("{} {}", describe(cause), percent(fraction)));
  }
  return joined(parts);
}

std::string finding_entry(const Finding& finding, const Result& result, bool with_fix) {
  const std::string cost = cost_text(finding, result);
  return wrapped("  - ", cost.empty() ? finding.message : finding.message + " " + cost) +
         (with_fix && !finding.fix.empty() ? wrapped("    Fix: ", finding.fix) : "");
}

void add_table(Page& page, const ResultTable& table, std::size_t most = kTableRowsShown) {
  constexpr std::size_t kWidestText = 26;
  if (table.rows.empty()) return;
  const std::span rows = page.first(table.rows, most);
  std::vector<std::vector<std::string>> lines(1);
  for (const ResultTable::Column& column : table.columns) lines[0].push_back(column.name);
  for (const ResultTable::Row& row : rows) lines.push_back(row.cells);
  page.section(table.title, rows.size() < table.rows.size()
                                ? fmt::format(": {} of {} (--all)", rows.size(), table.rows.size())
                                : "");
  std::vector<std::size_t> widths(table.columns.size());
  for (const auto& cells : lines) {
    for (std::size_t i = 0; i < cells.size(); ++i)
      widths[i] = std::max(widths[i], page.options.all ? cells[i].size() : std::min(cells[i].size(), kWidestText));
  }
  for (const auto& cells : lines) {
    std::string text;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::size_t room = std::max(kRowColumns, text.size() + 12) - text.size() - 2;
      const std::size_t width = i + 1 == cells.size() && table.columns[i].is_text ? room : widths[i];
      text += table.columns[i].is_text ? fmt::format("  {:<{}.{}}", cells[i], width, width)
                                       : fmt::format("  {:>{}}", cells[i], width);
    }
    page.line("{}", text.erase(text.find_last_not_of(' ') + 1));
  }
}

void add_bound(Page& page, const Result& result) {
  if (result.account.empty()) return;
  std::vector<std::string> rest;
  for (const auto& [name, time_us] : std::span(result.account).subspan(1)) {
    if (rest.size() < kTableRowsShown && share(time_us, result.time_us) >= kNegligible)
      rest.push_back(fmt::format("{} {}", microseconds(time_us), name));
  }
  const auto& [name, bound_us] = result.account.front();
  page.paragraph("Bound      ", "{} by {}, {} of the time{}{}", microseconds(bound_us), name,
                 percent(share(bound_us, result.time_us)), rest.empty() ? "" : "; beyond it ", joined(rest));
}

void add_rates(Page& page, const Result& result) {
  std::vector<std::string> rates;
  const auto add = [&](double amount, double peak, std::string_view unit, std::string_view of) {
    const double rate = per_second(result, amount);
    if (amount > 0)
      rates.push_back(fmt::format("{} {} ({} of peak)", of, with_prefix(rate, unit), percent(share(rate, peak))));
  };
  if (!result.flops.empty())
    add(result.flops[0].operations, result.flops[0].peak, rate_unit(result.flops[0]), result.flops[0].type);
  for (const LevelBytes& level : result.levels) {
    if (level.level == "l2" || level.level == "hbm")
      add(level.read + level.written, level.peak, "B/s", level_name(level.level));
  }
  // A rate over the whole GPU says nothing about a look at one CU.
  if (!rates.empty() && result.workgroups > 1) page.paragraph("Rates      ", "{}", joined(rates));
}

void add_overview(Page& page, const Result& result) {
  const double launch_us = result.time_us - share(result.cycles, result.clock_mhz);
  page.paragraph("Time       ", "{:.2f} us: {} cycles at {:.0f} MHz{}{}", result.time_us, with_commas(result.cycles),
                 result.clock_mhz,
                 launch_us > kNegligible ? fmt::format(", and {:.2f} us to launch and finish", launch_us) : "",
                 result.sampled ? " (sampled)" : "");
  page.paragraphs("           ", std::array{conditions_text(result.cache_state, result.noise), result.limiter});
  if (result.workgroups > 1) add_bound(page, result);
  add_rates(page, result);
  std::vector<std::string> busy;
  for (const auto& [resource, fraction] : result.utilization) {
    if (fraction >= kNegligible) busy.push_back(fmt::format("{} {}", resource, percent(fraction)));
  }
  if (!busy.empty()) page.paragraph("Busy       ", "{}", joined(busy));
  page.paragraph("Waves      ", "{}", causes_text(result.wave_cycles, 3));
  page.paragraph("Occupancy  ", "{} ({} VGPRs, {} of LDS)", occupancy_text(result), result.resources.vgprs,
                 byte_size(result.occupancy.lds_allocated));
  const XcdStats all = summed_over_xcds(result);
  if (all.l2.requests() == 0) return;
  const auto hits = [](const HitCounts& reads) { return reads.requests() > 0 ? percent(reads.hit_rate()) : "unused"; };
  page.paragraph("Caches     ", "read hits L1 {}, L2 {}, Infinity Cache {}; HBM {} read, {} written",
                 hits(all.l1_reads), hits(all.l2_reads), hits(result.llc_reads), byte_size(result.hbm_read_bytes),
                 byte_size(result.hbm_write_bytes));
}

void add_lds(Page& page, const Result& result) {
  const std::int64_t instructions = counter_of(result, "SQ_INSTS_LDS");
  if (instructions == 0) return;
  const bool unknown = std::ranges::count(result.findings, "lds_address_unknown", &Finding::kind) > 0;
  std::string verdict = unknown ? "bank conflicts unknown" : "no bank conflicts";
  if (const std::int64_t conflicts = counter_of(result, "SQ_LDS_BANK_CONFLICT"); conflicts > 0) {
    verdict = fmt::format("{}{} of {} bank cycles lost to conflicts", unknown ? "at least " : "",
                          with_commas(conflicts), with_commas(counter_of(result, "SQ_LDS_IDX_ACTIVE")));
  }
  page.paragraph("LDS        ", "{}, {}", counted(instructions, "instruction"), verdict);
}

void add_hottest_loop(Page& page, const Result& result, const Loop& loop) {
  const Program& program = *result.program;
  const std::string source = program.source_of(loop.last);
  page.section("Hottest loop",
               fmt::format(": {}lines {}-{}{}, {} of the waves' time", program.listing_is_input ? "" : "listing ",
                           program.instructions[loop.first].line, program.instructions[loop.last].line,
                           source.empty() ? "" : " (" + source + ")",
                           percent(share(loop.cycles.total(), result.wave_cycles.total()))));
  page.line("  {} cycles per iteration{}", rounded(loop.cycles_per_iteration),
            loop.mfma_efficiency > 0 ? ", MFMA efficiency " + percent(loop.mfma_efficiency) : "");
  const std::string idle = matrix_idle_text(loop);
  page.paragraph("  ", "{}", idle.empty() ? causes_text(loop.cycles, 4) : idle);

  // Where it has MFMAs, only the stalls that leave the matrix unit idle matter.
  std::vector<MatrixIdle> worst = loop.matrix_idle;
  for (InstructionIndex index = loop.first; idle.empty() && index <= loop.last; ++index) {
    const CauseCycles& cycles = result.instructions[index].cycles;
    if (const auto cause = main_stall(cycles))
      worst.push_back({index, *cause, share(cycles.total() - cycles.of(Cause::Issue), loop.iterations)});
  }
  rank_by(worst, &MatrixIdle::cycles);
  worst.resize(std::min(worst.size(), kStallsShown));
  const auto cause_text = [&](const MatrixIdle& stall) {
    const auto barrier = std::ranges::find(result.barriers, stall.instruction, &BarrierStats::instruction);
    if (stall.cause != Cause::Barrier || barrier == result.barriers.end()) return std::string(describe(stall.cause));
    return fmt::format("waiting, most for wave {}", std::ranges::max_element(barrier->last) - barrier->last.begin());
  };
  std::size_t columns = kInstructionColumns;
  for (const MatrixIdle& stall : worst)
    columns = std::min(columns, kInstructionAndCauseColumns - cause_text(stall).size());
  for (const MatrixIdle& stall : worst) {
    const Instruction& instruction = program.instructions[stall.instruction];
    std::string text = instruction.text;
    if (text.size() > columns) text.replace(columns - 3, std::string::npos, "...");
    page.line("  {:>7.0f} cycles  line {:<5} {:<{}}  {}", stall.cycles, instruction.line, text, columns,
              cause_text(stall));
  }
}

/// As many as fit the screen together with the `lines_after` them, and at least one. Those with one fix share it.
void add_findings(Page& page, const Result& result, std::ptrdiff_t lines_after) {
  const std::vector<Finding>& findings = result.findings;
  if (findings.empty()) return;
  const auto entries = [&](std::size_t count) {
    std::string text;
    for (std::size_t i = 0; i < count; ++i)
      text += finding_entry(findings[i], result, i + 1 == count || findings[i + 1].fix != findings[i].fix);
    return text;
  };
  page.section("Findings");
  // Warnings that put the result in doubt come first, and must not crowd out the rest.
  const auto doubts =
      static_cast<std::size_t>(std::ranges::count_if(findings, [](const Finding& one) { return one.estimate_us < 0; }));
  std::size_t shown = page.first(findings, doubts + kAdviceShown).size();
  while (!page.options.all && shown > 1 &&
         lines_of(page.text) + lines_of(entries(shown)) + (shown < findings.size() ? 1 : 0) + lines_after >
             kScreenLines)
    --shown;
  page.text += entries(shown);
  page.left_out(findings.size(), shown);
}

void add_listing(Page& page, const Result& result) {
  const Program& program = *result.program;
  constexpr auto kRow = "{:>6} {:>11} {:>8} {:>9}  {:<13} {}";
  page.section(fmt::format(kRow, "line", "executions", "cycles", "conflicts", "main stall", "instruction"));
  std::string source;
  for (InstructionIndex index = 0; index < program.instructions.size(); ++index) {
    const InstructionStats& stats = result.instructions[index];
    if (std::string here = program.source_of(index); !here.empty() && here != source) {
      source = std::move(here);
      page.line(kRow, "", "", "", "", "", "; " + source);
    }
    const auto each = [&](Cycle sum) { return sum > 0 ? decimals(share(sum, stats.executions), 1) : ""; };
    const auto cause = main_stall(stats.cycles);
    page.line(kRow, program.instructions[index].line, with_commas(stats.executions), each(stats.cycles.total()),
              stats.unknown_addresses > 0 ? "unknown" : each(stats.lds_conflict_cycles), cause ? name_of(*cause) : "",
              program.instructions[index].text);
  }
  page.line("Cycles and conflict cycles are for one execution.");
}

}  // namespace

std::string report_of(const Result& result, const ReportOptions& options) {
  if (!result.program) throw InputError("the result has no program; it must come from a run or a saved trace");
  if (options.json) return json_document(result_json(result));
  Page assumptions{options};
  if (!result.assumptions.empty()) assumptions.section("Assumptions");
  assumptions.paragraphs("  - ", assumptions.first(result.assumptions, kAssumptionsShown));
  assumptions.left_out(result.assumptions.size(), kAssumptionsShown);

  Page page{options};
  const std::string title = fmt::format(
      "{} on {} ({}){}{}: {} of {}", short_name(result.program->name, kNameColumns), result.gpu,
      name_of(result.program->target), result.settings.empty() ? "" : " with ", joined(result.settings, " "),
      counted(result.workgroups, "workgroup"), counted(result.resources.waves, "wave"));
  page.heading("{}", wrapped("", title));
  add_overview(page, result);
  add_lds(page, result);
  Page loop{options};
  if (!result.loops.empty()) add_hottest_loop(loop, result, result.loops.front());
  add_findings(page, result, lines_of(loop.text) + lines_of(assumptions.text));
  page.text += loop.text;
  for (const auto table_of : {buffers_table, sources_table}) {
    Page table{options};
    add_table(table, table_of(result));
    if (options.all || lines_of(page.text) + lines_of(table.text) + lines_of(assumptions.text) <= kScreenLines)
      page.text += table.text;
  }
  page.text += assumptions.text;
  if (options.all) {
    if (result.program->name.size() > kNameColumns) page.section("Kernel", ": " + result.program->name);
    for (const auto table_of : {account_table, lifts_table, rates_table, mix_table, barriers_table, loads_table})
      add_table(page, table_of(result));
    page.section("Counters");
    for (const auto& [name, value] : result.counters) page.line("  {:<32}{:>16}", name, with_commas(value));
  }
  if (options.annotate) add_listing(page, result);
  return page.text;
}

}  // namespace cdnasim
