// Edits of the published 256x96x64 schedules whose verdicts were worked out with an independent model.
#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "tests/sim/tools/schedule/schedules.h"
#include "tests/support/error_message.h"

namespace cdnasim::testing {
namespace {

Schedule with_two_buffers(Schedule schedule) {
  schedule.shape.buffers = 2;
  schedule.find(Stream::LwsB)->lists = schedule.find(Stream::LwsA)->lists;
  for (const Stream stream : {Stream::LrsA, Stream::LwsA, Stream::LwsB}) {
    for (std::vector<int>& list : schedule.find(stream)->lists) list.resize(1);
  }
  return schedule;
}

/// Such as "read_after_write GRA 24; m0_chain GRB 23 25": each error's kind and what it blames, sorted.
std::string verdict(const Schedule& schedule) {
  std::set<std::string> parts;
  for (const ScheduleFinding& error : errors_of(schedule)) {
    std::set<int> indices;
    for (const SchedulePosition& position : error.positions) indices.insert(position.step.index);
    parts.insert(
        fmt::format("{} {} {}", error.kind, schedule.name_of(error.positions[0].step.stream), fmt::join(indices, " ")));
  }
  return parts.empty() ? "clean" : fmt::format("{}", fmt::join(parts, "; "));
}

/// An empty `two` means the same as with three buffers.
void expect(const Schedule& schedule, const std::string& two, const std::string& three) {
  CHECK(verdict(schedule) == three);
  CHECK(verdict(with_two_buffers(schedule)) == (two.empty() ? three : two));
}

Schedule without(Schedule schedule, int index, bool barrier) {
  remove_sync(schedule, sync_at(schedule, index, barrier));
  return schedule;
}

Schedule counting(Schedule schedule, int index, int SyncOp::* counter, int count) {
  schedule.sync[sync_at(schedule, index)].*counter = count;
  return schedule;
}

Schedule placing(Schedule schedule, Stream stream, const std::vector<int>& list) {
  schedule.find(stream)->lists = {list};
  return schedule;
}

std::vector<int> pairs(int first, int step) {
  std::vector<int> list(16);
  for (int entry = 0; entry < 16; ++entry) list[entry] = first + entry / 2 * step;
  return list;
}

TEST_CASE("the draft's waits and barriers") {
  const Schedule draft = example("nt_draft");
  expect(draft, "", "clean");
  expect(without(draft, 9, true), "write_after_read GRA 10 12 14 16 18 20 22 24", "clean");
  expect(without(draft, 20, false), "", "missing_wait MFMA 24 25 26");
  expect(counting(draft, 26, &SyncOp::vlcnt, 12), "", "read_after_write GRA 24");
  expect(counting(draft, 41, &SyncOp::vlcnt, 12), "", "read_after_write GRB 35");
  expect(without(draft, 41, true), "", "read_after_write GRB 29 32 35");

  Schedule shifted = draft;
  shifted.ngl_shift = shifted.nll_shift = 10;
  CHECK(verdict(shifted) == "read_after_write GRB 35");
  CHECK_CONTAINS(errors_of(shifted).at(0).message, "NGL");
  CHECK(errors_of(shifted).at(0).fix == "Set nglshift to at least 11.");
}

TEST_CASE("the draft's loads and swaps") {
  const Schedule draft = example("nt_draft");
  CHECK_CONTAINS(verdict(placing(draft, Stream::GrB, {29, 29, 32, 32, 42, 42})), "read_after_write GRB 42");
  CHECK_CONTAINS(verdict(with_two_buffers(placing(draft, Stream::GrB, {29, 29, 32, 32, 42, 42}))),
                 "read_after_write GRB 42");
  expect(placing(draft, Stream::GrB, {6, 6, 7, 7, 8, 8}), "write_after_read GRB 6 7 8", "clean");
  expect(placing(draft, Stream::GrB, {24, 24, 25, 25, 25, 25}), "write_after_read GRB 24 25", "clean");
  expect(placing(draft, Stream::GrB, {21, 21, 23, 23, 25, 25}),
         "m0_chain GRA 22 24; m0_chain GRB 23 25; write_after_read GRB 21 23 25",
         "m0_chain GRA 22 24; m0_chain GRB 23 25");
  expect(placing(draft, Stream::GrA, pairs(3, 1)), "scc_clobbered GRA 4; write_after_read GRA 3 4 5 6 7 8",
         "scc_clobbered GRA 4");
  expect(placing(draft, Stream::GrA, pairs(6, 2)), "write_after_read GRA 6 8", "clean");
  CHECK(verdict(placing(draft, Stream::LwsA, {27, 27, 27})) == "buffer_rotation LWSA 27");
  expect(placing(draft, Stream::LrsB, {24}), "clean", "buffer_rotation LRSB 24");
}

TEST_CASE("the merged schedules") {
  const Schedule merged = example("nt_merged");
  CHECK(verdict(merged) == "clean");
  CHECK(verdict(example("tn_merged")) == "clean");
  CHECK(verdict(example("nn_merged")) == "clean");
  CHECK(verdict(counting(merged, -1, &SyncOp::dscnt, 5)) == "missing_wait MFMA 0 1 2 3 4 5 6 7");
  CHECK(verdict(counting(merged, 7, &SyncOp::dscnt, 7)) == "missing_wait MFMA 16 17 18 19 20 21 22 23");
  CHECK(verdict(counting(merged, 27, &SyncOp::vlcnt, 11)) == "read_after_write GRA 27 28");

  const auto two = errors_of(with_two_buffers(merged));
  REQUIRE(two.size() == 1);
  CHECK(two[0].kind == "write_after_read");
  CHECK(two[0].positions.size() == 2 * 7);
}

TEST_CASE("findings name streams, indices, MFMAs, lines and the fix") {
  const Schedule draft = example("nt_draft");
  const ScheduleFinding unwaited = errors_of(without(draft, 20, false)).at(0);
  CHECK(unwaited.message == "MFMAs 24-26 may use B before it has arrived: no wait covers LRB0[1] at 11.");
  CHECK(unwaited.fix == "Add SWaitCnt(dscnt=4) at 23.");
  CHECK(unwaited.lines == std::vector{draft.find(Stream::LrB0)->line});
  CHECK(errors_of(counting(draft, 26, &SyncOp::vlcnt, 12)).at(0).fix ==
        "Change vlcnt of the wait at 26 from 12 to 11.");
}

TEST_CASE("the rules that TensileLite's validator lacks") {
  const Schedule draft = example("nt_draft");
  Schedule early_read = draft;
  move_instruction(early_read, Stream::LrB1, 0, 5);
  CHECK_CONTAINS(verdict(early_read), "register_overwritten LRB1 5");
  CHECK(verdict(placing(draft, Stream::Lcc, {38, 39})) == "scc_clobbered LWSA 40");
  CHECK(verdict(placing(draft, Stream::LwsA, {31, 31, 33})) == "scc_clobbered GRB 32");
  CHECK(verdict(placing(draft, Stream::LrsA, {28, 28, 28, 28})) == "buffer_rotation LRSA 28; buffer_rotation LRSB 25");
  CHECK(verdict(placing(draft, Stream::GrIncB, {0, 0, 0, 3, 3, 3, 3, 3, 3})) == "increment_clobbered GRIncB 0");
  CHECK(verdict(placing(draft, Stream::GrIncA, std::vector(9, 11))) == "late_increment GRA 10");
  CHECK_CONTAINS(verdict(placing(draft, Stream::LrB0, {9, 11, 13, 15, 19, 17})), "stream_order LRB0 17");

  // A barrier that one path reaches before its reads does not protect them from the other path's loads.
  Schedule paths = with_two_buffers(draft);
  paths.code_paths = 2;
  move_instruction(paths, Stream::LrA0, 15, 9, 1);
  CHECK(errors_of(paths).at(0).positions.size() == 2 * 8);
}

TEST_CASE("the draft with three buffers is told what it does not need") {
  std::string advice;
  for (const ScheduleFinding& finding : evaluate_schedule(example("nt_draft")).findings) {
    CHECK(finding.severity == Severity::Advice);
    advice += finding.message;
  }
  CHECK_CONTAINS(advice, "The barrier at 9 is not needed");
  CHECK_CONTAINS(advice, "The wait at 9 does not need its dscnt=0");
  CHECK(advice.find("The wait at 26") == std::string::npos);  // Its dscnt=0 is not needed either, but is free.
}

}  // namespace
}  // namespace cdnasim::testing
