// A result on one screen that leads with what matters.
#include <numeric>

#include "sim/analysis/totals.h"
#include "sim/report/json.h"
#include "sim/report/page.h"
#include "sim/support/ranking.h"

namespace cdnasim {
namespace {

constexpr std::ptrdiff_t kScreenLines = 40;
constexpr std::size_t kConflictsShown = 3;
constexpr std::size_t kStallsShown = 3;
constexpr std::size_t kAssumptionsShown = 4;
constexpr std::size_t kInstructionColumns = 46;
constexpr std::size_t kInstructionAndCauseColumns = 69;  // What the rest of the row leaves of a line.
constexpr double kNegligible = 0.005;

bool is_about_banks(const Finding& finding) {
  return finding.kind.starts_with("lds_") && finding.severity == Severity::Warning;
}

/// The cause, other than issuing, with the most cycles.
std::optional<Cause> main_stall(const CauseCycles& cycles) {
  std::vector<Cause> causes = ranked_causes(cycles);
  std::erase(causes, Cause::Issue);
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

void add_overview(Page& page, const Result& result) {
  const double launch_us = result.time_us - share(result.cycles, result.clock_mhz);
  page.paragraph("Time       ", "{:.2f} us: {} cycles at {:.0f} MHz{}{}", result.time_us, with_commas(result.cycles),
                 result.clock_mhz,
                 launch_us > kNegligible ? fmt::format(", and {:.2f} us to launch and finish", launch_us) : "",
                 result.sampled ? " (sampled)" : "");
  page.paragraphs("           ", std::array{conditions_text(result.cache_state, result.noise), result.limiter});
  std::vector<std::string> busy;
  for (const auto& [resource, fraction] : result.utilization) {
    if (fraction >= kNegligible) busy.push_back(fmt::format("{} {}", resource, percent(fraction)));
  }
  if (!busy.empty()) page.paragraph("Busy       ", "{}", joined(busy));
  page.paragraph("Waves      ", "{}", causes_text(result.wave_cycles, 3));
  page.paragraph("Occupancy  ", "{} per SIMD, limited by {} ({} VGPRs, {} of LDS)",
                 counted(result.occupancy.waves_per_simd, "wave"), result.occupancy.limit, result.resources.vgprs,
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
  std::vector<Finding> findings = result.findings;
  std::erase_if(findings, std::not_fn(is_about_banks));
  const bool unknown = std::ranges::count(findings, "lds_address_unknown", &Finding::kind) > 0;
  std::string verdict = unknown ? "bank conflicts unknown" : "no bank conflicts";
  if (const std::int64_t conflicts = counter_of(result, "SQ_LDS_BANK_CONFLICT"); conflicts > 0) {
    verdict = fmt::format("{}{} of {} bank cycles lost to conflicts", unknown ? "at least " : "",
                          with_commas(conflicts), with_commas(counter_of(result, "SQ_LDS_IDX_ACTIVE")));
  }
  page.section("LDS", fmt::format(": {}, {}", counted(instructions, "instruction"), verdict));
  const std::span shown = page.first(findings, kConflictsShown);
  for (std::size_t i = 0; i < shown.size(); ++i)
    page.text += finding_entry(shown[i], result, i + 1 == shown.size() || shown[i + 1].fix != shown[i].fix);
  page.left_out(findings.size(), kConflictsShown);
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
  page.paragraph("  ", "{}", causes_text(loop.cycles, 4));

  const auto stalled = [&](InstructionIndex index) {
    const CauseCycles& cycles = result.instructions[index].cycles;
    return cycles.total() - cycles.of(Cause::Issue);
  };
  std::vector<InstructionIndex> worst(loop.last - loop.first + 1);
  std::iota(worst.begin(), worst.end(), loop.first);
  rank_by(worst, stalled);
  std::erase_if(worst, [&](InstructionIndex index) { return !main_stall(result.instructions[index].cycles); });
  worst.resize(std::min(worst.size(), kStallsShown));
  const auto cause = [&](InstructionIndex index) { return describe(*main_stall(result.instructions[index].cycles)); };
  std::size_t columns = kInstructionColumns;
  for (const InstructionIndex index : worst)
    columns = std::min(columns, kInstructionAndCauseColumns - cause(index).size());
  for (const InstructionIndex index : worst) {
    std::string text = program.instructions[index].text;
    if (text.size() > columns) text.replace(columns - 3, std::string::npos, "...");
    page.line("  {:>7.0f} cycles  line {:<5} {:<{}}  {}", share(stalled(index), loop.iterations),
              program.instructions[index].line, text, columns, cause(index));
  }
}

/// As many as fit the screen together with the text that comes `after` them, and at least one.
void add_findings(Page& page, const Result& result, std::string_view after) {
  std::vector<Finding> findings = result.findings;
  std::erase_if(findings, is_about_banks);
  if (!findings.empty()) page.section("Findings");
  const auto lines = [](std::string_view text) { return std::ranges::count(text, '\n'); };
  for (std::size_t shown = 0; shown < findings.size(); ++shown) {
    const std::string entry = finding_entry(findings[shown], result, true);
    const int note = shown + 1 < findings.size() ? 1 : 0;
    if (!page.options.all && shown > 0 && lines(page.text) + lines(entry) + note + lines(after) > kScreenLines)
      return page.left_out(findings.size(), shown);
    page.text += entry;
  }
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
  const std::string title =
      fmt::format("{} on {} ({}){}{}: {} of {}", result.program->name, result.gpu, name_of(result.program->target),
                  result.settings.empty() ? "" : " with ", joined(result.settings, " "),
                  counted(result.workgroups, "workgroup"), counted(result.resources.waves, "wave"));
  page.heading("{}", wrapped("", title));
  add_overview(page, result);
  add_lds(page, result);
  if (!result.loops.empty()) add_hottest_loop(page, result, result.loops.front());
  add_findings(page, result, assumptions.text);
  page.text += assumptions.text;
  if (options.all) {
    page.section("Counters");
    for (const auto& [name, value] : result.counters) page.line("  {:<32}{:>16}", name, with_commas(value));
  }
  if (options.annotate) add_listing(page, result);
  return page.text;
}

}  // namespace cdnasim
