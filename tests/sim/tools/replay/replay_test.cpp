#include "sim/tools/replay/replay.h"

#include <random>

#include "tests/support/error_message.h"
#include "tests/support/trace_folder.h"

using namespace cdnasim;
using namespace cdnasim::testing;

namespace {

const std::string kTile = R"(s_load_dwordx2 s[2:3], s[0:1], 0x0
s_waitcnt lgkmcnt(0)
global_load_dwordx4 v[4:7], v0, s[2:3]
v_mfma_f32_16x16x16_bf16 a[0:3], v[8:9], v[10:11], a[0:3]
v_mfma_f32_16x16x16_bf16 a[0:3], v[8:9], v[10:11], a[0:3]
s_waitcnt vmcnt(0)
ds_write_b64 v0, v[4:5]
s_waitcnt lgkmcnt(0)
s_barrier
ds_read_b64 v[8:9], v0
s_waitcnt lgkmcnt(0)
v_mfma_f32_16x16x16_bf16 a[0:3], v[8:9], v[10:11], a[0:3]
v_mfma_f32_16x16x16_bf16 a[0:3], v[8:9], v[10:11], a[0:3]
s_endpgm)";
constexpr int kTileLines = 14;

Replay recorded(const TraceFolder& folder, const std::vector<std::string>& settings = {}) {
  return replay({.trace = folder.path(), .settings = settings, .memory = MemoryTiming::Recorded});
}

Replay modelled(const TraceFolder& folder) { return replay({.trace = folder.path(), .memory = MemoryTiming::Model}); }

std::map<std::string, Cycle> predictions(const Replay& replay) {
  std::map<std::string, Cycle> cycles;
  for (const ReplayedWave& wave : replay.waves) cycles[wave.file] = wave.predicted_cycles;
  for (const auto& line : replay.instructions) cycles[std::to_string(line.instruction)] = line.predicted_cycles;
  return cycles;
}

}  // namespace

TEST_CASE("no recorded time but the first start in each slot moves the model's prediction") {
  const auto first_waves = workgroup_of({.begin = 1000}) + workgroup_of({.slot = 1, .begin = 1130});
  const Replay plain = modelled(TraceFolder(kTile, first_waves + workgroup_of({.begin = 5000})));
  for (int trial = 0; trial < 4; ++trial) {
    std::mt19937 random(trial);
    std::vector<MadeUpWave> later = workgroup_of({});
    for (MadeUpWave& wave : later) wave.begin = 90'000 * (trial + 1) + 4 * static_cast<Cycle>(random() % 8);
    std::vector<MadeUpWave> waves = first_waves + later;
    for (MadeUpWave& wave : waves) {
      for (int line = 1; line <= kTileLines; ++line) wave.stalls[line] = 4 * static_cast<Cycle>(random() % 500);
    }
    const Replay changed = modelled(TraceFolder(kTile, waves));
    CHECK(changed.mean_measured_cycles > plain.mean_measured_cycles);
    CHECK(predictions(changed) == predictions(plain));
  }
}

TEST_CASE("a recorded duration runs from the load's issue, so work done meanwhile shortens the wait") {
  const TraceFolder folder(kTile, {{.stalls = {{6, 2000}}}});
  const auto wait_ends = [](const Replay& replay) {
    const auto& events = replay.predicted.recording.waves[0].events;
    return std::pair(events[5].end() - events[2].issue(), events[5].stall);
  };
  const auto [duration, stall] = wait_ends(recorded(folder));
  const auto [slow_duration, slow_stall] = wait_ends(recorded(folder, {"mfma.pass=16"}));
  CHECK(duration == 2016);
  CHECK(slow_duration == 2016);
  CHECK(slow_stall == stall - 48);
}

TEST_CASE("with recorded memory, MFMA, LDS and barrier timing stay the model's") {
  const TraceFolder folder(kTile, workgroup_of({.stalls = {{2, 400}, {6, 2000}}}));
  const double base = recorded(folder).mean_predicted_cycles;
  CHECK(recorded(folder, {"mfma.pass=8"}).mean_predicted_cycles > base);
  CHECK(recorded(folder, {"lds.latency=100"}).mean_predicted_cycles > base);
  CHECK(recorded(folder, {"issue.barrier=40"}).mean_predicted_cycles > base);
  const TraceFolder slow_core(kTile, workgroup_of({.stalls = {{2, 400}, {6, 2000}, {8, 700}, {9, 700}, {13, 700}}}));
  CHECK(recorded(slow_core).mean_predicted_cycles == base);
}

TEST_CASE("the waves of a workgroup meet at their barrier, and a later wave waits for its slot") {
  std::vector<MadeUpWave> waves = workgroup_of({}) + workgroup_of({.begin = 50'000});
  waves[2].stalls[6] = 3000;
  const Replay replay = recorded(TraceFolder(kTile, waves));
  const auto& predicted = replay.predicted.recording.waves;
  CHECK(replay.predicted.instructions[8].cycles.of(Cause::Barrier) > 3 * 2800);
  CHECK(predicted[0].events[8].end() == predicted[2].events[8].end());
  CHECK(predicted[4].begin > predicted[0].end);
  CHECK(predicted[4].begin < 4000);
}

TEST_CASE("lifetimes, lines, error and overlap follow their definitions") {
  const Replay result = replay({TraceFolder("s_nop 0\ns_nop 3\ns_endpgm", {{.stalls = {{1, 36}}}}).path()});
  CHECK(result.waves.at(0).file == "se0_sm0_sl0_wv0.json");
  CHECK(result.waves[0].measured_cycles == 40 + 4 + 4);
  CHECK(result.waves[0].predicted_cycles == 4 + 16 + 4);
  CHECK(result.instructions.at(1).predicted_cycles == 16);
  CHECK(result.error == doctest::Approx(-0.5));
  CHECK(result.overlap == doctest::Approx(12.0 / (40 + 16 + 4)));
}

TEST_CASE("a launch supplies the addresses, and must be of the same kernel") {
  const std::string code = "v_lshlrev_b32 v1, 7, v0\nds_read_b32 v2, v1\ns_waitcnt lgkmcnt(0)\ns_endpgm";
  const TraceFolder folder(code, {{}});
  const ScratchFolder launch;
  const Replay unknown = replay({folder.path()});
  const Replay known = replay({.trace = folder.path(), .launch = launch.write("same.s", code)});
  CHECK(unknown.predicted.counters.at("SQ_LDS_BANK_CONFLICT") == 0);
  CHECK(known.predicted.counters.at("SQ_LDS_BANK_CONFLICT") == 62);
  CHECK(known.mean_predicted_cycles > unknown.mean_predicted_cycles);
  const Replay fixed =
      replay({.trace = folder.path(), .what_ifs = {"no-lds-conflicts"}, .launch = launch.path() / "same.s"});
  CHECK(fixed.mean_predicted_cycles == unknown.mean_predicted_cycles);
  const auto other = launch.write("other.s", "s_nop 0\ns_endpgm");
  CHECK_CONTAINS(error_message([&] { replay({.trace = folder.path(), .launch = other}); }), "not the traced kernel");
}
