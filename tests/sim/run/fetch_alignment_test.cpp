// lijinpei-amd/gfx950-fetch-align-demo measured these cycles for each iteration on MI350X.
#include <doctest/doctest.h>

#include "tests/support/recorded_snippet.h"

using namespace cdnasim;
using namespace cdnasim::testing;

TEST_CASE("one s_nop before a loop of 64 packed multiplies takes it from 288 cycles to 352") {
  for (const auto& [shift, cycles] : {std::pair{"", 288}, {"s_nop 0\n", 352}}) {
    const Result result = run_snippet(std::string("s_mov_b32 s4, 9\n.p2align 5\n") + shift + R"(
again:
  .rept 64
  v_pk_mul_f32 v[0:1], v[2:3], v[4:5]
  .endr
  s_sub_u32 s4, s4, 1
  s_cmp_lg_u32 s4, 0
  s_cbranch_scc1 again
  s_endpgm)",
                                      {.gpu = "mi350x", .block = Dimensions{256, 1, 1}});
    const auto& events = result.recording.waves.at(0).events;
    constexpr int kLoopLength = 67;
    CHECK(events.at(5 * kLoopLength).issue() - events.at(4 * kLoopLength).issue() == cycles);
  }
}
