// The hottest loop of any kernel: its steps, moves within it, and the search.
#include "sim/tools/schedule/loop/main_loop.h"

#include <random>

#include <doctest/doctest.h>

#include "sim/load/load.h"
#include "sim/support/text.h"
#include "sim/tools/check/check.h"
#include "sim/tools/schedule/default_schedule.h"
#include "sim/tools/schedule/loop/loop_code.h"
#include "tests/sim/tools/schedule/schedules.h"
#include "tests/support/error_message.h"
#include "tests/support/scratch_folder.h"

namespace cdnasim::testing {
namespace {

constexpr const char* kSnippet = R"(
  .set first, 4
  v_lshlrev_b32 v1, 3, v0
  s_mov_b32 s0, 8
top:
  ds_read_b64 v[first:first+1], v1  // named
  ds_read_b64 v[6:7], v1 offset:512
  s_waitcnt lgkmcnt(0)
  v_mfma_f32_16x16x16_f16 v[8:11], v[4:5], v[4:5], v[8:11]
  v_mfma_f32_16x16x16_f16 v[12:15], v[6:7], v[6:7], v[12:15]
  s_nop 5
  v_mov_b32 v2, v8
  s_sub_u32 s0, s0, 1
  s_cmp_eq_u32 s0, 0
  s_cbranch_scc0 top
  s_endpgm
)";

InstructionIndex index_with(const Program& program, std::string_view part) {
  const auto found =
      std::ranges::find_if(program.instructions, [&](const Instruction& one) { return contains(one.text, part); });
  return static_cast<InstructionIndex>(found - program.instructions.begin());
}

TEST_CASE_FIXTURE(ScratchFolder, "a move takes along what depends on it, and places waits and wait states afresh") {
  const MainLoop timed = time_main_loop(prepare({.input = write("k.s", kSnippet)}));
  const Program& program = *timed.job.program;
  const auto moved = [&](std::string_view what, std::string_view place) {
    return listing_with_move(program, timed.loop(), index_with(program, what), index_with(program, place));
  };
  const std::string later = moved("v[6:7], v1", "v_mov_b32");
  CHECK_CONTAINS(later, "  ds_read_b64 v[first:first+1], v1  // named\n  s_waitcnt lgkmcnt(0)\n  v_mfma");
  // The ISA guide asks for seven wait states between this MFMA and a read of its result.
  CHECK_CONTAINS(
      later,
      "v[8:11]\n  s_nop 6\n  v_mov_b32 v2, v8\n  ds_read_b64 v[6:7], v1 offset:512\n  s_waitcnt lgkmcnt(0)\n  v_mfma");
  const std::string earlier = moved("s_cmp_eq", "ds_read");
  CHECK_CONTAINS(earlier, "top:\n  s_sub_u32 s0, s0, 1\n  s_cmp_eq_u32 s0, 0\n  ds_read");
  CHECK_CONTAINS(earlier, "s_waitcnt lgkmcnt(1)");
  CHECK_CONTAINS(error_message([&] { moved("s_waitcnt", "ds_read"); }), "move those");
  CHECK_CONTAINS(error_message([&] { moved("s_cbranch", "ds_read"); }), "cannot move there");

  const std::vector<LoopStep> steps = steps_of(timed.result, timed.loop());
  CHECK(steps.front().index == -1);
  CHECK(steps.back().index == 1);
  CHECK(steps[2].cause == Cause::WaitLds);
  CHECK_CONTAINS(error_message([&] { time_main_loop(prepare({.input = write("flat.s", "s_nop 0\ns_endpgm\n")})); }),
                 "no loop");
}

/// The result with loads landing early and late, which shows a missing wait or barrier.
std::array<std::string, 2> extreme_results(const Job& job) {
  return {result_of(job, {LoadLanding::Earliest, true}), result_of(job, {LoadLanding::Latest, false})};
}

TEST_CASE("random orders of a GEMM's loop give its values, and pass the checker") {
  LoopShape staged = make_loop_shape({"64x96x64", "NT"});
  staged.direct_to_lds = false;
  std::mt19937_64 random(7);
  for (const LoopShape& shape :
       {staged, make_loop_shape({"64x64x64", "TN", "tf32"}), make_loop_shape({"96x64x64", "NN", "f16", 3})}) {
    const GemmShape& tile = shape.tile;
    const MainLoop timed =
        time_main_loop(schedule_job(default_schedule(shape), {.gemm = GemmShape{tile.m, tile.n, 6 * tile.k}}));
    const reorder::LoopBody body(*timed.job.program, timed.loop());
    reorder::Arrangement arrangement{body.own_order()};
    for (int round = 0; round < 4; ++round) {
      for (int move = 0; move < 60; ++move) {
        const auto from = static_cast<int>(random() % body.nodes().size());
        body.move(arrangement.order, from, static_cast<int>(random() % body.nodes().size()));
      }
      arrangement.ages = {static_cast<int>(random() % 64), static_cast<int>(random() % 400)};
      Job job = timed.job;
      job.program =
          std::make_shared<const Program>(reorder::program_with(body, reorder::LoopWriter(body).slots_of(arrangement)));
      INFO(shape.text(), " round ", round);
      CHECK(job.program->listing != timed.job.program->listing);
      CHECK((extreme_results(job) == extreme_results(timed.job)));
      CHECK(check_kernel(job, {.advice = false}).clean());
    }
  }
}

TEST_CASE("the search spreads a loop's blocks of reads and loads among its MFMAs, whatever the threads") {
  const Job job = with_settings(
      schedule_job(plain_schedule(make_loop_shape({"128x128x64", "TN"})), {.gemm = GemmShape{128, 128, 2048}}),
      {"l2.always_hits=true", "tlb.miss_ns=0"});
  const MainLoop given = time_main_loop(job);
  const OptimizedLoop found = optimize_loop(given, {.candidates = 120}, {.threads = 1});
  CHECK(found.loop.result.time_us < 0.95 * given.result.time_us);
  CHECK(found.rejected.empty());
  CHECK((extreme_results(found.loop.job) == extreme_results(job)));
  CHECK((optimize_loop(given, {.candidates = 120}, {.threads = 2}).loop.job.program->listing ==
         found.loop.job.program->listing));
}

}  // namespace
}  // namespace cdnasim::testing
