#include "sim/exec/wave/access.h"

#include <cstring>

#include "sim/exec/wave/wave.h"

namespace cdnasim {
namespace {

using Quad = std::uint32_t __attribute__((vector_size(16)));
using Square = std::array<Quad, 4>;

CDNASIM_INLINE Square transposed(const Square& rows) {
  const Quad a = __builtin_shufflevector(rows[0], rows[1], 0, 4, 1, 5),
             b = __builtin_shufflevector(rows[2], rows[3], 0, 4, 1, 5);
  const Quad c = __builtin_shufflevector(rows[0], rows[1], 2, 6, 3, 7),
             d = __builtin_shufflevector(rows[2], rows[3], 2, 6, 3, 7);
  return {__builtin_shufflevector(a, b, 0, 1, 4, 5), __builtin_shufflevector(a, b, 2, 3, 6, 7),
          __builtin_shufflevector(c, d, 0, 1, 4, 5), __builtin_shufflevector(c, d, 2, 3, 6, 7)};
}

template <int kDwords>
CDNASIM_INLINE void load_dwords(const detail::LanePointers& from, std::array<Lanes, 4>& data) {
  for (int lane = 0; lane < kLanes; lane += 4) {
    Square lanes{};
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) std::memcpy(&lanes[i], from[lane + i], 4 * kDwords);
    const Square dwords = transposed(lanes);
#pragma GCC unroll 4
    for (int i = 0; i < kDwords; ++i) std::memcpy(&data[i][lane], &dwords[i], sizeof(Quad));
  }
}

template <int kDwords>
CDNASIM_INLINE void store_dwords(const std::array<Lanes, 4>& data, const detail::LanePointers& to) {
  for (int lane = 0; lane < kLanes; lane += 4) {
    Square dwords{};
#pragma GCC unroll 4
    for (int i = 0; i < kDwords; ++i) std::memcpy(&dwords[i], &data[i][lane], sizeof(Quad));
    const Square lanes = transposed(dwords);
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) std::memcpy(to[lane + i], &lanes[i], 4 * kDwords);
  }
}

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

namespace detail {

CDNASIM_VECTORIZED void load_lanes(const LanePointers& from, int dwords, std::array<Lanes, 4>& data) {
  if (dwords == 4) return load_dwords<4>(from, data);
  dwords == 2 ? load_dwords<2>(from, data) : load_dwords<1>(from, data);
}

CDNASIM_VECTORIZED void store_lanes(const std::array<Lanes, 4>& data, int dwords, const LanePointers& to) {
  if (dwords == 4) return store_dwords<4>(data, to);
  dwords == 2 ? store_dwords<2>(data, to) : store_dwords<1>(data, to);
}

CDNASIM_VECTORIZED bool is_dense(const Access& access) {
  if (access.reached == 0 || (access.reached & (access.reached + 1)) != 0) return false;
  const int lanes = std::countr_one(access.reached);
  std::uint64_t difference = 0;
  for (int lane = 0; lane < lanes; ++lane) difference |= (access.addresses[lane] - 4 * lane) ^ access.addresses[0];
  return difference == 0;
}

}  // namespace detail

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
