// Expected cycles are from AMD's matrix instruction calculator, the CDNA4 ISA guide, public thread traces, and
// tingqli/pyhip, tests/flydsl/attn_4wave/tools/mfma-valu-coissue.md.
#include <doctest/doctest.h>

#include "tests/sim/engine/script.h"

namespace cdnasim::testing {
namespace {

const std::string kValuAdd = "v_add_f32_e32 v0, v1, v2";
const std::string kExp = "v_exp_f32_e32 v0, v1";
const std::string kPacked = "v_pk_mul_f32 v[0:1], v[2:3], v[4:5]";

std::string mfma(const std::string& name, const std::string& modifiers = "") {
  return name + " a[0:3], v[0:1], v[2:3], a[0:3]" + modifiers;
}

const std::string kMfma = mfma("v_mfma_f32_16x16x16_bf16");

/// The steady period of a group of instructions.
Cycle period(const Lines& group) {
  const int size = static_cast<int>(group.size());
  return gap(run({.code = {repeat(group, 6)}}), 3 * size, size);
}

TEST_CASE("each shape holds the matrix unit for its documented cycles") {
  struct Row {
    const char* name;
    Cycle gfx942, gfx950;
  };
  const Row rows[] = {
      {"v_mfma_f32_4x4x1_16b_f32", 8, 8},      {"v_mfma_f32_16x16x1_4b_f32", 32, 32},
      {"v_mfma_f32_16x16x4_f32", 32, 32},      {"v_mfma_f32_32x32x2_f32", 64, 64},
      {"v_mfma_f64_4x4x4_4b_f64", 16, 32},     {"v_mfma_f64_16x16x4_f64", 32, 64},
      {"v_mfma_f32_16x16x8_xf32", 16, 0},      {"v_mfma_f32_32x32x4_xf32", 32, 0},
      {"v_mfma_f32_4x4x4_16b_f16", 8, 8},      {"v_mfma_i32_16x16x4_4b_i8", 32, 32},
      {"v_mfma_f32_32x32x4_2b_bf16", 64, 64},  {"v_mfma_f32_16x16x16_f16", 16, 16},
      {"v_mfma_f32_16x16x32_fp8_bf8", 16, 16}, {"v_mfma_f32_32x32x8_bf16", 32, 32},
      {"v_mfma_i32_32x32x16_i8", 32, 32},      {"v_mfma_f32_16x16x32_bf16", 0, 16},
      {"v_mfma_i32_16x16x64_i8", 0, 16},       {"v_mfma_f32_32x32x16_f16", 0, 32},
      {"v_mfma_f32_16x16x128_f8f6f4", 0, 32},  {"v_mfma_f32_32x32x64_f8f6f4", 0, 64},
      {"v_smfmac_f32_16x16x32_f16", 16, 16},   {"v_smfmac_f32_32x32x32_fp8_fp8", 32, 32},
      {"v_smfmac_f32_16x16x64_bf16", 0, 16},   {"v_smfmac_i32_32x32x64_i8", 0, 32},
  };
  for (const Row& row : rows) {
    INFO(std::string(row.name));
    if (row.gfx942 != 0) CHECK(issues("mi300x", repeat({mfma(row.name)}, 2))[1] == row.gfx942);
    if (row.gfx950 != 0) CHECK(issues("mi355x", repeat({mfma(row.name)}, 2))[1] == row.gfx950);
  }
}

TEST_CASE("f8f6f4 takes half as long only if neither input has 8 bits") {
  CHECK(issues("mi355x", repeat({mfma("v_mfma_f32_16x16x128_f8f6f4", " cbsz:4 blgp:2")}, 2))[1] == 16);
  CHECK(issues("mi355x", repeat({mfma("v_mfma_f32_16x16x128_f8f6f4", " cbsz:4")}, 2))[1] == 32);
}

TEST_CASE("a 16-cycle MFMA hides three plain vector instructions on gfx942") {
  const Cycles extra{0, 0, 0, 4};
  for (int count = 1; count <= 4; ++count)
    CHECK(period(Lines{kMfma} + repeat({kValuAdd}, count)) == 16 + extra[count - 1]);
}

TEST_CASE("an MFMA waits for a transcendental") {
  const Cycles extra{4, 20, 36, 52};
  for (int count = 1; count <= 4; ++count) CHECK(period(Lines{kMfma} + repeat({kExp}, count)) == 16 + extra[count - 1]);
  CHECK(period({kMfma, kValuAdd, kValuAdd, kValuAdd, kMfma, kExp}) == 36);
  CHECK(period({kMfma, kMfma, kValuAdd, kValuAdd, kValuAdd, kExp}) == 48);
}

TEST_CASE("packed f32 never overlaps an MFMA") {
  const Cycles extra{12, 16, 20, 24};
  for (int count = 1; count <= 4; ++count)
    CHECK(period(Lines{kMfma} + repeat({kPacked}, count)) == 16 + extra[count - 1]);
  CHECK(issues("mi355x", {mfma("v_mfma_f32_32x32x16_bf16"), kPacked})[1] == 44);
}

TEST_CASE("from the SIMD's other wave, the same operations cost an MFMA stream their measured extra cycles") {
  constexpr int kGroups = 400;
  // The published stream of packed instructions runs at 5 cycles each, as one does that is shifted by 4 bytes.
  const std::pair<std::string, Cycles> rows[] = {
      {kValuAdd, {0, 0, 0, 4}}, {kExp, {4, 20, 36, 52}}, {"wide " + kPacked, {5, 10, 15, 20}}};
  for (const auto& [operation, extra] : rows) {
    for (int count = 1; count <= 4; ++count) {
      const Lines matrix = Lines{"s_barrier"} + repeat({kMfma}, kGroups);
      const Lines other = Lines{"s_barrier"} + repeat({operation}, count * kGroups);
      const Result result = run({.code = {matrix, {}, {}, {}, other}, .waves = 5});
      INFO(operation << " times " << count);
      CHECK(result.cycles / kGroups == 16 + extra[count - 1]);
    }
  }
}

TEST_CASE("a scaled MFMA that did not stall starts a slot late") {
  CHECK(issues("mi355x", repeat({mfma("v_mfma_scale_f32_16x16x128_f8f6f4")}, 3)) == Cycles{0, 36, 68});
}

TEST_CASE("f32 and sparse MFMAs hold back vector instructions for longer") {
  CHECK(issues("mi300x", {mfma("v_mfma_f32_16x16x4_f32"), kValuAdd})[1] == 32);
  CHECK(issues("mi300x", {mfma("v_smfmac_f32_16x16x32_f16"), kValuAdd})[1] == 8);
}

TEST_CASE("the shapes that gfx950 adds hold back vector and LDS instructions for 8 cycles") {
  CHECK(issues("mi355x", {mfma("v_mfma_f32_16x16x32_bf16"), kValuAdd})[1] == 8);
  CHECK(issues("mi355x", {mfma("v_mfma_f32_16x16x32_bf16"), "ds_read_b32 v0, v1"})[1] == 8);
  CHECK(issues("mi355x", {mfma("v_mfma_f32_16x16x32_fp8_fp8"), kValuAdd})[1] == 4);
  CHECK(issues("mi355x", {mfma("v_mfma_scale_f32_16x16x128_f8f6f4"), "s_add_u32 s0, s1, s2"})[1] == 8);
}

TEST_CASE("the waves of a SIMD share its matrix unit") {
  const Result result = run({.code = {{"s_barrier", kMfma}}, .waves = 5});
  CHECK(issues(result, 1)[1] == issues(result, 0)[1]);
  CHECK(issues(result, 4)[1] == issues(result, 0)[1] + 16);
  CHECK(result.counters.at("SQ_VALU_MFMA_BUSY_CYCLES") == 5 * 16);
}

}  // namespace
}  // namespace cdnasim::testing
