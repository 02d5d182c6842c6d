#include "tests/end_to_end/differential/kernel_output.h"

#include <cstring>

#include <doctest/doctest.h>

#include "sim/run/run.h"

namespace cdnasim::testing {

Values values_in(const std::string& bytes) {
  Values values(bytes.size() / sizeof(std::uint64_t));
  std::memcpy(values.data(), bytes.data(), values.size() * sizeof(std::uint64_t));
  return values;
}

Values kernel_output(const std::filesystem::path& source, const std::string& gpu, Dimensions grid, std::size_t count) {
  const Job job = prepare({.input = source,
                           .gpu = gpu,
                           .grid = grid,
                           .block = Dimensions{kLanes, 1, 1},
                           .arguments = {"buffer=u64,count=" + std::to_string(count)}});
  Values output;
  const Result result = simulate(job, {.on_buffer = [&](int, const std::string& bytes) { output = values_in(bytes); }});
  // Compilers leave registers undefined on purpose, which must raise no alarm.
  for (const Finding& finding : result.findings) CHECK_MESSAGE(!finding.kind.starts_with("unset"), finding.message);
  return output;
}

}  // namespace cdnasim::testing
