#include "tests/sim/exec/alu/test_wave.h"

#include <numeric>

namespace cdnasim::testing {

TestWave::TestWave(Target target) : target_(target), storage_(136) {
  for (Lanes& lanes : storage_) lanes.fill(kUntouched);
  scalars.fill(kUntouched);
  set_scalar_pair(kExec, kAllLanes);
  mode = kHipMode;
  vectors = storage_.data();
  first_agpr = 128;
  vector_count = static_cast<int>(storage_.size());
}

void TestWave::run(const std::string& text) {
  const Computation computation = bind_alu(parse_instruction(text), target_);
  REQUIRE_MESSAGE(computation, text);
  computation(*this);
}

void TestWave::fill_pair(int index, std::uint64_t value) {
  vector(index).fill(value);
  vector(index + 1).fill(value >> 32);
}

void TestWave::count_from(int index, std::uint32_t first) {
  std::iota(vector(index).begin(), vector(index).end(), first);
}

std::uint64_t TestWave::vector_pair(int index, int lane) const {
  return vector(index)[lane] | std::uint64_t{vector(index + 1)[lane]} << 32;
}

void check_examples(std::initializer_list<Example> examples, std::uint32_t mode, Target target) {
  for (const Example& example : examples) {
    TestWave wave(target);
    wave.mode = mode;
    int index = 2;
    for (const std::uint64_t source : example.sources) {
      wave.set_scalar_pair(index, source);
      wave.fill_pair(index, source);
      index += 2;
    }
    wave.run(example.text);
    const Operand written = parse_instruction(example.text).operands[0];
    const bool is_scalar = written.kind == Operand::Kind::Scalar;
    std::uint64_t result = is_scalar ? wave.scalar_pair(written.index) : wave.vector_pair(written.index, 37);
    if (written.count == 1) result &= 0xffffffff;
    INFO(example.text, " from ", example.sources.empty() ? 0 : example.sources[0]);
    CHECK(result == example.result);
  }
}

}  // namespace cdnasim::testing
