#include "sim/report/json.h"
#include "sim/report/page.h"
#include "sim/report/phrases.h"

namespace cdnasim {
namespace {

Json lane_group_json(const LdsOpcode& opcode, const LaneGroupPasses& group) {
  Json entry = {
      {"lanes", lanes_of(group.lanes)}, {"cycles", group.passes}, {"colliding_lanes", lanes_of(group.colliding)}};
  if (group.colliding != 0) entry["bank"] = group.worst_bank;
  if (opcode.addresses > 1) entry["address"] = group.address;
  return entry;
}

std::string banks_verdict(const LdsExplanation& explanation) {
  if (explanation.misaligned != 0) return "misaligned";
  if (explanation.cost.conflict_cycles == 0) return "no bank conflicts";
  return fmt::format("{}-way bank conflict", std::ranges::max(explanation.groups, {}, &LaneGroupPasses::passes).passes);
}

}  // namespace

std::string misalignment_text(const LdsExplanation& explanation) {
  return fmt::format("Lanes {} are misaligned, which adds {}.", lane_list(explanation.misaligned),
                     counted(explanation.cost.unaligned_cycles, "cycle"));
}

std::string report_of(const BankAnalysis& banks, const ReportOptions& options) {
  const auto& [gpu, pattern, explanation] = banks;
  const LdsCost& cost = explanation.cost;
  if (options.json) {
    return json_document({{"gpu", gpu},
                          {"opcode", pattern.mnemonic},
                          {"active_cycles", cost.bank_cycles},
                          {"conflict_cycles", cost.conflict_cycles},
                          {"address_conflict_cycles", cost.address_cycles},
                          {"unaligned_cycles", cost.unaligned_cycles},
                          {"misaligned_lanes", lanes_of(explanation.misaligned)},
                          {"banks", explanation.banks},
                          {"groups_measured", explanation.groups_measured},
                          {"groups", json_list(explanation.groups, lane_group_json, pattern.opcode)}});
  }
  Page page{options};
  page.heading("{} on {}: {}", pattern.mnemonic, gpu, banks_verdict(explanation));
  page.line("{}, {}; {} banks", counted(cost.bank_cycles, "active cycle"),
            counted(cost.conflict_cycles, "conflict cycle"), explanation.banks);
  if (cost.address_cycles > 0)
    page.line("Lanes with one address take turns, for {}.", counted(cost.address_cycles, "extra cycle"));
  if (explanation.misaligned != 0) page.paragraph("", "{}", misalignment_text(explanation));
  if (explanation.groups.empty()) return page.text;

  page.line("\n{:<34}{:>6}  {}", "lanes served together", "cycles", "worst collision");
  for (const LaneGroupPasses& group : explanation.groups) {
    const std::string which = pattern.opcode.addresses > 1 ? fmt::format(" (offset{})", group.address) : "";
    page.line("{:<34}{:>6}{}", lane_list(group.lanes) + which, group.passes,
              group.colliding ? fmt::format("  bank {}: lanes {}", group.worst_bank, lane_list(group.colliding)) : "");
  }
  if (!explanation.groups_measured) page.line(kAssumedLaneGroups);
  return page.text;
}

}  // namespace cdnasim
