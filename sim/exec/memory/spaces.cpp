#include "sim/exec/memory/spaces.h"

#include <fmt/core.h>

#include "sim/exec/patterns/patterns.h"
#include "sim/exec/wave/reached_memory.h"
#include "sim/support/vectorized.h"

namespace cdnasim {
namespace {

void poison_lanes(const Access& access, LocalMemory& memory, InstructionIndex store) {
  if (access.transfer->op == MemoryOp::Load || !memory.tracks_poison()) return;
  for_each_lane(access.reached, [&](int lane) { memory.poison(access.addresses[lane], access.bytes, store); });
}

/// The hardware interleaves the lanes' private memory dword by dword.
void add_scratch_lines(const Access& access, const Wave& wave, Footprint& footprint) {
  for (int dword = 0; 4 * dword < access.bytes; ++dword) {
    std::uint64_t previous = 0;
    for_each_lane(access.reached, [&](int lane) {
      const std::uint64_t address = wave.scratch_address + 4 * ((access.addresses[lane] / 4 + dword) * kLanes + lane);
      if (address / kHalfLineBytes != previous) footprint.add(address, 4);
      previous = address / kHalfLineBytes;
    });
  }
}

void report(const Access& access, ReachedLanes& reached) {
  reached.lanes = access.reached;
  reached.dword_stride = access.dword_stride;
  reached.addresses = access.addresses;
  reached.bytes.fill(access.bytes);
  for_each_lane(access.clipped, [&](int lane) { reached.bytes[lane] = access.clipped_bytes[lane]; });
}

}  // namespace

void reach_global(Access& access, Extent extent, const Footprint& footprint, DataUse use, Wave& wave) {
  if (wave.workgroup->reached != nullptr) report(access, wave.workgroup->reached->global);
  MemoryPort& port = *wave.workgroup->port;
  port.check(access, extent, use, wave);
  if (moves_data(use)) port.submit(access, footprint, use, wave);
}

void reach_scratch(Access& access, Footprint& footprint, DataUse use, Wave& wave) {
  if (wave.workgroup->reached != nullptr) report(access, wave.workgroup->reached->scratch);
  add_scratch_lines(access, wave, footprint);
  if (use == DataUse::Unmapped) return;
  const std::uint64_t size = wave.workgroup->scratch_bytes;
  for_each_lane(access.reached, [&](int lane) {
    if (access.addresses[lane] + access.bytes > size) {
      wave.fault(fmt::format("lane {} is at byte {} of its scratch memory, which has {} bytes", lane,
                             static_cast<std::int32_t>(access.addresses[lane]), size));
    }
    access.addresses[lane] += lane * size;
  });
  if (!moves_data(use)) return poison_lanes(access, wave.scratch, wave.current);
  perform(access, wave.scratch);
  finish(access, wave);
}

void reach_lds(Access& access, DataUse use, Wave& wave) {
  if (moves_data(use)) {
    access_lds(access, wave);
  } else {
    poison_lanes(access, wave.workgroup->lds, wave.current);
  }
}

CDNASIM_VECTORIZED void aim_at_lds(Access& access, std::uint32_t offset, DataUse use, Wave& wave, LdsAccess& effects) {
  constexpr std::uint32_t kAddressBits = 0x3FFFF;
  const std::uint32_t first = (wave.state.scalars[kM0] & kAddressBits) + offset;
  const std::uint32_t stride = access.lds_stride();
  access.lds_address = first;
  for (std::uint32_t lane = 0; lane < kLanes; ++lane) effects.addresses[0][lane] = first + lane * stride;
  effects.active = access.lanes;
  effects.limit = wave.workgroup->lds_bytes;

  LocalMemory& lds = wave.workgroup->lds;
  if (moves_data(use) || !lds.tracks_poison()) return;
  for_each_lane(access.lanes, [&](int lane) { lds.poison(effects.addresses[0][lane], access.bytes, wave.current); });
}

CDNASIM_VECTORIZED Extent add_offsets(std::uint64_t base, const Lanes& offsets, std::uint32_t addend,
                                      LaneAddresses& addresses) {
  std::uint32_t low = ~0U;
  std::uint32_t high = 0;
  for (int lane = 0; lane < kLanes; ++lane) {
    const std::uint32_t offset = offsets[lane] + addend;
    low = std::min(low, offset);
    high = std::max(high, offset);
    addresses[lane] = base + offset;
  }
  return {low, high};
}

bool reach_by_pattern(const Transfer& transfer, const Patterned& offsets, std::uint64_t address, Wave& wave,
                      Footprint& footprint) {
  const Workgroup& workgroup = *wave.workgroup;
  const Extent extent{address + offsets.pattern->lowest, address + offsets.pattern->highest};
  const bool poisons_lds = transfer.destination == Transfer::Destination::Lds && workgroup.lds.tracks_poison();
  if (transfer.channels > 0 || transfer.op == MemoryOp::Atomic || poisons_lds ||
      workgroup.port->holder(extent, transfer.bytes) == nullptr)
    return false;
  workgroup.patterns->find_lines(offsets, address, transfer.bytes, footprint);
  if (transfer.op != MemoryOp::Load) {
    Access access(transfer, kAllLanes);
    workgroup.port->check(access, extent, DataUse::Skipped, wave);
  }
  return true;
}

}  // namespace cdnasim
