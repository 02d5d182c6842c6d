#include "model/memory/footprint.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "sim/support/hash.h"
#include "sim/support/vectorized.h"

namespace cdnasim {
namespace {

/// The lanes that may add something: those whose bytes are not all in the half line of the lane before.
CDNASIM_VECTORIZED LaneMask lanes_leaving_half_line(const LaneAddresses& addresses, int bytes) {
  LaneMask leaving = 1;
  for (int lane = 1; lane < kLanes; ++lane) {
    const std::uint64_t previous = addresses[lane - 1];
    const std::uint64_t moved = (addresses[lane] ^ previous) | ((addresses[lane] + bytes - 1) ^ previous);
    leaving |= LaneMask{moved / kHalfLineBytes != 0} << lane;
  }
  return leaving;
}

class FootprintBuilder {
 public:
  explicit FootprintBuilder(Footprint& footprint) : footprint_(footprint) {
    for (const LineTouch touch : footprint.touches()) see(touch.line());
  }

  void add(std::uint64_t address, int bytes) {
    const std::uint64_t first = address / kHalfLineBytes;
    const std::uint64_t last = (address + bytes - 1) / kHalfLineBytes;
    add_half(first);
    if (last != first) add_half(last);
  }

 private:
  void add_half(std::uint64_t half) {
    const Line line{half / 2};
    const unsigned bit = 1U << half % 2;
    for (int i = see(line) ? footprint_.count - 1 : -1; i >= 0; --i) {
      LineTouch& touch = footprint_.lines[i];
      if (touch.line() != line) continue;
      touch = {line, touch.halves() | bit};
      return;
    }
    if (footprint_.count < Footprint::kMaxLines) footprint_.lines[footprint_.count++] = {line, bit};
  }

  /// False if the line is certainly new, which spares the search.
  bool see(Line line) {
    const std::uint64_t hash = hash_bits(static_cast<std::uint64_t>(line), kFilterBits), bit = 1ULL << hash % 64;
    return (std::exchange(seen_[hash / 64], seen_[hash / 64] | bit) & bit) != 0;
  }

  static constexpr int kFilterBits = 10;

  Footprint& footprint_;
  std::array<std::uint64_t, (1 << kFilterBits) / 64> seen_{};
};

}  // namespace

void Footprint::add(std::uint64_t address, int bytes) { FootprintBuilder(*this).add(address, bytes); }

void coalesce(const LaneAddresses& addresses, LaneMask active, int bytes, Footprint& footprint) {
  footprint.count = 0;
  FootprintBuilder builder(footprint);
  const LaneMask after_inactive = ~(active << 1);
  for (LaneMask lanes = active & (lanes_leaving_half_line(addresses, bytes) | after_inactive); lanes != 0;
       lanes &= lanes - 1) {
    builder.add(addresses[std::countr_zero(lanes)], bytes);
  }
}

bool is_sparse(std::span<const LineTouch> lines, int bytes) {
  int touched = 0;
  for (const LineTouch touch : lines) touched += touch.half_count() * kHalfLineBytes;
  return 2 * bytes * kLanes < touched;
}

void coalesce_atomic(const LaneAddresses& addresses, LaneMask active, Footprint& footprint) {
  footprint.count = 0;
  while (active != 0) {
    const int turn = footprint.count;
    std::array<std::uint64_t, kLanes> taken;
    auto* end = taken.begin();
    for (LaneMask lanes = active; lanes != 0; lanes &= lanes - 1) {
      const int lane = std::countr_zero(lanes);
      const LineTouch touch{Line{addresses[lane] / kLineBytes}, 1U << addresses[lane] / kHalfLineBytes % 2};
      const auto touches = std::span(footprint.lines).subspan(turn, footprint.count - turn);
      const auto known = std::ranges::find(touches, touch.line(), &LineTouch::line);
      if (known == touches.end()) {
        footprint.lines[footprint.count++] = touch;
      } else if (std::find(taken.begin(), end, addresses[lane]) == end) {
        *known = {touch.line(), known->halves() | touch.halves()};
      } else {
        continue;
      }
      *end++ = addresses[lane];
      active &= ~(LaneMask{1} << lane);
    }
  }
}

}  // namespace cdnasim
