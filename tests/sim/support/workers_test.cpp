#include "sim/support/workers.h"

#include <stdexcept>
#include <string>

#include <doctest/doctest.h>

namespace cdnasim {
namespace {

TEST_CASE("each task takes its two steps once and in order, on any number of threads") {
  for (const int threads : {1, 2, 3}) {
    with_workers(threads, 8, [](bool threaded) {
      for (std::size_t tasks = 1; tasks < 200; ++tasks) {
        std::vector<std::string> steps(tasks);
        run_each_in_steps(
            tasks, threaded, [&](std::size_t task) { steps[task] += "1"; },
            [&](std::size_t task) { steps[task] += "2"; });
        REQUIRE(steps == std::vector<std::string>(tasks, "12"));
      }
    });
  }
}

TEST_CASE("of several faults, the first task's is thrown") {
  with_workers(2, 8, [](bool threaded) {
    const auto fail_from = [](std::size_t first) {
      return [first](std::size_t task) {
        if (task >= first) throw std::runtime_error(std::to_string(task));
      };
    };
    CHECK_THROWS_WITH(run_each_in_steps(8, threaded, fail_from(5), fail_from(2)), "2");
  });
}

}  // namespace
}  // namespace cdnasim
