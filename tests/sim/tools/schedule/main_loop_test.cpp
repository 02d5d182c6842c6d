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

struct SmallLoop : ScratchFolder {
  /// The listing after one move in a loop of `body`, which follows `before` and is followed by the label `done`.
  std::string moved(const std::string& before, const std::string& body, std::string_view what, std::string_view place,
                    const Defines& defines = {}) {
    const Program program = load_assembly(before + "\ntop:\n" + body + "\ns_cbranch_scc0 top\ndone:\nv_nop\ns_endpgm\n",
                                          "k.s", {.defines = defines});
    const InstructionIndex last = index_with(program, "s_cbranch_scc0");
    const Loop loop{.first = program.instructions[last].branch_target, .last = last};
    return listing_with_move(program, loop, index_with(program, what), index_with(program, place), defines);
  }
};

TEST_CASE_FIXTURE(SmallLoop, "a loop does not change its size under a jump that is a number") {
  // 24 bytes with the branch. The move drops the s_nop.
  const std::string body = "v_mov_b32 v1, 1\ns_nop 0\nv_mov_b32 v2, 2\nv_mov_b32 v3, 3\nv_mov_b32 v4, 4";
  const auto move_after = [&](const std::string& jump) { return moved(jump, body, "v1, 1", "v3, 3"); };
  const auto computed = [](const std::string& distance) {
    return "s_getpc_b64 s[8:9]\nhere:\ns_add_u32 s8, s8, " + distance + "\ns_addc_u32 s9, s9, 0\ns_setpc_b64 s[8:9]";
  };
  CHECK_CONTAINS(move_after("s_cbranch_vccz done"), "v3, 3\nv_mov_b32 v1, 1");
  CHECK_CONTAINS(move_after(computed("done-here")), "v3, 3\nv_mov_b32 v1, 1");
  CHECK_CONTAINS(error_message([&] { move_after("s_cbranch_vccz 6"); }), "a fixed number of bytes");
  CHECK_CONTAINS(error_message([&] { move_after(computed("36")); }), "a fixed number of bytes");
}

TEST_CASE_FIXTURE(SmallLoop, "nothing passes a computed jump's label or a conditional directive") {
  const std::string jump = "s_getpc_b64 s[8:9]\nhere:\ns_add_u32 s8, s8, mid-here\ns_setpc_b64 s[8:9]";
  CHECK_CONTAINS(error_message([&] { moved(jump, "v_mov_b32 v1, 1\nmid:\nv_mov_b32 v2, 2", "v1, 1", "v2, 2"); }),
                 "cannot move there");
  CHECK_CONTAINS(
      moved("", "v_mov_b32 v1, N\nv_mov_b32 v2, 2\n.if N\nv_mov_b32 v3, 3\n.endif", "v1, 1", "v3, 3", {{"N", "1"}}),
      "v2, 2\nv_mov_b32 v1, N\n.if N\nv_mov_b32 v3, 3\n.endif");
}

TEST_CASE_FIXTURE(SmallLoop, "a flat load is awaited with both counters at zero") {
  const std::string body =
      "flat_load_dword v1, v[6:7]\nglobal_load_dword v2, v0, s[4:5]\nv_mov_b32 v4, 4\ns_waitcnt vmcnt(0) "
      "lgkmcnt(0)\nv_mov_b32 v3, v1";
  CHECK_CONTAINS(moved("", body, "v3, v1", "v4, 4"), "s_waitcnt vmcnt(0) lgkmcnt(0)\nv_mov_b32 v3, v1");
}

TEST_CASE_FIXTURE(SmallLoop, "a read that the largest count had covered gets a wait when its use moves up") {
  std::string body = "ds_read_b32 v1, v0\nv_mov_b32 v4, 4\n";
  for (int read = 0; read < 15; ++read) body += "ds_read_b32 v2, v0\n";
  CHECK_CONTAINS(moved("", body + "s_waitcnt lgkmcnt(15)\nv_mov_b32 v3, v1", "v3, v1", "v4, 4"),
                 "s_waitcnt lgkmcnt(0)\nv_mov_b32 v3, v1");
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
