#include "sim/formats/saved/saved_trace.h"

#include <nlohmann/json.hpp>

#include "sim/formats/saved/perfetto.h"
#include "sim/formats/saved/result_fields.h"
#include "sim/tools/replay/replay.h"
#include "tests/support/error_message.h"
#include "tests/support/recorded_snippet.h"

using namespace cdnasim;
using namespace cdnasim::testing;

namespace {

/// Eight waves read one LDS bank three times over, with a barrier between the reads.
const Result& conflicting_run() {
  static const Result result = run_snippet(R"(
  v_lshlrev_b32 v1, 7, v0
  v_and_b32 v1, 0x1fff, v1
  s_mov_b32 s4, 3
again:
  ds_read_b32 v2, v1
  s_waitcnt lgkmcnt(0)
  s_barrier
  s_sub_u32 s4, s4, 1
  s_cmp_lg_u32 s4, 0
  s_cbranch_scc1 again
  s_endpgm)",
                                           {.block = Dimensions{512, 1, 1}});
  return result;
}

struct SavedRun : ScratchFolder {
  SavedRun() { save_trace(file, conflicting_run()); }
  std::filesystem::path file = path() / "run.trace";
};

}  // namespace

TEST_CASE_FIXTURE(SavedRun, "a saved trace restores the result") {
  const Result& original = conflicting_run();
  const Result restored = load_trace(file);
  CHECK(is_trace(file));
  CHECK(restored.counters == original.counters);
  CHECK(restored.time_us == original.time_us);
  CHECK(restored.findings.at(0).message == original.findings.at(0).message);
  CHECK(restored.program->listing == original.program->listing);
  CHECK(restored.program->instructions[3].operands.size() == 2);
  CHECK(restored.worst_lds.at(0).access.addresses[0] == original.worst_lds[0].access.addresses[0]);
  CHECK(restored.recording.waves.at(7).events.back().attempt == original.recording.waves[7].events.back().attempt);
  save_trace(path() / "again", restored);
  CHECK(read_file(path() / "again", kMiB) == read_file(file, kMiB));
}

TEST_CASE_FIXTURE(SavedRun, "replaying a saved trace gives its cycles again, and answers what-ifs") {
  for (const MemoryTiming memory : {MemoryTiming::Model, MemoryTiming::Recorded}) {
    CHECK(replay({.trace = file, .memory = memory}).overlap == 1);
  }
  CHECK(replay({.trace = file, .what_ifs = {"no-lds-conflicts"}}).error < -0.5);
  CHECK_CONTAINS(error_message([&] { replay({.trace = file, .gpu = "mi355x"}); }), "the code is for gfx942");
}

TEST_CASE("a trace saved in each version opens whole") {
  for (const char* file : {"tests/sim/formats/version_1.cdnatrace", "tests/sim/formats/version_2.cdnatrace"}) {
    INFO(file);
    const Result result = load_trace(file);
    const Program& program = *result.program;
    CHECK(program.instructions.size() == 10);
    CHECK(program.instructions[8].branch_target == 3);
    CHECK(program.instructions.back().text == "s_endpgm");
    CHECK(program.descriptor.vgprs == 3);
    CHECK_CONTAINS(program.listing, "again:");
    CHECK(result.gpu == "mi300x");
    CHECK(result.resources.waves == 8);
    CHECK(result.occupancy.limit == "wave_slots");
    CHECK(result.counters.at("SQ_LDS_BANK_CONFLICT") == 8 * 3 * 62);
    CHECK(result.instructions[3].lds_conflict_cycles == 8 * 3 * 62);
    CHECK(result.instructions[8].taken == 8 * 2);
    CHECK(result.instructions[4].cycles.of(Cause::WaitLds) == result.wave_cycles.of(Cause::WaitLds));
    CHECK(result.waits.at(0).producer == 3);
    CHECK(result.worst_lds.at(0).access.addresses[0][5] == 5 * 128);
    CHECK(result.loops.at(0).iterations == 8 * 3);
    CHECK(result.findings.at(0).kind == "lds_bank_conflict");
    CHECK(result.xcd_stats.size() == 8);
    CHECK(result.workgroup_spans.at(0).end == result.cycles);
    CHECK(result.workgroup_cycles.median == result.cycles - result.workgroup_spans[0].begin);
    CHECK(result.time_us > result.cycles / result.clock_mhz);
    CHECK(result.noise > 0);
    CHECK(result.cache_state == CacheState::Cold);
    REQUIRE(result.recording.waves.size() == 8);
    for (const WaveTrace& wave : result.recording.waves) {
      CHECK(wave.events.size() == 3 + 3 * 6 + 1);
      CHECK(wave.events.back().end() == wave.end);
      CHECK(wave.causes.total() == wave.end - wave.begin);
    }
  }
}

TEST_CASE("a record's unknown keys are skipped, and its missing ones keep their defaults") {
  ArchiveWriter writer;
  writer.write_entry("from_a_later_release", [&] { writer(std::vector<std::string>{"a", "b"}); });
  writer.write_entry("message", [&] { writer(std::string("kept")); });
  writer.end_record();
  writer(7);
  Finding finding;
  int after = 0;
  ArchiveReader(writer.output())(finding, after);
  CHECK(finding.message == "kept");
  CHECK(finding.cost_us == -1);
  CHECK(after == 7);
}

TEST_CASE_FIXTURE(SavedRun, "the noise, the caches' state and the prices are saved") {
  Result result = conflicting_run();
  result.noise = 0.25;
  result.cache_state = CacheState::Warm;
  result.findings.at(0).cost_us = 1.5;
  save_trace(file, result);
  const Result restored = load_trace(file);
  CHECK(restored.noise == 0.25);
  CHECK(restored.cache_state == CacheState::Warm);
  CHECK(restored.findings.at(0).cost_us == 1.5);
}

TEST_CASE_FIXTURE(SavedRun, "a cut or a flipped bit anywhere is noticed, and a newer version is named") {
  const std::string bytes = read_file(file, kMiB);
  const auto refusal = [&](const std::string& contents) {
    return error_message([&] { load_trace(write("bad.cdnatrace", contents)); });
  };
  for (std::size_t position = 0; position < bytes.size(); position += 37) {
    CHECK_CONTAINS(refusal(bytes.substr(0, position)), "bad.cdnatrace: ");
    std::string flipped = bytes;
    flipped[position] ^= 0x41;
    CHECK_CONTAINS(refusal(flipped), "bad.cdnatrace: ");
  }
  CHECK_CONTAINS(refusal(bytes.substr(0, bytes.size() / 2)), "truncated");
  CHECK_CONTAINS(refusal("cdnasim trace 3\n"), "format version 3");
}

TEST_CASE_FIXTURE(SavedRun, "a program with a word that is no instruction opens again") {
  save_trace(file, run_snippet("s_branch over\n.long -1\nover: s_nop 0\n"));
  CHECK(load_trace(file).program->instructions.at(1).text == ".long 0xffffffff");
}

TEST_CASE_FIXTURE(SavedRun, "an index out of range is refused even under a good checksum") {
  Result wrong = conflicting_run();
  wrong.recording.waves[0].events[3].link = 1000;
  save_trace(file, wrong);
  CHECK_CONTAINS(error_message([&] { load_trace(file); }), "link is out of range");
}

TEST_CASE_FIXTURE(SavedRun, "the Perfetto export has a slice for each instruction, at a cycle to the nanosecond") {
  const Result& result = conflicting_run();
  CHECK(export_perfetto(path() / "run.json", result));
  std::int64_t instructions = 0;
  double nanoseconds = 0;
  const auto exported = nlohmann::json::parse(read_file(path() / "run.json", kMiB));
  for (const auto& event : exported.at("traceEvents")) {
    if (event.value("cat", "") == "instruction") ++instructions;
    if (event.value("cat", "") == "wave") nanoseconds += 1000 * event.at("dur").get<double>();
  }
  CHECK(instructions == result.wave_instructions);
  CHECK(nanoseconds == doctest::Approx(result.wave_cycles.total()));
}
