// Computing every lane, on all cores, beside the last release.
#include <fmt/core.h>

#include "tests/bench/bench.h"

namespace cdnasim::bench {

void run_values_bench() {
  const std::string launch = shipped("gemm.toml");
  std::vector<std::function<void()>> tasks{[&] { time_cdnasim({"run", launch, "--values"}, 1); }};
  if (const std::string released = released_cdnasim(); !released.empty())
    tasks.emplace_back([&, released] { time_process({released, "run", launch, "--values", "--json"}, 1); });
  const std::vector<double> seconds = time_in_turns(tasks, 7);
  print_row("kernels/gemm.toml with --values", fmt::format("{:.2f} s", seconds[0]));
  print_row("over the last release",
            tasks.size() > 1 ? fmt::format("{:.2f} times", seconds[1] / seconds[0]) : "not built", "3");
}

}  // namespace cdnasim::bench
