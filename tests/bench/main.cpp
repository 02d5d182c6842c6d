// cdnasim-bench [NAME] runs one benchmark, or all.
#include <cstdio>
#include <exception>
#include <map>
#include <ranges>
#include <string>

#include <fmt/format.h>

namespace cdnasim::bench {
#define BENCHMARK(name) void run_##name##_bench();
#include "benchmarks.inc"
#undef BENCHMARK
}  // namespace cdnasim::bench

int main(int argc, char** argv) try {
  const std::map<std::string, void (*)()> benchmarks{
#define BENCHMARK(name) {#name, cdnasim::bench::run_##name##_bench},
#include "benchmarks.inc"  // NOLINT(readability-duplicate-include)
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
