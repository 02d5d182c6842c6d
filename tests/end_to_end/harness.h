// Runs the real program, or a launch with all its values.
#pragma once

#include <map>
#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "sim/run/run.h"
#include "sim/support/process.h"

namespace cdnasim::testing {

using Arguments = std::vector<std::string>;

ProcessOutput cdnasim_output(Arguments arguments);

/// What the command prints with --json. It must succeed.
nlohmann::json cdnasim_json(Arguments arguments);

struct ComputedRun {
  Result result;
  std::map<int, std::vector<double>> buffers;  ///< After the run, by the argument's position.
};

ComputedRun run_with_values(const Job& job);

/// Checks that `job` gives the cycles, counters and stalls of `expected` without values, on one thread and on three.
void check_same_timing(const Job& job, const Result& expected);

/// The largest difference between two lists of one length; infinite if either holds a NaN.
double largest_error(const std::vector<double>& actual, const std::vector<double>& expected);

/// A times B transposed, for row-major A of m x k and B of n x k.
std::vector<double> matrix_product(const std::vector<double>& a, const std::vector<double>& b, int m, int n, int k);

}  // namespace cdnasim::testing
