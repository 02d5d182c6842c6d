#include "sim/tools/compare/compare.h"

#include <algorithm>
#include <random>
#include <utility>

#include "sim/formats/thread_trace/thread_trace.h"
#include "tests/support/error_message.h"
#include "tests/support/recorded_snippet.h"
#include "tests/support/trace_folder.h"

using namespace cdnasim;
using namespace cdnasim::testing;

namespace {

Program program_of(const std::vector<std::string>& lines) {
  Program program;
  for (const std::string& line : lines) program.instructions.push_back(parse_instruction(line));
  return program;
}

std::string changes(const std::vector<std::string>& a, const std::vector<std::string>& b) {
  std::string words;
  for (const LineMatch& match : match_lines(program_of(a), program_of(b))) {
    words += std::string(name_of(match.change)) + (match.b != kNoInstruction ? std::to_string(match.b) : "") + " ";
  }
  return words;
}

const std::string kRead = "ds_read_b32 v2, v0\n";
const std::string kWork = "s_nop 7\ns_nop 6\ns_nop 5\n";
const std::string kUse = "s_waitcnt lgkmcnt(0)\ns_endpgm\n";

}  // namespace

TEST_CASE("lines are matched across moves, edits, removals and additions") {
  CHECK(changes({"s_nop 0", "s_nop 1", "s_nop 2", "ds_read_b32 v1, v0", "v_mov_b32 v3, v4", "s_barrier"},
                {"ds_read_b32 v1, v0", "s_nop 0", "s_nop 1", "s_nop 2", "v_mov_b32 v5, v4", "s_sleep 1"}) ==
        "same1 same2 same3 moved0 edited4 removed added5 ");
}

TEST_CASE("a repeated instruction is matched by its neighbours, not by its count") {
  CHECK(changes({"s_nop 0", "s_barrier", "s_nop 1", "s_barrier"},
                {"s_barrier", "s_nop 0", "s_barrier", "s_nop 1", "s_barrier"}) == "same1 same2 same3 same4 added0 ");
}

TEST_CASE("in any reordering, each instruction finds a different one with its text") {
  for (int seed = 0; seed < 3; ++seed) {
    std::mt19937 random(seed);
    std::vector<std::string> a(200);
    for (std::string& line : a) line = "s_movk_i32 s0, " + std::to_string(random() % 60);
    std::vector<std::string> b = a;
    std::ranges::shuffle(b, random);
    for (const LineMatch& match : match_lines(program_of(a), program_of(b))) {
      CHECK(a.at(match.a) == std::exchange(b.at(match.b), "used"));
    }
  }
}

TEST_CASE("hoisting a read shows as less waiting for LDS, on the wait, and the parts add up") {
  const Comparison comparison = compare(run_snippet(kWork + kRead + kUse), run_snippet(kRead + kWork + kUse));
  CHECK(comparison.wave_cycles.change() < -40);
  CHECK(comparison.causes.front().cause == Cause::WaitLds);
  CHECK(comparison.lines.front().a == 4);
  CHECK(comparison.lines.front().cause == Cause::WaitLds);
  CHECK(std::ranges::count(comparison.lines, LineChange::Moved, &LineDifference::change) == 1);
  double by_cause = 0;
  double by_line = 0;
  for (const CauseDifference& cause : comparison.causes) by_cause += cause.cycles.change();
  for (const LineDifference& line : comparison.lines) by_line += line.cycles.change();
  CHECK(by_cause == doctest::Approx(comparison.wave_cycles.change()));
  CHECK(by_line == doctest::Approx(comparison.wave_cycles.change()));
}

TEST_CASE("launches of different sizes are compared wave for wave") {
  const Comparison comparison =
      compare(run_snippet(kWork + kUse), run_snippet(kWork + kUse, {.grid = Dimensions{8, 1, 1}}));
  for (const LineDifference& line : comparison.lines) CHECK(line.cycles.change() == 0);
}

TEST_CASE("a thread trace is compared by what it knows") {
  const auto traced = [](Cycle stall) {
    const TraceFolder folder(kWork + kUse, workgroup_of({.stalls = {{1, stall}}}));
    return read_thread_trace(folder.path(), Target::Gfx942).measured;
  };
  const Result slow = traced(900);
  const Result simulated = run_snippet(kWork + kUse);
  CHECK(time_basis(slow, traced(400)) == TimeBasis::Cycles);
  CHECK(compare(slow, traced(400)).time.verdict == TimeVerdict::Faster);
  CHECK(time_basis(simulated, slow) == TimeBasis::WaveCycles);
  CHECK(compare(simulated, slow).time.verdict == TimeVerdict::Slower);

  // With its clock, the trace's microsecond is still not set against one that includes the cost of a launch.
  Result clocked = slow;
  clocked.clock_mhz = 2100;
  clocked.time_us = static_cast<double>(clocked.cycles) / 2100;
  CHECK(clocked.time_us < simulated.time_us);
  CHECK(compare(simulated, clocked).time.verdict == TimeVerdict::Slower);
}
