// Sets the gain that each finding predicts beside the gain of the mended kernel, on whole GPUs. Both are simulated.
#include <fmt/core.h>

#include "tests/accuracy/tables.h"
#include "tests/sim/analysis/planted.h"

namespace cdnasim::accuracy {

bool print_findings(const Inputs&) {
  fmt::print(
      "| GPU | kernel | planted | first finding | time, us | estimate | priced | gained | still found "
      "|\n|---|---|---|---|--:|--:|--:|--:|---|\n");
  for (const char* gpu : {"mi300x", "mi355x"}) {
    for (const testing::Verdict& one : testing::judge_planted(gpu, 8)) {
      const auto percent_of = [&](double gain_us) { return 100 * gain_us / one.time_us; };
      fmt::print("| {} | {} | {} | {} | {:.1f} | {:.0f}% | {:.0f}% | {:.0f}% | {} |\n", gpu, one.kernel, one.planted,
                 one.first == one.first_priced ? one.first : one.first + ", then " + one.first_priced, one.time_us,
                 percent_of(one.estimate_us), percent_of(one.cost_us), percent_of(one.gain_us),
                 one.still_found ? "yes" : "no");
    }
  }
  fmt::print("\n");
  return true;
}

}  // namespace cdnasim::accuracy
