// Where a replay's memory times come from.
#include <algorithm>

#include <fmt/core.h>

#include "sim/support/text.h"
#include "sim/tools/replay/replay.h"
#include "tests/support/error_message.h"
#include "tests/support/trace_folder.h"

namespace cdnasim::testing {
namespace {

const std::string kOneLoad = "global_load_dword v1, v0, s[2:3]\ns_waitcnt vmcnt(0)\ns_endpgm";

std::string repeated_lines(const std::string& line, int times) {
  std::string code;
  for (int time = 0; time < times; ++time) code += line + "\n";
  return code;
}

Replay with_model(const TraceFolder& folder, const std::vector<std::string>& settings = {}) {
  return replay({.trace = folder.path(), .settings = settings, .memory = MemoryTiming::Model});
}

std::string assumed(const Replay& replay) { return joined(replay.predicted.assumptions, " "); }

/// Lists the traced wave and `others` more in occupancy.json, as all that one of `engines` shader engines ran.
void list_waves(const TraceFolder& folder, int others, int engines) {
  std::string text = R"({"0": [[1000, 0, 0, 0, 1, 1])";
  for (int cu = 1; cu <= others; ++cu) text += fmt::format(", [{}, {}, 0, 0, 1, 1]", 1000 + 200 * cu, cu);
  text += "]";
  for (int engine = 1; engine < engines; ++engine) text += fmt::format(R"(, "{}": [])", engine);
  folder.write("occupancy.json", text + "}");
}

TEST_CASE("a thread trace's latencies are dealt out by the seed, and not to the waves that had them") {
  std::vector<MadeUpWave> waves;
  waves.reserve(8);
  for (int engine = 0; engine < 8; ++engine)
    waves.push_back({.shader_engine = engine, .stalls = {{2, 400 * (engine + 1)}}});
  const TraceFolder folder(kOneLoad, waves);
  const auto latencies = [](const Result& result) {
    std::vector<Cycle> cycles;
    cycles.reserve(result.recording.waves.size());
    for (const WaveTrace& wave : result.recording.waves) cycles.push_back(wave.events[0].latency);
    return cycles;
  };
  const Replay first = replay({folder.path()});
  CHECK(first.memory == MemoryTiming::Recorded);
  CHECK(latencies(first.predicted) != latencies(first.measured));
  CHECK(std::ranges::is_permutation(latencies(first.predicted), latencies(first.measured)));
  CHECK(latencies(replay({folder.path()}).predicted) == latencies(first.predicted));
  CHECK(latencies(replay({.trace = folder.path(), .settings = {"dispatch.seed=1"}}).predicted) !=
        latencies(first.predicted));
}

TEST_CASE("with recorded latencies, the L1's room holds up the queue") {
  // The recording shows no stall at any load, and 2,008 cycles for the last.
  const TraceFolder folder(repeated_lines("global_load_dword v1, v0, s[2:3]", 20) + "s_waitcnt vmcnt(0)\ns_endpgm",
                           {{.stalls = {{21, 2000}}}});
  const auto held = [&](const std::string& room) {
    return replay({.trace = folder.path(), .settings = {room}}).predicted.wave_cycles.of(Cause::MemoryQueue);
  };
  CHECK(held("l1.bytes_in_flight=32768") == 0);
  CHECK(held("l1.bytes_in_flight=1024") > 1800);
}

TEST_CASE("a full queue that the L1 does not explain is a delay of the access that left it") {
  const TraceFolder folder(repeated_lines("global_load_dword v1, v0, s[2:3]", 13) + "s_endpgm",
                           {{.stalls = {{13, 952}}}});
  const auto last_issue = [](const Replay& replay) {
    const auto& events = replay.predicted.recording.waves[0].events;
    return events[12].issue() - events[0].issue();
  };
  CHECK(last_issue(replay({folder.path()})) == 1000);
  CHECK(last_issue(replay({.trace = folder.path(), .settings = {"l1.queue=13"}})) == 48);
  CHECK(last_issue(with_model(folder)) == 48);
}

TEST_CASE("without addresses, each kind of access takes the latency of the level that it is assumed to reach") {
  const auto latency = [](const std::string& load, std::vector<std::string> settings) {
    const TraceFolder folder(load + "\ns_waitcnt vmcnt(0) lgkmcnt(0)\ns_endpgm", {{}});
    list_waves(folder, 0, 32);
    settings.insert(settings.end(), {"clock.mhz=2000", "tlb.miss_ns=0", "l2.latency=200", "llc.latency_ns=100",
                                     "llc.spread_ns=0", "hbm.latency_ns=150"});
    return with_model(folder, settings).predicted.recording.waves[0].events[0].latency;
  };
  const std::string load = "global_load_dword v1, v0, s[2:3]";
  const std::vector<std::string> cold{"l2.starts_warm=false", "llc.starts_warm=false"};
  // The second of a load's two lines leaves the address unit a little after the first.
  const auto about = [](double cycles) { return doctest::Approx(cycles).epsilon(0.025); };
  CHECK(latency(load, {}) == about(200));
  CHECK(latency(load, {"l2.starts_warm=false"}) == about(400));
  CHECK(latency(load, cold) == about(700));
  CHECK(latency(load + " nt", {}) == about(700));
  CHECK(latency(load + " nt", {"l2.always_hits=true"}) == about(200));
  CHECK(latency("scratch_load_dword v1, off, off", cold) == about(200));
}

TEST_CASE("the other CUs take their share of the bandwidth, as far as they were busy") {
  const int loads = 400;
  const TraceFolder folder(repeated_lines("global_load_dwordx4 v[4:7], v0, s[2:3] nt", loads) + "s_endpgm", {{}});
  const auto cycles = [&](int others, int engines) {
    list_waves(folder, others, engines);
    return with_model(folder, {"clock.mhz=2000", "hbm.peak_gb_per_s=1000", "hbm.efficiency=1"}).mean_predicted_cycles;
  };
  // 32 shader engines with 4 or 8 waves each, at 500 bytes a cycle.
  CHECK(cycles(3, 1) == doctest::Approx(128.0 * loads * 1024 / 500).epsilon(0.05));
  CHECK(cycles(7, 1) == doctest::Approx(256.0 * loads * 1024 / 500).epsilon(0.05));
  CHECK(cycles(0, 32) < cycles(3, 1) / 4);
}

TEST_CASE("a change to the memory chooses the model, or is said to have no effect") {
  const TraceFolder folder(kOneLoad, {{.stalls = {{2, 2000}}}});
  const Replay chosen = replay({.trace = folder.path(), .what_ifs = {"perfect-l2"}});
  CHECK(chosen.memory == MemoryTiming::Model);
  CHECK(chosen.idle_settings.empty());
  CHECK_CONTAINS(assumed(chosen), "Memory is modelled because of l2.always_hits=true");

  const Replay kept = replay(
      {.trace = folder.path(), .settings = {"hbm.latency_ns=1", "mfma.pass=2"}, .memory = MemoryTiming::Recorded});
  CHECK(kept.idle_settings == std::vector<std::string>{"hbm.latency_ns=1"});
  CHECK_CONTAINS(assumed(kept), "use --memory model");
  CHECK_CONTAINS(assumed(replay({.trace = folder.path(), .what_ifs = {"warm-caches"}})), "starts from that anyway");
  CHECK(replay({.trace = folder.path(), .what_ifs = {"no-lds-conflicts"}}).idle_settings.size() == 2);
}

TEST_CASE("with addresses, warm-caches runs the waves once before") {
  const std::string code = "v_lshlrev_b32 v0, 2, v0\n" + kOneLoad;
  const TraceFolder folder(code, {{}});
  const ScratchFolder files;
  ReplayRequest request{.trace = folder.path(),
                        .memory = MemoryTiming::Model,
                        .launch = files.write("same.s", "s_mov_b64 s[2:3], 0\n" + code)};
  const Replay cold = replay(request);
  request.what_ifs = {"warm-caches"};
  const Replay warm = replay(request);
  CHECK(cold.predicted.cache_state == CacheState::Cold);
  CHECK(warm.predicted.cache_state == CacheState::Warm);
  CHECK(warm.idle_settings.empty());
  CHECK(warm.mean_predicted_cycles < cold.mean_predicted_cycles / 2);
}

}  // namespace
}  // namespace cdnasim::testing
