// One wave on which single ALU instructions run, and tables of what they must give.
#pragma once

#include <bit>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include "sim/exec/alu/alu.h"

namespace cdnasim::testing {

/// As HIP kernels run: round to nearest even, all denormals kept, DX10_CLAMP and IEEE.
inline constexpr std::uint32_t kHipMode = 0x3f0;

/// What every register holds at first.
inline constexpr std::uint32_t kUntouched = 0xdeadbeef;

constexpr std::uint64_t f32(float value) { return std::bit_cast<std::uint32_t>(value); }
constexpr std::uint64_t f64(double value) { return std::bit_cast<std::uint64_t>(value); }

/// Has 128 VGPRs and 8 AGPRs, and all lanes active.
class TestWave : public WaveState {
 public:
  explicit TestWave(Target target = Target::Gfx950);
  TestWave(const TestWave&) = delete;
  TestWave& operator=(const TestWave&) = delete;

  void run(const std::string& text);

  /// Gives every lane of a register pair the same value.
  void fill_pair(int index, std::uint64_t value);
  /// Lane n gets `first + n`.
  void count_from(int index, std::uint32_t first);
  std::uint64_t vector_pair(int index, int lane = 0) const;

 private:
  Target target_;
  std::vector<Lanes> storage_;
};

/// The sources are in the register pairs from 2, 4 and 6, scalar and vector alike. The result is the first operand.
struct Example {
  std::string text;
  std::vector<std::uint64_t> sources;
  std::uint64_t result;
};

void check_examples(std::initializer_list<Example> examples, std::uint32_t mode = kHipMode,
                    Target target = Target::Gfx950);

}  // namespace cdnasim::testing
