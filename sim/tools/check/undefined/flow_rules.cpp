#include "sim/tools/check/undefined/flow_rules.h"

#include <algorithm>

#include "sim/exec/alu/operands.h"
#include "sim/isa/mnemonic.h"
#include "sim/support/text.h"

namespace cdnasim::check {
namespace {

using Kind = FlowRule::Kind;
using GateOp = FlowRule::Gate::Op;

// clang-format off
constexpr std::string_view kCopying[] = {"v_mov_b", "v_accvgpr_", "v_pk_mov"};
constexpr std::string_view kMerging[] = {
    "v_or_b32", "v_or3", "v_perm_b32", "v_pack", "v_and_or", "v_lshl_or", "v_bfi", "v_alignb", "v_bitop3", "v_cvt_pk",
    "v_cvt_scalef32_pk", "s_pack"};
constexpr std::string_view kAddingToResult[] = {
    "v_mac_", "v_fmac_", "v_pk_fmac_", "v_dot2c_", "v_dot4c_", "v_dot8c_", "v_smfmac_", "s_addk", "s_mulk"};
constexpr std::string_view kTakingLaneMask[] = {"v_cndmask", "v_addc_co", "v_subb_co", "v_subbrev_co"};
constexpr std::pair<std::string_view, Kind> kSpecialFlows[] = {
    {"v_cndmask", Kind::Selects}, {"s_cselect", Kind::Selects}, {"v_and_b32", Kind::Masks},
    {"v_readlane", Kind::ReadsLane}, {"v_readfirstlane", Kind::ReadsLane}, {"v_writelane", Kind::WritesLane},
    {"v_swap", Kind::Swaps}, {"v_permlane16_swap", Kind::Swaps}, {"v_permlane32_swap", Kind::Swaps},
    {"v_mfma_ld_scale", Kind::Opaque}, {"v_mfma", Kind::Multiplies}, {"v_smfmac", Kind::Multiplies},
    {"s_movrel", Kind::Opaque}, {"s_cmov", Kind::Opaque}, {"s_bitset", Kind::Opaque}};
constexpr std::pair<std::string_view, FlowRule::Gate> kGates[] = {
    {"s_mov_b", {GateOp::Or}}, {"s_not_", {GateOp::Or, true}}, {"s_and_", {GateOp::And}}, {"s_or_", {GateOp::Or}},
    {"s_xor_", {GateOp::Xor}}, {"s_andn1_", {GateOp::And, true}}, {"s_orn1_", {GateOp::Or, true}},
    {"s_andn2_", {GateOp::And, false, true}}, {"s_orn2_", {GateOp::Or, false, true}},
    {"s_nand_", {GateOp::And, false, false, true}}, {"s_nor_", {GateOp::Or, false, false, true}},
    {"s_xnor_", {GateOp::Xor, false, false, true}}};
constexpr std::pair<std::string_view, std::uint8_t> kTruthTables[] = {
    {"v_and_b32", 0xC0}, {"v_or_b32", 0xFC}, {"v_and_or_b32", 0xEA}, {"v_bfi_b32", 0xCA}, {"v_bitop3_b32", 0}};
constexpr std::pair<std::string_view, int> kShifts[] = {
    {"s_lshl_b32", 1}, {"s_lshl_b64", 1}, {"v_lshlrev_b32", 1}, {"v_lshlrev_b64", 1},
    {"s_lshr_b32", -1}, {"s_lshr_b64", -1}, {"v_lshrrev_b32", -1}, {"v_lshrrev_b64", -1}};
// clang-format on

void classify(const InstructionFacts& facts, FlowRule& rule) {
  const std::string& name = facts.instruction->mnemonic;
  rule.kind = in_family(name, kMerging) ? Kind::Merges : Kind::Computes;
  rule.copies = in_family(name, kCopying);
  for (const auto& [prefix, gate] : kGates) {
    if (!name.starts_with(prefix)) continue;
    rule.kind = Kind::Logic;
    rule.gate = gate;
    rule.copies = prefix == "s_mov_b";
  }
  const auto* special =
      std::ranges::find_if(kSpecialFlows, [&](const auto& row) { return name.starts_with(row.first); });
  if (special != std::end(kSpecialFlows)) rule.kind = special->second;
  for (const Kind moving : {Kind::Merges, Kind::Masks, Kind::Selects, Kind::ReadsLane, Kind::WritesLane, Kind::Swaps})
    rule.copies |= rule.kind == moving;
  const bool whole = facts.instruction->form <= Instruction::Form::Vop3;
  for (const auto& [mnemonic, table] : kTruthTables) {
    if (name == mnemonic && whole) rule.truth_table = facts.instruction->modifier("bitop3", table);
  }
  for (const auto& [mnemonic, direction] : kShifts) {
    if (name == mnemonic && whole) rule.shifts = direction;
  }
  if (name.starts_with("v_mbcnt")) rule.counts_from = contains(name, "_hi_") ? 32 : 0;
  if (facts.timing.unit == Unit::Branch) rule.kind = Kind::Branches;
}

/// Each half of a packed 32-bit operation takes one dword of each source, and the other is often left unset.
void pick_halves(const Instruction& instruction, FlowRule& rule) {
  const std::int64_t low = instruction.modifier("op_sel"), high = instruction.modifier("op_sel_hi", 7);
  for (int position = 0; FlowOperand& source : rule.sources) {
    source.picks = {static_cast<int>(low >> position & 1), static_cast<int>(high >> position & 1)};
    if (rule.copies)
      source.picks = position == 0 ? std::array{source.picks[0], kUnpicked} : std::array{kUnpicked, source.picks[0]};
    ++position;
  }
}

}  // namespace

FlowOperand flow_operand(const Operand& operand) {
  if (operand.kind == Operand::Kind::Scalar) return {.first = operand.index, .count = operand.count};
  if (operand.kind == Operand::Kind::Vector) return {.first = kFirstVectorBit + operand.index, .count = operand.count};
  return {.constant = operand.kind == Operand::Kind::Integer ? operand.integer : -1};
}

FlowRule flow_rule(const InstructionFacts& facts) {
  const Instruction& instruction = *facts.instruction;
  const std::string& name = instruction.mnemonic;
  FlowRule rule;
  if (facts.is_memory() || facts.timing.unit == Unit::Internal) return rule;
  classify(facts, rule);

  const std::span operands(instruction.operands);
  const bool writes_lane_mask = name.starts_with("v_cmp");
  if (facts.use.destinations > 0 && !writes_lane_mask) rule.result = flow_operand(operands[0]);
  const std::size_t results = rule.kind == Kind::Swaps ? 0 : facts.use.destinations;
  std::ranges::transform(operands.subspan(results), std::back_inserter(rule.sources), flow_operand);
  if (in_family(name, kTakingLaneMask)) rule.sources.back().lane_mask = true;
  if (name.starts_with("v_pk_") && rule.result.count == 2) pick_halves(instruction, rule);
  if (in_family(name, kAddingToResult)) {
    const std::size_t position = rule.kind == Kind::Multiplies ? 2 : rule.sources.size();
    rule.sources.insert(rule.sources.begin() + static_cast<int>(position), rule.result);
  }
  if (facts.use.reads[kSccBit] && name.starts_with("s_")) rule.sources.push_back({.first = kSccBit, .count = 1});
  if (name.starts_with("s_cbranch_vcc")) rule.sources = {{.first = kVcc, .count = 2}};
  if (rule.kind == Kind::Logic) {
    rule.saves_exec = contains(name, "saveexec");
    if (name.ends_with("exec_b64")) rule.sources.push_back({.first = kExec, .count = 2});
    rule.sources.resize(2);
  }
  if (name.starts_with("v_permlane")) rule.swap_distance = contains(name, "16") ? 16 : 32;
  if (instruction.form == Instruction::Form::Dpp) {
    try {
      rule.dpp = std::make_shared<const alu::Dpp>(instruction);
    } catch (const alu::Malformed&) {
      rule.kind = Kind::Opaque;  // The executor refuses it, if a wave gets there.
    }
  }
  return rule;
}

}  // namespace cdnasim::check
