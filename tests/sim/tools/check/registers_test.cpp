#include <fmt/core.h>

#include "tests/sim/tools/check/checked.h"

namespace cdnasim::testing {
namespace {

const Request kOneWave{.gpu = "mi355x", .registers = {"v0=lane*4"}};

Checked four_reads(int count, const CheckOptions& options = {.advice = false}) {
  return {fmt::format("ds_read_b32 v1, v0 ; first\nds_read_b32 v2, v0 offset:256\nds_read_b32 v3, v0 offset:512\n"
                      "ds_read_b32 v4, v0 offset:768\ns_waitcnt lgkmcnt({}) ; wait\nv_add_f32 v5, v1, v1 ; second\n{}",
                      count, times(20, "s_nop 3\n")),
          kOneWave, options};
}

TEST_CASE("a count that is off by one is caught, and the right partial wait is not (rocm-libraries 3635 and 3188)") {
  const Finding finding = four_reads(4).only(Severity::Error, "missing_wait");
  CHECK_CONTAINS(finding.message, "reads v1");
  CHECK(finding.fix == "Change lgkmcnt(4) at line 5 to lgkmcnt(3).");
  CHECK(four_reads(3).silent());
}

TEST_CASE("a wait that is stricter than needed gets its loosest value and its price") {
  const Checked strict = four_reads(0, {});
  REQUIRE(strict.report().findings.size() == 1);
  const Finding& advice = strict.report().findings[0];
  CHECK(advice.severity == Severity::Advice);
  CHECK(advice.fix == "Change lgkmcnt(0) at line 5 to lgkmcnt(3).");
  CHECK(advice.cost > 0);
  REQUIRE(strict.report().waits.size() == 1);
  CHECK(strict.report().waits[0].guards == std::vector<InstructionIndex>{0});
  CHECK(four_reads(3, {}).silent());
}

TEST_CASE("a wait for a store before a barrier counts as needed, since it may be part of a fence") {
  const Checked fenced("global_store_dword v0, v1, s[0:1]\ns_waitcnt vmcnt(0)\ns_barrier\n", kOneWave);
  CHECK(fenced.report().waits.at(0).loosest == 0);
}

TEST_CASE("a missing wait is found across a loop's back edge (rocm-libraries 3003)") {
  const auto loop = [](const std::string& wait) {
    return Checked("s_mov_b32 s0, 3\ntop:\n" + wait +
                       "v_add_f32 v5, v1, v5 ; second\nds_read_b32 v1, v0 ; first\n"
                       "s_sub_u32 s0, s0, 1\ns_cmp_lg_u32 s0, 0\ns_cbranch_scc1 top\ns_endpgm\n",
                   kOneWave);
  };
  CHECK(loop("").only(Severity::Error, "missing_wait").fix == "Add s_waitcnt lgkmcnt(0) before line 3.");
  CHECK(loop("s_waitcnt lgkmcnt(0)\n").silent());
}

TEST_CASE("a register may be overwritten only by a later load of the same queue") {
  const std::string load = "global_load_dword v1, v0, s[0:1] ; first\n";
  CHECK_CONTAINS(Checked(load + "v_mov_b32 v1, 0 ; second\n", kOneWave).only(Severity::Error, "missing_wait").message,
                 "overwrites v1");
  Checked(load + "ds_read_b32 v1, v0 ; second\n", kOneWave).only(Severity::Error, "missing_wait");
  CHECK(Checked(load + "global_load_dword v1, v0, s[2:3]\n", kOneWave).silent());
  CHECK(Checked("s_mov_b64 exec, 1\n" + load + "s_mov_b64 exec, 2\nv_mov_b32 v1, 0\nds_write_b32 v0, v1\n", kOneWave)
            .silent());
}

TEST_CASE("stores count in vmcnt, and scalar loads are covered only by 0") {
  CHECK(Checked("global_load_dword v1, v0, s[0:1]\ns_nop 0\nglobal_store_dword v0, v2, s[0:1]\ns_waitcnt vmcnt(1)\n"
                "v_mov_b32 v3, v1\n",
                kOneWave)
            .silent());
  const Checked scalar(
      "s_load_dword s4, s[0:1], 0 ; first\ns_load_dword s5, s[0:1], 4\ns_waitcnt lgkmcnt(1)\n"
      "s_mov_b32 s6, s4 ; second\n",
      kOneWave);
  CHECK_CONTAINS(scalar.only(Severity::Error, "missing_wait").fix, "to lgkmcnt(0)");
}

TEST_CASE("a use that only a full counter protects is a warning") {
  Checked("ds_read_b32 v1, v0 ; first\n" + times(16, "ds_read_b32 v2, v0\n") + "v_mov_b32 v3, v1 ; second\n", kOneWave)
      .only(Severity::Warning, "missing_wait");
}

}  // namespace
}  // namespace cdnasim::testing
