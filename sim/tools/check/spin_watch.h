// Recognises two uses of shared memory that machine code does not mark: waiting for a flag, and reading the value that
// an atomic starts from.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "sim/analysis/hazards/instruction_facts.h"
#include "sim/support/hash.h"

namespace cdnasim::check {

/// Counts how often one wave reads the same things again, without touching anything new in between.
class SpinWatch {
 public:
  /// A loop that reads nothing new this many times, with no barrier in it, is taken to be waiting.
  static constexpr int kRepeatsOfPoll = 1024;

  /// `where` stands for the access's lanes and addresses. Returns whether the wave has made it lately.
  bool note(InstructionIndex instruction, std::uint64_t where, bool steers) {
    const std::uint64_t key = hash_bits(where + instruction, 64) | 1;
    std::uint64_t& slot = recent_[hash_bits(key ^ key >> 31, kSlotBits)];
    const bool repeats = std::exchange(slot, key) == key;
    since_turn_ = repeats ? since_turn_ + (steers ? 1 : 0) : 0;
    since_barrier_ = repeats ? since_barrier_ + (steers ? 1 : 0) : 0;
    return repeats;
  }

  void pass_barrier() { since_barrier_ = 0; }
  bool polls() const { return since_barrier_ >= kRepeatsOfPoll; }

  /// Whether the wave should let others run. That takes few repeats if the instruction is `known` to be for flags.
  bool yields(bool known) {
    if (since_turn_ < (known ? 3 : kRepeatsOfPoll + kSlots)) return false;
    since_turn_ = 0;
    return true;
  }

 private:
  static constexpr int kSlotBits = 8, kSlots = 1 << kSlotBits;

  std::array<std::uint64_t, kSlots> recent_{};
  int since_turn_ = 0, since_barrier_ = 0;
};

/// One wave's last few reads since its last barrier.
class RecentReads {
 public:
  template <class Addresses>
  void add(InstructionIndex instruction, const Addresses& addresses, LaneMask lanes) {
    Read& read = reads_[count_++ % reads_.size()];
    read.instruction = instruction;
    read.lanes = lanes;
    std::ranges::copy(addresses, read.addresses.begin());
  }

  void clear() { count_ = 0; }

  /// The newest read of `address`, or kNoInstruction.
  InstructionIndex reader_of(std::uint64_t address) const {
    for (std::size_t age = 1; age <= std::min(count_, reads_.size()); ++age) {
      const Read& read = reads_[(count_ - age) % reads_.size()];
      for (int lane = 0; lane < kLanes; ++lane) {
        if ((read.lanes >> lane & 1) != 0 && read.addresses[lane] == address) return read.instruction;
      }
    }
    return kNoInstruction;
  }

 private:
  struct Read {
    InstructionIndex instruction;
    LaneMask lanes;
    LaneAddresses addresses;
  };

  std::array<Read, 4> reads_{};
  std::size_t count_ = 0;
};

}  // namespace cdnasim::check
