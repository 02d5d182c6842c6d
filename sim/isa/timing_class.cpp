#include "sim/isa/timing_class.h"

#include <algorithm>
#include <initializer_list>

#include "sim/isa/memory_shapes.h"
#include "sim/isa/mfma_shape.h"
#include "sim/support/text.h"

namespace cdnasim {
namespace {

using Names = std::initializer_list<std::string_view>;

bool starts_with_any(std::string_view mnemonic, Names prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return mnemonic.starts_with(prefix); });
}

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
    {TimingKind::ValuSimple,
     Unit::Valu,
     {"v_add_f32", "v_sub_f32", "v_subrev_f32", "v_mul_f32", "v_fma_f32", "v_fmac_f32", "v_mov_b32", "v_add_u32",
      "v_sub_u32", "v_subrev_u32", "v_and_b32", "v_or_b32", "v_xor_b32", "v_lshrrev_b32", "v_ashrrev_i32"}},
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

bool writes_scalar_register(const Instruction& instruction) {
  const auto& operands = instruction.operands;
  const bool second_is_written = contains(instruction.mnemonic, "_co_") ||
                                 starts_with_any(instruction.mnemonic, {"v_div_scale", "v_mad_u64", "v_mad_i64"});
  return second_is_written || (!operands.empty() && operands[0].kind == Operand::Kind::Scalar);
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
      kKindRules, [&](const KindRule& candidate) { return starts_with_any(instruction.mnemonic, candidate.prefixes); });
  TimingClass timing{.kind = rule.kind, .unit = rule.unit};
  timing.writes_scalar = timing.unit == Unit::Valu && writes_scalar_register(instruction);
  switch (timing.kind) {
    case TimingKind::Mfma: timing.mfma = mfma_shape(instruction, target); break;
    case TimingKind::Lds:
      timing.lds = lds_opcode(instruction.mnemonic, Target::Gfx950).value_or(LdsOpcode{.addresses = 0});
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
