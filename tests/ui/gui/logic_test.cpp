#include <utility>

#include <GLFW/glfw3.h>

#include "tests/support/error_message.h"
#include "tests/support/scratch_folder.h"
#include "ui/gui/logic/device_map.h"
#include "ui/gui/logic/listing_diff.h"
#include "ui/gui/logic/live_registers.h"
#include "ui/gui/logic/selection.h"
#include "ui/gui/logic/sheet.h"
#include "ui/gui/logic/time_use.h"
#include "ui/gui/logic/words.h"
#include "ui/gui/shell/input_queue.h"
#include "ui/gui/state/preferences.h"

namespace cdnasim::gui {
namespace {

enum : InstructionIndex { Load, Add, Wait, Jump };

/// One wave that loops: a load of 30 cycles, an add, a wait for the load, and a branch. A turn takes 40 cycles.
struct Looping {
  explicit Looping(int turns) {
    WaveTrace& wave = recording.waves.emplace_back(WaveTrace{.end = 40 * turns});
    for (std::uint32_t turn = 0; std::cmp_less(turn, turns); ++turn) {
      const Cycle start = 40 * turn;
      wave.events.push_back({.attempt = start, .instruction = Load, .hold = 4, .latency = 30, .busy = 16});
      wave.events.push_back({.attempt = start + 4, .instruction = Add, .hold = 4, .busy = 4});
      wave.events.push_back({.attempt = start + 8,
                             .instruction = Wait,
                             .stall = 22,
                             .hold = 2,
                             .link = 4 * turn,
                             .cause = Cause::WaitVmem});
      wave.events.push_back({.attempt = start + 32, .instruction = Jump, .hold = 8});
    }
    timeline.emplace(recording, CuId{}, timing, lds);
  }

  std::vector<TimingClass> timing{{.kind = TimingKind::Vmem, .unit = Unit::Vmem},
                                  {},
                                  {.kind = TimingKind::WaitCount, .unit = Unit::Internal},
                                  {.kind = TimingKind::Branch, .unit = Unit::Branch}};
  Recording recording;
  LdsProfile lds;
  std::optional<Timeline> timeline;
};

TEST_CASE("zooming keeps its anchor in place and stays inside the whole") {
  const TimeRange whole{0, 1000};
  CHECK(whole.zoomed(250, 0.5) == TimeRange{125, 625});
  CHECK(whole.zoomed(250, 1e-9).length() == doctest::Approx(TimeRange::kNarrowest));
  CHECK(TimeRange{900, 1100}.within(whole) == TimeRange{800, 1000});
  CHECK(TimeRange{-500, 2000}.within(whole) == whole);
  CHECK(TimeRange{}.within(whole) == whole);
  CHECK(TimeRange{0, 100}.showing(500) == TimeRange{450, 550});
}

TEST_CASE("close up, the timeline shows each stall and issue as a block") {
  const Looping loop(3);
  std::vector<TrackPicture> pictures;
  loop.timeline->prepare({40, 80}, 400, pictures);
  REQUIRE(pictures.size() == 3);  // Memory, VALU and the wave.
  REQUIRE(pictures[0].blocks.size() == 1);
  CHECK(pictures[0].blocks[0].end == 56);
  const std::vector<Block>& blocks = pictures[2].blocks;
  REQUIRE(blocks.size() == 5);
  CHECK(blocks[2].activity == Activity::MemoryStall);
  CHECK(blocks[2].begin == 48);
  CHECK(blocks[2].end == 70);
}

TEST_CASE("at any zoom, the columns add up to each activity's share of the time") {
  const Looping loop(50'000);
  std::vector<TrackPicture> pictures;
  for (const double length : {8'000, 40'000, 120'000, 600'000, 1'900'000}) {
    const double begin = 12'345.6;
    loop.timeline->prepare({begin, begin + length}, 200, pictures);
    const auto mean = [&](int track, Activity activity) {
      double sum = 0;
      for (const Mix& column : pictures[track].columns) sum += column.of(activity);
      return doctest::Approx(sum / 200).epsilon(0.005);
    };
    CAPTURE(length);
    CHECK(mean(2, Activity::MemoryStall) == 22.0 / 40);
    CHECK(mean(2, Activity::Scalar) == 10.0 / 40);
    CHECK(mean(0, Activity::Memory) == 16.0 / 40);
  }
}

TEST_CASE("stepping goes by cycle, instruction and iteration, in both directions, and stops at the ends") {
  const Looping loop(3);
  const Timeline& timeline = *loop.timeline;
  const Selection start = at_moment(timeline, {}, 47);
  CHECK(start == Selection{Add, 0, 47});
  CHECK(stepped(timeline, start, Stride::OneCycle, 1) == Selection{Wait, 0, 48});
  CHECK(stepped(timeline, start, Stride::Instruction, -1) == Selection{Load, 0, 40});
  CHECK(stepped(timeline, start, Stride::Iteration, 1) == Selection{Add, 0, 84});
  CHECK(stepped(timeline, start, Stride::Iteration, -1) == Selection{Add, 0, 4});
  CHECK(stepped(timeline, {Load, 0, 0}, Stride::Instruction, -1) == Selection{Load, 0, 0});
  CHECK(stepped(timeline, {Jump, 0, 119}, Stride::OneCycle, 1).cursor == 119);
  CHECK(at_instruction(timeline, start, Wait) == Selection{Wait, 0, 48});
}

TEST_CASE("a wave's status names its stall, what it waits for and its counters") {
  const Looping loop(3);
  const WaveStatus waiting = wave_status(*loop.timeline, loop.timing, 0, 69);
  CHECK(waiting.stalled);
  CHECK(waiting.vmcnt == 1);
  CHECK(waiting.lgkmcnt == 0);
  CHECK(waiting.waits_for == &loop.recording.waves[0].events[4]);
  const WaveStatus served = wave_status(*loop.timeline, loop.timing, 0, 70);
  CHECK_FALSE(served.stalled);
  CHECK(served.outstanding.empty());
}

TEST_CASE("a pipe's gap is put down to what the wave that ends it was doing") {
  const Looping loop(3);
  const Track& memory = loop.timeline->tracks()[0];
  CHECK_FALSE(pipe_gap(*loop.timeline, memory, 55));
  const PipeGap gap = pipe_gap(*loop.timeline, memory, 56).value();
  CHECK(std::pair(gap.begin, gap.end) == std::pair<Cycle, Cycle>(56, 80));
  CHECK(gap.next == &loop.recording.waves[0].events[8]);
  CHECK(gap.use.causes.of(Cause::WaitVmem) == 14);
  CHECK(gap.use.causes.of(Cause::Issue) == 10);
  CHECK(gap.use.lines.front().instruction == Wait);
  CHECK(pipe_gap(*loop.timeline, memory, 100)->next == nullptr);
}

TEST_CASE("a range adds up by cause and by instruction, to the cycle") {
  const Looping loop(10);
  const RangeUse use = range_use(*loop.timeline, {50, 250});
  CHECK(use.waves.causes.total() == 200);
  CHECK(use.waves.causes.of(Cause::WaitVmem) == 5 * 22);
  CHECK(use.waves.lines.front().instruction == Wait);
  CHECK(use.waves.lines.front().issued == 5);
  CHECK(use.busy[static_cast<int>(Unit::Vmem)] == doctest::Approx(16.0 / 40));
}

TEST_CASE("a barrier names the last wave of its own workgroup") {
  const std::vector<TimingClass> timing{{}, {.kind = TimingKind::Barrier, .unit = Unit::Internal}};
  Recording recording;
  for (const auto& [workgroup, arrives] : {std::pair<std::uint64_t, std::uint32_t>(0, 10), {0, 70}, {0, 30}, {1, 72}}) {
    recording.waves.push_back(
        {.workgroup = workgroup,
         .simd = static_cast<int>(recording.waves.size()),
         .end = 90,
         .events = {
             {.stall = arrives - 4, .hold = 4, .cause = Cause::Interlock},
             {.attempt = arrives, .instruction = 1, .stall = 74 - arrives, .hold = 4, .cause = Cause::Barrier}}});
  }
  const LdsProfile lds;
  const Timeline timeline(recording, {}, timing, lds);
  const LastArrival last = last_arrival(timeline, 2, recording.waves[2].events[1]).value();
  CHECK(last.wave == 1);
  CHECK(last.after_first == 60);
  CHECK(last.use.causes.of(Cause::Interlock) == 56);
  CHECK_FALSE(last_arrival(timeline, 2, recording.waves[2].events[0]));
}

Program program_of(std::initializer_list<const char*> lines) {
  Program program;
  for (const char* line : lines) program.instructions.push_back(parse_instruction(line));
  return program;
}

TEST_CASE("a register lives from its write to its last read, and all round a loop that reads it") {
  Program program = program_of({"v_mov_b32 v1, 0", "v_mov_b32 v2, 1", "v_add_u32 v3, v1, v2", "v_add_u32 v1, v3, v3",
                                "s_cbranch_scc1 65533", "v_mov_b32 v4, v1", "s_endpgm"});
  program.instructions[4].branch_target = 2;
  std::vector<std::string> names;
  for (const RegisterSet& live : live_registers(program)) names.push_back(register_names(vector_part(live)));
  CHECK(names == std::vector<std::string>{"v1", "v[1:2]", "v[1:3]", "v[1:3]", "v[1:2]", "v1, v4", ""});
}

TEST_CASE("a diff keeps a removed line in its place, and shows both sides of an edit") {
  const Program a =
      program_of({"s_nop 1", "v_mov_b32 v1, 0", "s_barrier", "v_add_u32 v3, v1, v2", "s_sleep 1", "s_endpgm"});
  const Program b = program_of({"s_nop 1", "s_barrier", "v_add_u32 v3, v1, v7", "s_sleep 1", "s_endpgm"});
  const std::vector<LineMatch> rows = listing_diff(a, b);
  std::string changes;
  for (const LineMatch& row : rows) changes += name_of(row.change)[0];
  CHECK(changes == "srsress");
  CHECK(changes_only(rows, 1).size() == 6);
}

TEST_CASE("CSV quotes what it must, and no cell is a formula") {
  CHECK(csv_text({.rows = {{"v1, v2", "say \"x\"", "=cmd()", "-1.5", ""}}}) ==
        "\"v1, v2\",\"say \"\"x\"\"\",'=cmd(),-1.5,\n");
}

TEST_CASE("the device map counts the workgroups that a CU holds") {
  const Result result{.xcds = 2, .cus_per_xcd = 2, .workgroup_spans = {{0, 1, 1, 0, 60}, {1, 1, 1, 40, 80}}};
  const DeviceMap map(result);
  const auto stretches = map.stretches({1, 1}, {0, 100}, 10);
  REQUIRE(stretches.size() == 3);
  CHECK(stretches[1].workgroups == 2);
  CHECK(stretches[1].first_column == 4);
  CHECK(stretches[2].end_column == 8);
  CHECK(map.resident({1, 1}, 70).at(0).workgroup == 1);
  CHECK_FALSE(map.is_used({0, 1}));
  CHECK(map.find(2) == nullptr);
}

TEST_CASE("figures are short") {
  CHECK(compact(999.7) == "1.00k");
  CHECK(compact(12.34) == "12.3");
  CHECK(compact(1234567) == "1.23M");
  CHECK(time_text(1500) == "1.50 ms");
  CHECK(change_text(200, 150) == "−25%");
}

TEST_CASE("a click that comes and goes between two frames is still seen, where it happened") {
  using enum InputQueue::Input::Kind;
  InputQueue queue;
  queue.push({.kind = Move, .place = {5, 6}});
  for (const bool down : {true, false}) queue.push({Button, 0, down});
  queue.push({.kind = Move, .place = {50, 60}});
  for (const bool down : {true, false}) queue.push({Key, GLFW_KEY_ENTER, down});
  std::string seen;
  for (ImGuiIO io; !queue.empty();) {
    queue.feed(io);
    seen += std::to_string(static_cast<int>(io.MousePos.x)) + (io.MouseDown[0] ? "b" : "") +
            (io.KeysDown[GLFW_KEY_ENTER] ? "k " : " ");
  }
  CHECK(seen == "5 5b 5 50 50k 50 ");
}

TEST_CASE("the layout file of format 1 is read, damaged lines are skipped, and a newer one is refused") {
  const testing::ScratchFolder folder;
  const auto file =
      folder.write("gui.ini", "format = 1\r\nlds = 0.25\r\ncode = nan\r\nrubbish\r\n\r\n[Table][0x1,2]\r\n");
  Preferences preferences = Preferences::read(file);
  CHECK(preferences.number("lds", 0.5F) == 0.25F);
  CHECK(preferences.number("code", 0.5F) == 0.5F);
  preferences.write(file);
  CHECK(Preferences::read(file).numbers == preferences.numbers);
  CHECK(Preferences::read(file).tables == "[Table][0x1,2]");
  CHECK_CONTAINS(testing::error_message([&] { Preferences::read(folder.write("new.ini", "format = 2\n")); }),
                 "format 2 is newer");
}

}  // namespace
}  // namespace cdnasim::gui
