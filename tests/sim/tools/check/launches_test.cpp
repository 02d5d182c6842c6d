#include <fmt/core.h>

#include "tests/sim/tools/check/checked.h"

namespace cdnasim::testing {
namespace {

/// s[4:5] points to the one buffer; s2 and s3 are the workgroup's x and y.
Checked kernel(const std::string& body, Dimensions grid, const CheckOptions& options = {.advice = false}) {
  return {fmt::format(R"(.text
k:
s_load_dwordx2 s[4:5], s[0:1], 0
s_waitcnt lgkmcnt(0)
v_mov_b32 v1, 0
{}
s_endpgm
.rodata
.p2align 6
.amdhsa_kernel k
.amdhsa_kernarg_size 8
.amdhsa_user_sgpr_kernarg_segment_ptr 1
.amdhsa_system_sgpr_workgroup_id_y 1
.amdhsa_next_free_vgpr 8
.amdhsa_accum_offset 8
.amdhsa_next_free_sgpr 16
.end_amdhsa_kernel
)",
                      body),
          {.gpu = "mi300x", .grid = grid, .arguments = {"buffer=u32,count=64"}},
          options};
}

const std::string kUnwaited = "global_load_dword v2, v1, s[4:5] ; first\nv_mov_b32 v3, v2 ; second\n";

TEST_CASE("a fault that only an edge workgroup has is found") {
  const std::string body = "s_cmp_eq_u32 s2, 99\ns_cbranch_scc0 done\n" + kUnwaited + "done:";
  CHECK_CONTAINS(kernel(body, {100, 50, 1}).only(Severity::Error, "missing_wait").message, "workgroup 4999");

  const Checked first_only = kernel(body, {100, 50, 1}, {.workgroups = 1, .advice = false});
  CHECK(first_only.silent());
  CHECK_CONTAINS(first_only.report().coverage.sentence(), "6 of the kernel's 8 instructions");
}

TEST_CASE("a small launch is covered whole") { CHECK(kernel("", {5, 3, 1}).report().coverage.workgroups.size() == 15); }

TEST_CASE("a workgroup that polls for one that was not chosen still runs to its end") {
  const std::string body =
      "s_cmp_eq_u32 s2, 3\ns_cbranch_scc0 poll\nv_mov_b32 v2, 1\nglobal_store_dword v1, v2, s[4:5] sc1\ns_endpgm\n"
      "poll:\nglobal_load_dword v2, v1, s[4:5] sc1\ns_waitcnt vmcnt(0)\nv_cmp_eq_u32 vcc, 0, v2\ns_cbranch_vccnz "
      "poll\n" +
      kUnwaited;
  kernel(body, {100, 1, 1}, {.workgroups = 1}).only(Severity::Error, "missing_wait");
}

TEST_CASE("an endless loop is a fault, but does not hide an error before it") {
  const std::string endless = "spin:\ns_branch spin";
  const CheckOptions brief{.max_instructions = 1000};
  CHECK_CONTAINS(error_message<KernelFault>([&] { kernel(endless, {1, 1, 1}, brief); }), "still running");
  const Checked both = kernel(kUnwaited + endless, {1, 1, 1}, brief);
  both.only(Severity::Error, "missing_wait");
  CHECK_CONTAINS(both.report().coverage.gaps.at(0), "stopped early");
}

TEST_CASE("the example kernels have no error or warning on either target") {
  for (const char* name : {"gemm", "reduction", "transpose"}) {
    for (const char* gpu : {"mi300x", "mi355x"}) {
      const Job job = prepare({.input = fmt::format("kernels/{}.toml", name), .gpu = gpu});
      const CheckReport report = check_kernel(job, {.workgroups = 2, .advice = false});
      CHECK(report.coverage.lds_accesses > 0);
      for (const Finding& finding : report.findings) FAIL_CHECK(finding.message);
    }
  }
}

}  // namespace
}  // namespace cdnasim::testing
