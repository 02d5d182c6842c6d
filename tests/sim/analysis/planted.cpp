#include "tests/sim/analysis/planted.h"

#include <algorithm>
#include <optional>

#include <fmt/core.h>

#include "model/machine/machine.h"
#include "model/machine/machine_file.h"
#include "sim/run/pricing.h"
#include "sim/support/text.h"

namespace cdnasim::testing {
namespace {

struct Shape {
  int workgroups, threads, n;
  int lds_bytes = 0;
};

struct Planted {
  const char* kernel;
  const char* kind;
  Shape before;
  std::optional<Shape> after;  ///< If the fix changes the launch.
};

std::vector<Planted> planted_launches(const Machine& machine) {
  const int cus = machine.cus(), all_lds = machine.lds.size;
  return {
      {"many_sums", "register_spill", {2 * cus, 256, 16}},
      {"private_array", "register_spill", {4 * cus, 256, 8}},
      {"atomic_sum", "atomic_contention", {cus, 256, 8}},
      {"count_in_place", "atomic_contention", {8 * cus, 256, 8}},
      {"histogram", "atomic_contention", {cus, 256, 64}},
      {"fence_in_every_wave", "fence_cost", {2 * cus, 1024, 1024}},
      {"fence_in_loop", "fence_cost", {4 * cus, 256, 8}},
      {"copy_bytes", "narrow_access", {256 * cus, 256, 0}, Shape{16 * cus, 256, 0}},
      {"parity_of_bytes", "narrow_access", {8 * cus, 256, 262144 * cus}},
      {"long_ones_last", "load_imbalance", {32 * cus, 64, 512, all_lds / 4}},
      {"one_long", "load_imbalance", {4 * cus, 256, 256}},
      {"small_matrix_tile", "low_reuse", {8 * cus, 1024, 16}, Shape{2 * cus, 1024, 16}},
      {"one_query_a_wave", "low_reuse", {4 * cus, 1024, 32}, Shape{2 * cus, 1024, 32}},
      {"odd_and_even_lanes", "divergence", {8 * cus, 256, 256}},
      {"half_waves", "divergence", {32 * cus, 32, 4096}, Shape{16 * cus, 64, 4096}},
      {"unrolled_too_far", "instruction_fetch", {cus, 64, 2}},
      {"lds_column", "lds_bank_conflict", {3 * cus, 256, 256}},
      {"lds_off_by_one", "lds_misaligned", {3 * cus, 256, 128}},
      {"lds_counter", "lds_atomic_contention", {4 * cus, 256, 128}},
      {"row_for_each_thread", "uncoalesced_access", {8 * cus, 256, 16}},
      {"one_field_of_a_struct", "uncoalesced_access", {32 * cus, 256, 0}},
      {"too_much_lds", "occupancy", {2 * cus, 256, 32, all_lds * 5 / 8}, Shape{2 * cus, 256, 32, all_lds * 2 / 5}},
      {"too_few_waves", "occupancy", {cus, 256, 64}, Shape{8 * cus, 256, 8}},
      {"too_few_workgroups", "idle_cus", {cus / 2, 1024, 4096}, Shape{cus, 1024, 2048}},
      {"most_exit_at_once", "idle_cus", {8 * cus, 256, 16384}},
      {"one_load_at_a_time", "memory_wait", {cus, 256, 128, all_lds}},
      {"one_wave_works", "barrier_wait", {cus, 256, 32, all_lds - 1024}},
      {"tiny_workgroups", "small_workgroups", {256 * cus, 64, 256}, Shape{64 * cus, 256, 256}},
  };
}

}  // namespace

std::vector<Verdict> judge_planted(const std::string& gpu, int eighths, const std::string& part) {
  const std::vector<std::string> settings{fmt::format("partition.compute={}", 8 / eighths),
                                          fmt::format("partition.memory={}", 8 / eighths)};
  std::vector<Verdict> verdicts;
  for (const Planted& planted : planted_launches(load_machine(gpu, settings))) {
    if (!contains(planted.kernel, part)) continue;
    const auto job_of = [&](const Shape& shape, bool mended) {
      return prepare(
          {.input = PROJECT_FOLDER "/tests/sim/analysis/planted.hip",
           .gpu = gpu,
           .settings = settings,
           .kernel = planted.kernel,
           .grid = Dimensions{static_cast<std::uint32_t>(shape.workgroups), 1, 1},
           .block = Dimensions{static_cast<std::uint32_t>(shape.threads), 1, 1},
           .dynamic_lds = shape.lds_bytes,
           .arguments = {"buffer=f32,count=134217728", "buffer=f32,count=134217728", fmt::format("i32={}", shape.n)},
           .defines = {mended ? "MENDED=1" : "MENDED=0"}});
    };
    const Job job = job_of(planted.before, false);
    Result before = simulate(job);
    const Result after = simulate(job_of(planted.after.value_or(planted.before), true));
    const auto first = [&] { return before.findings.empty() ? "" : before.findings.front().kind; };
    Verdict& verdict = verdicts.emplace_back(Verdict{planted.kernel, planted.kind, first()});
    price_findings(job, before);
    verdict.first_priced = first();
    verdict.time_us = before.time_us;
    for (const Finding& finding : before.findings) {
      if (finding.kind != planted.kind) continue;
      verdict.estimate_us += finding.estimate_us;
      verdict.cost_us += finding.cost_us;
    }
    verdict.gain_us = before.time_us - after.time_us;
    verdict.still_found = std::ranges::count(after.findings, planted.kind, &Finding::kind) > 0;
  }
  return verdicts;
}

}  // namespace cdnasim::testing
