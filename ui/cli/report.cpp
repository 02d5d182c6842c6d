#include "ui/cli/report.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include <fmt/format.h>

#include "sim/analysis/time_change.h"
#include "sim/analysis/totals.h"
#include "sim/analysis/wording.h"
#include "sim/support/ranking.h"
#include "sim/support/text.h"
#include "ui/cli/output.h"

namespace cdnasim::ui {
namespace {

constexpr std::size_t kScreenLines = 40;
constexpr std::size_t kConflictsShown = 3;
constexpr std::size_t kStallsShown = 3;
constexpr std::size_t kAssumptionsShown = 4;
constexpr double kNegligible = 0.005;

std::size_t lines_of(const std::string& text) { return std::ranges::count(text, '\n'); }

std::string row(std::string_view label, std::string_view text) { return wrapped(fmt::format("{:<11}", label), text); }

std::string section(std::string_view title, std::string_view rest = {}) {
  return fmt::format("\n{}{}\n", heading(title), rest);
}

std::int64_t counter(const Result& result, const std::string& name) {
  const auto found = result.counters.find(name);
  return found != result.counters.end() ? found->second : 0;
}

bool is_about_banks(const Finding& finding) {
  return finding.kind.starts_with("lds_") && finding.severity == Severity::Warning;
}

/// The cause, other than issuing, with the most cycles.
std::optional<Cause> main_stall(const CauseCycles& cycles) {
  std::vector<Cause> causes = ranked_causes(cycles);
  std::erase(causes, Cause::Issue);
  return causes.empty() ? std::nullopt : std::optional(causes.front());
}

std::string title(const Result& result) {
  const std::string changed = result.settings.empty() ? "" : fmt::format(" with {}", fmt::join(result.settings, " "));
  return heading(wrapped(
      "", fmt::format("{} on {} ({}){}: {} of {}", result.program->name, result.gpu, name_of(result.program->target),
                      changed, counted(result.workgroups, "workgroup"), counted(result.resources.waves, "wave"))));
}

std::string time_text(const Result& result) {
  const double launch_us = result.time_us - share(result.cycles, result.clock_mhz);
  return fmt::format("{:.2f} us: {} cycles at {:.0f} MHz{}{}", result.time_us, with_commas(result.cycles),
                     result.clock_mhz,
                     launch_us > kNegligible ? fmt::format(", and {:.2f} us to launch and finish", launch_us) : "",
                     result.sampled ? " (sampled)" : "");
}

std::string caches_text(const Result& result) {
  const XcdStats all = summed_over_xcds(result);
  const auto hits = [](const HitCounts& counts) {
    return counts.requests() > 0 ? percent(counts.hit_rate()) : "unused";
  };
  return fmt::format("read hits L1 {}, L2 {}, Infinity Cache {}; HBM {} read, {} written", hits(all.l1_reads),
                     hits(all.l2_reads), hits(result.llc_reads), byte_size(result.hbm_read_bytes),
                     byte_size(result.hbm_write_bytes));
}

std::string overview(const Result& result) {
  std::vector<std::string> busy;
  for (const auto& [resource, fraction] : result.utilization) {
    if (fraction >= kNegligible) busy.push_back(fmt::format("{} {}", resource, percent(fraction)));
  }
  const Occupancy& occupancy = result.occupancy;
  std::string text = row("Time", time_text(result)) + row("", conditions_text(result.cache_state, result.noise)) +
                     row("", result.limiter);
  if (!busy.empty()) text += row("Busy", fmt::format("{}", fmt::join(busy, ", ")));
  text += row("Waves", causes_text(result.wave_cycles, 3));
  text += row("Occupancy",
              fmt::format("{} per SIMD, limited by {} ({} VGPRs, {} of LDS)", counted(occupancy.waves_per_simd, "wave"),
                          occupancy.limit, result.resources.vgprs, byte_size(occupancy.lds_allocated)));
  if (summed_over_xcds(result).l2.requests() > 0) text += row("Caches", caches_text(result));
  return text;
}

std::string finding_entry(const Finding& finding, const Result& result) {
  const std::string cost = cost_text(finding, result);
  return wrapped("  - ", cost.empty() ? finding.message : finding.message + " " + cost);
}

std::string fix_text(const Finding& finding) { return finding.fix.empty() ? "" : wrapped("    Fix: ", finding.fix); }

std::string left_out(std::size_t count) { return count > 0 ? fmt::format("  and {} more (--all)\n", count) : ""; }

std::string lds_section(const Result& result, bool all) {
  const std::int64_t instructions = counter(result, "SQ_INSTS_LDS");
  if (instructions == 0) return {};
  std::vector<Finding> findings;
  std::ranges::copy_if(result.findings, std::back_inserter(findings), is_about_banks);
  const std::int64_t conflicts = counter(result, "SQ_LDS_BANK_CONFLICT");
  const bool unknown = std::ranges::count(findings, "lds_address_unknown", &Finding::kind) > 0;
  std::string verdict = unknown ? "bank conflicts unknown" : "no bank conflicts";
  if (conflicts > 0) {
    verdict = fmt::format("{}{} of {} bank cycles lost to conflicts", unknown ? "at least " : "",
                          with_commas(conflicts), with_commas(counter(result, "SQ_LDS_IDX_ACTIVE")));
  }
  std::string text = section("LDS", fmt::format(": {}, {}", counted(instructions, "instruction"), verdict));
  const std::size_t shown = all ? findings.size() : std::min(findings.size(), kConflictsShown);
  for (std::size_t i = 0; i < shown; ++i) {
    text += finding_entry(findings[i], result);
    if (i + 1 == shown || findings[i + 1].fix != findings[i].fix) text += fix_text(findings[i]);
  }
  return text + left_out(findings.size() - shown);
}

std::string loop_section(const Result& result) {
  if (result.loops.empty()) return {};
  const Program& program = *result.program;
  const Loop& loop = result.loops.front();
  const std::string source = program.source_of(loop.last);
  std::string text = section(
      "Hottest loop", fmt::format(": {}lines {}-{}{}, {} of the waves' time",
                                  program.listing_is_input ? "" : "listing ", program.instructions[loop.first].line,
                                  program.instructions[loop.last].line, source.empty() ? "" : " (" + source + ")",
                                  percent(share(loop.cycles.total(), result.wave_cycles.total()))));
  text += fmt::format("  {} cycles per iteration{}\n", with_commas(std::llround(loop.cycles_per_iteration)),
                      loop.mfma_efficiency > 0 ? ", MFMA efficiency " + percent(loop.mfma_efficiency) : "");
  text += wrapped("  ", causes_text(loop.cycles, 4));

  const auto stalled = [&](InstructionIndex index) {
    const CauseCycles& cycles = result.instructions[index].cycles;
    return cycles.total() - cycles.of(Cause::Issue);
  };
  std::vector<InstructionIndex> worst(loop.last - loop.first + 1);
  std::iota(worst.begin(), worst.end(), loop.first);
  rank_by(worst, stalled);
  for (const InstructionIndex index : worst | std::views::take(kStallsShown)) {
    const auto cause = main_stall(result.instructions[index].cycles);
    if (!cause) break;
    text += fmt::format("  {:>7.0f} cycles  line {:<5} {:<46.46}  {}\n", share(stalled(index), loop.iterations),
                        program.instructions[index].line, program.instructions[index].text, describe(*cause));
  }
  return text;
}

/// As many as fit `room` lines, and at least one.
std::string findings_section(const Result& result, std::size_t room) {
  std::vector<Finding> findings = result.findings;
  std::erase_if(findings, is_about_banks);
  if (findings.empty()) return {};
  std::string text = section("Findings");
  std::size_t shown = 0;
  for (const Finding& finding : findings) {
    const std::string entry = finding_entry(finding, result) + fix_text(finding);
    if (shown > 0 && lines_of(text + entry) + (shown + 1 < findings.size() ? 1 : 0) > room) break;
    text += entry;
    ++shown;
  }
  return text + left_out(findings.size() - shown);
}

std::string assumptions_section(const Result& result, bool all) {
  if (result.assumptions.empty()) return {};
  const std::size_t shown = all ? result.assumptions.size() : std::min(result.assumptions.size(), kAssumptionsShown);
  std::string text = section("Assumptions");
  for (std::size_t i = 0; i < shown; ++i) text += wrapped("  - ", result.assumptions[i]);
  return text + left_out(result.assumptions.size() - shown);
}

std::string counters_section(const Result& result) {
  std::string text = section("Counters");
  for (const auto& [name, value] : result.counters) text += fmt::format("  {:<32}{:>16}\n", name, with_commas(value));
  return text;
}

}  // namespace

std::string causes_text(const CauseCycles& cycles, std::size_t count) {
  std::vector<std::string> parts;
  for (const Cause cause : ranked_causes(cycles)) {
    const double fraction = share(cycles.of(cause), cycles.total());
    if (parts.size() < count && fraction >= kNegligible)
      parts.push_back(fmt::format("{} {}", describe(cause), percent(fraction)));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string report_text(const Result& result, bool all) {
  const std::string top = title(result) + "\n" + overview(result) + lds_section(result, all) + loop_section(result);
  const std::string bottom = assumptions_section(result, all);
  if (all) return top + findings_section(result, SIZE_MAX) + bottom + counters_section(result);
  return top + findings_section(result, kScreenLines - std::min(kScreenLines, lines_of(top + bottom))) + bottom;
}

std::string annotated_listing(const Result& result) {
  const Program& program = *result.program;
  constexpr std::string_view kColumns = "{:>6} {:>11} {:>8} {:>9}  {:<13} {}";
  std::string text =
      section(fmt::format(kColumns, "line", "executions", "cycles", "conflicts", "main stall", "instruction"));
  std::string source;
  for (InstructionIndex index = 0; index < program.instructions.size(); ++index) {
    const InstructionStats& stats = result.instructions[index];
    if (std::string here = program.source_of(index); !here.empty() && here != source) {
      source = std::move(here);
      text += fmt::format(kColumns, "", "", "", "", "", "; " + source) + "\n";
    }
    const auto each = [&](Cycle total) {
      return total > 0 ? fmt::format("{:.1f}", share(total, stats.executions)) : "";
    };
    const auto cause = main_stall(stats.cycles);
    text += fmt::format(kColumns, program.instructions[index].line, with_commas(stats.executions),
                        each(stats.cycles.total()),
                        stats.unknown_addresses > 0 ? "unknown" : each(stats.lds_conflict_cycles),
                        cause ? name_of(*cause) : "", program.instructions[index].text) +
            "\n";
  }
  return text + "Cycles and conflict cycles are for one execution.\n";
}

}  // namespace cdnasim::ui
