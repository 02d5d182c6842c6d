// The instruction behind each entry of each stream.
#include "sim/tools/schedule/generate/kernel_writer.h"

namespace cdnasim {
namespace {

using namespace kernel_registers;

constexpr int kWorkgroupThreads = 256;

/// Advances a buffer descriptor by one K tile. The first three choose the step: TensileLite staggers the start of K
/// and wraps round in one iteration, which never comes here.
std::string increment(const LoopShape& shape, Side side, int entry) {
  const int descriptor = kDescriptor + 4 * side;
  const int limit = shape.shadow_limit ? kShadowLimit + 2 * side : descriptor + 2;
  switch (entry) {
    case 0: return fmt::format("s_cmp_eq_u32 s{}, -1", kLoopCounter);
    case 1: return fmt::format("s_cselect_b32 s{}, 0, s{}", kStep, kIncrement + side);
    case 2: return fmt::format("s_cselect_b32 s{}, 0, 0", kStep + 1);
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
  if (entry % 2 == 1) {
    const int descriptor = kDescriptor + 4 * side;
    return fmt::format("buffer_load_dword{} v{}, s[{}:{}], 0 offen lds", bytes == 16 ? "x4" : "",
                       plan.load_offset_register(side, entry / 2), descriptor, descriptor + 3);
  }
  if (entry > 0) return fmt::format("s_add_u32 m0, m0, {}", plan.layout(side).padded(kWorkgroupThreads * bytes));
  if (plan.shape().buffers == 2) return fmt::format("s_mov_b32 m0, s{}", kWriteAddress + side);
  return fmt::format("s_add_u32 m0, s{}, s{}", kWriteAddress + side, kWriteOffset);
}

std::string local_read(const KernelPlan& plan, Side side, int read) {
  const LoopShape& shape = plan.shape();
  const int width = 4 / shape.reads_per_fragment(side);
  const int first = plan.fragment_register(side, shape.fragment_of_read(side, read)) + read * width % 4;
  return fmt::format("{} v[{}:{}], v{} offset:{}", width == 4 ? "ds_read_b128" : "ds_read_b64_tr_b16", first,
                     first + width - 1, kReadAddress + side, plan.read_offset(side, read));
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
  return fmt::format("s_xor_b32 s{0}, s{1}, s{0}", kWriteAddress + side, kWriteSwap + side);
}

std::string wait(WaitCounts counts) {
  if (counts.dscnt == kNoCondition && counts.vlcnt == kNoCondition) return "s_nop 0";
  std::string text = "s_waitcnt";
  if (counts.vlcnt != kNoCondition) text += fmt::format(" vmcnt({})", counts.vlcnt);
  if (counts.dscnt != kNoCondition) text += fmt::format(" lgkmcnt({})", counts.dscnt);
  return text;
}

std::string mfma(const KernelPlan& plan, const std::array<Fragment, 2>& fragments) {
  const auto [file, first] = plan.accumulator(fragments[kSideA].tile, fragments[kSideB].tile);
  const int a = plan.fragment_register(kSideA, fragments[kSideA]);
  const int b = plan.fragment_register(kSideB, fragments[kSideB]);
  return fmt::format("v_mfma_f32_16x16x32_{0} {1}[{2}:{3}], v[{4}:{5}], v[{6}:{7}], {1}[{2}:{3}]", plan.shape().dtype,
                     file, first, first + 3, a, a + 3, b, b + 3);
}

}  // namespace

std::string instruction_of(const Schedule& schedule, const KernelPlan& plan, Phase phase, Step step) {
  const Side side = side_of(step.stream);
  switch (family_of(step.stream)) {
    case Stream::GrIncA: return increment(schedule.shape, side, step.entry);
    case Stream::GrA: return global_read(plan, schedule.loaded_side(side), step.entry);
    case Stream::LrA0:
    case Stream::LrA1: return local_read(plan, side, read_number(schedule.shape, step));
    case Stream::LrsA: return read_swap(plan, side, step.entry);
    case Stream::LwsA: return write_swap(plan, side, step.entry);
    case Stream::Lcc:
      return step.entry == 0 ? fmt::format("s_sub_u32 s{0}, s{0}, 1", kLoopCounter)
                             : fmt::format("s_cmp_eq_i32 s{}, 2", kLoopCounter);
    case Stream::Sync:
      return schedule.sync[step.entry].barrier ? "s_barrier" : wait(counts_in(schedule, phase, step.entry));
    case Stream::Snop: return fmt::format("s_nop {}", schedule.nops[step.entry]);
    default: return mfma(plan, schedule.fragments_at(step.entry));
  }
}

}  // namespace cdnasim
