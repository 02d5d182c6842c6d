#include "sim/tools/check/unused/use_rules.h"

#include <algorithm>

#include "sim/support/text.h"
#include "sim/tools/check/undefined/flow_rules.h"

namespace cdnasim::check {
namespace {

/// EXEC, M0, the mode and the like, which instructions read without naming them.
bool controls_wave(int bit) {
  return bit == kModeBit || (bit >= kFlatScratch && bit < kFirstVectorBit && bit / 2 != kVcc / 2);
}

RegisterSet lane_masks_of(const InstructionFacts& facts, const FlowRule& flow, bool is_gate) {
  RegisterSet masks, numbers;
  for (const FlowOperand& source : flow.sources) {
    RegisterSet& set = source.count == 2 && (is_gate || source.lane_mask) ? masks : numbers;
    for (int dword = 0; dword < source.count; ++dword) set.set(source.first + dword);
  }
  if (facts.instruction->mnemonic.starts_with("v_div_fmas")) masks.set(kVcc).set(kVcc + 1);
  return masks & ~numbers;
}

UseRule use_rule(const InstructionFacts& facts, bool snippet) {
  const std::string& name = facts.instruction->mnemonic;
  const Unit unit = facts.timing.unit;
  const FlowRule flow = flow_rule(facts);
  const bool shuffles = unit == Unit::Lds && (contains(name, "permute") || contains(name, "swizzle"));
  const bool computes = unit == Unit::Valu || unit == Unit::Mfma || unit == Unit::Salu || shuffles;
  const bool is_gate = flow.kind == FlowRule::Kind::Logic && flow.result.count == 2;
  const bool is_vector = unit == Unit::Valu || unit == Unit::Vmem || facts.lds_role != LdsRole::None;
  return {.acts = snippet || !computes || facts.writes.empty() || std::ranges::any_of(facts.writes, controls_wave),
          .by_lane = is_gate || (is_vector && facts.lane_wise),
          .lane_masks = lane_masks_of(facts, flow, is_gate),
          .drops_strays = !snippet && name.starts_with("buffer_store"),
          .whole_results = !facts.lane_wise || contains(name, "format")};
}

}  // namespace

std::vector<UseRule> use_rules(const std::vector<InstructionFacts>& facts, bool snippet) {
  std::vector<UseRule> rules;
  rules.reserve(facts.size());
  for (const InstructionFacts& instruction : facts) rules.push_back(use_rule(instruction, snippet));
  return rules;
}

}  // namespace cdnasim::check
