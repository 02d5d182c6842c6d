#include "tests/end_to_end/harness.h"

#include <cmath>
#include <cstring>
#include <numeric>

#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include "sim/support/installation.h"

namespace cdnasim::testing {

ProcessOutput cdnasim_output(Arguments arguments) {
  arguments.insert(arguments.begin(), program_folder() / "cdnasim");
  return run_process(arguments);
}

nlohmann::json cdnasim_json(Arguments arguments) {
  arguments.emplace_back("--json");
  const ProcessOutput output = cdnasim_output(arguments);
  REQUIRE_MESSAGE(output.status == 0, output.err);
  return nlohmann::json::parse(output.out);
}

ComputedRun run_with_values(const Job& job) {
  ComputedRun run;
  const auto keep = [&](int argument, const std::string& bytes) {
    const ElementType type = job.launch.arguments[argument].buffer->type;
    const std::size_t size = size_of(type);
    std::vector<double>& values = run.buffers[argument];
    for (std::size_t offset = 0; offset < bytes.size(); offset += size) {
      std::uint64_t bits = 0;
      std::memcpy(&bits, &bytes[offset], size);
      values.push_back(decode_element(type, bits));
    }
  };
  run.result = simulate(job, {.on_buffer = keep});
  return run;
}

void check_same_timing(const Job& job, const Result& expected) {
  for (const int threads : {1, 3}) {
    const Result result = simulate(job, {.engine = {.threads = threads}});
    CHECK(result.cycles == expected.cycles);
    CHECK(result.counters == expected.counters);
    CHECK(result.wave_cycles == expected.wave_cycles);
  }
}

double largest_error(const std::vector<double>& actual, const std::vector<double>& expected) {
  REQUIRE(actual.size() == expected.size());
  double largest = 0;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const double error = std::abs(actual[i] - expected[i]);
    largest = std::isnan(error) ? INFINITY : std::max(largest, error);
  }
  return largest;
}

std::vector<double> matrix_product(const std::vector<double>& a, const std::vector<double>& b, int m, int n, int k) {
  std::vector<double> product;
  for (int i = 0; i < m; ++i) {
    for (int j = 0; j < n; ++j) product.push_back(std::inner_product(&a[i * k], &a[i * k] + k, &b[j * k], 0.0));
  }
  return product;
}

}  // namespace cdnasim::testing
