// Kernel times of AITER's GEMMs, executed from their code objects, beside a fitted roofline.
#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include <fmt/core.h>

#include "model/machine/machine.h"
#include "model/machine/machine_file.h"
#include "tests/accuracy/aiter_rows.h"
#include "tests/accuracy/tables.h"

namespace cdnasim::accuracy {
namespace {

constexpr std::size_t kRows = 200;

struct Outcome {
  AiterRow row;
  double error = 1;  ///< Signed. A row that does not run counts as wholly wrong.
  bool ran = false;
  double compute_us = 0, memory_us = 0;  ///< At the GPU's peaks.
};

struct Roofline {
  double fixed_us = 0, compute_share = 1, memory_share = 1;

  double error(const Outcome& o) const {
    return (fixed_us + std::max(o.compute_us / compute_share, o.memory_us / memory_share)) / o.row.us - 1;
  }
};

using Filter = std::function<bool(const AiterRow&)>;

std::vector<double> errors_of(const std::vector<Outcome>& outcomes, const Filter& filter,
                              const std::function<double(const Outcome&)>& error) {
  std::vector<double> errors;
  for (const Outcome& outcome : outcomes) {
    if (filter(outcome.row)) errors.push_back(error(outcome));
  }
  return errors;
}

Roofline fit_roofline(std::vector<Outcome> outcomes) {
  std::erase_if(outcomes, [](const Outcome& outcome) { return outcome.row.held_out(); });
  Roofline best;
  double least = INFINITY;
  for (int fixed = 0; fixed <= 40; ++fixed) {
    for (int compute = 10; compute <= 50; ++compute) {
      for (int memory = 5; memory <= 50; ++memory) {
        const Roofline trial{fixed * 0.25, compute * 0.02, memory * 0.02};
        double sum = 0;
        for (const Outcome& outcome : outcomes) sum += std::abs(trial.error(outcome));
        if (sum < least) std::tie(least, best) = std::pair(sum, trial);
      }
    }
  }
  return best;
}

Outcome run_row(const AiterRow& row, const Inputs& inputs) {
  const Machine machine = load_machine(row.gpu);
  const double flops_per_cycle =
      (machine.target == Target::Gfx950 ? 4096 : 2048) * 16.0 / row.input_bits() * machine.cus();
  const auto bytes = static_cast<double>((row.m + row.n) * row.k * row.input_bits()) / 8 +
                     static_cast<double>(row.m * row.n * row.output_bytes);
  Outcome outcome{
      .row = row,
      .compute_us = 2 * static_cast<double>(row.m * row.n * row.k) / flops_per_cycle / machine.memory.clock.peak_mhz,
      .memory_us = bytes / machine.memory.hbm.peak_gb_per_s / 1000};
  std::string detail;
  try {
    Request request = aiter_request(row, inputs.folder / "aiter");
    request.settings = inputs.settings;
    const Result result = simulate(prepare(request), {.engine = {.threads = 1}});
    outcome.error = result.time_us / row.us - 1;
    outcome.ran = true;
    detail = fmt::format("{:.2f} us ({:+.0f}%), {} cycles at {} MHz, {} {:.0f}%{}", result.time_us, 100 * outcome.error,
                         result.cycles, result.clock_mhz, result.utilization[0].resource,
                         100 * result.utilization[0].busy, result.sampled ? ", sampled" : "");
  } catch (const std::runtime_error& error) {
    detail = error.what();
  }
  fmt::print(stderr, "{}{} {}x{}x{} split {}: measured {:.2f} us, predicted {}\n", row.held_out() ? "held out: " : "",
             std::filesystem::path(row.code_object).stem().string(), row.m, row.n, row.k, row.split, row.us, detail);
  return outcome;
}

void print_line(const std::string& name, const std::vector<Outcome>& outcomes, const Roofline& roofline,
                const Filter& filter) {
  const auto ours = errors_of(outcomes, filter, [](const Outcome& o) { return std::abs(o.error); });
  if (ours.empty()) return;
  const auto failed = std::ranges::count_if(outcomes, [&](const Outcome& o) { return filter(o.row) && !o.ran; });
  const auto baseline = errors_of(outcomes, filter, [&](const Outcome& o) { return std::abs(roofline.error(o)); });
  fmt::print("| {} | {} | {} | {:.1f}% | {:+.1f}% | {:.1f}% |\n", name, ours.size(), failed, 100 * median(ours),
             100 * median(errors_of(outcomes, filter, &Outcome::error)), 100 * median(baseline));
}

}  // namespace

bool print_kernel_times(const Inputs& inputs) {
  const auto table = inputs.folder / "aiter_gemm_times.csv";
  if (!std::filesystem::exists(table)) return false;
  std::vector<Outcome> outcomes;
  std::set<std::string> families;
  for (const AiterRow& row : draw_aiter_rows(table, kRows)) {
    if (inputs.fitted_rows_only && row.held_out()) continue;
    outcomes.push_back(run_row(row, inputs));
    families.insert(row.family);
  }
  const Roofline roofline = fit_roofline(outcomes);
  fmt::print(
      "| AITER GEMMs | rows | not run | median error | median signed error | roofline's median error "
      "|\n|---|--:|--:|--:|--:|--:|\n");
  print_line("all", outcomes, roofline, [](const AiterRow&) { return true; });
  print_line("code objects left out of the fit", outcomes, roofline, &AiterRow::held_out);
  for (const std::string& family : families)
    print_line(family, outcomes, roofline, [&](const AiterRow& row) { return row.family == family; });
  fmt::print("\nThe roofline: {:.2f} us plus the longer of compute at {:.0f}% and memory at {:.0f}% of peak.\n\n",
             roofline.fixed_us, 100 * roofline.compute_share, 100 * roofline.memory_share);
  return true;
}

}  // namespace cdnasim::accuracy
