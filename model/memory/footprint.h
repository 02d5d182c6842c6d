// What one memory instruction asks of the caches.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "model/machine/basics.h"

namespace cdnasim {

/// The number of a cache line: its byte address over kLineBytes.
enum class Line : std::uint64_t {};

/// A line, and which of its 64-byte halves are touched.
class LineTouch {
 public:
  static constexpr unsigned kBothHalves = 3;

  LineTouch() = default;
  constexpr LineTouch(Line line, unsigned halves) : bits_(static_cast<std::uint64_t>(line) << 2 | halves) {}
  static constexpr LineTouch whole(std::uint64_t address) { return {Line{address / kLineBytes}, kBothHalves}; }

  constexpr Line line() const { return Line{bits_ >> 2}; }
  constexpr unsigned halves() const { return bits_ & kBothHalves; }
  constexpr int half_count() const { return static_cast<int>(halves() + 5) / 4; }
  constexpr std::uint64_t address() const { return (bits_ >> 2) * kLineBytes; }
  constexpr LineTouch moved(std::uint64_t lines) const {
    LineTouch touch = *this;
    touch.bits_ += lines << 2;
    return touch;
  }
  friend bool operator==(LineTouch, LineTouch) = default;

 private:
  std::uint64_t bits_;
};

/// The lines of one instruction, in the order of the first lane that touches each.
struct Footprint {
  static constexpr int kMaxLines = 4 * kLanes;

  int count = 0;
  std::array<LineTouch, kMaxLines> lines;

  std::span<const LineTouch> touches() const { return {lines.data(), static_cast<std::size_t>(count)}; }

  /// Adds `bytes`, at most 64, from `address`.
  void add(std::uint64_t address, int bytes);
};

using LaneAddresses = std::array<std::uint64_t, kLanes>;

/// Replaces `footprint` with the lines that the active lanes touch, `bytes` from each address.
void coalesce(const LaneAddresses& addresses, LaneMask active, int bytes, Footprint& footprint);

/// The same for an atomic. Lanes with one address take turns, so a line is listed once for each turn.
void coalesce_atomic(const LaneAddresses& addresses, LaneMask active, Footprint& footprint);

/// Whether lanes of `bytes` each are too few to fill half of what they touch.
bool is_sparse(std::span<const LineTouch> lines, int bytes);

/// The level that answers a request, where the caches' tags do not decide it: for an access whose addresses are not
/// known, and for the host's memory, which no cache holds.
enum class Home : std::uint8_t { ByTags, L2, Llc, Hbm, Host };

struct CachePolicy {
  bool sc0 : 1 = false, sc1 : 1 = false, nt : 1 = false;  ///< The instruction's bits.
  Home home : 3;             ///< g++ 12 refuses an initializer here, so declare a policy with {}.
  bool partial : 1 = false;  ///< A store that fills little of each half line.
};

enum class MemoryOp : std::uint8_t { Load, Store, Atomic };

/// buffer_wbl2 and buffer_inv.
enum class Fence : std::uint8_t { None, WriteBack, Invalidate };

}  // namespace cdnasim
