#include <set>

#include "sim/report/json.h"
#include "sim/report/page.h"

namespace cdnasim {
namespace {

Json proposal_json(const LayoutAdvice& advice, const LayoutProposal& proposal) {
  Json entry = {{"address", proposal.address()},
                {"lds_bytes", proposal.lds_bytes},
                {"conflict_cycles", proposal.conflict_cycles},
                {"unaligned_cycles", proposal.unaligned_cycles},
                {"chosen", proposal.chosen}};
  if (advice.arrays.size() > 1) entry["range"] = {proposal.range.begin, proposal.range.end};
  if (!proposal.triton.empty()) entry["triton"] = proposal.triton;
  for (std::size_t gpu = 0; gpu < advice.gpus.size(); ++gpu) {
    Json figures = {{"gpu", advice.gpus[gpu].name}, {"conflict_cycles", proposal.gpus[gpu].conflict_cycles}};
    add_if_known(figures, "waves_per_simd", proposal.gpus[gpu].waves_per_simd);
    add_if_known(figures, "cycles_saved", proposal.gpus[gpu].cycles_saved);
    if (const auto &now = advice.gpus[gpu].time, &then = proposal.gpus[gpu].time; now && then)
      figures.update(merged(time_json(*then), change_json(time_change(*now, *then))));
    entry["gpus"].push_back(std::move(figures));
  }
  return entry;
}

Json advice_json(const LayoutAdvice& advice) {
  Json object = {{"conflict_cycles", advice.conflict_cycles},
                 {"unaligned_cycles", advice.unaligned_cycles},
                 {"lds_bytes", advice.lds_bytes},
                 {"conflict_free", advice.lost_cycles_left == 0}};
  for (const LayoutAdvice::Gpu& gpu : advice.gpus) {
    Json figures = {{"gpu", gpu.name}, {"conflict_cycles", gpu.conflict_cycles}};
    add_if_known(figures, "waves_per_simd", gpu.waves_per_simd);
    object["gpus"].push_back(gpu.time ? merged(figures, time_json(*gpu.time)) : figures);
  }
  if (const auto& time = advice.gpus.front().time) object["cache_state"] = name_of(time->cache_state);
  if (!advice.proposals.empty()) object["proposals"] = json_list(advice.proposals, proposal_json, advice);
  return merged(object, {{"assumptions", advice.assumptions}});
}

std::string lost_text(std::int64_t conflicts, std::int64_t unaligned = 0) {
  const std::string text = conflicts > 0 ? counted(conflicts, "conflict cycle") : "no conflicts";
  return unaligned > 0 ? fmt::format("{}, {} lost to misalignment", text, counted(unaligned, "cycle")) : text;
}

void add_effect(Page& page, const LayoutAdvice::Gpu& now, const LayoutProposal::OnGpu& then, bool with_conflicts) {
  std::vector<std::string> parts;
  if (with_conflicts) parts.push_back(lost_text(then.conflict_cycles));
  if (then.waves_per_simd) {
    const bool same = then.waves_per_simd == now.waves_per_simd;
    parts.push_back(fmt::format("{}{} per SIMD{}", same ? "still " : "", counted(*then.waves_per_simd, "wave"),
                                same ? "" : fmt::format(" instead of {}", *now.waves_per_simd)));
  }
  if (!parts.empty()) page.paragraph("   ", "{}: {}", now.name, joined(parts));
  if (now.time && then.time)
    page.paragraph("     ", "{}: {}", time_change(*now.time, *then.time).text(), then.time->text());
}

/// What the times say of the chosen proposals, where that is not that they are faster.
void add_caution(Page& page, const LayoutAdvice& advice) {
  std::set<TimeVerdict> verdicts;
  for (const LayoutProposal& proposal : advice.proposals) {
    for (std::size_t gpu = 0; proposal.chosen && gpu < advice.gpus.size(); ++gpu) {
      if (const auto &now = advice.gpus[gpu].time, &then = proposal.gpus[gpu].time; now && then)
        verdicts.insert(time_change(*now, *then).verdict);
    }
  }
  if (verdicts.contains(TimeVerdict::Slower))
    page.line("Removing the conflicts makes the launch slower where that is said below.");
  if (verdicts == std::set{TimeVerdict::Same})
    page.line("No starred proposal by itself gains more time than the noise.");
}

void add_proposals(Page& page, const LayoutAdvice& advice) {
  const std::int64_t lost = advice.conflict_cycles + advice.unaligned_cycles, left = advice.lost_cycles_left;
  if (lost == 0) return page.line("There is nothing to improve.");
  if (left == lost) return page.line("No layout was found that is free of conflicts, or better than this one.");
  if (left > 0)
    page.line("No layout was found that is free of conflicts. The best still loses {}.", counted(left, "cycle"));
  add_caution(page, advice);
  page.line("Each formula maps the old byte address `offset` to the new one; * marks the advice.");
  for (const LayoutProposal& proposal : advice.proposals) {
    if (proposal.address() == "offset" || advice.repeats_chosen(proposal)) continue;
    page.line("\n {} {}", proposal.chosen ? '*' : '-', page.bold(proposal.address()));
    if (proposal.range.size() < advice.lds_bytes) {
      page.line("   for bytes {} to {}, which have {} now", proposal.range.begin, proposal.range.end - 1,
                lost_text(proposal.conflict_cycles_now));
    }
    const std::uint32_t growth = proposal.lds_bytes - advice.lds_bytes;
    page.line("   {}; {}", lost_text(proposal.conflict_cycles, proposal.unaligned_cycles),
              growth > 0 ? with_commas(growth) + " more bytes of LDS" : "no more LDS");
    for (std::size_t gpu = 0; gpu < advice.gpus.size(); ++gpu)
      add_effect(page, advice.gpus[gpu], proposal.gpus[gpu], advice.gpus.size() > 1 && proposal.conflict_cycles > 0);
    if (!proposal.triton.empty()) page.paragraph("   Triton: ", "{}", proposal.triton);
  }
}

}  // namespace

std::string report_of(const LayoutAdvice& advice, const ReportOptions& options) {
  if (options.json) return json_document(advice_json(advice));
  const bool several = advice.gpus.size() > 1;
  std::string now = lost_text(advice.conflict_cycles, advice.unaligned_cycles);
  for (const LayoutAdvice::Gpu& gpu : advice.gpus) {
    now += (&gpu == advice.gpus.data() ? " on " : " and ") + gpu.name;
    if (several) now += fmt::format(" ({})", with_commas(gpu.conflict_cycles));
  }
  Page page{options};
  page.text = page.bold(wrapped("Now: ", fmt::format("{}, in {} bytes of LDS", now, with_commas(advice.lds_bytes))));
  for (const LayoutAdvice::Gpu& gpu : advice.gpus) {
    if (!gpu.time) continue;
    page.paragraph("     ", "{}{}. {}", several ? gpu.name + ": " : "", gpu.time->text(),
                   conditions_text(gpu.time->cache_state, gpu.time->noise));
  }
  add_proposals(page, advice);
  if (!advice.assumptions.empty()) page.section("Assumptions");
  page.paragraphs("  - ", advice.assumptions);
  return page.text;
}

}  // namespace cdnasim
