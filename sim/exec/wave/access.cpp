#include "sim/exec/wave/access.h"

#include "sim/exec/wave/wave.h"

namespace cdnasim {
namespace {

void widen(Lanes& values, const Transfer& transfer) {
  if (transfer.sign_extends) {
    const int unused = 32 - 8 * transfer.bytes;
    for (std::uint32_t& value : values) value = static_cast<std::int32_t>(value << unused) >> unused;
  }
  if (transfer.half) {
    for (std::uint32_t& value : values) value = transfer.high ? value << 16 : value & 0xFFFF;
  }
}

void write_vectors(const Access& access, const WaveState& state) {
  for (int i = 0; i < access.transfer->result_count; ++i) {
    Lanes& result = state.vector(access.transfer->first_result + i);
    // A result that waited for a sync point may find that the register has been given a pattern since.
    if (state.patterned != nullptr) {
      const auto slot = static_cast<int>(&result - state.vectors);
      state.written_out(slot);
      state.patterned[slot] = {};
    }
    if (access.lanes == kAllLanes) {
      result = access.data[i];
    } else {
      for_each_lane(access.lanes, [&](int lane) { result[lane] = access.data[i][lane]; });
    }
  }
}

void write_scalars(const Access& access, WaveState& state) {
  const Transfer& transfer = *access.transfer;
  for (int i = 0; i < transfer.result_count; ++i) {
    state.scalars[transfer.first_result + i] = transfer.op == MemoryOp::Atomic ? access.data[i][0] : access.data[0][i];
  }
}

void write_lds(const Access& access, LocalMemory& lds) {
  const int dwords = (access.bytes + 3) / 4;
  for_each_lane(access.lanes, [&](int lane) {
    const std::uint32_t address = access.lds_address + lane * access.lds_stride();
    for (int i = 0; i < dwords; ++i) lds.write(std::uint64_t{address} + 4 * i, &access.data[i][lane], 4);
  });
}

}  // namespace

void capture(Access& access, const Wave& wave) {
  const Transfer& transfer = *access.transfer;
  for (int i = 0; i < transfer.source_count; ++i) access.data[i] = wave.state.vector(transfer.sources[i]);
  if (transfer.high && transfer.op == MemoryOp::Store) {
    for (std::uint32_t& value : access.data[0]) value >>= 16;
  }
}

void deliver(Access& access, Wave& wave) {
  const Transfer& transfer = *access.transfer;
  if (transfer.destination == Transfer::Destination::None) return;
  if (transfer.rearrange != nullptr) transfer.rearrange(access);
  widen(access.data[0], transfer);
  if (transfer.destination == Transfer::Destination::Vectors) write_vectors(access, wave.state);
  if (transfer.destination == Transfer::Destination::Scalars) write_scalars(access, wave.state);
  if (transfer.destination == Transfer::Destination::Lds) write_lds(access, wave.workgroup->lds);
}

}  // namespace cdnasim
