// global_*, flat_* and scratch_*, which share an encoding.
#include <optional>

#include "sim/exec/memory/memory.h"
#include "sim/exec/memory/spaces.h"
#include "sim/exec/patterns/shortcuts.h"
#include "sim/support/vectorized.h"

namespace cdnasim {
namespace {

struct FlatInstruction {
  Transfer transfer;
  DataUse use;
  int vector_address;
  int scalar_address;
  std::int32_t offset;

  /// Everything that comes before the addresses.
  void begin(Access& access, Wave& wave, Effects& effects) const {
    if (transfer.destination == Transfer::Destination::Lds) aim_at_lds(access, offset, use, wave, effects.lds);
    if (moves_data(use)) capture(access, wave);
  }
};

CDNASIM_VECTORIZED void join_halves(const Lanes& low, const Lanes& high, std::int64_t offset,
                                    LaneAddresses& addresses) {
  for (int lane = 0; lane < kLanes; ++lane) addresses[lane] = (std::uint64_t{high[lane]} << 32 | low[lane]) + offset;
}

Extent global_addresses(const FlatInstruction& flat, const WaveState& state, LaneAddresses& addresses) {
  const Lanes& low = state.written_out(flat.vector_address);
  if (flat.scalar_address == kAbsent) {
    join_halves(low, state.written_out(flat.vector_address + 1), flat.offset, addresses);
    return extent_of(addresses);
  }
  const std::uint64_t base = state.scalar_pair(flat.scalar_address) + flat.offset;
  const Extent offsets = add_offsets(base, low, 0, addresses);
  return {base + offsets.low, base + offsets.high};
}

bool run_by_pattern(const FlatInstruction& flat, Wave& wave, Footprint& footprint) {
  const Patterned* low = address_pattern(wave, flat.vector_address);
  if (low == nullptr || !stays_below(*low, 0, std::int64_t{1} << 32)) return false;
  std::uint64_t base = 0;
  if (flat.scalar_address != kAbsent) {
    base = wave.state.scalar_pair(flat.scalar_address);
  } else {
    const Patterned* high = address_pattern(wave, flat.vector_address + 1);
    if (high == nullptr || !high->is_uniform()) return false;
    base = std::uint64_t{high->shift} << 32;
  }
  return reach_by_pattern(flat.transfer, *low, base + low->shift + flat.offset, wave, footprint);
}

void run_global(const FlatInstruction& flat, Wave& wave, Effects& effects) {
  if (flat.use == DataUse::Skipped && run_by_pattern(flat, wave, effects.footprint)) return;
  Access access(flat.transfer, wave.state.exec());
  flat.begin(access, wave, effects);
  const Extent extent = global_addresses(flat, wave.state, access.addresses);
  coalesce(access, access.reached, effects.footprint);
  reach_global(access, extent, effects.footprint, flat.use, wave);
}

void run_scratch(const FlatInstruction& flat, Wave& wave, Effects& effects) {
  static constexpr Lanes kNoOffsets{};
  Access access(flat.transfer, wave.state.exec());
  flat.begin(access, wave, effects);
  const std::uint32_t base = flat.scalar_address == kAbsent ? 0 : wave.state.scalars[flat.scalar_address];
  const Lanes& offsets = flat.vector_address == kAbsent ? kNoOffsets : wave.state.written_out(flat.vector_address);
  add_offsets(0, offsets, base + flat.offset, access.addresses);
  effects.footprint.count = 0;
  reach_scratch(access, effects.footprint, flat.use, wave);
}

/// The part of `whole` that falls in an aperture, with addresses that count from its start.
Access part_in(const Access& whole, std::uint64_t aperture) {
  Access part = whole;
  part.lanes = 0;
  for_each_lane(whole.lanes, [&](int lane) {
    if (whole.addresses[lane] >> 32 == aperture >> 32) part.lanes |= lane_bit(lane);
    part.addresses[lane] = static_cast<std::uint32_t>(whole.addresses[lane]);
  });
  part.reached = part.lanes;
  return part;
}

void run_flat(const FlatInstruction& flat, Wave& wave, Effects& effects) {
  Access global(flat.transfer, wave.state.exec());
  flat.begin(global, wave, effects);
  const Extent extent = global_addresses(flat, wave.state, global.addresses);
  Access lds = part_in(global, kSharedAperture);
  Access scratch = part_in(global, kPrivateAperture);
  global.reached = global.lanes &= ~(lds.lanes | scratch.lanes);

  coalesce(global, global.reached, effects.footprint);
  if (global.lanes != 0) reach_global(global, extent, effects.footprint, flat.use, wave);
  if (scratch.lanes != 0) {
    // Scratch lanes may need four lines each, which leaves the footprint no room for others that are as scattered.
    Footprint unreported;
    reach_scratch(scratch, global.lanes == 0 ? effects.footprint : unreported, flat.use, wave);
  }
  if (lds.lanes == 0) return;
  effects.flat_reached_lds = (global.lanes | scratch.lanes) == 0;
  std::ranges::copy(lds.addresses, effects.lds.addresses[0].begin());
  effects.lds.active = lds.lanes;
  effects.lds.limit = wave.workgroup->lds_bytes;
  reach_lds(lds, flat.use, wave);
}

/// The operands are: the result if any, the vector address, the data if any, and the scalar address unless flat.
std::optional<FlatInstruction> decode(const Instruction& instruction, std::string_view name, DataUse use) {
  std::optional<Transfer> transfer = memory_transfer(name);
  if (!transfer || transfer->bytes > 16) return std::nullopt;
  const std::vector<Operand>& operands = instruction.operands;
  std::size_t position = 0;
  if (name.starts_with("load_lds") || instruction.has("lds")) {
    transfer->destination = Transfer::Destination::Lds;
  } else if (register_use(instruction).destinations > 0) {
    transfer->receive(operands.at(position++));
  }
  const auto next_register = [&] {
    const bool present = position < operands.size() && operands[position].kind != Operand::Kind::Off;
    ++position;
    return present ? operands[position - 1].index : kAbsent;
  };
  const int vector_address = next_register();
  if (transfer->op != MemoryOp::Load) transfer->send(operands.at(position++));
  return FlatInstruction{*transfer, use, vector_address, next_register(),
                         static_cast<std::int32_t>(instruction.modifier("offset"))};
}

template <void (*kRun)(const FlatInstruction&, Wave&, Effects&)>
Operation bind(const Instruction& instruction, std::string_view name, DataUse use) {
  const std::optional<FlatInstruction> flat = decode(instruction, name, use);
  if (!flat) return {};
  return [flat = *flat](Wave& wave, Effects& effects) { kRun(flat, wave, effects); };
}

}  // namespace

Operation bind_flat_memory(const Instruction& instruction, DataUse use) {
  std::string_view name = instruction.mnemonic;
  if (take_prefix(name, "global_")) return bind<run_global>(instruction, name, use);
  if (take_prefix(name, "scratch_")) return bind<run_scratch>(instruction, name, use);
  if (take_prefix(name, "flat_")) return bind<run_flat>(instruction, name, use);
  return {};
}

}  // namespace cdnasim
