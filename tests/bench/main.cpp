// cdnasim-bench [NAME] runs one benchmark, or all.
#include <cstdio>
#include <exception>
#include <map>
#include <ranges>
#include <string>

#include <fmt/format.h>

#include "tests/bench/bench.h"

int main(int argc, char** argv) try {
  const std::map<std::string, void (*)()> benchmarks{
      {"check", cdnasim::bench::run_check_bench},
      {"device", cdnasim::bench::run_device_bench},
      {"gui", cdnasim::bench::run_gui_bench},
      {"latency", cdnasim::bench::run_latency_bench},
      {"throughput", cdnasim::bench::run_throughput_bench},
      {"values", cdnasim::bench::run_values_bench},
  };
  if (argc > 2 || (argc == 2 && !benchmarks.contains(argv[1]))) {
    fmt::print(stderr, "usage: cdnasim-bench [{}]\n", fmt::join(std::views::keys(benchmarks), "|"));
    return 2;
  }
  for (const auto& [name, run] : benchmarks) {
    if (argc == 2 && name != argv[1]) continue;
    fmt::print("{}\n", name);
    run();
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "cdnasim-bench: error: %s\n", error.what());
  return 1;
}
