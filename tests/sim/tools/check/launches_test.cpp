#include <map>
#include <set>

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

TEST_CASE("every workgroup is checked, and a few begin with the corners") {
  const auto only_in = [](int x, int y) {
    return fmt::format("s_cmp_eq_u32 s2, {}\ns_cbranch_scc0 done\ns_cmp_eq_u32 s3, {}\ns_cbranch_scc0 done\n{}done:", x,
                       y, kUnwaited);
  };
  CHECK_CONTAINS(kernel(only_in(37, 21), {100, 50, 1}).only(Severity::Error, "missing_wait").message, "workgroup 2137");
  const std::string body = only_in(99, 49);
  kernel(body, {100, 50, 1}, {.workgroups = 2}).only(Severity::Error, "missing_wait");

  const Checked first_only = kernel(body, {100, 50, 1}, {.workgroups = 1, .advice = false});
  CHECK(first_only.silent());
  CHECK_CONTAINS(first_only.report().coverage.sentence(), "6 of the kernel's 10 instructions");
}

TEST_CASE("past the budget, the last workgroup and a random spread are checked, and the report says what is left") {
  const CheckCoverage coverage = kernel("", {1000, 100, 1}, {.advice = false, .budget = 8000}).report().coverage;
  CHECK(coverage.workgroups.size() == 2000);
  CHECK(coverage.workgroups.back() == 99'999);
  for (unsigned quarter = 0; quarter < 4; ++quarter) {
    const auto late = [&](std::uint64_t number) { return number > 50'000 && number % 4 == quarter; };
    CHECK(std::ranges::count_if(coverage.workgroups, late) > 50);
  }
  CHECK_CONTAINS(coverage.sentence(), "2,000 of 100,000");
  CHECK_CONTAINS(coverage.gaps.at(0), "--budget");
}

/// Workgroup 0 stores to the buffer and sets a flag in it. Workgroup `reader` waits for that and copies the data.
Checked handing_over(const std::string& store, const std::string& release, const std::string& acquire,
                     std::uint32_t reader = 1) {
  return kernel(fmt::format(R"(v_mov_b32 v2, 1
v_mov_b32 v3, 0
s_mov_b32 s8, 0
s_cmp_eq_u32 s2, 0
s_cbranch_scc0 others
global_store_dword v1, v2, s[4:5] offset:128 {} ; first
{}
global_store_dword v1, v2, s[4:5] sc1
s_endpgm
others:
s_cmp_eq_u32 s2, {}
s_cbranch_scc0 done
poll:
global_load_dword v2, v1, s[4:5] sc1
s_waitcnt vmcnt(0)
v_cmp_eq_u32 vcc, 0, v2
s_cbranch_vccnz poll
{} ; second
s_waitcnt vmcnt(0) lgkmcnt(0)
v_add_u32 v3, s8, v3
global_store_dword v1, v3, s[4:5] offset:192
done:)",
                            store, release, reader, acquire),
                {reader + 1, 1, 1});
}

TEST_CASE("a hand-over between workgroups needs each step of the memory model (llvm-project 178316, Tensile 1885)") {
  const std::string wait = "s_waitcnt vmcnt(0)", write_back = "buffer_wbl2 sc1\n", invalidate = "buffer_inv sc1\n";
  const std::string load = "global_load_dword v3, v1, s[4:5] offset:128";
  CHECK(handing_over("", write_back + wait, invalidate + load).silent());
  CHECK(handing_over("sc1", wait, load + " sc1").silent());
  CHECK(handing_over("sc1", wait, load + " nt").silent());

  const auto fix = [](const Checked& checked, const char* kind) { return checked.only(Severity::Error, kind).fix; };
  CHECK_CONTAINS(fix(handing_over("", write_back, invalidate + load), "stale_read"), "vmcnt(0) after buffer_wbl2");
  CHECK_CONTAINS(fix(handing_over("", wait, invalidate + load), "stale_read"), "Give the store");
  CHECK_CONTAINS(fix(handing_over("sc1", "", load + " sc1"), "global_race"), "vmcnt(0) after line");
  CHECK_CONTAINS(fix(handing_over("sc1", wait, "buffer_inv sc0\n" + load), "stale_read"), "buffer_inv sc1");
  CHECK_CONTAINS(handing_over("", wait, invalidate + load, 8).only(Severity::Warning, "stale_read").message, "one XCD");

  const std::string scalar = "s_load_dword s8, s[4:5], 128";
  CHECK_CONTAINS(fix(handing_over("sc1", wait, scalar), "stale_read"), "s_dcache_inv");
  CHECK(handing_over("sc1", wait, "s_dcache_inv\n" + scalar).silent());
  CHECK(handing_over("sc1", wait, scalar + " glc").silent());
}

TEST_CASE("a global wave barrier orders workgroups as a flag does") {
  const auto meeting = [](const std::string& acquire) {
    return kernel(
        "v_mov_b32 v2, 2\nv_lshlrev_b32_e64 v3, 2, s2\ns_mov_b32 m0, 0\n"
        "global_store_dword v3, v2, s[4:5] sc1 ; first\ns_waitcnt vmcnt(0)\nds_gws_barrier v2 gds\n"
        "s_waitcnt vmcnt(0) lgkmcnt(0)\n" +
            acquire + "global_load_dword v4, v3, s[4:5] offset:4 ; second\n" +
            "s_waitcnt vmcnt(0)\nglobal_store_dword v3, v4, s[4:5] offset:128\n",
        {3, 1, 1});
  };
  CHECK(meeting("buffer_inv sc1\n").silent());
  meeting("").only(Severity::Error, "stale_read");
}

TEST_CASE("printf, assert, malloc and grid sync raise no alarm") {
  const std::map<std::string, std::vector<std::string>> launches{{"roll_call", {"buffer=f32,count=512"}},
                                                                 {"build", {"buffer=u64,count=512", "u64=3"}},
                                                                 {"pass_on", {"buffer=i32,count=512", "i32=2"}}};
  for (const auto& [name, arguments] : launches) {
    const Job job = prepare({.input = "tests/sim/run/device_calls.hip",
                             .kernel = name,
                             .grid = Dimensions{4, 1, 1},
                             .block = waves(2),
                             .arguments = arguments});
    const CheckReport report = check_kernel(job, {.advice = false});
    CHECK(report.coverage.workgroups.size() == 4);
    for (const Finding& finding : report.findings)
      CHECK_MESSAGE(finding.kind == "missing_wait_states", finding.message);
  }
}

TEST_CASE("stores that zeros make equal are told apart, and a copy of one value is not") {
  const auto copying = [](const std::string& offset) {
    const std::string body = fmt::format(
        "v_lshlrev_b32_e64 v3, 2, {}\nglobal_load_dword v2, v3, s[4:5] offset:4\ns_waitcnt vmcnt(0)\n"
        "global_store_dword v1, v2, s[4:5] ; first ; second\n",
        offset);
    return kernel(body, {2, 1, 1});
  };
  CHECK_CONTAINS(copying("s2").only(Severity::Error, "global_race").message, "different values");
  CHECK_CONTAINS(copying("1").only(Severity::Warning, "global_race").message, "same values");
}

TEST_CASE("stores are called equal only if all were compared") {
  // Some 4,500 instructions each put 1,000 workgroups beyond a short pass. One of them stores 1, and the others 0.
  const auto odd_one_out = [](int odd, const CheckOptions& options) {
    return kernel(fmt::format("s_movk_i32 s8, 1500\nagain:\ns_sub_u32 s8, s8, 1\ns_cmp_eq_u32 s8, 0\n"
                              "s_cbranch_scc0 again\ns_cmp_eq_u32 s2, {}\ns_cselect_b32 s8, 1, 0\nv_mov_b32 v2, s8\n"
                              "s_mov_b64 exec, 1\nglobal_store_dword v1, v2, s[4:5] ; first ; second\n",
                              odd),
                  {1000, 1, 1}, options);
  };
  CHECK_CONTAINS(odd_one_out(700, {.advice = false}).only(Severity::Error, "global_race").message, "different values");

  // Computing an MFMA costs far more than stepping over it.
  const Checked partly = kernel(
      "v_mov_b32 v2, 0\nv_mov_b32 v3, 0\ns_nop 1\ns_barrier\nv_mfma_f32_16x16x16_f16 v[4:7], v[2:3], v[2:3], 0\n"
      "s_mov_b64 exec, 1\nglobal_store_dword v1, v2, s[4:5] ; first ; second\n",
      {100, 1, 1}, {.advice = false, .budget = 2000});
  CHECK(partly.report().coverage.workgroups.size() == 100);
  CHECK_CONTAINS(partly.only(Severity::Warning, "global_race").message, "not all were");
  CHECK(std::ranges::any_of(partly.report().coverage.gaps,
                            [](const std::string& gap) { return contains(gap, "compared in only some"); }));
}

TEST_CASE("an unset register is an error only where it reaches an output, an address or a branch") {
  const std::string sum = "v_add_u32 v2, v5, v0 ; first\n", own = "v_lshlrev_b32 v1, 2, v0\n";
  const std::string store = "global_store_dword v1, v2, s[4:5] ; second\n";
  const auto message = [](const std::string& body) {
    return kernel(body, {1, 1, 1}).only(Severity::Error, "uninitialized_read").message;
  };
  CHECK_CONTAINS(message(own + sum + store), "reads v5");
  CHECK_CONTAINS(message("s_mov_b32 exec_hi, 0\nv_mov_b32 v5, 1\ns_mov_b64 exec, -1\n" + own + sum + store), "lane 32");
  CHECK_CONTAINS(message(own + sum + "v_and_b32 v2, v0, v2\n" + store), "lane 1 ");
  CHECK_CONTAINS(message(sum + "global_load_ubyte v3, v2, s[4:5] ; second\n"), "address");
  CHECK_CONTAINS(message(sum + "v_cmp_eq_u32 vcc, 0, v2\ns_cbranch_vccz done ; second\ndone:"), "branch");
  CHECK(kernel(own + sum + "v_cmp_gt_u32 vcc, 64, v0\ns_nop 1\nv_cndmask_b32 v2, v2, v0, vcc\n" + store, {1, 1, 1})
            .silent());
}

TEST_CASE("a GEMM that leaves one accumulator unset is caught, through its MFMAs and its packing") {
  const std::string matrix = "buffer=f16,count=32768";
  for (const char* gpu : {"mi300x", "mi355x"}) {
    const Job original = prepare({.input = "kernels/gemm.toml",
                                  .gpu = gpu,
                                  .grid = Dimensions{1, 1, 1},
                                  .arguments = {matrix, matrix, matrix, "u32=128", "u32=256"}});
    std::set<int> written;
    int mutants = 0;
    for (std::size_t index = 0; !original.program->instructions[index].mnemonic.starts_with("v_mfma"); ++index) {
      const Instruction& instruction = original.program->instructions[index];
      if (instruction.operands.empty() || instruction.operands[0].kind != Operand::Kind::Vector) continue;
      const Operand& result = instruction.operands[0];
      const bool first_write = !written.contains(result.index);
      for (int part = 0; part < result.count; ++part) written.insert(result.index + part);
      if (!first_write || !instruction.text.ends_with(", 0") || !instruction.mnemonic.starts_with("v_mov") ||
          index % 7 != 0)
        continue;
      const auto program = std::make_shared<Program>(*original.program);
      program->instructions[index].mnemonic = "s_nop";
      program->instructions[index].operands = parse_instruction("s_nop 0").operands;
      Job job = original;
      job.program = program;
      INFO(instruction.text);
      CHECK(std::ranges::count(check_kernel(job, {.advice = false}).findings, "uninitialized_read", &Finding::kind) ==
            1);
      ++mutants;
    }
    CHECK(mutants >= 4);
  }
}

TEST_CASE("a read past a buffer is an error if its value is used, and otherwise a warning") {
  const std::string load = "global_load_dword v2, v1, s[4:5] offset:256 ; first\ns_waitcnt vmcnt(0)\n";
  const Checked used = kernel(load + "global_store_dword v1, v2, s[4:5] ; second\n", {1, 1, 1});
  CHECK_CONTAINS(used.only(Severity::Error, "out_of_bounds").message, "just past the end of argument 1");
  const Checked unused = kernel(load, {1, 1, 1});
  CHECK(unused.report().clean());
  CHECK(unused.of(Severity::Warning).at(0).kind == "out_of_bounds");
}

TEST_CASE("a workgroup that polls for one that was not chosen still runs to its end") {
  const std::string body =
      "s_cmp_eq_u32 s2, 3\ns_cbranch_scc0 poll\nv_mov_b32 v2, 1\nglobal_store_dword v1, v2, s[4:5] sc1\ns_endpgm\n"
      "poll:\nglobal_load_dword v2, v1, s[4:5] sc1\ns_waitcnt vmcnt(0)\nv_cmp_eq_u32 vcc, 0, v2\ns_cbranch_vccnz "
      "poll\nv_mov_b32 v1, 4\n" +
      kUnwaited;
  kernel(body, {100, 1, 1}, {.workgroups = 1}).only(Severity::Error, "missing_wait");
}

TEST_CASE("an endless loop is a fault, but does not hide an error before it") {
  const std::string endless = "spin:\ns_branch spin";
  const CheckOptions brief{.max_instructions = 1000};
  CHECK_CONTAINS(error_message<KernelFault>([&] { kernel(endless, {1, 1, 1}, brief); }), "endless loop");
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
