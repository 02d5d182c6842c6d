#include "sim/analysis/wording.h"
#include "sim/run/pricing.h"
#include "tests/support/error_message.h"
#include "tests/support/snippet.h"

namespace cdnasim {
namespace {

using namespace testing;

const std::string kRead = "ds_read_b32 v2, v1\ns_waitcnt lgkmcnt(0)\n";

std::string message_of(const Result& result, const std::string& kind) {
  const Finding* finding = finding_of(result, kind);
  REQUIRE_MESSAGE(finding != nullptr, kind);
  return finding->message;
}

TEST_CASE("lanes are listed as runs") {
  CHECK(lane_list(0x00F0000F) == "0-3, 20-23");
  CHECK(lane_list(0x55555555) == "0, 2, ... 30");
  CHECK(lane_list(kAllLanes) == "0-63");
  CHECK(lane_list(LaneMask{1} << 63 | 1) == "0, 63");
}

TEST_CASE("a share that is not quite none or all is not shown as such") {
  CHECK(percent(0.001) == "<1%");
  CHECK(percent(0.999) == ">99%");
  CHECK(percent(1) == "100%");
}

TEST_CASE("a bank conflict names its line, degree and lanes") {
  const Result result = simulate(snippet("s_nop 0\n" + kRead, {.registers = {"v1=lane*64"}}));
  CHECK_CONTAINS(message_of(result, "lds_bank_conflict"),
                 "loop.s:2: 16-way bank conflict, lanes 0, 2, ... 30 on bank 0");
  CHECK(finding_of(simulate(snippet(kRead, {.registers = {"v1=lane*4"}})), "lds_bank_conflict") == nullptr);
}

TEST_CASE("an unknown address is a finding and an assumption") {
  const Result result = simulate(snippet(kRead));
  CHECK_CONTAINS(message_of(result, "lds_address_unknown"), "loop.s:1");
  CHECK(std::ranges::count(result.assumptions, "Accesses with unknown addresses are timed as if they were dense.") ==
        1);
}

TEST_CASE("misaligned and contended LDS accesses are told from bank conflicts") {
  const Result misaligned = simulate(snippet("ds_read_b128 v[4:7], v1\n", {.registers = {"v1=lane*16+4*(lane>59)"}}));
  CHECK_CONTAINS(message_of(misaligned, "lds_misaligned"), "lanes 60-63 are not aligned to 16 bytes");
  const Result contended = simulate(snippet("ds_add_u32 v1, v2\n", {.registers = {"v1=0"}}));
  CHECK_CONTAINS(message_of(contended, "lds_atomic_contention"), "62 extra cycles");
  CHECK(finding_of(contended, "lds_bank_conflict") == nullptr);
}

TEST_CASE("assumed lane groups are listed, and measured ones are not") {
  const Result result = simulate(snippet(kRead + "ds_write_b96 v1, v[4:6]\n", {.registers = {"v1=lane*16"}}));
  CHECK(std::ranges::count(result.assumptions, "The lane groups of ds_write_b96 are assumed, not measured.") == 1);
}

TEST_CASE("a dominant wait names what it waits for") {
  const Result result = simulate(snippet(kRead, {.registers = {"v1=lane*4"}, .trips = 100}));
  REQUIRE(finding_of(result, "lds_wait") != nullptr);
  CHECK(finding_of(result, "lds_wait")->instructions == std::vector<InstructionIndex>{1, 0});
  CHECK_CONTAINS(result.limiter, "waiting for LDS");
}

TEST_CASE("a loop of MFMAs is limited by the matrix units, even on one CU") {
  const Job job = snippet(times(8, "v_mfma_f32_16x16x16_f16 v[4:7], v[0:1], v[2:3], v[4:7]\n"), {.trips = 100});
  CHECK_CONTAINS(simulate(job).limiter, "the matrix units");
}

TEST_CASE("idle CUs and low occupancy are reported only where they could matter") {
  const auto run = [](std::uint32_t workgroups, std::uint32_t lds) {
    return simulate(snippet(
        "s_nop 15\n", {.grid = Dimensions{workgroups, 1, 1}, .block = waves(4), .dynamic_lds = lds, .trips = 50}));
  };
  CHECK_CONTAINS(message_of(run(256, 0), "idle_cus"), "48 of the 304 CUs idle");
  CHECK(finding_of(run(304, 0), "idle_cus") == nullptr);
  CHECK(finding_of(run(304, 40000), "occupancy") == nullptr);
  const Result crowded = run(608, 40000);
  REQUIRE(finding_of(crowded, "occupancy") != nullptr);
  CHECK_CONTAINS(finding_of(crowded, "occupancy")->fix, "32768 bytes of LDS");
}

TEST_CASE("a strided load is uncoalesced, and camps on an L1 set if its stride is a multiple of 512") {
  const auto run = [](const std::string& stride) {
    return simulate(snippet("global_load_dword v2, v1, s[0:1]\ns_waitcnt vmcnt(0)\n",
                            {.registers = {"v1=lane*" + stride, "s0=0x100000", "s1=0"}, .trips = 20}));
  };
  CHECK_CONTAINS(message_of(run("4096"), "uncoalesced_access"),
                 "touches 64 cache lines each time, where its bytes would fit 2");
  CHECK_CONTAINS(message_of(run("4096"), "l1_set_camping"), "100% of the L1's reads");
  CHECK(finding_of(run("4224"), "l1_set_camping") == nullptr);
  CHECK(finding_of(run("4"), "uncoalesced_access") == nullptr);
}

TEST_CASE("conflicts cost what the launch gains without them, shared by their cycles") {
  const std::string code = "ds_read_b32 v3, v1\nds_read_b32 v4, v2\ns_waitcnt lgkmcnt(0)\n";
  const Job job = snippet(code, {.block = waves(16), .registers = {"v1=lane*16", "v2=lane*128"}, .trips = 50});
  const Job clean = snippet(code, {.block = waves(16), .registers = {"v1=lane*4", "v2=lane*4"}, .trips = 50});
  Result result = simulate(job);
  price_findings(job, result);
  std::erase_if(result.findings, [](const Finding& finding) { return finding.kind != "lds_bank_conflict"; });
  REQUIRE(result.findings.size() == 2);
  const Cycle gain = result.cycles - simulate(clean).cycles;
  CHECK(result.findings[0].instructions.front() == 1);
  CHECK(result.findings[0].cost == doctest::Approx(gain * 62.0 / 68).epsilon(0.001));
  CHECK(result.findings[1].cost == doctest::Approx(gain * 6.0 / 68).epsilon(0.001));
}

}  // namespace
}  // namespace cdnasim
