// The patterns that the waves of one XCD have met, and what has been worked out from them.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <vector>

#include "model/memory/footprint.h"
#include "sim/exec/registers/pattern.h"
#include "sim/isa/instruction.h"
#include "sim/support/hash.h"
#include "sim/support/vectorized.h"

namespace cdnasim {

class Patterns {
 public:
  /// An instruction and the values that it reads.
  struct Inputs {
    static constexpr int kMost = 4;

    std::array<std::uint64_t, kMost> values{};
    InstructionIndex instruction = kNoInstruction;

    friend bool operator==(const Inputs&, const Inputs&) = default;
  };

  struct alignas(64) Computed {
    Inputs inputs;
    Patterned result;
  };

  explicit Patterns(std::size_t instructions) : misses_(instructions), uniform_(find(Lanes{}).pattern) {}

  /// Without a pattern if there is no room for another.
  Patterned find(const Lanes& lanes);
  std::size_t size() const { return patterns_.size(); }

  Patterned uniform(std::uint32_t value) const { return {uniform_, value, Patterned::kUniform}; }

  /// a * factor + b in each lane. Both must have a pattern; the result has none if there is no room for it.
  CDNASIM_INLINE Patterned multiply_add(const Patterned& a, std::uint32_t factor, const Patterned& b) {
    const std::uint32_t shift = a.shift * factor + b.shift;
    if (a.is_uniform()) return {b.pattern, shift, b.number};
    if (b.is_uniform() && factor == 1) return {a.pattern, shift, a.number};
    const std::uint64_t key = std::uint64_t{factor} << 32 | std::uint32_t{a.number} << 16 | b.number;
    Combination& known = combinations_[hash_bits(key, kCombinationBits)];
    if (known.key != key) [[unlikely]]
      known = {key, combine(*a.pattern, factor, *b.pattern)};
    return {known.result.pattern, shift, known.result.number};
  }

  /// The one slot where these inputs can be. It may hold others.
  Computed& slot_of(const Inputs& inputs) {
    std::uint64_t hash = inputs.instruction;
    for (const std::uint64_t value : inputs.values) hash = hash * 1021 + value;
    return computed_[hash_bits(hash, kComputedBits)];
  }

  /// As coalesce, for all lanes, with lane 0 at `address`.
  void find_lines(const Patterned& offsets, std::uint64_t address, int bytes, Footprint& footprint);

  /// An instruction whose values keep being new, such as a gather's, stops looking for patterns.
  bool worth_trying(InstructionIndex instruction) const { return misses_[instruction] < kMostMisses; }
  void note_hit(InstructionIndex instruction) { misses_[instruction] -= misses_[instruction] > 0 ? 1 : 0; }
  void note_miss(InstructionIndex instruction) { misses_[instruction] += 2; }

 private:
  static constexpr int kMostMisses = 200;
  static constexpr int kPatternBits = 11;
  static constexpr int kComputedBits = 10;
  static constexpr int kFootprintBits = 8;
  static constexpr int kCombinationBits = 10;

  struct Combination {
    std::uint64_t key = 0;
    Patterned result;
  };

  struct Lines {
    std::uint32_t key = 0;
    std::vector<LineTouch> touches;
  };

  Patterned combine(const Pattern& a, std::uint32_t factor, const Pattern& b);

  std::vector<std::uint8_t> misses_;
  std::deque<Pattern> patterns_;
  std::array<Patterned, 1 << kPatternBits> by_hash_{};
  std::array<Computed, 1 << kComputedBits> computed_{};
  std::array<Lines, 1 << kFootprintBits> footprints_{};
  std::array<Combination, 1 << kCombinationBits> combinations_{};
  const Pattern* uniform_;
};

}  // namespace cdnasim
