#include <fmt/core.h>

#include "tests/sim/tools/check/checked.h"

namespace cdnasim::testing {
namespace {

/// v0 is the lane's own dword, v1 that of the same lane in the other wave, and s20 the wave.
Checked two_waves(const std::string& code) {
  return {code,
          {.gpu = "mi355x",
           .block = waves(2),
           .registers = {"v0=wave*256+lane*4", "v1=(1-wave)*256+lane*4", "v2=wave", "v3=7", "v4=lane*4", "s20=wave",
                         "s21=wave*256"}}};
}

const std::string kWait = "s_waitcnt lgkmcnt(0)\n";
const std::string kBarrier = "s_barrier\n";
const std::string kUse = "s_waitcnt lgkmcnt(0)\nv_mov_b32 v11, v10\n";
const std::string kFill = "global_load_lds_dword v4, s[0:1]";
const std::string kAimAtOwn = "s_mov_b32 m0, s21\ns_nop 0\n";

TEST_CASE("a store that sank below its barrier is a race (rocm-libraries 10893)") {
  const std::string write = "ds_write_b32 v0, v2 ; first\n";
  const std::string read = "ds_read_b32 v10, v1 ; second\n" + kUse;
  CHECK(two_waves(write + kWait + kBarrier + read).silent());

  const Finding sunk = two_waves(kWait + kBarrier + write + read).only(Severity::Error, "lds_race");
  CHECK_CONTAINS(sunk.message, "wave 0 writes LDS bytes 0-255");
  CHECK_CONTAINS(sunk.message, "wave 1 reads");
  CHECK_CONTAINS(sunk.fix, "above the barrier at line 2");

  CHECK(two_waves(write + kBarrier + read).only(Severity::Error, "lds_race").fix ==
        "Add s_waitcnt lgkmcnt(0) before line 2.");
}

TEST_CASE("one wave's store and read need no wait (rocm-systems 9735)") {
  CHECK(two_waves("ds_write_b32 v0, v2\nds_read_b32 v10, v0\n" + kUse).silent());
}

TEST_CASE("races are found byte by byte") {
  const auto reading = [](int offset) {
    return two_waves(
        fmt::format("ds_write_b16 v0, v2 ; first\nds_read_u8 v10, v1 offset:{} ; second\n{}", offset, kUse));
  };
  CHECK_CONTAINS(reading(1).only(Severity::Error, "lds_race").message, "64 of LDS bytes 1-253");
  CHECK(reading(2).silent());
}

TEST_CASE("a counted wait hands over only the loads that it covers (aiter 3445)") {
  const auto handing_over = [](int count) {
    return two_waves(fmt::format("{}{} ; first\n{}s_waitcnt vmcnt({})\ns_barrier\nds_read_b32 v10, v1 ; second\n{}",
                                 kAimAtOwn, kFill, times(7, "s_add_u32 m0, m0, 512\ns_nop 0\n" + kFill + "\n"), count,
                                 kUse));
  };
  CHECK_CONTAINS(handing_over(8).only(Severity::Error, "lds_race").fix, "to vmcnt(7)");
  CHECK(handing_over(7).silent());
}

TEST_CASE("a wave must wait for its own load into LDS, and lgkmcnt does not do that") {
  const auto waiting = [](const std::string& wait) {
    return two_waves(kAimAtOwn + kFill + " ; first\n" + wait + "ds_read_b32 v10, v0 ; second\n" + kUse);
  };
  CHECK_CONTAINS(waiting(kWait).only(Severity::Error, "lds_race").fix, "vmcnt(0)");
  CHECK(waiting("s_waitcnt vmcnt(0)\n").silent());
}

TEST_CASE("a read must be complete before the barrier that frees its buffer") {
  for (const std::string& overwrite : {kFill, std::string("ds_write_b32 v0, v2")}) {
    const auto freeing = [&](const std::string& wait) {
      return two_waves(
          fmt::format("{}ds_read_b32 v10, v1 ; first\n{}s_barrier\n{} ; second\n{}", kAimAtOwn, wait, overwrite, kUse));
    };
    freeing("").only(Severity::Error, "lds_race");
    CHECK(freeing(kWait).silent());
  }
}

TEST_CASE("barriers pair up by count, so groups one barrier apart are caught (FlyDSL 1137)") {
  // Wave 1 trails by one barrier. The same code is safe for waves in step.
  const auto ping_pong = [](const std::string& offset, const std::string& early, const std::string& late) {
    return two_waves(kAimAtOwn + "s_cmp_eq_u32 s20, 0\ns_cbranch_scc1 go\n" + offset + "go:\n" + kFill + " ; first\n" +
                     early + kBarrier + late + kBarrier + "ds_read_b32 v10, v1 ; second\n" + kUse +
                     "s_cmp_eq_u32 s20, 0\ns_cbranch_scc0 done\n" + offset + "done:\ns_endpgm\n");
  };
  const std::string wait = "s_waitcnt vmcnt(0)\n";
  CHECK(ping_pong("", "", wait).silent());
  CHECK(ping_pong(kBarrier, "", wait).only(Severity::Error, "lds_race").fix == "Add s_waitcnt vmcnt(0) before line 8.");
  CHECK(ping_pong(kBarrier, wait, "").silent());
}

TEST_CASE("races that may do no harm are warnings, and atomics do not race") {
  const auto storing = [](const std::string& data) {
    return two_waves("ds_write_b32 v4, " + data + " ; first ; second\n");
  };
  storing("v2").only(Severity::Error, "lds_race");
  CHECK_CONTAINS(storing("v3").only(Severity::Warning, "lds_race").message, "same values");
  CHECK_CONTAINS(storing("v3").only(Severity::Warning, "lds_race").fix, "fill=random");
  // Unknown data is not equal data, whether it is in a register or at an unknown address.
  storing("v9").only(Severity::Error, "lds_race");
  two_waves("s_mov_b32 m0, 0\ns_nop 0\n" + kFill + " ; first ; second\n").only(Severity::Error, "lds_race");
  CHECK_CONTAINS(two_waves("ds_write_b32 v0, v2 ; first\nds_read_b32 v10, v1 ; second\n")
                     .only(Severity::Warning, "lds_race")
                     .message,
                 "never used");
  CHECK(two_waves("ds_add_u32 v4, v2\n").silent());
}

TEST_CASE("a read is not served first for being issued first (triton 11696)") {
  two_waves("s_cmp_eq_u32 s20, 0\ns_cbranch_scc1 writer\nds_read_b32 v10, v1 ; first\ns_barrier\n" + kUse +
            "s_endpgm\nwriter:\ns_barrier\nds_write_b32 v0, v2 ; second\ns_endpgm\n")
      .only(Severity::Error, "lds_race");
  two_waves(kAimAtOwn + "ds_read_b32 v10, v0 ; first\n" + kFill + " ; second\n" + kUse)
      .only(Severity::Error, "lds_race");
}

TEST_CASE("a wave may end before a barrier, but not go round it to bytes that another has yet to write") {
  const std::string skip = "s_cmp_eq_u32 s20, 0\ns_cbranch_scc0 after\ns_barrier ; second\nafter:\n";
  two_waves(skip + "ds_write_b32 v4, v2 ; first\ns_endpgm\n").only(Severity::Error, "divergent_barrier");
  two_waves(skip + "ds_write_b32 v0, v2 ; first\ns_endpgm\n").only(Severity::Warning, "divergent_barrier");
  two_waves("s_cmp_eq_u32 s20, 0\ns_cbranch_scc1 last\ns_endpgm ; first\nlast:\ns_barrier ; second\n")
      .only(Severity::Warning, "divergent_barrier");
  two_waves(skip + "s_endpgm ; first\n").only(Severity::Warning, "divergent_barrier");
}

TEST_CASE("unknown addresses are reported as not checked") {
  const Checked unknown("ds_write_b32 v9, v2\nds_read_b32 v10, v8\n" + kUse, {.gpu = "mi355x", .block = waves(2)});
  CHECK(unknown.silent());
  CHECK_CONTAINS(unknown.report().coverage.gaps.at(0), "not checked");
}

}  // namespace
}  // namespace cdnasim::testing
