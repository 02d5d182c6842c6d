#include "tests/bench/bench.h"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <stdexcept>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "sim/support/installation.h"

namespace cdnasim::bench {
namespace {

double seconds_of(const std::function<void()>& task) {
  const auto start = std::chrono::steady_clock::now();
  task();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

nlohmann::json Timed::json() const { return nlohmann::json::parse(output.out); }

Timed time_process(const Arguments& command, int runs) {
  std::vector<Timed> all(runs);
  for (Timed& timed : all) {
    timed.seconds = seconds_of([&] { timed.output = run_process(command); });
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

std::string released_cdnasim() {
  const std::filesystem::path program = program_folder() / "../release/build/bin/cdnasim";
  return exists(program) ? program.string() : "";
}

std::vector<double> time_in_turns(const std::vector<std::function<void()>>& tasks, int rounds) {
  std::vector<std::vector<double>> seconds(tasks.size());
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t task = 0; task < tasks.size(); ++task) seconds[task].push_back(seconds_of(tasks[task]));
  }
  std::vector<double> medians;
  for (std::vector<double>& of_task : seconds) {
    std::ranges::sort(of_task);
    medians.push_back(of_task[rounds / 2]);
  }
  return medians;
}

std::string shipped(std::string_view name) { return data_folder() / "kernels" / name; }

void print_row(std::string_view what, std::string_view figure, std::string_view target) {
  fmt::print("  {:<58}{:>18}{}{}\n", what, figure, target.empty() ? "" : "   target: ", target);
  std::fflush(stdout);
}

}  // namespace cdnasim::bench
