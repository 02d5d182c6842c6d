// The reference mode defines the result. Running ahead, patterns and remembered costs must not change any part of it.
#include <random>

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "sim/formats/saved/result_fields.h"
#include "tests/sim/sampling/launches.h"
#include "tests/support/error_message.h"
#include "tests/support/scratch_folder.h"

namespace cdnasim::testing {
namespace {

template <class... Parts>
std::string packed(const Parts&... parts) {
  ArchiveWriter writer;
  writer(parts...);
  return writer.output();
}

void check_against_reference(const Job& job, RunOptions options = {}) {
  options.save = options.engine.allow_sampling = false;
  options.engine.record = {.cus = {CuId{}}, .max_events = 20'000};
  const Result fast = simulate(job, options);
  options.engine.reference = true;
  options.engine.threads = 1;
  const Result reference = simulate(job, options);
  CHECK(fast.cycles == reference.cycles);
  CHECK((packed(fast.instructions, fast.waits) == packed(reference.instructions, reference.waits)));
  CHECK((packed(fast.recording) == packed(reference.recording)));
  CHECK((packed(fast) == packed(reference)));
}

std::mt19937 seeded() {
  const char* chosen = std::getenv("CDNASIM_SEED");
  return std::mt19937(chosen != nullptr ? std::stoi(chosen) : 1);
}

/// A loop of stretches of ALU instructions and of others, whose trips differ from workgroup to workgroup.
std::string random_kernel(std::mt19937& random, bool double_rate) {
  const std::vector<std::string> alu{"v_add_f32 v8, v9, v10",
                                     "v_fma_f32 v8, v9, v10, v11",
                                     "v_exp_f32 v8, v9",
                                     "v_pk_mul_f32 v[8:9], v[8:9], v[10:11]",
                                     "v_cmp_lt_f32 s[12:13], v8, v9",
                                     "v_xor_b32 v2, 64, v2",
                                     "s_add_u32 s10, s10, 1",
                                     "s_nop 2",
                                     "v_mfma_f32_32x32x8_f16 v[16:31], v[8:9], v[10:11], v[16:31]",
                                     double_rate ? "v_mfma_f32_16x16x32_f16 v[12:15], v[8:11], v[8:11], v[12:15]"
                                                 : "v_mfma_f32_16x16x16_f16 v[12:15], v[8:9], v[10:11], v[12:15]"};
  const std::vector<std::string> others{"ds_read_b128 v[4:7], v2",
                                        "ds_write_b64 v2, v[4:5]",
                                        "global_load_dwordx4 v[4:7], v1, s[4:5]\nv_add_u32 v1, 0x1000, v1",
                                        "global_load_dword v4, v3, s[4:5]",
                                        "global_store_dword v1, v4, s[4:5]",
                                        ".rept 70\nglobal_load_dword v4, v2, s[4:5]\n.endr",
                                        "s_load_dword s14, s[4:5], 0x40",
                                        "s_waitcnt vmcnt(0)",
                                        "s_waitcnt vmcnt(1) lgkmcnt(0)",
                                        "s_barrier",
                                        "s_setprio 0",
                                        "s_setprio 2",
                                        "s_xor_b32 exec_lo, exec_lo, 6"};
  const auto some = [&](const std::vector<std::string>& lines, unsigned most) {
    std::string text;
    for (unsigned count = random() % most; count > 0; --count) text += lines[random() % lines.size()] + "\n";
    return text;
  };
  std::string body;
  for (int stretch = 0; stretch < 6; ++stretch) {
    body += some(alu, 30);
    body += some(others, 5);
  }
  return fmt::format(R"(.text
.globl k
.p2align 8
.type k,@function
k:
  s_load_dwordx2 s[4:5], s[0:1], 0
  s_and_b32 s8, s2, 3
  v_lshlrev_b32 v2, 4, v0
  v_lshl_add_u32 v1, s2, 14, v2
  v_lshlrev_b32 v3, 9, v0
  s_waitcnt lgkmcnt(0)
again:
{}
  s_add_i32 s8, s8, -1
  s_cmp_ge_i32 s8, -1
  s_cbranch_scc1 again
{}
  s_endpgm
.rodata
.p2align 6
.amdhsa_kernel k
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_kernarg_size 8
  .amdhsa_group_segment_fixed_size 8192
  .amdhsa_next_free_vgpr {}
  .amdhsa_next_free_sgpr 16
  .amdhsa_accum_offset 32
.end_amdhsa_kernel
)",
                     body, some(alu, 60), 64 << random() % 4);
}

TEST_CASE("random schedules give the reference mode's result, with one wave on a SIMD or many") {
  std::mt19937 random = seeded();
  for (int trial = 0; trial < 40; ++trial) {
    const bool newer = trial % 2 == 1;
    const std::string code = random_kernel(random, newer);
    INFO(code);
    const ScratchFolder folder;
    check_against_reference(
        prepare({.input = folder.write("k.s", code),
                 .gpu = newer ? "mi355x" : "mi300x",
                 .settings = {"device.xcds=2", "device.cus_per_xcd=3", trial % 3 == 0 ? "l1.queue=3" : "l1.queue=12"},
                 .grid = Dimensions{60, 1, 1},
                 .block = Dimensions{64U << random() % 3, 1, 1},
                 .arguments = {"buffer=u8,count=4194304"}}));
  }
}

TEST_CASE("launches of every kind, on machines of every kind, give the reference mode's result") {
  // Small instruction caches and queues, and slow memory, take the paths that the products seldom do.
  const std::vector<std::string> settings{"l1.queue=4",
                                          "l1.bytes_in_flight=1024",
                                          "l2.latency=96",
                                          "hbm.latency_ns=6000",
                                          "power.budget_w=5",
                                          "l2.misses_per_channel=4",
                                          "instruction_cache.size=1024"};
  std::mt19937 random = seeded();
  for (LargeLaunch& launch : large_launches(GpuSize::Small, 1.0 / 16)) {
    std::ranges::sample(settings, std::back_inserter(launch.request.settings), random() % 3, random);
    launch.request.gpu = random() % 2 == 0 ? "mi300x" : "mi355x";
    INFO(launch.name, " on ", launch.request.gpu, " with ", launch.request.settings.back());
    check_against_reference(prepare(launch.request), {.engine = {.first_workgroups = 40 + random() % 160}});
  }
}

TEST_CASE("a wave that runs off the end of the code after a taken branch faults") {
  std::mt19937 random(1);
  std::string code = random_kernel(random, false);
  code.replace(code.find("s_endpgm"), 8, "s_branch on\ns_endpgm\non: v_mov_b32 v8, 0\nv_mov_b32 v8, 0");
  const ScratchFolder folder;
  const Job job = prepare({.input = folder.write("k.s", code),
                           .grid = Dimensions{1, 1, 1},
                           .block = Dimensions{64, 1, 1},
                           .arguments = {"buffer=u8,count=4194304"}});
  CHECK_CONTAINS(error_message<KernelFault>([&] { simulate(job); }), "the code ends here");
}

TEST_CASE("the what-ifs that drop some accesses give the reference mode's result") {
  for (const std::string what_if : {"half-loads", "coalesced"}) {
    INFO(what_if);
    check_against_reference(prepare({.input = "kernels/transpose.toml", .what_ifs = {what_if}}));
    check_against_reference(prepare({.input = "kernels/tutorial/step1.toml", .what_ifs = {what_if}}));
  }
}

TEST_CASE("so do the examples, on the whole GPU and with values") {
  for (const std::string input :
       {"kernels/gemm.toml", "kernels/transpose.toml", "kernels/reduction.toml", "kernels/loop.s"}) {
    INFO(input);
    const Job job = prepare({.input = input});
    check_against_reference(job);
    check_against_reference(job, {.values = true, .engine = {.first_workgroups = 16}});
  }
}

}  // namespace
}  // namespace cdnasim::testing
