// The program's counters against published hardware counters. The access patterns are rebuilt from their formulas.
#include <doctest/doctest.h>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "tests/end_to_end/harness.h"
#include "tests/support/error_message.h"
#include "tests/support/snippet.h"

namespace cdnasim::testing {
namespace {

using nlohmann::json;

json run_snippet(const std::string& code, const Arguments& registers, Arguments options) {
  const ScratchFolder folder;
  options.insert(options.begin(), {"run", folder.write("loop.s", code + "s_waitcnt vmcnt(0) lgkmcnt(0)\n")});
  for (const std::string& assignment : registers) options.insert(options.end(), {"--register", assignment});
  return cdnasim_json(options);
}

std::int64_t counter(const json& run, const char* name) { return run["counters"].at(name); }

void check_requests(const json& run, std::int64_t reads, std::int64_t writes, double misses) {
  CHECK(counter(run, "TCP_TCC_READ_REQ") == reads);
  CHECK(counter(run, "TCP_TCC_WRITE_REQ") == writes);
  CHECK(std::abs(counter(run, "TCC_MISS") / misses - 1) < 0.03);
}

// MI300X: github.com/AMDResearch/intellikit, metrix/resources/ubench at 1661f698.
TEST_CASE("the 32x32 transpose has the measured LDS counters and requests") {
  const json plain = cdnasim_json({"run", "kernels/transpose.toml"});
  CHECK(counter(plain, "SQ_WAVES") == 16384);
  CHECK(counter(plain, "SQ_INSTS_LDS") == 32768);
  CHECK(counter(plain, "SQ_LDS_BANK_CONFLICT") == 1015808);
  CHECK(counter(plain, "SQ_LDS_IDX_ACTIVE") == 1081344);
  CHECK(plain["occupancy"]["lds_allocated"] == 4096);
  check_requests(plain, 32768, 65536, 65648);
  for (const json& instruction : plain["instructions"]) {
    const bool reads = instruction["text"].get<std::string>().starts_with("ds_read");
    CHECK(instruction["lds_conflict_cycles"] == (reads ? 62 * 16384 : 0));
    if (reads) CHECK_CONTAINS(instruction["source"].get<std::string>(), "transpose.hip:");
  }

  const json padded = cdnasim_json({"run", "kernels/transpose_padded.toml"});
  CHECK(counter(padded, "SQ_INSTS_LDS") == 32768);
  CHECK(counter(padded, "SQ_LDS_BANK_CONFLICT") == 0);
  CHECK(counter(padded, "SQ_LDS_IDX_ACTIVE") == 65536);
  CHECK(padded["occupancy"]["lds_allocated"] == 4608);
  CHECK(padded["cycles"] < plain["cycles"]);
}

// The same source.
TEST_CASE("copies, repeated reads and strided reads make the measured requests") {
  check_requests(cdnasim_json({"run", "kernels/copy.toml"}), 2048, 4096, 4192);

  const auto read = [](const std::string& grid, const Arguments& values) {
    Arguments arguments{"run", "tests/end_to_end/strided_sum.hip", "--grid", grid, "--block", "256"};
    for (const std::string& value : values) arguments.insert(arguments.end(), {"--arg", value});
    return cdnasim_json(arguments);
  };
  check_requests(read("2048", {"buffer=f32,count=524288", "buffer=f32,count=524288", "u32=524288", "u32=1", "u32=100"}),
                 16384, 32768, 32888);
  check_requests(
      read("1024", {"buffer=f32,count=33554432", "buffer=f32,count=262144", "u32=32768", "u32=1024", "u32=1"}), 32768,
      16384, 41138);
}

// MI300X: github.com/ROCm/gfx950-gluon-tutorials, kernels/gemm/gfx942/README.md at 0536d481, which gives four digits.
// Its 304 workgroups are alike, so one is run.
TEST_CASE("the 256x256x64 GEMM's two swizzles have the measured bank cycles") {
  struct Row {
    int waves, reads, writes, rows_per_phase;
    double measured;
  };
  for (const Row& row :
       {Row{4, 32, 16, 2, 1.004e8}, {4, 32, 16, 1, 6.02e7}, {8, 24, 8, 2, 1.406e8}, {8, 24, 8, 1, 8.03e7}}) {
    const auto chunk = [&](const char* r, const char* c) {
      return fmt::format("128*({0}) + 16*(({1}) ^ ({0})/{2}%8)", r, c, row.rows_per_phase);
    };
    const json run = run_snippet(times(row.reads / 2, "ds_read_b128 v[4:7], v1\nds_read_b128 v[8:11], v2\n") +
                                     times(row.writes, "ds_write_b128 v3, v[12:15]\n"),
                                 {"v1=" + chunk("lane%16", "lane/16"), "v2=" + chunk("lane%16", "lane/16+4"),
                                  "v3=" + chunk("lane/8+8*wave", "lane%8")},
                                 {"--waves", std::to_string(row.waves), "--trips", "129"});
    CHECK(std::abs(304 * counter(run, "SQ_LDS_IDX_ACTIVE") - row.measured) <= 0.0005e8);
    CHECK(counter(run, "SQ_LDS_BANK_CONFLICT") == (row.rows_per_phase - 1) * 8 * row.reads * row.waves * 129);
  }
}

// github.com/ROCm/composable_kernel, bank_conflict_slides.html at 393ebc1a.
TEST_CASE("Composable Kernel's f16 transpose has the measured conflicts in each layout") {
  const auto eight = [](const std::string& instruction, int pitch) {
    std::string code;
    for (int j = 0; j < 8; ++j) code += fmt::format("{} offset:{}\n", instruction, pitch * j);
    return code;
  };
  const auto check = [](const std::string& code, const Arguments& registers, int instructions, int conflicts) {
    const json run = run_snippet(code, registers, {"--waves", "4", "--grid", "8192"});
    CHECK(counter(run, "SQ_INSTS_LDS") == instructions);
    CHECK(counter(run, "SQ_LDS_BANK_CONFLICT") == conflicts);
  };
  check("ds_write_b128 v1, v[4:7]\n" + eight("ds_read_u16 v8, v2", 64),
        {"v1=16*(64*wave+lane)", "v2=64*8*(lane%8) + 2*(8*wave+lane/8)"}, 294912, 3670016);
  check(eight("ds_write_b16 v1, v8", 128) + "ds_read_b128 v[4:7], v2\n",
        {"v1=128*8*(lane%4) + 2*(16*wave+lane/4)", "v2=16*(64*wave+lane)"}, 294912, 1572864);
  check("ds_write2_b32 v1, v4, v5 offset1:1\nds_write2_b32 v1, v6, v7 offset0:2 offset1:3\n" +
            eight("ds_read_u16 v8, v2", 68),
        {"v1=68*(16*wave+lane/4) + 16*(lane%4)", "v2=68*8*(lane%8) + 2*(8*wave+lane/8)"}, 327680, 786432);
}

// MI200: rocprofiler-compute's tutorial on occupancy limiters measured 49.92% and 12.49% of 8 waves.
TEST_CASE("122 VGPRs allow four waves and 64 KiB of LDS one") {
  const json registers = run_snippet("v_mov_b32 v121, 0\n", {}, {"--block", "256"})["occupancy"];
  CHECK(registers["waves_per_simd"] == 4);
  CHECK(registers["limit"] == "vgprs");
  CHECK_CONTAINS(registers["next_step"].get<std::string>(), "at most 96 VGPRs");
  const json lds = run_snippet("", {}, {"--block", "256", "--lds", "65536"})["occupancy"];
  CHECK(lds["waves_per_simd"] == 1);
  CHECK(lds["limit"] == "lds");
  CHECK_CONTAINS(lds["next_step"].get<std::string>(), "at most 32768 bytes");
}

// MI200: rocprofiler-compute's LDS examples.
TEST_CASE("banks counts active lanes only, and an empty group as one cycle") {
  for (const int lanes : {1, 2, 20}) {
    const json banks = cdnasim_json(
        {"banks", "--op", "ds_read_b32", "--address", "128*lane", "--active", fmt::format("lane < {}", lanes)});
    CHECK(banks["schema"] == 1);
    CHECK(banks["active_cycles"] == lanes + 1);
    CHECK(banks["conflict_cycles"] == lanes - 1);
    CHECK(banks["groups"].size() == 2);
  }
}

}  // namespace
}  // namespace cdnasim::testing
