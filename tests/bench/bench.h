// What the benchmarks share. Each times whole processes, start-up included, and prints rows.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "sim/support/process.h"

namespace cdnasim::bench {

using Arguments = std::vector<std::string>;

struct Timed {
  ProcessOutput output;
  double seconds = 0;  ///< By the wall clock.

  double peak_mb() const { return static_cast<double>(output.peak_kib) * 1024 / 1e6; }
  nlohmann::json json() const;
};

/// The run with the median time. Throws if the command fails.
Timed time_process(const Arguments& command, int runs = 3);

/// `cdnasim ARGUMENTS --json`.
Timed time_cdnasim(Arguments arguments, int runs = 3);

/// The cdnasim of the last release, which `./dev bench` builds. Empty if there is none.
std::string released_cdnasim();

/// The median seconds of each task. They take turns, so that a busy spell of the host slows them all alike.
std::vector<double> time_in_turns(const std::vector<std::function<void()>>& tasks, int rounds = 3);

/// The path of a file under kernels/.
std::string shipped(std::string_view name);

void print_row(std::string_view what, std::string_view figure, std::string_view target = {});

void run_check_bench();
void run_device_bench();
void run_gui_bench();
void run_latency_bench();
void run_throughput_bench();
void run_values_bench();

}  // namespace cdnasim::bench
