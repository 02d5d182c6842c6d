#include "sim/isa/timing_class.h"

#include <algorithm>
#include <initializer_list>

#include "sim/isa/memory_shapes.h"
#include "sim/isa/mfma_shape.h"
#include "sim/isa/mnemonic.h"
#include "sim/support/text.h"

namespace cdnasim {
namespace {

using Names = std::initializer_list<std::string_view>;

struct KindRule {
  TimingKind kind;
  Unit unit;
  Names prefixes;
};

// The first rule with a matching prefix decides.
const KindRule kKindRules[] = {
    {TimingKind::Mfma, Unit::Mfma, {"v_mfma_", "v_smfmac_"}},
    {TimingKind::Transcendental64, Unit::Valu, {"v_rcp_f64", "v_rsq_f64", "v_sqrt_f64"}},
    {TimingKind::Transcendental, Unit::Valu, {"v_exp_", "v_log_", "v_rcp_", "v_rsq_", "v_sqrt_", "v_sin_", "v_cos_"}},
    {TimingKind::PackedF32, Unit::Valu, {"v_pk_add_f32", "v_pk_mul_f32", "v_pk_fma_f32", "v_pk_mov_b32"}},
    {TimingKind::ValuSlow,
     Unit::Valu,
     {"v_permlane", "v_cvt_pk_fp8", "v_cvt_pk_bf8", "v_cvt_sr_", "v_bitop3_b16", "v_fma_mixlo", "v_fma_mixhi"}},
    {TimingKind::Valu, Unit::Valu, {"v_"}},
    {TimingKind::Lds, Unit::Lds, {"ds_"}},
    {TimingKind::CacheControl, Unit::Vmem, {"buffer_inv", "buffer_wb"}},
    {TimingKind::Vmem, Unit::Vmem, {"global_", "buffer_", "tbuffer_", "flat_", "scratch_"}},
    {TimingKind::Smem,
     Unit::Smem,
     {"s_load_", "s_store_", "s_buffer_", "s_scratch_", "s_atomic_", "s_dcache_", "s_memtime", "s_memrealtime",
      "s_atc_"}},
    {TimingKind::Branch, Unit::Branch, {"s_branch", "s_cbranch_", "s_setpc_", "s_swappc_", "s_call_"}},
    {TimingKind::Nop, Unit::Internal, {"s_nop"}},
    {TimingKind::Sleep, Unit::Internal, {"s_sleep"}},
    {TimingKind::WaitCount, Unit::Internal, {"s_waitcnt"}},
    {TimingKind::Barrier, Unit::Internal, {"s_barrier"}},
    {TimingKind::SetPriority, Unit::Internal, {"s_setprio"}},
    {TimingKind::End, Unit::Internal, {"s_endpgm"}},
    {TimingKind::Message,
     Unit::Internal,
     {"s_sendmsg", "s_icache_inv", "s_ttracedata", "s_wakeup", "s_incperflevel", "s_decperflevel", "s_trap",
      "s_sethalt", "s_setkill"}},
    {TimingKind::Salu, Unit::Salu, {""}},
};

struct PairingRule {
  Pairing pairing;
  Names parts;
};

// The first rule with a part of the mnemonic decides.
const PairingRule kPairingRules[] = {
    {Pairing::Never, {"v_pk_", "v_cvt_pk_bf16", "v_dot", "v_readfirstlane", "v_readlane", "v_writelane"}},
    {Pairing::Wide, {"64", "v_mul_lo_", "v_mul_hi_"}},
    {Pairing::Light,
     {"v_mov_b32", "v_add_f32", "v_sub_f32", "v_subrev_f32", "v_mul_f32", "v_fma_f32", "v_fmac_f32", "v_fmamk_f32",
      "v_fmaak_f32"}},
    {Pairing::Integer,
     {"v_add_u32", "v_sub_u32", "v_subrev_u32", "v_and_b32", "v_or_b32", "v_xor_b32", "v_bitop3_b32", "v_lshrrev_b32",
      "v_ashrrev_i32", "v_cndmask_b32"}},
    {Pairing::Main, {""}},
};

Pairing pairing_of(const Instruction& instruction) {
  if (instruction.form == Instruction::Form::Dpp || instruction.form == Instruction::Form::Sdwa) return Pairing::Never;
  const auto matches = [&](const PairingRule& rule) {
    return std::ranges::any_of(rule.parts, [&](std::string_view part) { return contains(instruction.mnemonic, part); });
  };
  return std::ranges::find_if(kPairingRules, matches)->pairing;
}

void read_scalar_use(const Instruction& instruction, TimingClass& timing) {
  const bool second_is_written = contains(instruction.mnemonic, "_co_") ||
                                 in_family(instruction.mnemonic, Names{"v_div_scale", "v_mad_u64", "v_mad_i64"});
  for (int position = 0; const Operand& operand : instruction.operands) {
    const bool written = position++ <= (second_is_written ? 1 : 0);
    (written ? timing.writes_scalar : timing.reads_scalar) |= operand.kind == Operand::Kind::Scalar;
  }
}

std::int64_t immediate_of(const Instruction& instruction) {
  return instruction.operands.empty() ? 0 : instruction.operands[0].integer;
}

void read_wait_counts(const Instruction& instruction, TimingClass& timing) {
  if (instruction.operands.empty()) {
    timing.vmcnt = instruction.modifier("vmcnt", kMaxVmcnt);
    timing.lgkmcnt = instruction.modifier("lgkmcnt", kMaxLgkmcnt);
  } else {
    const std::int64_t fields = immediate_of(instruction);
    timing.vmcnt = (fields & 15) | (fields >> 14 & 3) << 4;
    timing.lgkmcnt = fields >> 8 & 15;
  }
}

}  // namespace

TimingClass timing_class(const Instruction& instruction, Target target) {
  const KindRule& rule = *std::ranges::find_if(
      kKindRules, [&](const KindRule& candidate) { return in_family(instruction.mnemonic, candidate.prefixes); });
  TimingClass timing{.kind = rule.kind, .unit = rule.unit};
  if (timing.unit == Unit::Valu) read_scalar_use(instruction, timing);
  switch (timing.kind) {
    case TimingKind::Valu: timing.pairing = pairing_of(instruction); break;
    case TimingKind::Mfma: timing.mfma = mfma_shape(instruction, target); break;
    case TimingKind::Lds: timing.lds = lds_opcode(instruction.mnemonic).value_or(LdsOpcode{.addresses = 0}); break;
    case TimingKind::CacheControl:
      if (instruction.has("sc1"))
        timing.memory.fence = instruction.mnemonic == "buffer_inv" ? Fence::Invalidate : Fence::WriteBack;
      break;
    case TimingKind::Vmem:
    case TimingKind::Smem:
      timing.memory = memory_shape(instruction);
      if (timing.memory.flat) timing.lds = lds_opcode_of_flat(timing.memory);
      break;
    case TimingKind::Nop: timing.immediate = immediate_of(instruction) & 15; break;
    case TimingKind::Sleep: timing.immediate = immediate_of(instruction) & 127; break;
    case TimingKind::SetPriority: timing.immediate = immediate_of(instruction) & 3; break;
    case TimingKind::WaitCount: read_wait_counts(instruction, timing); break;
    default: break;
  }
  return timing;
}

std::string_view name_of(Unit unit) {
  static constexpr std::array<std::string_view, kUnits> kNames{"valu", "mfma", "salu",   "smem",
                                                               "lds",  "vmem", "branch", "internal"};
  return kNames[static_cast<int>(unit)];
}

}  // namespace cdnasim
