// s_load, s_store and s_atomic in their plain, buffer and scratch forms, and the clocks.
#include <cmath>
#include <optional>

#include "sim/exec/memory/buffer_descriptor.h"
#include "sim/exec/memory/memory.h"
#include "sim/exec/memory/spaces.h"

namespace cdnasim {
namespace {

constexpr double kRealTimeMhz = 100;

/// A GPU has been on for a while. malloc, for one, waits until 200 us after its last request, or after time zero.
constexpr std::uint64_t kFirstRealTime = std::uint64_t{1} << 32;

struct ScalarInstruction {
  Transfer transfer;
  DataUse use;
  int lanes;
  int base;
  bool buffer;
  ScalarOffset scaled_offset;
  int scale;
  std::int64_t offset;
};

void capture_scalars(Access& access, const WaveState& state) {
  const Transfer& transfer = *access.transfer;
  for (int i = 0; i < transfer.source_count; ++i) {
    (transfer.op == MemoryOp::Atomic ? access.data[i][0] : access.data[0][i]) = state.scalars[transfer.sources[i]];
  }
}

void run(const ScalarInstruction& scalar, Wave& wave, Effects& effects) {
  const WaveState& state = wave.state;
  Access access(scalar.transfer, first_lanes(scalar.lanes));
  const std::uint64_t offset = std::uint64_t{scalar.scaled_offset(state)} * scalar.scale + scalar.offset;
  std::uint64_t base = state.scalar_pair(scalar.base);
  int reached = scalar.lanes;
  if (scalar.buffer) {
    const BufferDescriptor descriptor(state, scalar.base);
    const std::uint64_t size = std::uint64_t{descriptor.records()} * std::max(1U, descriptor.stride());
    base = descriptor.base();
    reached = std::min<std::uint64_t>(scalar.lanes, offset < size ? (size - offset) / access.bytes : 0);
    access.reached = first_lanes(reached);
  }
  const std::uint64_t address = (base + offset) & ~std::uint64_t{3};
  for (int lane = 0; lane < scalar.lanes; ++lane) access.addresses[lane] = address + 4 * lane;
  capture_scalars(access, state);
  effects.footprint.count = 0;
  if (reached > 0) effects.footprint.add(address, reached * access.bytes);
  reach_global(access, {address, access.addresses[scalar.lanes - 1]}, effects.footprint, scalar.use, wave);
}

Operation bind_clock(const Instruction& instruction, double ticks_per_cycle, std::uint64_t start) {
  Transfer transfer;
  transfer.receive(instruction.operands.at(0));
  return [transfer, ticks_per_cycle, start](Wave& wave, Effects& effects) {
    const auto ticks = start + static_cast<std::uint64_t>(static_cast<double>(wave.now) * ticks_per_cycle);
    Access access(transfer, first_lanes(2));
    access.data[0] = {{static_cast<std::uint32_t>(ticks), static_cast<std::uint32_t>(ticks >> 32)}};
    effects.footprint.count = 0;
    finish(access, wave);
  };
}

}  // namespace

/// The operands are the data, the base and an offset.
Operation bind_scalar_memory(const Instruction& instruction, DataUse use, DeviceClock clock) {
  std::string_view name = instruction.mnemonic;
  if (!take_prefix(name, "s_")) return {};
  if (name == "memtime") return bind_clock(instruction, 1, std::llround(clock.start_us * clock.mhz));
  if (name == "memrealtime")
    return bind_clock(instruction, kRealTimeMhz / clock.mhz,
                      kFirstRealTime + std::llround(clock.start_us * kRealTimeMhz));
  if (name.starts_with("dcache_") || name.starts_with("atc_probe")) {
    return [](Wave&, Effects& effects) { effects.footprint.count = 0; };
  }
  const bool buffer = take_prefix(name, "buffer_");
  const bool scratch = take_prefix(name, "scratch_");
  std::optional<Transfer> transfer = memory_transfer(name);
  const std::vector<Operand>& operands = instruction.operands;
  if (!transfer || operands.size() != 3) return {};

  const int dwords = transfer->bytes / 4;
  const bool atomic = transfer->op == MemoryOp::Atomic;
  transfer->scalar = true;
  if (!atomic) transfer->bytes = 4;
  if (transfer->op != MemoryOp::Load) transfer->send(operands[0]);
  if (register_use(instruction).destinations > 0) transfer->receive(operands[0], dwords);
  const bool in_register = operands[2].kind == Operand::Kind::Scalar;
  const ScalarInstruction scalar{.transfer = *transfer,
                                 .use = use,
                                 .lanes = atomic ? 1 : dwords,
                                 .base = operands[1].index,
                                 .buffer = buffer,
                                 .scaled_offset = ScalarOffset(in_register ? operands[2] : Operand{}),
                                 .scale = scratch ? kLanes : 1,
                                 .offset = in_register ? instruction.modifier("offset") : operands[2].integer};
  return [scalar](Wave& wave, Effects& effects) { run(scalar, wave, effects); };
}

}  // namespace cdnasim
