// Layouts for the accesses that a kernel really makes.
#include <set>

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "sim/support/formula.h"
#include "sim/tools/layout/advice.h"
#include "tests/support/error_message.h"
#include "tests/support/snippet.h"

namespace cdnasim {
namespace {

using namespace testing;

const std::string kWait = "s_waitcnt lgkmcnt(0)\n";

/// `request` with the chosen proposals written into its register formulas.
Request applied(Request request, const LayoutAdvice& advice) {
  for (std::string& assignment : request.registers) {
    const std::string old = "(" + assignment.substr(3) + ")";
    const std::vector<std::int64_t> first_lane{0, 0};
    const std::int64_t first = Formula(old, {"lane", "wave"})(first_lane);
    for (const LayoutProposal& proposal : advice.proposals) {
      if (!proposal.chosen || !proposal.range.holds(first)) continue;
      std::string text = proposal.address();
      for (auto at = text.find("offset"); at != std::string::npos; at = text.find("offset")) text.replace(at, 6, old);
      assignment.replace(3, std::string::npos, text);
    }
  }
  return request;
}

TEST_CASE("separate arrays get separate layouts, which give the promised counters and cycles") {
  const std::string code =
      "ds_write_b32 v1, v9\nds_read_b32 v10, v2\nds_write_b128 v3, v[12:15]\nds_read_b128 v[16:19], v4\n" + kWait;
  const Request request{.block = waves(8),
                        .dynamic_lds = 12288,
                        .registers = {"v1=4*lane + 256*wave", "v2=128*(lane%32) + 4*(lane/32)",
                                      "v3=4096 + 16*lane + 1024*wave", "v4=4096 + 512*(lane%16) + 16*(lane/16)"},
                        .trips = 10};
  const Job job = snippet(code, request);
  const LayoutAdvice advice = advise_layout({job});
  const Result before = simulate(job);
  CHECK(advice.conflict_cycles == before.counters.at("SQ_LDS_BANK_CONFLICT"));
  CHECK(advice.arrays == std::vector<ByteRange>{{0, 4096}, {4096, 12288}});
  CHECK(advice.lost_cycles_left == 0);
  CHECK(std::ranges::count_if(advice.proposals, &LayoutProposal::chosen) == 2);
  CHECK(simulate(snippet(code, applied(request, advice))).counters.at("SQ_LDS_BANK_CONFLICT") == 0);

  LayoutAdvice first_only = advice;
  first_only.proposals.resize(1);
  const Result after = simulate(snippet(code, applied(request, first_only)));
  CHECK(before.cycles - after.cycles == advice.proposals[0].gpus[0].cycles_saved);
}

TEST_CASE("padding goes only between the slabs that loads into LDS write") {
  // Rows of 512 bytes arrive two to a slab, so two rows always share their banks.
  std::string code;
  for (int slab = 0; slab < 8; ++slab)
    code += fmt::format("s_mov_b32 m0, {}\ns_nop 0\nglobal_load_lds_dwordx4 v1, s[0:1]\n", 1024 * slab);
  code += "s_waitcnt vmcnt(0)\nds_read_b128 v[4:7], v2\n" + kWait;
  const LayoutAdvice advice = advise_layout(
      {snippet(code, {.gpu = "mi355x",
                      .dynamic_lds = 8192,
                      .registers = {"v1=16*lane", "v2=512*(lane%16) + 16*(lane/16)", "s0=0x100000", "s1=0"}})});
  CHECK(advice.conflict_cycles == 28);
  CHECK(advice.lost_cycles_left == 4);
  for (const LayoutProposal& proposal : advice.proposals) {
    bool whole = true;
    for (std::uint32_t offset = 0; offset < 8192; ++offset)
      whole &= proposal(offset) == proposal(offset / 1024 * 1024) + offset % 1024;
    CHECK(whole);
  }
}

TEST_CASE("a padding's cost in occupancy is reported, and one that does not fit is not proposed") {
  const auto paddings = [](std::uint32_t lds) {
    const Job job = snippet("ds_read_b32 v2, v1\n" + kWait,
                            {.block = waves(4), .dynamic_lds = lds, .registers = {"v1=128*(lane%32)"}});
    std::vector<LayoutProposal> proposals = advise_layout({job}).proposals;
    std::erase_if(proposals, [](const LayoutProposal& proposal) { return proposal.map.paddings.empty(); });
    return proposals;
  };
  CHECK(paddings(32768).at(0).gpus[0].waves_per_simd == 1);
  CHECK(paddings(65536).empty());
}

/// Each thread reads the dword whose number `code` leaves in v1. s2 is the workgroup's number.
Job reading_kernel(const std::string& code, Request request) {
  return snippet(".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\nk:\n" + code +
                     "v_lshlrev_b32 v1, 2, v1\nds_read_b32 v2, v1\n" + kWait + R"(s_endpgm
.amdhsa_kernel k
.amdhsa_user_sgpr_kernarg_segment_ptr 1
.amdhsa_group_segment_fixed_size 8192
.amdhsa_next_free_vgpr 8
.amdhsa_next_free_sgpr 16
.amdhsa_accum_offset 8
.end_amdhsa_kernel
)",
                 std::move(request));
}

TEST_CASE("a conflict in one middle workgroup of a large launch is found") {
  const Job job = reading_kernel("s_cmp_eq_u32 s2, 54321\ns_cselect_b32 s3, 5, 0\nv_lshlrev_b32 v1, s3, v0\n",
                                 {.grid = Dimensions{200'000, 1, 1}, .block = waves(1)});
  CHECK(advise_layout({job}, {.predict_gain = false}).conflict_cycles == 62);
}

TEST_CASE("a kernel's loads into LDS are seen, and their slabs kept whole") {
  std::string code = "s_load_dwordx2 s[4:5], s[0:1], 0\nv_lshlrev_b32 v3, 2, v0\n" + kWait;
  for (int slab = 0; slab < 32; ++slab)
    code += fmt::format("s_mov_b32 m0, {}\ns_nop 0\nglobal_load_lds_dword v3, s[4:5]\n", 256 * slab);
  const Job job = reading_kernel(code + "s_waitcnt vmcnt(0)\nv_lshlrev_b32 v1, 5, v0\n",
                                 {.block = waves(1), .arguments = {"buffer=u32,count=64"}});
  // Two rows of 128 bytes arrive in each slab, so they always share a bank, in each half of the wave.
  CHECK(advise_layout({job}, {.predict_gain = false}).lost_cycles_left == 2);
}

TEST_CASE("with more different accesses than are kept, the conflicts are still counted exactly") {
  const Job job = reading_kernel(
      "s_mul_i32 s3, s2, 0x9e3779b1\nv_add_u32 v1, 1, v0\nv_mul_lo_u32 v1, v1, s3\nv_lshrrev_b32 v1, 21, v1\n",
      {.grid = Dimensions{60'000, 1, 1}, .block = waves(1)});
  const LayoutAdvice advice = advise_layout({job}, {.predict_gain = false});
  CHECK(advice.conflict_cycles == simulate(job).counters.at("SQ_LDS_BANK_CONFLICT"));
  CHECK_CONTAINS(advice.assumptions.at(0), "too many different accesses");
}

TEST_CASE("a proposal is timed on the whole launch, as run would time it") {
  const Request request{.grid = Dimensions{2000, 1, 1},
                        .block = waves(4),
                        .dynamic_lds = 4096,
                        .registers = {"v1=128*(lane%32)"},
                        .trips = 10};
  const std::string code = "ds_read_b32 v2, v1\n" + kWait;
  const LayoutAdvice advice = advise_layout({snippet(code, request)});
  CHECK(advice.gpus[0].time->time_us == simulate(snippet(code, request)).time_us);
  CHECK(advice.proposals[0].gpus[0].time->time_us == simulate(snippet(code, applied(request, advice))).time_us);
}

TEST_CASE("unknown addresses get no advice") {
  CHECK_CONTAINS(error_message([] { advise_layout({snippet("s_nop 0\nds_read_b32 v2, v1\n")}); }),
                 "loop.s:2: ds_read_b32: its addresses are unknown");
}

}  // namespace
}  // namespace cdnasim
