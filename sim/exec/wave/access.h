// One execution of a memory or LDS instruction. It holds its addresses and data, so that it can be carried out later.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <type_traits>

#include "sim/exec/registers/lanes.h"
#include "sim/exec/wave/host_span.h"
#include "sim/exec/wave/transfer.h"
#include "sim/support/vectorized.h"

namespace cdnasim {

struct Wave;

/// A scalar instruction has one lane for each dword.
struct Access {
  /// Leaves the arrays as they are, since most accesses never use `data`.
  Access(const Transfer& moved, LaneMask active)
      : transfer(&moved), lanes(active), reached(active), bytes(moved.bytes) {}

  const Transfer* transfer;
  LaneMask lanes;        ///< Those that get a result, which is zero unless they reach memory.
  LaneMask reached;      ///< Those that reach memory.
  LaneMask clipped = 0;  ///< Of `reached`: those that a buffer's range cuts down to `clipped_bytes`.
  int bytes;
  int dword_stride = 4;           ///< Larger in a swizzled buffer.
  std::uint32_t lds_address = 0;  ///< Of lane 0, in a load into LDS.
  std::uint32_t format = 0;       ///< The last dword of a buffer descriptor, where data is converted.
  std::array<std::uint8_t, kLanes> clipped_bytes;
  alignas(64) LaneAddresses addresses;
  std::array<Lanes, 4> data;  ///< What is sent, and then what came back.

  int bytes_of(int lane) const { return has_lane(clipped, lane) ? clipped_bytes[lane] : bytes; }
  int lds_stride() const { return bytes > 4 ? 16 : 4; }

  /// From a lane's address to the end of its last dword.
  int span() const { return bytes + (bytes - 1) / 4 * (dword_stride - 4); }
};

/// Copies the registers that the instruction sends into `data`.
void capture(Access& access, const Wave& wave);

/// Writes `data` to the instruction's registers, or to LDS.
void deliver(Access& access, Wave& wave);

namespace detail {

using LanePointers = std::array<std::byte*, kLanes>;

/// Between `data` and where the lanes point: one, two or four dwords for each.
CDNASIM_DECLARED_VECTORIZED void load_lanes(const LanePointers& from, int dwords, std::array<Lanes, 4>& data);
CDNASIM_DECLARED_VECTORIZED void store_lanes(const std::array<Lanes, 4>& data, int dwords, const LanePointers& to);

/// Whether it is the first lanes that reach memory, and each of them the dword after that of the lane before.
CDNASIM_DECLARED_VECTORIZED bool is_dense(const Access& access);

/// False if some lane's bytes need a check.
template <int kBytes, class Memory>
bool point_lanes(const Access& access, Memory& memory, LanePointers& pointers) {
  HostSpan span;
  std::uint64_t starts = 0;  // How many addresses of the span leave room for the bytes.
#pragma GCC unroll 4
  for (int lane = 0; lane < kLanes; ++lane) {
    const std::uint64_t address = access.addresses[lane];
    if (address - span.first >= starts) [[unlikely]] {
      span = memory.span_at(address, access.transfer->op != MemoryOp::Load);
      if (!span.holds(address, kBytes)) return false;
      starts = span.size - kBytes + 1;
    }
    pointers[lane] = span.at(address);
  }
  return true;
}

template <class Memory, class Size>
CDNASIM_INLINE void move_lane(Access& access, Memory& memory, int lane, Size bytes, int first_dword = 0) {
  const std::uint64_t address = access.addresses[lane] + first_dword * access.dword_stride;
  const int dwords = (bytes + 3) / 4;
  std::array<std::uint32_t, 4> words{};
  if (access.transfer->op == MemoryOp::Load) {
    memory.read(address, words.data(), bytes);
    for (int i = 0; i < dwords; ++i) access.data[first_dword + i][lane] = words[i];
  } else {
    for (int i = 0; i < dwords; ++i) words[i] = access.data[first_dword + i][lane];
    memory.write(address, words.data(), bytes);
  }
}

/// A size that the compiler knows turns each lane's copy into one move.
template <int kBytes, class Memory>
void move_lanes(Access& access, Memory& memory) {
  const bool loads = access.transfer->op == MemoryOp::Load;
  if (kBytes == 4 && loads && is_dense(access) &&
      memory.read_all(access.addresses[0], access.data[0].data(), 4 * std::bit_width(access.reached)))
    return;
  if (LanePointers pointers;
      kBytes >= 4 && access.reached == kAllLanes && point_lanes<kBytes>(access, memory, pointers))
    return loads ? load_lanes(pointers, kBytes / 4, access.data) : store_lanes(access.data, kBytes / 4, pointers);
  for_each_lane(access.reached,
                [&](int lane) { move_lane(access, memory, lane, std::integral_constant<int, kBytes>{}); });
}

template <class Memory>
void move_dword_by_dword(Access& access, Memory& memory) {
  for_each_lane(access.reached, [&](int lane) {
    const int bytes = access.bytes_of(lane);
    for (int dword = 0; 4 * dword < bytes; ++dword)
      move_lane(access, memory, lane, std::min(4, bytes - 4 * dword), dword);
  });
}

template <class Memory>
void update_lanes(Access& access, Memory& memory) {
  auto& data = access.data;
  const bool wide = access.bytes == 8;
  for_each_lane(access.lanes, [&](int lane) {
    const auto operand = [&](int i) {
      return wide ? data[2 * i][lane] | std::uint64_t{data[2 * i + 1][lane]} << 32 : data[i][lane];
    };
    std::uint64_t old = 0;
    if (has_lane(access.reached, lane)) {
      const bool two_operands = 4 * access.transfer->source_count > access.bytes;
      memory.read(access.addresses[lane], &old, access.bytes);
      const std::uint64_t updated = access.transfer->atomic.update(old, operand(0), two_operands ? operand(1) : 0);
      memory.write(access.addresses[lane], &updated, access.bytes);
    }
    data[0][lane] = static_cast<std::uint32_t>(old);
    data[1][lane] = static_cast<std::uint32_t>(old >> 32);
  });
}

}  // namespace detail

/// Reads, writes or updates `memory`, lowest lane first.
template <class Memory>
void perform(Access& access, Memory& memory) {
  if (access.transfer->op == MemoryOp::Atomic) return detail::update_lanes(access, memory);
  const bool whole = access.clipped == 0 && access.dword_stride == 4;
  if (access.transfer->op == MemoryOp::Load && (access.reached != kAllLanes || !whole)) {
    std::fill_n(access.data.begin(), (access.bytes + 3) / 4, Lanes{});
  }
  switch (whole ? access.bytes : 0) {
    case 2: return detail::move_lanes<2>(access, memory);
    case 4: return detail::move_lanes<4>(access, memory);
    case 8: return detail::move_lanes<8>(access, memory);
    case 16: return detail::move_lanes<16>(access, memory);
    default: return detail::move_dword_by_dword(access, memory);
  }
}

/// Replaces `footprint` with the lines that those lanes of the access touch.
inline void coalesce(const Access& access, LaneMask lanes, Footprint& footprint) {
  if (access.transfer->op == MemoryOp::Atomic) return coalesce_atomic(access.addresses, lanes, footprint);
  coalesce(access.addresses, lanes, access.bytes, footprint);
}

}  // namespace cdnasim
