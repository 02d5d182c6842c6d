#include "tests/bench/bench.h"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <stdexcept>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "sim/support/installation.h"

namespace cdnasim::bench {

nlohmann::json Timed::json() const { return nlohmann::json::parse(output.out); }

Timed time_process(const Arguments& command, int runs) {
  std::vector<Timed> all(runs);
  for (Timed& timed : all) {
    const auto start = std::chrono::steady_clock::now();
    timed.output = run_process(command);
    timed.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    if (timed.output.status != 0)
      throw std::runtime_error(fmt::format("{} failed: {}", fmt::join(command, " "), timed.output.err));
  }
  std::ranges::sort(all, {}, &Timed::seconds);
  return all[runs / 2];
}

Timed time_cdnasim(Arguments arguments, int runs) {
  arguments.insert(arguments.begin(), program_folder() / "cdnasim");
  arguments.emplace_back("--json");
  return time_process(arguments, runs);
}

std::string shipped(std::string_view name) { return data_folder() / "kernels" / name; }

void print_row(std::string_view what, std::string_view figure, std::string_view target) {
  fmt::print("  {:<58}{:>18}{}{}\n", what, figure, target.empty() ? "" : "   target: ", target);
  std::fflush(stdout);
}

}  // namespace cdnasim::bench
