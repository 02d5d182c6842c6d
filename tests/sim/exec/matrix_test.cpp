// The gfx942 places are printed by ROCm/amd_matrix_instruction_calculator (--get-register); those of gfx950's own
// shapes are read from the tables in the CDNA4 ISA guide, 7.1.5, 7.2.1 and 7.5.1.
#include "sim/exec/matrix/matrix.h"

#include <bit>
#include <cmath>
#include <map>
#include <vector>

#include <doctest/doctest.h>

namespace cdnasim {
namespace {

constexpr int kA = 32, kB = 40, kExtra = 48;

/// Bits that start at `bit` of a lane's operand.
struct Element {
  int lane;
  int bit;
  std::uint64_t value;
};

/// D is at v0, A at v32, B at v40, and indices or scales at v48 and v49.
class Registers {
 public:
  Registers() { state.vectors = storage_.data(); }

  Registers& set(int first, Element element) {
    for (int i = 0; i < 64; ++i) {
      const int bit = element.bit + i;
      if ((element.value >> i & 1) != 0) storage_[first + bit / 32][element.lane] |= 1U << bit % 32;
    }
    return *this;
  }
  Registers& fill(int first, int count, std::uint32_t value) {
    for (int i = first; i < first + count; ++i) storage_[i].fill(value);
    return *this;
  }

  /// The dwords of D that are not zero, by register and lane.
  using Results = std::map<std::pair<int, int>, std::uint32_t>;
  Results run(const std::string& text, Target target = Target::Gfx950) {
    const Computation computation = bind_matrix(parse_instruction(text), target);
    REQUIRE(static_cast<bool>(computation));
    computation(state);
    Results results;
    for (int index = 0; index < kA; ++index) {
      for (int lane = 0; lane < kLanes; ++lane) {
        if (storage_[index][lane] != 0) results[{index, lane}] = storage_[index][lane];
      }
    }
    return results;
  }

  WaveState state{.mode = 0x3f0};

 private:
  std::vector<Lanes> storage_{64};
};
using Results = Registers::Results;

constexpr std::uint32_t bits(float value) { return std::bit_cast<std::uint32_t>(value); }
constexpr std::uint32_t kSix = bits(6), kSixHigh = 0x40180000;

std::string dense(const std::string& name) { return "v_mfma_" + name + " v[0:31], v[32:39], v[40:47], 0"; }

TEST_CASE("one element of A times one of B lands where AMD says") {
  struct Case {
    std::string name;
    Element a, b;
    int result, lane;
    std::uint32_t expected = kSix;
    Target target = Target::Gfx942;
  };
  constexpr std::uint64_t kTwo = std::bit_cast<std::uint64_t>(2.0), kThree = std::bit_cast<std::uint64_t>(3.0);
  const Case cases[] = {
      {"f32_32x32x1_2b_f32", {61, 0, bits(2)}, {49, 0, bits(3)}, 29, 49},
      {"f32_16x16x1_4b_f32", {61, 0, bits(2)}, {57, 0, bits(3)}, 13, 57},
      {"f32_4x4x1_16b_f32", {49, 0, bits(2)}, {51, 0, bits(3)}, 1, 51},
      {"f32_32x32x2_f32", {61, 0, bits(2)}, {49, 0, bits(3)}, 13, 49},
      {"f32_16x16x4_f32", {61, 0, bits(2)}, {57, 0, bits(3)}, 1, 57},
      {"f32_16x16x8_xf32", {45, 32, bits(2) + 0x1fff}, {41, 32, bits(3)}, 1, 57},
      {"f32_32x32x4_2b_f16", {61, 48, 0x4000}, {49, 48, 0x4200}, 29, 49},
      {"f32_16x16x4_4b_bf16", {61, 48, 0x4000}, {57, 48, 0x4040}, 13, 57},
      {"i32_4x4x4_16b_i8", {49, 24, 0xfe}, {51, 24, 3}, 1, 51, -6U},
      {"f32_32x32x8_f16", {61, 16, 0x4000}, {49, 16, 0x4200}, 13, 49},
      {"f32_16x16x16_bf16", {45, 48, 0x4000}, {41, 48, 0x4040}, 1, 57},
      {"i32_32x32x16_i8", {61, 24, 2}, {49, 24, 3}, 13, 49, 6},
      {"f32_16x16x32_fp8_bf8", {45, 56, 0x48}, {41, 56, 0x46}, 1, 57},
      {"f64_16x16x4_f64", {61, 0, kTwo}, {57, 0, kThree}, 7, 25, kSixHigh},
      {"f64_4x4x4_4b_f64", {61, 0, kTwo}, {63, 0, kThree}, 1, 31, kSixHigh},
      // The 8-bit floats of gfx950 have a bias one lower.
      {"f32_16x16x32_fp8_bf8", {45, 56, 0x40}, {41, 56, 0x42}, 1, 57, kSix, Target::Gfx950},
      {"f32_16x16x32_f16", {45, 112, 0x4000}, {41, 112, 0x4200}, 1, 57, kSix, Target::Gfx950},
      {"i32_32x32x32_i8", {61, 120, 2}, {49, 120, 3}, 13, 49, 6, Target::Gfx950},
  };
  for (const Case& test : cases) {
    CAPTURE(test.name);
    CHECK(Registers().set(kA, test.a).set(kB, test.b).run(dense(test.name), test.target) ==
          Results{{{test.result, test.lane}, test.expected}});
  }
}

TEST_CASE("every product is added once to C, which may be a constant or the result itself") {
  Registers registers;
  registers.fill(kA, 4, 0x3c003c00).fill(kB, 4, 0x40004000);
  CHECK(registers.run("v_mfma_f32_32x32x16_f16 v[0:15], v[32:35], v[40:43], 0.5").at({15, 63}) == bits(32.5F));
  const Results again = registers.run("v_mfma_f32_32x32x16_f16 v[0:15], v[32:35], v[40:43], v[0:15]");
  CHECK(again.size() == 1024);
  CHECK(again.at({0, 0}) == bits(64.5F));
}

TEST_CASE("f16 denormals are kept, infinities too, and f32 is fused") {
  const std::string halves = dense("f32_16x16x16_f16");
  CHECK(Registers().set(kA, {0, 0, 0x8001}).set(kB, {0, 0, 0x3c00}).run(halves).at({0, 0}) == bits(-0x1p-24F));
  CHECK(Registers().set(kA, {0, 0, 0x7c00}).set(kB, {0, 0, 0x3c00}).run(halves).at({0, 0}) == 0x7f800000);
  const Element wide{0, 0, bits(1 + 0x1p-12F)};
  CHECK(Registers().set(kA, wide).set(kB, wide).run("v_mfma_f32_16x16x4_f32 v[0:3], v32, v40, -1.0").at({0, 0}) ==
        bits(0x1p-11F + 0x1p-24F));
}

TEST_CASE("cbsz and abid broadcast A, blgp moves B, and on f64 they negate") {
  const auto run = [](int a_lane, int b_lane, const std::string& modifiers) {
    return Registers()
        .set(kA, {a_lane, 0, bits(2)})
        .set(kB, {b_lane, 0, bits(3)})
        .run(dense("f32_16x16x1_4b_f32") + modifiers);
  };
  CHECK(run(48, 0, " cbsz:2 abid:3") == Results{{{0, 0}, kSix}});
  CHECK(run(48, 32, " cbsz:1 abid:1") == Results{{{8, 0}, kSix}});
  CHECK(run(32, 0, " blgp:1") == Results{{{8, 0}, kSix}});
  CHECK(run(0, 16, " blgp:3") == Results{{{0, 0}, kSix}});
  CHECK(run(16, 48, " blgp:7") == Results{{{4, 0}, kSix}});
  const Element two{0, 0, std::bit_cast<std::uint64_t>(2.0)};
  CHECK(Registers()
            .set(kA, two)
            .set(kB, two)
            .run("v_mfma_f64_16x16x4_f64 v[0:7], v[32:33], v[40:41], 2.0 neg:[1,0,1]")
            .at({1, 0}) == (kSixHigh | 1U << 31));
}

TEST_CASE("a sparse A picks rows of B by its indices") {
  // A[5][22] is the second stored element of its four, and B[22][9] is where the calculator puts it.
  CHECK(Registers()
            .set(kA, {37, 48, 0x4000})
            .set(kExtra, {37, 20, 0b1000})
            .set(kB, {41, 96, 0x4200})
            .run("v_smfmac_f32_16x16x32_f16 v[0:3], v[32:33], v[40:43], v48 abid:2") == Results{{{1, 25}, kSix}});
  CHECK(Registers()
            .set(kA, {37, 24, 2})
            .set(kExtra, {37, 20, 0b1000})
            .set(kB, {41, 48, 3})
            .run("v_smfmac_i32_32x32x32_i8 v[0:15], v[32:33], v[40:43], v48 abid:1") == Results{{{1, 41}, 6}});
  // k = 42: the third group of lanes stores it in A, and B has it in v5 of the second group.
  CHECK(Registers()
            .set(kA, {37, 80, 0x4000})
            .set(kExtra, {37, 8, 0b1000})
            .set(kB, {25, 160, 0x4200})
            .run("v_smfmac_f32_16x16x64_f16 v[0:3], v[32:35], v[40:47], v48") == Results{{{1, 25}, kSix}});
}

TEST_CASE("f8f6f4 mixes formats, whose layouts differ, and scales each 32 steps") {
  // k = 85, row 13, column 9. An 8-bit operand has it in v5 of the second group, the others in the third group.
  const Element e4m3{29, 168, 0x40}, e2m3{41, 126, 0x14}, e2m1{41, 84, 0x5};
  const std::string operands = "f32_16x16x128_f8f6f4 v[0:3], v[32:39], v[40:47], 0";
  CHECK(Registers().set(kA, e4m3).set(kB, e2m3).run("v_mfma_" + operands + " blgp:2") == Results{{{1, 57}, kSix}});
  Registers scaled;
  scaled.set(kA, e4m3).set(kB, e2m1).set(kExtra, {45, 16, 254}).set(kExtra + 1, {41, 8, 3});
  CHECK(scaled.run("v_mfma_scale_" + operands + ", v48, v49 op_sel:[0,1,0] op_sel_hi:[1,0,0] blgp:4") ==
        Results{{{1, 57}, bits(48)}});
  CHECK(scaled.run("v_mfma_scale_" + operands + ", 4.0, 0.5 blgp:4") == Results{{{1, 57}, bits(12)}});
  CHECK(std::isnan(std::bit_cast<float>(
      scaled.fill(kExtra, 1, 255).run("v_mfma_scale_" + operands + ", v48, 1.0 blgp:4").at({1, 57}))));
}

}  // namespace
}  // namespace cdnasim
