#include <doctest/doctest.h>

#include "tests/support/snippet.h"

namespace cdnasim {
namespace {

using namespace testing;

std::pair<int, int> lines_of(const Result& result, const Loop& loop) {
  return {result.program->instructions[loop.first].line, result.program->instructions[loop.last].line};
}

TEST_CASE("an inner loop that takes the time comes before the loop around it") {
  const Result result = simulate(snippet(R"(s_mov_b32 s0, 3
outer:
  s_mov_b32 s1, 10
inner:
  s_nop 7
  s_sub_u32 s1, s1, 1
  s_cmp_lg_u32 s1, 0
  s_cbranch_scc1 inner
  s_sub_u32 s0, s0, 1
  s_cmp_lg_u32 s0, 0
  s_cbranch_scc1 outer
  s_endpgm
)"));
  REQUIRE(result.loops.size() == 2);
  CHECK(lines_of(result, result.loops[0]) == std::pair(5, 8));
  CHECK(result.loops[0].iterations == 30);
  CHECK(lines_of(result, result.loops[1]) == std::pair(3, 11));
  CHECK(result.loops[1].iterations == 3);
  CHECK(result.loops[1].cycles.total() > result.loops[0].cycles.total());
}

TEST_CASE("a jump back from a block out of line is no loop") {
  const Result result = simulate(snippet("s_branch away\nback:\ns_endpgm\naway:\ns_nop 0\ns_branch back\n"));
  CHECK(result.loops.empty());
}

TEST_CASE("a loop that is entered at its test counts that test's executions") {
  const Result result = simulate(snippet(R"(s_mov_b32 s0, 5
  s_branch test
body:
  s_sub_u32 s0, s0, 1
test:
  s_cmp_lg_u32 s0, 0
  s_cbranch_scc1 body
  s_endpgm
)"));
  REQUIRE(result.loops.size() == 1);
  CHECK(lines_of(result, result.loops[0]) == std::pair(4, 7));
  CHECK(result.loops[0].iterations == 6);
}

TEST_CASE("MFMA efficiency is that of the SIMD, however many waves share it") {
  // Each MFMA keeps the matrix unit busy for 16 cycles; each s_nop holds its wave for 64.
  const std::string mfmas = times(4, "v_mfma_f32_16x16x16_f16 v[4:7], v[0:1], v[2:3], v[4:7]\n");
  const auto loop_of = [](const std::string& code, int count) {
    return simulate(snippet(code, {.block = waves(count), .trips = 400})).loops.at(0);
  };
  const Loop alone = loop_of(mfmas + times(7, "s_nop 15\n"), 4);
  CHECK(alone.mfma_efficiency == doctest::Approx(64 / alone.cycles_per_iteration).epsilon(0.03));
  for (const int sharing : {2, 4}) {
    const Loop shared = loop_of(mfmas + times(7, "s_nop 15\n"), 4 * sharing);
    CHECK(shared.mfma_efficiency == doctest::Approx(sharing * alone.mfma_efficiency).epsilon(0.03));
    CHECK(loop_of(times(8, mfmas), 4 * sharing).mfma_efficiency > 0.95);
  }
}

}  // namespace
}  // namespace cdnasim
