// The conclusions of docs/studies/schedule_256x96x64.md.
#include <doctest/doctest.h>

#include "tests/sim/tools/schedule/schedules.h"

namespace cdnasim::testing {
namespace {

Schedule variant(const std::string& name) {
  return read_schedule("kernels/studies/schedule_256x96x64/" + name + ".py", {});
}

double cycles_of_file(const Schedule& schedule) {
  const ScheduleReport report = evaluate_schedule(schedule);
  CHECK(report.clean());
  return report.timing.cycles_per_iteration;
}

std::string product_of(const Schedule& schedule) {
  return result_of(schedule_job(schedule, {.gemm = GemmShape{256, 96, 320}}), {LoadLanding::Latest});
}

TEST_CASE("a third buffer pays only with loads that use it, and earlier B loads are slower") {
  const double draft = cycles_of_file(example("nt_draft"));
  CHECK(cycles_of_file(variant("draft_two_buffers")) == doctest::Approx(draft).epsilon(0.02));
  CHECK(cycles_of_file(example("nt_merged")) < 0.97 * draft);
  CHECK(cycles_of_file(variant("optimized")) < 0.97 * draft);
  CHECK(cycles_of_file(variant("draft_b_earlier")) > 1.03 * draft);
  CHECK(cycles_of_file(example("nt_naive")) > 1.3 * draft);
}

TEST_CASE("the clean variants compute the draft's product, and the others do not") {
  const std::string right = product_of(example("nt_draft"));
  for (const char* name : {"draft_two_buffers", "draft_a_earlier", "draft_b_earlier", "optimized"}) {
    CHECK((product_of(variant(name)) == right));
  }
  CHECK((product_of(variant("draft_b_among_a")) != right));
  CHECK(errors_of(variant("draft_b_among_a")).at(0).kind == "m0_chain");
  CHECK(errors_of(variant("merged_two_buffers")).at(0).kind == "write_after_read");
}

}  // namespace
}  // namespace cdnasim::testing
