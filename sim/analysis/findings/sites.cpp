#include <algorithm>
#include <bit>
#include <map>
#include <tuple>

#include <fmt/core.h>

#include "model/machine/machine.h"
#include "sim/analysis/findings/rules.h"
#include "sim/analysis/wording.h"
#include "sim/support/ranking.h"

namespace cdnasim {

std::vector<WorkgroupSpan> find_working_spans(const Result& result) {
  constexpr std::int64_t kMostToExit = 100, kShorterBy = 8;
  std::vector<WorkgroupSpan> spans = result.workgroup_spans;
  if (spans.empty()) return spans;
  const std::int64_t longest = std::ranges::max(spans, {}, &WorkgroupSpan::instructions).instructions;
  const std::int64_t exits_within = std::min(kMostToExit * result.resources.waves, longest / kShorterBy);
  std::erase_if(spans, [&](const WorkgroupSpan& span) { return span.instructions < exits_within; });
  return spans;
}

double Evidence::per_wave(InstructionIndex index) const {
  return share(result.instructions[index].executions, working_workgroups() * result.resources.waves);
}

bool Evidence::is_repeated(InstructionIndex index) const {
  constexpr double kLeastIterations = 4;
  // What the others run before they exit comes once for each wave of all.
  const auto all_waves = static_cast<std::int64_t>(result.workgroups) * result.resources.waves;
  return per_wave(index) >= kLeastIterations && result.instructions[index].executions != all_waves;
}

bool Evidence::has_rounds() const {
  return working_workgroups() > static_cast<std::uint64_t>(machine.cus()) * result.occupancy.workgroups_per_cu;
}

std::string Site::describe(const Program& program) const {
  const InstructionIndex heaviest = instructions.front();
  return fmt::format("{} at {}{}", program.instructions[heaviest].mnemonic, program.where(heaviest),
                     instructions.size() > 1 ? fmt::format(" and {} more like it", instructions.size() - 1) : "");
}

std::vector<Site> heaviest_sites(const Evidence& evidence,
                                 const std::function<std::int64_t(InstructionIndex)>& weight) {
  // Accesses that weigh very differently each time have different addresses, even on one line.
  std::map<std::tuple<int, int, std::string, std::int64_t>, Site> by_place;
  for (InstructionIndex index = 0; index < evidence.result.instructions.size(); ++index) {
    const std::int64_t executions = evidence.result.instructions[index].executions;
    const std::int64_t own = executions > 0 ? weight(index) : 0;
    if (own <= 0) continue;
    const Instruction& instruction = evidence.program.instructions[index];
    Site& site = by_place[{instruction.source.file, instruction.source.line, instruction.mnemonic,
                           std::bit_width(static_cast<std::uint64_t>(own / executions))}];
    site.instructions.push_back(index);
    site.weight += own;
    site.executions += executions;
  }
  std::vector<Site> sites;
  for (auto& [place, site] : by_place) {
    rank_by(site.instructions, weight);
    sites.push_back(std::move(site));
  }
  rank_by(sites, &Site::weight);
  return sites;
}

Site merged_site(const std::vector<Site>& all) {
  Site merged;
  for (const Site& site : all) {
    merged.instructions.insert(merged.instructions.end(), site.instructions.begin(), site.instructions.end());
    merged.weight += site.weight;
    merged.executions += site.executions;
  }
  return merged;
}

Terms terms_after(const Evidence& evidence, const Site& site,
                  const std::function<void(Terms&, InstructionIndex)>& change) {
  Terms terms = evidence.estimator.terms();
  for (const InstructionIndex index : site.instructions) change(terms, index);
  return terms;
}

}  // namespace cdnasim
