// Folders of registered schedule functions, written as TensileLite's are.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include "sim/support/text.h"
#include "sim/tools/schedule/default_schedule.h"
#include "tests/sim/tools/schedule/schedules.h"
#include "tests/support/error_message.h"
#include "tests/support/scratch_folder.h"

namespace cdnasim::testing {
namespace {

std::string registered(std::string_view name, std::string_view tile, std::string_view more, const std::string& body) {
  return fmt::format(
      "@RegisterSchedule(tile_config=TileConfig({}, 2, 1, 1, False, 0, 0, isa=(9, 5, 0)), {})\n"
      "def {}(kernel, useLDSTr, TLDS):\n{}  return False, None\n",
      tile, more, name, body);
}

/// A branch that returns `schedule`, and leaves its kernel's flags to the registration.
std::string branch(std::string_view condition, const Schedule& schedule) {
  std::string text = fmt::format("  if {}:\n", condition);
  const std::string printed = print_schedule(schedule);
  for (const std::string_view line : split(printed, '\n')) {
    if (!line.starts_with("kernel[") && !line.starts_with("#")) text += fmt::format("    {}\n", line);
  }
  return text + "    return True, opt1\n";
}

TEST_CASE_FIXTURE(ScratchFolder, "a folder gives each branch, with its required flags and those of its siblings") {
  LoopShape swapped = make_loop_shape({"128x64x64", "TN"});
  swapped.swap_global_reads = true;
  LoopShape wide = make_loop_shape({"128x64x64", "NN", "tf32"});
  wide.vector_width = {4, 1};
  write(
      "gfx950/first.py",
      registered("first", "128, 64, 64",
                 "dtype_predicate=is16bit, required_flags={('TN', False, 1): {'SwapGlobalReadOrder': True, 'Odd': 1}}",
                 branch("isTN(kernel) and TLDS == 1", plain_schedule(swapped)) +
                     branch("isNT(kernel) and useLDSTr", plain_schedule(make_loop_shape({"128x64x64", "NT"}))) +
                     branch("isTT(kernel)", plain_schedule(swapped))));
  write("gfx950/mirror.py",
        "from .first import first\n" +
            registered("mirror", "64, 128, 64", "dtype_predicate=is16bit",
                       "  if isTN(kernel):\n    found, o = first(kernel, False, TLDS)\n    if found: return True, "
                       "ScheduleInfo(1, o.numMfma, switch_A_B_schedule(o.optSchedule), o.syncCode, 6, 6)\n"));
  write("gfx950/tf32.py", registered("tf32", "128, 64, 64", "dtype_predicate=isTF32, vector_widths=[4, 4, 4]",
                                     branch("isNN(kernel) and kernel['VectorWidthA'] == 4", default_schedule(wide))));
  write("shared.py", "def helper(optSchedule):\n  while True: return ScheduleInfo(optSchedule)\n");

  const std::vector<ScheduleBranch> found = read_branches(path(), {});
  std::string kernels;
  for (const ScheduleBranch& one : found) kernels += (one.schedule ? one.schedule->shape.text() : one.kernel) + "; ";
  REQUIRE(kernels ==
          "128x64x64 NT bf16, 2 LDS buffers; 128x64x64 TN bf16, 2 LDS buffers; 128x64x64 TT; "
          "64x128x64 TN bf16, 2 LDS buffers; 128x64x64 NN tf32, 2 LDS buffers; ");
  CHECK(!found[0].schedule->shape.swap_global_reads);
  CHECK(found[1].schedule->unknown_flags == std::vector<std::string>{"Odd"});
  CHECK_CONTAINS(found[2].error, "GRA has 4 entries, expected 8");
  CHECK(found[3].schedule->shape.swap_global_reads);
  CHECK(found[4].schedule->shape.vector_width[kSideA] == 4);
  CHECK(read_branches(path(), {.layout = "TN"}).size() == 2);
  CHECK_CONTAINS(error_message([&] { read_branches(path(), {.tile = "32x32x64"}); }), "no schedule found");
}

TEST_CASE("packs are checked against their reads, each other and their MFMAs") {
  const Schedule right = default_schedule(make_loop_shape({"64x64x64", "TN", "tf32"}));
  REQUIRE(errors_of(right).empty());
  const auto kind_after = [&](Stream stream, int entry, int index) {
    Schedule changed = right;
    move_instruction(changed, stream, entry, index);
    const std::vector<ScheduleFinding> errors = errors_of(changed);
    return errors.empty() ? "" : errors.front().kind;
  };
  const int last = right.shape.mfmas() - 1;
  CHECK(kind_after(Stream::PackA0, 0, -1) == "missing_wait");
  CHECK(kind_after(Stream::PackA0, kSplitBySubtraction - 1, last) == "pack_order");
  CHECK(kind_after(Stream::PackB0, 4, last) == "pack_order");
  CHECK(kind_after(Stream::LrA1, 1, 0) != "");
}

TEST_CASE("LDS writes are checked against their loads and the other waves' reads") {
  LoopShape shape = make_loop_shape({"128x64x64", "TN"});
  shape.direct_to_lds = false;
  const Schedule right = parse_schedule(print_schedule(default_schedule(shape)), "s.py", {});
  REQUIRE(errors_of(right).empty());
  CHECK(!right.shape.direct_to_lds);
  Schedule unwaited = right;
  for (SyncOp& sync : unwaited.sync) sync.vlcnt = kNoCondition;
  CHECK(errors_of(unwaited).at(0).kind == "missing_wait");
  Schedule unbarred = right;
  for (SyncOp& sync : unbarred.sync) sync.barrier = false;
  CHECK(errors_of(unbarred).at(0).kind == "read_after_write");
  Schedule early = right;
  move_instruction(early, Stream::GrB, 0, right.find(Stream::LwB)->on(0)[0] - 1);
  CHECK(std::ranges::count(errors_of(early), "register_overwritten", &ScheduleFinding::kind) == 1);
}

}  // namespace
}  // namespace cdnasim::testing
