#pragma once

#include <array>
#include <cstdint>

#include "model/machine/basics.h"
#include "sim/isa/instruction.h"

namespace cdnasim {

/// vmcnt or lgkmcnt: a wave's outstanding operations, which retire in the order of their issue.
class WaitCounter {
 public:
  static constexpr std::uint32_t kCapacity = 64;

  struct Entry {
    Cycle done = 0;  ///< kNever until it is known.
    InstructionIndex instruction = 0;
    std::uint32_t event = 0;  ///< The wave's count of instructions when it issued.
  };

  using Entries = std::array<Entry, kCapacity>;

  explicit WaitCounter(Entries& entries) : entries_(&entries) {}

  /// The operation that keeps the counter above `allowed` for longest after `now`, or null if none does.
  const Entry* blocker(std::uint32_t allowed, Cycle now) {
    while (issued_ - retired_ > allowed && entry(retired_).done <= now) ++retired_;
    if (issued_ - retired_ <= allowed) return nullptr;
    const Entry* latest = &entry(retired_);
    for (std::uint32_t serial = retired_ + 1; serial != issued_ - allowed; ++serial) {
      if (entry(serial).done >= latest->done) latest = &entry(serial);
    }
    return latest;
  }

  /// A full counter keeps the next operation from issuing.
  const Entry* blocker_of_next(Cycle now) { return blocker(kCapacity - 2, now); }

  Entry& add(const Entry& operation) { return entry(issued_++) = operation; }

  /// For a new wave. Short ones then all use the same few entries.
  void reset() { issued_ = retired_ = 0; }

  void prefetch() const {
    for (const std::uint32_t serial : {retired_, (retired_ + issued_) / 2, issued_}) __builtin_prefetch(&entry(serial));
  }

 private:
  Entry& entry(std::uint32_t serial) const { return (*entries_)[serial % kCapacity]; }

  std::uint32_t issued_ = 0;
  std::uint32_t retired_ = 0;
  Entries* entries_;
};

}  // namespace cdnasim
