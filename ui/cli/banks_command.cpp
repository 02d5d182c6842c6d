#include <memory>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "model/lds/lds_banks.h"
#include "model/machine/machine.h"
#include "sim/analysis/wording.h"
#include "sim/tools/banks/lds_pattern.h"
#include "ui/cli/output.h"
#include "ui/options/common_options.h"

namespace cdnasim::ui {
namespace {

struct BanksArguments : CommonOptions {
  LdsFormulas formulas;
};

Json banks_json(const Machine& machine, const LdsPattern& pattern, const LdsExplanation& explanation) {
  Json groups = Json::array();
  for (const LaneGroupPasses& group : explanation.groups) {
    Json entry = {
        {"lanes", lanes_of(group.lanes)}, {"cycles", group.passes}, {"colliding_lanes", lanes_of(group.colliding)}};
    if (group.colliding != 0) entry["bank"] = group.worst_bank;
    if (pattern.opcode.addresses > 1) entry["address"] = group.address;
    groups.push_back(std::move(entry));
  }
  const LdsCost& cost = explanation.cost;
  return {{"gpu", machine.name},
          {"opcode", pattern.mnemonic},
          {"active_cycles", cost.bank_cycles},
          {"conflict_cycles", cost.conflict_cycles},
          {"address_conflict_cycles", cost.address_cycles},
          {"unaligned_cycles", cost.unaligned_cycles},
          {"misaligned_lanes", lanes_of(explanation.misaligned)},
          {"banks", explanation.banks},
          {"groups_measured", explanation.groups_measured},
          {"groups", groups}};
}

std::string verdict(const LdsExplanation& explanation) {
  if (explanation.misaligned != 0) return "misaligned";
  if (explanation.cost.conflict_cycles == 0) return "no bank conflicts";
  return fmt::format("{}-way bank conflict", std::ranges::max(explanation.groups, {}, &LaneGroupPasses::passes).passes);
}

std::string banks_text(const Machine& machine, const LdsPattern& pattern, const LdsExplanation& explanation) {
  const LdsCost& cost = explanation.cost;
  std::string text = heading(fmt::format("{} on {}: {}", pattern.mnemonic, machine.name, verdict(explanation))) + "\n";
  text += fmt::format("{}, {}; {} banks\n", counted(cost.bank_cycles, "active cycle"),
                      counted(cost.conflict_cycles, "conflict cycle"), explanation.banks);
  if (cost.address_cycles > 0) {
    text += fmt::format("Lanes with one address take turns, for {}.\n", counted(cost.address_cycles, "extra cycle"));
  }
  if (explanation.misaligned != 0) {
    text += wrapped("", fmt::format("Lanes {} are misaligned, which adds {}.", lane_list(explanation.misaligned),
                                    counted(cost.unaligned_cycles, "cycle")));
  }
  if (explanation.groups.empty()) return text;

  text += fmt::format("\n{:<34}{:>6}  {}\n", "lanes served together", "cycles", "worst collision");
  for (const LaneGroupPasses& group : explanation.groups) {
    const std::string which = pattern.opcode.addresses > 1 ? fmt::format(" (offset{})", group.address) : "";
    text += fmt::format(
        "{:<34}{:>6}{}\n", lane_list(group.lanes) + which, group.passes,
        group.colliding != 0 ? fmt::format("  bank {}: lanes {}", group.worst_bank, lane_list(group.colliding)) : "");
  }
  if (!explanation.groups_measured) text += "These lane groups are assumed, not measured.\n";
  return text;
}

ExitStatus run(const BanksArguments& options) {
  if (options.formulas.opcode.empty() || options.formulas.address.empty()) {
    throw InputError("banks needs --op and --address (see --help)");
  }
  const Machine machine = chosen_machine(options);
  const LdsPattern pattern = lds_pattern(machine, options.formulas);
  const LdsExplanation explanation = explain_lds(machine, pattern.opcode, pattern.access);
  if (options.json) {
    print_json(banks_json(machine, pattern, explanation));
  } else {
    print(banks_text(machine, pattern, explanation));
  }
  return ExitStatus::Done;
}

}  // namespace

void add_banks_command(Command& root) {
  Command command =
      root.add_command("banks", "Show the bank conflicts of one LDS instruction",
                       "  cdnasim banks --op ds_read_b32 --address '128*lane'\n"
                       "  cdnasim banks --gpu mi355x --op ds_read_b128 --address '1040*(lane%16) + 32*(lane/16)'\n"
                       "  cdnasim banks --op 'ds_read2_b32 offset1:33' --address '8*lane' --active 'lane < 20'");
  const auto options = std::make_shared<BanksArguments>();
  command.option("--op", "OPCODE", options->formulas.opcode, "An LDS opcode, with its offsets if it has any");
  command.option("--address", "EXPR", options->formulas.address, "The byte address: a C integer expression in `lane`");
  command.option("--active", "EXPR", options->formulas.active, "Lanes for which this is zero take no part");
  add_common_options(command, *options);
  command.action([options] { return run(*options); });
}

}  // namespace cdnasim::ui
