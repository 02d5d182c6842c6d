// The instruction behind each entry of each stream.
#include "sim/tools/schedule/generate/kernel_writer.h"

namespace cdnasim {
namespace {

using namespace kernel_registers;

constexpr int kWorkgroupThreads = 256;

/// Advances a buffer descriptor by one K tile. The first three choose the step: a staggered K wraps round in one
/// iteration.
std::string increment(const LoopShape& shape, Side side, int entry) {
  const int descriptor = kDescriptor + 4 * side;
  const int limit = shape.shadow_limit ? kShadowLimit + 2 * side : descriptor + 2;
  switch (entry) {
    case 0: return fmt::format("s_cmp_eq_u32 s{}, s{}", kLoopCounter, kWrapIteration);
    case 1: return fmt::format("s_cselect_b32 s{}, s{}, s{}", kStep, kWrap + 2 * side, kIncrement + side);
    case 2: return fmt::format("s_cselect_b32 s{}, s{}, 0", kStep + 1, kWrap + 2 * side + 1);
    case 3: return fmt::format("s_add_u32 s{0}, s{0}, s{1}", descriptor, kStep);
    case 4: return fmt::format("s_addc_u32 s{0}, s{0}, s{1}", descriptor + 1, kStep + 1);
    case 5: return fmt::format("s_sub_u32 s{0}, s{0}, s{1}", limit, kStep);
    case 6: return fmt::format("s_subb_u32 s{0}, s{0}, s{1}", limit + 1, kStep + 1);
    case 7: return fmt::format("s_cmp_eq_u32 s{}, 0", limit + 1);
    default: return fmt::format("s_cselect_b32 s{}, s{}, -1", descriptor + 2, limit);
  }
}

std::string global_read(const KernelPlan& plan, Side side, int entry) {
  const int bytes = plan.shape().load_bytes[side];
  const int descriptor = kDescriptor + 4 * side;
  const auto load = [&](int number, const std::string& target) {
    return fmt::format("buffer_load_dword{} {}v{}, s[{}:{}], 0 offen", bytes == 16 ? "x4" : "", target,
                       plan.registers().load_offset(side, number), descriptor, descriptor + 3);
  };
  if (!plan.shape().direct_to_lds) return load(entry, vector_operand(plan.registers().staging(side, entry)) + ", ");
  if (entry % 2 == 1) return load(entry / 2, "") + " lds";
  if (entry > 0) return fmt::format("s_add_u32 m0, m0, {}", plan.layout(side).padded(kWorkgroupThreads * bytes));
  if (plan.shape().buffers == 2) return fmt::format("s_mov_b32 m0, s{}", kWriteAddress + side);
  return fmt::format("s_add_u32 m0, s{}, s{}", kWriteAddress + side, kWriteOffset);
}

std::string local_write(const KernelPlan& plan, Side side, int load) {
  const int bytes = plan.shape().load_bytes[side];
  return fmt::format("ds_write_b{} v{}, {} offset:{}", 8 * bytes, kLaneWriteAddress + side,
                     vector_operand(plan.registers().staging(side, load)),
                     load * plan.layout(side).padded(kWorkgroupThreads * bytes));
}

std::string local_read(const KernelPlan& plan, Side side, int read) {
  return fmt::format("{} {}, v{} offset:{}", read_mnemonic(plan.shape(), side),
                     vector_operand(plan.registers().read_target(side, read)), kReadAddress + side,
                     plan.read_offset(side, read));
}

/// Moves an offset on to the next of three buffers.
std::string rotation(const KernelPlan& plan, int offset, int entry) {
  if (entry == 0) return fmt::format("s_add_u32 s{0}, s{0}, {1}", offset, plan.buffer_bytes());
  if (entry == 1) return fmt::format("s_cmp_eq_u32 s{}, {}", offset, plan.lds_bytes());
  return fmt::format("s_cmov_b32 s{}, 0", offset);
}

std::string read_swap(const KernelPlan& plan, Side side, int entry) {
  if (plan.shape().buffers == 2)
    return fmt::format("v_xor_b32 v{0}, v{1}, v{0}", kReadAddress + side, kReadSwap + side);
  if (side == kSideA && entry < 3) return rotation(plan, kReadOffset, entry);
  return fmt::format("v_add_u32 v{}, s{}, v{}", kReadAddress + side, kReadOffset, kReadSwap + side);
}

std::string write_swap(const KernelPlan& plan, Side side, int entry) {
  if (plan.shape().buffers == 3) return rotation(plan, kWriteOffset, entry);
  if (!plan.shape().direct_to_lds)
    return fmt::format("v_xor_b32 v{0}, v{1}, v{0}", kLaneWriteAddress + side, kLaneWriteSwap + side);
  return fmt::format("s_xor_b32 s{0}, s{1}, s{0}", kWriteAddress + side, kWriteSwap + side);
}

std::string wait(WaitCounts counts) {
  if (counts.dscnt == kNoCondition && counts.vlcnt == kNoCondition) return "s_nop 0";
  std::string text = "s_waitcnt";
  if (counts.vlcnt != kNoCondition) text += fmt::format(" vmcnt({})", counts.vlcnt);
  if (counts.dscnt != kNoCondition) text += fmt::format(" lgkmcnt({})", counts.dscnt);
  return text;
}

std::string mfma(const KernelPlan& plan, int number) {
  const LoopShape& shape = plan.shape();
  const OperandRegisters& registers = plan.registers();
  const std::array<Fragment, 2> fragments = shape.fragments_of_mfma(number);
  const auto [file, first] = registers.accumulator(fragments[kSideA].tile, fragments[kSideB].tile);
  const std::string_view type = shape.element_bytes() == 1 ? "f8f6f4" : shape.dtype == "f16" ? "f16" : "bf16";
  return fmt::format("v_mfma_f32_{0}x{0}x{1}_{2} {3}[{4}:{5}], {6}, {7}, {3}[{4}:{5}]{8}", shape.mfma_edge,
                     shape.mfma_depth, type, file, first, first + registers.accumulator_size() - 1,
                     vector_operand(registers.factor(kSideA, number)), vector_operand(registers.factor(kSideB, number)),
                     shape.dtype == "bf8" ? " cbsz:1 blgp:1" : "");
}

}  // namespace

std::string instruction_of(const Schedule& schedule, const KernelPlan& plan, Phase phase, Step step) {
  const Side side = side_of(step.stream);
  switch (family_of(step.stream)) {
    case Stream::GrIncA: return increment(schedule.shape, side, step.entry);
    case Stream::GrA: return global_read(plan, schedule.loaded_side(side), step.entry);
    case Stream::LrA0:
    case Stream::LrA1: return local_read(plan, side, number_in_tile(schedule.shape, step));
    case Stream::PackA0:
    case Stream::PackA1: return plan.registers().pack(side, number_in_tile(schedule.shape, step)).text();
    case Stream::LwA: return local_write(plan, side, step.entry);
    case Stream::LrsA: return read_swap(plan, side, step.entry);
    case Stream::LwsA: return write_swap(plan, side, step.entry);
    case Stream::Lcc:
      return step.entry == 0 ? fmt::format("s_sub_u32 s{0}, s{0}, 1", kLoopCounter)
                             : fmt::format("s_cmp_eq_i32 s{}, 2", kLoopCounter);
    case Stream::Sync:
      return schedule.sync[step.entry].barrier ? "s_barrier" : wait(counts_in(schedule, phase, step.entry));
    case Stream::Snop: return fmt::format("s_nop {}", schedule.nops[step.entry]);
    default: return mfma(plan, schedule.mfma_at(step.entry));
  }
}

}  // namespace cdnasim
