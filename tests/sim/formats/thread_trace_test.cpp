#include "sim/formats/thread_trace/thread_trace.h"

#include <fmt/core.h>

#include "sim/formats/thread_trace/duration_distribution.h"
#include "tests/support/error_message.h"
#include "tests/support/trace_folder.h"

using namespace cdnasim;
using namespace cdnasim::testing;

namespace {

const std::string kCopy = R"(s_load_dwordx2 s[2:3], s[0:1], 0x0
s_waitcnt lgkmcnt(0)
global_load_dword v1, v0, s[2:3]
global_load_dword v2, v0, s[2:3] offset:256
s_waitcnt vmcnt(0)
global_store_dword v0, v1, s[2:3]
s_endpgm)";
const std::string kWave = "se0_sm0_sl0_wv0.json";

Result read(const TraceFolder& folder) { return read_thread_trace(folder.path()).measured; }
std::string refusal(const ScratchFolder& folder) {
  return error_message([&] { read_thread_trace(folder.path()); });
}

std::vector<std::uint64_t> workgroups(const Result& result) {
  std::vector<std::uint64_t> numbers;
  numbers.reserve(result.recording.waves.size());
  for (const WaveTrace& wave : result.recording.waves) numbers.push_back(wave.workgroup);
  return numbers;
}

}  // namespace

TEST_CASE("code.json and one wave file are enough, and every cycle gets a cause") {
  const Result result = read(TraceFolder(kCopy, {{.stalls = {{2, 500}, {5, 900}, {7, 300}}}}));
  CHECK(result.program->name == "made");
  CHECK(result.program->instructions[2].line == 3);
  CHECK(result.program->source_of(2) == "made.hip:13");
  const WaveTrace& wave = result.recording.waves.at(0);
  CHECK(wave.begin == 0);
  CHECK(wave.end == 32 + 7 * 4 + 1700);
  CHECK(wave.causes.total() == wave.end);
  CHECK(wave.causes.of(Cause::WaitSmem) == 500);
  CHECK(wave.causes.of(Cause::WaitVmem) == 900);
  CHECK(wave.causes.of(Cause::Drain) == 300);
  CHECK(result.counters.at("SQ_INSTS_VMEM") == 3);
}

TEST_CASE("a stalled wait dates the youngest operation that it covers, from that one's issue") {
  const Result result = read(TraceFolder(kCopy, {{.stalls = {{2, 500}, {5, 900}, {7, 300}}}}));
  const auto& events = result.recording.waves[0].events;
  CHECK(events[0].latency == 508);
  CHECK(events[3].latency == 908);
  CHECK(events[4].link == 3);
  CHECK(events[5].latency == 308);
}

TEST_CASE("slack before a wait that did not stall is not taken for latency") {
  const std::string code = "global_load_dword v1, v0, s[2:3]\ns_barrier\ns_waitcnt vmcnt(0)\ns_endpgm";
  const Result result = read(TraceFolder(code, {{.stalls = {{3, 688}}}, {.shader_engine = 1, .stalls = {{2, 9000}}}}));
  CHECK(result.recording.waves[0].events[0].latency == 700);
  CHECK(result.recording.waves[1].events[0].latency == 700);
}

TEST_CASE("bounded durations count towards the shorter ones") {
  // Kaplan-Meier by hand: 900 keeps its quarter, and the bound of 500 splits its own between 100 and 300.
  const thread_trace::DurationDistribution durations({{900, true}, {500, false, 7}, {300, true}, {100, true}});
  CHECK(durations.share_within(99) == 0);
  CHECK(durations.share_within(100) == doctest::Approx(0.375));
  CHECK(durations.share_within(899) == doctest::Approx(0.75));
  CHECK(durations.quantile(0.5) == 300);
  CHECK(durations.quantile(1) == 900);
  CHECK(thread_trace::DurationDistribution({{900, true}, {500, false, 7}}).quantile(0.25) == 7);
}

TEST_CASE("a wait that a recent LDS read explains dates no load") {
  const std::string code =
      "global_load_dword v1, v0, s[2:3]\ns_barrier\nds_read_b32 v2, v0\ns_waitcnt vmcnt(0) lgkmcnt(0)\ns_endpgm";
  const Result result = read(TraceFolder(code, {{.stalls = {{2, 9000}, {4, 48}}}}));
  CHECK(result.recording.waves[0].events[3].cause == Cause::WaitLds);
  CHECK(result.recording.waves[0].events[0].latency < 1000);
}

TEST_CASE("waves that start together form a workgroup, on each shader engine and in reused slots") {
  const Result result =
      read(TraceFolder(kCopy, workgroup_of({.begin = 1000}) + workgroup_of({.slot = 1, .begin = 1130}) +
                                  workgroup_of({.begin = 9000}) + workgroup_of({.shader_engine = 2, .begin = 77000})));
  CHECK(result.resources.waves == 4);
  CHECK(workgroups(result) == std::vector<std::uint64_t>{0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3});
  CHECK(result.recording.waves[8].begin == 8000);
  CHECK(result.recording.waves[12].xcd == 1);
  CHECK(result.recording.waves[12].begin == 0);
}

TEST_CASE("occupancy.json tells two workgroups that start back to back from one, in both its forms") {
  const TraceFolder folder(kCopy, workgroup_of({.begin = 1000}) + workgroup_of({.slot = 1, .begin = 1016}));
  CHECK(read(folder).resources.waves == 8);
  std::string rows;
  std::string packed;
  for (std::uint64_t wave = 0; wave < 12; ++wave) {
    const std::uint64_t cu = 2 + wave / 4;
    const std::uint64_t time = 2000 + 8 * wave;
    rows += fmt::format("{}[{},{},{},0,1,1]", wave > 0 ? "," : "", time, cu, wave % 4);
    packed += fmt::format("{}{}", wave > 0 ? "," : "", time / 8 << 23 | cu << 19 | 1 << 18 | wave % 4 << 12 | 1);
  }
  for (const std::string& events : {rows, packed}) {
    folder.write("occupancy.json", fmt::format(R"({{"0":[{}],"dispatches":{{"1":"made"}}}})", events));
    CHECK(read(folder).resources.waves == 4);
  }
}

TEST_CASE("a listing with gaps is read by line and address") {
  const TraceFolder folder("s_branch 2\ns_nop 0\ns_nop 1\ns_endpgm", {{.lines = {1, 4}}});
  folder.edit("code.json", R"(,["s_nop 0",0,2,"/src/made.hip:12",1,4100,0,0,0,0])", "");
  folder.edit("code.json", R"("s_nop 1")", R"json("((not an instruction")json");
  const Result result = read(folder);
  const auto& instructions = result.program->instructions;
  CHECK(instructions.at(instructions[0].branch_target).line == 4);
  CHECK(result.instructions[0].taken == 1);
}

TEST_CASE("the target is inferred and said, and a GPU that lacks an opcode is refused") {
  const TraceFolder folder("v_cvt_pk_bf16_f32 v0, v1, v2\ns_endpgm", {{}}, Target::Gfx950);
  CHECK(read(folder).program->target == Target::Gfx950);
  CHECK_CONTAINS(read(folder).assumptions.front(), "v_cvt_pk_bf16_f32 implies gfx950");
  CHECK_CONTAINS(error_message([&] { read_thread_trace(folder.path(), Target::Gfx942); }), "gfx942 lacks");
  CHECK(read(TraceFolder(kCopy, {{}})).program->target == Target::Gfx942);
}

TEST_CASE("optional files add the clock and the source, and their damage is only noted") {
  const TraceFolder folder(kCopy, {{}});
  folder.write("realtime.json", R"({"SE0":[[100,5000],[220100,15000]],"metadata":{"frequency":100000000}})");
  folder.write("snapshots.json", R"({"/":{"src":{"made.hip":"source_0_made.hip"}}})");
  folder.write("source_0_made.hip", "// made\n");
  folder.write("occupancy.json", R"({"0":[[1000,1,)");
  const Result result = read(folder);
  CHECK(result.clock_mhz == doctest::Approx(2200));
  CHECK(result.program->source_files.at(0).text == "// made\n");
  CHECK_CONTAINS(result.assumptions.at(1), "occupancy.json: the file is truncated");
}

TEST_CASE("a barrier that is recorded twice counts once") {
  const Result result = read(TraceFolder("s_barrier\ns_endpgm", {{.stalls = {{1, 20}}, .lines = {1, 1, 2}}}));
  CHECK(result.instructions[0].executions == 1);
  CHECK(result.instructions[0].cycles.total() == 48);
}

TEST_CASE("a wave whose recording stops early is kept and flagged") {
  const Result result = read(TraceFolder(kCopy, {{.lines = {1, 2, 3}}}));
  CHECK(result.recording.waves[0].truncated);
  CHECK_CONTAINS(result.assumptions.at(1), "stops before");
}

TEST_CASE("damage is reported with the file and the cause") {
  struct Damage {
    std::string file, before, after, cause;
  };
  for (const auto& [file, before, after, cause] : std::vector<Damage>{
           {kWave, R"(],"simd":0,"slot":0}})", "", "truncated"},
           {kWave, R"("instructions")", R"("records")", "expected `wave`"},
           {kWave, R"("simd":0)", R"("simd":2)", "not the one that its name says"},
           {kWave, R"("simd":0)", R"("simd":9)", "simd 9 is outside 0 to 3"},
           {kWave, ",4,7]", ",4,99]", "line 99, which is no instruction"},
           {kWave, "[1040,4,", "[1040,6,", "different traces"},
           {kWave, "[1040,4,", "[40,4,", "the time jumps"},
           {"code.json", R"("code":[)", R"("code":null,"x":[)", "`code` is null"},
           {"code.json", R"("version")", R"("top_n")", "a thread trace of rocprofv2"},
           {"code.json", "3.0.0", "4.1.0", "version 4.1.0"},
           {"code.json", R"("code":[)", R"("code":[,)", "not valid JSON"},
       }) {
    const TraceFolder folder(kCopy, {{}});
    folder.edit(file, before, after);
    CHECK_CONTAINS(refusal(folder), file + ": ");
    CHECK_CONTAINS(refusal(folder), cause);
  }
}

TEST_CASE("missing and stray files are named") {
  const ScratchFolder outer;
  CHECK_CONTAINS(refusal(outer), "the folder is empty");
  outer.write("ui_output/code.json", "");
  CHECK_CONTAINS(refusal(outer), "did you mean the folder");
  CHECK_CONTAINS(refusal(TraceFolder(kCopy, {})), "no wave file");

  const TraceFolder folder(kCopy, {{}});
  folder.write("filenames.json", R"({"wave_filenames":{"0":{"1":{"0":{"0":["se0_sm1_sl0_wv0.json",0,9]}}}}})");
  CHECK_CONTAINS(refusal(folder), "se0_sm1_sl0_wv0.json: filenames.json lists this wave, but it is missing");
  folder.write("filenames.json", R"({"wave_filenames":{}})");
  CHECK_CONTAINS(refusal(folder), kWave + ": filenames.json does not list");
}
