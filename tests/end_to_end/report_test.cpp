// What `run` prints and writes.
#include <nlohmann/json.hpp>

#include "sim/formats/saved/saved_trace.h"
#include "sim/launch/npy.h"
#include "sim/support/text.h"
#include "tests/end_to_end/harness.h"
#include "tests/support/error_message.h"
#include "tests/support/scratch_folder.h"

namespace cdnasim::testing {
namespace {

using nlohmann::json;

const Arguments kConflictedGemm{"run", "kernels/gemm.toml", "--grid", "2,2", "-D", "SWIZZLE=2"};

TEST_CASE("the report fits one screen, and leads with time, conflicts and the hottest loop") {
  const std::string text = cdnasim_output(kConflictedGemm).out;
  const auto lines = split(text, '\n');
  CHECK(lines.size() <= 41);
  CHECK(std::ranges::max(lines, {}, &std::string_view::size).size() <= 100);
  std::size_t position = 0;
  for (const char* part :
       {"Time", "Limited by", "ds_read_b128 at gemm.hip:", "2-way", "Hottest loop", "MFMA", "Assumptions"}) {
    position = text.find(part, position);
    REQUIRE_MESSAGE(position != std::string::npos, part);
  }
}

TEST_CASE("what a kernel prints comes before the report or a failed assert, or goes into the JSON") {
  const auto bounded = [](const std::string& limit) {
    return Arguments{
        "run",         "tests/sim/run/device_calls.hip", "--kernel", "bounded", "--arg", "buffer=i32,count=64", "--arg",
        "i32=" + limit};
  };
  CHECK(cdnasim_output(bounded("64")).out.starts_with("before\nbounded on "));
  CHECK(cdnasim_json(bounded("64"))["device_output"] == "before\n");
  const ProcessOutput failed = cdnasim_output(bounded("40"));
  CHECK(failed.status == 3);
  CHECK(failed.out == "before\n");
  CHECK_CONTAINS(failed.err, "assertion `threadIdx.x < limit' failed");
}

TEST_CASE("the listing that inspect prints runs as the kernel does, on the lines that its report names") {
  const ScratchFolder folder;
  const std::string listing = folder.write("copy.s", cdnasim_output({"inspect", "kernels/copy.hip", "--listing"}).out);
  const auto executed_lines = [](const std::string& code) {
    const std::string buffer = "buffer=f32,count=64";
    const json report =
        cdnasim_json({"run", code, "--block", "64", "--arg", buffer, "--arg", buffer, "--arg", "u32=64"});
    json rows;
    for (const json& row : report["instructions"]) rows.push_back({row["line"], row["text"], row["executions"]});
    return rows;
  };
  const json compiled = executed_lines("kernels/copy.hip");
  CHECK(compiled.size() > 10);
  CHECK(executed_lines(listing) == compiled);
}

TEST_CASE("compare gives each side's hottest loop as run does") {
  const json loop = cdnasim_json({"run", "kernels/loop.s", "--trips", "20"})["loops"].at(0);
  const Arguments compare{"compare", "kernels/loop.s", "kernels/loop.s", "--trips",
                          "20",      "--b-what-if",    "no-lds-latency"};
  const json sides = cdnasim_json(compare);
  CHECK(sides["a"]["hottest_loop"]["cycles_per_iteration"] == loop["cycles_per_iteration"]);
  CHECK(sides["b"]["hottest_loop"]["mfma_efficiency"] > loop["mfma_efficiency"]);
  CHECK_CONTAINS(cdnasim_output(compare).out, "its MFMA efficiency");
}

TEST_CASE("the JSON has the documented keys, and each instruction's causes add up") {
  const json run = cdnasim_json(kConflictedGemm);
  for (const char* key : {"/schema",
                          "/kernel",
                          "/gpu",
                          "/cycles",
                          "/clock_mhz",
                          "/time_us",
                          "/simulated/wave_instructions",
                          "/simulated/sampled",
                          "/occupancy/waves_per_simd",
                          "/occupancy/limit",
                          "/workgroup_cycles/min",
                          "/workgroup_cycles/median",
                          "/workgroup_cycles/max",
                          "/counters/SQ_INSTS_MFMA",
                          "/caches/l1_hit_rate",
                          "/caches/l2_hit_rate",
                          "/caches/llc_hit_rate",
                          "/caches/xcds/7",
                          "/loops/0/first_line",
                          "/loops/0/last_line",
                          "/loops/0/cycles_per_iteration",
                          "/loops/0/mfma_efficiency",
                          "/instructions/0/line",
                          "/instructions/0/address",
                          "/findings/0/kind",
                          "/findings/0/lines",
                          "/findings/0/fix",
                          "/assumptions/0"}) {
    CHECK_MESSAGE(run.contains(json::json_pointer(key)), key);
  }
  std::int64_t executions = 0;
  for (const json& instruction : run["instructions"]) {
    std::int64_t cycles = 0;
    for (const std::int64_t part : instruction["stalls"]) cycles += part;
    REQUIRE(instruction["cycles"] == cycles);
    executions += instruction["executions"].get<std::int64_t>();
  }
  CHECK(run["simulated"]["wave_instructions"] == executions);

  // An iteration has 64 MFMAs of 16 cycles, and each SIMD has one wave.
  const json& loop = run["loops"][0];
  CHECK(loop["mfma_efficiency"] == doctest::Approx(1024 / loop["cycles_per_iteration"].get<double>()).epsilon(0.01));
}

TEST_CASE_FIXTURE(ScratchFolder, "unknown addresses are never reported as free of conflicts") {
  const Arguments arguments{"run", write("loop.s", "ds_read_b32 v2, v1\ns_waitcnt lgkmcnt(0)\n")};
  const std::string text = cdnasim_output(arguments).out;
  CHECK_CONTAINS(text, "bank conflicts unknown");
  CHECK(!contains(text, "no bank conflicts"));
  CHECK(cdnasim_json(arguments)["instructions"][0]["lds_conflict_cycles"].is_null());
}

TEST_CASE_FIXTURE(ScratchFolder, "a buffer with `save` and a trace of the chosen CU are written") {
  const std::string saved = path() / "out.npy";
  const std::string trace = path() / "run.cdnatrace";
  const json run = cdnasim_json({"run", "kernels/copy.hip", "--grid", "4", "--block", "64", "--arg",
                                 "buffer=u32,count=256,fill=7", "--arg", "buffer=u32,count=256,save=" + saved, "--arg",
                                 "u32=256", "--trace", trace, "--record", "3,0"});
  std::string sevens;
  for (int i = 0; i < 256; ++i) sevens.append("\7\0\0\0", 4);
  CHECK(read_npy(saved, ElementType::U32) == sevens);
  const Result loaded = load_trace(trace);
  CHECK(run["cycles"] == loaded.cycles);
  REQUIRE(loaded.recording.waves.size() == 1);
  CHECK(loaded.recording.waves[0].workgroup == 3);
}

TEST_CASE("machine lists a changed value as given") {
  const json value =
      cdnasim_json({"machine", "lds.size", "--gpu", "mi355x", "--set", "lds.size=32768"})["values"].at(0);
  CHECK(value["value"] == "32768");
  CHECK(value["grade"] == "given");
}

}  // namespace
}  // namespace cdnasim::testing
