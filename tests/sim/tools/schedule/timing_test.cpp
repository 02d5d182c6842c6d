#include <cmath>

#include <doctest/doctest.h>

#include "sim/tools/schedule/optimizer.h"
#include "tests/sim/tools/schedule/schedules.h"

namespace cdnasim::testing {
namespace {

double cycles_of(const Schedule& schedule) { return evaluate_schedule(schedule).timing.cycles_per_iteration; }

TEST_CASE("efficiency is within 8 points of hardware, with TN ahead (rocm-libraries 4535, 3097 and 2717)") {
  const auto efficiency = [](const char* name) { return evaluate_schedule(example(name)).timing.mfma_efficiency; };
  const double nt = efficiency("nt_merged");
  const double nn = efficiency("nn_merged");
  const double tn = efficiency("tn_merged");
  CHECK(std::abs(nt - 0.628) < 0.08);
  CHECK(std::abs(nn - 0.657) < 0.08);
  CHECK(std::abs(tn - 0.778) < 0.08);
  CHECK(tn > std::max(nt, nn));
}

TEST_CASE("the steps of each path add up to the iteration") {
  const Schedule schedule = example("nt_merged");
  const ScheduleTiming timing = evaluate_schedule(schedule).timing;
  for (const int path : {0, 1}) {
    std::vector<Step> steps;
    double cycles = 0;
    for (const StepTiming& step : timing.paths.at(path)) {
      steps.push_back(step.step);
      cycles += step.cycles;
    }
    CHECK(steps == schedule.body(path));
    CHECK(cycles == doctest::Approx(timing.cycles_per_iteration).epsilon(0.03));  // All but the branch.
  }
}

TEST_CASE("a whole launch gives a time, and a broken schedule still gives cycles") {
  Schedule schedule = example("nt_draft");
  const ScheduleTiming launch =
      evaluate_schedule(schedule, {.gemm = GemmShape{512, 192, 1024}, .whole_launch = true}).timing;
  CHECK(launch.time_us > 0);
  CHECK(launch.cycles_per_iteration > schedule.shape.floor_cycles());

  schedule.find(Stream::Lcc)->lists = {{0, 0}};
  schedule.find(Stream::GrIncA)->lists = {{0, 0, 0, 0, 0, 0, 0, 4, 4}};
  schedule.find(Stream::GrIncB)->lists = {{3, 3, 3, 3, 9, 9, 9, 9, 9}};
  const ScheduleReport endless = evaluate_schedule(schedule);
  CHECK(!endless.clean());
  CHECK(endless.timing.cycles_per_iteration > schedule.shape.floor_cycles());
}

TEST_CASE("a brief search takes the naive schedule past the draft, and to within 2% of the merged one") {
  const OptimizedSchedule found = optimize_schedule(example("nt_naive"), {}, {.candidates = 160});
  const Schedule pasted = parse_schedule(print_schedule(found.schedule), "s.py", {});
  CHECK(evaluate_schedule(pasted).clean());
  CHECK(cycles_of(pasted) <= 1.02 * cycles_of(example("nt_merged")));
  CHECK(cycles_of(pasted) < cycles_of(example("nt_draft")));
}

TEST_CASE("the search depends on its seed and not on threads, and mends a broken schedule") {
  Schedule broken = example("nn_merged");
  remove_sync(broken, sync_at(broken, 36, true));
  const auto search = [&](int threads, std::uint64_t seed) {
    const OptimizedSchedule found = optimize_schedule(broken, {.threads = threads}, {.seed = seed, .candidates = 16});
    CHECK(errors_of(found.schedule).empty());
    return print_schedule(found.schedule);
  };
  const std::string first = search(1, 5);
  CHECK(first == search(2, 5));
  CHECK(first != search(2, 6));
}

}  // namespace
}  // namespace cdnasim::testing
